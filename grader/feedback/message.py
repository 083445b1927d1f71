"""What happened, in a sentence or two: the call, what came back, and what was expected."""

from dataclasses import replace
from typing import Any

from grader.feedback.display import (
    GAP,
    brief,
    digits_to_tell_apart,
    first_difference,
    plain,
    raised,
    shown,
    shown_call,
)
from grader.feedback.inquiry import Inquiry, Trial, profile
from grader.feedback.observation import Failure
from grader.feedback.shrink import smallest_failure
from grader.i18n import _
from grader.results import Evidence, Shown
from grader.values.close import Mismatch
from grader.values.outcome import Outcome

PRINTED = 1000  # characters of output that are kept


def describe(inquiry: Inquiry) -> tuple[str, Evidence]:
    failure = inquiry.failure
    if inquiry.first:
        case = smallest_failure(inquiry, inquiry.first)
        compared = failure.compared if case is inquiry.first else None
        failure = Failure(case.call, case.got, case.example, compared, failure.message)
    call, arguments = shown_call(failure.call, inquiry.name) if failure.call else ("", ())
    outcome, own = failure.outcome, plain(" ".join(_(failure.message)[:2000].split()), 600)
    evidence = Evidence(call, arguments, printed=plain(outcome.printed, PRINTED) if outcome else "")
    trial = Trial(failure.example, outcome) if failure.example and outcome else None
    if outcome and outcome.error and not failure.compared:
        said = _("{call} raised {error}").format(call=call, error=raised(outcome.error))
        evidence = replace(evidence, got=Shown(raised(outcome.error)), expected=_meant(trial, own))
    elif failure.compared and (mismatch := failure.compared[1].mismatch(failure.compared[0])):
        value, close = failure.compared
        is_result = outcome is not None and call and not _is_other(value, outcome)
        said, got, expected = _contrast(failure if is_result else None, call, value, close.expected, mismatch)
        evidence = replace(evidence, got=got, expected=expected)
    elif trial and trial.mismatch and _meant(trial, own):
        said, got, expected = _contrast(failure, call, trial.got.value, trial.close.expected, trial.mismatch)
        evidence = replace(evidence, got=got, expected=expected)
    elif outcome and call:
        said = _without_comparison(inquiry, failure, trial, call, outcome)
        evidence = replace(evidence, got=shown(outcome.value))
    else:
        said = "" if own else _("This check did not pass.")
    return " ".join(filter(None, [own + "." * (own[-1:].isalnum() and bool(said)), said])), evidence


def _is_variable(failure: Failure) -> bool:
    return failure.call is not None and failure.call.args is None and not failure.call.name.endswith(")")


def _is_other(value: Any, outcome: Outcome) -> bool:
    """Whether the test compared something that it worked out from the result."""
    return value is not outcome.value and brief(value) != brief(outcome.value)


def _meant(trial: Trial | None, own_message: str) -> Shown | None:
    """The right result, unless the test has its own words and may accept results other than this one."""
    if trial is None or (trial.example.close is None and (own_message or profile(trial.example).draws)):
        return None
    error = trial.example.reference.error
    return Shown(error.kinds[0]) if error else shown(trial.close.expected)


def _contrast(
    failure: Failure | None, call: str, value: Any, right: Any, mismatch: Mismatch
) -> tuple[str, Shown, Shown]:
    """The sentence and the two values. `failure` is None where the value is not the call's own result."""
    digits = digits_to_tell_apart(mismatch)
    where = plain("".join(f"[{brief(key)}]" for key in mismatch.path))
    if mismatch.path and mismatch.differs is not None:
        value, right = mismatch.got, mismatch.expected
    else:
        where = ""
    got, expected = (shown(side, where, mismatch.differs, digits) for side in (value, right))
    if failure is None:
        text = _("A value worked out from {call} is {got}, and should be {expected}.")
        text = text if call else _("The checked value is {got}, and should be {expected}.")
    elif _is_variable(failure):
        text = _("{call} is {got}, and should be {expected}.")
    else:
        text = _("{call} gave {got}, and should give {expected}.")
    said = text.format(call=call + where * (failure is not None), got=got.text, expected=expected.text)
    is_cut, at = GAP in got.text + expected.text or got.text == expected.text, first_difference(mismatch)
    if at and is_cut:
        pair = {"got": brief(mismatch.got[at], digits), "expected": brief(mismatch.expected[at], digits)}
        said += " " + _("Entry {index} is {got}, and should be {expected}.").format(index=list(at), **pair)
    elif mismatch.stage == "shape" or (is_cut and mismatch.differs is None):
        said += " " + plain(mismatch.message)
    return said, got, expected


def _without_comparison(
    inquiry: Inquiry, failure: Failure, trial: Trial | None, call: str, got: Outcome
) -> str:
    if trial and (error := trial.example.reference.error):
        text = _("{call} gave {got}, and should raise {error}.")
        return text.format(call=call, got=brief(got.value), error=error.kinds[0])
    if got.changed and (trial is None or trial.fault == "changed"):
        text = _("{call} changed its argument {name}.")
        return text.format(call=call, name=plain(inquiry.name(got.changed[0]), 40))
    text = _("{call} is {got}.") if _is_variable(failure) else _("{call} gave {got}.")
    return text.format(call=call, got=brief(got.value))
