"""`student` and `reference` as a test sees them: names and objects that live elsewhere."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from grader.sandbox.process import Stopped
from grader.sandbox.servant import ARITHMETIC, COMPARISONS, PROTOCOLS, Exchange
from grader.values.calling import attempt
from grader.values.close import Close
from grader.values.exceptions import exception_class, rebuild
from grader.values.outcome import Handle, Outcome, Raised
from grader.values.wire import WireError, decode, encode

MAX_CALL_BACK_BYTES = 16 * 2**20
LIGHT_BYTES = 2**13
_TERMINAL_CODES = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class Endpoint(Protocol):
    """A program that can be asked."""

    @property
    def stand_ins(self) -> Sequence[Callable[..., Any]]:
        """The functions of ours that it may call at any time."""

    def ask(self, request: bytes, serve: Exchange) -> bytes: ...


@dataclass(eq=False)
class Event:
    """One request of a test's, and its outcome (None if the process stopped)."""

    label: str
    request: bytes
    outcome: Outcome | None = None
    close: Close | None = None  # what the test compared the result with


class Peer:
    """One case's conversation with an endpoint."""

    def __init__(self, endpoint: Endpoint, in_place: bool = False) -> None:
        self.endpoint = endpoint
        self.in_place = in_place  # changes that a call makes to its arguments are copied back to the test
        self.functions = list(endpoint.stand_ins)
        self.events: list[Event] = []
        self.is_light = True  # only data has crossed, and not much of it
        self.operations: set[str] = set()  # what the test has done to objects
        self.stopped: Stopped | None = None

    def outcome(self, label: str, request: bytes) -> Outcome:
        self.events.append(event := Event(label, request))
        try:
            reply = self.endpoint.ask(request, self.serve)
        except Stopped as stopped:
            self.stopped = stopped
            raise
        self.is_light &= len(request) + len(reply) < LIGHT_BYTES and len(self.events) < 100
        try:
            outcome = decode(reply, lambda handle: self.resolve(handle, label))
            if not isinstance(outcome, Outcome):
                raise WireError("it is malformed")
        except WireError as error:
            outcome = Outcome(error=Raised(("UnsendableResult", "Exception"), str(error)))
        event.outcome = outcome
        return outcome

    def request(self, label: str, *parts: Any) -> Any:
        outcome = self.outcome(label, encode(parts, self.export))
        if outcome.printed:
            sys.stdout.write(_TERMINAL_CODES.sub("\ufffd", outcome.printed))
        if outcome.error:
            raise rebuild(outcome.error)
        return outcome.value

    def get(self, name: str) -> Any:
        value = self.request(name, "get", name)
        if isinstance(value, Remote) and value._handle.key == name:
            self.events.pop()  # finding a function is nothing to report
        return value

    def call(self, function: "Remote", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        label, handle = function._label, function._handle
        if not self.in_place:
            return self.request(label, "call", handle, args, kwargs)
        value, new_args, new_kwargs = self.request(label, "call_in_place", handle, args, kwargs)
        event = self.events[-1]
        assert event.outcome
        for key in event.outcome.changed:
            _overwrite(
                *((args[key], new_args[key]) if isinstance(key, int) else (kwargs[key], new_kwargs[key]))
            )
        event.outcome = replace(event.outcome, value=value)
        return value

    def serve(self, question: bytes) -> bytes:
        """Call back one of the functions that were passed as arguments. The question is hostile."""

        def call_back() -> Any:
            if len(question) > MAX_CALL_BACK_BYTES:
                raise ValueError(f"the arguments are larger than {MAX_CALL_BACK_BYTES // 2**20} MB")
            key, args, kwargs = decode(question, lambda handle: self.resolve(handle, handle.kind))
            return self.functions[-key - 1](*args, **kwargs)

        outcome = attempt(call_back, (), {})
        error = outcome.error and replace(outcome.error, frames=())
        try:
            return encode(Outcome(outcome.value, error), self.export)
        except WireError as unsendable:
            return encode(Outcome(error=Raised(("ValueError", "Exception"), str(unsendable))))

    def export(self, value: Any) -> Handle:
        if isinstance(value, Remote) and value._peer is self:
            return value._handle
        if not callable(value):
            raise WireError(f"a {type(value).__name__} cannot be an argument: pass data or a function")
        if not any(value is known for known in self.functions):
            self.functions.append(value)
            self.is_light = False
        return Handle(-1 - next(i for i, known in enumerate(self.functions) if known is value), "function")

    def resolve(self, handle: Handle, label: str) -> Any:
        if isinstance(handle.key, int):
            self.is_light = False
        elif handle.kind.startswith("exception "):
            return exception_class(tuple(handle.kind.split()[1:]))
        return Remote(self, handle, label)


def _overwrite(old: Any, new: Any) -> None:
    if isinstance(old, dict | set):
        old.clear()
        old.update(new)
    elif isinstance(old, list | np.ndarray):
        old[:] = new
    elif isinstance(old, tuple):
        for pair in zip(old, new, strict=True):
            _overwrite(*pair)
    elif hasattr(old, "_update_inplace"):  # a pandas frame or series
        old._update_inplace(new)


class Namespace:
    """The `student` and `reference` fixtures."""

    def __init__(self, peer: Peer, role: str) -> None:
        self.__peer, self.__role = peer, role

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            return self.__peer.get(name)
        except NameError as error:  # so that hasattr works
            absent = AttributeError(f"{self.__role}: {error}")
            vars(absent).update(vars(error))
            raise absent from None

    def __repr__(self) -> str:
        return self.__role


class Remote:
    # A function or object in the other process. It equals nothing here, whatever its own `__eq__` says.

    __slots__ = ("_handle", "_label", "_peer")
    _peer: Peer
    _handle: Handle
    _label: str
    __array_ufunc__ = None

    def __init__(self, peer: Peer, handle: Handle, label: str) -> None:
        for name, value in zip(self.__slots__, (handle, label[-200:], peer), strict=True):
            object.__setattr__(self, name, value)

    def _apply(self, name: str, *operands: Any, label: str = "") -> Any:
        self._peer.operations.add(name)
        return self._peer.request(label or f"{name}({self._label})", "apply", name, operands)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._peer.call(self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__array", "_pytest", "__pandas", "_typ")):  # libraries probe for these
            raise AttributeError(name)
        is_named = isinstance(self._handle.key, str)
        return self._apply("getattr", self, name, label=f"{self._label}{'' if is_named else '(…)'}.{name}")

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self.__getattr__("__doc__")

    def __setattr__(self, name: str, value: Any) -> None:
        self._apply("setattr", self, name, value)

    def _is_kin(self, other: Any) -> bool:
        return isinstance(other, Remote) and other._peer is self._peer

    def __instancecheck__(self, instance: Any) -> bool:
        return self._is_kin(instance) and self._apply("isinstance", instance, self) is True

    def __repr__(self) -> str:
        return f"<{self._handle.kind} {self._label}>"


def _forward(name: str) -> Callable[..., Any]:
    return lambda self, *operands: self._apply(name, self, *operands)


def _forward_reflected(name: str) -> Callable[..., Any]:
    return lambda self, other: self._apply(name, other, self)


def _forward_among_kin(name: str) -> Callable[..., Any]:
    """Whether `answer < 1e-6` is not for the answer to decide."""
    return lambda self, other: self._apply(name, self, other) if self._is_kin(other) else NotImplemented


for _name in (*PROTOCOLS, *ARITHMETIC):
    setattr(Remote, f"__{_name}__", _forward(_name))
for _name in ARITHMETIC:
    setattr(Remote, f"__r{_name}__", _forward_reflected(_name))
for _name in COMPARISONS:
    setattr(Remote, f"__{_name}__", _forward_among_kin(_name))
