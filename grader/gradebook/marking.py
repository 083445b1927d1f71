"""Marks and overrides, by any number of people, at once or apart.

A mark is never changed: a later one names the marks that its author saw, and replaces only those.
One that was made without sight of the mark in force stands beside it as a rival until someone who
sees both decides. Merging a copy of the gradebook replays its marks under the same rule.
"""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from msgspec.json import decode

from grader.errors import GradewellError, nearest
from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.gradebook.history import Cause, now, settle
from grader.gradebook.standing import TOTAL, Mark, Marking, State

LONGEST_TEXT = 20_000  # characters in a comment or a reason


@dataclass(frozen=True)
class Merged:
    added: int
    conflicts: tuple[tuple[str, str], ...]  # (student, item): all that the gradebook now holds
    strangers: tuple[str, ...]  # marked in the copy but unknown here, so left out


def mark(
    book: Gradebook,
    student: str,
    question: str,
    points: float | None,
    *,
    by: str,
    version: str,
    ticks: Iterable[int] = (),
    comment: str = "",
) -> Marking:
    """Mark a written answer. `version` is that of the `Marking` which the marker saw."""
    rubrics = {question.name: question.rubric for question in book.assignment.questions}
    if question not in rubrics:
        raise GradewellError(f"There is no written answer {question!r}. {nearest(question, rubrics)}")
    ticked = tuple(sorted(set(ticks)))
    if not all(0 <= tick < len(rubrics[question]) for tick in ticked):
        raise GradewellError(f"The rubric of {question} has changed. Look at it again, then mark.")
    wording = tuple(rubrics[question][tick].text for tick in ticked)
    made = replace(_made(points, by, comment), ticks=ticked, rubric=wording)
    return _save(book, student, question, made, version)


def override(
    book: Gradebook,
    student: str,
    item: str,
    points: float | None,
    *,
    by: str,
    version: str,
    reason: str,
    comment: str = "",
) -> Marking:
    """Set the score of an exercise, or of the `TOTAL`. None for `points` lifts the override."""
    if not reason.strip():
        raise GradewellError("Give a reason for the override.")
    return _save(book, student, item, replace(_made(points, by, comment), reason=reason.strip()), version)


def _made(points: float | None, by: str, comment: str) -> Mark:
    return Mark(secrets.token_hex(12), points, by.strip(), now(), comment=comment.strip())


def _save(book: Gradebook, student: str, item: str, made: Mark, version: str) -> Marking:
    if not made.by:
        raise GradewellError("Say who is marking.")
    if max(len(made.by), len(made.comment), len(made.reason)) > LONGEST_TEXT:
        raise GradewellError(f"A comment or a reason may have at most {LONGEST_TEXT:,} characters.")
    with book.db.transaction():
        standing = book.standing(student)
        limits = {TOTAL: standing.max_score} | {part.name: part.max_score for part in standing.items}
        if item not in limits:
            raise GradewellError(f"{student} has no answer {item!r}.")
        if made.points is not None and not 0 <= made.points <= limits[item]:
            raise GradewellError(f"Give a number of points from 0 to {limits[item]:g}.")
        if standing.pending and not standing.items:
            raise GradewellError(f"{student} is not graded yet. Run 'grader grade' again.")
        basis, *seen = version.split(".")
        _enter(book, student, item, replace(made, basis=basis), seen)
        return book.standing(student).markings[item]


def _enter(
    book: Gradebook, student: str, item: str, made: Mark, replaces: Sequence[str], source: str = ""
) -> None:
    book.db.each(
        "UPDATE marks SET role = 'replaced' WHERE id = ? AND student = ? AND item = ?",
        [(replaced, student, item) for replaced in replaces],
    )
    unseen = book.db.rows(
        "SELECT 1 FROM marks WHERE student = ? AND item = ? AND role = 'in force'", student, item
    )
    book.db.rows(
        "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        *(made.id, student, item, "rival" if unseen else "in force", encode(replaces), encode(made)),
    )
    why = made.reason or ("left unmarked" if made.points is None else "marked")
    if unseen:
        why += " (without sight of the mark in force, which stays)"
    if source:
        why += f" (merged from {source})"
    settle(book, student, Cause.MARK, made.by, why, made.at, item)


def comments(book: Gradebook, question: str) -> list[str]:
    """The comments in use on this question, commonest first, for a marker to use again."""
    rows = book.db.rows(
        "SELECT json_extract(mark, '$.comment') AS comment FROM marks"
        " WHERE item = ? AND role != 'replaced' AND comment != ''"
        " GROUP BY comment ORDER BY count(*) DESC, min(position)",
        question,
    )
    return [comment for (comment,) in rows]


def conflicts(book: Gradebook) -> tuple[tuple[str, str], ...]:
    """Each (student, item) on which markers disagree."""
    return tuple(book.db.rows("SELECT student, item FROM scores WHERE state = ?", State.CONFLICT))


def merge(book: Gradebook, other: str | os.PathLike[str]) -> Merged:
    """Take in the marks from a copy of the gradebook. Doing it twice changes nothing."""
    with Gradebook(other, readonly=True) as copy:
        if (topic := copy.assignment.topic) != book.assignment.topic:
            raise GradewellError(f"{other} holds marks for {topic}, not for {book.assignment.topic}.")
        theirs = copy.db.rows("SELECT id, student, item, replaces, mark FROM marks ORDER BY position")
    added, strangers = 0, set()
    with book.db.transaction():
        known = {id for (id,) in book.db.rows("SELECT id FROM marks")}
        graded = {student for (student,) in book.db.rows("SELECT student FROM results")}
        for id, student, item, replaces, made in theirs:
            if student not in graded:
                strangers.add(student)
            elif id not in known:
                replaced = decode(replaces, type=list[str])
                _enter(book, student, item, decode(made, type=Mark), replaced, copy.db.path.name)
                added += 1
        return Merged(added, conflicts(book), tuple(sorted(strangers)))
