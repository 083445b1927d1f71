"""Which of the author's known mistakes, if any, the student's code behaves like."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from grader.feedback.arrays import count, is_huge, largest, reals, whole
from grader.feedback.diagnosis import SMALLEST, THOROUGH, Diagnosis, ExampleRun
from grader.feedback.hints.shapes import with_axis_advice
from grader.feedback.hints.similarity import Similarity, similarity
from grader.feedback.observation import Example, Hint
from grader.i18n import _
from grader.values.close import close
from grader.values.outcome import Outcome


class Telling(NamedTuple):
    """How much it says if a student has the outcome that a mistake has."""

    to_reference: Similarity
    is_distinctive: bool


_telling: WeakKeyDictionary[Outcome, Telling] = WeakKeyDictionary()  # the same for the whole class


@dataclass
class MistakeMatch:
    """A known mistake, with its outcome and its similarity to the student's on each example so far."""

    name: str
    outcomes: dict[Example, Outcome] = field(default_factory=dict)
    levels: list[Similarity] = field(default_factory=list)

    def _evidence(self) -> Iterator[tuple[Similarity, Telling]]:
        for (example, outcome), level in zip(self.outcomes.items(), self.levels, strict=True):
            if outcome not in _telling:
                to_reference = _similarity(example, example.reference, outcome)
                _telling[outcome] = Telling(to_reference, _is_distinctive(outcome))
            yield level, _telling[outcome]

    @property
    def is_vague(self) -> bool:
        """Nothing but errors, nan, None or a few labels has been compared."""
        return not any(each.is_distinctive for _level, each in self._evidence())

    @property
    def shared(self) -> int:
        """How many of the mistake's distinctive wrong results the student gave."""
        evidence = self._evidence()
        return sum(
            level >= Similarity.LOOSE > each.to_reference and each.is_distinctive for level, each in evidence
        )

    @property
    def is_proven(self) -> bool:
        """The student matches it on every example, one of them wrong, or shares two such results."""
        is_exact = min(self.levels) >= Similarity.SAME
        return (
            is_exact and any(level > each.to_reference for level, each in self._evidence())
        ) or self.shared > 1


def known_mistake(diagnosis: Diagnosis) -> Hint | None:
    if (first := diagnosis.first) is None:
        return _by_one_call(diagnosis)
    matches = _likely_mistakes(diagnosis, first)
    for match in sorted(matches, key=lambda m: (min(m.levels), sum(m.levels) / len(m.levels)), reverse=True):
        if match.is_proven and not _differs_on_small_input(diagnosis, first, match):
            theirs = reals(match.outcomes[first.example].value)
            return with_axis_advice(_hint(diagnosis, match.name), first, reals(first.got.value), theirs)
    return None


def _likely_mistakes(diagnosis: Diagnosis, first: ExampleRun) -> list[MistakeMatch]:
    """Rule mistakes out, example by example, until one is left or no example tells the rest apart."""
    matches = _narrow(diagnosis, [*map(MistakeMatch, diagnosis.known.hints)], [first.example])
    matches = [match for match in matches if match.levels and match.levels[0] >= Similarity.LOOSE]
    matches = _narrow(diagnosis, matches, [*diagnosis.examples[:SMALLEST], diagnosis.chosen[-1]])
    if len(matches) == 1 and min(matches[0].levels) >= Similarity.SAME and matches[0].shared > 2:
        return matches  # it fits the smallest examples and a large one, so those in between are not asked
    matches = _narrow(diagnosis, matches, diagnosis.chosen)
    for position, example in enumerate(diagnosis.examples):
        is_vague = any(match.is_vague for match in matches)
        if len(matches) < 2 and not is_vague:
            break
        if (is_vague and position < THOROUGH) or _tells_apart(diagnosis, matches, example):
            matches = _narrow(diagnosis, matches, [example])
    return matches


def _narrow(diagnosis: Diagnosis, matches: list[MistakeMatch], examples: list[Example]) -> list[MistakeMatch]:
    """The matches that the student's answers to `examples` do not rule out."""
    for run in diagnosis.runs(examples) if matches else ():
        example = run.example
        for match in matches:
            if example not in match.outcomes and (
                theirs := diagnosis.known.mistake(match.name, example.call)
            ):
                match.outcomes[example] = theirs
                match.levels.append(_similarity(example, run.got, theirs))
        if not (matches := [match for match in matches if Similarity.DIFFERENT not in match.levels]):
            break
    return matches


def _hint(diagnosis: Diagnosis, name: str) -> Hint:
    return Hint(" ".join(_(diagnosis.known.hints[name]).split()), name)


def _similarity(example: Example, one: Outcome, other: Outcome) -> Similarity:
    return similarity(one, other, example.tolerance, example.draws)


def _tells_apart(diagnosis: Diagnosis, matches: list[MistakeMatch], example: Example) -> bool:
    """Whether two of the matches do different things for `example`."""
    outcomes = filter(None, (diagnosis.known.mistake(match.name, example.call) for match in matches))
    return any(_similarity(example, *both) < Similarity.SAME for both in combinations(outcomes, 2))


def _is_distinctive(outcome: Outcome) -> bool:
    """Whether other code is unlikely to give this outcome by chance."""
    array = reals(outcome.value)
    if array is None:
        return count(outcome.value, 8) > 2
    finite = array[np.isfinite(array)]
    return not whole(finite * 4) or largest(finite) > 50 or (finite.size > 15 and np.ptp(finite) > 0)


def _differs_on_small_input(diagnosis: Diagnosis, first: ExampleRun, match: MistakeMatch) -> bool:
    """Many faults give nan on every example, so compare the two on small positive inputs as well."""
    if first.fault != "finiteness" or not match.is_vague:
        return False
    fractional = {key: a for key, a in first.example.arrays.items() if a.ndim and not whole(a)}
    call = first.example.call.altered({key: abs(a) / (largest(a) * a.size) for key, a in fractional.items()})
    theirs = diagnosis.known.mistake(match.name, call)
    got = diagnosis.ask(call) if theirs else None
    return bool(got and theirs and _similarity(first.example, got, theirs) < Similarity.LOOSE)


def _by_one_call(diagnosis: Diagnosis) -> Hint | None:
    """With no example to go on, the failing call must single out one mistake."""
    call, got, known = diagnosis.failure.call, diagnosis.failure.outcome, diagnosis.known
    if call is None or got is None or is_huge(got.value):
        return None
    tolerance, right = close(None), known.reference(call)
    outcomes = {name: known.mistake(name, call) for name in known.hints}
    levels = {name: similarity(got, outcome, tolerance) for name, outcome in outcomes.items() if outcome}
    best = max(levels.values(), default=Similarity.DIFFERENT)
    names = [name for name, level in levels.items() if level is best]
    needed = Similarity.SAME if _is_distinctive(got) else Similarity.IDENTICAL
    if len(names) != 1 or best < needed or (right and similarity(got, right, tolerance) >= best):
        return None
    return _hint(diagnosis, names[0])
