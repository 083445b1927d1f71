"""Put a student's answers through a topic's recorded calls and public tests."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import takewhile
from typing import Any

from grader.feedback.display import raised
from grader.feedback.explain import explain
from grader.feedback.observation import Call, Failure
from grader.feedback.results import with_explanation
from grader.i18n import _
from grader.repair.local import with_lines
from grader.results import ExerciseResult, Verdict
from grader.scoring.calls import fault
from grader.scoring.exercises import FAILED, TestOutcome, result_of
from grader.scoring.follow_through import Helpers, best_attempt, lendable
from grader.selfcheck.live import Live
from grader.selfcheck.recording import RecordedExercise, RecordedTest, Recording, look_up
from grader.values.calling import describe
from grader.values.close import kind_of, numbers
from grader.values.outcome import Outcome, Raised

PROBABILITY = "probability"


class NotRecorded(BaseException):
    """A helper's stand-in was called in a way that it has no result for. Students' code does not catch it."""


@dataclass
class Coverage:
    """How much of an exercise one try at it ran."""

    begun: set[RecordedTest] = field(default_factory=set)
    finished: set[RecordedTest] = field(default_factory=set)  # all that the final grade asks was run
    is_cut_short: bool = False  # cases were skipped for want of a helper that works
    printed: str = ""  # by the failing case, or else by the first that printed anything


@dataclass(frozen=True)
class Checked:
    exercise: RecordedExercise
    result: ExerciseResult
    coverage: Coverage
    warnings: tuple[str, ...] = ()  # why the saved file would not earn this result
    unsaved: str = ""  # set if the file merely lacks the code that was checked
    notes: tuple[str, ...] = ()

    @property
    def passes(self) -> bool:
        is_tried = bool(self.coverage.begun) and not self.coverage.is_cut_short
        return self.result.verdict is Verdict.PASSED and is_tried and not self.warnings


class Replay:
    """One run of the self-check. Earlier exercises are tried only where a failure may be theirs."""

    def __init__(self, live: Live, in_full: bool = True) -> None:
        """Unless `in_full`, it runs no public test and looks for no faulty line."""
        self.live, self.recording, self.in_full = live, live.recording, in_full
        self.check = cache(self._check)  # each exercise is checked once

    def _check(self, exercise: RecordedExercise) -> Checked:
        reached = self.live.reached(exercise.names) if self.recording.follow_through else set()
        verdicts = {
            name: self.check(each).result.verdict
            for each in self.recording.before(exercise)
            for name in each.names
            if name in reached and name not in each.kinds and name not in exercise.names
        }
        failed = {name: verdict for name, verdict in verdicts.items() if verdict is not Verdict.PASSED}
        helpers = lendable(failed, reached, partial(self.live.hands_over, exercise.names))
        hangs = Verdict.TIMED_OUT in failed.values()  # so that one interrupt is enough
        attempt = partial(self._attempt, exercise)
        lent, result, coverage = (helpers, *attempt(helpers)) if hangs else best_attempt(attempt, helpers)
        return Checked(exercise, replace(result, helped_by=lent), coverage)

    def _attempt(self, exercise: RecordedExercise, lent: Helpers) -> tuple[ExerciseResult, Coverage]:
        coverage = Coverage()
        try:
            with self.live.answering(exercise, {name: partial(_stand_in, exercise, name) for name in lent}):
                outcome = self.live.unready(exercise) or self._implausible(exercise)
                if not outcome:
                    return self._run(exercise, coverage), coverage
        except KeyboardInterrupt as interrupt:
            outcome = self.live.stopped(describe(interrupt), exercise)
        except Exception as error:  # a module of theirs cannot be imported
            outcome = TestOutcome(Verdict.CRASHED, raised(describe(error)), self.live.place(describe(error)))
        return result_of(exercise.name, exercise.tests, dict.fromkeys(exercise.tests, outcome)), coverage

    def _run(self, exercise: RecordedExercise, coverage: Coverage) -> ExerciseResult:
        failed: dict[RecordedTest, TestOutcome] = {}
        failures = []
        for test in exercise.tests:
            if failure := self._replay(exercise, test, coverage):
                error = failure.outcome and failure.outcome.error
                failed[test] = self._crash(error, exercise) if error else TestOutcome(Verdict.WRONG)
                failures.append((test, failure))
            elif test.source and self.in_full and (outcome := self._run_public(test, coverage)):
                failed[test] = outcome
        result = result_of(exercise.name, exercise.tests, failed)
        if failed:  # tests that were not run must not make a blank answer look begun
            result = replace(result, verdict=next(iter(failed.values())).verdict)
        if result.verdict not in FAILED or not failures or failures[0][0] is not next(iter(failed)):
            return result
        test, failure = failures[0]
        coverage.printed = failure.outcome.printed if failure.outcome else ""
        with suppress(KeyboardInterrupt, NotRecorded, Exception):  # a fault in explaining is not their crash
            result = with_explanation(result, explain(exercise, failure, self._ask))
            if self.in_full:
                home = getattr(self.live.value(exercise.name), "__globals__", {})
                result = with_lines(result, exercise, home, test.mutates)
        return replace(result, message=result.message or _("This check did not pass."))

    def _crash(self, error: Raised, exercise: RecordedExercise) -> TestOutcome:
        """A crash inside an earlier answer that passes is the fault of the line that called it."""
        earlier = self.recording.before(exercise)
        called = {frame[2].partition(".")[0] for frame in error.frames}.difference(exercise.names)
        passed = {n for each in earlier for n in each.names if n in called and self.check(each).passes}
        own = takewhile(lambda frame: frame[2].partition(".")[0] not in passed, error.frames)
        return self.live.crash(replace(error, frames=tuple(own)), exercise.names)

    def _replay(self, exercise: RecordedExercise, test: RecordedTest, coverage: Coverage) -> Failure | None:
        for example in (exercise.examples[step] for step in test.steps):
            if not (outcome := self._ask(example.call)):
                coverage.is_cut_short = True
                continue
            coverage.begun.add(test)
            coverage.printed = coverage.printed or outcome.printed
            if how := fault(outcome, example.reference, example.close, test.mutates):
                is_compared = how != "changed" and not (outcome.error or example.reference.error)
                compared = (outcome.value, example.tolerance) if is_compared else None
                return Failure(example.call, outcome, example, compared, "")
        coverage.finished.update([test] * test.complete)
        return None

    def _run_public(self, test: RecordedTest, coverage: Coverage) -> TestOutcome | None:
        from grader.selfcheck.public import CannotRun, run_test  # packed only if the topic has such tests

        try:
            outcome, printed = run_test(test, self.live)
        except NotRecorded:
            coverage.is_cut_short = True
            return None
        except CannotRun:
            return None
        coverage.begun.add(test)
        coverage.finished.add(test)
        coverage.printed = printed if outcome else coverage.printed or printed
        return outcome

    def _ask(self, call: Call) -> Outcome | None:
        with suppress(NotRecorded):
            return self.live.ask(call)
        return None

    def _implausible(self, exercise: RecordedExercise) -> TestOutcome | None:
        """A fixed answer is secret, so only its kind is recorded, and only plain nonsense is caught."""
        for label, kind in exercise.kinds.items():
            name = label.removesuffix("()")
            if not kind or not (outcome := self._ask(Call(name, None if name == label else ()))):
                continue
            if outcome.error:
                crash = self.live.crash(outcome.error, exercise.names)
                return replace(crash, message=crash.message or raised(outcome.error))
            if family(outcome.value) != kind.replace(PROBABILITY, "number"):
                text = _("{name} is {kind}, which is not the kind of value that is asked for.")
                return TestOutcome(Verdict.WRONG, text.format(name=label, kind=kind_of(outcome.value)))
            array = numbers(outcome.value)
            if kind == PROBABILITY and array is not None and not -0.01 <= array.real.item() <= 1.01:
                text = _("{name} is {value:g}, and the answer lies between 0 and 1.")
                return TestOutcome(Verdict.WRONG, text.format(name=label, value=array.item()))
        return None


def _stand_in(exercise: RecordedExercise, name: str, /, *args: Any, **kwargs: Any) -> Any:
    if outcome := look_up(exercise.helpers, Call(name, args, kwargs)):
        return deepcopy(outcome.value)
    raise NotRecorded


def family(value: Any) -> str:
    """The kinds of value that `close` tells apart."""
    if (array := numbers(value)) is not None:
        return "numbers" if array.size != 1 else "number"
    return "text" if isinstance(value, str) else "other"


def replay(recording: Recording, names: dict[str, Any], only: str) -> list[ExerciseResult]:
    """The results of the recorded calls alone, for these answers to the exercise `only`."""
    run = Replay(Live(names, recording), in_full=False)
    return [run.check(each).result for each in recording.exercises if each.name == only]
