"""An exercise's cases on one seed, proven with the reference as the student before anyone is judged."""

from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from time import process_time

import pytest

from grader.judge.answers import Answers
from grader.judge.cases import CaseFailure, CaseRun, find_failure, run_case
from grader.judge.client import Endpoint, RpcClient
from grader.judge.collection import authoring_error
from grader.judge.exercises import Exercise, Test, case_id
from grader.judge.fixtures import Stage
from grader.judge.guard import Overtime, time_limit
from grader.judge.reference import Reference
from grader.judge.session import Session
from grader.judge.shortcuts.comparison import is_one_comparison, passes
from grader.judge.shortcuts.reuse import Cached, Memo
from grader.judge.suite import Suite
from grader.values.calling import Printed

EXTRA_SECONDS = 60  # for the reference and the test in one case, beyond the student's own limit
SKIPPED = "is skipped"


@dataclass(frozen=True, eq=False)
class Case:
    item: pytest.Function
    test: Test
    run: CaseRun  # with the reference as the student

    @property
    def size(self) -> int:
        return sum(len(event.request) for event in self.run.student.events)


class Baseline:
    """`solution` takes the student's place. Placed exercises share it, and so must come in order."""

    reference: Endpoint  # what answers for the `reference` fixture

    def __init__(
        self, exercise: Exercise, suite: Suite, reference: Reference, solution: Answers, seed: int, memo: Memo
    ) -> None:
        self.exercise, self.suite, self.seed, self.memo = exercise, suite, seed, memo
        self._reference, self._own = reference, reference.answers()
        self.cases: dict[Test, list[Case]] = {}
        self.faults: dict[str, str] = {}  # by case id
        self.faulty: dict[Test, str] = {}  # the tests that cannot be used, and why
        self.reuses = False
        self.is_repeatable = False  # given the student's replies, its tests always give the same verdicts
        started = process_time()
        while self._prove(solution):
            pass
        self.seconds = process_time() - started
        runs = [case.run for cases in self.cases.values() for case in cases]
        self.is_repeatable = (
            self._own.is_pure(exercise)
            and all(map(suite.only_computes, exercise.tests))
            and not any(run.student.has_written or run.reference.has_written for run in runs)
        )
        if self.is_repeatable:
            for cases in self.cases.values():
                cases.sort(key=lambda case: case.size)
        self.reuses = self.is_repeatable and reference.shortcuts.reuse
        self._comparisons = set(filter(is_one_comparison, exercise.tests if self.reuses else ()))
        if self.reuses:
            self.reference = Cached(self.reference)

    def _prove(self, solution: Answers) -> bool:
        """Run every case. True if that must be done again, with more of the solution loaded."""
        exercise, reference = self.exercise, self._reference
        self.cases, self.faults, self.faulty = {test: [] for test in exercise.tests}, {}, {}
        own = self._begin()
        whole = exercise in reference.needs_whole
        sessions = {secret: reference.session(solution, exercise, secret) for secret in (True, False)}
        for test, secret in exercise.passes:
            self._prove_test(test, sessions[secret], counts=secret == test.is_secret)
        names, asked = solution.names(exercise), own.names | sessions[False].names
        reference.asked[exercise] = asked
        if exercise.placed or exercise.runs_inside:
            return False
        is_doubtful = self.faulty or own.failures or sessions[False].failures
        if asked == names and is_doubtful and not (whole or own.program.is_whole):
            reference.needs_whole.add(exercise)
            return True
        return asked != names and not whole

    def _prove_test(self, test: Test, student: Session, counts: bool) -> None:
        for item in test.cases:
            try:
                with time_limit(self.exercise.seconds + EXTRA_SECONDS, also_asleep=True):
                    run = self.run(item, test, student)
            except Overtime:
                error = TimeoutError("the reference or the test never ends")
                run = CaseRun(RpcClient(student), RpcClient(student), error)
            if not counts:
                continue
            if run.skipped or item.get_closest_marker("xfail"):
                self.faults[case_id(item)] = SKIPPED
            elif run.error:
                why = str(authoring_error(run.error, self.suite.topic.folder, item.path)).removesuffix(": ")
                self.faults[case_id(item)] = f"fails with the reference as the student: {why}"
                self.faulty[test] = f"{case_id(item)} {self.faults[case_id(item)]}"
                return
            else:
                self.cases[test].append(Case(item, test, run))
        if counts and not self.cases[test]:
            self.faulty[test] = f"{case_id(test.cases[0])} {SKIPPED}"

    def begin(self) -> None:
        """Before each attempt: put the tests and the reference back as they were before anyone used them."""
        if not self.is_repeatable:
            self._begin()

    def _begin(self) -> Session:
        self.suite.reset(self.exercise)
        if self.exercise.placed:
            self._own.close()
        self.reference = session = self._reference.session(self._own, self.exercise)
        return session

    def run(self, item: pytest.Function, test: Test, student: Endpoint, seed: int | None = None) -> CaseRun:
        clients = RpcClient(student, test.mutates), RpcClient(self.reference, test.mutates)
        stage = Stage(*clients, self.seed if seed is None else seed, self.exercise.placed)
        with redirect_stdout(Printed()):
            return run_case(partial(self.suite.run, item, test, stage), *clients)

    def judge(self, case: Case, student: Endpoint) -> CaseFailure | None:
        def compute(endpoint: Endpoint) -> CaseFailure | None:
            run = self.run(case.item, case.test, endpoint)
            return find_failure(run, case.run.student, self.exercise.names, self.suite.topic.folder)

        def is_right(request: bytes, reply: bytes) -> bool:
            return case.test in self._comparisons and passes(case.run.student, request, reply)

        return self.memo.run(case, student, compute, is_right) if self.reuses else compute(student)

    def lone_calls(self, cases: list[Case]) -> list[bytes]:
        """The requests that are a whole case. Only those hold nothing that the reference has answered."""
        clients = [case.run.student for case in cases if self.is_repeatable]
        return [client.events[0].request for client in clients if client.is_small and len(client.events) == 1]
