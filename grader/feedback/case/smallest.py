"""The smallest case that the student fails in the same way, which is the one to show."""

from collections.abc import Callable, Iterable

from grader.feedback.diagnosis import Diagnosis, ExampleRun
from grader.feedback.observation import Example
from grader.values.close import close

Shrink = Callable[[Diagnosis, Example], Iterable[Example]]


def smallest_failure(diagnosis: Diagnosis, first: ExampleRun, shrink: Shrink) -> ExampleRun:
    message = diagnosis.failure.message
    is_self_evident = first.example.close is not None or first.got.error or first.fault == "changed"
    if not first.fault or not is_self_evident or any(map(str.isdigit, message)):
        return first  # the test's message quotes this case, or its check cannot be repeated on another
    smaller = [example for example in diagnosis.chosen if example.size < first.example.size and not message]
    runs = diagnosis.runs(sorted(smaller, key=lambda example: example.size))
    judged = (run for run in runs if run.example.close is not None or run.got.error)
    best = next((run for run in judged if _fails_alike(run, first)), first)
    shrunk = diagnosis.runs(shrink(diagnosis, best.example))
    return next((run for run in shrunk if _fails_alike(run, first) and _is_plain_to_see(run)), best)


def _fails_alike(one: ExampleRun, other: ExampleRun) -> bool:
    """The report names the line of the first crash, so another case must crash there too."""
    places = {run.got.error.frames if run.got.error else () for run in (one, other)}
    return one.fault == other.fault and len(places) == 1


def _is_plain_to_see(run: ExampleRun) -> bool:
    """A difference so small that rounding could explain it proves nothing."""
    roughly = close(run.example.tolerance.expected, rtol=1e-3, atol=1e-6)
    return run.fault != "values" or roughly.mismatch(run.got.value) is not None
