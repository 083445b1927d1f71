"""Decide whether an answer means the same as the expected value."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, is_dataclass, replace
from itertools import islice
from numbers import Number
from typing import Any, Literal

import numpy as np

from grader.i18n import _
from grader.values.figures import DRAWN, Chart
from grader.values.labels import as_day, difference, is_missing, label
from grader.values.objects import contents
from grader.values.outcome import Handle

SEQUENCES = (list, tuple, range, deque)

watcher: ContextVar[Callable[[Any, "Close", bool], None] | None] = ContextVar("watcher", default=None)
"""Told of each comparison, which is how the judge learns what a failed `assert` was about."""


@dataclass(frozen=True, eq=False)
class Mismatch:
    stage: Literal["kind", "shape", "finiteness", "values"]
    got: Any
    expected: Any
    message: str
    differs: np.ndarray | None = None
    path: tuple[Any, ...] = ()  # where `got` and `expected` are, inside tuples and dicts
    is_evident: bool = False  # the two values, side by side, say all that `message` does

    def inside(self, key: Any) -> "Mismatch":
        """The same mismatch, for the value that has this part at `key`."""
        return replace(self, path=(key, *self.path), is_evident=False)


def _is_pandas(value: Any, *kinds: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, kind) for kind in kinds))


def is_frame(value: Any) -> bool:
    return _is_pandas(value, "Series", "DataFrame")


def _as_data(value: Any) -> Any:
    """A tensor, a sparse matrix or a sympy number as plain numbers, and any other value as it is."""
    library = str(type(value).__module__).partition(".")[0]
    if library == "torch" and hasattr(value, "detach"):
        return value.detach().numpy()
    if library == "scipy" and hasattr(value, "toarray"):
        return value.toarray()
    if library == "sympy" and getattr(value, "is_Matrix", False):
        return value.tolist()
    if library == "sympy" and getattr(value, "is_number", False):
        return int(value) if value.is_Integer else complex(value) if value.is_real is False else float(value)
    return value


def _opened(value: Any) -> Any:
    """The contents of a dataclass or the like, whether it is here or in the other process."""
    if hasattr(type(value), "_contents"):
        return value._contents()
    return contents(value) if is_dataclass(value) else value


def numbers(value: Any) -> np.ndarray | None:
    """`value` as a numeric array, if it is a number or a regular nest of them."""
    value = _as_data(value)
    if not isinstance(value, (np.ndarray, np.generic, Number, *SEQUENCES)) and not _is_pandas(
        value, "Series", "DataFrame", "Index"
    ):
        return None
    try:
        if isinstance(value, SEQUENCES) and not all(map(_could_be_numbers, value)):
            return None
        array = np.asarray(value)
        if array.dtype.kind == "O" and all(isinstance(item, Number | np.bool_) for item in array.flat):
            array = array.astype(complex if any(isinstance(x, complex) for x in array.flat) else float)
    except (ValueError, TypeError, ArithmeticError):
        return None
    return array if array.dtype.kind in "biufc" else None


def _could_be_numbers(item: Any) -> bool:
    """Keeps text from numpy, which would pad every entry of a list to the longest string in it."""
    if isinstance(item, SEQUENCES):
        return isinstance(item, range) or all(map(_could_be_numbers, item))
    if isinstance(item, np.ndarray):
        return item.dtype.kind in "biufcO"
    return isinstance(item, float | int | Number | np.bool_) or _is_pandas(item, "Series")


def kind_of(value: Any) -> str:
    """What a student would call this value."""
    if value is None:
        return "None"
    if isinstance(value, str):
        return _("text")
    if isinstance(value, bool | np.bool_):
        return _("True or False")
    has_own_name = isinstance(value, SEQUENCES) or is_frame(value)
    if not has_own_name and (array := numbers(value)) is not None:
        return _("an array of shape {shape}").format(shape=array.shape) if array.ndim else _("a number")
    kind = value.kind if isinstance(value, Handle) else value.__class__.__name__
    return _("a value of type {kind}").format(kind=kind)


@dataclass(frozen=True, eq=False, repr=False)
class Close:
    """Equal to whatever matches `expected` in kind, shape, finiteness and values. It never broadcasts."""

    expected: Any
    rtol: float
    atol: float

    __array_ufunc__ = None  # numpy and pandas then leave `array == close(...)` to us
    __pandas_priority__ = 5000
    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, got: object) -> bool:
        equal = self.mismatch(got) is None
        if watch := watcher.get():
            watch(got, self, equal)
        return equal

    def __ne__(self, got: object) -> bool:
        return self.mismatch(got) is not None

    def __repr__(self) -> str:
        return f"close({self.expected!r})"

    def mismatch(self, got: Any) -> Mismatch | None:
        return self._compare(got, self.expected)

    def _compare(self, got: Any, expected: Any) -> Mismatch | None:
        if is_frame(expected):
            return self._compare_labelled(got, expected)
        if isinstance(expected, Chart):
            return self._compare_charts(got, expected)
        got, expected = _as_data(got), _as_data(expected)
        if (inner := _opened(expected)) is not expected:
            if inner is None:
                raise TypeError(
                    "close cannot compare objects. Compare what they hold or return, as in "
                    "`mine.weights == close(theirs.weights)`, or mark the test with @pytest.mark.inside."
                )
            return self._compare(_opened(got), inner)
        if type(expected).__module__.startswith("sympy."):
            is_equal = got == expected or (hasattr(type(got), "equals") and expected.equals(got) is True)
            return None if is_equal else _values(got, expected)
        if isinstance(expected, Mapping):
            return self._compare_mappings(got, expected)
        if isinstance(expected, int) and isinstance(got, int):
            return None if got == expected else _values(got, expected)
        if not _has_parts(expected) and (wanted := numbers(expected)) is not None:
            return self._compare_numbers(got, expected, wanted)
        if _items(expected) is not None:
            return self._compare_sequences(got, expected)
        if expected is None or is_missing(expected):
            return None if got is None or (expected is not None and is_missing(got)) else _kind(got, expected)
        if isinstance(expected, set | frozenset):
            return _compare_sets(got, expected)
        if isinstance(got, np.ndarray) and got.size == 1:
            got = got.item()
        if got is None or _items(got) is not None or isinstance(got, str) != isinstance(expected, str):
            return _kind(got, expected)
        equal = as_day(got) == as_day(expected)
        return None if equal is True or equal is np.True_ else _values(got, expected)

    def _compare_numbers(self, got: Any, expected: Any, wanted: np.ndarray) -> Mismatch | None:
        given = numbers(got)
        if given is None:  # it may be a ragged list, or one with a wrong item
            return self._compare_sequences(got, expected)
        is_vector = isinstance(got, np.matrix) and 1 in given.shape  # a matrix has no flat form
        if (wanted.ndim == 0 and given.size == 1) or (wanted.ndim == 1 and is_vector):
            given = given.reshape(-1 if wanted.ndim else ())
        if given.shape != wanted.shape:
            if given.shape == (0,) and wanted.shape[:1] == (0,):  # [] is every table without rows
                return None
            text = _("The shape is {got}, and should be {expected}.")
            text = text.format(got=given.shape, expected=wanted.shape)
            return Mismatch("shape", given, wanted, text, is_evident=_is_shape_evident(got, expected))
        same = given == wanted
        if same.all():
            return None
        if given.dtype.kind in "fc" or wanted.dtype.kind in "fc":  # whole numbers are right or wrong
            with np.errstate(all="ignore"):
                finite = np.isfinite(wanted)
                target = wanted.astype(np.result_type(wanted, float))
                near = finite & (np.abs(given - target) <= self.atol + self.rtol * np.abs(target))
            same = same | near | (np.isnan(given) & np.isnan(wanted))
            if same.all():
                return None
            if (lost := finite & ~np.isfinite(given)).any():
                text = _("It has nan or inf where a finite number is expected.")
                return Mismatch("finiteness", given, wanted, text, np.asarray(lost | ~same))
        if not wanted.ndim:
            return replace(_values(given, wanted), differs=np.asarray(True))
        text = _("{wrong} of {total} entries differ.").format(wrong=int((~same).sum()), total=same.size)
        return Mismatch("values", given, wanted, text, ~same)

    def _compare_sequences(self, got: Any, expected: Any) -> Mismatch | None:
        given, parts = _items(got), _items(expected)
        if given is None or parts is None:
            return _kind(got, expected)
        if len(given) != len(parts):
            text = _("It has {got} items, and should have {expected}.")
            text = text.format(got=len(given), expected=len(parts))
            return Mismatch("shape", got, expected, text, is_evident=_is_shape_evident(got, expected))
        return self._first(zip(range(len(parts)), given, parts, strict=True))

    def _compare_mappings(self, got: Any, expected: Mapping[Any, Any]) -> Mismatch | None:
        if _is_pandas(got, "Series") and got.index.is_unique:
            got = got.to_dict()
        elif isinstance(got, Mapping) and hasattr(type(got), "_contents"):
            got = _opened(got)
        if not isinstance(got, Mapping):
            return _kind(got, expected)
        if got.keys() != expected.keys():
            return _labels(got, expected, _("The keys are not the expected ones."), difference(got, expected))
        return self._first((key, got[key], part) for key, part in expected.items())

    def _compare_labelled(self, got: Any, expected: Any) -> Mismatch | None:
        """Row labels count, in order; the order of columns, dtypes and the axes' names do not."""
        if not _is_pandas(got, "DataFrame" if expected.ndim == 2 else "Series"):
            return _kind(got, expected)
        if expected.ndim == 2 and Counter(got.columns) != Counter(expected.columns):
            detail = difference(got.columns, expected.columns)
            return _labels(got, expected, _("The columns are not the expected ones."), detail)
        if self._compare(list(got.index), list(expected.index)):
            return _rows(got, expected)
        if expected.ndim == 1:
            return self._compare(_cells(got), _cells(expected))
        if expected.columns.is_unique:
            got = got.loc[:, list(expected.columns)]
        columns = zip(got.items(), expected.items(), strict=True)
        return self._first(
            (name, _cells(given), _cells(wanted)) for (_same, given), (name, wanted) in columns
        )

    def _compare_charts(self, got: Any, expected: Chart) -> Mismatch | None:
        if not isinstance(got, Chart):
            return _kind(got, expected)
        for part in DRAWN:
            given, wanted = getattr(got, part), getattr(expected, part)
            # Lists go item by item, so that one line too few is not taken for a wrong shape.
            compare = self._compare_sequences if isinstance(wanted, list) else self._compare
            if found := compare(given, wanted):
                return found.inside(part)
        return None

    def _first(self, parts: Iterable[tuple[Any, Any, Any]]) -> Mismatch | None:
        for key, got, expected in parts:
            if found := self._compare(got, expected):
                return found.inside(key)
        return None


