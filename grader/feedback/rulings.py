"""From a ruling on each test to an exercise's result, in the final grade and the self-check alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from grader.feedback.explain import Explanation, misspelt
from grader.feedback.observation import Hint
from grader.i18n import _
from grader.results import Check, Evidence, ExerciseResult, Place, Verdict
from grader.values.outcome import Raised

FAILED = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIMED_OUT)  # the verdicts that get an explanation


class Scored(Protocol):
    """A test, as far as its result needs to know it."""

    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def points(self) -> float: ...

    @property
    def hidden(self) -> bool: ...


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    message: str = ""  # empty where the failing case tells the story
    place: Place | None = None
    hint: Hint | None = None


def not_begun(names: Iterable[str]) -> Ruling:
    text = _("{name} is not written yet: it is empty, or it still raises NotImplementedError.")
    return Ruling(Verdict.NOT_ATTEMPTED, text.format(name=", ".join(names)))


def not_found(name: str, defined: Iterable[str]) -> Ruling:
    text = _("We found no {name} in your file.").format(name=name)
    return Ruling(Verdict.NOT_ATTEMPTED, text, hint=misspelt(name, defined))


def our_fault() -> Ruling:
    text = _("The grader failed here. It is not your fault, and costs you nothing.")
    return Ruling(Verdict.GRADER_ERROR, text)


def crashed(error: Raised, names: Sequence[str], place: Place | None) -> Ruling:
    """An exception from the student's code. The stub's own is not a crash."""
    function = error.frames[-1][2] if error.frames else ""
    if error.kinds[0] == "NotImplementedError" and function.partition(".")[0] in names:
        return not_begun([function])
    return Ruling(Verdict.CRASHED, place=place)


def result_of(name: str, tests: Sequence[Scored], rulings: Mapping[Any, Ruling]) -> ExerciseResult:
    """`rulings` are on the tests that failed. The first of them speaks for the exercise."""
    passed, checks = Ruling(Verdict.PASSED), []
    for test in tests:
        ruling = rulings.get(test, passed)
        checks.append(
            Check(_(test.title), test.points, ruling.verdict, ruling.message, test.name, test.hidden)
        )
    is_ours = any(check.verdict is Verdict.GRADER_ERROR for check in checks)
    score = round(sum(check.points for check in checks if check.verdict is Verdict.PASSED), 6)
    first = our_fault() if is_ours else next(iter(rulings.values()), passed)
    return ExerciseResult(
        name,
        Verdict.CRASHED if score and first.verdict is Verdict.NOT_ATTEMPTED else first.verdict,
        None if is_ours else float(score),
        float(round(sum(check.points for check in checks), 6)),
        first.message,
        first.hint.text if first.hint else None,
        first.hint.cause if first.hint else "",
        checks=tuple(checks),
        evidence=Evidence(place=first.place) if first.place else None,
    )


def with_explanation(result: ExerciseResult, told: Explanation) -> ExerciseResult:
    place = result.evidence.place if result.evidence else None
    if result.message:  # the ruling has said what matters, and only the call is added
        evidence = Evidence(told.evidence.call, told.evidence.arguments, place=place)
        return replace(result, behaviour=result.verdict.value, evidence=evidence)
    return replace(
        result,
        message=told.message,
        hint=told.hint.text if told.hint else None,
        cause=told.hint.cause if told.hint else "",
        behaviour=told.behaviour,
        evidence=replace(told.evidence, place=place),
    )
