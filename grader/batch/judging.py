"""Store the submissions, judge the students who need it, and keep their results and reports."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from grader.batch.batched import batched
from grader.errors import Unreadable
from grader.gradebook.attempts import Receipt, current_attempt, receive, work
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import record, ungraded
from grader.intake.submission import Submission, Work
from grader.reports.publish import write_reports
from grader.results import Result, Status

if TYPE_CHECKING:
    from grader.batch.pool import Dispatcher

_STORED, _RECORDED = 256, 32  # submissions, and results, to a transaction
_FEW = 8  # submissions that are stored before the workers get more
_MAX_READY = 1000  # results that may wait in memory


def to_grade(book: Gradebook, student: str, attempt: int) -> Work | Result:
    """The attempt's files. Where none could be kept, there is nothing to run, and this is its result."""
    try:
        return work(book, student, attempt)
    except Unreadable as cause:
        return Result(student, Status.UNREADABLE, book.assignment.max_score, message=str(cause))


class Judging:
    """It judges the gradebook's own copies, so a changed topic reaches students from earlier runs too.

    Until somebody needs judging, `dispatcher` is not called, and numpy and pytest are not imported.
    """

    def __init__(self, book: Gradebook, dispatcher: Callable[[], "Dispatcher"]) -> None:
        self._book, self._dispatcher = book, dispatcher
        self._queue: deque[str] = deque()
        self._offered: set[str] = set()
        self._ready: list[Result] = []  # not recorded until everyone's name and lateness are known
        self._attempts: dict[str, int] = {}  # those being graded; the course's site may take newer ones

    def receive(self, submissions: Sequence[Submission]) -> dict[str, Receipt]:
        """Store them. The workers start on those that are in, while the others are still being stored."""
        receipts: dict[str, Receipt] = {}
        for batch in batched(submissions, _STORED):
            with self._book.db.transaction():
                for few in batched(batch, _FEW):
                    received = {handed.student: receive(self._book, handed) for handed in few}
                    receipts |= received
                    self._enqueue(ungraded(self._book, among=received))
                    if len(self._offered) > 1 and len(self._ready) < _MAX_READY:
                        self._ready += list(self._dispatcher().results(self._works(), wait=False))
        return receipts

    def finish(self, progress: Callable[[int, int], object]) -> int:
        """Judge everyone, and say how many that was."""
        self._enqueue(ungraded(self._book))
        done, total = 0, len(self._offered)
        if not total:
            return 0
        progress(done, total)
        for batch in batched(self._all_results(), _RECORDED):
            with self._book.db.transaction():
                write_reports(self._book, record(self._book, batch, self._attempts))
            done += len(batch)
            progress(done, total)
        return done

    def _enqueue(self, students: list[str]) -> None:
        self._queue += (student for student in students if student not in self._offered)
        self._offered.update(students)

    def _all_results(self) -> Iterator[Result]:
        """The ready ones are mixed in, or the workers would run dry while their reports are written."""
        for result in self._dispatcher().results(self._works()):
            yield result
            if self._ready:
                yield self._ready.pop()
        yield from self._ready

    def _works(self) -> Iterator[Work]:
        while self._queue:
            student = self._queue.popleft()
            self._attempts[student] = current_attempt(self._book, student)
            if isinstance(found := to_grade(self._book, student, self._attempts[student]), Result):
                self._ready.append(found)
            else:
                yield found
