"""Open a gradebook of format 1. Format 2 only adds to it: the tables and columns below."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from grader.errors import NeedsAttention
from grader.gradebook.database import FORMAT, Database, encode, schema
from grader.gradebook.files import fetch, split
from grader.gradebook.rubrics import with_whole_rubric
from grader.gradebook.standing import Mark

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
        for student, attempt in db.rows("SELECT student, attempt FROM results"):
            _complete_marks(book, student, attempt)
        db.rows(f"PRAGMA user_version = {FORMAT}")


def _complete_marks(book: "Gradebook", student: str, attempt: int) -> None:
    """Give marks what format 1 did not keep: their rubric, and the images that their answer shows."""
    from grader.gradebook.grading import images_in
    from grader.gradebook.history import store_scores

    db, old = book.db, book.standing(student)
    images = images_in(book, old.result, attempt)
    db.rows("UPDATE results SET images = ? WHERE student = ?", encode(images), student)
    new = book.standing(student)
    bases = {old.markings[item].basis: new.markings[item].basis for item in images}
    for id, item, stored in db.rows("SELECT id, item, mark FROM marks WHERE student = ?", student):
        mark = db.decode(stored, Mark)
        mark = replace(mark, basis=bases.get(mark.basis, mark.basis))
        mark = with_whole_rubric(mark, book.assignment.rubrics.get(item, ()))
        db.rows("UPDATE marks SET mark = ? WHERE id = ?", encode(mark), id)
    store_scores(book, book.standing(student))
