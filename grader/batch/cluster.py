"""Spread submissions over the workers of a Dask cluster."""

import asyncio
import logging
import secrets
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from grader.batch.bundle import TopicBundle, require_same
from grader.batch.worker import Worker, launch, result_of
from grader.errors import GradewellError, NeedsAttention
from grader.hosts import is_loopback
from grader.judge.judge import Judge

try:
    import dask.config
    import distributed
    from dask.utils import parse_timedelta
except ImportError:
    raise GradewellError('--cluster needs Dask. In Gradewell\'s folder: pip install ".[cluster]"') from None

_AHEAD = 3  # submissions under way for each of the workers' threads
_MAX_BYTES = 256 * 2**20  # and their total size, which both we and the scheduler hold
_RECOUNT_SECONDS = 1
_CARRY_ON = "What was graded is kept: run the same command to carry on."
_LOST = f"The connection to the scheduler was lost. {_CARRY_ON}"


class _ClusterPool:
    """Dask itself hands a lost worker's submissions to another."""

    def __init__(self, client: Any, name: str) -> None:
        self._client, self._name = client, name
        self._tasks: dict[Any, bytes] = {}  # by future
        self._done: SimpleQueue[tuple[Any, Any]] = SimpleQueue()
        self._patience = float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
        self._had_workers = time.monotonic()
        self._count_threads()

    @property
    def has_room(self) -> bool:
        size = sum(map(len, self._tasks.values()))
        return len(self._tasks) < _AHEAD * max(self._threads, 1) and size < _MAX_BYTES

    def give(self, task: bytes) -> None:
        future = self._client.submit(_run, self._name, task, pure=False)
        self._tasks[future] = task
        self._client.loop.add_callback(self._fetch, future)

    def take(self, block: bool) -> tuple[bytes, Any] | None:
        while self._tasks and (block or not self._done.empty()):
            if time.monotonic() - self._counted > _RECOUNT_SECONDS:
                self._count_threads()
            with suppress(Empty):
                future, outcome = self._done.get(timeout=_RECOUNT_SECONDS)
                return self._tasks.pop(future), _result(future, outcome)
        return None

    async def _fetch(self, future: Any) -> None:
        """Dask's `as_completed` would log a failed fetch, and leave us waiting for it."""
        try:
            self._done.put((future, await future))
        except Exception as error:
            self._done.put((future, error))

    def _count_threads(self) -> None:
        """Workers come and go. With none, wait as long as Dask waits for a connection."""
        if self._client.status != "running":
            raise NeedsAttention(_LOST)
        self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        if self._threads:
            self._had_workers = self._counted
        elif self._counted - self._had_workers > self._patience:
            raise NeedsAttention(f"The cluster has no workers. Start one with 'dask worker'. {_CARRY_ON}")


def _result(future: Any, outcome: Any) -> Any:
    """`outcome` is what `_run` returned, or the exception that Dask gave in its place."""
    if outcome is None or isinstance(outcome, distributed.KilledWorker):
        return None
    if isinstance(outcome, Exception):
        failed = f"A worker failed: {_one_line(outcome)}. {_CARRY_ON}"
        raise NeedsAttention(failed if future.status == "error" else _LOST)
    address, reply = outcome
    try:
        return result_of(reply)
    except (GradewellError, OSError) as error:
        kind = NeedsAttention if isinstance(error, NeedsAttention | OSError) else GradewellError
        raise kind(f"On the worker {address}: {error}") from None


