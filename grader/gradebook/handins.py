"""What came in through the course's site: each hand-in's receipt, and the feedback that it got."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from msgspec import Struct

from grader.gradebook.attempts import current_attempt, receive_dated
from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.intake.deadlines import Lateness
from grader.intake.submission import Person, Submission, Work
from grader.results import Result


class StoredFile(Struct, frozen=True):
    name: str
    bytes: int
    sha256: str


class UploadReceipt(Struct, frozen=True):
    student: str
    number: int  # from 1 for each student
    arrived: datetime
    counts_from: datetime  # earlier than `arrived` if the same files were here already
    files: tuple[StoredFile, ...]  # the one that is graded comes first
    lang: str  # of its feedback


@dataclass(frozen=True)
class Upload:
    receipt: UploadReceipt
    attempt: int
    counts: bool  # these are the files that the grade is for
    feedback: Result | None


def hand_in(
    book: Gradebook, person: Person, work: Work, arrived: datetime, lang: str, lateness: Lateness | None
) -> Upload:
    student = person.student
    submission = Submission(student, person.name, ids=person.ids, origin=work.filename, read=lambda: work)
    contents = [(work.filename, work.content), *work.extras.items()]
    files = tuple(StoredFile(name, len(data), sha256(data).hexdigest()) for name, data in contents)
    with book.db.transaction():
        attempt, counts_from = receive_dated(book, submission, arrived)
        receipt = UploadReceipt(student, count(book, student) + 1, arrived, counts_from, files, lang)
        row = student, receipt.number, attempt, encode(receipt)
        book.db.rows("INSERT INTO handins VALUES (?, ?, ?, ?, NULL)", *row)
        counts = attempt == current_attempt(book, student)
        if counts and counts_from == arrived:
            book.update(student, lateness=encode(lateness))
    return Upload(receipt, attempt, counts, None)


def count(book: Gradebook, student: str) -> int:
    return book.db.one(int, "SELECT count(*) FROM handins WHERE student = ?", student)


def has_any(book: Gradebook) -> bool:
    return bool(book.db.rows("SELECT 1 FROM handins LIMIT 1"))


def of(book: Gradebook, student: str, number: int | None = None) -> list[Upload]:
    """The student's hand-ins, or just one of them, oldest first."""
    return _select(book, "student = ? AND number = coalesce(?, number)", student, number)


def waiting(book: Gradebook) -> list[Upload]:
    """Those that have no feedback yet, oldest first."""
    return _select(book, "feedback IS NULL")


def keep_feedback(book: Gradebook, student: str, number: int, feedback: Result) -> None:
    statement = "UPDATE handins SET feedback = ? WHERE student = ? AND number = ? AND feedback IS NULL"
    book.db.rows(statement, encode(feedback), student, number)


def _select(book: Gradebook, condition: str, *values: object) -> list[Upload]:
    query = f"""SELECT receipt, h.attempt, h.attempt = s.attempt, coalesce(feedback, '')
                FROM handins h JOIN students s USING (student) WHERE {condition} ORDER BY h.rowid"""
    rows = book.db.select(tuple[str, int, bool, str], query, *values)
    decode = book.db.decode
    return [
        Upload(decode(receipt, UploadReceipt), attempt, counts, decode(told, Result) if told else None)
        for receipt, attempt, counts, told in rows
    ]
