"""Marks and overrides, by any number of people, at once or apart.

A mark is never changed: a later one names the marks that its author saw, and replaces only those.
One that was made without sight of the mark in force stands beside it as a rival until someone who
sees both decides. Merging a copy of the gradebook replays its marks under the same rule.
"""

import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from msgspec import Struct

from grader.errors import GradewellError, nearest
from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.gradebook.history import Cause, now, settle
from grader.gradebook.migration import upgraded_marks
from grader.gradebook.standing import LINE, TOTAL, Excerpt, Mark, Marking, State
from grader.results import Place

LONGEST_TEXT = 20_000  # characters in a comment or a reason


class Merged(Struct, frozen=True):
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
    together: bool = False,
) -> Marking:
    """Mark a written answer, and with `together` also its `equal_answers`.

    `version` is that of the `Marking` which the marker saw.
    """
    rubrics = book.assignment.rubrics
    if question not in rubrics:
        raise GradewellError(f"There is no written answer {question!r}. {nearest(question, rubrics)}")
    ticked = tuple(sorted(set(ticks)))
    if not all(0 <= tick < len(rubrics[question]) for tick in ticked):
        raise GradewellError(f"The rubric of {question} has changed. Look at it again, then mark.")
    wording = tuple(rubrics[question][tick].text for tick in ticked)
    made = replace(_made(points, by, comment), ticks=ticked, rubric=wording, whole_rubric=rubrics[question])
    return _save(book, student, question, made, version, together)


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
    together: bool = False,
) -> Marking:
    """Set the score of an exercise, or of the `TOTAL`. None lifts the override, and its comment with it."""
    if not reason.strip():
        raise GradewellError("Give a reason for the override.")
    made = _made(points, by, "" if points is None else comment, reason)
    return _save(book, student, item, made, version, together)


def obstacles(book: Gradebook) -> dict[str, dict[str, list[str]]]:
    """The students who have no score for an exercise, by the cause and then by the exercise."""
    found: dict[str, dict[str, list[str]]] = {}
    query = "SELECT obstacle, item, student FROM scores WHERE obstacle != ''"
    for cause, item, student in book.db.rows(query):
        found.setdefault(cause, {}).setdefault(item, []).append(student)
    return found


def override_obstacle(
    book: Gradebook, cause: str, points: Mapping[str, float], *, by: str, reason: str, comment: str = ""
) -> None:
    """Give these points, by exercise, to everyone whom `cause` has left without a score for it."""
    with book.db.transaction():
        for item, students in obstacles(book).get(cause, {}).items():
            for student in students if item in points else ():
                seen = book.standing(student).markings[item].version
                override(
                    book, student, item, points[item], by=by, version=seen, reason=reason, comment=comment
                )


def comment_on_line(
    book: Gradebook, student: str, excerpt: Excerpt, line: int, comment: str, *, by: str, replaces: str = ""
) -> None:
    """Comment on one of the excerpt's lines.

    `replaces` is the id of a comment that this one changes, or deletes if `comment` is empty.
    """
    if not 0 <= line - excerpt.first < len(excerpt.lines):
        raise GradewellError(f"There is no line {line} here.")
    place = Place(line, excerpt.lines[line - excerpt.first], excerpt.cell, excerpt.file)
    made = replace(_made(None, by, comment), place=place, excerpt=excerpt)
    with book.db.transaction():
        present = book.standing(student).line_comments
        if (place, made.comment) not in [(each.place, each.comment) for each in present]:
            _enter(book, student, LINE, made, [replaces] if replaces else [])


def equal_answers(book: Gradebook, student: str, item: str, version: str) -> list[str]:
    """The other students with the answer that `version` names, whom a mark for it would also be given to.

    They are those who have no mark for it, and those whose only mark was given together with this one's.
    A mark that someone gave an answer by itself is left alone.
    """
    basis, *seen = version.split(".")
    query = """
        SELECT student FROM scores s WHERE item = ?1 AND basis = ?2 AND student != ?3 AND NOT blank
        AND (state IN ('unmarked', 'changed') OR state = 'marked' AND NOT EXISTS (
            SELECT 1 FROM marks m WHERE m.student = s.student AND m.item = ?1 AND role != 'replaced'
            AND coalesce(json_extract(mark, '$.group'), '') NOT IN (
                SELECT json_extract(mark, '$.group') AS shared FROM marks
                WHERE id IN (SELECT value FROM json_each(?4)) AND shared != '')))"""
    return book.db.column(str, query, item, basis, student, encode(seen))


