"""Put mutants through the tests, and name those that pass without an author's reason."""

import json
import random
import time
from collections.abc import Collection, Iterator
from functools import cache, partial

from grader.authoring.release.publish import Edition
from grader.authoring.verify.claim import Claim, Progress
from grader.authoring.verify.mutations import Mutant, mutants_of
from grader.course import cuts
from grader.course.blanks import Blanks
from grader.errors import nearest
from grader.intake.submission import Work
from grader.loading.document import Cell
from grader.loading.places import PLACE
from grader.results import Verdict

SEEDS = (1, 2, 3)
PATIENCE = 10  # a mutant may take this many times as long as the reference
MIN_SECONDS = 0.25

Key = tuple[str, str]  # the exercise that a mutant is reported under, and the mutant's text


def _mutants(edition: Edition) -> Iterator[tuple[Key, tuple[Mutant, list[str]]]]:
    """Each with the exercises that may catch it. Those that grade the same name share its mutants."""
    for exercise, names in edition.exercises.items():
        for mutant in (mutant for blanks in edition.all_blanks for mutant in mutants_of(blanks, names)):
            sharing = [other for other, its in edition.exercises.items() if mutant.statement.binds & set(its)]
            if not sharing or sharing[0] == exercise:
                yield (exercise, mutant.text), (mutant, sharing or [exercise])


def _work(edition: Edition, mutant: Mutant | None, left_out: Collection[Cell]) -> Work:
    """The solution and its modules, handed in with the slip."""

    def code(blanks: Blanks) -> Iterator[str]:
        for cell in (cell for cell in blanks.lesson.code_cells if cell not in left_out):
            yield cuts.apply(cell, [mutant.cut()] if mutant and cell is mutant.statement.cell else [])

    modules = {
        path: "".join(code(each)).encode() for path, each in edition.topic.module_blanks.items() if each
    }
    cells = [{"cell_type": "code", "source": source} for source in code(edition.blanks)]
    return Work("mutant", "mutant.ipynb", json.dumps({"cells": cells, "nbformat": 4}).encode(), modules)


def _demos(edition: Edition) -> list[Cell]:
    """The cells that no exercise seems to need. A failing mutant would have them all run, plots included."""
    lesson = edition.blanks.lesson
    needed = lesson.reached((s for name in edition.blanks.graded for s in lesson.binding(name)), ())
    return [c for c in lesson.cells if not (PLACE.search(c.source) or any(s.cell is c for s in needed))]


def _try_reference(edition: Edition, exercise: str, seed: int) -> tuple[list[Cell], float] | None:
    """The cells that it passes without, and the time that a mutant gets. None if it does not pass."""
    edition.judge.prepare()
    edition.judge.graders(seed)  # so that making them is not timed
    for left_out in (_demos(edition), []):
        started, work = time.monotonic(), _work(edition, None, left_out)
        if edition.judge.try_work(exercise, work, seed=seed).verdict is Verdict.PASSED:
            return left_out, max(MIN_SECONDS, PATIENCE * (time.monotonic() - started))
    return None


def mutants_are_caught(edition: Edition, budget: float) -> Claim:
    """No new mutant is started after `budget` seconds."""
    mutants, unsound, survives = dict(_mutants(edition)), set[str](), dict[Key, bool]()
    try_reference = cache(partial(_try_reference, edition))

    def passes(mutant: Mutant, exercise: str, seed: int) -> bool:
        if not (allowed := try_reference(exercise, seed)):
            unsound.add(exercise)  # every mutant would look caught
            return False
        work = _work(edition, mutant, allowed[0])
        return edition.judge.try_work(exercise, work, seed=seed, seconds=allowed[1]).verdict is Verdict.PASSED

    deadline, progress = time.monotonic() + budget, Progress(edition.topic.name)
    for key in random.Random(0).sample(list(mutants), len(mutants)):  # so that a cut is a fair sample
        progress(f"trying mutant {len(survives) + 1} of {len(mutants)}")
        mutant, exercises = mutants[key]
        survives[key] = all(passes(mutant, exercise, seed) for seed in SEEDS for exercise in exercises)
        if time.monotonic() > deadline:
            break

    excuses = {(entry.of, entry.mutant): entry for entry in edition.judge.catalogue.equivalents}
    unexcused = {key: mutants[key][0] for key in mutants if survives.get(key) and key not in excuses}
    problems = [f"{name}: not tried, because its reference does not pass." for name in sorted(unsound)]
    for (exercise, text), mutant in unexcused.items():
        quoted = json.dumps(text, ensure_ascii=False)
        problems.append(f'{mutant.where}: survives: of="{exercise}", mutant={quoted}')
    for key, entry in excuses.items():
        if key not in mutants:
            others = [text for exercise, text in unexcused if exercise == entry.of]
            advice = nearest(entry.mutant, others) if others else "Remove this line."
            problems.append(f"{entry.where}: {entry.of} has no mutant {entry.mutant!r}. {advice}")
        elif survives.get(key) is False and entry.of not in unsound:
            problems.append(
                f"{entry.where}: {entry.mutant!r} is caught, so not equivalent. Remove this line."
            )
    notes = []
    if unexcused:
        notes.append("Catch each survivor with a test, or excuse it with equivalent(...) in alternatives.py.")
    if len(survives) < len(mutants):
        notes.append(f"Only {len(survives)} were tried in {budget:g} s. For more, raise --mutant-seconds.")
    text = f"mutants are caught ({len(mutants)}, of which {len(excuses)} marked as equivalent)"
    return Claim(text, problems, notes)
