"""pandas frames and series as a student reads them: by their labels."""

from typing import Any

from grader.feedback.display import brief, first_difference, frame_table, is_frame, plain
from grader.i18n import _
from grader.results import Shown
from grader.values.close import Mismatch
from grader.values.labels import label


def contrast_frames(
    call: str, got: Any, expected: Any, mismatch: Mismatch, digits: int
) -> tuple[str, Shown, Shown] | None:
    """The sentence and the two tables, where both values are frames or both are series."""
    if not (is_frame(got) and is_frame(expected)) or got.ndim != expected.ndim:
        return None
    column, inside = (mismatch.path[:1], mismatch.path[1:]) if got.ndim == 2 else ((), mismatch.path)
    if not (at := inside or first_difference(mismatch)):
        said = f"{call}: {plain(mismatch.message, 400)}"
        return said, frame_table(got, digits), frame_table(expected, digits)
    row = at[0]
    mine, theirs = (list(side.columns).index(column[0]) if column else 0 for side in (got, expected))
    one, other = (side.iloc[(row, j)[: side.ndim]] for side, j in ((got, mine), (expected, theirs)))
    labels = plain(", ".join(map(label, (expected.index[row], *column))))
    text = _("In {call}, the entry at [{labels}] is {got}, and should be {expected}.")
    said = text.format(call=call, labels=labels, got=brief(one, digits), expected=brief(other, digits))
    if mismatch.stage == "kind":
        said += " " + plain(mismatch.message)
    rows = [row] if inside or mismatch.differs is None else mismatch.differs.nonzero()[0].tolist()
    return said, frame_table(got, digits, rows, mine), frame_table(expected, digits, rows, theirs)