def _has_parts(value: Any) -> bool:
    """Whether to go item by item: a tuple of several results, or integers too long for an array."""
    if isinstance(value, tuple) and not all(isinstance(item, Number) for item in value):
        return True
    return isinstance(value, list | tuple) and any(type(item) is int and abs(item) >> 63 for item in value)


def _is_shape_evident(got: Any, expected: Any) -> bool:
    """Beside the right list, a flat list or a whole number needs no sentence about its shape."""
    is_flat = type(got) is list and not any(isinstance(item, list | np.ndarray) for item in got)
    return isinstance(expected, list) and (is_flat or type(got) is int)


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, SEQUENCES) or (isinstance(value, np.ndarray) and value.ndim):
        return list(np.asarray(value) if isinstance(value, np.matrix) else value)
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, (pandas.Series, pandas.Index, pandas.api.extensions.ExtensionArray)):
        return list(value)
    return None


def _cells(column: Any) -> Any:
    """A column's entries, with every spelling of "missing" as nan."""
    return column.astype(object).where(column.notna(), np.nan).tolist() if column.hasnans else column.tolist()


def _compare_sets(got: Any, expected: set[Any] | frozenset[Any]) -> Mismatch | None:
    if not isinstance(got, set | frozenset):
        return _kind(got, expected)
    if got == expected:
        return None
    extra, missing = (sorted(islice(rest, 1000), key=label) for rest in (got - expected, expected - got))
    found = _values(got, expected)
    return replace(found, message=difference(extra, missing) or found.message)


def _rows(got: Any, expected: Any) -> Mismatch:
    if len(got) != len(expected):
        text = _("It has {got} rows, and should have {expected}.")
        return _labels(got, expected, text.format(got=len(got), expected=len(expected)))
    if detail := difference(got.index, expected.index):
        return _labels(got, expected, _("The row labels are not the expected ones."), detail)
    return _labels(got, expected, _("The rows are in another order."))


def _labels(got: Any, expected: Any, *sentences: str) -> Mismatch:
    return Mismatch("shape", got, expected, " ".join(sentences).strip())


def _kind(got: Any, expected: Any) -> Mismatch:
    text = _("It is {got}, and should be {expected}.").format(got=kind_of(got), expected=kind_of(expected))
    return Mismatch("kind", got, expected, text)


def _values(got: Any, expected: Any) -> Mismatch:
    return Mismatch("values", got, expected, _("The value is not the expected one."))


def close(expected: Any, *, rtol: float = 1e-6, atol: float = 1e-9) -> Close:
    """For `assert student.f(x) == close(reference.f(x))`: numbers may differ by atol + rtol × |expected|."""
    return Close(expected, rtol, atol)
