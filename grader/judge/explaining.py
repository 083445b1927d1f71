"""Add the failing case, a hint and the student's code to a failed exercise's result."""

from dataclasses import replace
from functools import cached_property, partial

from grader.feedback.explain import Explanation
from grader.feedback.final.explain import explain_in_full, usual_calls
from grader.feedback.observation import Hint
from grader.feedback.results import with_explanation
from grader.i18n import _
from grader.judge.answers import Answers
from grader.judge.attempt import Failed, first_failure
from grader.judge.baseline import Baseline, Case
from grader.judge.calls import ask, plain_requests
from grader.judge.client import Endpoint
from grader.judge.guard import Overtime, time_limit
from grader.judge.known import LiveAnswers
from grader.judge.outcomes import outcome_of
from grader.judge.reference import Reference
from grader.judge.shortcuts.ahead import ask_ahead
from grader.loading.source import Source
from grader.results import Evidence, ExerciseResult, Verdict
from grader.scoring.exercises import FAILED, result_of

QUESTIONING = 0.2  # the share of an exercise's time for the further calls that an explanation makes
MAX_CODE = 3000


class Explainer:
    """`guarded` is for a student who can still resubmit: only cases drawn from the seed are ever shown."""

    def __init__(self, baseline: Baseline, reference: Reference, guarded: bool) -> None:
        self._baseline, self._exercise = baseline, baseline.exercise
        self._reference, self._guarded = reference, guarded
        self._own_seconds = self._exercise.seconds + 20 * baseline.seconds

    @cached_property
    def known(self) -> LiveAnswers:
        return LiveAnswers(self._baseline, self._reference, self._drawn if self._guarded else None)

    @cached_property
    def _usual(self) -> list[bytes]:
        return list(plain_requests(usual_calls(self.known)))

    @cached_property
    def _drawn(self) -> list[Case]:
        """The cases in which every call is one that another seed would not make."""
        baseline, drawn = self._baseline, []
        baseline.begin()
        for case in (case for cases in baseline.cases.values() for case in cases if not case.test.inside):
            solution = self._reference.session(self._reference.answers(), self._exercise)
            other = baseline.run(case.item, case.test, solution, baseline.seed + 1)
            requests = {event.request for event in other.student.events}
            if not any(event.request in requests for event in case.run.student.events):
                drawn.append(case)
        return drawn

    def explained(self, result: ExerciseResult, failed: Failed, answers: Answers) -> ExerciseResult:
        if result.verdict not in FAILED:
            return result
        definitions = filter(None, map(answers.source.definition, self._exercise.names))
        result = replace(result, code="\n\n".join(text for _place, text in definitions)[:MAX_CODE])
        if failed.case.test.is_secret and not self._guarded:
            return result
        if not self._guarded:
            return self._told(result, failed, answers)
        result = replace(result, checks=tuple(replace(check, message="") for check in result.checks))
        can_show = failed.case in self._drawn and not (result.helped_by or self._exercise.placed)
        if not (can_show and (fresh := self._afresh(failed))):
            return _withheld(self._told(result, failed, answers))
        shown = result_of(result.name, [], {fresh.case.test: outcome_of(fresh, self._exercise, answers)})
        result = replace(
            result, message=shown.message, hint=shown.hint, cause=shown.cause, evidence=shown.evidence
        )
        return self._told(result, fresh, answers)

    def _afresh(self, failed: Failed) -> Failed | None:
        """The case in a new process, which cannot pass on the inputs of the cases that are kept secret."""
        failed.session.stop()
        failed.session.allow(self._exercise.seconds)
        self._baseline.begin()
        return first_failure(self._baseline, [failed.case], failed.session, self._own_seconds)

    def _told(self, result: ExerciseResult, failed: Failed, answers: Answers) -> ExerciseResult:
        may_call = not (result.message or self._exercise.placed)  # a placed exercise's state must carry on
        result = with_explanation(result, self._explain(failed, may_call))
        if (
            not result.hint
            and result.verdict is not Verdict.TIMED_OUT
            and (name := self._stray(answers.source))
        ):
            text = _(
                "Your function reads `{name}` from outside itself. Should that come from its parameters?"
            )
            result = replace(result, hint=text.format(name=name), cause="general:global")
        return result

    def _stray(self, source: Source) -> str:
        """A variable that the answer reads and the reference does not, unless it is named as a CONSTANT."""
        name, parameters = self._exercise.name, self.known.parameters
        if not parameters:
            return ""
        ours = self._reference.source.variables_read(name, parameters)
        theirs = source.variables_read(name, parameters) - ours
        return min((each for each in theirs if len(each) == 1 or not each.isupper()), default="")

    def _explain(self, failed: Failed, may_call: bool) -> Explanation:
        case, session, known = failed.case, failed.session, self.known

        def compute(endpoint: Endpoint) -> Explanation:
            failure = known.failure(case, failed.failure)
            told = explain_in_full(known, failure, partial(ask, endpoint) if may_call else lambda _call: None)
            if may_call and not failure.example and (name := known.mistake_with_trail(case, failed.failure)):
                return replace(told, hint=Hint(_(known.hints[name]), name))
            return told

        session.allow(self._exercise.seconds * QUESTIONING)
        try:
            with time_limit(self._own_seconds):
                if self._baseline.reuses and failed.failure.is_small and may_call:
                    memo = self._baseline.memo
                    likely = memo.expected(failed.failure) or self._usual
                    return memo.run(failed.failure, ask_ahead(session, likely), compute)
                return compute(session)
        except Overtime:
            session.stop()
            return Explanation(_("This check did not pass."), None, "", Evidence())


def _withheld(result: ExerciseResult) -> ExerciseResult:
    """Nothing that the answer said or raised, either: that could spell out the inputs."""
    return replace(
        result,
        message=_("This check did not pass. Its values are not shown while you can still resubmit."),
        hint=None if result.cause.startswith("general:") else result.hint,
        evidence=None,
    )
