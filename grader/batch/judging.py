"""Judge the students who need it, and keep their results and reports."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from grader.batch.batched import batched
from grader.errors import Unreadable
from grader.gradebook.attempts import current_attempt, work
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import record, ungraded
from grader.intake.submission import Work
from grader.reports.publish import write_reports
from grader.results import Result, Status

if TYPE_CHECKING:
    from grader.batch.pool import Dispatcher
    from grader.judge.judge import Judge

_BATCH = 32
_MAX_EARLY = 1000  # results that may wait in memory


class Judging:
    """It judges the gradebook's own copies, so a changed topic reaches students from earlier runs too.

    Until somebody needs judging, `judge` is not called, and numpy and pytest are not imported.
    """

    def __init__(
        self,
        book: Gradebook,
        judge: Callable[[], "Judge"],
        jobs: int | None,
        cluster: str | None,
        stack: ExitStack,
        allow_plaintext: bool = False,
    ) -> None:
        self._allow_plaintext = allow_plaintext
        self._book, self._judge, self._jobs, self._cluster = book, judge, jobs, cluster
        self._stack = stack
        self._queue: deque[str] = deque()
        self._offered: set[str] = set()
        self._early: list[Result] = []  # not recorded until everyone's name and lateness are known
        self._refused: list[Result] = []
        self._attempts: dict[str, int] = {}  # those being graded; the course's site may take newer ones

    def offer(self, students: Collection[str]) -> None:
        """Keep the workers busy with students who are in, while the others are still being stored."""
        self._enqueue(ungraded(self._book, among=students))
        if len(self._offered) > 1 and len(self._early) < _MAX_EARLY:
            self._early += self._results(wait=False)

    def finish(self, progress: Callable[[int, int], object]) -> int:
        """Judge everyone, and say how many that was."""
        self._enqueue(ungraded(self._book))
        done, total = 0, len(self._offered)
        if not total:
            return 0
        progress(done, total)
        for batch in batched(self._all_results(), _BATCH):
            with self._book.db.transaction():
                write_reports(self._book, record(self._book, batch, self._attempts))
            done += len(batch)
            progress(done, total)
        return done

    def _enqueue(self, students: list[str]) -> None:
        self._queue += (student for student in students if student not in self._offered)
        self._offered.update(students)

    def _all_results(self) -> Iterator[Result]:
        """The early ones are mixed in, or the workers would run dry while their reports are written."""
        for result in self._results(wait=True):
            yield result
            if self._early:
                yield self._early.pop()
        yield from self._early
        yield from self._refused

    @cached_property
    def dispatcher(self) -> "Dispatcher":
        from grader.batch.pool import Dispatcher, open_pool

        pool = open_pool(self._judge(), self._jobs, self._cluster, self._allow_plaintext)
        return Dispatcher(self._judge(), self._stack.enter_context(pool))

    def _results(self, wait: bool) -> Iterator[Result]:
        return self.dispatcher.results(self._works(), wait=wait)

    def _works(self) -> Iterator[Work]:
        while self._queue:
            student = self._queue.popleft()
            self._attempts[student] = current_attempt(self._book, student)
            try:
                yield work(self._book, student, self._attempts[student])
            except Unreadable as cause:
                limit = self._judge().max_score
                self._refused.append(Result(student, Status.UNREADABLE, limit, message=str(cause)))
