"""Every edit that could be made to a program, likeliest first.

An edit's cost says how unlikely it is. It starts from the edit's tier: 0 for the few kinds that are often
right, and 2 for the many that seldom are.
"""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from grader.repair.edits import variants
from grader.repair.layout import moves
from grader.repair.listing import MAX_LINES, Edit, Listing, Program, Slot, lines_run, tokens
from grader.repair.scope import Scope
from grader.repair.screen import Execution

TIER_COSTS = (0.1, 0.18, 0.28)
CUT_COST = 0.015  # of each word that an edit removes: cutting code often helps, but only by chance
WORD_COST = 0.015  # of each new word after the second
ODDITY_COST = 0.02  # of each run of words that no right answer has; removing one lowers the cost
MOST_ODDITY = 5
LINE_COST = 0.02  # of each further line that would be marked
ELSEWHERE_COST = 0.06  # of an edit that leaves alone the line on which the program crashes


@dataclass(frozen=True)
class Guidance:
    """What right answers add to the search. The self-check has none, and goes without."""

    edits: Callable[[Program], Iterable[tuple[int, Edit]]] = lambda _program: ()
    terms: tuple[str, ...] = ()  # as `Scope.terms`
    oddity: Callable[[str], int] = lambda _line: 0  # how much of a line is unlike every right answer


class Wording(NamedTuple):
    words: tuple[str, ...]
    distinct: frozenset[str]
    oddity: int


class Ranking:
    def __init__(self, listing: Listing, scope: Scope, guidance: Guidance) -> None:
        self._listing, self._scope, self._guidance = listing, scope, guidance
        self._measure, self._within = cache(self._measured), cache(self._edits_within)
        self._learnt: dict[object, float] = {}

    def learn(self, edit: Edit, cost: float) -> None:
        """Add `cost` to this edit wherever it comes up again: it may do the same to other programs."""
        self._learnt.setdefault(tuple(edit.items()), cost)

    def edits(
        self, program: Program, target: Execution | None, tiers: Container[int]
    ) -> list[tuple[float, Edit]]:
        """With their costs, cheapest last. `target` is a run that fails: a line that it skips is innocent."""
        ran = lines_run(program, target.rows) if target else range(len(program))
        crashed = ran[-1] if target and target.has_crashed and ran else None
        changed = {*self._listing.changed(program)}
        suspects = changed if len(changed) == MAX_LINES else {*ran}
        within = (each for at in sorted(suspects) for each in self._within(at, program[at]))
        ranked = []
        for tier, edit in chain(within, moves(program, self._scope), self._guidance.edits(program)):
            if tier in tiers and len(lines := changed.union(edit)) <= MAX_LINES:
                cost = TIER_COSTS[tier] + self._cost(program, edit) + self._learnt.get(tuple(edit.items()), 0)
                cost += LINE_COST * (len(lines) - len(changed))
                ranked.append(
                    (
                        cost
                        + ELSEWHERE_COST * (crashed is not None and edit.keys().isdisjoint((0, crashed))),
                        edit,
                    )
                )
        return sorted(ranked, key=itemgetter(0))[::-1]

    def _edits_within(self, at: int, slot: Slot) -> list[tuple[int, Edit]]:
        return [
            (tier, {at: (*slot[:k], new, *slot[k + 1 :])})
            for k, line in enumerate(slot)
            for tier, new in variants(line, self._scope)
        ]

    def _cost(self, program: Program, edit: Edit) -> float:
        cut = oddity = size = 0
        for at, slot in edit.items():
            old, new = self._measure(program[at]), self._measure(slot)
            cut += len(old.words) - len(new.words)
            oddity += new.oddity - old.oddity
            size += len(new.distinct - old.distinct)
        if cut > 3 and oddity < 0:  # cutting odd code away does not make it more like a right answer
            oddity = min(0, oddity + 2 * cut)
        oddity = max(-MOST_ODDITY, min(oddity, MOST_ODDITY))
        return CUT_COST * max(0, min(cut, 8)) + ODDITY_COST * oddity + WORD_COST * max(0, min(size - 2, 8))

    def _measured(self, slot: Slot) -> Wording:
        words = sum(map(tokens, slot), ())
        return Wording(words, frozenset(words), sum(map(self._guidance.oddity, slot)))
