"""Data beyond the built-in types: each kind travels as its name and a few plainer parts."""

import hashlib
import sys
from collections import Counter, OrderedDict, deque, namedtuple
from collections.abc import Callable, ItemsView, KeysView, Sequence, ValuesView
from dataclasses import make_dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Number
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from numpy.random import PCG64, Generator, RandomState

from grader.values.figures import Chart
from grader.values.libraries import library_records
from grader.values.outcome import Fields, Outcome, Pickled, Raised
from grader.values.record import Record, checked

MAX_RANGE = 10_000_000


def _one_way(state: Any) -> tuple[int]:
    """A seed from which neither the generator's state nor the run's seed can be worked out."""
    with np.printoptions(threshold=sys.maxsize):
        return (int.from_bytes(hashlib.sha256(repr(state).encode()).digest()),)


def _objects(shape: tuple[int, ...], items: list[Any]) -> np.ndarray:
    if not checked(items, list) and max(shape, default=0) > MAX_RANGE:
        raise ValueError("too large")
    return np.fromiter(items, object, len(items)).reshape(shape)


def _range(*bounds: int) -> range:
    if len(made := range(*bounds)) > MAX_RANGE:
        raise ValueError("too long")
    return made


def _unmasked(array: Any) -> tuple[np.ndarray]:
    return (np.where(array.mask, np.nan, array.data) if np.ma.is_masked(array) else np.array(array),)


@lru_cache(maxsize=64)
def _named_tuple(fields: tuple[str, ...]) -> Any:
    return namedtuple("Result", fields[:256], rename=True)


@lru_cache(maxsize=64)
def _dataclass(kind: str, *names: str) -> Any:
    return make_dataclass(kind, names[:256], unsafe_hash=True)


def _raised(kinds: Any, message: Any, trace: Any, obstacle: Any = "") -> Raised:
    places = tuple((checked(a, str), checked(b, int), checked(c, str)) for a, b, c in checked(trace, tuple))
    names = tuple(checked(kind, str)[:100] for kind in checked(kinds, tuple)[:20]) or ("Exception",)
    return Raised(names, checked(message, str)[:2000], places[-50:], checked(obstacle, str)[:200])


def _outcome(value: Any, error: Any, printed: Any, changed: Any) -> Outcome:
    arguments = tuple(checked(item, int | str) for item in checked(changed, tuple)[:100])
    return Outcome(value, checked(error, Raised | None), checked(printed, str), arguments)


def _iso(kind: Any) -> Record:
    return Record(kind, lambda value: (value.isoformat(),), kind.fromisoformat)


def _plain(kind: Any, convert: Callable[[Any], Any]) -> Record:
    """A subclass travels as its base, and so leaves its own `__eq__` behind."""
    return Record(kind, lambda value: (convert(value),), lambda value: value)


RECORDS: dict[str, Record] = {
    "outcome": Record(Outcome, lambda o: (o.value, o.error, o.printed, o.changed), _outcome),
    "raised": Record(Raised, lambda r: (r.kinds, r.message, r.frames, r.obstacle), _raised),
    "pickled": Record(Pickled, lambda p: (p.data, p.kind), Pickled),
    "fields": Record(
        Fields, lambda f: (f.kind, f.values), lambda kind, values: _dataclass(kind, *values)(**values)
    ),
    "chart": Record(Chart, lambda chart: tuple(vars(chart).values()), Chart),
    "generator": Record(
        Generator, lambda g: _one_way(g.bit_generator.state), lambda n: Generator(PCG64(checked(n, int)))
    ),
    "random state": Record(
        RandomState, lambda r: _one_way(r.get_state(False)), lambda n: RandomState(checked(n, int) % 2**32)
    ),
    "matrix": Record(np.matrix, lambda m: (np.array(m),), lambda a: checked(a, np.ndarray).view(np.matrix)),
    "polynomial": Record(
        Polynomial,
        lambda p: (p.coef, p.domain, p.window),
        lambda coef, domain, window: Polynomial(*(checked(a, np.ndarray) for a in (coef, domain, window))),
    ),
    "complex": Record(complex, lambda z: (z.real, z.imag), complex),
    "fraction": Record(
        Fraction, Fraction.as_integer_ratio, lambda a, b: Fraction(checked(a, int), checked(b, int))
    ),
    "decimal": Record(Decimal, lambda d: (str(d),), lambda text: Decimal(checked(text, str))),
    "range": Record(range, lambda r: (r.start, r.stop, r.step), _range),
    "slice": Record(slice, lambda s: (s.start, s.stop, s.step), slice),
    "ellipsis": Record(type(...), lambda _: (), lambda: ...),
    "datetime": _iso(datetime),
    "date": _iso(date),
    "time": _iso(time),
    "timedelta": Record(timedelta, lambda t: (t.days, t.seconds, t.microseconds), timedelta),
    "deque": Record(deque, lambda d: (list(d), d.maxlen), lambda items, n: deque(checked(items, list), n)),
    "counter": Record(Counter, lambda c: (dict(c),), lambda items: Counter(checked(items, dict))),
    "ordered": Record(OrderedDict, lambda d: (dict(d),), lambda items: OrderedDict(checked(items, dict))),
    "dict": _plain(dict, dict),
    "list": _plain(list | KeysView | ValuesView | ItemsView, list),
    "tuple": _plain(tuple, tuple),
    "set": _plain(set | frozenset, set),
    "str": _plain(str, str.__str__),
    "bytes": _plain(bytes | bytearray, bytes),
    "int": _plain(int, int.__index__),
    "float": _plain(float, float.__float__),
    "plain": Record((), tuple, lambda value: value),
    "objects": Record((), tuple, _objects),
    "named": Record((), tuple, lambda fields, items: _named_tuple(checked(fields, tuple))(*items)),
}


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """The record's name and parts, or None for an object that is not data."""
    if found := _first_match(library_records(str(type(value).__module__).partition(".")[0]), value):
        return found
    if isinstance(value, np.ndarray) and not isinstance(value, np.matrix):
        if type(value) is np.ndarray:
            return ("objects", value.shape, value.ravel().tolist())
        return ("plain", *_unmasked(value))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return ("named", tuple(value._fields), tuple(value))
    return _first_match(RECORDS, value)


def _first_match(table: dict[str, Record], value: Any) -> tuple[Any, ...] | None:
    for name, record in table.items():
        if issubclass(type(value), record.kind):
            return (name, *record.parts(value))
    return None


def put_together(name: str, parts: Sequence[Any]) -> Any:
    records = library_records(name.partition(" ")[0]) or RECORDS
    return records[name].build(*parts)


def is_data(kind: type) -> bool:
    """Whether values of this class are compared as data, so that no object may pose as one."""
    package = kind.__module__.partition(".")[0]
    records = RECORDS | library_records(package)
    kinds = (np.ndarray, np.generic, Number, *(record.kind for record in records.values()))
    return package in ("builtins", "grader") or issubclass(kind, kinds)
