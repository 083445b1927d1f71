"""Best-first search for a repair: try the likely edits, then edit further whatever came nearest."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from grader.feedback.arrays import count
from grader.feedback.observation import Example
from grader.repair.advice import is_rewritten
from grader.repair.closeness import STAGES, closeness
from grader.repair.listing import (
    MAX_LINES,
    Edit,
    Listing,
    Program,
    Slot,
    edited,
    indent_of,
    lines_run,
    tokens,
)
from grader.repair.ranking import Guidance, Ranking
from grader.repair.scope import scope_of
from grader.repair.screen import Execution, Run, Screen

BUDGET = 700_000  # steps
STEPS_PER_RANKING = 1000
STEPS_PER_EDIT = 10  # that is ranked
STEPS_PER_SCORE = 300  # of a program whose results are floats
PANEL = 6  # examples on which a program that still fails is scored
NUMERIC_PANEL = 4  # fewer will do, since each float says more than a count or a yes or no
BATCHES = ((0, 1), (2,))  # the tiers that are ranked together; most candidates never need the last
BATCH_COSTS = (0.09, 0.25)  # what the first edit of each is expected to cost
ROUND = 20  # edits that are tried on one candidate before the next is chosen
CAUTION = (2.5, 1, 0.3)  # the weight of costs against scores, by turns: look broadly, then follow a lead
LIKELY = 0.09  # an edit that costs less is followed up even if it seems to do no good
USELESS_COST, USEFUL_COST = 0.1, -0.05  # added to an edit, by what it did to another candidate
COVERAGE_WORTH = 0.3  # so that skipping the student's code does not look better than crashing in it
OPENING = 0.18  # the student's own code gets every edit that costs less, before any second edit is made
MAX_NEW_LINES = 5  # in a repair, whether they replace the student's or are added
PATIENCE = 0.3  # of the budget, before a repair that discards most of the student's work is accepted
_CALCULATES = re.compile(r"\s+(?!(if|elif|else|return|pass|break|continue|print|import|from|try|except)\b)\S")


@dataclass(eq=False)
class Candidate:
    program: Program
    score: float  # its closeness
    target: Execution | None  # the example that it fails worst
    cost: float  # of the edits that led to it
    untried: list[tuple[float, Edit]] = field(default_factory=list)  # as `Ranking.edits`
    batches: int = 0  # of edits that have been ranked for it

    @property
    def next_cost(self) -> float:
        return self.cost + (self.untried[-1][0] if self.untried else BATCH_COSTS[self.batches])


class Search:
    def __init__(self, listing: Listing, screen: Screen, budget: int, guidance: Guidance) -> None:
        """`budget` is in the screen's steps."""
        self.listing, self.screen, self._budget, self._guidance = listing, screen, budget, guidance
        self._scope = scope_of(listing, screen, guidance.terms)
        self._ranking = Ranking(listing, self._scope, guidance)
        self._tried = {listing.program}
        self._cheapest: dict[object, float] = {}  # of programs that behave alike, only one is edited further
        self._order = list(screen.examples)  # those that have caught candidates out move to the front
        run = screen.load(listing.program)
        failing = [example for example in screen.examples if run and run(example).ending.fault]
        passing = [example for example in screen.examples if example not in failing]
        is_yes_or_no = any(isinstance(each.reference.value, bool | np.bool_) for each in failing)
        wanted = NUMERIC_PANEL if screen.numeric and not is_yes_or_no else PANEL
        few = _spread(passing, wanted // 3 if failing else 0)
        self._panel = _spread(failing, wanted - len(few)) + few
        self.is_blind = not failing  # no example shows the fault, so only the judge can tell a repair

    def repairs(self) -> Iterator[Program]:
        """Programs that pass every example, until the budget of steps is spent.

        One that discards most of the student's work says little, so it waits for a better one to turn up.
        """
        waiting: list[Program] = []
        for program in self._passing():
            if program and (idle := self._idle(program)):
                waiting += filter(self._is_small, [edited(program, idle)])
            elif program and is_rewritten(self.listing, program):
                waiting.append(program)
            elif program:
                yield program
            if waiting and self.screen.steps > self._budget * PATIENCE:
                yield waiting.pop(0)
        yield from waiting

    def _is_small(self, program: Program) -> bool:
        return len(self.listing.changed(program)) <= MAX_LINES

    def _bypasses(self, program: Program) -> bool:
        """Whether it is mostly new code, or returns a formula that uses none of the student's results."""
        changes = ((program[at], self.listing.program[at]) for at in self.listing.changed(program))
        if sum(line not in old for new, old in changes for line in new) > MAX_NEW_LINES:
            return True
        own = set(self._scope.variables).difference(self._scope.parameters)
        old, new = (" ".join(each[-1]) for each in (self.listing.program, program))
        is_returned = self.screen.numeric and new.lstrip().startswith("return")
        return is_returned and own.isdisjoint(tokens(new)) and not own.isdisjoint(tokens(old))

    def _idle(self, program: Program) -> Edit:
        """The removal of the student's calculations, if `program` can do without half of them or more."""
        changed = self.listing.changed(program)
        old, new = (Counter(tokens(" ".join(sum(each, ())))) for each in (self.listing.program, program))
        if self.is_blind or (old - new).total() + (new - old).total() < 3:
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
        pending = [start]
        for caution in itertools.cycle(CAUTION):
            if not pending or self.screen.steps > self._budget:
                return
            parent = max(pending, key=lambda each: each.score - caution * each.next_cost)
            if start in pending and start.next_cost < OPENING:
                parent = start
            for child in self._children(parent):
                if child.target:
                    pending.append(child)
                else:
                    yield self._smallest(child.program)
            if not parent.untried and parent.batches == len(BATCHES):
                pending.remove(parent)
            yield None

    def _children(self, parent: Candidate) -> Iterator[Candidate]:
        """What comes of the next few edits of `parent`."""
        if parent.batches < len(BATCHES) and parent.next_cost >= parent.cost + BATCH_COSTS[parent.batches]:
            more = self._ranking.edits(parent.program, parent.target, BATCHES[parent.batches])
            parent.untried = sorted(more + parent.untried, key=lambda each: -each[0])
            parent.batches += 1
            self.screen.steps += STEPS_PER_RANKING + STEPS_PER_EDIT * len(more)
        left = ROUND
        while parent.untried and left and self.screen.steps <= self._budget:
            cost, edit = parent.untried.pop()
            program = edited(parent.program, edit)
            if program in self._tried or self._bypasses(program):
                continue
            self._tried.add(program)
            left -= 1
            child = self._scored(program, parent, cost)
            if child:
                yield child
            if child and child.score > parent.score:
                self._ranking.learn(edit, USEFUL_COST)
            elif not child and parent.target and not parent.target.has_crashed:
                self._ranking.learn(edit, USELESS_COST)

    def passes(self, program: Program) -> bool:
        run = self.screen.load(program)
        return run is not None and self._first_failure(run) is None

    def _smallest(self, program: Program) -> Program:
        """`program`, which passes, without the changes that it can do without."""
        for at in self.listing.changed(program) if not self.is_blind else ():
            slot, [old] = program[at], self.listing.program[at]
            shorter = [(*slot[:k], *slot[k + 1 :]) for k in range(len(slot)) if slot[k] != old]
            removed = [(indent_of(old) + "pass",)] * (len(slot) == 1)
            options = (edited(program, {at: each}) for each in ((old,), *removed, *shorter))
            program = next(filter(self.passes, options), program)
        return program

    def _first_failure(self, run: Run) -> Execution | None:
        for example in self._order:
            if (execution := run(example)).ending.fault:
                self._order.remove(example)
                self._order.insert(0, example)
                return execution
        return None

    def _scored(self, program: Program, parent: Candidate | None, cost: float) -> Candidate | None:
        """None for a program that is no step forward from its parent. Most take one run to tell."""
        run, numeric = self.screen.load(program), self.screen.numeric
        if run is None:
            return None
        known, is_likely, floor = {}, cost < LIKELY, 0.0
        if parent and (before := parent.target):
            now = known[before.example] = run(before.example)
            if now.has_crashed and _uncovers(program, now, parent):
                floor = parent.score
            elif (
                now.ending.fault
                and not is_likely
                and not _is_progress(now, before, numeric and parent.program == self.listing.program)
            ):
                return None
        cost += parent.cost if parent else 0
        panel = [known.get(example) or run(example) for example in self._panel]
        wrong = [each for each in panel if each.ending.fault]
        if numeric:  # on the first examples, which are small and round, an edit may make no difference
            wrong.reverse()
        target = (
            min(wrong, key=lambda each: STAGES.get(each.ending.fault, 0))
            if wrong
            else self._first_failure(run)
        )
        if target is None:
            return Candidate(program, 1, None, cost)
        behaviour = tuple(map(_gist, panel if wrong else map(run, self.screen.examples)))
        if cost >= self._cheapest.get(behaviour, np.inf):
            return None
        self._cheapest[behaviour] = cost
        self.screen.steps += STEPS_PER_SCORE * numeric
        score = closeness([each.ending for each in panel], numeric)
        rows = sum(1 + line.count("\n") for slot in program for line in slot if "else:" not in line)
        score += COVERAGE_WORTH * len({row for each in panel for row in each.rows}) / max(rows, len(program))
        return Candidate(program, max(score, floor), target, cost)


def _uncovers(program: Program, now: Execution, parent: Candidate) -> bool:
    """Whether it crashes on a line that the parent has too, but never reached."""
    [*_earlier, last] = lines_run(program, now.rows) or [0]
    is_new = parent.target is not None and last not in lines_run(parent.program, parent.target.rows)
    return is_new and program[last] == parent.program[last]


def _is_progress(now: Execution, before: Execution, numeric: bool) -> bool:
    if not now.ending.nearness:  # it gets further, or a misspelt name is mended and the line fails anew
        is_named = before.ending.fault == "NameError" != now.ending.fault
        return not before.ending.nearness and len({*now.rows}) + is_named > len({*before.rows})
    if numeric:
        return now.ending.nearness >= before.ending.nearness and now.ending.gist != before.ending.gist
    return now.ending.nearness > before.ending.nearness


def _gist(execution: Execution) -> object:
    """Equal for runs that end alike."""
    if execution.ending.nearness:
        return execution.ending.gist
    sizes = (count(value, 99) for value in execution.variables.values())
    return execution.ending.fault, len({*execution.rows}), *sizes


def _spread(examples: list[Example], wanted: int) -> list[Example]:
    """Some of the examples, without those that take far longer to run than the first."""
    cheap = [each for each in examples if each.size < 100 + 2 * examples[0].size]
    return cheap[:: max(1, len(cheap) // max(wanted, 1))][:wanted]
