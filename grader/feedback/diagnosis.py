"""The student's answers to a few more examples, asked for only as a diagnosis needs them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grader.feedback.arrays import count, every, is_huge, near, reals, whole
from grader.feedback.observation import Ask, Call, Example, Failure, KnownAnswers
from grader.i18n import _
from grader.scoring.calls import fault
from grader.values.close import Mismatch, is_frame
from grader.values.outcome import Outcome

ASKS = 48  # calls of the student's code for one explanation, at most; a large answer counts for several
SMALLEST = 3  # examples tried on every wrong answer, so that answers which behave alike can be grouped
SPREAD = 3  # further examples, from small to large; three times as many where results are whole numbers
THOROUGH = 24  # examples to ask where agreement could be chance
LARGE = 3000  # an example with more entries than this is not tried again


@dataclass(eq=False)
class ExampleRun:
    """An example, and what the student's code did for it."""

    example: Example
    got: Outcome

    @cached_property
    def mismatch(self) -> Mismatch | None:
        if self.got.error or self.example.reference.error:
            return None
        found = self.example.tolerance.mismatch(self.got.value)
        return None if found and found.stage == "values" and self.example.draws else found

    @cached_property
    def fault(self) -> str:
        """A word for the way in which it is wrong, or "" if it is right."""
        got, reference = self.got, self.example.reference
        if found := self.mismatch.stage if self.mismatch else fault(got, reference, None):
            return found
        is_for_printing = reference.value is None and not reference.error
        return "printed" if is_for_printing and got.printed.split() != reference.printed.split() else ""


@dataclass(eq=False)
class NumberPair:
    """The student's numbers and the right ones, all finite."""

    got: np.ndarray
    want: np.ndarray
    run: ExampleRun

    @property
    def arrays(self) -> Mapping[int | str, np.ndarray]:
        return self.run.example.arrays

    def near(self, got: Any, expected: Any) -> bool:
        """Agreement, with a little more slack than the test allows."""
        tolerance = self.run.example.tolerance
        return near(got, expected, max(tolerance.rtol, 1e-5), tolerance.atol)


class Diagnosis:
    """One failure, and the calls made to explain it. `first` is the failing call, if it has an example."""

    def __init__(self, known: KnownAnswers, failure: Failure, ask: Ask) -> None:
        self.known, self.failure = known, failure
        self._ask, self._asks_left = ask, ASKS
        self._runs: dict[Example, ExampleRun | None] = {}
        self.first: ExampleRun | None = None
        call, outcome, example, compared = failure.call, failure.outcome, failure.example, failure.compared
        if not example and call and outcome and compared and compared[0] is outcome.value:
            example = Example(call, Outcome(compared[1].expected), compared[1])
        if example and outcome and not is_huge(outcome.value):
            self.first = self._runs[example] = ExampleRun(example, outcome)
        call = call or Call(known.name, ())
        self.examples = [  # those of the failing function that are small enough to try again, smallest first
            each
            for each in known.examples
            if (each.call.name, each.call.args is None) == (call.name, call.args is None)
            and each.size <= LARGE
        ]

    def ask(self, call: Call) -> Outcome | None:
        """What the student's code does for `call`. None once it stops answering, or answers too much."""
        outcome = self._ask(call) if self._asks_left > 0 else None
        self._asks_left -= 1 + count(outcome.value, ASKS * LARGE) // LARGE if outcome else ASKS
        return outcome if self._asks_left >= 0 else None

    def runs(self, examples: Iterable[Example]) -> Iterator[ExampleRun]:
        for example in examples:
            if example not in self._runs:
                outcome = self.ask(example.call)
                self._runs[example] = ExampleRun(example, outcome) if outcome else None
            if run := self._runs[example]:
                yield run

    @cached_property
    def chosen(self) -> list[Example]:
        """The failure's own example, the smallest ones, and a spread of the others."""
        right = reals(self.examples[-1].reference.value) if self.examples else None
        return self._spread(SPREAD * (3 if right is not None and whole(right) else 1))

    @cached_property
    def sample(self) -> list[ExampleRun]:
        return list(self.runs(self.chosen))

    @cached_property
    def thorough(self) -> list[ExampleRun]:
        """A larger sample, for a claim about all inputs."""
        return list(dict.fromkeys([*self.sample, *self.runs(self._spread(THOROUGH - len(self.sample)))]))

    @property
    def tried(self) -> list[ExampleRun]:
        """Every run so far, and so also the smaller case that the student is shown."""
        return list(dict.fromkeys([*self.thorough, *filter(None, self._runs.values())]))

    def _spread(self, wanted: int) -> list[Example]:
        rest = self.examples[SMALLEST:]
        spread = [rest[(2 * i + 1) * len(rest) // (2 * wanted)] for i in range(wanted)] if rest else []
        own = [self.first.example] if self.first else []
        return list(dict.fromkeys([*own, *self.examples[:SMALLEST], *spread]))

    @cached_property
    def pairs(self) -> list[NumberPair]:
        """The sample's numbers, from the part of the result that is wrong. The failure's own come first."""
        if not self.first or not self.first.mismatch:
            return []
        if self.first.fault == "shape" and is_frame(self.first.mismatch.expected):
            return []  # under other labels, its numbers cannot be matched with the right ones
        path = self.first.mismatch.path
        if path and any(_part(example.reference.value, path) is None for example in self.examples):
            path = path[:-1]  # the keys differ between examples, as in a word count, so take the whole dict
        own = _pair(self.first, path)
        return [own, *filter(None, (_pair(run, path) for run in self.sample[1:]))] if own else []

    def name(self, key: int | str, call: Call | None = None) -> str:
        """The name of an argument of `call`, or of the failing call, as the student knows it."""
        if isinstance(key, str):
            return key
        call = call or self.failure.call
        by_function = {**self.failure.parameters, self.known.name: self.known.parameters}
        names = by_function.get(call.name, ()) if call else ()
        return names[key] if 0 <= key < len(names) else _("argument {number}").format(number=key + 1)


def _pair(run: ExampleRun, path: tuple[Any, ...]) -> NumberPair | None:
    if run.got.error or run.example.reference.error:
        return None
    mine, theirs = _part(run.got.value, path), _part(run.example.tolerance.expected, path)
    if isinstance(mine, Mapping) and isinstance(theirs, Mapping) and mine.keys() == theirs.keys():
        mine, theirs = [mine[key] for key in theirs], list(theirs.values())
    got, want = reals(mine), reals(theirs)
    if got is None or want is None or not got.size or not want.size:
        return None
    return NumberPair(got, want, run) if every(np.isfinite(got)) and every(np.isfinite(want)) else None


def _part(value: Any, path: tuple[Any, ...]) -> Any:
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
