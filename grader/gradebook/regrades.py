"""Students' requests to have one exercise looked at again, and the staff's answers."""

from datetime import datetime

from msgspec import Struct

from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.gradebook.history import now


class Regrade(Struct, frozen=True):
    student: str
    item: str
    reason: str
    asked: datetime
    answer: str = ""
    answered_by: str = ""


def ask(book: Gradebook, student: str, item: str, reason: str) -> bool:
    """False if they have asked about this item before."""
    request = encode(Regrade(student, item, reason, now()))
    return book.db.changes("INSERT OR IGNORE INTO regrades VALUES (?, ?, ?)", student, item, request)


def answer(book: Gradebook, student: str, item: str, text: str, by: str) -> bool:
    """False if no such request waits. One marker's answer never replaces another's."""
    statement = """UPDATE regrades SET request = json_set(request, '$.answer', ?, '$.answered_by', ?)
                   WHERE student = ? AND item = ? AND json_extract(request, '$.answer') = '' """
    return book.db.changes(statement, text, by, student, item)


def requests(book: Gradebook, student: str | None = None) -> list[Regrade]:
    """Everyone's, or one student's, oldest first."""
    query = "SELECT request FROM regrades r JOIN students USING (student) WHERE student = ?1 OR ?1 IS NULL"
    return book.db.objects(Regrade, f"{query} ORDER BY r.rowid", student)
