"""Best-first search for a repair: try the likely edits, then edit further whatever came nearest.

Every edit has a tier. Tier 0 holds the few likely ones, and tier 2 the many unlikely ones.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from grader.feedback.arrays import count, reals
from grader.feedback.observation import Example
from grader.repair.closeness import closeness, stage
from grader.repair.edits import variants
from grader.repair.layout import moves
from grader.repair.listing import MAX_LINES, Edit, Listing, Program, Slot, edited, indent_of, lines_of, tokens
from grader.repair.scope import Scope, scope_of
from grader.repair.screen import Execution, Screen

BUDGET = 700_000  # steps
PANEL = 6  # examples on which a program that still fails is scored
NUMERIC_PANEL = 4  # fewer will do, since each float says more than a count or a yes or no
# A candidate's priority is its closeness, from 0 to 1, less these costs.
EDIT_COSTS = (0.1, 0.14, 0.2)  # of each edit that led to it, by tier
CUT_COST = 0.015  # of each word that those edits removed
TIER_COSTS = (0, 0.08, 0.16)  # of the edits that are next to be tried on it
CAUTION = (2.5, 1, 0.3)  # the costs' weight, by turns: look broadly, then follow the best lead

PATIENCE = 0.3  # of the budget, before a repair that discards most of the student's work is accepted
_CALCULATES = re.compile(r"\s+(?!(if|elif|else|return|pass|break|continue|print|import|from|try|except)\b)\S")


@dataclass(frozen=True)
class Guidance:
    """What right answers add to the search. The self-check has none, and goes without."""

    edits: Callable[[Program, int], Iterable[Edit]] = lambda _program, _tier: ()
    terms: tuple[str, ...] = ()  # as `Scope.terms`
    credit: Callable[[Execution], float] = lambda _execution: 0  # added to a program's closeness
    is_foreign: Callable[[str], bool] = lambda _word: False  # a word or sign that no right answer uses


@dataclass(frozen=True)
class Candidate:
    program: Program
    score: float
    target: Execution | None  # the example that it fails worst
    cost: float  # of the edits that led to it


class Search:
    def __init__(self, listing: Listing, screen: Screen, budget: int, guidance: Guidance) -> None:
        """`budget` is in the screen's steps."""
        self.listing, self.screen, self._budget, self._guidance = listing, screen, budget, guidance
        self._scope = scope_of(listing, screen, guidance.terms)
        self._tried = {listing.program}
        self._cheapest: dict[object, float] = {}  # of programs that behave alike, only one is edited further
        self._order = list(screen.examples)  # those that have caught candidates out move to the front
        run = screen.load(listing.program)
        failing = [example for example in screen.examples if run and run(example).fault]
        passing = [example for example in screen.examples if example not in failing]
        is_yes_or_no = any(isinstance(each.reference.value, bool | np.bool_) for each in failing)
        wanted = NUMERIC_PANEL if screen.numeric and not is_yes_or_no else PANEL
        few = _spread(passing, wanted // 3 if failing else 0)
        self._panel = _spread(failing, wanted - len(few)) + few
        self._guards = list(dict.fromkeys(_guards(failing, self._scope)))
        self.is_blind = not failing  # no example shows the fault, so only the judge can tell a repair

    def repairs(self) -> Iterator[Program]:
        """Programs that pass every example, until the budget of steps is spent.

        One that discards most of the student's work says little, so it waits for a better one to turn up.
        """
        waiting: list[Program] = []
        for program in self._passing():
            if program and (idle := self._idle(program)):
                waiting += filter(self._is_small, [edited(program, idle)])
            elif program:
                yield program
            if waiting and self.screen.steps > self._budget * PATIENCE:
                yield waiting.pop(0)
        yield from waiting

    def _is_small(self, program: Program) -> bool:
        return len(self.listing.changed(program)) <= MAX_LINES

    def _bypasses(self, program: Program) -> bool:
        """Whether a formula is returned that uses none of what the student has worked out."""
        own = set(self._scope.variables).difference(self._scope.parameters)
        old, new = (" ".join(each[-1]) for each in (self.listing.program, program))
        is_returned = self.screen.numeric and new.lstrip().startswith("return")
        return is_returned and own.isdisjoint(tokens(new)) and not own.isdisjoint(tokens(old))

    def _idle(self, program: Program) -> Edit:
        """The removal of the student's calculations, if `program` can do without half of them or more."""
        changed = self.listing.changed(program)
        removed, added = _difference(self.listing.program, {at: program[at] for at in changed})
        if self.is_blind or removed.total() + added.total() < 3:
            return {}
        kept = [at for at, slot in enumerate(program) if at not in changed and _CALCULATES.match(slot[0])]
        idle: dict[int, Slot] = {}
        for at in reversed(kept):
            [line] = program[at]
            removal = {at: (indent_of(line) + ("if 0:" if line.endswith(":") else "pass"),)}
            if self.passes(edited(program, idle | removal)):
                idle |= removal
        return idle if 2 * len(idle) >= len(kept) else {}

    def _passing(self) -> Iterator[Program | None]:
        """Programs that pass, and a None after each round of edits, when the caller may stop waiting."""
        start = self._scored(self.listing.program, None, 0) or Candidate(self.listing.program, 0, None, 0)
        pending = [(start, 0), (start, 1)]  # each candidate with the tier of edits to try on it next
        for turn in itertools.count():
            if not pending:
                return
            if turn > 1:
                caution = CAUTION[turn % len(CAUTION)]
                pending.sort(key=lambda each: caution * (each[0].cost + TIER_COSTS[each[1]]) - each[0].score)
            parent, tier = pending.pop(0)
            for edit in self._edits(parent, tier):
                program = edited(parent.program, edit)
                if self.screen.steps > self._budget:
                    return
                if program in self._tried or not self._is_small(program) or self._bypasses(program):
                    continue
                self._tried.add(program)
                child = self._scored(program, parent, parent.cost + self._cost(parent.program, edit, tier))
                if child and child.target is None:
                    yield self._smallest(program)
                elif child:
                    pending.append((child, 0))
            yield None
            if turn and tier + 1 < len(TIER_COSTS):
                pending.append((parent, tier + 1))

    def passes(self, program: Program) -> bool:
        run = self.screen.load(program)
        return run is not None and self._first_failure(run) is None

    def _smallest(self, program: Program) -> Program:
        """`program`, which passes, without the changes that it can do without."""
        for at in self.listing.changed(program) if not self.is_blind else ():
            if self.passes(simpler := edited(program, {at: self.listing.program[at]})):
                program = simpler
        return program

    def _first_failure(self, run: Callable[[Example], Execution]) -> Execution | None:
        for example in self._order:
            if (execution := run(example)).fault:
                self._order.remove(example)
                self._order.insert(0, example)
                return execution
        return None

    def _scored(self, program: Program, parent: Candidate | None, cost: float) -> Candidate | None:
        """None for a program that is no step forward from its parent. Most take one run to tell."""
        run, numeric = self.screen.load(program), self.screen.numeric
        if run is None:
            return None
        known = {}
        if parent and (before := parent.target):
            now = known[before.run.example] = run(before.run.example)
            if now.fault and not _is_progress(now, before, numeric):
                return None
        panel = [known.get(example) or run(example) for example in self._panel]
        wrong = [each for each in panel if each.fault]
        if numeric:  # on the first examples, which are small and round, an edit may make no difference
            wrong.reverse()
        target = min(wrong, key=lambda each: stage(each.fault)) if wrong else self._first_failure(run)
        if target is None:
            return Candidate(program, 1, None, cost)
        behaviour = (
            tuple(map(_gist, panel)) if wrong else tuple(run(each).fault for each in self.screen.examples)
        )
        if cost >= self._cheapest.get(behaviour, np.inf):
            return None
        self._cheapest[behaviour] = cost
        score = closeness([each.run for each in panel], [each.fault for each in panel], numeric)
        if target.run.got.error:  # a later crash is better than an earlier one
            score += 0.01 * len(target.rows)
        return Candidate(
            program, score + fmean(map(self._guidance.credit, panel[-2:] or [target])), target, cost
        )

    def _edits(self, parent: Candidate, tier: int) -> Iterator[Edit]:
        """An edit that brings in what no right answer uses belongs to the last tier."""
        for own, edit in self._own_edits(parent):
            if own <= tier:
                _removed, added = _difference(parent.program, edit)
                if tier == (2 if any(map(self._guidance.is_foreign, added)) else own):
                    yield edit
        yield from self._guidance.edits(parent.program, tier)

    def _own_edits(self, parent: Candidate) -> Iterator[tuple[int, Edit]]:
        """Only a line that the failing example runs can be at fault."""
        program, row = parent.program, 1
        for at, k, line in lines_of(program):
            rows = range(row, row := row + line.count("\n") + 1)
            if parent.target is None or not parent.target.rows.isdisjoint(rows):
                for tier, new in variants(line, self._scope):
                    yield tier, {at: (*program[at][:k], new, *program[at][k + 1 :])}
        yield from moves(program, self._scope, self._guards)

    def _cost(self, program: Program, edit: Edit, tier: int) -> float:
        """Moving code is likely, as is replacing a foreign word. Cutting code often helps only by chance."""
        removed, added = _difference(program, edit)
        is_likely = removed.total() <= 2 and any(map(self._guidance.is_foreign, removed))
        is_likely |= self.screen.numeric and len(edit) > 1 and not removed and not added
        cut = min(max(removed.total() - added.total(), 0), 8)
        return EDIT_COSTS[tier] * (0.5 if is_likely else 1) + CUT_COST * cut


def _difference(program: Program, edit: Edit) -> tuple[Counter[str], Counter[str]]:
    """The words that `edit` removes, and those that it adds."""
    old = Counter(tokens(" ".join(line for at in edit for line in program[at])))
    new = Counter(tokens(" ".join(line for slot in edit.values() for line in slot)))
    return old - new, new - old


def _is_progress(now: Execution, before: Execution, numeric: bool) -> bool:
    if now.run.got.error:  # it gets further, or a misspelt name is mended and the line fails in another way
        gain = len(now.rows) - len(before.rows) + (before.fault == "NameError" != now.fault)
        return bool(before.run.got.error) and gain > 0
    if numeric:
        return stage(now.fault) >= stage(before.fault) and _gist(now) != _gist(before)
    return closeness([now.run], [now.fault], False) > closeness([before.run], [before.fault], False)


def _gist(execution: Execution) -> object:
    """Equal for runs that end alike."""
    got = execution.run.got
    if got.error:
        return got.error.kinds[0], len(execution.rows), *(count(v, 99) for v in execution.variables.values())
    if isinstance(got.value, np.ndarray | float) and (array := reals(got.value)) is not None:
        return execution.fault, array.squeeze().shape, *(f"{x:.9g}" for x in array.ravel()[:12].tolist())
    return execution.fault, repr(got.value)[:200]


def _spread(examples: list[Example], wanted: int) -> list[Example]:
    """Some of the examples, without those that take far longer to run than the first."""
    cheap = [each for each in examples if each.size < 100 + 2 * examples[0].size]
    return cheap[:: max(1, len(cheap) // max(wanted, 1))][:wanted]


def _guards(failing: list[Example], scope: Scope) -> Iterator[str]:
    """Statements that give the right result for an empty argument."""
    for example in failing:
        right = example.reference.value
        for name, value in zip(scope.parameters, example.call.args or (), strict=False):
            if isinstance(value, list | tuple | str | dict | int) and not value and len(repr(right)) < 6:
                yield f"if not {name}: return {right!r}"
