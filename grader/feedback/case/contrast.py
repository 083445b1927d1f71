"""A wrong value beside the right one: a sentence on how they differ, and each as a report shows it."""

from itertools import zip_longest
from typing import Any

import numpy as np

from grader.feedback.display import DIGITS, GAP, brief, frame_table, plain, shown
from grader.feedback.observation import Failure
from grader.i18n import _
from grader.results import Shown
from grader.values.close import Mismatch, is_frame
from grader.values.figures import Chart
from grader.values.labels import label

Contrast = tuple[str, Shown, Shown]


def contrast(failure: Failure, call: str, value: Any, right: Any, mismatch: Mismatch) -> Contrast:
    """`value` is the call's own result, or something that the test worked out from it."""
    outcome, (at, digits) = failure.outcome, _first_difference(mismatch)
    is_result = bool(outcome and call and (value is outcome.value or brief(value) == brief(outcome.value)))
    if outcome and not is_result and isinstance(value, str) and value == outcome.printed:
        return contrast_printed(call, value, right)
    if outcome and (charts := _charts(call, outcome.value, value, right, mismatch, digits)):
        return charts
    if is_result and is_frame(value) and is_frame(right) and value.ndim == right.ndim:
        return _frames(call, value, right, mismatch)
    where = ""
    if mismatch.path and mismatch.differs is not None:  # an array inside a tuple or a dict is shown alone
        where = plain("".join(f"[{brief(key)}]" for key in mismatch.path))
        value, right = mismatch.got, mismatch.expected
    got, expected = (shown(side, where, mismatch.differs, digits) for side in (value, right))
    if not call:
        text = _("The checked value is {got}, and should be {expected}.")
    elif not is_result:
        text = _("A value worked out from {call} is {got}, and should be {expected}.")
    elif failure.is_of_variable:
        text = _("{call} is {got}, and should be {expected}.")
    else:
        text = _("{call} gave {got}, and should give {expected}.")
    said = text.format(call=call + where * is_result, got=got.text, expected=expected.text)
    is_cut = GAP in got.text + expected.text or got.text == expected.text
    if at and is_cut:
        pair = {"got": brief(mismatch.got[at], digits), "expected": brief(mismatch.expected[at], digits)}
        said += " " + _("Entry {index} is {got}, and should be {expected}.").format(index=list(at), **pair)
    elif (mismatch.stage == "shape" and not mismatch.is_evident) or (is_cut and mismatch.differs is None):
        said += " " + plain(mismatch.message)
    return said, got, expected


def _first_difference(mismatch: Mismatch) -> tuple[tuple[int, ...], int]:
    """The index of the first wrong entry, if any, and the fewest digits that tell it from the right one."""
    if mismatch.differs is None:
        return (), DIGITS
    at = tuple(map(int, np.unravel_index(mismatch.differs.argmax(), mismatch.differs.shape)))
    got, expected = mismatch.got[at], mismatch.expected[at]
    return at, next((each for each in (DIGITS, 7, 10) if brief(got, each) != brief(expected, each)), 17)


def contrast_printed(call: str, printed: str, right: str) -> Contrast:
    """By the first line that differs."""
    pairs = enumerate(zip_longest(printed.splitlines(), right.splitlines()), 1)
    line, lines = next(((n, pair) for n, pair in pairs if pair[0] != pair[1]), (1, (printed, right)))
    got, expected = (_("nothing") if text is None else brief(text) for text in lines)
    text = _("On line {line}, {call} printed {got}, and should print {expected}.")
    return text.format(line=line, call=call, got=got, expected=expected), Shown(got), Shown(expected)


def _frames(call: str, got: Any, expected: Any, mismatch: Mismatch) -> Contrast:
    """Two pandas frames or two series, by their labels."""
    at, digits = _first_difference(mismatch)
    column, inside = (mismatch.path[:1], mismatch.path[1:]) if got.ndim == 2 else ((), mismatch.path)
    if not (inside or at):
        said = f"{call}: {plain(mismatch.message, 400)}"
        return said, frame_table(got, digits), frame_table(expected, digits)
    row = (inside or at)[0]
    mine, theirs = (list(side.columns).index(column[0]) if column else 0 for side in (got, expected))
    one, other = (side.iloc[(row, j)[: side.ndim]] for side, j in ((got, mine), (expected, theirs)))
    labels = plain(", ".join(map(label, (expected.index[row], *column))))
    text = _("In {call}, the entry at [{labels}] is {got}, and should be {expected}.")
    said = text.format(call=call, labels=labels, got=brief(one, digits), expected=brief(other, digits))
    if mismatch.stage == "kind":
        said += " " + plain(mismatch.message)
    rows = [row] if inside or mismatch.differs is None else mismatch.differs.nonzero()[0].tolist()
    return said, frame_table(got, digits, rows, mine), frame_table(expected, digits, rows, theirs)


def _charts(
    call: str, drawn: Any, value: Any, right: Any, mismatch: Mismatch, digits: int
) -> Contrast | None:
    """Where the test compared charts, or one part of one of `drawn`."""
    if _are_charts(right) and isinstance(value, list) and len(value) != len(right):
        text = _("The number of charts that {call} drew is {got}, and should be {expected}.")
        got, expected = shown(len(value)), shown(len(right))
        return text.format(call=call, got=got.text, expected=expected.text), got, expected
    if _are_charts(right) or isinstance(right, Chart):
        part = next((key for key in mismatch.path if isinstance(key, str)), None)
        value, right = mismatch.got, mismatch.expected
    else:
        parts = (item for chart in drawn for item in vars(chart).items()) if _are_charts(drawn) else ()
        names = [name for name, own in parts if own is value]
        part = names[0] if len(names) == 1 else None
    if part is None:
        return None
    # The other parts go by matplotlib's own names.
    words = {"bars": _("bars"), "lines": _("lines"), "points": _("sets of dots"), "images": _("images")}
    got, expected = (shown(side, "", mismatch.differs, digits) for side in (value, right))
    if mismatch.path[-1:] == (part,) and isinstance(value, list) and isinstance(right, list):
        text = _("The number of {part} that {call} drew is {got}, and should be {expected}.")
        said = text.format(part=words[part], call=call, got=len(value), expected=len(right))
    else:
        text = _("Look at the {part}: {call} drew {got}, and should draw {expected}.")
        said = text.format(part=words.get(part, part), call=call, got=got.text, expected=expected.text)
    return said, got, expected


def _are_charts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Chart) for item in value)
