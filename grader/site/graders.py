"""Grade what a gradebook holds, for as long as the site runs.

Each hand-in is graded twice: at once for feedback, and later on the secret seed for the grade. The gradebook
says what is left to do, so after a crash or a full disk nothing needs to be recovered.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from threading import Lock

from grader.batch.batched import batched
from grader.batch.judging import to_grade
from grader.batch.run import parts_of
from grader.course.topic import Topic
from grader.gradebook import handins
from grader.gradebook.attempts import current_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import record, ungraded
from grader.gradebook.handins import Upload
from grader.gradebook.records import GradingSetup, Part
from grader.results import Result
from grader.site import judges
from grader.site.lanes import Ask, Lane, LaneJob, Pace, Rush

_QUICK = Pace(seconds=0.1, nice=0, idle=3600)
_MIDDLING = Pace(seconds=2.0, nice=7, idle=300)
_SLOW = Pace(seconds=None, nice=7, idle=300, gives_way=True)
_FINAL = _MIDDLING._replace(gives_way=True), _SLOW
_FIRST_DELAY, _LONGEST_DELAY = 5, 3600  # seconds before what has failed is tried again; it doubles
_BURST = 20  # results kept in one transaction, while hand-ins wait

JobKey = tuple[str, int | None]  # a student, and the number of their hand-in, or None for their grade


class Graders:
    """For one state of a topic's files. `book` lends the gradebook."""

    def __init__(
        self,
        topic: Topic,
        private: Path,
        lang: str,
        jobs: int,
        book: Callable[[], AbstractContextManager[Gradebook]],
    ) -> None:
        self._make_judge, self._book, self._rush = partial(judges.make_judge, topic, private), book, Rush()
        paces = _QUICK._replace(workers=jobs), _MIDDLING, _SLOW
        self._feedback = Lane(partial(self._make_judge, None, lang), paces, self._rush)
        self._final: Lane | None = None
        self._setup: GradingSetup | None = None  # what `_final` grades against
        self._jobs: dict[JobKey, Future[Result]] = {}  # until their results are in the gradebook
        self._attempts: dict[str, int] = {}  # those that are being graded on the secret seed
        self._retries: dict[JobKey, tuple[float, float]] = {}  # when, and after what delay
        self._lock = Lock()  # for `_jobs`, which requests add to

    @property
    def backlog(self) -> int:
        return len(self._jobs)

    @property
    def has_work(self) -> bool:
        return bool(self._jobs) or any(map(self._is_due, self._retries))

    def wake(self) -> None:
        self._feedback.wake()

    def close(self) -> None:
        for lane in filter(None, (self._feedback, self._final)):
            lane.close()

    def parts(self) -> tuple[Part, ...]:
        self._feedback.put(job := LaneJob("", lambda ask, _seconds: ask(parts_of), Future()))
        return tuple(job.done.result())

    def feedback(self, upload: Upload) -> Future[Result]:
        student, number = upload.receipt.student, upload.receipt.number
        with self._lock:
            if (student, number) not in self._jobs:
                self._rush.note_arrival()
                self._put(self._feedback, student, number, upload.receipt.lang, upload.attempt)
            return self._jobs[student, number]

    def hand_out(self) -> None:
        """Queue all that the gradebook says is left to do. A student's feedback comes before their grade."""
        with self._book() as book:
            waiting = {(each.receipt.student, each.receipt.number): each for each in handins.waiting(book)}
            pending, setup = ungraded(book), book.assignment.edition
        left = {*waiting, *((student, None) for student in pending)}
        self._retries = {key: retry for key, retry in self._retries.items() if key in left}
        for key in filter(self._is_due, waiting):
            self.feedback(waiting[key])
        busy = {student for student, _number in waiting}
        with self._lock:
            final = self._final_lane(setup)
            for student in pending:
                if student not in busy and self._is_due((student, None)):
                    self._put(final, student, None, setup.lang, None)

    def keep_results(self) -> bool:
        """Put what is finished into the gradebook, and say whether there was any. Raises a job's failure."""
        with self._lock:
            finished = {key: job for key, job in self._jobs.items() if job.done()}
        results = {key: job.result() for key, job in finished.items() if not job.exception()}
        for keys in batched(results, _BURST):
            with self._book() as book, book.db.transaction():
                for student, number in keys:
                    self._keep(book, number, results[student, number])
        for key in finished:
            student, number = key
            if key not in results or (number is None and results[key].score is None):
                self._put_off(key)
            else:  # a new attempt need not wait for an old one's delay
                self._retries.pop((student, None), None)
            with self._lock:
                del self._jobs[key]
        for error in filter(None, map(Future.exception, finished.values())):
            raise error
        return bool(results)

    def _keep(self, book: Gradebook, number: int | None, result: Result) -> None:
        if number:
            handins.keep_feedback(book, result.student, number, result)
        elif book.assignment.edition == self._setup and ungraded(book, among=[result.student]):
            record(book, [result], self._attempts)

    def _put_off(self, key: JobKey) -> None:
        delay = min(2 * self._retries[key][1], _LONGEST_DELAY) if key in self._retries else _FIRST_DELAY
        self._retries[key] = time.monotonic() + delay, delay

    def _is_due(self, key: JobKey) -> bool:
        return key not in self._jobs and self._retries.get(key, (0, 0))[0] < time.monotonic()

    def _put(self, lane: Lane, student: str, number: int | None, lang: str, attempt: int | None) -> None:
        job = LaneJob(student, partial(self._grade, student, lang, attempt), Future())
        self._jobs[student, number] = job.done
        lane.put(job)

    def _grade(self, student: str, lang: str, attempt: int | None, ask: Ask, seconds: float | None) -> object:
        """With no `attempt`, the one that counts by the time that a worker is free."""
        with self._book() as book:
            if attempt is None:
                attempt = self._attempts[student] = current_attempt(book, student)
            work = to_grade(book, student, attempt)
        if isinstance(work, Result):
            return work
        grade = partial(judges.grade, work=work, lang=lang, seconds=seconds)
        return ask(grade) or ask(partial(grade, is_hopeless=True))

    def _final_lane(self, setup: GradingSetup) -> Lane:
        """`grader grade --seed` can change the setup while the site runs."""
        if self._final is None or setup != self._setup:
            if self._final:
                self._final.close()
            self._jobs = {(student, number): job for (student, number), job in self._jobs.items() if number}
            self._final = Lane(partial(self._make_judge, setup.seed, setup.lang), _FINAL, self._rush)
            self._setup = setup
        return self._final
