"""Hints that say for which inputs an answer is wrong."""

from collections.abc import Callable, Iterator
from itertools import permutations
from math import comb
from typing import Any

import numpy as np

from grader.feedback.arrays import largest, reals, whole
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.observation import Example, Hint, general
from grader.i18n import _

CHANCE = 15  # a trait must split the examples in a way that chance does less than once in so many tries
HUGE = ("extreme", "long")  # a third of the passing inputs may have these: not every overflow spoils a result
EVIDENT = ("empty", *HUGE)  # traits that are believed even if only one example fails


def shared_condition(diagnosis: Diagnosis) -> Hint | None:
    """A trait that every failing input has, and no passing one."""
    first = diagnosis.first
    if not first or first.fault in ("", "changed", "no error") or all(run.fault for run in diagnosis.sample):
        return None
    if any(example.draws for example in [first.example, *diagnosis.examples]):
        return None  # one sample cannot show that random draws are right
    runs = diagnosis.tried
    if sum(not run.fault and _is_distinctive(run.example) for run in runs) < 2:
        return None
    failing = [_traits(run.example, diagnosis.name) for run in runs if run.fault]
    passing = [_traits(run.example, diagnosis.name) for run in runs if not run.fault]
    for trait in failing[0]:
        kind, condition = trait
        exceptions = sum(trait in traits for traits in passing)
        allowed = len(passing) // 3 if kind in HUGE else 0
        is_split = all(trait in traits for traits in failing) and exceptions <= allowed
        if is_split and (kind in EVIDENT or comb(len(runs), len(failing)) >= CHANCE):
            text = _("Of the inputs that we tried, your code fails only when {condition}.")
            return general(kind, text.format(condition=condition), _advice(kind))
    return None


def _is_distinctive(example: Example) -> bool:
    """Many wrong formulas give 0 as well."""
    value, right = example.reference.value, reals(example.reference.value)
    return right is None or isinstance(value, int | list) or largest(right) > 1e-9


def _advice(kind: str) -> str:
    return {
        "extreme": _("Look for a step that overflows, rounds to 0 or 1, or clips a value."),
        "long": _("Look for a product of many numbers that underflows, or for a fixed limit."),
        "square-only": _("Are rows and columns mixed up?"),
    }.get(kind, "")


def _traits(example: Example, name_of: Callable[[int | str], str]) -> list[tuple[str, str]]:
    """What is true of its input, such as ("empty", "`xs` is empty"). The likeliest causes come first."""
    found = []
    for key, value in example.call.arguments.items():
        traits = _of_one(value, example.arrays.get(key))
        found += [(kind, text.format(name=f"`{name_of(key)}`")) for kind, text, is_true in traits if is_true]
    for (key, x), (other, xs) in permutations(example.arrays.items(), 2):
        names = {"name": f"`{name_of(key)}`", "other": f"`{name_of(other)}`"}
        found += [(kind, text.format(**names)) for kind, text, is_true in _of_two(x, xs) if is_true]
    return sorted(found, key=lambda trait: (trait[0] not in EVIDENT, trait[0] in ("one-row", "odd-only")))


def _of_one(value: Any, a: np.ndarray | None) -> Iterator[tuple[str, str, object]]:
    if isinstance(value, list | tuple | str | dict | set) or (a is not None and a.ndim):
        length = len(value)
        yield "empty", _("{name} is empty"), length == 0
        yield "single", _("{name} has only one row or item"), length == 1
        yield "one-row", _("{name} has more than one row or item"), length > 1
        yield "odd-only", _("{name} has an even number of items"), length % 2 == 0
    if a is None:
        return
    yield "scalar-only", _("{name} is an array"), a.ndim
    yield "array-only", _("{name} is a single number"), not a.ndim
    yield "flat-only", _("{name} has rows and columns"), a.ndim > 1
    yield "one-feature", _("{name} has more than one column"), a.ndim == 2 and a.shape[1] > 1
    yield "square-only", _("{name} is not square"), a.ndim == 2 and len(a) != a.shape[1]
    yield "two-only", _("{name} has more than two columns or items"), a.ndim and a.shape[-1] > 2
    yield "unit-only", _("{name} is not 1"), not a.ndim and a != 1
    yield "extreme", _("{name} is or holds a very large number"), largest(a) >= (500 if whole(a) else 30)
    yield "long", _("{name} is very long"), a.size >= 200
    yield "zero", _("{name} is or holds a 0"), not a.all()
    yield "negative", _("{name} is or holds a negative number"), a.min(initial=0) < 0
    yield "repeats", _("{name} holds a value more than once"), a.ndim == 1 and len(set(a.tolist())) < len(a)


def _of_two(x: np.ndarray, xs: np.ndarray) -> Iterator[tuple[str, str, object]]:
    if x.ndim == 0 and xs.ndim == 1:
        yield "tie", _("{name} equals an item of {other}"), (xs == x).any()
        yield "beyond", _("no item of {other} is as large as {name}"), (xs < x).all()
        yield "beyond", _("no item of {other} is smaller than {name}"), (xs >= x).all()
        yield "part", _("{name} is less than the length of {other}"), whole(x) and x < len(xs)


def one_sided(diagnosis: Diagnosis) -> Hint | None:
    """A yes-or-no answer that errs in one direction only."""
    first = diagnosis.first
    right = first.example.tolerance.expected if first and first.fault == "values" else None
    if not isinstance(right, bool | np.bool_):
        return None
    said = not right
    wrong = [run for run in diagnosis.thorough if run.fault]
    if len(wrong) < 2 or any(run.fault != "values" or run.got.value != said for run in wrong):
        return None
    text = _("Whenever your answer was wrong, it said {answer}. When should it give the other answer?")
    return general("one-sided", text.format(answer=said))
