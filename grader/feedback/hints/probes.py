"""Hints found by altering one argument and asking the student's code again."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice

import numpy as np

from grader.feedback.arrays import altered, arguments, largest, whole
from grader.feedback.hints.likeness import Likeness, likeness
from grader.feedback.inquiry import Inquiry, Pair, Trial, general, profile
from grader.feedback.observation import Call, Hint
from grader.i18n import _
from grader.values.close import close

PROBES = 24  # guesses at how an argument is misread
PARTS: dict[int, list[slice | tuple[slice, slice]]] = {1: [np.s_[:1], np.s_[-1:]], 2: [np.s_[:, :1]]}
Key = int | str
Change = Callable[[Trial], Call | None]


def _witnesses(inquiry: Inquiry) -> list[Trial]:
    """Wrong answers, to different examples, too particular to come about by chance. Largest first."""

    def is_clear(pair: Pair) -> bool:
        is_rich = not whole(pair.want) or pair.want.size > 7 or largest(pair.want) > 4
        is_wrong = pair.got.shape != pair.want.shape or not pair.near(pair.got, pair.want)
        return is_rich and is_wrong and not profile(pair.trial.example).draws and largest(pair.got) > 1e-6

    pairs = inquiry.pairs
    if not pairs or not pairs[0].trial.mismatch:
        return []
    alike = [pair.trial for pair in pairs if pair.trial.arrays.keys() == pairs[0].trial.arrays.keys()]
    found = [pair.trial for pair in pairs if pair.trial in alike and is_clear(pair)]
    found.reverse()
    return sorted(found, key=_has_square)[:3] if len(found) > (2 if whole(pairs[0].want) else 1) else []


def _has_square(trial: Trial) -> bool:
    """In a square table, rows cannot be told from columns."""
    return any(array.ndim == 2 and len(array) == array.shape[1] for array in trial.arrays.values())


def ignored_argument(inquiry: Inquiry) -> Hint | None:
    witnesses = _witnesses(inquiry)
    ignored = [
        f"`{inquiry.name(key)}`"
        for key in (witnesses[0].arrays if witnesses else ())
        if all(_is_unmoved(inquiry, trial, key, _nudged(trial.arrays[key])) for trial in witnesses)
    ]
    text = _(
        "Your result stays the same when we change {names}, though the right one does not. "
        "Follow it through your code: is all of it used, and does it reach the result?"
    )
    return general("ignored", text.format(names=", ".join(ignored))) if ignored else None


def _nudged(array: np.ndarray) -> np.ndarray:
    """Other values of the same sort: labels stay labels, and a count stays a count."""
    if not whole(array) or not array.size:
        return np.asarray(array * np.linspace(0.55, 0.9, array.size).reshape(array.shape))
    return np.asarray(array.max() + array.min() - array if array.ndim else abs(array - 1))


def _moves(inquiry: Inquiry, trial: Trial, call: Call) -> bool:
    got = inquiry.ask(call)
    return not got or bool(got.error or close(got.value, rtol=1e-12, atol=0).mismatch(trial.got.value))


def _is_unmoved(inquiry: Inquiry, trial: Trial, key: Key, new: np.ndarray) -> bool:
    """Whether a new value for one argument moves the right result, and not the student's."""
    array, call = trial.arrays[key], altered(trial.call, {key: new})
    if np.array_equal(new, array) or _moves(inquiry, trial, call):
        return False
    right = inquiry.oracle.reference(call)
    if right is None:  # the self-check has no reference; but tests vary only what matters
        return len({profile(e).arrays.get(key, array).tobytes() for e in inquiry.examples}) > 1
    return not right.error and likeness(right, trial.example.reference, trial.close) is Likeness.DIFFERENT


def misread_argument(inquiry: Inquiry) -> Hint | None:
    """If altering the input in some way makes the student's result right, the code misreads it that way."""
    witnesses = _witnesses(inquiry)
    for kind, change, text in islice(_guesses(inquiry, witnesses[0]), PROBES) if witnesses else ():
        if all(_mends(inquiry, trial, change(trial)) for trial in witnesses):
            return general(kind, text)
    return None


def _mends(inquiry: Inquiry, trial: Trial, call: Call | None) -> bool:
    retried = inquiry.retry(trial, call) if call else None
    return retried is not None and not retried.got.error and not retried.mismatch


