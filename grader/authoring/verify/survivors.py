"""Put every mutant through the tests, and name those that pass without an author's reason."""

import io
import json
import time
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from typing import Any

from grader.authoring.release import cuts
from grader.authoring.release.publish import Edition
from grader.authoring.verify.claim import Claim
from grader.authoring.verify.mutants import Mutant, mutants_of
from grader.course.markers import where
from grader.errors import nearest
from grader.judge.guard import Overtime, memory_limit, time_limit
from grader.loading.source import Source
from grader.loading.workspace import Workspace
from grader.results import Verdict

SEEDS = (1, 2, 3)
PATIENCE = 10  # a mutant may take this many times as long as the reference
MIN_SECONDS = 0.25


def _answers(edition: Edition, exercise: str, mutant: Mutant | None) -> dict[str, Any]:
    """The exercise's graded names, as the mutated lesson defines them."""
    reference, names, cells = (
        edition.judge.reference,
        set(edition.exercises[exercise]),
        edition.blanks.lesson.cells,
    )
    if mutant:
        cell = mutant.statement.cell
        cells = [replace(cell, source=cuts.apply(cell, [mutant.cut()])) if c is cell else c for c in cells]
    source = Source(replace(edition.topic.document, cells=tuple(cells)), reference.helpers)
    program, workspace = source.program(names - reference.functions, names & reference.functions), Workspace()
    with edition.judge.at_work(), reference.importable(), redirect_stdout(io.StringIO()):
        for step in program.steps:
            with suppress(Exception, SystemExit):
                workspace.run(step.code)
    workspace.finish(program.functions)
    return {name: workspace.names.get(name) for name in names}


def _passes(edition: Edition, exercise: str, mutant: Mutant | None, seconds: float) -> bool:
    with suppress(Overtime), memory_limit(edition.topic.settings.memory_mb):
        with time_limit(seconds):
            answers = _answers(edition, exercise, mutant)
        return (
            edition.judge.try_answer(exercise, answers, explain=False, seconds=seconds).verdict
            is Verdict.PASSED
        )
    return False


def _survivors(edition: Edition, exercise: str, mutants: list[Mutant]) -> list[Mutant] | None:
    """None if the reference itself fails, since then every mutant would look caught."""
    for seed in SEEDS:
        if not mutants:
            break
        edition.judge.reseed(seed)
        edition.judge.try_answer(exercise, None, explain=False)  # a seed's first run also rehearses its cases
        started = time.process_time()
        if not _passes(edition, exercise, None, PATIENCE * edition.topic.settings.seconds):
            return None
        seconds = max(MIN_SECONDS, PATIENCE * (time.process_time() - started))
        mutants = [mutant for mutant in mutants if _passes(edition, exercise, mutant, seconds)]
    return mutants


def _problems(edition: Edition, exercise: str, mutants: list[Mutant]) -> Iterator[str]:
    if (survivors := _survivors(edition, exercise, mutants)) is None:
        yield f"{exercise}: not tried, because its reference does not pass."
        return
    excuses = [entry for entry in edition.judge.catalogue.equivalents if entry.of == exercise]
    for mutant in survivors:
        if mutant.text not in {entry.mutant for entry in excuses}:
            place = where(edition.topic.solution, mutant.statement.cell, mutant.line)
            yield f'{place}: survives: of="{exercise}", mutant={json.dumps(mutant.text, ensure_ascii=False)}'
    surviving = [mutant.text for mutant in survivors]
    unexcused = set(surviving) - {entry.mutant for entry in excuses}
    for entry in excuses:
        if entry.mutant not in {mutant.text for mutant in mutants}:
            advice = nearest(entry.mutant, unexcused) if unexcused else "Remove this line."
            yield f"{entry.where}: {exercise} has no mutant {entry.mutant!r}. {advice}"
        elif entry.mutant not in surviving:
            yield f"{entry.where}: {entry.mutant!r} is caught, so it is not equivalent. Remove this line."


def mutants_are_caught(edition: Edition) -> Claim:
    mutants = {
        exercise: list(mutants_of(edition.blanks, names)) for exercise, names in edition.exercises.items()
    }
    problems = [
        problem for exercise in mutants for problem in _problems(edition, exercise, mutants[exercise])
    ]
    advice = "Catch each survivor with a test, or excuse it with equivalent(...) in alternatives.py."
    count, excused = sum(map(len, mutants.values())), len(edition.judge.catalogue.equivalents)
    text = f"mutants are caught ({count}, of which {excused} marked as equivalent)"
    return Claim(text, problems, [advice] * any("survives:" in problem for problem in problems))
