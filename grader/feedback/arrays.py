"""Values as arrays, for diagnoses that must stay quick whatever a student returns."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from grader.values.close import SEQUENCES, numbers

MANY = 500_000  # entries in a value that is too large to study
MANY_OBJECTS = 60_000  # the same outside a numeric array, where each entry costs more
DEEP = 12


def is_float(value: Any) -> bool:
    """A float or a plain array of floats. Most results are, and they need no checks before arithmetic."""
    return isinstance(value, float) or (type(value) is np.ndarray and value.dtype == float)


def count(value: Any, limit: int = MANY, depth: int = DEEP) -> int:
    """Roughly how many entries `value` has. It stops counting past `limit`, or at a deep nest."""
    if isinstance(value, np.ndarray):
        if value.dtype != object:
            return value.size or prod(filter(None, value.shape))
        value = list(value.flat[: limit + 1])
    if isinstance(value, range):
        return len(value[: limit + 1])
    if isinstance(value, str | bytes):
        return 1 + len(value) // 8
    if not isinstance(value, (*SEQUENCES, Mapping, set, frozenset)):
        return 1
    if not depth:
        return limit + 1
    total = 0
    for item in value.values() if isinstance(value, Mapping) else value:
        total += count(item, limit - total, depth - 1) or 1
        if total > limit:
            break
    return total


def is_huge(value: Any) -> bool:
    limit = MANY if isinstance(value, np.ndarray) and value.dtype != object else MANY_OBJECTS
    return not isinstance(value, float) and count(value, limit) > limit


def reals(value: Any) -> np.ndarray | None:
    """`value` as an array of floats, if it is made of real numbers and not too large."""
    if is_huge(value):
        return None
    if is_float(value):
        return np.asarray(value)
    array = numbers(value)
    return None if array is None or array.dtype.kind == "c" else array.astype(float, copy=False)


def every(truths: Any) -> bool:
    """`truths.all()`, in a third of the time for a small array."""
    return bool(truths) if truths.size == 1 else bool(np.count_nonzero(truths) == truths.size)


def whole(array: np.ndarray) -> bool:
    """Whether every entry is an integer, as labels and counts are: such values can agree by chance."""
    return every(abs(array - np.rint(array)) < 1e-7)


def largest(array: np.ndarray) -> float:
    return float(np.abs(array).max(initial=0.0))


def near(got: Any, expected: Any, rtol: float = 1e-5, atol: float = 1e-9) -> bool:
    """Whether two arrays of one shape are finite and agree. A plain number stands for an array full of it."""
    if not isinstance(expected, int | float) and got.shape != expected.shape:
        return False
    return every(abs(got - expected) - rtol * abs(expected) <= atol)
