"""Students come into the gradebook, or are taken out of it."""

from collections.abc import Callable, Collection, Iterable, Sequence

from grader.batch.batched import batched
from grader.errors import GradewellError, nearest
from grader.gradebook.attempts import Receipt, ever_received, receive
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import remove
from grader.intake.submission import Person, Submission
from grader.reports.publish import report_path

_BATCH, _FEW = 256, 8


def enrolled(book: Gradebook, people: Iterable[Person], dropped: set[str]) -> list[Person]:
    """Who will be in the gradebook after this run, each as last described."""
    latest = {person.student: person for person in people}
    for name in sorted(dropped.difference(latest, ever_received(book))):
        raise GradewellError(f"There is no student {name!r} to drop. {nearest(name, latest)}")
    return [person for student, person in latest.items() if student not in dropped]


def drop_all(book: Gradebook, students: set[str]) -> None:
    for student in students.intersection(book.students()):
        report_path(book, book.standing(student)).unlink(missing_ok=True)
        remove(book, student)


def receive_all(
    book: Gradebook, submissions: Sequence[Submission], offer: Callable[[Collection[str]], None]
) -> dict[str, Receipt]:
    """`offer` is told of each few students as soon as they are stored."""
    receipts: dict[str, Receipt] = {}
    for batch in batched(submissions, _BATCH):
        with book.db.transaction():
            for few in batched(batch, _FEW):
                received = {handed.student: receive(book, handed) for handed in few}
                offer(received)
                receipts |= received
    return receipts
