"""Prove that the self-check tells a student what the grade will, on every test that it does not disown."""

from collections.abc import Collection
from typing import Any

from grader.authoring.release.publish import Edition
from grader.authoring.verify.claim import Claim, described
from grader.results import ExerciseResult, Verdict
from grader.selfcheck.embed import recording_of
from grader.selfcheck.replay import replay


def _difference(graded: ExerciseResult, checked: ExerciseResult, unrecorded: Collection[str]) -> str:
    said = {check.name: check.verdict for check in checked.checks}
    for check in graded.checks:
        verdict = said.get(check.name, Verdict.PASSED)
        is_excused = check.name in unrecorded and (
            verdict is Verdict.PASSED or check.verdict is not Verdict.PASSED
        )
        if verdict is not check.verdict and not is_excused:
            return f"{check.name} is {check.verdict} in the grade, and {verdict} in the self-check."
    failed = next((check.name for check in graded.checks if check.verdict is not Verdict.PASSED), "")
    if checked.hint != graded.hint and failed not in unrecorded:
        causes = graded.cause or "none", checked.cause or "none"
        return "the hint is {} in the grade, and {} in the self-check.".format(*causes)
    return ""


def self_check_agrees(edition: Edition) -> Claim:
    """The judge has the public seed here, so both see the same cases."""
    judge, recording, problems = edition.judge, recording_of(edition.judge), []
    answers = [*judge.catalogue.mistakes, *judge.catalogue.alternatives]
    trials: list[tuple[str, str, Any]] = [
        (name, f"the reference of {name}", None) for name in edition.exercises
    ]
    trials += ((answer.of, described(answer), answer.code) for answer in answers)
    for exercise, who, code in trials:
        graded = judge.try_answer(exercise, code)
        if graded.verdict is Verdict.GRADER_ERROR:
            continue  # the claims on the tests name its cause
        with judge.at_work():
            names = {name: judge.reference.value(name) for name in edition.blanks.graded}
            if code:
                names[exercise] = code if exercise in judge.reference.functions else code()
            [checked] = replay(recording, names, exercise)
        if difference := _difference(graded, checked, recording.unrecorded[exercise]):
            problems.append(f"{who}: {difference}")
    public = {test.name for exercise in judge.exercises for test in exercise.tests if test.public}
    left = [test for tests in recording.unrecorded.values() for test in tests if test not in public]
    notes = [f"It tells students that it cannot run all of: {', '.join(left)}."] if left else []
    return Claim("the self-check agrees with the grade", problems, notes)
