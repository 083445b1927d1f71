"""A failing example, cut down and rounded until it can be worked by hand.

No rule says which inputs are valid. So a smaller input must keep every fact that is true of all the
exercise's examples, and the reference must give a steady result for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from weakref import WeakKeyDictionary

import numpy as np

from grader.feedback.arrays import largest, near, reals, whole
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.observation import Call, Example, KnownAnswers
from grader.values.close import Close, close

Arrays = Mapping[int | str, np.ndarray]
Fact = tuple[object, ...]
SUMS = {"rows sum to 1": -1, "columns sum to 1": 0, "sums to 1": None}
# How much longer one axis may stay than the next (None: no cut), and the digits to keep.
Plan = tuple[int | None, int]
PLANS: tuple[Plan, ...] = ((1, 2), (1, 3), (3, 4), (None, 3))
SPARE = 4  # rows beyond the columns that are enough, where no test comes closer
WITNESSES = 16  # examples that the facts are taken from
_smaller: WeakKeyDictionary[Example, dict[Plan, Example | None]] = WeakKeyDictionary()


def smaller_examples(diagnosis: Diagnosis, example: Example) -> Iterator[Example]:
    """The smallest first. Each is worked out once, for the whole class."""
    cached = _smaller.setdefault(example, {})
    for plan in PLANS:
        if plan not in cached:
            cached[plan] = _candidate(diagnosis.known, example, diagnosis.examples, plan)
        yield from filter(None, [cached[plan]])


def _candidate(
    known: KnownAnswers, example: Example, examples: Sequence[Example], plan: Plan
) -> Example | None:
    arrays, tolerance = example.arrays, example.tolerance
    if tolerance.rtol > 1e-5 or tolerance.atol > 1e-6:
        return None  # an approximation, such as a sum on a fine grid, which must stay fine
    given = example.call.arguments.items()
    if example.reference.error or not all(_is_simple(value, arrays.get(key)) for key, value in given):
        return None
    others = (each for each in examples[:: len(examples) // WITNESSES + 1] if not each.reference.error)
    family = [example, *(other for other in others if _layout(other) == _layout(example))]
    step, digits = plan
    cut = _cut(arrays, [each.arrays for each in family], step)
    if all(np.array_equal(array.round(2), arrays[key]) for key, array in cut.items()):
        return None  # it is small and round already
    facts = set.intersection(*map(_example_facts, family))
    small = {key: _tidy(array, key, facts, digits) for key, array in cut.items()}
    call = example.call.altered(small)
    right = known.reference(call) if facts <= _facts(small) else None
    if right is None or right.error or not _is_steady(known, call, small, right.value):
        return None
    return Example(call, right, Close(right.value, tolerance.rtol, tolerance.atol))


def _layout(example: Example) -> dict[int | str, int]:
    return {key: array.ndim for key, array in example.arrays.items()}


def _is_simple(value: object, array: np.ndarray | None) -> bool:
    """Whether an argument can be shrunk, or left alone while the others are."""
    if array is None:
        return isinstance(value, str | bool | None)
    is_plain = type(value) is np.ndarray or isinstance(value, int | float | np.generic | list | tuple)
    return is_plain and array.size > 0 and bool(np.isfinite(array).all())


def _cut(arrays: Arrays, family: Sequence[Arrays], step: int | None) -> Arrays:
    """Shorten every axis. Equal lengths stay equal, and a longer one stays longer, by up to `step`."""
    if step is None:
        return arrays
    tested = {  # what the tests make of the axes of each length
        length: np.array([other[key].shape[axis] for other in family])
        for key, array in arrays.items()
        for axis, length in enumerate(array.shape)
    }
    lengths: dict[int, int] = {}
    for length in sorted(tested):
        shorter = max(lengths, default=0)
        least = int(tested[length].min())
        lead = min(SPARE, int((tested[length] - tested[shorter]).min())) if shorter else 0
        room = lengths.get(shorter, 1) + max(step, lead)
        lengths[length] = min(length, max(room, least if least <= SPARE else 3))
    cut = {key: array[tuple(slice(lengths[n]) for n in array.shape)] for key, array in arrays.items()}
    for key, array in arrays.items():
        if array.ndim == 0 and whole(array) and array > 12:  # a number of steps, say
            counts = [other[key] for other in family if other[key] > 1]
            cut[key] = min(counts, key=float)
    return cut


def _tidy(array: np.ndarray, key: int | str, facts: set[Fact], digits: int) -> np.ndarray:
    """Round to `digits` of the largest entry, and restore a sum of 1."""
    for fact, axis in SUMS.items():
        if (key, fact) in facts:
            shares = array / array.sum(axis, keepdims=True)
            running = shares.cumsum(axis).round(digits)  # rounding these keeps the total
            return np.asarray(np.diff(running, axis=axis or 0, prepend=0).round(digits)).reshape(array.shape)
    if whole(array) and largest(array) >= 0.5:
        return array
    return np.asarray(array.round(max(0, digits - 1 - int(np.floor(np.log10(largest(array) or 1))))) + 0.0)


def _is_steady(known: KnownAnswers, call: Call, arrays: Arrays, value: object) -> bool:
    """Whether the result is finite, and barely moves with the input: no tie, and nothing near singular."""
    result = reals(value)
    if result is not None and not (result.size and np.isfinite(result).all()):
        return False
    for sign in (1, -1):
        moved = {
            key: array + sign * 1e-9 * (1 + abs(array)) * np.cos(np.arange(array.size)).reshape(array.shape)
            for key, array in arrays.items()
            if not whole(array)
        }
        other = known.reference(call.altered(moved))
        if other is None or other.error or close(value, rtol=1e-5, atol=1e-6).mismatch(other.value):
            return False
    return True


@lru_cache(maxsize=256)
def _example_facts(example: Example) -> set[Fact]:
    return _facts(example.arrays)


def _facts(arrays: Arrays) -> set[Fact]:
    """What is true of a call's numeric arguments. A fact that every example shares may be a precondition."""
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