@contextmanager
def connect(judge: Judge, address: str, allow_plaintext: bool) -> Iterator[_ClusterPool]:
    if not allow_plaintext:
        _require_privacy(address)
    name, bundle = f"gradewell-{secrets.token_hex(8)}", TopicBundle(judge)
    with _quiet(), _connect(address) as client:
        if not allow_plaintext:  # a scheduler that others can reach gives the topic to any worker that joins
            for member in (client.scheduler_info()["address"], *client.nthreads()):
                _require_privacy(member)
        _require_same_dask(client.get_versions())
        try:
            client.register_plugin(_Janitor(name, client.id), name=name)
            client.register_plugin(_Judges(bundle), name=name)
        except Exception as error:  # whatever another machine raised
            raise GradewellError(
                f"The cluster at {address} could not load Gradewell: {_one_line(error)}. "
                "Install the same on the scheduler and on every worker."
            ) from None
        try:
            yield _ClusterPool(client, name)
        except Exception as error:
            if client.status == "running" and not isinstance(error, distributed.comm.core.CommClosedError):
                raise
            raise NeedsAttention(_LOST) from None
        with suppress(OSError):  # all is graded, and a worker that has lost its scheduler tidies up itself
            client.unregister_worker_plugin(name)


def _require_privacy(address: str) -> None:
    """Solutions go out and pickles come back, so nobody on the way may read or change them."""
    usual = "tls" if dask.config.get("distributed.comm.require-encryption", False) else "tcp"
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"{usual}://{address}")
        if parts.scheme in ("tls", "wss") or is_loopback(parts.hostname):
            return
    raise GradewellError(
        f"{address} is open to other machines and has no TLS, so the solutions would travel in the clear. "
        "Use a tls:// address or, on a network that you trust, pass --allow-plaintext."
    )


def _connect(address: str) -> Any:
    """TLS is set up by Dask's own configuration."""
    client: Any = object.__new__(distributed.Client)  # left half open, it would hang the interpreter's exit
    try:
        client.__init__(address, set_as_default=False, direct_to_workers=False)
    except Exception as error:  # Dask has no class of its own for a bad address or certificate
        with suppress(AttributeError):  # it failed before it had anything to close
            client.close()
        raise GradewellError(f"No Dask scheduler could be reached at {address}: {_one_line(error)}") from None
    return client


def _require_same_dask(found: Mapping[str, Any]) -> None:
    def essentials(machine: Mapping[str, Any]) -> dict[str, str]:
        packages = machine["packages"]
        return {"Python": ".".join(packages["python"].split(".")[:2]), "Dask": packages["distributed"]}

    workers = {f"the worker {address}": each for address, each in found["workers"].items()}
    for who, machine in {"the scheduler": found["scheduler"], **workers}.items():
        require_same(essentials(found["client"]), essentials(machine), f"On {who}: ")


@contextmanager
def _quiet() -> Iterator[None]:
    """We say in one line what Dask would log at length."""
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        log.setLevel(level)


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


def _run(name: str, task: bytes) -> tuple[str, bytes] | None:
    worker: Any = distributed.get_worker()
    return (worker.address, worker.plugins[name].run(task)) if name in worker.plugins else None


class _Judges(distributed.WorkerPlugin):
    """Dask gives one to every worker, late ones too. It keeps a judge for each thread that asks for one."""

    def __init__(self, bundle: TopicBundle) -> None:
        self.bundle = bundle

    def setup(self, worker: distributed.Worker) -> None:
        keys = [getattr(worker.security, f"tls_{role}_key") for role in ("worker", "scheduler", "client")]
        private = [Path(path).resolve() for path in (worker.local_directory, *filter(None, keys))]
        self._start = partial(launch, partial(self.bundle.unpack, private))
        self._idle: list[Worker] = []
        self._lock = threading.Lock()
        self._is_open = True

    def run(self, task: bytes) -> bytes:
        with self._lock:
            judge = self._idle.pop() if self._idle else Worker(self._start)
        reply = judge.run(task)
        with self._lock:
            if self._is_open:
                self._idle.append(judge)
                return reply
        judge.close()
        return reply

    async def teardown(self, worker: distributed.Worker) -> None:
        with self._lock:
            idle, self._idle, self._is_open = self._idle, [], False
        await asyncio.gather(*(asyncio.to_thread(judge.close) for judge in idle))


class _Janitor(distributed.SchedulerPlugin):
    """Takes the topic off the cluster when our command has gone, even if it was killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: distributed.Scheduler, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)
