"""Decide whether one call of a student's function went wrong."""

from grader.values.close import Close
from grader.values.outcome import Outcome


def fault(got: Outcome, expected: Outcome, close: Close | None, mutates: bool = False) -> str:
    """How `got` differs from the reference's outcome, or "" if it is right.

    The answer is the exception's name, "no error", the stage at which `close` failed, or "changed".
    Without `close`, the returned values are not compared.
    """
    if got.error:
        is_expected = expected.error is not None and expected.error.kinds[0] in got.error.kinds
        if not is_expected:
            return got.error.kinds[0]
    elif expected.error:
        return "no error"
    elif close is not None and (mismatch := close.mismatch(got.value)):
        return mismatch.stage
    return "changed" if changes_arguments(got, bool(expected.changed), mutates) else ""


def changes_arguments(got: Outcome, reference_does: bool, mutates: bool) -> bool:
    """Changing an argument is a mistake, unless the test allows it or the reference does the same."""
    return bool(got.changed) and not (mutates or reference_does)
