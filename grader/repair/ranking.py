"""Every edit that could be made to a program, likeliest first.

An edit's cost says how unlikely it is. It starts from the edit's tier: 0 for the few kinds that are often
right, and 2 for the many that seldom are.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from grader.repair.edits import variants
from grader.repair.layout import moves
from grader.repair.listing import MAX_LINES, Edit, Listing, Program, Slot, edited, tokens
from grader.repair.scope import Terms, scope_of
from grader.repair.screen import Execution, Screen

TIER_COSTS = (0.1, 0.18, 0.28)
BATCHES = {(0, 1): 0.25, (2,): 9}  # tiers that are ranked together, and the cost at which the next is due
CUT_COST = 0.015  # of each word that an edit removes: cutting code often helps, but only by chance
WORD_COST = 0.015  # of each new word after the second
ODDITY_COST = 0.02  # of each run of words that no right answer has; removing one lowers the cost
LINE_COST = 0.02  # of each further line that would be marked
ELSEWHERE_COST = 0.06  # of an edit that leaves alone the line on which the program crashes
STEPS_PER_EDIT = 12  # that is ranked
MAX_NEW_LINES = 4  # in a repair, whether they replace the student's or are added
NEW_SHARE = 2 / 3  # of a longer answer's lines, which allows for a whole missing case


@dataclass(frozen=True)
class Guidance:
    """What right answers add to the search. The self-check has none, and goes without."""

    edits: Callable[[Program], Iterable[tuple[int, Edit]]] = lambda _program: ()
    terms: Terms = field(default_factory=Terms)
    oddity: Callable[[str], int] = lambda _line: 0  # how much of a line is unlike every right answer


class Ranking:
    def __init__(self, listing: Listing, screen: Screen, guidance: Guidance) -> None:
        self._listing, self._screen, self._guidance = listing, screen, guidance
        self._scope = scope_of(listing, screen, guidance.terms)
        self._wording, self._within = cache(self._wording_of), cache(self._edits_within)
        self._learnt: dict[object, float] = {}
        self._offered = {listing.program}

    def learn(self, edit: Edit, cost: float) -> None:
        """Add `cost` to this edit wherever it comes up again: it may do the same to other programs."""
        self._learnt.setdefault(tuple(edit.items()), cost)

    def edits(self, program: Program, target: Execution | None) -> Iterator[tuple[float, Edit]]:
        """With their costs. `target` is a run that fails: a line that it skips is not at fault."""
        changed, ranked = {*self._listing.changed(program)}, list[tuple[float, Edit]]()
        suspects = (
            changed if len(changed) == MAX_LINES else {*(target.slots if target else range(len(program)))}
        )
        crashed = target and target.crashed_at
        for tiers, most in BATCHES.items():
            within = (each for at in sorted(suspects) for each in self._within(at, program[at]))
            for tier, edit in chain(within, moves(program, self._scope), self._guidance.edits(program)):
                if tier in tiers and len(marked := changed.union(edit)) <= MAX_LINES:
                    cost = TIER_COSTS[tier] + LINE_COST * (len(marked) - len(changed))
                    cost += ELSEWHERE_COST * bool(crashed and edit.keys().isdisjoint((0, crashed)))
                    ranked.append((cost + self._cost(program, edit), edit))
            self._screen.steps += STEPS_PER_EDIT * len(ranked)
            ranked.sort(key=lambda each: each[0])
            while ranked and ranked[0][0] < most:
                cost, edit = ranked.pop(0)
                if (new := edited(program, edit)) not in self._offered and not self._bypasses(new):
                    self._offered.add(new)
                    yield cost, edit

    def _edits_within(self, at: int, slot: Slot) -> list[tuple[int, Edit]]:
        return [
            (tier, {at: (*slot[:k], new, *slot[k + 1 :])})
            for k, line in enumerate(slot)
            for new, tier in variants(line, self._scope).items()
        ]

    def _cost(self, program: Program, edit: Edit) -> float:
        cut = oddity = added = 0
        for at, slot in edit.items():
            (old, old_oddity), (new, new_oddity) = self._wording(program[at]), self._wording(slot)
            cut, oddity = cut + len(old) - len(new), oddity + new_oddity - old_oddity
            added += len({*new}.difference(old))
        if cut > 3 and oddity < 0:  # cutting odd code away does not make it more like a right answer
            oddity = min(0, oddity + 2 * cut)
        cost = CUT_COST * max(0, min(cut, 8)) + WORD_COST * max(0, min(added - 2, 8))
        return cost + ODDITY_COST * max(-5, min(oddity, 5)) + self._learnt.get(tuple(edit.items()), 0)

    def _wording_of(self, slot: Slot) -> tuple[tuple[str, ...], int]:
        """Its words, and its oddity."""
        return sum(map(tokens, slot), ()), sum(map(self._guidance.oddity, slot))

    def _bypasses(self, program: Program) -> bool:
        """Whether it is mostly new code, or returns a formula that uses none of the student's results."""
        pairs = zip(program, self._listing.program, strict=True)
        added = sum(line not in old for new, old in pairs for line in new)
        if added > max(MAX_NEW_LINES, NEW_SHARE * len(program)):
            return True
        own = set(self._scope.variables).difference(self._scope.parameters)
        old, new = (tokens(" ".join(each[-1])) for each in (self._listing.program, program))
        return (
            self._scope.numeric and new[:1] == ("return",) and own.isdisjoint(new) and not own.isdisjoint(old)
        )
