"""Spread a run's tasks over workers: one for each of this machine's cores, or a cluster's."""

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from multiprocessing.connection import wait
from typing import Any, Protocol, TypeVar

from grader.batch.worker import JudgeProcess, Worker, can_fork, fork, launch, result_of, task_of
from grader.errors import GradewellError
from grader.intake.submission import Work
from grader.judge.budget import Budget
from grader.judge.judge import Judge
from grader.results import Result
from grader.sandbox.process import Stopped

T = TypeVar("T")
R = TypeVar("R")

DIED = "The grading process died or stuck over this file."
_AHEAD = 16  # tasks that a worker holds, so that it need not wait while we write reports
_AHEAD_BYTES = 16 * 2**20


class Pool(Protocol):
    @property
    def has_room(self) -> bool: ...

    def give(self, task: bytes) -> None: ...

    def take(self, block: bool) -> tuple[bytes, Any] | None:
        """A finished task with its result. None if it holds no task or, without `block`, none is finished."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def open_pool(
    judge: Judge, jobs: int | None, cluster: str | None = None, allow_plaintext: bool = False
) -> AbstractContextManager[Pool]:
    if cluster:
        from grader.batch.cluster import connect

        return connect(judge, cluster, allow_plaintext)
    return closing(LocalPool(judge, jobs or cores()))


def grade_one(judge: Judge, work: Work, budget: Budget | None = None) -> Result:
    """A fault in our own code costs one student a delay, and the rest of the batch nothing."""
    try:
        return judge.grade(work, budget)
    except GradewellError:
        raise
    except (Exception, Stopped) as error:
        return judge.failed(work, f"The grader broke down: {type(error).__name__}: {error}")


class Dispatcher:
    """Keeps a pool full. What it is given to do is read only a little ahead, and is done in any order."""

    def __init__(self, judge: Judge, pool: Pool) -> None:
        self._judge, self._pool = judge, pool

    def results(self, works: Iterable[Work], *, wait: bool = True) -> Iterator[Result]:
        """Without `wait`, it ends as soon as no result is ready."""
        for task, result in self._run(grade_one, works, wait):
            yield result or self._judge.failed(pickle.loads(task)[1], DIED)

    def map(self, function: Callable[[Judge, T], R], items: Iterable[T]) -> Iterator[R]:
        """An item that is given up gives nothing, and nor does a result of None."""
        return (result for _task, result in self._run(function, items, True) if result is not None)

    def _run(
        self, function: Callable[[Judge, T], R], items: Iterable[T], wait: bool
    ) -> Iterator[tuple[bytes, R | None]]:
        tasks = (task_of(function, item) for item in items)
        while True:
            while self._pool.has_room and (task := next(tasks, None)):
                self._pool.give(task)
            if not (finished := self._pool.take(wait)):
                return
            yield finished


class LocalPool:
    """`jobs` workers on this machine."""

    def __init__(self, judge: Judge, jobs: int) -> None:
        judge.prepare()
        self._judge = judge
        self._workers = [Worker(partial(self._start, number)) for number in range(jobs)]

    @property
    def has_room(self) -> bool:
        return any(map(_has_room, self._workers))

    def give(self, task: bytes) -> None:
        min(filter(_has_room, self._workers), key=_load).give(task)

    def take(self, block: bool) -> tuple[bytes, Any] | None:
        while busy := {each.running.link: each for each in self._workers if each.running and each.tasks}:
            if not (ready := wait(list(busy), None if block else 0)):
                break
            if finished := min((busy[link] for link in busy if link in ready), key=_load).take():
                task, reply = finished
                return task, result_of(reply)
        return None

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _start(self, number: int) -> JudgeProcess:
        if not can_fork():
            return launch(partial(Judge, **self._judge.recipe))
        allowed = sorted(os.sched_getaffinity(0))
        # A worker and its children take turns, so one core suits them best.
        own = {allowed[number]} if len(self._workers) == len(allowed) else set()
        return fork(self._judge, own, [each.running for each in self._workers if each.running])


def _load(worker: Worker) -> int:
    return len(worker.tasks)


def _has_room(worker: Worker) -> bool:
    return _load(worker) < _AHEAD and sum(map(len, worker.tasks)) < _AHEAD_BYTES
