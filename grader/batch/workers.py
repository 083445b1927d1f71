"""Spread submissions over this machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any

from grader.errors import GradewellError
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.results import Result
from grader.sandbox.process import Stopped

_AHEAD = 16  # submissions that a worker holds, so that it need not wait while we write reports
_AHEAD_BYTES = 16 * 2**20


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grade_one(judge: Judge, work: Work) -> Result:
    """A fault in our own code costs one student a delay, and the rest of the batch nothing."""
    try:
        return judge.grade(work)
    except (GradewellError, OSError):
        raise
    except (Exception, Stopped) as error:
        return judge.failed(work, f"The grader broke down: {type(error).__name__}: {error}")


class Workers:
    """A pool of up to `jobs` processes, each started when there is work for it."""

    def __init__(self, judge: Judge, jobs: int) -> None:
        judge.prepare()
        self._judge, self._jobs = judge, jobs
        self._workers: list[_Worker] = []

    @property
    def is_busy(self) -> bool:
        return any(worker.holding for worker in self._workers)

    @property
    def has_room(self) -> bool:
        return len(self._workers) < self._jobs or any(worker.has_room for worker in self._workers)

    @property
    def has_result(self) -> bool:
        return any(worker.holding and worker.link.poll() for worker in self._workers)

    def give(self, work: Work) -> None:
        if len(self._workers) < self._jobs:
            self._workers.append(_Worker(self._judge, self._workers, self._jobs))
        min(self._workers, key=lambda worker: (not worker.has_room, len(worker.holding))).give(work)

    def take(self) -> tuple[Work, Result | None]:
        busy = [worker for worker in self._workers if worker.holding]
        ready = wait([worker.link for worker in busy])
        worker = min((each for each in busy if each.link in ready), key=lambda each: len(each.holding))
        work, result = worker.take()
        if result is None:
            self._workers.remove(worker)
            worker.stop()
            for unstarted in worker.holding:
                self.give(unstarted)
        return work, result

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker:
    def __init__(self, judge: Judge, others: list["_Worker"], jobs: int) -> None:
        chosen = multiprocessing.get_start_method(allow_none=True)
        forks = sys.platform == "linux" and chosen in (None, "fork") and hasattr(os, "fork")
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.link, theirs = context.Pipe()
        self.holding: deque[Work] = deque()
        self.cores = _own_core(others, jobs) if forks else set()
        if forks:
            gc.freeze()  # or the collector would copy every page that we share
            server = judge.sandbox.branch(self.cores)
            inherited = [self.link, *(other.link for other in others)]
            self.process = context.Process(
                target=_forked, args=(theirs, judge, server, inherited, self.cores), daemon=True
            )
            self.process.start()
            gc.unfreeze()
            if server:
                server.control.close()
        else:
            self.process = context.Process(target=_spawned, args=(theirs, judge.recipe), daemon=True)
            self.process.start()
        theirs.close()

    @property
    def has_room(self) -> bool:
        return len(self.holding) < _AHEAD and sum(len(work.content) for work in self.holding) < _AHEAD_BYTES

    def give(self, work: Work) -> None:
        self.holding.append(work)
        with suppress(OSError):  # `take` will find that it is dead
            self.link.send(work)

    def take(self) -> tuple[Work, Result | None]:
        try:
            result = self.link.recv()
        except (EOFError, OSError):
            result = None
        if isinstance(result, Exception):
            raise result
        return self.holding.popleft(), result

    def stop(self) -> None:
        """Its sandbox server sees it go, and tidies up."""
        self.process.kill()
        self.process.join()
        self.link.close()


def _own_core(others: list[_Worker], jobs: int) -> set[int]:
    """A worker and its children take turns, so they do best on one core, if each worker can have one."""
    allowed = os.sched_getaffinity(0)
    free = allowed.difference(*(other.cores for other in others))
    return {min(free)} if jobs == len(allowed) and free else set()


def _forked(
    link: Connection, judge: Judge, server: Any, inherited: list[Connection], cores: set[int]
) -> None:
    os.sched_setaffinity(0, cores or os.sched_getaffinity(0))
    for other in inherited:
        other.close()
    judge.sandbox.adopt(server)
    _work(link, judge)


def _spawned(link: Connection, recipe: dict[str, Any]) -> None:
    _work(link, Judge(**recipe))


def _work(link: Connection, judge: Judge) -> None:
    """A thread listens, so that the parent never blocks on us, and so that we go as soon as it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    inbox: SimpleQueue[Work] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(link.recv())
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            result: Result | Exception = grade_one(judge, inbox.get())
        except (GradewellError, OSError) as error:
            result = error
        with suppress(OSError):
            link.send(result)
