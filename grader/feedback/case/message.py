"""What happened, in a sentence or two: the call, what came back, and what was expected."""

from base64 import b64encode
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Any

from grader.feedback.case.charts import contrast_charts
from grader.feedback.case.frames import contrast_frames
from grader.feedback.case.smallest import Shrink, smallest_failure
from grader.feedback.diagnosis import Diagnosis, ExampleRun
from grader.feedback.display import DIGITS, GAP, brief, first_difference, plain, raised, shown, shown_call
from grader.feedback.observation import Call, Failure
from grader.i18n import _
from grader.results import Evidence, Shown
from grader.values.close import Mismatch
from grader.values.wire import WireError, encode

TRACED = 200  # entries in a case that is kept, for a trace of the student's variables
PRINTED = 1000  # characters of output that are kept


def describe(diagnosis: Diagnosis, shrink: Shrink) -> tuple[str, Evidence]:
    failure, run = diagnosis.failure, diagnosis.first
    if run:
        run = smallest_failure(diagnosis, run, shrink)
        example, compared = run.example, failure.compared if run is diagnosis.first else None
        failure = replace(failure, call=example.call, outcome=run.got, example=example, compared=compared)
    elif failure.example and failure.outcome:  # its result is too large for a diagnosis
        run = ExampleRun(failure.example, failure.outcome)
    call, arguments = shown_call(failure.call, diagnosis.name) if failure.call else ("", ())
    own = plain(" ".join(_(failure.message)[:2000].split()), 600)
    said, got, expected = _what_happened(diagnosis, failure, run, call, own)
    if failure.before and failure.call:
        call, arguments = _history(diagnosis, (*failure.before, failure.call))
    printed = plain(failure.outcome.printed, PRINTED) if failure.outcome else ""
    encoded = _encoded(failure.example.call) if failure.example and failure.example.size <= TRACED else ""
    message = " ".join(filter(None, [own + "." * (own[-1:].isalnum() and bool(said)), said]))
    return message, Evidence(call, arguments, got, expected, printed, encoded_call=encoded)


def _what_happened(
    diagnosis: Diagnosis, failure: Failure, run: ExampleRun | None, call: str, own: str
) -> tuple[str, Shown | None, Shown | None]:
    """The sentence and the two values. `own` is the test's own message."""
    outcome, example = failure.outcome, failure.example
    # A test that has its own words and no `close`, or that draws, may accept other results than this one.
    right = example if example and (example.close is not None or not (own or example.draws)) else None
    if outcome and outcome.error and not failure.compared:
        error, expected = raised(outcome.error), None
        if right:
            meant = right.reference.error
            expected = Shown(meant.kinds[0]) if meant else shown(right.tolerance.expected)
        return _("{call} raised {error}").format(call=call, error=error), Shown(error), expected
    if failure.compared and (mismatch := failure.compared[1].mismatch(failure.compared[0])):
        return _contrast(failure, call, failure.compared[0], failure.compared[1].expected, mismatch)
    if run and run.fault == "printed" and not own:
        return _contrast_printed(call, run.got.printed, run.example.reference.printed)
    if run and right and run.mismatch:
        return _contrast(failure, call, run.got.value, right.tolerance.expected, run.mismatch)
    if not (outcome and call):
        return "" if own else _("This check did not pass."), None, None
    got = shown(outcome.value)
    if example and example.reference.error:
        text = _("{call} gave {got}, and should raise {error}.")
        return text.format(call=call, got=got.text, error=example.reference.error.kinds[0]), got, None
    if outcome.changed and (run is None or run.fault == "changed"):
        name = plain(diagnosis.name(outcome.changed[0]), 40)
        return _("{call} changed its argument {name}.").format(call=call, name=name), got, None
    text = _("{call} is {got}.") if _is_variable(failure) else _("{call} gave {got}.")
    return text.format(call=call, got=got.text), got, None


