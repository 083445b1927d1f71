"""Answer requests about one loaded program.

The same class serves the student's code in the sandbox and the reference in the judge, so both are
called in exactly the same way. A request is `(operation, *operands)`, and the reply is an `Outcome`.
Objects that are not data stay here, behind handles: a name or a positive number. A negative number is a
function of the asker's, which is called back.
"""

import builtins
import marshal
import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.polynomial import Polynomial

from grader.loading.workspace import Workspace
from grader.sandbox.figures import drawn_by
from grader.sandbox.forbid import Forbidden
from grader.values.calling import attempt, describe
from grader.values.exceptions import rebuild
from grader.values.outcome import Handle, Outcome
from grader.values.wire import WireError, decode, encode

Exchange = Callable[[bytes], bytes]

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor")
COMPARISONS = ("eq", "lt", "le", "gt", "ge")
PROTOCOLS = (
    *("len", "iter", "next", "reversed", "str", "bool", "hash", "abs", "neg"),
    *("getitem", "setitem", "delitem", "contains"),
)


def _is_exception(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, Exception)


class Servant:
    def __init__(self, call_back: Exchange, given: Mapping[str, Any] | None = None) -> None:
        self.call_back = call_back
        self.given = given or {}  # stand-ins that need not cross the wire
        self.workspace = Workspace()
        self.stand_ins: dict[str, Any] = {}
        self.objects: list[Any] = []
        self.forbidden = Forbidden(())

    def serve(self, request: bytes) -> bytes:
        operation, *operands = decode(request, self._resolve)
        outcome = getattr(self, f"do_{operation}")(*operands)
        if use := self.forbidden.used():
            outcome = Outcome(error=use)
        try:
            return encode(outcome, self._export)
        except Exception as error:
            kinds = ("UnsendableResult", "Exception") if isinstance(error, WireError) else None
            raised = describe(error)
            return encode(replace(outcome, value=None, error=replace(raised, kinds=kinds or raised.kinds)))

    def do_begin(self, stand_ins: dict[str, Any], forbid: tuple[str, ...]) -> Outcome:
        """Start an empty program, in which `stand_ins` take the place of whatever has their names."""
        self.workspace, self.stand_ins, self.objects = Workspace(), {**self.given, **stand_ins}, []
        if forbid != self.forbidden.names:
            self.forbidden = Forbidden(forbid)
        self.workspace.names.update(self.forbidden.shadows() | self.stand_ins)
        return Outcome()

    def do_run(self, steps: list[bytes]) -> Outcome:
        """Run statements, and say how each one failed, if it did."""
        errors = []
        for step in steps:
            error = attempt(partial(self.workspace.run, marshal.loads(step)), (), {}).error
            errors.append(self.forbidden.used() or error)
            self.workspace.names.update(self.stand_ins)
        return Outcome(errors)

    def do_finish(self, functions: list[str]) -> Outcome:
        """End the loading, and say which of `functions` are there."""
        self.workspace.finish(functions)
        self.workspace.names.update(self.stand_ins)
        return Outcome([name for name in functions if self._is_function(name)])

    def do_get(self, name: str) -> Outcome:
        if name not in self.workspace.names:
            return Outcome(error=describe(NameError(f"name {name!r} is not defined")))
        value = self.workspace.names[name]
        if _is_exception(value):
            return Outcome(Handle(name, " ".join(["exception", *(k.__name__ for k in value.__mro__[:-2])])))
        return Outcome(Handle(name, "function") if self._is_function(name) else value)

    def do_call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        return attempt(function, args, kwargs)

    def do_call_in_place(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        """Also send back the arguments as the call left them."""
        outcome = attempt(function, args, kwargs)
        return replace(outcome, value=(outcome.value, args, kwargs))

    def do_plot(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        return attempt(drawn_by(function), args, kwargs)

    def do_each(self, requests: list[bytes]) -> Outcome:
        return Outcome(list(map(self.serve, requests)))

    def do_apply(self, name: str, operands: tuple[Any, ...]) -> Outcome:
        function = getattr(builtins, name, None) or getattr(operator, f"__{name}__")
        return attempt(lambda: function(*operands), (), {})

    def _is_function(self, name: str) -> bool:
        value = self.workspace.names.get(name)
        return callable(value) and not _is_exception(value) and not isinstance(value, Polynomial)

    def _export(self, value: Any) -> Handle:
        self.objects.append(value)
        return Handle(len(self.objects), type(value).__name__)

    def _resolve(self, handle: Handle) -> Any:
        if isinstance(handle.key, str):
            return self.workspace.names.get(handle.key)
        if handle.key > 0:
            return self.objects[handle.key - 1]

        def function(*args: Any, **kwargs: Any) -> Any:
            outcome = decode(self.call_back(encode((handle.key, args, kwargs), self._export)), self._resolve)
            if outcome.error:
                raise rebuild(outcome.error)
            return outcome.value

        return function
