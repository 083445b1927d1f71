"""What happened, in a sentence or two: the call, what came back, and what was expected."""

from base64 import b64encode
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache, partial

from grader.feedback.case.contrast import contrast, contrast_printed
from grader.feedback.case.smallest import Shrink, smallest_failure
from grader.feedback.diagnosis import Diagnosis, ExampleRun
from grader.feedback.display import plain, raised, shown, shown_call
from grader.feedback.observation import Call, Failure
from grader.i18n import _
from grader.results import Evidence, Shown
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
        return contrast(failure, call, failure.compared[0], failure.compared[1].expected, mismatch)
    if run and run.fault == "printed" and not own:
        return contrast_printed(call, run.got.printed, run.example.reference.printed)
    if run and right and run.mismatch:
        return contrast(failure, call, run.got.value, right.tolerance.expected, run.mismatch)
    if not (outcome and call):
        return "" if own else _("This check did not pass."), None, None
    got = shown(outcome.value)
    if example and example.reference.error:
        text = _("{call} gave {got}, and should raise {error}.")
        return text.format(call=call, got=got.text, error=example.reference.error.kinds[0]), got, None
    if outcome.changed and (run is None or run.fault == "changed"):
        name = plain(diagnosis.name(outcome.changed[0]), 40)
        return _("{call} changed its argument {name}.").format(call=call, name=name), got, None
    text = _("{call} is {got}.") if failure.is_of_variable else _("{call} gave {got}.")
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