@lru_cache(maxsize=256)
def _encoded(call: Call) -> str:
    """Empty for a call that takes a function, or anything else that is not data."""
    try:
        return b64encode(encode(deepcopy((call.name, call.args, {**call.kwargs})))).decode()
    except WireError:
        return ""


def _history(diagnosis: Diagnosis, calls: tuple[Call, ...]) -> tuple[str, tuple[Shown, ...]]:
    """An object's answer depends on what was done to it before, so those calls are shown too."""
    steps, arguments = [], []
    for call in calls:
        step, own = shown_call(call, partial(diagnosis.name, call=call))
        steps.append(step)
        arguments += [replace(one, label=f"{call.name.rpartition('.')[2]}: {one.label}") for one in own]
    return " → ".join(steps), tuple(arguments)


def _digits_to_tell_apart(mismatch: Mismatch) -> int:
    """Few digits, but enough that the two values do not look the same."""
    if (at := first_difference(mismatch)) is None:
        return DIGITS
    got, expected = mismatch.got[at], mismatch.expected[at]
    return next((digits for digits in (DIGITS, 7, 10) if brief(got, digits) != brief(expected, digits)), 17)


def _is_variable(failure: Failure) -> bool:
    return failure.call is not None and failure.call.args is None and not failure.call.name.endswith(")")


def _contrast(
    failure: Failure, call: str, value: Any, right: Any, mismatch: Mismatch
) -> tuple[str, Shown, Shown]:
    """The sentence and the two values. `value` is the call's own result, or something worked out from it."""
    digits, outcome = _digits_to_tell_apart(mismatch), failure.outcome
    is_result = bool(outcome and call and (value is outcome.value or brief(value) == brief(outcome.value)))
    if outcome and not is_result and isinstance(value, str) and value == outcome.printed:
        return _contrast_printed(call, value, right)
    if outcome and (charts := contrast_charts(call, outcome.value, value, right, mismatch, digits)):
        return charts
    if is_result and (frames := contrast_frames(call, value, right, mismatch, digits)):
        return frames
    where = ""
    if mismatch.path and mismatch.differs is not None:  # an array inside a tuple or a dict is shown alone
        where = plain("".join(f"[{brief(key)}]" for key in mismatch.path))
        value, right = mismatch.got, mismatch.expected
    got, expected = (shown(side, where, mismatch.differs, digits) for side in (value, right))
    if not is_result:
        text = _("A value worked out from {call} is {got}, and should be {expected}.")
        text = text if call else _("The checked value is {got}, and should be {expected}.")
    elif _is_variable(failure):
        text = _("{call} is {got}, and should be {expected}.")
    else:
        text = _("{call} gave {got}, and should give {expected}.")
    said = text.format(call=call + where * is_result, got=got.text, expected=expected.text)
    is_cut, at = GAP in got.text + expected.text or got.text == expected.text, first_difference(mismatch)
    is_flat_list = isinstance(value, list) and isinstance(right, list) and got.text.count("[") == 1
    if at and is_cut:
        pair = {"got": brief(mismatch.got[at], digits), "expected": brief(mismatch.expected[at], digits)}
        said += " " + _("Entry {index} is {got}, and should be {expected}.").format(index=list(at), **pair)
    elif (mismatch.stage == "shape" and not is_flat_list) or (is_cut and mismatch.differs is None):
        said += " " + plain(mismatch.message)
    return said, got, expected


def _contrast_printed(call: str, printed: str, right: str) -> tuple[str, Shown, Shown]:
    """By the first line that differs."""
    pairs = enumerate(zip_longest(printed.splitlines(), right.splitlines()), 1)
    line, lines = next(((n, pair) for n, pair in pairs if pair[0] != pair[1]), (1, (printed, right)))
    got, expected = (_("nothing") if text is None else brief(text) for text in lines)
    text = _("On line {line}, {call} printed {got}, and should print {expected}.")
    return text.format(line=line, call=call, got=got, expected=expected), Shown(got), Shown(expected)
