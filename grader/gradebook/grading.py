"""What a grading run asks of the gradebook, and tells it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

from grader.gradebook.attempts import current_attempt, work
from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.gradebook.history import Cause, log, login, now, settle
from grader.gradebook.images import images_digest, refers_to_files
from grader.gradebook.records import Change, GradingSetup
from grader.gradebook.standing import TOTAL, Standing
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
    query = f"""SELECT student FROM students s LEFT JOIN results r USING (student)
                WHERE (r.attempt IS NOT s.attempt OR r.edition != ? OR r.faulty) {only} ORDER BY student"""
    return book.db.column(str, query, encode(book.assignment.edition), *among)


def record(
    book: Gradebook, results: Iterable[Result], attempts: Mapping[str, int] | None = None
) -> list[Standing]:
    """Keep the judge's results for these students' current attempts, and say where they now stand.

    `attempts` says which were graded. If a student has handed in again meanwhile, their result is dropped.
    """
    with book.db.transaction():
        current = [(result, current_attempt(book, result.student)) for result in results]
        return [_record(book, one, id) for one, id in current if not attempts or attempts[one.student] == id]


def _record(book: Gradebook, result: Result, attempt: int) -> Standing:
    student, edition = result.student, book.assignment.edition
    cause, why = Cause.GRADE, "graded"
    for graded, earlier in book.db.rows("SELECT attempt, edition FROM results WHERE student = ?", student):
        reasons = edition.since(book.db.decode(earlier, GradingSetup))
        if graded != attempt:
            reasons.insert(0, "a new submission")
            _keep_answers(book, student, graded)
        cause, why = Cause.REGRADE, ", ".join(reasons) or "tried again after a grader's fault"
    faulty = any(exercise.verdict is Verdict.GRADER_ERROR for exercise in result.exercises)
    row = student, attempt, encode(edition), faulty, encode(result), encode(images_in(book, result, attempt))
    book.db.rows("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", *row)
    return settle(book, student, cause, _operator(), why, now())


def images_in(book: Gradebook, result: Result, attempt: int) -> dict[str, str]:
    """A digest of the images in each written answer that shows any."""
    digests = {
        each.name: images_digest(each.answer, work(book, result.student, attempt))
        for each in result.exercises
        if each.answer and refers_to_files(each.answer)
    }
    return {name: digest for name, digest in digests.items() if digest}


def _keep_answers(book: Gradebook, student: str, attempt: int) -> None:
    """Even unmarked ones are kept, since someone may be marking them now, or in a copy of the gradebook."""
    items = book.standing(student).items
    rows = [(student, item.name, item.marking.basis, attempt, item.text) for item in items if item.text]
    book.db.each("REPLACE INTO earlier_answers VALUES (?, ?, ?, ?, ?)", rows)


def unsearched(book: Gradebook) -> list[str]:
    """Students whose result is up to date, and has failing code for which no repair has been sought."""
    query = """
        SELECT student FROM students s JOIN results r USING (student)
        WHERE r.attempt = s.attempt AND r.edition = ? AND EXISTS (
            SELECT 1 FROM json_each(r.result, '$.exercises')
            WHERE json_extract(value, '$.code') != '' AND NOT ifnull(json_extract(value, '$.searched'), 0)
        ) ORDER BY student"""
    return book.db.column(str, query, encode(book.assignment.edition))


def record_lines(book: Gradebook, result: Result) -> None:
    """Replace a stored result with one that explains more, and put its report out of date.

    No score, mark or history changes: a result whose scores, code or answers differ is ignored.
    """

    def bases(result: Result) -> list[str]:
        return [marking.basis for marking in Standing.of(result).markings.values()]

    with book.db.transaction():
        if bases(result) == bases(book.standing(result.student).result):
            book.db.rows("UPDATE results SET result = ? WHERE student = ?", encode(result), result.student)
            book.update(result.student, published=None)


def remove(book: Gradebook, student: str) -> None:
    """Take a student out of the class. Their attempts, marks and history stay, should they come back."""
    with book.db.transaction():
        score = book.standing(student).score
        log(book, student, Cause.REGRADE, [Change(TOTAL, score, None, _operator(), now(), "dropped")])
        for table in ("scores", "results", "students"):
            book.db.rows(f"DELETE FROM {table} WHERE student = ?", student)


def set_lateness(book: Gradebook, lateness: Mapping[str, Lateness]) -> None:
    """Give everyone their lateness; those left out have no due time. Nobody is graded again for it."""
    why = "the deadline or the time handed in changed"
    with book.db.transaction():
        waiting = set(ungraded(book))  # their scores are settled when their result comes
        for student, stored in book.db.rows("SELECT student, lateness FROM students"):
            if (text := encode(lateness.get(student))) != stored:
                book.update(student, lateness=text)
                if student not in waiting:
                    settle(book, student, Cause.REGRADE, _operator(), why, now())


def set_names(book: Gradebook, names: Mapping[str, str]) -> None:
    """Spell names as the roster does."""
    _set_column(book, "roster_name", lambda student: names.get(student, ""))


def set_roster_ids(book: Gradebook, ids: Mapping[str, Iterable[str]]) -> None:
    """Keep each student's ids on the roster, so that markers can search for them or have them hidden."""
    _set_column(book, "roster_ids", lambda student: encode(list(ids.get(student, ()))))


def set_holds(book: Gradebook, holds: Mapping[str, str]) -> None:
    """Flag these students, each for a reason, until their total is overridden. All other holds are lifted."""
    _set_column(book, "hold", lambda student: holds.get(student, ""))


def _set_column(book: Gradebook, column: str, value: Callable[[str], str]) -> None:
    with book.db.transaction():
        book.db.each(
            f"UPDATE students SET {column} = ?1, published = NULL WHERE student = ?2 AND {column} != ?1",
            [(value(student), student) for student in book.students()],
        )
