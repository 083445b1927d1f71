"""Marks follow their ticks when a rubric is changed."""

import math
from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache

from grader.course.questions import RubricItem
from grader.gradebook.standing import OLD_RUBRIC, Mark

Rubric = tuple[RubricItem, ...]

_ALIKE = 0.5  # the share of two wordings that must agree


def follow(mark: Mark, rubric: Rubric) -> Mark:
    """`mark` as it stands under `rubric`.

    A person must look again if an item is new, if a ticked one is gone, or if a ticked one's points
    have changed and the marker had typed other points than the ticks gave.
    """
    old = mark.whole_rubric
    if not old or old == rubric or mark.points is None:
        return mark
    before = sum(old[tick].points for tick in mark.ticks)
    from_ticks = math.isclose(mark.points, before, abs_tol=1e-6)
    if not mark.ticks and not from_ticks:  # marked without the rubric
        return mark
    moved = _pair(old, rubric)
    if not moved.keys() >= set(mark.ticks):
        return replace(
            mark, basis=OLD_RUBRIC, ticks=tuple(sorted(moved[t] for t in mark.ticks if t in moved))
        )
    ticks = tuple(sorted(moved[tick] for tick in mark.ticks))
    after = round(sum(rubric[tick].points for tick in ticks), 6)
    sure = len(moved) == len(rubric) and (from_ticks or math.isclose(before, after))
    return replace(
        mark,
        points=after if from_ticks and sure else mark.points,
        basis=mark.basis if sure else OLD_RUBRIC,
        ticks=ticks,
        rubric=tuple(rubric[tick].text for tick in ticks),
    )


@lru_cache(maxsize=256)
def _pair(old: Rubric, new: Rubric) -> Mapping[int, int]:
    """The new position of each old item that is still there, reworded or not."""
    likeness = {
        (i, j): SequenceMatcher(None, a.text.casefold(), b.text.casefold(), autojunk=False).ratio()
        for i, a in enumerate(old)
        for j, b in enumerate(new)
    }
    pairs: dict[int, int] = {}
    for i, j in sorted(likeness, key=lambda pair: (-likeness[pair], abs(pair[0] - pair[1]))):
        if likeness[i, j] >= _ALIKE and i not in pairs and j not in pairs.values():
            pairs[i] = j
    # Items that were rewritten from scratch: a lone one, or several that kept their places and points.
    lost = [i for i in range(len(old)) if i not in pairs]
    added = [j for j in range(len(new)) if j not in pairs.values()]
    if len(lost) == len(added) == 1 or (lost == added and all(old[i].points == new[i].points for i in lost)):
        pairs.update(zip(lost, added, strict=True))
    return pairs
