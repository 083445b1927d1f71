"""Answer the judge's requests about one loaded program.

The same class serves the student's code in the sandbox and the reference in the judge, so both are
called in exactly the same way. A request is `(operation, *operands)`, and the reply is an `Outcome`.
Objects that are not data stay here, behind handles: a name or a positive number. A negative number is a
function of the judge's, which is called back.
"""

import builtins
import marshal
import operator
import os
import pickle
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.polynomial import Polynomial

from grader.loading.workspace import Workspace
from grader.sandbox.forbid import Forbidden
from grader.sandbox.inside import run_test
from grader.sandbox.obstacles import describe
from grader.values.calling import attempt
from grader.values.changes import IMMUTABLE, apply_changes
from grader.values.exceptions import rebuild
from grader.values.figures import drawn_by
from grader.values.objects import contents, library_class
from grader.values.outcome import Handle, Outcome, Pickled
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


def _attempt(function: Any, args: tuple[Any, ...] = (), kwargs: Mapping[str, Any] | None = None) -> Outcome:
    return attempt(function, args, kwargs or {}, describe)


class RpcServer:
    def __init__(
        self, call_back: Exchange, given: Mapping[str, Any] | None = None, folders: tuple[str, ...] = ()
    ) -> None:
        """`given` are stand-ins that need not cross the wire. `folders` hold the program's own modules."""
        self.call_back = call_back
        self._given, self._folders = given or {}, folders or (os.getcwd(),)
        self._overwritten: dict[str, list[tuple[dict[str, Any], Any]]] = {}  # by a test, for one case
        self._forbidden = Forbidden(())
        self.do_begin({}, (), None)

    def serve(self, request: bytes) -> bytes:
        operation, *operands = decode(request, self._resolve)
        outcome = getattr(self, f"do_{operation}")(*operands)
        if use := self._forbidden.used():
            outcome = Outcome(error=use)
        if operation in ("get", "apply", "method", "set"):
            is_store = operation == "set" or operands[0] in ("setattr", "setitem")
            value = operands[1][-1] if is_store and operands[1] else outcome.value
            if not isinstance(value, IMMUTABLE):
                self._copied[request] = value
        try:
            return encode(outcome, self._export)
        except Exception as error:
            kinds = ("UnsendableResult", "Exception") if isinstance(error, WireError) else None
            raised = describe(error)
            return encode(replace(outcome, value=None, error=replace(raised, kinds=kinds or raised.kinds)))

    def do_begin(self, stand_ins: dict[str, Any], forbid: tuple[str, ...], seed: Any) -> Outcome:
        """Start an empty program, in which `stand_ins` take the place of whatever has their names."""
        self.workspace, self._stand_ins = Workspace(self._folders, seed), {**self._given, **stand_ins}
        self._objects: list[Any] = []
        self._copied: dict[bytes, Any] = {}  # by request, the data of which the test has a copy
        if forbid != self._forbidden.names:
            self._forbidden = Forbidden(forbid)
        self.workspace.names.update(self._forbidden.shadows() | self._stand_ins)
        return Outcome()

    def do_run(self, steps: list[tuple[bytes, str | None, int]]) -> Outcome:
        """Run statements, and say how each one failed, if it did. A cell's first one brings its text."""
        errors = []
        for compiled, cell, output_number in steps:
            code = marshal.loads(compiled)
            if cell is not None:
                self.workspace.start_cell(code.co_filename, cell)
            error = _attempt(partial(self.workspace.run, code, output_number)).error
            errors.append(self._forbidden.used() or error)
            self.workspace.replace(self._stand_ins)
        return Outcome(errors)

    def do_finish(self, functions: list[str]) -> Outcome:
        """End the loading, and say which of `functions` are there."""
        self.workspace.finish(functions)
        self.workspace.replace(self._stand_ins)
        found = (name for name in functions if self._is_function(name))
        return Outcome([name for name in found if not library_class(self._named(name), self._folders)])

    def do_get(self, name: str) -> Outcome:
        if not (homes := self.workspace.homes(name)):
            return Outcome(error=describe(NameError(f"name {name!r} is not defined")))
        value = homes[0][name]
        if _is_exception(value):
            return Outcome(Handle(name, " ".join(["exception", *(k.__name__ for k in value.__mro__[:-2])])))
        is_named = self._is_function(name) and name not in self._overwritten
        return Outcome(self._handle(name, value) if is_named else value)

    def do_set(self, name: str, value: tuple[Any, ...]) -> Outcome:
        """`student.name = value`, or `del student.name` if `value` is empty. `do_restore` undoes it."""
        homes = self.workspace.homes(name)
        self._overwritten.setdefault(name, [(names, names[name]) for names in homes])
        for names in homes:
            del names[name]
        for names in (self.workspace.names, *(names for names, _old in self._overwritten[name])):
            names.update(dict.fromkeys([name], *value) if value else {})
        return Outcome() if value or homes else self.do_get(name)

    def do_restore(self) -> Outcome:
        for name, homes in self._overwritten.items():
            self.workspace.names.pop(name, None)
            for names, old in homes:
                names[name] = old
        self._overwritten = {}
        return Outcome()

    def do_write(self, request: bytes, old: Any, new: Any) -> Outcome:
        """The test has changed its copy of what `request` gave it. Change the original alike."""
        return replace(_attempt(lambda: apply_changes(self._copied[request], old, new)), value=None)

    def do_call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        return _attempt(function, args, kwargs)

    do_method = do_call  # its result may be part of its object

    def do_call_in_place(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        """Also send back the arguments as the call left them."""
        outcome = _attempt(function, args, kwargs)
        return replace(outcome, value=(outcome.value, args, kwargs))

    def do_plot(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Outcome:
        return _attempt(drawn_by(function), args, kwargs)

    def do_each(self, requests: list[bytes]) -> Outcome:
        return Outcome(list(map(self.serve, requests)))

    def do_apply(self, name: str, operands: tuple[Any, ...]) -> Outcome:
        function = contents if name == "contents" else getattr(builtins, name, None)
        return _attempt(partial(function or getattr(operator, f"__{name}__"), *operands))

    def do_inside(self, source: str, name: str, arguments: dict[str, Any], seed: int | None) -> Outcome:
        return _attempt(partial(run_test, source, name, arguments, seed, self.workspace.module))

    def _is_function(self, name: str) -> bool:
        value = self._named(name)
        return callable(value) and not _is_exception(value) and not isinstance(value, Polynomial)

    def _named(self, name: str) -> Any:
        """What the student bound, so that a test's spy can call the function that it has replaced."""
        if name in self._overwritten:
            return next((old for _names, old in self._overwritten[name]), None)
        return next((names[name] for names in self.workspace.homes(name)), None)

    def _handle(self, key: int | str, value: Any) -> Handle:
        base = library_class(value, self._folders)
        return Handle(key, "function" if isinstance(key, str) and not base else type(value).__name__, base)

    def _export(self, value: Any) -> Handle:
        self._objects.append(value)
        return self._handle(len(self._objects), value)

    def _resolve(self, handle: Handle | Pickled) -> Any:
        if isinstance(handle, Pickled):
            return pickle.loads(handle.data)  # it comes from the judge
        if isinstance(handle.key, str):
            return self._named(handle.key)
        if handle.key > 0:
            return self._objects[handle.key - 1]

        def function(*args: Any, **kwargs: Any) -> Any:
            outcome = decode(self.call_back(encode((handle.key, args, kwargs), self._export)), self._resolve)
            if outcome.error:
                raise rebuild(outcome.error)
            return outcome.value

        return function
