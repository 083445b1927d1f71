"""When a pattern in the student's numbers may be believed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from grader.feedback.arrays import near, whole
from grader.feedback.diagnosis import Diagnosis, NumberPair
from grader.feedback.observation import Hint, general

Pattern = Callable[[np.ndarray, np.ndarray], tuple[Any, Any] | None]
"""Takes the student's numbers `g` (got) and the right ones `w` (wanted), and gives two arrays that agree if
the pattern is there. `lambda g, w: (g, -w)` is the pattern of a wrong sign. Where it does not apply, it gives
None, or asks for an axis that is not there."""
Patterns = Iterator[tuple[str, str, Pattern]]  # each with its kind and its hint


def aligned(diagnosis: Diagnosis) -> list[NumberPair]:
    """The pairs that can be compared entry by entry, if the failure's own can."""
    pairs = [
        NumberPair(pair.got.reshape(pair.want.shape), pair.want, pair.run)
        for pair in diagnosis.pairs
        if pair.got.squeeze().shape == pair.want.squeeze().shape
    ]
    is_own = pairs and pairs[0].run is diagnosis.first
    return pairs if is_own and not near(pairs[0].got, pairs[0].want, 1e-12, 0) else []


def holds(pairs: Sequence[NumberPair], test: Callable[[NumberPair], bool], needed: int = 2) -> bool:
    """Whether `test` is true of the failure, and of `needed` wrong answers to different examples.

    One wrong result in five may break it, as an extreme one does where the student clips. No right result
    may, and nor may any where the results are whole numbers, which agree by chance.
    """
    if not pairs or not test(pairs[0]):
        return False
    agreeing = [pairs[0], *filter(test, pairs[1:])]
    if any(pair not in agreeing and not pair.run.fault for pair in pairs):
        return False
    if len({pair.want.tobytes() for pair in agreeing if pair.run.mismatch}) < needed:
        return False
    if needed > 1 and all(whole(pair.want) for pair in agreeing):
        return len(agreeing) == len(pairs) and sum(pair.want.size for pair in agreeing) >= 4
    return len(pairs) - len(agreeing) <= len(pairs) // 5


def first_pattern(
    pairs: Sequence[NumberPair], patterns: Iterable[tuple[str, str, Pattern]], needed: int = 2
) -> Hint | None:
    for kind, text, pattern in patterns:
        if holds(pairs, partial(_fits, pattern), needed):
            return general(kind, text)
    return None


def _fits(pattern: Pattern, pair: NumberPair) -> bool:
    try:
        sides = pattern(pair.got, pair.want)
    except IndexError:
        return False
    return sides is not None and pair.near(*sides)
