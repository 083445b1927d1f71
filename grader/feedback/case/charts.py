"""How a student's plot differs from the right one."""

from typing import Any

from grader.feedback.display import shown
from grader.i18n import _
from grader.results import Shown
from grader.values.chart import Chart
from grader.values.close import Mismatch


def contrast_charts(
    call: str, drawn: Any, value: Any, right: Any, mismatch: Mismatch, digits: int
) -> tuple[str, Shown, Shown] | None:
    """The sentence and the two values, where the test compared charts, or one part of one of `drawn`."""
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
    got, expected = (shown(side, "", mismatch.differs, digits) for side in (value, right))
    if mismatch.path[-1:] == (part,) and isinstance(value, list) and isinstance(right, list):
        text = _("The number of {part} that {call} drew is {got}, and should be {expected}.")
        said = text.format(part=_words()[part], call=call, got=len(value), expected=len(right))
    else:
        text = _("Look at the {part}: {call} drew {got}, and should draw {expected}.")
        said = text.format(part=_words().get(part, part), call=call, got=got.text, expected=expected.text)
    return said, got, expected


def _are_charts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Chart) for item in value)


def _words() -> dict[str, str]:
    """The other parts go by matplotlib's own names."""
    return {"bars": _("bars"), "lines": _("lines"), "points": _("sets of dots"), "images": _("images")}
