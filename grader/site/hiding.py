"""What a student may see of a result while they can still hand in again."""

from dataclasses import replace

from grader.i18n import _
from grader.results import ExerciseResult, Result, Status, Verdict


def for_student(result: Result) -> Result:
    """A guarded result, less the hidden tests and all that is for staff."""
    if result.status is Status.UNREADABLE:
        return result
    shown = [
        _without_hidden(each)
        for each in result.exercises
        if not each.checks or not all(check.hidden for check in each.checks)
    ]
    failing = {each.name for each in shown if each.verdict is not Verdict.PASSED}
    has_hidden = any(check.hidden for each in result.exercises for check in each.checks)
    exercises = tuple(
        replace(
            each,
            obstacle="",
            behaviour="",
            cause=each.cause if each.hint else "",
            # That a helper was lent would tell that it failed a hidden test.
            helped_by=tuple(name for name in each.helped_by if name in failing or not has_hidden),
            message="" if has_hidden and each.verdict is Verdict.PASSED else each.message,
        )
        for each in shown
    )
    most = round(sum(each.max_score for each in exercises), 6)
    return replace(result, exercises=exercises, max_score=most, message="")


def _without_hidden(exercise: ExerciseResult) -> ExerciseResult:
    """An exercise's explanation is of its first failure, so it is no more visible than that test."""
    checks = tuple(check for check in exercise.checks if not check.hidden)
    if checks == exercise.checks:
        return exercise
    failed = [check for check in checks if check.verdict is not Verdict.PASSED]
    first = next((check for check in exercise.checks if check.verdict is not Verdict.PASSED), None)
    most = round(sum(check.points for check in checks), 6)
    score = round(most - sum(check.points for check in failed), 6)
    if any(check.verdict is Verdict.GRADER_ERROR for check in checks):
        return ExerciseResult(exercise.name, Verdict.GRADER_ERROR, None, most, exercise.message)
    if not failed:
        return ExerciseResult(
            exercise.name, Verdict.PASSED, score, most, checks=checks, helped_by=exercise.helped_by
        )
    if failed[0] is first and exercise.score is not None:
        return replace(exercise, checks=checks, score=score, max_score=most)
    message = failed[0].message if failed[0].verdict is Verdict.NOT_ATTEMPTED else ""
    message = message or _("This check did not pass. Its values are not shown while you can still resubmit.")
    checks = tuple(replace(check, message="") for check in checks)
    return ExerciseResult(
        exercise.name, failed[0].verdict, score, most, message, checks=checks, code=exercise.code
    )
