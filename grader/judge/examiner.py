"""One exercise on one seed: from an attempt to a result with its explanation."""

from dataclasses import replace
from functools import cached_property, partial

from grader.feedback.explain import Explanation, explain
from grader.feedback.observation import Hint
from grader.feedback.rulings import FAILED, Ruling, our_fault, result_of, with_explanation
from grader.i18n import _
from grader.judge.attempt import Attempt, first_failure
from grader.judge.calls import ask
from grader.judge.exercises import Test
from grader.judge.guard import Overtime, time_limit
from grader.judge.oracle import Oracle
from grader.judge.reference import Reference
from grader.judge.rehearsal import Case, Rehearsal
from grader.judge.remote import Endpoint
from grader.judge.running import Running
from grader.judge.trial import Finding
from grader.judge.verdicts import rule
from grader.results import Evidence, ExerciseResult, Verdict

QUESTIONING = 0.2  # the share of an exercise's time for the further calls that an explanation makes
MAX_CODE = 3000


class Examiner:
    """`guarded` is for a student who can still resubmit: only cases drawn from the seed are ever shown."""

    def __init__(self, rehearsal: Rehearsal, reference: Reference, guarded: bool) -> None:
        self.rehearsal, self.exercise = rehearsal, rehearsal.exercise
        self._reference, self._guarded = reference, guarded
        self._settings = reference.topic.settings

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.rehearsal, self._reference, self._drawn if self._guarded else None)

    @cached_property
    def _drawn(self) -> list[Case]:
        """The cases in which every call is one that another seed would not make."""
        rehearsal, drawn = self.rehearsal, []
        for case in (case for cases in rehearsal.cases.values() for case in cases):
            other = rehearsal.run(case.item, case.test, self._reference.running(), rehearsal.seed + 1)
            requests = {event.request for event in other.student.events}
            if not any(event.request in requests for event in case.rehearsed.student.events):
                drawn.append(case)
        return drawn

    def result(self, rulings: dict[Test, Ruling]) -> ExerciseResult:
        faults = dict.fromkeys(self.rehearsal.faulty, our_fault())
        return result_of(self.exercise.name, self.exercise.tests, rulings | faults)

    def rulings(self, attempt: Attempt, answer: Running) -> dict[Test, Ruling]:
        return {test: self._ruling(finding, answer) for test, (_case, finding) in attempt.failures.items()}

    def _ruling(self, finding: Finding, answer: Running) -> Ruling:
        if finding.error:
            return rule(finding.error, self.exercise.names, answer, self._settings)
        return Ruling(Verdict.WRONG)

    def explained(self, result: ExerciseResult, attempt: Attempt, answer: Running) -> ExerciseResult:
        """`result`, with the failing case, a hint and the student's code."""
        if result.verdict not in FAILED:
            return result
        case, finding = next(iter(attempt.failures.values()))
        if not self._guarded:
            return self._told(result, case, finding, answer)
        result = replace(result, checks=tuple(replace(check, message="") for check in result.checks))
        if result.helped_by or case not in self._drawn or not (fresh := self._afresh(case, answer)):
            return _withheld(self._told(result, case, finding, answer))
        shown = self.result({case.test: self._ruling(fresh, answer)})
        shown = replace(shown, verdict=result.verdict, score=result.score, checks=result.checks)
        return self._told(shown, case, fresh, answer)

    def _afresh(self, case: Case, answer: Running) -> Finding | None:
        """The case in a new process, which cannot pass on the inputs of the cases that are kept secret."""
        answer.stop()
        answer.allow(self._settings.seconds)
        self.rehearsal.begin()
        failure = first_failure(self.rehearsal, [case], answer, self._own_seconds)
        return failure[1] if failure else None

    @property
    def _own_seconds(self) -> float:
        return self._settings.seconds + 20 * self.rehearsal.seconds

    def _told(self, result: ExerciseResult, case: Case, finding: Finding, answer: Running) -> ExerciseResult:
        told = self._explain(case, finding, answer, quietly=bool(result.message))
        code = "\n\n".join(map(answer.source.definition, self.exercise.names))[:MAX_CODE]
        result = replace(with_explanation(result, told), code=code)
        if not result.hint and result.verdict is not Verdict.TIMED_OUT and (name := self._stray(answer)):
            text = _(
                "Your function reads `{name}` from outside itself. Should that come from its parameters?"
            )
            result = replace(result, hint=text.format(name=name), cause="general:global")
        return result

    def _stray(self, answer: Running) -> str:
        """A variable of the notebook's that the answer reads, and the reference does without. No CONSTANT."""
        name, parameters = self.exercise.name, self.oracle.parameters
        if not parameters:
            return ""
        ours = self._reference.source.variables_read(name, parameters)
        theirs = answer.source.variables_read(name, parameters) - ours
        return min((each for each in theirs if len(each) == 1 or not each.isupper()), default="")

    def _explain(self, case: Case, finding: Finding, answer: Running, quietly: bool) -> Explanation:
        def compute(endpoint: Endpoint) -> Explanation:
            failure = self.oracle.failure(case, finding)
            told = explain(self.oracle, failure, (lambda _call: None) if quietly else partial(ask, endpoint))
            if not (quietly or failure.example) and (name := self.oracle.mistake_with_trail(case, finding)):
                return replace(told, hint=Hint(_(self.oracle.hints[name]), name))
            return told

        answer.allow(self._settings.seconds * QUESTIONING)
        try:
            with time_limit(self._own_seconds):
                if self.rehearsal.repeatable and finding.is_light and not quietly:
                    return self.rehearsal.memo.run(finding, answer, compute)
                return compute(answer)
        except Overtime:
            answer.stop()
            return Explanation(_("This check did not pass."), None, "", Evidence())


def _withheld(result: ExerciseResult) -> ExerciseResult:
    """Nothing that the answer said or raised, either: that could spell out the inputs."""
    return replace(
        result,
        message=_("This check did not pass. Its values are not shown while you can still resubmit."),
        hint=None if result.cause.startswith("general:") else result.hint,
        evidence=None,
    )
