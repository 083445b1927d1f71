"""What the reference, the mistakes and the other right answers do, worked out once and when first asked."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from grader.course.catalogue import Answer
from grader.feedback.diagnosis import SMALLEST
from grader.feedback.observation import Call, Example, Failure
from grader.judge.answers import Answers
from grader.judge.baseline import Baseline, Case
from grader.judge.calls import ask, call_of, calls_back, inert
from grader.judge.cases import CaseFailure
from grader.judge.client import Event
from grader.judge.proxy import Proxy
from grader.judge.reference import Reference
from grader.judge.session import Session
from grader.values.close import close
from grader.values.outcome import Handle, Outcome

MAX_BEFORE = 6  # earlier calls that are shown with a failure on an object


class LiveAnswers:
    """The judge's KnownAnswers. With `only`, it knows of no other cases, and invents no calls of its own."""

    def __init__(self, baseline: Baseline, reference: Reference, only: Sequence[Case] | None = None) -> None:
        self.name = baseline.exercise.name
        self.baseline = baseline
        self._reference, self._only = reference, only
        catalogue = baseline.suite.catalogue
        self._mistakes = {answer.name: answer for answer in catalogue.mistakes if answer.of == self.name}
        self._alternatives = [answer for answer in catalogue.alternatives if answer.of == self.name]
        self._pictures = [answer for answer in catalogue.pictures if answer.of == self.name and only is None]
        self.hints = {name: answer.hint for name, answer in self._mistakes.items()}
        self._answers: dict[Answer, Answers] = {}
        self._outcomes: WeakKeyDictionary[Call, dict[str | None, Outcome | None]] = WeakKeyDictionary()
        self._trails: dict[tuple[str, Case], CaseFailure | None] = {}

    @cached_property
    def parameters(self) -> Sequence[str]:
        return self._parameters_of(self.name)

    def _parameters_of(self, label: str) -> Sequence[str]:
        """The reference's names, for a function, a class, or a method such as "Model(…).fit"."""
        name, *methods = label.replace("(…)", "").split(".")
        with suppress(AttributeError, TypeError, ValueError):
            value = self._reference.value(name)
            names = inspect.signature(getattr(value, methods[-1]) if methods else value).parameters
            return tuple(name for name in names if name != "self")
        return ()

    @cached_property
    def picture(self) -> Any:
        return self._pictures[0].code() if self._pictures else None

    @cached_property
    def by_case(self) -> dict[Case, list[Example | None]]:
        """Each case's calls; None for one that cannot be made again on its own."""
        cases = [case for cases in self.baseline.cases.values() for case in cases]
        return {
            case: [_example(event, case.run.student.functions) for event in case.run.student.events]
            for case in sorted(cases if self._only is None else self._only, key=lambda case: case.size)
        }

    @cached_property
    def examples(self) -> Sequence[Example]:
        found = (each for examples in self.by_case.values() for each in examples)
        own = [each for each in found if each and each.call.name == self.name]
        cheap = [each for each in own if not calls_back(each.call)]
        return cheap if len(cheap) >= SMALLEST else own

    def failure(self, case: Case, failed: CaseFailure) -> Failure:
        event = failed.event
        if event is None:
            return Failure(None, None, None, None, failed.message)
        call, alone = call_of(event, failed.functions)
        proven = zip(case.run.student.events, self.by_case.get(case, ()), strict=False)
        example = next((example for other, example in proven if other.request == event.request), None)
        if not example and alone and event.close:  # the student's own results led the test to this call
            example = Example(call, Outcome(event.close.expected), event.close)
        compared = failed.compared and (inert(failed.compared[0]), failed.compared[1])
        earlier = () if alone else failed.events[: failed.events.index(event)][-2 * MAX_BEFORE :]
        calls = (call_of(each, failed.functions)[0] for each in earlier)
        before = tuple(each for each in calls if each.args is not None)[-MAX_BEFORE:]
        others = {each.name for each in (*before, call)} - {self.name}
        parameters = {name: self._parameters_of(name) for name in others}
        call = example.call if example else call
        return Failure(call, inert(event.outcome), example, compared, failed.message, before, parameters)

    def mistake(self, name: str, call: Call) -> Outcome | None:
        known = self._outcomes.setdefault(call, {})
        if name not in known:
            known[name] = None  # and so it stays, should the call never end
            known[name] = self._ask(self._mistakes[name], call)
        return known[name]

    def reference(self, call: Call) -> Outcome | None:
        known = self._outcomes.setdefault(call, {})
        if None not in known:
            known[None] = None
            outcome = ask(self.baseline.reference, call) if self._only is None else None
            others = (self._ask(answer, call) for answer in self._alternatives)
            if outcome and all(other and _agree(other, outcome, rtol=1e-3) for other in others):
                known[None] = outcome
        return known[None]

    def mistake_with_trail(self, case: Case, failed: CaseFailure) -> str | None:
        """For objects, whose calls cannot be made singly: the mistake that goes through the case alike."""
        mine = [inert(event.outcome) for event in failed.events]
        for name, answer in self._mistakes.items():
            if (name, case) not in self._trails:
                self.baseline.begin()
                self._trails[name, case] = self.baseline.judge(case, self._endpoint(answer))
            theirs = [inert(event.outcome) for event in getattr(self._trails[name, case], "events", ())]
            if mine and len(mine) == len(theirs) and all(map(_agree, mine, theirs)):
                return name
        return None

    def _endpoint(self, answer: Answer) -> Session:
        if answer not in self._answers:
            self._answers[answer] = self._reference.answering(self.name, answer.code)
        return self._reference.session(self._answers[answer], self.baseline.exercise)

    def _ask(self, answer: Answer, call: Call) -> Outcome | None:
        with suppress(Exception):
            return ask(self._endpoint(answer), call)
        return None


def _example(event: Event, functions: Sequence[Callable[..., Any]]) -> Example | None:
    call, alone = call_of(event, functions)
    outcome = event.outcome
    if not alone or outcome is None or isinstance(outcome.value, Proxy):
        return None
    return Example(call, inert(outcome), event.close)


def _agree(one: Outcome | None, other: Outcome | None, rtol: float = 1e-6) -> bool:
    if not (one and other):
        return False
    if one.error or other.error:
        return bool(one.error and other.error and one.error.message == other.error.message)
    if isinstance(one.value, Handle) and isinstance(other.value, Handle):
        return True
    return close(other.value, rtol=rtol).mismatch(one.value) is None
