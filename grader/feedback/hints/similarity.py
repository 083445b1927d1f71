"""How alike two outcomes of one call are."""

import re
from enum import IntEnum
from typing import Any

import numpy as np

from grader.feedback.arrays import every, is_float, near, reals
from grader.values.close import Close
from grader.values.outcome import Outcome, Raised

SLACK = 1e-4  # two ways of coding one wrong formula can differ by more than two right ones
STANDARD_ERRORS = 5


class Similarity(IntEnum):
    DIFFERENT = 0
    INCOMPARABLE = 1  # only one has an answer; the other raised or overflowed
    LOOSE = 2  # the same numbers or kind of error, but another shape, message or changed argument
    SAME = 3
    IDENTICAL = 4  # nothing that a test could see tells them apart


def similarity(one: Outcome, other: Outcome, tolerance: Close, draws: bool = False) -> Similarity:
    """With `draws` the values are random samples, which are the same if their distributions are."""
    if one.error and other.error:
        return _of_errors(one.error, other.error)
    if one.error or other.error:
        return Similarity.INCOMPARABLE
    found = _of_values(one.value, other.value, tolerance, draws)
    if set(one.changed) != set(other.changed):
        return min(found, Similarity.LOOSE)
    if one.printed != other.printed:
        is_all_there_is = one.value is None and not (one.printed and other.printed)
        return min(found, Similarity.LOOSE if is_all_there_is else Similarity.SAME)
    return found


def _of_errors(one: Raised, other: Raised) -> Similarity:
    if one.kinds[:1] != other.kinds[:1]:
        return Similarity.INCOMPARABLE
    if one.message == other.message:
        return Similarity.IDENTICAL
    gists = {re.sub(r"[\d,() ]+", "", error.message[:200]) for error in (one, other)}
    return Similarity.SAME if len(gists) == 1 else Similarity.LOOSE


def _of_values(one: Any, other: Any, tolerance: Close, draws: bool) -> Similarity:
    slack = max(tolerance.rtol, SLACK)
    if is_float(one) and is_float(other) and not draws:  # the rules below, but quicker
        ones, others = np.asarray(one), np.asarray(other)
        if ones.shape == others.shape and every(np.isfinite(gap := abs(ones - others))):
            if not every(gap <= tolerance.atol + slack * abs(others)):
                return Similarity.DIFFERENT
            is_exact = type(one) is type(other) and near(ones, others, tolerance.rtol, tolerance.atol)
            return Similarity.IDENTICAL if is_exact else Similarity.SAME
    if not Close(other, slack, tolerance.atol).mismatch(one):
        is_exact = Close(other, tolerance.rtol, tolerance.atol).mismatch(one) is None
        return Similarity.IDENTICAL if is_exact and _style(one) == _style(other) else Similarity.SAME
    first, second = reals(one), reals(other)
    if first is None or second is None or first.squeeze().shape != second.squeeze().shape:
        return Similarity.DIFFERENT
    best = Similarity.SAME if first.shape == second.shape else Similarity.LOOSE
    first = first.reshape(second.shape)
    finite, also_finite = np.isfinite(first), np.isfinite(second)
    if draws:
        return best if _one_distribution(first, second) else Similarity.DIFFERENT
    both = finite & also_finite
    if best is Similarity.SAME and both.all():
        return Similarity.DIFFERENT
    if Close(second[both], slack, tolerance.atol).mismatch(first[both]):
        return Similarity.DIFFERENT
    return best if (finite == also_finite).all() else Similarity.INCOMPARABLE


def _style(value: Any) -> tuple[type, str]:
    return type(value), value.dtype.kind if isinstance(value, np.ndarray) else ""


def _one_distribution(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two samples, a row to a draw, agree in their means and in the means of their products."""
    if first.ndim == 0 or len(first) < 30:
        return True
    moments = []
    for sample in (first, second):
        columns = np.ascontiguousarray(sample.reshape(len(sample), -1).T[:4])
        products = [a * b for i, a in enumerate(columns) for b in columns[i:]]
        steps = np.abs(np.diff(columns))  # sorted or repeated draws have small ones
        terms = [*columns, *products, *steps]
        moments.append(np.array([(term.mean(), term.var() / len(term)) for term in terms]).reshape(-1, 2).T)
    (mean, variance), (other_mean, other_variance) = moments
    return bool((np.abs(mean - other_mean) <= STANDARD_ERRORS * np.sqrt(variance + other_variance)).all())
