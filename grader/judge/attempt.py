"""Put one answer through one exercise's tests."""

from collections.abc import Callable
from dataclasses import dataclass

from grader.judge.baseline import Baseline, Case
from grader.judge.cases import CaseFailure
from grader.judge.client import Endpoint
from grader.judge.exercises import Test
from grader.judge.guard import Overtime, time_limit
from grader.judge.session import Session
from grader.judge.shortcuts.ahead import ask_ahead
from grader.sandbox.process import Stopped
from grader.values.outcome import Raised

AFTER_OVERRUN = 0.2  # the share of the time that the remaining tests get, once one has used it all


@dataclass(frozen=True)
class Failed:
    """A test's first failing case."""

    case: Case
    failure: CaseFailure
    session: Session

    @property
    def limit(self) -> str:
        """Which limit it ran into, if any."""
        error = self.failure.error
        if isinstance(error, Raised):
            return "memory" if "MemoryError" in error.kinds else ""
        return error.cause if error else ""


Attempt = dict[Test, Failed]


def attempt(baseline: Baseline, session_for: Callable[[bool], Session], own_seconds: float) -> Attempt:
    """`session_for(secret)` gives the answer's process. `own_seconds` limits the judge's work on a test."""
    failures: Attempt = {}
    sessions: dict[bool, Session] = {}
    has_overrun = False
    baseline.begin()
    for test, secret in baseline.exercise.passes:
        if test in baseline.faulty:
            continue
        session = sessions[secret] = sessions.get(secret) or session_for(secret)
        failed = first_failure(baseline, baseline.cases[test], session, own_seconds + 3 * baseline.seconds)
        if failed and secret == test.is_secret:
            failures[test] = failed
            if failed.limit == "time" and not has_overrun:
                has_overrun, own_seconds = True, own_seconds * AFTER_OVERRUN
                session.allow(session.job.seconds * AFTER_OVERRUN)
    return failures


def first_failure(
    baseline: Baseline, cases: list[Case], session: Session, own_seconds: float
) -> Failed | None:
    case = cases[0]
    endpoint: Endpoint = session
    try:
        with time_limit(own_seconds):
            for number, case in enumerate(cases):
                if number == 1:  # most wrong answers have failed by now
                    endpoint = ask_ahead(session, baseline.lone_calls(cases[1:]))
                if failure := baseline.judge(case, endpoint):
                    failed = Failed(case, failure, session)
                    if failed.limit == "memory":
                        session.stop()  # it may still hold what it took
                    return failed
    except Overtime:
        session.stop()
        return Failed(case, CaseFailure((), None, (), error=Stopped("time")), session)
    return None
