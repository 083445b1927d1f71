"""Every change of a score is written down, in the transaction that makes it."""

import getpass
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct

from grader.gradebook.book import Gradebook
from grader.gradebook.records import Change
from grader.gradebook.standing import Standing
from grader.results import Verdict
from grader.text import printable


class Cause(StrEnum):
    GRADE = "grade"  # a student's first result
    REGRADE = "regrade"  # anything else that a grading run did
    MARK = "mark"


class Move(Struct, frozen=True):
    """A total that grading again has changed."""

    student: str
    old: float | None
    new: float | None
    why: str


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def login() -> str:
    """Who is at the keyboard. A container's user may have no name."""
    try:
        return printable(getpass.getuser())
    except (KeyError, OSError):
        return ""


def log(book: Gradebook, student: str, cause: Cause, changes: Iterable[Change]) -> None:
    book.db.each(
        "INSERT INTO history (student, item, old, new, who, at, why, cause) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(student, c.item, c.old, c.new, c.by, c.at.isoformat(), c.why, cause) for c in changes],
    )


def settle(
    book: Gradebook, student: str, cause: Cause, by: str, why: str, at: datetime, marked: str | None = None
) -> Standing:
    """Work out a student's scores afresh, log those that differ, and put the report out of date.

    The `marked` item is logged even if its score stays: a zero, or a rival mark, is a decision too.
    """
    standing = book.standing(student)
    old = dict(book.db.rows("SELECT item, score FROM scores WHERE student = ?", student))
    new = standing.scores
    moved = [item for item in new | old if item not in old or old[item] != new.get(item) or item == marked]
    log(book, student, cause, [Change(item, old.get(item), new.get(item), by, at, why) for item in moved])
    store_scores(book, standing)
    return standing


def store_scores(book: Gradebook, standing: Standing) -> None:
    """Fill the table `scores`, from which lists of the class are made without reading results."""
    student, scores, obstacles = standing.student, standing.scores, standing.obstacles
    blank = {item.name for item in standing.items if item.result.verdict is Verdict.NOT_ATTEMPTED}
    rows = [
        (student, item, scores[item], marking.state, item in blank, marking.basis, obstacles.get(item, ""))
        for item, marking in standing.markings.items()
    ]
    book.db.rows("DELETE FROM scores WHERE student = ?", student)
    book.db.each("INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    book.update(student, published=None)


def take_moves(book: Gradebook) -> tuple[Move, ...]:
    """The totals that grading has moved since this was last asked, so a killed run's are not missed."""
    with book.db.transaction():
        rows = book.db.select(
            tuple[str, float | None, float | None, str, str],
            "SELECT student, old, new, why, cause FROM history"
            " WHERE id > ? AND item = '' AND cause != 'mark' ORDER BY id",
            book.recall("announced", int) or 0,
        )
        book.remember("announced", book.db.one(int, "SELECT coalesce(max(id), 0) FROM history"))
    newcomers = {student for student, *_, cause in rows if cause == Cause.GRADE}
    moves: dict[str, Move] = {}
    for student, old, new, why, _ in rows:
        if earlier := moves.get(student):
            moves[student] = Move(student, earlier.old, new, f"{earlier.why}, {why}")
        elif student not in newcomers:
            moves[student] = Move(student, old, new, why)
    return tuple(move for _, move in sorted(moves.items()) if move.old != move.new)
