"""Queues in front of worker processes. Work that is too slow for one lane starts again in a slower one."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

from grader.batch.run import parts_of
from grader.batch.worker import GLANCE, Worker, launch, result_of, task_of
from grader.errors import GradewellError, NeedsAttention
from grader.judge.budget import OverBudget
from grader.judge.judge import Judge

Ask = Callable[..., Any]  # `ask(function, *arguments)` has a worker call it; None if that was given up


class Pace(NamedTuple):
    """How one lane works."""

    seconds: float | None  # a job's budget
    nice: int  # the workers' priority
    idle: float  # seconds after which workers with nothing to do end
    gives_way: bool = False  # it starts nothing in a rush: even at low priority, a busy core answers late
    workers: int = 1


class LaneJob(NamedTuple):
    student: str
    action: Callable[[Ask, float | None], Any]  # called when its turn comes, with the lane's budget
    done: Future[Any]


class Rush:
    """Ten hand-ins within two and a half seconds are a rush."""

    def __init__(self) -> None:
        self._arrivals = deque([-float("inf")] * 10, maxlen=10)

    def note_arrival(self) -> None:
        self._arrivals.append(time.monotonic())

    def wait_out(self) -> None:
        """For at most two minutes, so that nothing waits for ever."""
        end = time.monotonic() + 120
        while time.monotonic() < min(self._arrivals[0] + 2.5, end):
            time.sleep(GLANCE)


class Lane:
    """Students take turns, and each has at most one worker at a time.

    It works at the first of `paces`, and the rest are for its slower lanes. `make_judge` is given `nice`.
    """

    def __init__(self, make_judge: Callable[[int], Judge], paces: Sequence[Pace], rush: Rush) -> None:
        self._pace, *slower = paces
        self._slower = Lane(make_judge, slower, rush) if slower else None
        self._start, self._rush = partial(launch, partial(make_judge, self._pace.nice)), rush
        self._changed = threading.Condition()
        self._jobs: dict[str, deque[LaneJob]] = {}  # by student; the first may be running
        self._turns: deque[str] = deque()
        self._running, self._is_closed = 0, False

    def wake(self) -> None:
        """Start the workers, which takes them a few seconds."""
        with self._changed:
            while self._running < self._pace.workers:
                self._running += 1
                threading.Thread(target=self._work, daemon=True).start()

    def put(self, job: LaneJob) -> None:
        with self._changed:
            if job.student not in self._jobs:
                self._turns.append(job.student)
            self._jobs.setdefault(job.student, deque()).append(job)
            self._changed.notify()
            self.wake()

    def close(self) -> None:
        """Every job that is left fails, and the workers end soon after."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        if self._slower:
            self._slower.close()

    def _take(self) -> LaneJob | None:
        with self._changed:
            self._changed.wait_for(lambda: self._turns or self._is_closed, self._pace.idle)
            if self._turns:
                return self._jobs[self._turns.popleft()][0]
            self._running -= 1
            return None

    def _end_turn(self, student: str) -> None:
        with self._changed:
            self._jobs[student].popleft()
            if self._jobs[student]:
                self._turns.append(student)
                self._changed.notify()
            else:
                del self._jobs[student]

    def _work(self) -> None:
        with closing(Worker(self._start)) as worker:

            def ask(function: Callable[..., object], *arguments: object) -> Any:
                return result_of(worker.run(task_of(function, *arguments), self._check_open))

            with suppress(Exception):  # the first job will meet the same fault, and can report it
                self._wait_to_start()
                ask(parts_of)  # this warms it up
            while job := self._take():
                self._do(job, ask)
                self._end_turn(job.student)

    def _do(self, job: LaneJob, ask: Ask) -> None:
        try:
            self._wait_to_start()
            if (result := job.action(ask, self._pace.seconds)) is None:
                raise GradewellError("The grading processes keep dying.")
            job.done.set_result(result)
        except OverBudget:
            assert self._slower  # the slowest lane has no budget
            self._slower.put(job)
        except Exception as error:  # whoever waits decides when to try again
            job.done.set_exception(error)

    def _wait_to_start(self) -> None:
        if self._pace.gives_way:
            self._rush.wait_out()
        self._check_open()

    def _check_open(self) -> None:
        if self._is_closed:
            raise NeedsAttention("The topic's files have just changed. Try again.")
