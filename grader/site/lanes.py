"""Queues in front of worker processes. Work that is too slow for one lane starts again in a slower one."""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from grader.batch.pool import TRIES
from grader.batch.worker import Worker
from grader.errors import GradewellError, NeedsAttention
from grader.judge.judge import Judge
from grader.site import judges

_GLANCE = 0.5  # seconds between looks at whether a lane has closed, or a rush is over


class Pace(NamedTuple):
    """How one lane works."""

    seconds: float | None  # a job's budget
    nice: int  # the workers' priority
    idle: float  # seconds after which workers with nothing to do end
    gives_way: bool = False  # it starts nothing in a rush: even at low priority, a busy core answers late
    workers: int = 1


@dataclass(eq=False)
class LaneJob:
    """With no `task`, a job asks what the topic's exercises are. A task is read only when its turn comes."""

    student: str
    task: Callable[[], judges.GradingTask] | None = None
    done: Future[Any] = field(default_factory=Future)
    deaths: int = 0  # of workers, over this job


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
            time.sleep(_GLANCE)


class Lane:
    """Students take turns, and each has at most one worker at a time.

    It works at the first of `paces`, and the rest are for its slower lanes. `make_judge` is given `nice`.
    """

    def __init__(self, make_judge: Callable[[int], Judge], paces: Sequence[Pace], rush: Rush) -> None:
        self._pace, *slower = paces
        self._slower = Lane(make_judge, slower, rush) if slower else None
        self._make_judge, self._rush = partial(make_judge, self._pace.nice), rush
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
        worker = None
        with suppress(GradewellError, OSError):  # the first job will meet the same fault, and can report it
            self._wait_to_start()
            worker = Worker.launch(self._make_judge)
            self._ask(worker, LaneJob(""))  # this warms it up
        while job := self._take():
            try:
                self._wait_to_start()
                worker = worker or Worker.launch(self._make_judge)
                if (reply := self._ask(worker, job)) is None:
                    worker.stop()
                    worker = None
                self._settle(job, reply)
            except Exception as error:  # whoever waits decides when to try again
                job.done.set_exception(error)
            finally:
                self._end_turn(job.student)
        if worker:
            worker.stop()

    def _wait_to_start(self) -> None:
        if self._pace.gives_way:
            self._rush.wait_out()
        if self._is_closed:
            raise NeedsAttention("The topic's files have just changed. Try again.")

    def _ask(self, worker: Worker, job: LaneJob) -> bytes | None:
        """None if the worker has died, or the lane has closed."""
        grade = partial(judges.grade, seconds=self._pace.seconds, is_hopeless=job.deaths >= TRIES)
        worker.give(pickle.dumps((grade, job.task()) if job.task else (judges.parts, None)))
        while not worker.link.poll(_GLANCE):
            if self._is_closed:
                return None
        return worker.take()

    def _settle(self, job: LaneJob, reply: bytes | None) -> None:
        job.deaths += reply is None
        result = pickle.loads(reply) if reply else None
        if isinstance(result, Exception):
            raise result
        if result is not None:
            job.done.set_result(result)
        elif job.deaths > TRIES:
            raise GradewellError("The grading processes keep dying.")
        else:
            (self._slower if self._slower and reply else self).put(job)
