"""Put a student's answers through a recording. Needs numpy alone."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from grader.feedback.explain import explain
from grader.feedback.observation import Call, Example, Failure
from grader.feedback.rulings import FAILED, Ruling, result_of, with_explanation
from grader.i18n import _
from grader.results import ExerciseResult, Verdict
from grader.selfcheck.live import Live
from grader.selfcheck.recording import RecordedExercise, RecordedTest, Recording, look_up
from grader.values.close import kind_of, numbers
from grader.values.outcome import Outcome

UNKNOWN_CALL = "the self-check has no result for this call"


class Answers(Protocol):
    """The student's code: in a live notebook, or loaded from a file."""

    def unready(self, exercise: RecordedExercise) -> Ruling | None:
        """The ruling on an exercise that is missing or has not been begun."""

    def answering(self, stand_ins: Mapping[str, Callable[..., Any]]) -> AbstractContextManager[None]:
        """One try at an exercise, with these functions in the place of the student's."""

    def ask(self, call: Call) -> Outcome | None: ...

    def rule(self, outcome: Outcome | None, exercise: RecordedExercise) -> Ruling:
        """On a call that raised an exception or, with None, was never answered."""


def replay_on(recording: Recording, answers: Answers, only: str | None = None) -> list[ExerciseResult]:
    """The result of every exercise, or of one. The earlier ones are then tried only if it fails."""
    results: dict[str, ExerciseResult] = {}

    def result(position: int) -> ExerciseResult:
        exercise = recording.exercises[position]
        if exercise.name not in results:
            found = _try(exercise, answers, {})
            if found.verdict in FAILED and recording.follow_through:
                earlier = [
                    recording.exercises[i] for i in range(position) if result(i).verdict is not Verdict.PASSED
                ]
                broken = [name for each in earlier for name in each.names if name not in each.kinds]
                found = _follow_through(
                    exercise, answers, [n for n in broken if n not in exercise.names], found
                )
            results[exercise.name] = found
        return results[exercise.name]

    return [result(i) for i, exercise in enumerate(recording.exercises) if only in (None, exercise.name)]


def _follow_through(
    exercise: RecordedExercise, answers: Answers, helpers: list[str], first: ExerciseResult
) -> ExerciseResult:
    """Try again with recorded results in the place of broken helpers, as far as the recording goes."""
    known: dict[str, bool] = {}

    def stand_in(name: str, /, *args: Any, **kwargs: Any) -> Any:
        outcome = look_up(exercise.helpers, Call(name, args, kwargs))
        known[name] = known.get(name, False) or outcome is not None
        if outcome is None:
            raise LookupError(UNKNOWN_CALL)
        return deepcopy(outcome.value)

    again = _try(exercise, answers, {name: partial(stand_in, name) for name in helpers}) if helpers else None
    if not known:
        return first
    if again and again.checks and (again.score or 0) >= (first.score or 0):
        return replace(again, helped_by=tuple(known))
    text = _("This calls {names}, which does not pass yet. Mend that first, then check again.")
    return replace(first, message=text.format(names=", ".join(known)), hint=None, cause="", evidence=None)


def _try(exercise: RecordedExercise, answers: Answers, stand_ins: Mapping[str, Any]) -> ExerciseResult:
    """Steps that the stand-ins cannot answer are passed over. If that is all of them, there are no checks."""
    tests = [test for test in exercise.tests if test.steps]
    with answers.answering(stand_ins):
        if ruling := answers.unready(exercise) or _wrong_kind(exercise, answers):
            return result_of(exercise.name, exercise.tests, dict.fromkeys(exercise.tests, ruling))
        rulings: dict[RecordedTest, Ruling] = {}
        failures, answered = [], False
        for test in tests:
            for example in (exercise.examples[step] for step in test.steps):
                outcome = answers.ask(example.call)
                if outcome and outcome.error and outcome.error.message == UNKNOWN_CALL:
                    continue
                answered = True
                if failure := _failure(test, example, outcome):
                    is_crash = outcome is None or outcome.error
                    rulings[test] = answers.rule(outcome, exercise) if is_crash else Ruling(Verdict.WRONG)
                    failures.append(failure)
                    break
        result = result_of(exercise.name, tests if answered else [], rulings)
        if result.verdict not in FAILED:
            return result
        return with_explanation(result, explain(exercise, failures[0], partial(_ask_known, answers)))


def _ask_known(answers: Answers, call: Call) -> Outcome | None:
    outcome = answers.ask(call)
    return None if outcome and outcome.error and outcome.error.message == UNKNOWN_CALL else outcome


def _failure(test: RecordedTest, example: Example, outcome: Outcome | None) -> Failure | None:
    failure, expected = Failure(example.call, outcome, example, None, ""), example.reference
    if outcome is None:
        return failure
    if outcome.error or expected.error:
        if not (outcome.error and expected.error and expected.error.kinds[0] in outcome.error.kinds):
            return failure
    elif example.close is not None and example.close.mismatch(outcome.value):
        return replace(failure, compared=(outcome.value, example.close))
    return failure if outcome.changed and not (test.mutates or expected.changed) else None


def _wrong_kind(exercise: RecordedExercise, answers: Answers) -> Ruling | None:
    for name, kind in exercise.kinds.items():
        outcome = answers.ask(Call(name, None))
        if outcome is None or outcome.error:
            return answers.rule(outcome, exercise)
        if family(outcome.value) != kind:
            text = _("{name} is {kind}, which is not the kind of value that is asked for.")
            return Ruling(Verdict.WRONG, text.format(name=name, kind=kind_of(outcome.value)))
    return None


def family(value: Any) -> str:
    """The kinds of value that `close` tells apart, which is all that is recorded of a variable."""
    if (array := numbers(value)) is not None:
        return "numbers" if array.size != 1 else "number"
    return "text" if isinstance(value, str) else "other"


def replay(recording: Recording, names: dict[str, Any], only: str | None = None) -> list[ExerciseResult]:
    """For the names of a live notebook."""
    return replay_on(recording, Live(names), only)
