"""A student's answers as they stand in a running notebook."""

import dis
import linecache
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from types import FunctionType
from typing import Any

from grader.feedback.observation import Call
from grader.feedback.rulings import Ruling, crashed, not_begun, not_found
from grader.i18n import _
from grader.results import Place, Verdict
from grader.selfcheck.recording import RecordedExercise
from grader.values.calling import attempt
from grader.values.outcome import Handle, Outcome
from grader.values.wire import WireError, decode, encode


class Live:
    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names

    def unready(self, exercise: RecordedExercise) -> Ruling | None:
        for name in exercise.names:
            if name not in self.names:
                return not_found(name, (other for other in self.names if not other.startswith("_")))
            if name not in exercise.kinds and not callable(self.names[name]):
                text = _("{name} is no longer a function. Run the cell that defines it again.")
                return Ruling(Verdict.NOT_ATTEMPTED, text.format(name=name))
        return not_begun(exercise.names) if all(_is_blank(self.names[n]) for n in exercise.names) else None

    @contextmanager
    def answering(self, stand_ins: Mapping[str, Callable[..., Any]]) -> Iterator[None]:
        own = {name: self.names[name] for name in stand_ins if name in self.names}
        self.names.update(stand_ins)
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        finally:
            for name in stand_ins:
                del self.names[name]
            self.names.update(own)

    def ask(self, call: Call) -> Outcome:
        """The result goes over the wire and back, so that it is what the final grade would see."""
        if call.args is None:
            outcome = Outcome(self.names.get(call.name))
        else:
            outcome = attempt(
                lambda *a, **k: self.names[call.name](*a, **k), *deepcopy((call.args, call.kwargs))
            )
        try:
            return replace(outcome, value=decode(encode(outcome.value, _handle)))
        except WireError:
            return replace(outcome, value=_handle(outcome.value))

    def rule(self, outcome: Outcome | None, exercise: RecordedExercise) -> Ruling:
        assert outcome and outcome.error
        error = outcome.error
        own = {value.__code__.co_filename for value in self.names.values() if self._is_own(value)}
        frames = [(file, line) for file, line, _function in error.frames if file in own]
        place = Place(frames[-1][1], linecache.getline(*frames[-1]).strip()) if frames else None
        return crashed(error, exercise.names, place)

    def _is_own(self, value: Any) -> bool:
        return isinstance(value, FunctionType) and value.__globals__ is self.names


def _handle(value: Any) -> Handle:
    return Handle(0, type(value).__name__)


def _is_blank(value: Any) -> bool:
    """A variable left as it was, or a function that does nothing but end or raise NotImplementedError."""
    if isinstance(value, type):
        methods = [method for method in vars(value).values() if isinstance(method, FunctionType)]
        return bool(methods) and all(map(_is_blank, methods))
    if isinstance(value, FunctionType):
        loads = [
            each for each in dis.get_instructions(value) if "LOAD" in each.opname or "CONST" in each.opname
        ]
        return all(each.argval is None or each.argval == "NotImplementedError" for each in loads)
    return value is None or value is ...
