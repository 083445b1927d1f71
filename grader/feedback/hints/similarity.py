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
    slack, atol = max(tolerance.rtol, SLACK), tolerance.atol
    first, second = reals(one), reals(other)
    if is_float(other) and not draws and first is not None and second is not None:  # as below, but quicker
        gap = abs(first - second) if first.shape == second.shape else np.float64("nan")
        if every(np.isfinite(gap)):
            if not every(gap <= atol + slack * abs(second)):
                return Similarity.DIFFERENT
            is_exact = _style(one) == _style(other) and every(gap <= atol + tolerance.rtol * abs(second))
            return Similarity.IDENTICAL if is_exact else Similarity.SAME
    if not Close(other, slack, atol).mismatch(one):
        is_exact = _style(one) == _style(other) and not Close(other, tolerance.rtol, atol).mismatch(one)
        return Similarity.IDENTICAL if is_exact else Similarity.SAME
    if first is None or second is None or first.squeeze().shape != second.squeeze().shape:
        return Similarity.DIFFERENT
    best = Similarity.SAME if first.shape == second.shape else Similarity.LOOSE
    first = first.reshape(second.shape)
    if draws:
        return best if _one_distribution(first, second) else Similarity.DIFFERENT
    finite, also_finite = np.isfinite(first), np.isfinite(second)
    both = finite & also_finite
    if (best is Similarity.SAME and every(both)) or not near(first[both], second[both], slack, atol):
        return Similarity.DIFFERENT
    return best if every(finite == also_finite) else Similarity.INCOMPARABLE


def _style(value: Any) -> tuple[type, str]:
    return type(value), value.dtype.kind if isinstance(value, np.ndarray) else ""


def _one_distribution(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two samples, a row to a draw, agree in their means and in the means of their products."""
    if first.ndim == 0 or len(first) < 30:
        return True
    (mean, variance), (other_mean, other_variance) = _moments(first), _moments(second)
    return every(abs(mean - other_mean) <= STANDARD_ERRORS * np.sqrt(variance + other_variance))


def _moments(sample: np.ndarray) -> np.ndarray:
    """The means of some measures of a sample, and the variances of those means."""
    columns = np.ascontiguousarray(sample.reshape(len(sample), -1).T[:4])
    with_products = np.vstack([columns, *(column * columns[i:] for i, column in enumerate(columns))])
    steps = abs(np.diff(columns))  # sorted or repeated draws have small ones
    return np.hstack([(terms.mean(1), terms.var(1) / terms.shape[1]) for terms in (with_products, steps)])
