"""What a grading run asks of the gradebook, and tells it."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache

from msgspec.json import decode

from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.gradebook.history import Cause, log, login, now, settle
from grader.gradebook.records import Change, Edition
from grader.gradebook.standing import TOTAL
from grader.intake.deadlines import Lateness
from grader.results import Result, Verdict


@cache
def _operator() -> str:
    return f"grader (run by {name})" if (name := login()) else "grader"


def has_results(book: Gradebook) -> bool:
    return bool(book.db.rows("SELECT 1 FROM results LIMIT 1"))


def ungraded(book: Gradebook, among: Collection[str] = ()) -> list[str]:
    """Students with no result, with one that is out of date, or with a grader's fault to try again."""
    only = f"AND student IN ({', '.join('?' * len(among))})" if among else ""
    rows = book.db.rows(
        "SELECT student FROM students s LEFT JOIN results r USING (student)"
        f" WHERE (r.attempt IS NOT s.attempt OR r.edition != ? OR r.faulty) {only} ORDER BY student",
        *(encode(book.assignment.edition), *among),
    )
    return [student for (student,) in rows]


def record(book: Gradebook, results: Iterable[Result]) -> None:
    """Keep the judge's results for these students' current attempts."""
    edition = book.assignment.edition
    with book.db.transaction():
        for result in results:
            [(attempt, graded, earlier)] = book.db.rows(
                "SELECT s.attempt, r.attempt, r.edition FROM students s LEFT JOIN results r USING (student)"
                " WHERE student = ?",
                result.student,
            )
            faulty = any(exercise.verdict is Verdict.GRADER_ERROR for exercise in result.exercises)
            book.db.rows(
                "REPLACE INTO results VALUES (?, ?, ?, ?, ?)",
                *(result.student, attempt, encode(edition), faulty, encode(result)),
            )
            if graded is None:
                settle(book, result.student, Cause.GRADE, _operator(), "graded")
                continue
            reasons = ["a new submission"] if graded != attempt else []
            reasons += edition.since(decode(earlier, type=Edition))
            why = ", ".join(reasons) or "tried again after a grader's fault"
            settle(book, result.student, Cause.REGRADE, _operator(), why)


def remove(book: Gradebook, student: str) -> None:
    """Take a student out of the class. Their attempts, marks and history stay, should they come back."""
    with book.db.transaction():
        score = book.standing(student).score
        log(book, student, Cause.REGRADE, [Change(TOTAL, score, None, _operator(), now(), "dropped")])
        for table in ("scores", "results", "students"):
            book.db.rows(f"DELETE FROM {table} WHERE student = ?", student)


def set_lateness(book: Gradebook, lateness: Mapping[str, Lateness]) -> None:
    """Give everyone their lateness; those left out have no due time. Nobody is graded again for it."""
    with book.db.transaction():
        waiting = set(ungraded(book))
        for student, stored in book.db.rows("SELECT student, lateness FROM students"):
            if (text := encode(lateness.get(student))) == stored:
                continue
            book.db.rows("UPDATE students SET lateness = ? WHERE student = ?", text, student)
            if student not in waiting:  # their scores are settled when their result comes
                settle(
                    book, student, Cause.REGRADE, _operator(), "the deadline or the time handed in changed"
                )


def set_names(book: Gradebook, names: Mapping[str, str]) -> None:
    """Spell names as the roster does."""
    with book.db.transaction():
        book.db.each(
            "UPDATE students SET roster_name = ?1, published = NULL WHERE student = ?2 AND roster_name != ?1",
            [(names.get(student, ""), student) for student in book.students()],
        )
