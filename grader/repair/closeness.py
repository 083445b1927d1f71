"""How near wrong results are to the right ones, so that the search can mend one slip at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from math import log10
from statistics import StatisticsError, correlation, fmean
from typing import Any

from grader.feedback.arrays import count, reals
from grader.feedback.diagnosis import ExampleRun
from grader.feedback.hints.similarity import Similarity, similarity
from grader.feedback.observation import Example
from grader.values.outcome import Outcome

STAGES = {  # how far a run has come, by its fault; an exception is 0
    "": 1.0,
    "changed": 0.95,
    "values": 0.4,
    "printed": 0.4,
    "finiteness": 0.3,
    "shape": 0.25,
    "kind": 0.15,
}
SMALL_FACTORS = 2**4 * 3**2 * 5 * 7 * 11  # times a simple ratio such as 2/3, this gives a whole number
ENTRIES = 8  # of each result that are compared

Pair = tuple[list[float], list[float]]
"""The first numbers of a wrong result, and of the right one."""


@dataclass(frozen=True, slots=True)
class Ending:
    """What a run gave, beside the right result."""

    fault: str  # as `ExampleRun.fault`; empty if the result is right
    got: Outcome
    gist: object = None  # equal for results that are alike
    nearness: float = 0  # from 0, for an exception, to 1, for the right result
    pair: Pair | None = None


def ending(example: Example, got: Outcome) -> Ending:
    run, most, right = ExampleRun(example, got), 10 * example.size + 100, example.reference
    if count(got.value, most) > most:  # such as a list that holds itself, which no comparison survives
        return Ending("Runaway", got)
    try:
        fault = run.fault
        if not fault and example.draws:
            fault = "values" * (similarity(got, right, example.tolerance, True) < Similarity.SAME)
        nearness = STAGES.get(fault, 0)
        if fault not in ("values", "shape"):
            return Ending(fault, got, fault, nearness)
        nearness += 0.3 * _overlap(got.value, right.value)
        mine, theirs = reals(got.value), reals(right.value)
        if mine is None:
            return Ending(fault, got, repr(got.value)[:200], nearness)
    except Exception:  # changed code can return anything
        return Ending("error", got)
    first = mine.ravel()[:ENTRIES].tolist()
    gist = fault, mine.size, *(f"{x:.9g}" for x in (mine.sum(), *first))
    wanted = theirs.ravel()[:ENTRIES].tolist() if theirs is not None and theirs.size == mine.size else []
    return Ending(fault, got, gist, nearness, (first, wanted) if wanted else None)


def closeness(endings: Sequence[Ending], numeric: bool) -> float:
    """From 0 to 1: how far the runs came, and for wrong values, how like the right ones they are."""
    pairs = [each.pair for each in endings if numeric and each.pair]
    return (sum(each.nearness for each in endings) + 0.5 * _related(pairs) * len(pairs)) / len(endings)


def _overlap(got: Any, want: Any) -> float:
    """The share of their items that two sequences have in the same order."""
    if not (isinstance(got, list | tuple | str) and isinstance(want, list | tuple | str)):
        return 0.0
    return SequenceMatcher(None, [*map(repr, got[:20])], [*map(repr, want[:20])]).ratio()


def _related(pairs: list[Pair]) -> float:
    """Near 1 where one more slip would explain the rest: a small factor, a scale, or a few wrong entries."""
    entries = [(g, w) for got, want in pairs for g, w in zip(got, want, strict=True) if w and abs(g) < 1e100]
    if not entries:
        return 0.0
    ratios = [abs(g / w) * SMALL_FACTORS for g, w in entries]
    simple = fmean([100 < ratio < 1e7 and abs(ratio - round(ratio)) < 1e-4 for ratio in ratios])
    near = fmean([1 - abs(g - w) / (abs(g) + abs(w)) for g, w in entries])
    together = [g for g, _w in entries], [w for _g, w in entries]
    series = [pair for pair in pairs if len(pair[0]) > 2] or [together]
    return 0.35 * simple + 0.1 * near + 0.55 * fmean(_in_step(*pair) for pair in series)


def _in_step(got: list[float], want: list[float]) -> float:
    """How nearly the two lie on a straight line, as they are or as logarithms."""
    best = 0.0
    for scale in (float, lambda x: log10(abs(x) + 1e-300)):
        try:
            best = max(best, correlation([*map(scale, got)], [*map(scale, want)]) ** 2)
        except (StatisticsError, ArithmeticError, ValueError):
            continue
    return (log10(max(1 - best, 1e-6)) / 6) ** 2  # a few points often lie roughly in line by chance
