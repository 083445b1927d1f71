"""The steps of a grading run that go through the class, a burst of students to a transaction."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from grader.errors import GradewellError, Unreadable, nearest
from grader.gradebook.attempts import Receipt, ever_received, receive, work
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import record, remove
from grader.intake.submission import Person, Submission, Work
from grader.reports.publish import publish_reports, report_path
from grader.results import Result, Status, Verdict

if TYPE_CHECKING:
    from grader.judge.judge import Judge

_BURST = 32  # results in one transaction
_BURST_SECONDS = 1.0  # or as many as come in this time
T = TypeVar("T")


def enrolled(book: Gradebook, people: Iterable[Person], dropped: set[str]) -> list[Person]:
    """Who will be in the gradebook after this run, each as last described."""
    latest = {person.student: person for person in people}
    if strangers := dropped and dropped - latest.keys() - ever_received(book):
        raise GradewellError(
            f"There is no student {min(strangers)!r} to drop. {nearest(min(strangers), latest)}"
        )
    return [person for student, person in latest.items() if student not in dropped]


def drop_all(book: Gradebook, students: set[str]) -> None:
    for student in students.intersection(book.students()):
        report_path(book, book.standing(student)).unlink(missing_ok=True)
        remove(book, student)


def receive_all(book: Gradebook, submissions: Sequence[Submission]) -> dict[str, Receipt]:
    receipts: dict[str, Receipt] = {}
    for burst in _bursts(submissions, 8 * _BURST):
        with book.db.transaction():
            receipts |= {handed.student: receive(book, handed) for handed in burst}
    return receipts


def judge_all(
    book: Gradebook,
    judge: "Judge",
    students: Sequence[str],
    jobs: int | None,
    cluster: str | None,
    progress: Callable[[int, int], object],
) -> None:
    """Judge the gradebook's own copies, so a changed topic reaches students from earlier runs too."""
    from grader.batch.workers import grade_all

    refused: list[Result] = []

    def works() -> Iterator[Work]:
        for student in students:
            try:
                yield work(book, student)
            except Unreadable as cause:
                refused.append(Result(student, Status.UNREADABLE, judge.max_score, message=str(cause)))

    def results() -> Generator[Result, None, None]:
        workers = 1 if len(students) == 1 else jobs and min(jobs, len(students))
        yield from (
            _with_cause(judge, result) for _work, result in grade_all(judge, works(), workers, cluster)
        )
        yield from refused

    done = 0
    progress(done, len(students))
    with closing(results()) as stream:
        for burst in _bursts(stream, _BURST):
            with book.db.transaction():
                record(book, burst)
                publish_reports(book, [result.student for result in burst])
            done += len(burst)
            progress(done, len(students))


def _with_cause(judge: "Judge", result: Result) -> Result:
    """A student is told only that the grader failed. The message, which is the instructor's, says why."""
    failed = {exercise.name for exercise in result.exercises if exercise.verdict is Verdict.GRADER_ERROR}
    if result.message or not failed:
        return result
    from grader.judge.exercises import case_id

    faults, causes = judge.faults, []
    for exercise in (exercise for exercise in judge.exercises if exercise.name in failed):
        cases = [case_id(case) for test in exercise.tests for case in test.cases]
        causes += [f"{case} {faults[case]}" for case in cases if case in faults] or [
            f"the reference's {exercise.name} also fails in the sandbox: "
            "it may need more seconds or memory_mb, or a file outside data/"
        ]
    return replace(result, message="; ".join(causes))


def _bursts(items: Iterable[T], most: int) -> Iterator[list[T]]:
    burst: list[T] = []
    start = time.monotonic()
    for item in items:
        burst.append(item)
        if len(burst) == most or time.monotonic() - start > _BURST_SECONDS:
            yield burst
            burst, start = [], time.monotonic()
    if burst:
        yield burst
