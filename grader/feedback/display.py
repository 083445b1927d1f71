"""Values and calls as a student reads them: short, safe to print, with the differing entries marked."""

import re
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from grader.feedback.arrays import is_huge
from grader.feedback.observation import Call
from grader.i18n import _
from grader.results import Shown
from grader.values.close import is_frame, kind_of, numbers
from grader.values.figures import Chart
from grader.values.labels import as_day
from grader.values.outcome import Handle, Raised

WIDTH = 160  # characters in a value
SIDE = 8  # rows and columns in a table
DIGITS = 4
GAP = "…"
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, limit: int = WIDTH) -> str:
    """A student's text, cut short, with nothing that a terminal would obey or UTF-8 would refuse."""
    safe = _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text[:limit])
    return safe[:limit] + GAP * (max(len(text), len(safe)) > limit)


def number(value: Any, digits: int = DIGITS) -> str:
    if isinstance(value, int):
        return str(value) if value.bit_length() < 130 else _("(a huge integer)")
    if isinstance(value, float) and 1000 <= abs(value) < 1e9:
        digits = max(digits, len(str(int(abs(value)))) + 1)
    return f"{value + 0:.{digits}g}"


class _Brief(reprlib.Repr):
    """`repr` for people: few digits, few items, and arrays like lists."""

    def __init__(self, digits: int) -> None:
        super().__init__()
        self.digits = digits
        self.fillvalue = GAP
        self.maxlevel = 3
        self.maxstring = self.maxother = WIDTH // 2

    def repr1(self, x: Any, level: int) -> str:
        if type(x) is list:
            return self.repr_list(x, level)
        if isinstance(x, int | float | complex):
            return number(x, self.digits)
        if isinstance(x, np.ndarray | np.generic):
            if x.ndim > self.maxlevel or x.dtype.char in "gG":
                return f"<{kind_of(x)}>"
            corner = np.asarray(x)[(slice(self.maxlist + 1),) * x.ndim]
            return self.repr1(np.asarray(corner).tolist(), level - (x.dtype == object))
        if isinstance(x, Fraction):
            return f"{number(x.numerator)}/{number(x.denominator)}"
        if isinstance(x, range) and max(map(abs, (x.start, x.stop, x.step))).bit_length() > 64:
            return f"range({GAP})"
        if isinstance(x, Handle):
            return f"<{x.kind[:WIDTH]}>"
        if isinstance(x, Chart):
            return "<chart>"
        if isinstance(x, date):
            return str(as_day(x))
        if isinstance(x, np.random.Generator):
            return "rng"
        if isinstance(x, np.polynomial.Polynomial):
            return f"Polynomial({self.repr1(x.coef, level - 1)})"
        if is_frame(x):
            return f"<DataFrame {x.shape}>" if x.ndim == 2 else f"Series({self.repr1(x.tolist(), level - 1)})"
        if callable(x):
            return f"<{type(x).__name__}>"
        return super().repr1(x, level)


def brief(value: Any, digits: int = DIGITS) -> str:
    return plain(_Brief(digits).repr(value))


def raised(error: Raised) -> str:
    return " ".join(plain(f"{''.join(error.kinds[:1])}: {error.message[:400]}", 300).split()).rstrip(":")


def shown(value: Any, label: str = "", differs: np.ndarray | None = None, digits: int = DIGITS) -> Shown:
    """`value` as text and, where it has rows or many entries, as a table round the first that `differs`."""
    text = brief(value, digits)
    if is_huge(value) and not isinstance(value, np.ndarray):
        return Shown(text, label)
    if is_frame(value):
        return replace(frame_table(value, digits), label=label)
    array = numbers(value)
    if array is None or not array.ndim:
        return Shown(text, label)
    kind = _("shape {shape}").format(shape=array.shape)
    if array.ndim > 2 or not array.size or array.dtype.char in "gG":
        return Shown(text, label, kind)
    table = np.atleast_2d(array)
    wrong = differs.reshape(table.shape) if differs is not None and differs.shape == array.shape else None
    top, left = divmod(int(wrong.argmax()), table.shape[1]) if wrong is not None else (0, 0)
    down, across = _window(len(table), top), _window(table.shape[1], left)
    rows = tuple(
        tuple(GAP if i is None or j is None else number(table.item(i, j), digits) for j in across)
        for i in down
    )
    marked = tuple(
        (row, column)
        for row, i in enumerate(down)
        for column, j in enumerate(across)
        if wrong is not None and i is not None and j is not None and wrong.item(i, j)
    )
    return Shown(text, label, kind, rows, marked)


def _window(length: int, focus: int) -> list[int | None]:
    """Up to SIDE positions that include `focus`, with None where some are left out."""
    start = 0 if focus < SIDE else min(focus - 1, length - SIDE)
    stop = min(start + SIDE, length)
    return [*[None] * (start > 0), *range(start, stop), *[None] * (stop < length)]


def frame_table(frame: Any, digits: int, wrong: Sequence[int] = (), column: int = 0) -> Shown:
    """A frame or series with its labels, round the `wrong` rows, which are marked in `column`."""

    def text(cell: Any) -> str:
        return plain(cell, 30) if isinstance(cell, str) else brief(cell, digits)

    table = frame.to_frame(frame.name or "") if frame.ndim == 1 else frame
    down, across = _window(len(table), wrong[0] if wrong else 0), _window(table.shape[1], column)
    rows = [("", *(GAP if j is None else text(table.columns[j]) for j in across))]
    for i in down:
        cells = (GAP if i is None or j is None else text(table.iat[i, j]) for j in across)
        rows.append((GAP if i is None else text(table.index[i]), *cells))
    marked = tuple((row, across.index(column) + 1) for row, i in enumerate(down, 1) if i in wrong)
    return Shown(brief(frame, digits), "", f"{type(frame).__name__} {frame.shape}", tuple(rows), marked)


def shown_call(call: Call, name_of: Callable[[int | str], str]) -> tuple[str, tuple[Shown, ...]]:
    """The call on one line, with names for long arguments, and the arguments worth a closer look."""
    return _shown_call(call, tuple(map(name_of, call.arguments)), _("shape {shape}"))


@lru_cache(maxsize=256)
def _shown_call(call: Call, names: tuple[str, ...], _wording: str) -> tuple[str, tuple[Shown, ...]]:
    """Most of a class is shown the same few calls. `_wording` keeps the languages apart in the cache."""
    if call.args is None:
        return plain(call.name), ()
    given = [shown(value, name, digits=6) for value, name in zip(call.arguments.values(), names, strict=True)]
    width = WIDTH if sum(len(one.text) for one in given) <= 110 else 24
    texts, is_plain = [], True
    for (key, value), one in zip(call.arguments.items(), given, strict=True):
        fits = len(one.text) <= width and GAP not in one.text and not is_frame(value)
        texts.append((f"{key}=" if isinstance(key, str) else "") + (one.text if fits else one.label))
        is_plain &= fits and len(one.rows) < 2
    return f"{plain(call.name)}({', '.join(texts)})", () if is_plain else tuple(given)
