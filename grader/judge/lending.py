"""Lend the reference's answers to a student's code, for follow-through.

They are called with hostile arguments, so they too run in the sandbox, in a process of their own.
"""

from functools import partial
from typing import Any

from grader.judge.answers import Answers
from grader.judge.calls import inert
from grader.judge.client import Endpoint, RpcClient
from grader.judge.exercises import Exercise
from grader.judge.proxy import Proxy
from grader.judge.reference import Reference
from grader.judge.shortcuts.reuse import Cached
from grader.sandbox.sandbox import Sandbox
from grader.scoring.follow_through import Helpers
from grader.values.outcome import Handle


class Lender:
    def __init__(self, reference: Reference, sandbox: Sandbox) -> None:
        self._reference, self._sandbox = reference, sandbox
        self._answers: dict[Exercise | None, Answers] = {}
        self._endpoints: dict[Exercise, Endpoint] = {}
        self._can_lend: dict[str, bool] = {}
        self.has_lent_objects = False  # since `lend` was last called with any names

    def close(self) -> None:
        for answers in self._answers.values():
            answers.close()

    def solution(self, exercise: Exercise | None = None) -> Answers:
        """The solution in the sandbox: a copy for each exercise that is lent, and one to try tests on."""
        if exercise not in self._answers:
            self._answers[exercise] = self._reference.sandboxed(self._sandbox)
        return self._answers[exercise]

    def lend(self, names: Helpers) -> dict[str, Any]:
        """Begin an attempt with these names lent. What an earlier attempt did to them is forgotten."""
        self.has_lent_objects &= not names
        for exercise in set(map(self._exercise, names)):
            session = self._reference.session(self.solution(exercise), exercise)
            if not (self._reference.shortcuts.reuse and self.solution(exercise).is_pure(exercise)):
                self._endpoints[exercise] = session
            self._endpoints.setdefault(exercise, Cached(session))
        lent = {name: self._stand_in(name) for name in names}
        return lent | {old: lent[name] for name in names for old in self._exercise(name).formerly}

    def can_lend(self, name: str) -> bool:
        """Functions and data can cross to a student's process. An object, such as a plot's axes, cannot."""
        if name not in self._can_lend:
            self._can_lend[name] = name in self._reference.functions or self._is_data(name)
        return self._can_lend[name]

    def _is_data(self, name: str) -> bool:
        exercise = self._exercise(name)
        session = self._reference.session(self.solution(exercise), exercise)
        return not isinstance(RpcClient(session).get(name), Proxy)

    def _stand_in(self, name: str) -> Any:
        value = RpcClient(self._endpoint(name)).get(name)
        return partial(self._relay, name, value._handle) if isinstance(value, Proxy) else value

    def _relay(self, name: str, handle: Handle, /, *args: Any, **kwargs: Any) -> Any:
        value = Proxy(RpcClient(self._endpoint(name)), handle, name)(*args, **kwargs)
        self.has_lent_objects |= inert(value) is not value
        return value

    def _endpoint(self, name: str) -> Endpoint:
        return self._endpoints[self._exercise(name)]

    def _exercise(self, name: str) -> Exercise:
        return next(exercise for exercise in self._reference.asked if name in exercise.names)
