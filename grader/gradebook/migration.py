"""Open a gradebook of format 1. Format 2 only adds to it: the tables and columns below."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from grader.errors import NeedsAttention
from grader.gradebook.database import FORMAT, Database, encode, schema
from grader.gradebook.files import fetch, split
from grader.gradebook.rubrics import Rubric
from grader.gradebook.standing import OLD_RUBRIC, Mark, Standing

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook

_TABLES = ("pieces", "earlier_answers", "handins", "regrades")
_COLUMNS = {  # with their defaults
    "files": {"pieces": "'[]'"},
    "students": {"roster_ids": "'[]'", "hold": "''"},
    "results": {"images": "'{}'"},
    "scores": {"basis": "''", "obstacle": "''"},
}


def prepare(book: "Gradebook", readonly: bool) -> None:
    """Make a gradebook that has just been opened usable in the current format."""
    if readonly:
        if book.db.format < FORMAT:
            _add_views(book.db)
        book.db.rows("PRAGMA query_only = 1")
        return
    if book.db.format < FORMAT:
        _migrate(book)
    # Give back the space that a migration freed. If this is interrupted, the next opening does it.
    if book.db.one(int, "PRAGMA freelist_count") > book.db.one(int, "PRAGMA page_count") / 3:
        with suppress(NeedsAttention):
            book.db.rows("VACUUM")


def _new_tables() -> list[str]:
    return re.findall(rf"(?ms)^CREATE TABLE (?:{'|'.join(_TABLES)}) .*?^\);", schema())


def _add_views(db: Database) -> None:
    """Let format 1 look like format 2, without changing the file."""
    for statement in _new_tables():
        db.rows(statement.replace("CREATE", "CREATE TEMP", 1))
    for table, columns in _COLUMNS.items():
        added = ", ".join(f"{default} AS {name}" for name, default in columns.items())
        db.rows(f"CREATE TEMP VIEW {table} AS SELECT *, {added} FROM main.{table}")


def _migrate(book: "Gradebook") -> None:
    """One transaction, so a gradebook whose migration is interrupted is still whole, in format 1."""
    from grader.gradebook.history import store_scores

    db = book.db
    with db.transaction():
        if db.format == FORMAT:  # another program was quicker
            return
        for statement in _new_tables():
            db.rows(statement)
        for table, columns in _COLUMNS.items():
            for name, default in columns.items():
                db.rows(f"ALTER TABLE {table} ADD COLUMN {name} TEXT NOT NULL DEFAULT {default}")
        for digest in db.column(str, "SELECT digest FROM files"):
            parts = split(db, fetch(db, digest))
            db.rows("UPDATE files SET content = ?, pieces = ? WHERE digest = ?", *parts, digest)
        for _student, _item, _replaces, mark in upgraded_marks(book):
            db.rows("UPDATE marks SET mark = ? WHERE id = ?", encode(mark), mark.id)
        for student in db.column(str, "SELECT student FROM results"):
            images = encode(_images(book, student))
            db.rows("UPDATE results SET images = ? WHERE student = ?", images, student)
            store_scores(book, book.standing(student))
        db.rows(f"PRAGMA user_version = {FORMAT}")


def upgraded_marks(book: "Gradebook") -> list[tuple[str, str, str, Mark]]:
    """Its rows of marks, in order, with what format 1 did not keep: their rubric and their images."""
    query = "SELECT student, item, replaces, mark FROM marks ORDER BY position"
    images_of, rows = cache(partial(_images, book)), []
    for student, item, replaces, stored in book.db.rows(query):
        mark = book.db.decode(stored, Mark)
        if book.db.format < FORMAT and item in (images := images_of(student)):
            result = book.standing(student).result
            if mark.basis == Standing.of(result).markings[item].basis:
                mark = replace(mark, basis=Standing.of(result, images=images).markings[item].basis)
        mark = _with_whole_rubric(mark, book.assignment.rubrics.get(item, ()))
        rows.append((student, item, replaces, mark))
    return rows


def _images(book: "Gradebook", student: str) -> dict[str, str]:
    from grader.gradebook.grading import images_in

    graded = book.db.column(int, "SELECT attempt FROM results WHERE student = ?", student)
    return images_in(book, book.standing(student).result, graded[0]) if graded else {}


def _with_whole_rubric(mark: Mark, rubric: Rubric) -> Mark:
    """Format 1 kept only the ticked items' wording. `rubric` is the one in the mark's gradebook."""
    if mark.whole_rubric or not rubric:
        return mark
    wording = [item.text for item in rubric]
    if set(mark.rubric) <= set(wording):
        return replace(mark, ticks=tuple(sorted(map(wording.index, mark.rubric))), whole_rubric=rubric)
    if sum(item.points for at, item in enumerate(rubric) if at in mark.ticks) == mark.points:  # reworded
        return replace(mark, ticks=tuple(t for t in mark.ticks if t < len(rubric)), whole_rubric=rubric)
    return replace(mark, ticks=(), basis=OLD_RUBRIC)
