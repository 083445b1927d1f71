"""The smallest case that the student fails, cut down and rounded until it can be worked by hand.

No rule says which inputs are valid. So a smaller input must keep every fact that is true of all the
exercise's examples, and the reference must give a steady result for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from weakref import WeakKeyDictionary

import numpy as np

from grader.feedback.arrays import altered, arguments, largest, near, reals, whole
from grader.feedback.inquiry import Inquiry, Trial, profile
from grader.feedback.observation import Call, Example, Oracle
from grader.values.close import Close, close

Arrays = Mapping[int | str, np.ndarray]
Fact = tuple[object, ...]
SUMS = {"rows sum to 1": -1, "columns sum to 1": 0, "sums to 1": None}
SPARE = 4  # rows beyond the columns that are enough, where no test comes closer
WITNESSES = 16  # examples that the facts are taken from
_smaller: WeakKeyDictionary[Example, list[Example]] = WeakKeyDictionary()


def smallest_failure(inquiry: Inquiry, first: Trial) -> Trial:
    failure = inquiry.failure
    is_self_evident = first.example.close is not None or first.got.error or first.fault == "changed"
    if not first.fault or not is_self_evident or any(map(str.isdigit, failure.message)):
        return first  # the test's own words, or a check that we cannot repeat, belong to this very case
    others = [] if failure.message else inquiry.sample[1:]
    alike = [t for t in others if t.fault == first.fault and (t.example.close is not None or t.got.error)]
    best = min([first, *alike], key=lambda trial: profile(trial.example).size)
    if best.example not in _smaller:
        _smaller[best.example] = list(_candidates(inquiry.oracle, best.example, inquiry.examples))
    trials = inquiry.trials(_smaller[best.example])
    return next((trial for trial in trials if trial.fault == best.fault and _is_plain_to_see(trial)), best)


def _is_plain_to_see(trial: Trial) -> bool:
    """A difference so small that rounding could explain it proves nothing."""
    return trial.fault != "values" or bool(
        close(trial.close.expected, rtol=1e-3, atol=1e-6).mismatch(trial.got.value)
    )


def _candidates(oracle: Oracle, example: Example, examples: Sequence[Example]) -> Iterator[Example]:
    arrays, tolerance = profile(example).arrays, close(None) if example.close is None else example.close
    others = [value for key, value in arguments(example.call).items() if key not in arrays]
    is_approximate = tolerance.rtol > 1e-5 or tolerance.atol > 1e-6  # as on a fine grid, which must stay fine
    if (
        is_approximate
        or example.reference.error
        or not all(_is_simple(v) for v in arguments(example.call).values())
    ):
        return
    if not arrays or not all(isinstance(value, str | bool | None) for value in others):
        return
    if not all(np.isfinite(array).all() and array.size for array in arrays.values()):
        return
    family = [profile(e).arrays for e in examples[:: len(examples) // WITNESSES + 1] if not e.reference.error]
    family = [arrays, *(other for other in family if other.keys() == arrays.keys())]
    facts = set.intersection(*map(_facts, family))
    seen = {_identity(arrays)}
    for step in (1, 3, None):
        small = {key: _tidy(array, key, facts) for key, array in _cut(arrays, family, step).items()}
        if _identity(small) in seen or not facts <= _facts(small):
            continue
        seen.add(_identity(small))
        call = altered(example.call, small)
        right = oracle.reference(call)
        if right and not right.error and _is_steady(oracle, call, small, right.value):
            yield Example(call, right, Close(right.value, tolerance.rtol, tolerance.atol))


def _is_simple(value: object) -> bool:
    """Whether `altered` can make another of its type."""
    return type(value) is np.ndarray or isinstance(
        value, int | float | np.generic | list | tuple | str | None
    )


def _identity(arrays: Arrays) -> tuple[bytes, ...]:
    return tuple(array.tobytes() for array in arrays.values())


def _cut(arrays: Arrays, family: Sequence[Arrays], step: int | None) -> Arrays:
    """Shorten every axis. Equal lengths stay equal, and a longer one stays longer, by up to `step`."""
    if step is None:
        return arrays
    least: dict[int, int] = {}  # the shortest that a test makes the axes of each length
    for key, array in arrays.items():
        for axis, length in enumerate(array.shape):
            tested = min(other[key].shape[axis] for other in family if other[key].ndim == array.ndim)
            least[length] = max(tested, least.get(length, 0))
    lengths: dict[int, int] = {}
    for length in sorted(least):
        shorter = max(lengths.values(), default=1)
        lengths[length] = min(length, max(shorter + step, min(least[length], shorter + SPARE)))
    cut = {key: array[tuple(slice(lengths[n]) for n in array.shape)] for key, array in arrays.items()}
    for key, array in arrays.items():
        if array.ndim == 0 and whole(array) and array > 12:  # a number of steps, say
            counts = [other[key] for other in family if other[key].ndim == 0 and other[key] > 1]
            cut[key] = min(counts, key=float)
    return cut


def _tidy(array: np.ndarray, key: int | str, facts: set[Fact]) -> np.ndarray:
    """Round to two digits of the largest entry, and restore a sum of 1."""
    for fact, axis in SUMS.items():
        if (key, fact) in facts:
            shares = array / array.sum(axis, keepdims=True)
            running = shares.cumsum(axis).round(2)  # rounding these keeps the total
            return np.diff(running, axis=axis or 0, prepend=0).round(2).reshape(array.shape)
    if whole(array) and largest(array) >= 0.5:
        return array
    return np.asarray(array.round(max(0, 1 - int(np.floor(np.log10(largest(array) or 1))))) + 0.0)


def _facts(arrays: Arrays) -> set[Fact]:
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
    low, high, distinct = array.min(), array.max(), len(np.unique(array))
    yield from {
        "positive": low > 0,
        "not negative": low >= 0,
        "below 1": high < 1,
        "up to 1": high <= 1,
    }.items()
    yield "no zero", array.all() and not array.ndim
    if not array.ndim:
        return
    yield "no ties", distinct == array.size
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


def _is_steady(oracle: Oracle, call: Call, arrays: Arrays, value: object) -> bool:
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
        other = oracle.reference(altered(call, moved))
        if other is None or other.error or close(value, rtol=1e-5, atol=1e-6).mismatch(other.value):
            return False
    return True
