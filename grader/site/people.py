"""Who may sign in: `site.sqlite`, beside the topics' folders. Of each key it holds only a hash."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import Any

from grader.errors import GradewellError
from grader.gradebook.database import Database, encode
from grader.intake.submission import Person
from grader.reports.sheets import as_csv

FILENAME = "site.sqlite"
SESSION_SECONDS = 30 * 24 * 3600
_HEADINGS = {"id": "ID", "number": "Student number", "username": "Username", "email": "Email"}
_SCHEMA = """
CREATE TABLE people (student TEXT PRIMARY KEY, person TEXT NOT NULL, revoked INTEGER NOT NULL);
CREATE TABLE keys (hash BLOB PRIMARY KEY, student TEXT NOT NULL, kind TEXT NOT NULL, made REAL NOT NULL);
CREATE INDEX keys_by_student ON keys (student);
CREATE TABLE address (url TEXT NOT NULL);
"""


@dataclass(frozen=True)
class Member(Person):
    """A student, or with `staff` a marker. Either way `student` is their id."""

    staff: bool = False

    @property
    def label(self) -> str:
        return self.name or self.student


class Key(StrEnum):
    LINK = "link"  # from `grader invite`: it signs a browser in, and serves `submit()`
    SESSION = "session"  # in a browser's cookie
    NOTEBOOK = "notebook"  # made by a student, and good only for `submit()`


_MOST_KEYS = {Key.SESSION: 20, Key.NOTEBOOK: 1}  # for one person; one more ends the oldest


class People(Database):
    """Threads may share one."""

    kind, application, newest = "a site's list of people", int.from_bytes(b"GrSt"), 1
    script = staticmethod(lambda table="": _SCHEMA)

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        elif not (folder / FILENAME).is_file():
            raise GradewellError(
                f"Nobody is invited yet. Run: grader invite {folder} --roster FILE --out links.csv"
            )
        self._lock = threading.RLock()
        super().__init__(folder / FILENAME, create=create)

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return super().rows(statement, *values)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        with self._lock, super().transaction(write=write):
            yield

    @property
    def version(self) -> int:
        """Changes when another process, such as `grader invite`, has written."""
        return self.one(int, "PRAGMA data_version")

    def members(self, *, revoked: bool = False) -> list[Member]:
        return self.objects(Member, "SELECT person FROM people WHERE revoked = ? ORDER BY student", revoked)

    def students(self) -> dict[str, Member]:
        return {member.student: member for member in self.members() if not member.staff}

    def add(self, member: Member) -> None:
        self.rows("REPLACE INTO people VALUES (?, ?, 0)", member.student, encode(member))

    def revoke(self, student: str) -> None:
        with self.transaction():
            self.rows("UPDATE people SET revoked = 1 WHERE student = ?", student)
            self.rows("DELETE FROM keys WHERE student = ?", student)

    def new_key(self, member: Member, kind: Key) -> str:
        token = f"gw{secrets.token_hex(20)}"
        add = "INSERT INTO keys SELECT ?, student, ?, ? FROM people WHERE student = ? AND NOT revoked"
        prune = """DELETE FROM keys WHERE hash IN (SELECT hash FROM keys WHERE student = ? AND kind = ?
                   ORDER BY made DESC LIMIT -1 OFFSET ?)"""
        with self.transaction():
            self.rows(add, _hash(token), kind, time.time(), member.student)
            if kind in _MOST_KEYS:
                self.rows(prune, member.student, kind, _MOST_KEYS[kind])
        return token

    def end_key(self, token: str) -> None:
        self.rows("DELETE FROM keys WHERE hash = ?", _hash(token))

    def holder(self, token: str, *kinds: Key) -> Member | None:
        query = """SELECT person FROM keys JOIN people USING (student) WHERE hash = ? AND NOT revoked
                   AND kind IN (SELECT value FROM json_each(?)) AND (kind != 'session' OR made > ?)"""
        found = self.objects(Member, query, _hash(token), encode(kinds), time.time() - SESSION_SECONDS)
        return found[0] if found else None

    def address(self, url: str | None) -> str | None:
        """The site's address in links: `url`, or else the one that was last given."""
        if url:
            self.rows("REPLACE INTO address (rowid, url) VALUES (1, ?)", url)
        return next(iter(self.column(str, "SELECT url FROM address")), None)


def as_roster(students: list[Member]) -> bytes:
    """For the gradebooks, so that they know who has handed in nothing."""
    rows = ([one.name, *(one.ids.get(role, "") for role in _HEADINGS)] for one in students)
    return as_csv([["Name", *_HEADINGS.values()], *rows])


def _hash(token: str) -> bytes:
    """A token has 160 random bits, so a quick hash is enough."""
    return sha256(token.encode(errors="replace")).digest()
