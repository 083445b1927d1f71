"""Put one answer through one exercise's tests."""

from dataclasses import dataclass

from grader.judge.exercises import Test
from grader.judge.guard import Overtime, time_limit
from grader.judge.rehearsal import Case, Rehearsal
from grader.judge.running import Running
from grader.judge.trial import Finding
from grader.sandbox.process import Stopped
from grader.values.outcome import Raised

AFTER_OVERRUN = 0.2  # the share of the time that the remaining tests get, once one has used it all


@dataclass(frozen=True)
class Attempt:
    failures: dict[Test, tuple[Case, Finding]]  # each failed test's first failing case

    @property
    def lost(self) -> float:
        return sum(test.points for test in self.failures)

    @property
    def died(self) -> bool:
        return any(_cause(finding) == "died" for _, finding in self.failures.values())


def attempt(rehearsal: Rehearsal, answer: Running, seconds: float, own_seconds: float) -> Attempt:
    """`seconds` limits the answer's process, and `own_seconds` the judge's."""
    failures: dict[Test, tuple[Case, Finding]] = {}
    overran = False
    rehearsal.begin()
    for test, cases in rehearsal.cases.items():
        if test in rehearsal.faulty:
            continue
        if failure := first_failure(rehearsal, cases, answer, own_seconds + 3 * rehearsal.seconds):
            failures[test] = failure
            if _cause(failure[1]) == "time" and not overran:
                overran, own_seconds = True, own_seconds * AFTER_OVERRUN
                answer.allow(seconds * AFTER_OVERRUN)
    return Attempt(failures)


def first_failure(
    rehearsal: Rehearsal, cases: list[Case], answer: Running, own_seconds: float
) -> tuple[Case, Finding] | None:
    case = cases[0]
    try:
        with time_limit(own_seconds):
            for case in cases:
                if cases[1:2] == [case]:  # most wrong answers have failed by now
                    answer.ask_ahead(rehearsal.lone_calls[case.test])
                if finding := rehearsal.judge(case, answer):
                    if _cause(finding) == "memory":
                        answer.stop()  # it may still hold what it took
                    return case, finding
    except Overtime:
        answer.stop()
        return case, Finding((), None, (), error=Stopped("time"))
    return None


def _cause(finding: Finding) -> str:
    """Which limit it ran into, if any."""
    if isinstance(finding.error, Raised):
        return "memory" if "MemoryError" in finding.error.kinds else ""
    return finding.error.cause if finding.error else ""
