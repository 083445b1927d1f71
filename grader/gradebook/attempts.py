"""Submissions as they were received. A new attempt takes an earlier one's place, and both are kept."""

from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import datetime
from enum import Enum, auto
from hashlib import sha256
from typing import NamedTuple

from msgspec import Struct

from grader.errors import GradewellError, Unreadable
from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.gradebook.filenames import disk_key, report_names
from grader.gradebook.files import fetch, store
from grader.gradebook.history import now
from grader.intake.submission import Student, Submission, Work


class Receipt(Enum):
    COUNTS = auto()
    DISPLACES = auto()  # it replaces a file of the same name, which someone else may have sent
    SUPERSEDED = auto()  # a later attempt is here already


class StoredAttempt(NamedTuple):
    id: int
    origin: str
    received: datetime
    current: bool


class _Contents(Struct, frozen=True):
    filename: str = ""
    file: str = ""  # a digest in the table of files
    extras: Mapping[str, str] = {}
    refusal: str = ""  # why there is no file

    @property
    def digest(self) -> str:
        return sha256(encode(self).encode()).hexdigest()


class _Current(Struct, frozen=True):
    """The attempt that counts for a student."""

    id: int
    signature: str
    person: Student
    contents: _Contents


def receive(book: Gradebook, submission: Submission) -> Receipt:
    """Keep a submission as the student's current one, unless a later one is here already.

    Files are read only if their signature is new.
    """
    with book.db.transaction():
        person, current = _describe(submission), _current(book, submission.student)
        if current and _superseded(book, submission, current):
            if not _seen(book, submission):
                _add(book, submission, _store(book, submission), now())
            return Receipt.SUPERSEDED
        # A refusal may have had a passing cause, such as the file's permissions, so look again.
        is_same = current and current.signature == submission.signature and not current.contents.refusal
        contents = current.contents if current and is_same else _store(book, submission)
        if not current or contents != current.contents:
            _make_current(book, person, _add(book, submission, contents, now()))
            return Receipt.DISPLACES if current and not person.lms else Receipt.COUNTS
        if submission.signature != current.signature:
            book.db.rows("UPDATE attempts SET signature = ? WHERE id = ?", submission.signature, current.id)
        person = replace(person, submitted=person.submitted or current.person.submitted)
        if person != current.person:
            _make_current(book, person, current.id)
        return Receipt.COUNTS


def receive_dated(book: Gradebook, submission: Submission, arrived: datetime) -> tuple[int, datetime]:
    """Keep work that we saw arrive. Gives its attempt's id, and the time that it counts from.

    The same files again stay the same attempt, so that handing in twice cannot make anyone late.
    """
    with book.db.transaction():
        contents, current = _store(book, submission), _current(book, submission.student)
        before = current.person.submitted if current else None
        before = before if before and before.tzinfo else None
        if current and before and contents == current.contents:
            return current.id, before
        attempt = _add(book, submission, contents, arrived)
        if not before or before <= arrived:  # two uploads may overtake each other on their way here
            _make_current(book, replace(_describe(submission), submitted=arrived), attempt)
        return attempt, arrived


def _describe(submission: Submission) -> Student:
    return Student(**{detail.name: getattr(submission, detail.name) for detail in fields(Student)})


def _current(book: Gradebook, student: str) -> _Current | None:
    query = "SELECT id, signature, person, contents FROM students s JOIN attempts ON id = attempt"
    for id, signature, person, contents in book.db.rows(f"{query} WHERE s.student = ?", student):
        return _Current(id, signature, book.db.decode(person, Student), book.db.decode(contents, _Contents))
    return None


def _superseded(book: Gradebook, submission: Submission, current: _Current) -> bool:
    """Grading from last week's download again must not undo the late file that came after it."""
    given, kept = submission.submitted, current.person.submitted
    if given and kept and (given.tzinfo is None) == (kept.tzinfo is None):
        return given < kept
    if submission.signature == current.signature or not (submission.lms or submission.in_class):
        return False
    if _seen(book, submission):
        return True
    if submission.by_hand or not submission.lms:
        return False
    # A download that was copied or unpacked again has new signatures, but the same names and contents.
    query = "SELECT digest FROM attempts WHERE student = ? AND origin = ? AND digest != ?"
    replaced = book.db.column(str, query, submission.student, submission.origin, current.contents.digest)
    return bool(replaced) and _store(book, submission).digest in replaced


def _seen(book: Gradebook, submission: Submission) -> bool:
    seen = "SELECT 1 FROM attempts WHERE student = ? AND signature = ?"
    return bool(book.db.rows(seen, submission.student, submission.signature))


def _store(book: Gradebook, submission: Submission) -> _Contents:
    try:
        files = submission.read()
    except Unreadable as error:
        return _Contents(refusal=str(error))
    extras = {name: store(book.db, content) for name, content in sorted(files.extras.items())}
    return _Contents(files.filename, store(book.db, files.content), extras)


def _add(book: Gradebook, submission: Submission, contents: _Contents, at: datetime) -> int:
    about = {"student": submission.student, "signature": submission.signature, "origin": submission.origin}
    return book.db.insert(
        "attempts", **about, received=at.isoformat(), digest=contents.digest, contents=encode(contents)
    )


def _make_current(book: Gradebook, person: Student, attempt: int) -> None:
    student, columns = person.student, {"attempt": attempt, "person": encode(person)}
    if book.has(student):
        book.update(student, **columns, published=None)
        return
    taken = "SELECT 1 FROM students WHERE report_key = ?"
    report = next(name for name in report_names(student) if not book.db.rows(taken, disk_key(name)))
    book.db.insert("students", student=student, **columns, report=report, report_key=disk_key(report))


def current_attempt(book: Gradebook, student: str) -> int:
    """The id of the attempt that counts."""
    return book.db.one(int, "SELECT attempt FROM students WHERE student = ?", student)


def ever_received(book: Gradebook) -> list[str]:
    """Everyone who has an attempt here, even if they were since dropped."""
    return book.db.column(str, "SELECT DISTINCT student FROM attempts")


def latest_attempt(book: Gradebook) -> int:
    """The id of the last attempt that was received from anyone."""
    return book.db.one(int, "SELECT coalesce(max(id), 0) FROM attempts")


def resubmitted_since(book: Gradebook, attempt_id: int) -> list[str]:
    """Students who had handed in by the time of that attempt, and have handed in again since."""
    query = "SELECT student FROM students JOIN attempts USING (student) WHERE id <= ?1 AND attempt > ?1"
    return book.db.column(str, query, attempt_id)


_OWN = "FROM attempts JOIN students USING (student) WHERE student = ?"


def attempts(book: Gradebook, student: str) -> list[StoredAttempt]:
    """The student's attempts, oldest first."""
    query = f"SELECT id, origin, received, id = attempt {_OWN} ORDER BY id"
    return book.db.select(StoredAttempt, query, student)


def work(book: Gradebook, student: str, attempt_id: int | None = None) -> Work:
    """The files of an attempt, by default the current one. `Unreadable` where none could be taken."""
    query = f"SELECT contents {_OWN} AND id = coalesce(?, attempt)"
    for contents in book.db.objects(_Contents, query, student, attempt_id):
        if not contents.file:
            raise Unreadable(contents.refusal)
        extras = {name: fetch(book.db, digest) for name, digest in contents.extras.items()}
        return Work(student, contents.filename, fetch(book.db, contents.file), extras)
    raise GradewellError(f"There is no such attempt by {student!r} in {book.db.path}.")
