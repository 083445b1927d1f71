"""Take one submission through all of a topic's exercises, in the sandbox."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from grader.feedback.rulings import our_fault
from grader.judge.attempt import Attempt, attempt
from grader.judge.calls import inert
from grader.judge.examiner import Examiner
from grader.judge.exercises import Test
from grader.judge.reference import Cached, Reference
from grader.judge.remote import Endpoint, Peer, Remote
from grader.judge.running import Running
from grader.judge.verdicts import left_out, unwritten
from grader.loading.program import Program
from grader.loading.slicing.outline import package
from grader.loading.source import Source
from grader.results import ExerciseResult, Verdict
from grader.sandbox.process import Process
from grader.sandbox.sandbox import Sandbox
from grader.values.outcome import Handle

Helpers = tuple[str, ...]  # the earlier exercises that the reference answers in the student's place


def sandboxed(source: Source, files: Mapping[str, bytes], reference: Reference, sandbox: Sandbox) -> Running:
    """A student's code, to be run under the topic's limits."""
    settings = reference.topic.settings

    def start(program: Program) -> Process:
        return sandbox.start(files, program.modules)

    return Running(source, start, reference.functions, settings.seconds, settings.forbid)


class Marker:
    def __init__(self, examiners: Sequence[Examiner], reference: Reference, sandbox: Sandbox) -> None:
        self.examiners, self.reference, self.sandbox = examiners, reference, sandbox
        self.settings = reference.topic.settings
        self.names = frozenset().union(*(examiner.rehearsal.names for examiner in examiners))
        self._helper = self._sandboxed_reference()
        self._helper_replies = Cached(self._helper)
        self._controls: dict[Examiner, Attempt] = {}
        self._lent_objects = False  # the reference's objects can be called, but not looked into

    def close(self) -> None:
        self._helper.stop()

    def mark(
        self, source: Source, files: Mapping[str, bytes]
    ) -> tuple[list[ExerciseResult], tuple[str, ...]]:
        """Each exercise's result, and notes on the statements that were left out."""
        answer = sandboxed(source, files, self.reference, self.sandbox)
        results: list[ExerciseResult] = []
        failed: dict[str, Verdict] = {}
        try:
            for examiner in self.examiners:
                results.append(self._mark(examiner, answer, failed))
                if results[-1].verdict is not Verdict.PASSED:
                    failed |= dict.fromkeys(examiner.exercise.names, results[-1].verdict)
        finally:
            answer.stop()
        return results, left_out(answer)

    def _mark(self, examiner: Examiner, answer: Running, failed: Mapping[str, Verdict]) -> ExerciseResult:
        exercise, own = examiner.exercise, examiner.rehearsal.names
        names = self.names if answer.program(self.names).stateless else own  # then one process serves for all
        program = answer.program(names)
        if ruling := unwritten(exercise.names, program, answer):
            return examiner.result(dict.fromkeys(exercise.tests, ruling))
        attempts: dict[Helpers, Attempt] = {}
        self._lent_objects = False
        for last in self._ways(examiner, program, failed):
            attempts[last] = self._attempt(examiner, answer, names, last)
            if not attempts[last].failures:
                return replace(examiner.result({}), helped_by=last)
        # On a tie the helped attempt shows the exercise's own mistake, unless a lent object tripped it.
        best = min(
            attempts, key=lambda helpers: (attempts[helpers].lost, bool(helpers) == self._lent_objects)
        )
        if best != last:
            answer.begin(names, self._stand_ins(best))
        rulings = examiner.rulings(attempts[best], answer)
        for test, ruling in rulings.items():
            if self._is_ours(examiner, test, ruling.verdict):
                rulings[test] = our_fault()
        result = replace(examiner.result(rulings), helped_by=best)
        return examiner.explained(result, attempts[best], answer)

    def _ways(self, examiner: Examiner, program: Program, failed: Mapping[str, Verdict]) -> list[Helpers]:
        """Try it as it is, then with its failed helpers replaced. An endless one is not waited for twice."""
        own, asked = examiner.exercise.names, examiner.rehearsal.names  # its tests may call other answers
        reached = asked.union(*(program.uses[name] for name in asked))
        helpers = tuple(name for name in failed if name in reached and name not in own)
        if not (helpers and self.settings.follow_through):
            return [()]
        return [helpers, ()] if any(failed[name] is Verdict.TIMED_OUT for name in helpers) else [(), helpers]

    def _attempt(
        self, examiner: Examiner, answer: Running, names: frozenset[str], helpers: Helpers = ()
    ) -> Attempt:
        """A process may die by another's hand, so a death has to happen twice to count."""
        seconds, replaced = self.settings.seconds, self._stand_ins(helpers)
        for _ in range(2):
            answer.begin(names, replaced)
            tried = attempt(examiner.rehearsal, answer, seconds, own_seconds=3 * seconds + 5)
            if not tried.died:
                break
        return tried

    def _is_ours(self, examiner: Examiner, test: Test, verdict: Verdict) -> bool:
        """What the reference cannot do in the sandbox, no student is blamed for."""
        failure = self._control(examiner).failures.get(test)
        if failure is None or verdict is Verdict.NOT_ATTEMPTED:
            return False
        return verdict is not Verdict.WRONG or not failure[1].error  # its limits excuse no wrong result

    def _control(self, examiner: Examiner) -> Attempt:
        """The reference's own attempt in the sandbox."""
        if examiner not in self._controls:
            control = self._sandboxed_reference()
            try:
                self._controls[examiner] = self._attempt(examiner, control, examiner.rehearsal.names)
            finally:
                control.stop()
        return self._controls[examiner]

    def _stand_ins(self, names: Helpers) -> dict[str, Any]:
        """The reference's answers. They are called with hostile arguments, so they too run in the sandbox."""
        if not names:
            return {}
        if not self._helper.stateless or self._helper.lost:
            self._helper.stop()
            self._helper = self._sandboxed_reference()
            self._helper_replies = Cached(self._helper)
        self._helper.begin(self.names)
        helper: Endpoint = self._helper_replies if self._helper.stateless else self._helper
        found = {name: Peer(helper).get(name) for name in names}
        return {
            name: partial(self._relay, helper, name, value._handle) if isinstance(value, Remote) else value
            for name, value in found.items()
        }

    def _relay(self, helper: Endpoint, name: str, handle: Handle, /, *args: Any, **kwargs: Any) -> Any:
        value = Remote(Peer(helper), handle, name)(*args, **kwargs)
        self._lent_objects |= inert(value) is not value
        return value

    def _sandboxed_reference(self) -> Running:
        def start(program: Program) -> Process:
            needed = {f"{package(module)}.py" for module in program.modules}
            imported = {name: code for name, code in self.reference.helpers.items() if name in needed}
            return self.sandbox.start(imported, program.modules)

        return Running(self.reference.source, start, self.reference.functions, self.settings.seconds)
