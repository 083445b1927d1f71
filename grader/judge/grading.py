"""Grade one exercise of a submission: on its slice, then on more of the notebook, then with helpers lent."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

from grader.judge.answers import Answers, Extent, InKernel
from grader.judge.attempt import Attempt, attempt
from grader.judge.baseline import Baseline
from grader.judge.exercises import Test
from grader.judge.explaining import Explainer
from grader.judge.extents import may_differ_in_kernel, wider_extent
from grader.judge.lending import Lender
from grader.judge.outcomes import outcome_of, unwritten
from grader.judge.reference import Reference
from grader.loading.program import Step
from grader.results import ExerciseResult, Verdict
from grader.scoring.exercises import TestOutcome, our_fault, result_of
from grader.scoring.follow_through import Helpers, best_attempt, lendable


class ExerciseGrader:
    def __init__(
        self,
        baseline: Baseline,
        reference: Reference,
        lender: Lender,
        guarded: bool,
        earlier: list["ExerciseGrader"],
    ) -> None:
        """`earlier` are the placed exercises whose tests run before this one's, in the same process."""
        self.baseline, self.exercise = baseline, baseline.exercise
        self.explainer = Explainer(baseline, reference, guarded)
        self._reference, self._lender, self._earlier = reference, lender, earlier
        self._interchangeable: dict[str, bool] = {}

    def grade(self, answers: Answers, failed: Mapping[str, Verdict]) -> ExerciseResult:
        """`failed` has the verdicts on the earlier exercises' names that did not pass."""
        exercise = self.exercise
        blank = unwritten(exercise.names, answers.source, self._reference.functions)
        if blank and not exercise.placed:  # it is not run, since even that might pass some test
            demos = self._reference.demos
            may_work = any(answers.source.may_work_though_blank(name, demos) for name in exercise.names)
            if may_work and self._passes_in_kernel(answers, may_differ=True):
                return self.result({})
            return self.result(dict.fromkeys(exercise.tests, blank))
        helpers = self._helpers(answers, failed)
        lent, result, tried = best_attempt(
            partial(self._settled_attempt, answers),
            helpers,
            helped_first=any(failed[name] is Verdict.TIMED_OUT for name in helpers),
            trust_helped=lambda: not self._lender.has_lent_objects,  # those cannot be looked into
        )
        if tried and not any(each.limit for each in tried.values()):
            session = next(iter(tried.values())).session
            may_differ = may_differ_in_kernel(answers, exercise, session, self._reference)
            if self._passes_in_kernel(answers, may_differ):
                return self.result({})
        if blank and not result.score:
            return self.result(dict.fromkeys(exercise.tests, blank))
        result = replace(result, helped_by=lent)
        if not tried:
            return result
        first = next(iter(tried.values()))
        if bool(first.session.job.lent) != bool(lent):  # the other attempt has used its process since
            answers.session(self.exercise, lent=self._lender.lend(lent), keep_state=True)
        return self.explainer.explained(result, first, answers)

    def try_work(self, answers: Answers, lent: Helpers) -> ExerciseResult:
        """This exercise alone, with no explanation."""
        for grader in self._earlier:
            grader._attempt(answers, (), "slice")
        return self._settled_attempt(answers, lent)[0]

    def try_answer(self, answers: Answers, seconds: float, explain: bool) -> ExerciseResult:
        """For the author's own code, which runs in this process."""
        for grader in (*self._earlier, self):
            tried = attempt(
                grader.baseline, partial(self._reference.session, answers, grader.exercise), seconds
            )
        result = self.result(
            {test: outcome_of(failed, self.exercise, answers) for test, failed in tried.items()}
        )
        return (
            self.explainer.explained(result, next(iter(tried.values())), answers)
            if explain and tried
            else result
        )

    def result(self, failed: dict[Test, TestOutcome]) -> ExerciseResult:
        faults = {test: our_fault(why) for test, why in self.baseline.faulty.items()}
        return result_of(self.exercise.name, self.exercise.tests, failed | faults)

    def _settled_attempt(self, answers: Answers, lent: Helpers) -> tuple[ExerciseResult, Attempt]:
        tried = self._widening(answers, lent, "slice")
        outcomes = {
            test: outcome_of(failed, self.exercise, answers, self._fails_for_reference)
            for test, failed in tried.items()
        }
        for test, outcome in outcomes.items():
            if self._reference_fails_too(test, outcome):
                outcomes[test] = our_fault(
                    f"the reference's {self.exercise.name} also fails in the sandbox: "
                    "it may need more seconds or memory_mb, or a file outside data/"
                )
        return self.result(outcomes), tried

    def _widening(self, answers: Answers, lent: Helpers, extent: Extent) -> Attempt:
        """Run more and more of the notebook, until what is left out cannot matter."""
        tried = self._attempt(answers, lent, extent)
        wider = wider_extent(answers, self.exercise, tried, self._reference)
        return self._widening(answers, lent, wider) if wider else tried

    def _attempt(self, answers: Answers, lent: Helpers, extent: Extent) -> Attempt:
        """A process may be killed from outside, so a death has to happen twice to count."""
        stand_ins, answers.latest = self._lender.lend(lent), None
        for _ in range(2):
            tried = attempt(
                self.baseline,
                lambda secret: answers.session(self.exercise, extent=extent, secret=secret, lent=stand_ins),
                own_seconds=3 * self.exercise.seconds + 5,
            )
            if not any(failed.limit == "died" for failed in tried.values()):
                break
        return tried

    def _passes_in_kernel(self, answers: Answers, may_differ: bool) -> bool:
        """We do not know the student's NumPy, so a pass with any release counts."""
        kernels = [InKernel()] * may_differ + list(map(InKernel, answers.source.numpy_releases))
        return any(not self._attempt(answers, (), kernel) for kernel in kernels)

    def _helpers(self, answers: Answers, failed: Mapping[str, Verdict]) -> Helpers:
        if not (failed and self._reference.topic.settings.follow_through):
            return ()
        own, source = self.exercise.names, answers.source

        def hands_over_to(helper: str) -> bool:
            return any(source.hands_over(name, helper) for name in own) or self._is_answered_by(helper)

        called = source.may_call(answers.names(self.exercise))
        called.update(*(each.names for each in self._reference.asked if called.intersection(each.formerly)))
        return tuple(filter(self._lender.can_lend, lendable(failed, called.difference(own), hands_over_to)))

    def _is_answered_by(self, helper: str) -> bool:
        """Whether the reference's `helper` would pass as this exercise, however an answer wraps the call."""
        if helper not in self._interchangeable:
            names, reference = self.exercise.names, self._reference
            self._interchangeable[helper] = (
                len(names) == 1
                and reference.functions >= {helper, *names}
                and self.try_answer(
                    reference.answers({names[0]: reference.value(helper)}), self.exercise.seconds, False
                ).verdict
                is Verdict.PASSED
            )
        return self._interchangeable[helper]

    def _reference_fails_too(self, test: Test, outcome: TestOutcome) -> bool:
        """No student is blamed for what the reference cannot do in the sandbox."""
        if outcome.verdict in (Verdict.NOT_ATTEMPTED, Verdict.GRADER_ERROR) or test not in self._control:
            return False
        return outcome.verdict is not Verdict.WRONG or not self._control[test].failure.error

    def _fails_for_reference(self, step: Step) -> bool:
        """Whether the lesson has this statement, and the reference does without it in the sandbox."""
        self._control  # noqa: B018
        sessions = self._lender.solution().sessions.values()
        failed = (each for session in sessions for each in session.own_failures)
        return any(
            each.statement.form == step.statement.form and each.place.text == step.place.text
            for each in failed
        )

    @cached_property
    def _control(self) -> Attempt:
        """The reference's own attempt in the sandbox."""
        answers = self._lender.solution()
        for grader in self._earlier:
            grader._control  # noqa: B018  (each runs once, in order)
        tried = self._widening(answers, (), self._reference.extent(self.exercise))
        if not self.exercise.placed:
            answers.close()
        return tried