def marked_answer(book: Gradebook, student: str, item: str, made: Mark) -> tuple[str, int] | None:
    """The text that a mark was given for, and its attempt's id, if a later attempt has replaced it."""
    query = "SELECT text, attempt FROM earlier_answers WHERE student = ? AND item = ? AND basis = ?"
    return next(iter(book.db.select(tuple[str, int], query, student, item, made.basis)), None)


def _made(points: float | None, by: str, comment: str, reason: str = "") -> Mark:
    if not by.strip():
        raise GradewellError("Say who is marking.")
    if max(len(by), len(comment), len(reason)) > LONGEST_TEXT:
        raise GradewellError(f"A comment or a reason may have at most {LONGEST_TEXT:,} characters.")
    return Mark(_new_id(), points, by.strip(), now(), comment=comment.strip(), reason=reason.strip())


def _new_id() -> str:
    return secrets.token_hex(12)


def _save(book: Gradebook, student: str, item: str, made: Mark, version: str, together: bool) -> Marking:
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
        made = replace(made, basis=basis)
        marking = standing.markings[item]
        unseen = [each for each in marking.marks if each.id not in seen]
        if any(replace(each, id=made.id, at=made.at, group="") == made for each in unseen):
            return marking  # the same form was sent twice
        if others := equal_answers(book, student, item, version) if together and not unseen else []:
            made = replace(made, group=made.id)
        _enter(book, student, item, made, seen)
        for other in others:
            replaced = [each.id for each in book.standing(other).markings[item].marks]
            _enter(book, other, item, replace(made, id=_new_id()), replaced)
        return book.standing(student).markings[item]


def _enter(
    book: Gradebook, student: str, item: str, made: Mark, replaces: Sequence[str], source: str = ""
) -> None:
    own = "student = ? AND item = ?"
    for id in replaces:
        book.db.rows(f"UPDATE marks SET role = 'replaced' WHERE id = ? AND {own}", id, student, item)
    unseen = book.db.rows(f"SELECT 1 FROM marks WHERE role = 'in force' AND {own}", student, item)
    row = made.id, student, item, "rival" if unseen else "in force", encode(replaces), encode(made)
    book.db.rows("INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
    why = made.reason or ("left unmarked" if made.points is None else "marked")
    if unseen:
        given = "no points" if made.points is None else f"{made.points:g}"
        why += f" (gave {given} without seeing the mark in force, which stays)"
    if made.group not in ("", made.id):
        why += " (with an equal answer)"
    if source:
        why += f" (merged from {source})"
    settle(book, student, Cause.MARK, made.by, why, made.at, item)


def comments(book: Gradebook, question: str) -> list[tuple[str, str]]:
    """The comments in use on this question, commonest first, each with a student who was given it."""
    query = """SELECT json_extract(mark, '$.comment') AS comment, student FROM marks
               WHERE item = ? AND role != 'replaced' AND comment != ''
               GROUP BY comment ORDER BY count(*) DESC, min(position)"""
    return book.db.select(tuple[str, str], query, question)


def conflicts(book: Gradebook) -> tuple[tuple[str, str], ...]:
    """Each (student, item) on which markers disagree."""
    return tuple(book.db.rows("SELECT student, item FROM scores WHERE state = ?", State.CONFLICT))


def merge(book: Gradebook, other: str | os.PathLike[str]) -> Merged:
    """Take in the marks from a copy of the gradebook. Doing it twice changes nothing."""
    added, strangers = 0, set()
    with Gradebook(other, readonly=True) as copy:
        if (topic := copy.assignment.topic) != book.assignment.topic:
            raise GradewellError(f"{other} holds marks for {topic}, not for {book.assignment.topic}.")
        theirs = upgraded_marks(copy)
    with book.db.transaction():
        known = set(book.db.column(str, "SELECT id FROM marks"))
        graded = set(book.db.column(str, "SELECT student FROM results"))
        for student, item, replaces, made in theirs:
            if student not in graded:
                strangers.add(student)
            elif made.id not in known:
                _enter(book, student, item, made, copy.db.decode(replaces, list[str]), copy.db.path.name)
                added += 1
        return Merged(added, conflicts(book), tuple(sorted(strangers)))
