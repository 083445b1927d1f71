"""Best-first search for a repair: try the likely edits, then edit further whatever came nearest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from grader.feedback.observation import Example
from grader.repair.advice import is_rewritten
from grader.repair.closeness import STAGES, closeness
from grader.repair.listing import MAX_LINES, Edit, Listing, Program, Slot, edited, indent_of, tokens
from grader.repair.ranking import Guidance, Ranking
from grader.repair.screen import Execution, Run, Screen

STEPS_PER_SCORE = 300  # of a program whose results are floats
PANEL = 6  # examples on which a program that still fails is scored
NUMERIC_PANEL = 4  # fewer will do, since each float says more than a count or a yes or no
ROUND = 20  # edits that are tried on one candidate before the next is chosen
CAUTION = (2.5, 1, 0.3)  # the weight of costs against scores, by turns: look broadly, then follow a lead
LIKELY = 0.09  # an edit that costs less is followed up even if it seems to do no good
OPENING = 0.18  # every edit that costs less is tried alone, before any second edit is made
USELESS_COST, USEFUL_COST = 0.1, -0.05  # added to an edit, by what it did to another candidate
COVERAGE_WORTH = 0.3  # so that skipping the student's code does not look better than crashing in it
PATIENCE = 0.3  # of the budget, before a repair that discards most of the student's work is accepted
_CALCULATES = re.compile(r"\s+(?!(if|elif|else|return|pass|break|continue|print|import|from|try|except)\b)\S")


@dataclass(eq=False)
class Candidate:
    program: Program
    score: float  # its closeness
    target: Execution | None  # its worst run; None if it passes
    cost: float  # of the edits that led to it
    untried: Iterator[tuple[float, Edit]]
    next_cost: float = LIKELY  # of its next edit, roughly


class Search:
    def __init__(self, listing: Listing, screen: Screen, budget: int, guidance: Guidance) -> None:
        """`budget` is in the screen's steps."""
        self.listing, self.screen, self._budget = listing, screen, budget
        self._ranking = Ranking(listing, screen, guidance)
        self._cheapest: dict[object, float] = {}  # of programs that behave alike, only one is edited further
        self._order = list(screen.examples)  # those that have caught candidates out move to the front
        run = screen.load(listing.program)
        failing = [example for example in screen.examples if run and run(example).ending.fault]
        passing = [example for example in screen.examples if example not in failing]
        is_yes_or_no = any(isinstance(each.reference.value, bool | np.bool_) for each in failing)
        wanted = NUMERIC_PANEL if screen.numeric and not is_yes_or_no else PANEL
        few = _some(passing, wanted // 3 if failing else 0)
        self._panel = _some(failing, wanted - len(few)) + few
        self.is_blind = not failing  # no example shows the fault, so only the judge can tell a repair

    def repairs(self) -> Iterator[Program]:
        """Programs that pass every example, until the budget of steps is spent.

        One that discards most of the student's work says little, so it waits for a better one to turn up.
        """
        run = self.screen.load(self.listing.program)
        start = self._scored(self.listing.program, run, 0) if run else None
        pending, waiting = [start] if start else [], list[Program]()
        for turn, caution in enumerate(cycle(CAUTION)):
            if not pending or self.screen.steps > self._budget:
                break
            parent = max(pending, key=lambda each: each.score - caution * (each.cost + each.next_cost))
            if pending[0] is start and (start.next_cost < OPENING or not turn % 4):
                parent = start  # or its dearer edits would wait for ever behind those of others
            if not (edits := list(islice(parent.untried, ROUND))):
                pending.remove(parent)
            for child in self._children(parent, edits):
                if child.target:
                    pending.append(child)
                    continue
                program = self._smallest(child.program)
                if not (idle := self._idle(program)) and not is_rewritten(self.listing, program):
                    yield program
                elif len(self.listing.changed(program := edited(program, idle))) <= MAX_LINES:
                    waiting.append(program)
            if waiting and self.screen.steps > self._budget * PATIENCE:
                yield waiting.pop(0)
        yield from waiting

    def passes(self, program: Program) -> bool:
        run = self.screen.load(program)
        return run is not None and self._first_failure(run) is None

    def _children(self, parent: Candidate, edits: list[tuple[float, Edit]]) -> Iterator[Candidate]:
        """The edited programs that are a step forward. Most take one run to rule out."""
        for cost, edit in edits:
            parent.next_cost, program, before = cost, edited(parent.program, edit), parent.target
            if self.screen.steps > self._budget or not (run := self.screen.load(program)):
                continue
            now = before and run(before.example)
            is_uncovered = bool(now and before and now.crashed_at not in (None, *before.slots, *edit))
            # A formula's slips hide each other, so any first edit that changes its result is kept.
            is_first = self.screen.numeric and parent.program == self.listing.program
            is_kept = cost < LIKELY or is_uncovered or not (now and before) or now.improves(before, is_first)
            if child := self._scored(program, run, parent.cost + cost, now) if is_kept else None:
                if is_uncovered:  # it now gets as far as another slip, which is no fault of the edit's
                    child.score = max(child.score, parent.score)
                if child.score > parent.score:
                    self._ranking.learn(edit, USEFUL_COST)
                yield child
            elif before and before.crashed_at is None:
                self._ranking.learn(edit, USELESS_COST)

    def _scored(
        self, program: Program, run: Run, cost: float, done: Execution | None = None
    ) -> Candidate | None:
        """None if a cheaper program behaves alike. `done` is a run of it that need not be repeated."""
        panel = [done if done and done.example is example else run(example) for example in self._panel]
        wrong = [each for each in panel if each.ending.fault]
        if self.screen.numeric:
            wrong.reverse()  # on the first examples, which are small and round, an edit may change nothing
        worst = min(wrong, key=lambda each: STAGES.get(each.ending.fault, 0), default=None)
        target, score = worst or self._first_failure(run), 1.0
        if target:
            behaviour = tuple(each.gist for each in (panel if wrong else map(run, self.screen.examples)))
            if cost >= self._cheapest.get(behaviour, np.inf):
                return None
            self._cheapest[behaviour] = cost
            self.screen.steps += STEPS_PER_SCORE * self.screen.numeric
            score = closeness([each.ending for each in panel], self.screen.numeric)
            score += COVERAGE_WORTH * len({at for each in panel for at in each.slots}) / len(program)
        return Candidate(program, score, target, cost, self._ranking.edits(program, target))

    def _first_failure(self, run: Run) -> Execution | None:
        for example in self._order:
            if (execution := run(example)).ending.fault:
                self._order.remove(example)
                self._order.insert(0, example)
                return execution
        return None

    def _smallest(self, program: Program) -> Program:
        """`program`, which passes, without the changes and the changed lines that it can do without."""
        for at in self.listing.changed(program) if not self.is_blind else ():
            slot, [old] = program[at], self.listing.program[at]
            shorter = [(*slot[:k], *slot[k + 1 :]) for k in range(len(slot)) if slot[k] != old]
            removed = [(indent_of(old) + "pass",)] * (len(slot) == 1)
            options = [edited(program, {at: each}) for each in ((old,), *removed, *shorter)]
            # The other changes may only work together, as when an `else` goes and its body moves out.
            options += [edited(self.listing.program, {at: (line,)}) for line in slot if old not in slot]
            if simpler := next((each for each in options if each != program and self.passes(each)), None):
                return self._smallest(simpler)
        return program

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


def _some(examples: list[Example], wanted: int) -> list[Example]:
    """A spread of the examples, without those that take far longer to run than the first."""
    cheap = [each for each in examples if each.size < 100 + 2 * examples[0].size]
    return cheap[:: max(1, len(cheap) // max(wanted, 1))][:wanted]