def _guesses(inquiry: Inquiry, trial: Trial) -> Iterator[tuple[str, Change, str]]:
    arrays = trial.arrays
    for one, another in combinations(arrays, 2):
        if arrays[one].shape == arrays[another].shape and whole(arrays[one]) == whole(arrays[another]):
            text = _("Your result is right with `{one}` and `{other}` swapped. Check which plays which part.")
            yield (
                "swapped",
                _swapped(one, another),
                text.format(one=inquiry.name(one), other=inquiry.name(another)),
            )
    acts = _("Your result is what the right formula gives with {other} in place of `{name}`.")
    counted = _("Here n is the number of rows. Check whether a sum or a mean is asked for.")
    advice = _("Check how `{name}` enters your formula.")
    for key, array in sorted(arrays.items(), key=lambda item: item[1].ndim):
        name, is_count = inquiry.name(key), np.asarray(arguments(trial.call)[key]).dtype.kind != "f"
        if array.ndim == 0 and not is_count and trial.rows:
            for power, other in ((1, "`{}`/n"), (-1, "n × `{}`")):
                text = acts.format(other=other.format(name), name=name)
                yield "misread", _times_rows(key, power), f"{text} {counted}"
        if array.ndim == 2:
            text = _("Your code takes the rows of `{name}` for its columns. Check which axis you work along.")
            yield "axis", _with(key, np.transpose), text.format(name=name)
        for other, undo in _misreadings(array, is_count):
            text = f"{acts.format(other=other.format(f'`{name}`'), name=name)} {advice.format(name=name)}"
            yield "misread", _with(key, undo), text
    if trial.rows:
        text = _("Your result leaves out the first or the last item. Check where your loop starts and ends.")
        yield "skipped", lambda trial: _padded(trial, -1), text
        yield "skipped", lambda trial: _padded(trial, 0), text


def _misreadings(
    array: np.ndarray, is_count: bool
) -> Iterator[tuple[str, Callable[[np.ndarray], np.ndarray]]]:
    """What code may use in an argument's place, with the change to the argument that makes up for it."""
    if is_count and array.ndim == 0:
        yield "{} − 1", lambda a: a + 1
        yield "{} + 1", lambda a: np.maximum(a - 1, 0)
    if is_count or not array.size:
        return
    if array.ndim < 2 and array.min() > (0 if array.ndim else 1e-4):  # a smaller number is a tolerance
        yield "√{}", np.square
        yield "{}²", np.sqrt
    if array.ndim == 0 and array > 1e-4:
        yield "2 × {}", lambda a: a / 2
        yield "{}/2", lambda a: a * 2
        yield "√2 × {}", lambda a: a / np.sqrt(2)
        yield "{}/√2", lambda a: a * np.sqrt(2)
        yield "−{}", np.negative
        yield "1/{}", lambda a: 1 / a
        if array < 1:
            yield "1 − {}", lambda a: 1 - a


def _with(key: Key, undo: Callable[[np.ndarray], np.ndarray]) -> Change:
    return lambda trial: altered(trial.call, {key: undo(trial.arrays[key])})


def _times_rows(key: Key, power: int) -> Change:
    return lambda trial: altered(trial.call, {key: trial.arrays[key] * float(trial.rows or 1) ** power})


def _swapped(one: Key, other: Key) -> Change:
    return lambda trial: altered(trial.call, {one: trial.arrays[other], other: trial.arrays[one]})


def _padded(trial: Trial, end: int) -> Call | None:
    """The call with the first or last row of its data repeated, for a loop that skips that row."""
    rows = trial.rows
    order = [0, *range(rows)] if end == 0 else [*range(rows), rows - 1]
    data = {key: array for key, array in trial.arrays.items() if array.ndim and len(array) == rows}
    return altered(trial.call, {key: array[order] for key, array in data.items()}) if rows else None


def partly_used(inquiry: Inquiry) -> Hint | None:
    """The result rests on one row or one column of an argument, where the right one rests on all."""
    witnesses = _witnesses(inquiry)
    for key, array in witnesses[0].arrays.items() if witnesses else ():
        for part in PARTS.get(array.ndim, ()):
            if all(_rests_on(inquiry, trial, key, part) for trial in witnesses):
                if array.ndim == 1:
                    text = _("Only one entry of `{name}` affects your result, though all of them should.")
                else:
                    text = _(
                        "Only the first column of `{name}` affects your result, though all of them should."
                    )
                return general("partly-used", text.format(name=inquiry.name(key)))
    return None


def _rests_on(inquiry: Inquiry, trial: Trial, key: Key, part: slice | tuple[slice, slice]) -> bool:
    array = trial.arrays[key]
    if array.ndim != (1 if isinstance(part, slice) else 2) or not array.size:
        return False
    if not _is_unmoved(inquiry, trial, key, np.broadcast_to(array[part], array.shape).copy()):
        return False
    return _moves(inquiry, trial, altered(trial.call, {key: _nudged(array)})) or whole(array)
