"""A program, loaded into a process statement by statement, and kept ready to be asked."""

import marshal
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Any, Protocol

from grader.course.settings import Settings
from grader.judge.client import RpcClient
from grader.loading.program import Program, Step
from grader.loading.source import Source
from grader.sandbox.process import SandboxError, Stopped
from grader.sandbox.rpc import Exchange
from grader.values.outcome import Handle, Outcome, Raised
from grader.values.wire import decode, encode

LOADING = 30  # the time for all of a program's statements, in multiples of an exercise's
OVERRUN_WEIGHT = 4  # an endless loop uses up that time sooner than work that ends
GRACE = 10  # past that time each statement gets only a moment, and this much further on, none
MOMENT = 0.1
IMPORT_SECONDS = 30  # a slow library is not the student's fault

Failures = dict[Step, Raised | Stopped]

_GET, _SET, _WRITE = (
    encode((name, *[None] * count))[:-count] for name, count in [("get", 1), ("set", 2), ("write", 3)]
)


class Host(Protocol):
    """Where a program runs: a sandboxed process, or this one."""

    alive: bool

    @property
    def spent(self) -> float: ...

    def allow(self, seconds: float) -> None: ...

    def ask(self, request: bytes, serve: Exchange) -> bytes: ...

    def stop(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Job:
    """What a session is to be ready for: one attempt at one exercise."""

    names: frozenset[str]  # those that the tests ask for
    program_for: Callable[[frozenset[str]], Program]
    seconds: float
    is_pure: bool = False  # calling them leaves nothing behind
    lent: Mapping[str, Any] = field(default_factory=dict)  # stand-ins for some of the student's names
    statement_seconds: Callable[[Step], float] | None = None
    asks_ahead: bool = False  # calls may be sent before it is known that a test will make them


@lru_cache(maxsize=1024)
def _lookup(name: str) -> tuple[bytes, bytes]:
    """The request for a function, and its reply."""
    return encode(("get", name)), encode(Outcome(Handle(name, "function")))


@lru_cache(maxsize=1024)
def _name_in(request: bytes) -> str:
    return str(decode(request)[1])


class Session:
    """An endpoint that starts its host when first asked, and again after the host has died."""

    def __init__(
        self, source: Source, start: Callable[[Program], Host], settings: Settings, job: Job
    ) -> None:
        self.source, self.job = source, job
        self.names = job.names  # grows if a test asks for another
        self.program = job.program_for(job.names)
        self.lost: Stopped | None = None  # why the last host ended early
        self._start, self.settings = start, settings
        self._failures: dict[tuple[str, ...], Failures] = {}
        self._host: Host | None = None
        self._done: set[Step] | None = None  # the steps that have had their turn; None before "begin"
        self._lookups: dict[bytes, bytes] | None = None  # None until the program is loaded
        self._is_used = False  # a test may have left something behind
        self._one_by_one = False  # a process was lost, so even plain statements are sent singly
        self._may_hurry = True
        self._cell: object = None  # of the last statement that was sent
        self._left, self._loading_left, self._overruns = job.seconds, 0.0, 0.0

    @property
    def stand_ins(self) -> list[Callable[..., Any]]:
        return list(filter(callable, self.job.lent.values()))

    @property
    def failures(self) -> Failures:
        """Of the statements, with the present stand-ins. With others, they may do well."""
        return self._failures.setdefault(tuple(self.job.lent), {})

    @property
    def own_failures(self) -> Failures:
        return self._failures.get((), {})

    @property
    def host(self) -> Host:
        """With the program loaded. Loading has budgets of its own, and takes nothing from the exercise's."""
        if self._host and not self._host.alive:
            self.stop()
        if self._host is None or self._lookups is None:
            if (left := self._left - (self._host.spent if self._host else 0)) <= 0:
                raise Stopped("time")
            while not self._try_to_load():
                self.stop()
            self.allow(left)
        assert self._host
        return self._host

    def begin(self, job: Job, keep_state: bool = False) -> None:
        """Get ready for a job. Unless `keep_state`, nothing that earlier tests did can affect it."""
        if self._is_used and not keep_state:
            self.stop()
        if job.lent.keys() != self.job.lent.keys():
            self._done = self._lookups = None  # a pure program starts again in the same process
            if not self.program.is_pure:
                self.stop()
        self.job = job
        self._choose(job.names)
        self.allow(job.seconds)

    def allow(self, seconds: float) -> None:
        if self._host and not self._host.alive:
            self.stop()
        self._left = seconds
        if self._host:
            self._host.allow(seconds)

    def ask(self, request: bytes, serve: Exchange) -> bytes:
        is_lookup = request.startswith(_GET)
        if (is_lookup or request.startswith(_SET)) and (name := _name_in(request)) not in self.names:
            self._choose(self.names | {name})
        if self._lookups and (reply := self._lookups.get(request)):
            return reply
        try:
            host = self.host
            if request.startswith((_SET, _WRITE)):
                self._is_used, self._lookups = True, {}
            self._is_used |= not (is_lookup or self.job.is_pure)
            return (self._lookups or {}).get(request) or host.ask(request, serve)
        except Stopped as stopped:
            self.lost = stopped
            raise

    def ask_briefly(self, request: bytes) -> Any:
        """Its result, if that comes in a moment. Otherwise None, and the exercise has lost no time."""
        host, value = self._host, None
        if host and host.alive and self._lookups is not None and self._may_hurry:
            left = self._left - host.spent
            host.allow(min(left, MOMENT))
            with suppress(Stopped):
                value = self._client(host).outcome("", request).value
            self._may_hurry = value is not None
            self.allow(left - host.spent * self._may_hurry)
        return value

    def stop(self) -> None:
        if self._host:
            self._host.stop()
            self._left -= self._host.spent
        self._host, self._done, self._lookups, self._is_used = None, None, None, False

    def _choose(self, names: frozenset[str]) -> None:
        """A host that has loaded part of the new program goes on, unless that would upset the order."""
        old, self.names, self.program = self.program, names, self.job.program_for(names)
        if self.program is old:
            return
        self._lookups = None
        done, steps = self._done or set(), self.program.steps
        last = max((step.position for step in done), default=-1)
        out_of_order = (step for step in steps if step.position < last and step not in done)
        if (
            not done.issubset(steps)
            or not all(step.statement.is_plain and not self.source.makes_data(step) for step in out_of_order)
            or old.is_pure > self.program.is_pure  # its folder is empty
        ):
            self.stop()

    def _client(self, host: Host) -> RpcClient:
        return RpcClient(_Direct(host.ask, self.stand_ins))

    def _try_to_load(self) -> bool:
        """False if a statement took the process with it; the next try leaves that statement out."""
        is_new = self._host is None
        try:
            host = self._host = self._host or self._start(self.program)
        except (OSError, SandboxError) as error:
            why = getattr(error, "strerror", None) or str(error).rstrip(".")
            raise Stopped("died", f"the grader could not start the student's code: {why}") from None
        host.allow(self.job.seconds)
        if self._done is None:
            setup = dict(self.job.lent), self.settings.forbid, self.settings.seed_each_cell
            if not (is_new and setup == ({}, (), None)):  # which is how a new host starts
                client = self._client(host)
                client.outcome("", encode(("begin", *setup), client.export))
            self._cell = None
            self._done, self._loading_left = set(), LOADING * self.job.seconds - self._overruns
        left_out = {step for step, why in self.failures.items() if isinstance(why, Stopped)}
        left_out |= self.source.cut_by_syntax_errors
        waiting = [step for step in self.program.steps if step not in self._done]
        for kind, group in groupby(waiting, self._kind):
            for batch in [list(group)] if kind and not self._one_by_one else [[step] for step in group]:
                steps = [step for step in batch if step not in left_out]
                if steps and not self._run(host, steps):
                    return False
                self._done.update(batch)
                for step in steps:
                    if step in self.failures and self._ends_cell(step):
                        left_out |= self.source.cut_by(step)
        host.allow(self.job.seconds)
        found = self._client(host).outcome("", encode(("finish", sorted(self.program.functions)))).value
        functions = self.program.functions if type(found) is list else ()
        self._lookups = dict(_lookup(name) for name in functions if name in found)
        return True

    def _kind(self, step: Step) -> str:
        """Statements of one kind are sent together. A failed import may end its cell."""
        if not step.statement.is_plain:
            return ""
        return "import" if step.statement.is_import and not self.program.is_pure else "plain"

    def _ends_cell(self, step: Step) -> bool:
        """Whether the statement would have failed for the student too, as far as we can tell."""
        is_ours = any(isinstance(each, Stopped) or each.obstacle for each in self.failures.values())
        return not (self.program.is_pure or is_ours or step.passage.cells[0].ran_as)

    def _run(self, host: Host, steps: list[Step]) -> bool:
        """Each statement has a budget of its own, for as long as the time for loading lasts."""
        first, seconds = steps[0], self.job.seconds
        if self._loading_left < -GRACE * seconds and not first.statement.is_plain:
            self.failures[first] = Stopped("time")
            return True
        budget = self.job.statement_seconds(first) if self.job.statement_seconds else seconds
        budget = max(budget, IMPORT_SECONDS if self.source.imports_library(first) else 0)
        host.allow(budget if self._loading_left > 0 else MOMENT)
        try:
            errors = self._client(host).outcome("", encode(("run", self._orders(steps)))).value
        except Stopped as stopped:
            self._overruns += OVERRUN_WEIGHT * min(max(host.spent, MOMENT), seconds)
            if len(steps) == 1 and (self._one_by_one or stopped.cause != "died"):  # a death must happen twice
                self.failures[first] = stopped
            self._one_by_one = True
            if self._overruns > (LOADING + 2 * GRACE) * seconds:
                raise
            return False
        self._loading_left -= min(host.spent, seconds)
        for step, error in zip(steps, errors if type(errors) is list else (), strict=False):
            if isinstance(error, Raised):
                self.failures[step] = error
        return True

    def _orders(self, steps: list[Step]) -> list[tuple[bytes, str | None, int]]:
        """Each statement's code, its cell's text if it opens that cell, and its number in `Out`."""
        orders = []
        for step in steps:
            passage, is_new = step.passage, step.passage is not self._cell
            self._cell = passage
            number = passage.count if self.program.is_whole and step.statement.is_shown else 0
            orders.append((marshal.dumps(step.code), passage.text if is_new else None, number))
        return orders


@dataclass
class _Direct:
    ask: Callable[[bytes, Exchange], bytes]
    stand_ins: list[Callable[..., Any]]
