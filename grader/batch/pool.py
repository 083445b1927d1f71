"""Spread a run's tasks over workers: one for each of this machine's cores, or a cluster's."""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Any, Protocol, TypeVar

from grader.batch.worker import Worker, can_fork
from grader.errors import GradewellError
from grader.intake.submission import Work
from grader.judge.budget import Budget
from grader.judge.judge import Judge
from grader.results import Result
from grader.sandbox.process import Stopped

T = TypeVar("T")
R = TypeVar("R")

TRIES = 2  # how many workers may die over one task before it is given up
_AHEAD = 16  # tasks that a worker holds, so that it need not wait while we write reports
_AHEAD_BYTES = 16 * 2**20
DIED = object()  # in the place of a reply


@dataclass(eq=False)
class Task:
    item: Any
    pickled: bytes
    deaths: int = 0


class Pool(Protocol):
    @property
    def has_room(self) -> bool: ...

    def give(self, task: Task) -> None: ...

    def take(self, block: bool) -> tuple[Task, Any] | None:
        """A finished task with its reply. None if it holds no task or, without `block`, none is finished."""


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
    """Keeps a pool full, and gives a task a second try if its worker died."""

    def __init__(self, judge: Judge, pool: Pool) -> None:
        self._judge, self._pool = judge, pool
        self._again: deque[Task] = deque()

    def results(self, works: Iterable[Work], *, wait: bool = True) -> Iterator[Result]:
        """`works` is read only a little ahead. Without `wait`, it ends as soon as no result is ready."""
        for work, result in self._run(grade_one, works, wait):
            yield result or self._judge.failed(work, "The grading process died or stuck over this file.")

    def map(self, function: Callable[[Judge, T], R], items: Iterable[T]) -> Iterator[R]:
        """In any order. An item whose workers die gives nothing, and nor does a result of None."""
        return (result for _item, result in self._run(function, items, True) if result is not None)

    def _run(
        self, function: Callable[[Judge, T], R], items: Iterable[T], wait: bool
    ) -> Iterator[tuple[T, R | None]]:
        pool, again = self._pool, self._again
        tasks = (Task(item, pickle.dumps((function, item))) for item in items)
        while True:
            while pool.has_room and (task := again.popleft() if again else next(tasks, None)):
                pool.give(task)
            if not (finished := pool.take(wait)):
                return
            task, reply = finished
            if isinstance(reply, Exception):
                raise reply
            task.deaths += reply is DIED
            if reply is DIED and task.deaths < TRIES:
                again.append(task)
            else:
                yield task.item, None if reply is DIED else reply


class LocalPool:
    """Up to `jobs` workers, each started when there is a task for it."""

    def __init__(self, judge: Judge, jobs: int) -> None:
        judge.prepare()
        self._judge, self._jobs = judge, jobs
        self._tasks: dict[Worker, deque[Task]] = {}

    @property
    def has_room(self) -> bool:
        return len(self._tasks) < self._jobs or any(map(_has_room, self._tasks.values()))

    def give(self, task: Task) -> None:
        if len(self._tasks) < self._jobs and all(self._tasks.values()):
            self._tasks[self._new_worker()] = deque()
        worker, tasks = min(self._tasks.items(), key=lambda each: (not _has_room(each[1]), len(each[1])))
        tasks.append(task)
        worker.give(task.pickled)

    def take(self, block: bool) -> tuple[Task, Any] | None:
        busy = [worker for worker, tasks in self._tasks.items() if tasks]
        ready = wait([worker.link for worker in busy], None if block and busy else 0)
        if not ready:
            return None
        worker = min((each for each in busy if each.link in ready), key=lambda each: len(self._tasks[each]))
        task = self._tasks[worker].popleft()
        if reply := worker.take():
            return task, pickle.loads(reply)
        worker.stop()
        for unstarted in self._tasks.pop(worker):
            self.give(unstarted)
        return task, DIED

    def close(self) -> None:
        for worker in self._tasks:
            worker.stop()

    def _new_worker(self) -> Worker:
        if not can_fork():
            return Worker.launch(partial(Judge, **self._judge.recipe))
        allowed = os.sched_getaffinity(0)  # a worker and its children take turns, so one core suits them best
        free = allowed.difference(*(worker.cores for worker in self._tasks))
        own = {min(free)} if self._jobs == len(allowed) and free else set()
        return Worker.fork(self._judge, own, self._tasks)


def _has_room(tasks: deque[Task]) -> bool:
    return len(tasks) < _AHEAD and sum(len(task.pickled) for task in tasks) < _AHEAD_BYTES
