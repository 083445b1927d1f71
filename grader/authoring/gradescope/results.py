"""A result as Gradescope's `results.json`."""

from dataclasses import replace
from typing import Any

from grader.reports.templating import environment, prose
from grader.results import Check, ExerciseResult, Result, Status, Verdict


def to_gradescope(result: Result) -> dict[str, Any]:
    """Call it inside `i18n.speaking`.

    After a fault of ours there is no score at all, which Gradescope shows as an autograder's error.
    An unreadable file needs one, or its student would not be told the cause.
    """
    written = [exercise for exercise in result.exercises if exercise.answer is not None]
    results: dict[str, Any] = {
        "output": _render("summary", result=result, written=written),
        "output_format": "html",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status.value},
    }
    if result.status is Status.UNREADABLE:
        return results | {"score": 0}
    if result.score is None:
        return results | {"extra_data": {"status": Verdict.GRADER_ERROR.value}}
    tests = [
        _test(exercise, check, f"{first}.{second}")
        for first, exercise in enumerate(result.exercises, 1)
        for second, check in enumerate(exercise.checks, 1)
    ]
    return results | {"score": result.score, "tests": tests}


def _test(exercise: ExerciseResult, check: Check, number: str) -> dict[str, Any]:
    """An exercise's explanation is of its first failure, so it is no more visible than that test."""
    passed = check.verdict is Verdict.PASSED
    first = next((each for each in exercise.checks if each.verdict is not Verdict.PASSED), None)
    evidence = exercise.evidence and replace(exercise.evidence, picture="")  # Gradescope sanitises HTML
    whole = sum(each.points for each in exercise.checks if each.verdict is Verdict.PASSED)
    awarded = (exercise.score or 0) - whole if check is first else 0  # partial credit is known by exercise
    return {
        "name": f"{exercise.name}: {check.title}",
        "name_format": "text",
        "number": number,
        "score": round(check.points if passed else max(awarded, 0), 6),
        "max_score": round(check.points, 6),
        "status": "passed" if passed else "failed",
        "visibility": "after_published" if check.hidden else "visible",
        "output": _render("test", exercise=exercise, check=check, explains=check is first, evidence=evidence),
        "output_format": "html",
    }


def _render(template: str, **fields: Any) -> str:
    return environment().get_template(f"gradescope/{template}.html").render(prose=prose, **fields).strip()
