"""What is true of a call's numeric arguments. A fact that every example shares may be a precondition."""

from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np

from grader.feedback.arrays import near, whole

Arrays = Mapping[int | str, np.ndarray]
Fact = tuple[object, ...]


def facts_of(arrays: Arrays) -> set[Fact]:
    facts: set[Fact] = {(key, name) for key, array in arrays.items() for name, true in _traits(array) if true}
    for (key, array), (other_key, other) in permutations(arrays.items(), 2):
        if array.size and whole(array):  # labels, indices and counts, against the sizes that bound them
            for axis, length in enumerate(other.shape):
                if array.max() < length:
                    facts.add((key, other_key, axis, "below"))
                if array.ndim == 0 and array == length:
                    facts.add((key, other_key, axis, "equal"))
        if array.size and other.ndim == 0:
            facts.add((key, other_key, np.sign(array.max() - other)))
        if array.ndim and other.ndim:
            facts.add((key, other_key, "wider by", array.shape[-1] - other.shape[-1]))
    return facts


def _traits(array: np.ndarray) -> Iterator[tuple[str, object]]:
    if not array.size or not np.isfinite(array).all():
        return
    low, high, distinct = array.min(), array.max(), len(set(array.ravel().tolist()))
    yield "positive", low > 0
    yield "not negative", low >= 0
    yield "below 1", high < 1
    yield "up to 1", high <= 1
    yield "no zero", array.all() and not array.ndim
    if not array.ndim:
        return
    yield "no ties", distinct == array.size and array.ndim == 1
    yield "varied", distinct > 1
    yield "every label", whole(array) and distinct == high - low + 1 and low == 0
    yield "centred", near(array.mean(0), 0)
    yield "unit length", near((array * array).sum(-1), 1)
    yield "sums to 1", near(array.sum(), 1)
    if array.ndim == 1:
        steps = np.diff(array)
        yield "rising", (steps >= 0).all()
        yield "falling", (steps <= 0).all()
        yield f"an even grid of {len(array)}", len(array) > 4 and near(steps, float(steps[0]))
    elif array.ndim == 2:
        yield "rows sum to 1", near(array.sum(-1), 1)
        yield "columns sum to 1", near(array.sum(0), 1)
        yield "no empty row", array.any(1).all()
        yield "no empty column", array.any(0).all()
        yield "distinct rows", len({row.tobytes() for row in array}) == len(array)
        yield "full rank", np.linalg.cond(array) < 1e6
        yield "symmetric", near(array, array.T)
        yield "positive definite", near(array, array.T) and np.linalg.eigvalsh(array)[0] > 0
