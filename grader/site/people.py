"""Who may sign in: `site.sqlite`, beside the topics' folders. Of each key it holds only a hash."""

import csv
import io
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import sha256
from pathlib import Path

from grader.errors import GradewellError
from grader.gradebook.database import Database, encode

FILENAME = "site.sqlite"
SESSION_SECONDS = 30 * 24 * 3600
_MAX_SESSIONS = 20  # browsers that one person can be signed in with
_HEADINGS = {"id": "ID", "number": "Student number", "username": "Username", "email": "Email"}
_SCHEMA = """
CREATE TABLE people (student TEXT PRIMARY KEY, person TEXT NOT NULL, revoked INTEGER NOT NULL);
CREATE TABLE keys (hash BLOB PRIMARY KEY, student TEXT NOT NULL, kind TEXT NOT NULL, made REAL NOT NULL);
CREATE INDEX keys_by_student ON keys (student);
CREATE TABLE address (url TEXT NOT NULL);
"""


@dataclass(frozen=True)
class Member:
    """A student, or with `staff` a marker. Either way `student` is their id."""

    student: str
    name: str
    ids: Mapping[str, str] = field(default_factory=dict)  # as on the roster
    staff: bool = False
    lms: str = ""

    @property
    def label(self) -> str:
        return self.name or self.student


class Key(StrEnum):
    LINK = "link"  # from `grader invite`: it signs a browser in, and serves `submit()`
    SESSION = "session"  # in a browser's cookie
    NOTEBOOK = "notebook"  # made by a student, and good only for `submit()`


class PeopleFile(Database):
    kind, application, newest = "a site's list of people", int.from_bytes(b"GrSt"), 1
    script = staticmethod(lambda table="": _SCHEMA)


class People:
    """Threads may share one."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        elif not (folder / FILENAME).is_file():
            raise GradewellError(
                f"Nobody is invited yet. Run: grader invite {folder} --roster FILE --out links.csv"
            )
        self._db, self._lock = PeopleFile(folder / FILENAME, create=create), threading.RLock()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._db.transaction():
            yield

    @property
    def version(self) -> int:
        """Changes when another process, such as `grader invite`, has written."""
        with self._lock:
            return int(self._db.rows("PRAGMA data_version")[0][0])

    def members(self, *, revoked: bool = False) -> list[Member]:
        return self._select("SELECT person FROM people WHERE revoked = ? ORDER BY student", revoked)

    def students(self) -> dict[str, Member]:
        return {member.student: member for member in self.members() if not member.staff}

    def add(self, member: Member) -> None:
        with self.transaction():
            self._db.rows("REPLACE INTO people VALUES (?, ?, 0)", member.student, encode(member))

    def revoke(self, student: str) -> None:
        with self.transaction():
            self._db.rows("UPDATE people SET revoked = 1 WHERE student = ?", student)
            self._db.rows("DELETE FROM keys WHERE student = ?", student)

    def new_key(self, member: Member, kind: Key) -> str:
        """A new key for the notebook ends the one before it, and too many sessions end the oldest."""
        token = f"gw{secrets.token_hex(20)}"
        kept = {Key.LINK: -1, Key.SESSION: _MAX_SESSIONS, Key.NOTEBOOK: 1}[kind]  # to SQLite, -1 is no limit
        with self.transaction():
            self._db.rows(
                "INSERT INTO keys SELECT ?, student, ?, ? FROM people WHERE student = ? AND NOT revoked",
                *(_hash(token), kind, time.time(), member.student),
            )
            self._db.rows(
                "DELETE FROM keys WHERE student = ?1 AND kind = ?2 AND hash NOT IN"
                " (SELECT hash FROM keys WHERE student = ?1 AND kind = ?2 ORDER BY made DESC LIMIT ?3)",
                *(member.student, kind, kept),
            )
        return token

    def end_key(self, token: str) -> None:
        with self.transaction():
            self._db.rows("DELETE FROM keys WHERE hash = ?", _hash(token))

    def holder(self, token: str, *kinds: Key) -> Member | None:
        found = self._select(
            "SELECT person FROM keys JOIN people USING (student) WHERE hash = ? AND NOT revoked"
            " AND kind IN (SELECT value FROM json_each(?)) AND (kind != 'session' OR made > ?)",
            *(_hash(token), encode(kinds), time.time() - SESSION_SECONDS),
        )
        return found[0] if found else None

    def address(self, url: str | None = None) -> str | None:
        """The site's address in links: `url`, or else the one that was last given."""
        with self.transaction():
            if url:
                self._db.rows("REPLACE INTO address (rowid, url) VALUES (1, ?)", url)
            return next((kept for (kept,) in self._db.rows("SELECT url FROM address")), None)

    def _select(self, query: str, *values: object) -> list[Member]:
        with self._lock:
            return [self._db.decode(person, Member) for (person,) in self._db.rows(query, *values)]


def as_roster(students: list[Member]) -> bytes:
    """For the gradebooks, so that they know who has handed in nothing."""
    text = io.StringIO()
    rows = ([one.name, *(one.ids.get(role, "") for role in _HEADINGS)] for one in students)
    csv.writer(text).writerows([["Name", *_HEADINGS.values()], *rows])
    return text.getvalue().encode("utf-8-sig")


def _hash(token: str) -> bytes:
    """A token has 160 random bits, so a quick hash is enough."""
    return sha256(token.encode(errors="replace")).digest()
