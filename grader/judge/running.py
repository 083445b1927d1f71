"""A notebook's code, loaded into a process statement by statement, and kept ready to be asked."""

import marshal
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from itertools import groupby
from typing import Any, Protocol

from grader.judge.remote import Peer
from grader.loading.program import Program, Step
from grader.loading.source import Source
from grader.sandbox.libraries import slow_imports
from grader.sandbox.process import Process, Stopped
from grader.sandbox.servant import Exchange, Servant
from grader.values.outcome import Handle, Outcome, Raised
from grader.values.wire import decode, encode

ALLOWANCE = 30  # for all of one submission's loading, in multiples of an exercise's time
GRACE = 10  # past the allowance each statement gets only a moment, and past this none at all
OVERRUN_WEIGHT = 4  # endless loops use up the allowance sooner than work that ends
MOMENT = 0.1
IMPORT_SECONDS = 30  # a slow library is not the student's fault

Failures = dict[Step, Raised | Stopped]

_GET = encode(("get", None))[:-1]


class Host(Protocol):
    """Where a program runs: a sandboxed process, or this one."""

    alive: bool

    @property
    def spent(self) -> float: ...

    def allow(self, seconds: float) -> None: ...

    def ask(self, request: bytes, serve: Exchange) -> bytes: ...

    def stop(self) -> None: ...


