"""The tests on one seed, proven with the reference in the student's place before anyone is judged by them."""

from dataclasses import dataclass
from functools import partial
from time import process_time

import pytest

from grader.judge import trial
from grader.judge.exercises import Exercise, Test, case_id
from grader.judge.fixtures import Stage
from grader.judge.guard import Overtime, time_limit
from grader.judge.memo import Memo
from grader.judge.reference import Cached, Reference
from grader.judge.remote import Endpoint, Peer
from grader.judge.suite import Suite, authoring_error
from grader.judge.trial import Finding, Trial

MAX_SECONDS = 60  # for the reference and the tests of one exercise, beyond the student's own limit


@dataclass(frozen=True, eq=False)
class Case:
    item: pytest.Function
    test: Test
    rehearsed: Trial

    @property
    def size(self) -> int:
        return sum(len(event.request) for event in self.rehearsed.student.events)


class Rehearsal:
    """One exercise's cases, with what the reference does in each."""

    def __init__(self, exercise: Exercise, suite: Suite, reference: Reference, seed: int, memo: Memo) -> None:
        self.exercise, self.suite, self.seed, self.memo = exercise, suite, seed, memo
        self.cases: dict[Test, list[Case]] = {test: [] for test in exercise.tests}
        self.faults: dict[str, str] = {}  # by case id
        self.faulty: set[Test] = set()
        self._running, stand_in = reference.running(), reference.running()
        self.reference: Endpoint = self._running
        started = process_time()
        for running in (self._running, stand_in):
            running.begin(exercise.names)
        for test in exercise.tests:
            self._rehearse(test, stand_in)
        self.seconds = process_time() - started
        self.names = stand_in.names
        self.repeatable = self._running.stateless and stand_in.stateless and not suite.reads_clock
        if self.repeatable:
            self.reference = Cached(self._running)
            for cases in self.cases.values():
                cases.sort(key=lambda case: case.size)
        self.lone_calls = {test: self._lone_calls(cases[1:]) for test, cases in self.cases.items()}

    def _lone_calls(self, cases: list[Case]) -> list[bytes]:
        """The requests that are a whole case. Only those hold nothing that the reference has answered."""
        peers = [case.rehearsed.student for case in cases if self.repeatable]
        return [peer.events[0].request for peer in peers if peer.is_light and len(peer.events) == 1]

    def _rehearse(self, test: Test, stand_in: Endpoint) -> None:
        folder = self.suite.topic.folder
        for item in test.cases:
            try:
                with time_limit(self.suite.topic.settings.seconds + MAX_SECONDS):
                    rehearsed = self.run(item, test, stand_in)
            except Overtime:
                rehearsed = Trial(Peer(stand_in), TimeoutError("the reference or the test never ends"), None)
            if rehearsed.skipped or item.get_closest_marker("xfail"):
                self.faults[case_id(item)] = "is skipped"
            elif rehearsed.error:
                why = str(authoring_error(rehearsed.error, folder, item.path)).removesuffix(": ")
                self.faults[case_id(item)] = f"fails with the reference as the student: {why}"
                self.faulty.add(test)
                return
            else:
                self.cases[test].append(Case(item, test, rehearsed))
        if not self.cases[test]:
            self.faulty.add(test)

    def run(self, item: pytest.Function, test: Test, student: Endpoint, seed: int | None = None) -> Trial:
        peers = Peer(student, test.mutates), Peer(self.reference, test.mutates)
        stage = Stage(*peers, self.seed if seed is None else seed)
        return trial.run(partial(self.suite.run, item, stage), stage)

    def begin(self) -> None:
        """Before a student is put through the exercise."""
        if not self.repeatable:
            self._running.begin(self._running.names)

    def judge(self, case: Case, student: Endpoint) -> Finding | None:
        def compute(endpoint: Endpoint) -> Finding | None:
            ran = self.run(case.item, case.test, endpoint)
            return trial.find_fault(ran, case.rehearsed, self.exercise.names, self.suite.topic.folder)

        return self.memo.run(case, student, compute) if self.repeatable else compute(student)
