"""Values as arrays, for diagnoses that must stay quick whatever a student returns."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from grader.feedback.observation import Call
from grader.values.close import SEQUENCES, numbers

MANY = 500_000  # entries in a value that is too large to study
MANY_OBJECTS = 60_000  # the same outside a numeric array, where each entry costs more
DEEP = 12


def count(value: Any, limit: int = MANY, depth: int = DEEP) -> int:
    """Roughly how many entries `value` has. It stops counting past `limit`, or at a deep nest."""
    if isinstance(value, np.ndarray):
        return (
            count(list(value.flat[: limit + 1]), limit, depth)
            if value.dtype == object
            else prod(filter(None, value.shape))
        )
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
    return count(value, limit) > limit


def reals(value: Any) -> np.ndarray | None:
    """`value` as an array of floats, if it is made of real numbers and not too large."""
    array = None if is_huge(value) else numbers(value)
    return None if array is None or array.dtype.kind == "c" else array.astype(float, copy=False)


def whole(array: np.ndarray) -> bool:
    """Whether every entry is an integer, as labels and counts are: such values can agree by chance."""
    return bool((np.abs(array - np.rint(array)) < 1e-7).all())


def largest(array: np.ndarray) -> float:
    return float(np.abs(array).max(initial=0.0))


def near(got: Any, expected: Any, rtol: float = 1e-5, atol: float = 1e-9) -> bool:
    """Whether two arrays of one shape agree. A plain number stands for an array full of it."""
    if not isinstance(expected, int | float) and np.shape(got) != expected.shape:
        return False
    return bool((abs(got - expected) / (atol + rtol * abs(expected) + 1e-300) <= 1).all())


def arguments(call: Call) -> dict[int | str, Any]:
    """A call's arguments, by position or keyword."""
    return dict([*enumerate(call.args or ()), *call.kwargs.items()])


def numeric_arguments(call: Call) -> dict[int | str, np.ndarray]:
    found = {key: reals(value) for key, value in arguments(call).items() if not isinstance(value, bool)}
    return {key: array for key, array in found.items() if array is not None}


def altered(call: Call, changes: Mapping[int | str, Any]) -> Call:
    """`call` with some arguments replaced, each by a value of the type that the test used."""
    new = {key: _like(old, changes[key]) if key in changes else old for key, old in arguments(call).items()}
    positional = tuple(value for key, value in new.items() if isinstance(key, int))
    return Call(call.name, positional, {key: value for key, value in new.items() if isinstance(key, str)})


def _like(old: Any, new: Any) -> Any:
    array = np.asarray(new)
    if np.asarray(old).dtype.kind in "biu" and whole(array):
        array = np.rint(array).astype(np.asarray(old).dtype)
    if isinstance(old, np.ndarray):
        return array
    return tuple(array.tolist()) if isinstance(old, tuple) else array.tolist()