class Here:
    """A host for the author's own code, in the judge's process and under the judge's limits."""

    alive = True
    spent = 0.0

    def __init__(
        self, given: Mapping[str, Any], surroundings: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self.servant = Servant(bytes, given)
        self._surroundings = surroundings

    def allow(self, seconds: float) -> None:
        pass

    def ask(self, request: bytes, serve: Exchange) -> bytes:
        outer, self.servant.call_back = self.servant.call_back, serve
        try:
            with self._surroundings():
                return self.servant.serve(request)
        finally:
            self.servant.call_back = outer

    def stop(self) -> None:
        pass


@lru_cache(maxsize=1024)
def _lookup(name: str) -> tuple[bytes, bytes]:
    """The request for a function, and its reply."""
    return encode(("get", name)), encode(Outcome(Handle(name, "function")))


class Running:
    """An endpoint that starts, and after a death restarts, a host with what the wanted names need."""

    def __init__(
        self,
        source: Source,
        start: Callable[[Program], Host],
        functions: Collection[str],
        seconds: float,
        forbid: tuple[str, ...] = (),
    ) -> None:
        self.source = source
        self.own_failures: Failures = {}  # of the statements, when nothing is replaced
        self._failures: dict[frozenset[str], Failures] = {frozenset(): self.own_failures}
        self.lost: Stopped | None = None  # why the last host ended early
        self.stand_ins: list[Callable[..., Any]] = []
        self._start, self.functions, self._seconds, self._forbid = start, functions, seconds, forbid
        self.names: frozenset[str] = frozenset()
        self._replaced: Mapping[str, Any] = {}
        self._programs: dict[frozenset[str], Program] = {}
        self._host: Host | None = None
        self._done: set[Step] | None = None  # the steps that have run since the host began afresh
        self._known: dict[bytes, bytes] | None = None  # None until the wanted names are loaded
        self._early: dict[bytes, bytes] = {}  # replies that were obtained ahead of their requests
        self._is_hasty = True
        self._spoilt = False  # the host has run something that may leave traces
        self._left = seconds
        self._allowance = ALLOWANCE * seconds
        self._suspicious = False  # a process was lost, so even definitions are sent one at a time

    def program(self, names: Iterable[str]) -> Program:
        names = frozenset(names)
        if names not in self._programs:
            functions = {name for name in names if name in self.functions}
            self._programs[names] = self.source.program(names - functions, functions)
        return self._programs[names]

    @property
    def failures(self) -> Failures:
        """With the present stand-ins. A statement that failed or never ended may do well with others."""
        return self._failures.setdefault(frozenset(self._replaced), {})

    @property
    def stateless(self) -> bool:
        return self.program(self.names).stateless

    def begin(self, names: Iterable[str], replaced: Mapping[str, Any] | None = None) -> None:
        """Get ready for an exercise, such that nothing done before can have an effect on it."""
        names, replaced = frozenset(names), replaced or {}
        if self._spoilt or self._lacks_libraries(names):
            self.stop()
        if not names <= self.names or replaced or self._replaced or not (self._host and self._host.alive):
            self.names, self._replaced, self._done, self._known = names, replaced, None, None
            self.stand_ins = [value for value in replaced.values() if callable(value)]
        self._early = {}
        self.allow(self._seconds)

    def _lacks_libraries(self, names: frozenset[str]) -> bool:
        """A new process would come with them loaded, which is much quicker than importing them here."""
        if not isinstance(self._host, Process) or names <= self.names:
            return False
        return not slow_imports(self.program(names).modules) <= slow_imports(self.program(self.names).modules)

    def allow(self, seconds: float) -> None:
        if self._host and not self._host.alive:
            self.stop()
        self._left = seconds
        if self._host:
            self._host.allow(seconds)

    def need(self, name: str) -> None:
        if name not in self.names:
            self.names, self._known = self.names | {name}, None

    def ask(self, request: bytes, serve: Exchange) -> bytes:
        if self._known is not None and (reply := self._known.get(request) or self._early.pop(request, None)):
            return reply
        if request.startswith(_GET):
            self.need(decode(request)[1])
        try:
            host = self.load()
            assert self._known is not None
            return self._known.get(request) or host.ask(request, serve)
        except Stopped as stopped:
            self.lost = stopped
            raise

    def ask_ahead(self, requests: list[bytes]) -> None:
        """Save the round trips for calls that cannot affect each other. It changes no verdict.

        If they are not all answered in a moment, they are forgotten, and cost none of the exercise's time.
        """
        host = self._host
        is_ready = isinstance(host, Process) and host.alive and self._known is not None
        if not (host and is_ready and self._is_hasty and len(requests) > 1) or self._spoilt or self._replaced:
            return
        left, replies = self._left - host.spent, None
        host.allow(min(left, MOMENT))
        with suppress(Stopped):
            replies = Peer(_Direct(host, [])).outcome("", encode(("each", requests))).value
        if type(replies) is list and set(map(type, replies)) == {bytes}:
            self._early = dict(zip(requests, replies, strict=False))
            left -= host.spent
        else:
            self._is_hasty = False
        self.allow(left)

    def stop(self) -> None:
        self._early = {}
        if self._host:
            self._host.stop()
            self._left -= self._host.spent
        self._host, self._done, self._known, self._spoilt = None, None, None, False

    def load(self) -> Host:
        """Loading has budgets of its own, and takes nothing from the exercise's."""
        if self._host and self._host.alive and self._known is not None:
            return self._host
        if self._host and not self._host.alive:
            self.stop()
        left = self._left - (self._host.spent if self._host else 0)
        if left <= 0:
            raise Stopped("time")
        program = self.program(self.names)
        while not self._try_to_load(program):
            self.stop()
        self.allow(left)
        assert self._host
        return self._host

    def _try_to_load(self, program: Program) -> bool:
        """False if a statement took the process with it; the next try leaves that statement out."""
        host = self._host = self._host or self._start(program)
        self._spoilt |= not program.stateless
        peer = Peer(_Direct(host, self.stand_ins))
        host.allow(self._seconds)
        if self._done is None:
            self._done = set()
            peer.outcome("", encode(("begin", dict(self._replaced), self._forbid), peer.export))
        left_out = {step for step, why in self.failures.items() if isinstance(why, Stopped)}
        steps = [step for step in program.steps if step not in self._done and step not in left_out]
        for together, group in groupby(steps, lambda step: step.quick and not self._suspicious):
            for batch in [list(group)] if together else [[step] for step in group]:
                if not self._run(peer, host, batch):
                    return False
        self._done.update(steps)
        host.allow(self._seconds)
        found = peer.outcome("", encode(("finish", sorted(program.functions)))).value
        self._known = dict(
            _lookup(name) for name in program.functions if type(found) is list and name in found
        )
        return True

    def _run(self, peer: Peer, host: Host, steps: list[Step]) -> bool:
        """Each statement has a budget of its own, for as long as the submission's allowance lasts."""
        if self._allowance < -GRACE * self._seconds and not steps[0].quick:
            self.failures[steps[0]] = Stopped("time")
            return True
        budget = max(self._seconds, IMPORT_SECONDS if steps[0].quick else 0)
        host.allow(budget if self._allowance > 0 else MOMENT)
        try:
            errors = peer.outcome("", encode(("run", [marshal.dumps(step.code) for step in steps]))).value
        except Stopped as stopped:
            self._allowance -= OVERRUN_WEIGHT * max(host.spent, MOMENT)
            self._suspicious = True
            if len(steps) == 1:
                self.failures[steps[0]] = stopped
            if self._allowance < -2 * GRACE * self._seconds:
                raise
            return False
        self._allowance -= host.spent
        for step, error in zip(steps, errors if type(errors) is list else (), strict=False):
            if isinstance(error, Raised):
                self.failures[step] = error
        return True


class _Direct:
    def __init__(self, host: Host, stand_ins: list[Callable[..., Any]]) -> None:
        self.ask, self.stand_ins = host.ask, stand_ins
