"""Prove that a topic's tests pass right answers and catch wrong ones, whatever the seed."""

import builtins
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import combinations
from pkgutil import resolve_name

from grader.authoring.release.publish import Edition, edition_of
from grader.authoring.verify.claim import Claim, Progress, described, failure
from grader.authoring.verify.survivors import mutants_are_caught
from grader.course.markers import where
from grader.course.topic import Topic
from grader.judge.baseline import SKIPPED
from grader.judge.judge import Judge
from grader.loading.places import PLACE
from grader.results import Verdict

HINT_SEEDS = 3  # working out a hint costs far more than a verdict


def claims_on_tests(topic: Topic, seeds: int, mutant_seconds: float) -> list[Claim]:
    with edition_of(topic) as edition:
        claims = [_everything_is_tested(edition), *_on_each_seed(edition.judge, seeds)]
        claims += [*_shortcuts(edition.judge), mutants_are_caught(edition, mutant_seconds)]
    return [*claims, forbidden_names_exist(topic.settings.forbid)] if topic.settings.forbid else claims


def _everything_is_tested(edition: Edition) -> Claim:
    topic, judge = edition.topic, edition.judge
    problems = [f"{case} {why}." for case, why in judge.faults.items() if why == SKIPPED]
    tests = "".join(path.read_text(encoding="utf-8", errors="replace") for path in topic.tests)
    notes: list[str] = []
    # A person may mark such code, and a test at its place may reach it without naming it.
    is_placed = any(PLACE.search(cell.source) for cell in topic.document.cells)
    untested = notes if is_placed or not all(question.written for question in topic.questions) else problems
    for blanks in edition.all_blanks:
        for statement in blanks.untested():
            serves_the_tests = any(f"reference.{name}" in tests for name in statement.binds)
            if statement.binds and not (serves_the_tests and statement in blanks.helpers):
                place = where(blanks.lesson.path, statement.cell, statement.node.lineno)
                untested.append(f"{place}: no test grades {', '.join(sorted(statement.binds))}.")
    return Claim("every exercise has a test, and no test is skipped", problems, notes)


def forbidden_names_exist(names: tuple[str, ...]) -> Claim:
    """A misspelt name in `forbid` forbids nothing, and no grade would ever show it."""
    problems, notes = [], []
    for name in names:
        first = name.partition(".")[0]
        is_builtin = callable(vars(builtins).get(first))
        if name == first and not (is_builtin or find_spec(first)):
            notes.append(f"{name} is not installed here. Is that the name that it is imported by?")
            continue
        try:
            resolve_name(f"builtins:{name}" if is_builtin else name)
        except (ImportError, AttributeError):
            problems.append(f"topic.toml: there is no {name}. Write it in full, as in numpy.linalg.lstsq.")
    return Claim("every name in forbid exists", problems, notes)


def _shortcuts(judge: Judge) -> list[Claim]:
    """Exercises that `return earlier(*arguments)` would pass. An author may mean that, so it is no fault."""
    names = [each.name for each in judge.exercises if each.name in judge.reference.functions]
    with judge.at_work():
        functions = {name: judge.reference.value(name) for name in names}
    notes = [
        f"{later} passes if it only calls {earlier}. If that is no answer, add a test that tells them apart."
        for earlier, later in combinations(names, 2)
        if judge.try_answer(later, functions[earlier], explain=False).verdict is Verdict.PASSED
    ]
    return [Claim("exercises that an earlier one answers are listed", notes=notes)] if notes else []


def _on_each_seed(judge: Judge, seeds: int) -> list[Claim]:
    """Each problem is told once, with the first seed that shows it."""
    texts = {
        "reference": f"the reference scores full marks on {seeds} seeds",
        "alternatives": f"other right answers pass on {seeds} seeds ({len(judge.catalogue.alternatives)})",
        "mistakes": f"mistakes are caught on {seeds} seeds ({len(judge.catalogue.mistakes)})",
        "hints": "each mistake gets its own hint",
    }
    amiss, progress = defaultdict(list), Progress(judge.topic.name)
    for seed in range(1, seeds + 1):
        progress(f"trying the answers on seed {seed} of {seeds}")
        judge.reseed(seed)
        for claim, who, what in _try_all(judge, explain=seed <= HINT_SEEDS):
            amiss[claim, who].append((seed, what))
    problems = defaultdict(list)
    for (claim, who), ((seed, what), *others) in amiss.items():
        more = f" and {len(others)} more" if others else ""
        problems[claim].append(f"{who}, on seed {seed}{more}, {what}")
    return [Claim(text, problems[claim]) for claim, text in texts.items()]


def _try_all(judge: Judge, explain: bool) -> Iterator[tuple[str, str, str]]:
    """What goes amiss on the judge's seed: under which claim, with which answer, and how."""
    sound = set()  # nothing can be learnt from tests that the reference fails
    yield from (("reference", case, why) for case, why in judge.faults.items() if why != SKIPPED)
    for exercise in judge.exercises:
        result = judge.try_answer(exercise.name, None, explain=False)
        if result.verdict is Verdict.PASSED:
            sound.add(exercise.name)
        elif result.verdict is not Verdict.GRADER_ERROR:
            yield "reference", exercise.name, f"fails {failure(result)}"
    for answer in (answer for answer in judge.catalogue.alternatives if answer.of in sound):
        result = judge.try_answer(answer.of, answer.code, explain=False)
        if result.verdict is not Verdict.PASSED:
            yield "alternatives", described(answer), f"fails {failure(result)}"
    for answer in (answer for answer in judge.catalogue.mistakes if answer.of in sound):
        result = judge.try_answer(answer.of, answer.code, explain=explain)
        if result.verdict is Verdict.PASSED:
            yield "mistakes", described(answer), "passes every test."
        elif result.verdict is Verdict.GRADER_ERROR:
            yield "mistakes", described(answer), f"breaks {failure(result)}"
        elif explain and result.hint != answer.hint:
            instead = f"the hint of {result.cause}" if result.hint else f"no hint after {failure(result)}"
            yield "hints", described(answer), f"gets {instead}"
