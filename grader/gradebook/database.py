"""The SQLite file: its format version, its transactions, and its failures in plain words.

The journal is SQLite's default rollback journal. Between transactions the gradebook is then one file,
which a marker can copy, and no lock is held that a forked worker or a network disk could trip over.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from types import GenericAlias
from typing import Any, TypeVar

import msgspec

from grader.errors import GradewellError, NeedsAttention
from grader.text import encodable

FORMAT = 2
PATIENCE = 60.0  # seconds to wait for another process's transaction
CARRY_ON = "Nothing is lost: put that right, then run the same command."
T = TypeVar("T")


def encode(value: object) -> str:
    """JSON. A lone surrogate, which a student's text may hold and UTF-8 may not, becomes "?"."""
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeEncodeError:
        return encodable(json.dumps(msgspec.to_builtins(value), ensure_ascii=False))


def schema() -> str:
    return Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")


def _damaged(path: Path, cause: object) -> NeedsAttention:
    words = "".join(filter(str.isprintable, str(cause).partition("\n")[0][:80]))
    return NeedsAttention(f"{path} is damaged ({words}). Restore a copy, or grade into a new folder.")


def _explain(path: Path, error: Exception) -> Exception:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return GradewellError(f"{path} is not a gradebook.")
        case sqlite3.SQLITE_BUSY:
            return NeedsAttention(f"{path} is in use by another program. Try again when it has finished.")
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
            return NeedsAttention(f"Cannot write {path}: {error}. {CARRY_ON}")
    return error if isinstance(error, sqlite3.ProgrammingError) else _damaged(path, error)


class Database:
    """A gradebook's file. A subclass may stand for another kind."""

    kind, application, newest = "a gradebook", int.from_bytes(b"GrWl"), FORMAT
    script = staticmethod(schema)

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self.shared_pieces: dict[bytes, tuple[bytes, int]] = {}  # these two are caches for files.py
        self.new_files: dict[str, bytes] = {}
        if create and not path.exists():
            path.touch(0o600)
        # Even a reader opens it for writing, so as to roll back what a killed run left half done.
        address = f"{path.absolute().as_uri()}?mode=rw"
        self._sql = self._explained(
            sqlite3.connect, address, PATIENCE, uri=True, isolation_level=None, check_same_thread=False
        )
        try:
            if create and not self.rows("SELECT 1 FROM sqlite_master"):
                stamp = f"PRAGMA application_id = {self.application}; PRAGMA user_version = {self.newest}"
                script = f"PRAGMA page_size = 16384; BEGIN; {stamp}; {self.script()} COMMIT"
                self._explained(self._sql.executescript, script)
            if self.one(int, "PRAGMA application_id") != self.application:
                raise GradewellError(f"{path} is not {self.kind}.")
            if self.format > self.newest:
                raise GradewellError(
                    f"{path} has format {self.format}, and this Gradewell reads format {self.newest}. "
                    "Upgrade Gradewell to open it."
                )
        except BaseException:
            self.close()
            raise

    @property
    def format(self) -> int:
        return self.one(int, "PRAGMA user_version")

    def damaged(self, cause: object) -> NeedsAttention:
        return _damaged(self.path, cause)

    def _explained(self, action: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """Call `action`, and put any failure in plain words. SQLite's own message may not be valid text."""
        try:
            return action(*arguments, **options)
        except (sqlite3.DatabaseError, UnicodeDecodeError, msgspec.DecodeError) as error:
            raise _explain(self.path, error) from None

    def rows(self, statement: str, *values: object) -> list[Any]:
        """Run a statement to its end, so that no read goes on blocking a writer."""
        return self._explained(lambda: self._sql.execute(statement, values).fetchall())

    def select(self, row: type[T], statement: str, *values: object) -> list[T]:
        """The rows, each checked against the tuple type `row`."""
        return self._checked(self.rows(statement, *values), row)

    def column(self, kind: type[T], statement: str, *values: object) -> list[T]:
        """The first value of each row."""
        return self._checked([row[0] for row in self.rows(statement, *values)], kind)

    def one(self, kind: type[T], statement: str, *values: object) -> T:
        """A value that must be there, as when another row refers to it."""
        if found := self.column(kind, statement, *values):
            return found[0]
        raise self.damaged("a row is missing")

    def _checked(self, values: list[Any], kind: type[T]) -> list[T]:
        return self._explained(msgspec.convert, values, GenericAlias(list, kind), strict=False)

    def objects(self, kind: type[T], statement: str, *values: object) -> list[T]:
        """The first value of each row, which is JSON."""
        return [self.decode(row[0], kind) for row in self.rows(statement, *values)]

    def decode(self, stored: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(stored, type=kind)
        except (ValueError, TypeError) as error:
            raise self.damaged(error) from None

    def insert(self, table: str, **columns: object) -> int:
        """Add a row, and give its id."""
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self._explained(self._sql.execute, statement, [*columns.values()]).lastrowid or 0

    def changes(self, statement: str, *values: object) -> bool:
        """Run a statement, and say whether it changed any row."""
        return self._explained(self._sql.execute, statement, values).rowcount > 0

    def each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._explained(self._sql.executemany, statement, rows)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All of the block or none of it. An inner block joins the outer one."""
        if self._sql.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.rows("COMMIT")
        except BaseException:
            self.shared_pieces.clear()  # some may be in rows that are now taken back
            self._explained(self._sql.rollback)
            raise

    def copy_to(self, path: Path) -> None:
        """The database as it is at one moment. Writers wait meanwhile."""
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.touch(0o600)
        try:
            self._sql.execute("VACUUM INTO ?", [str(path.absolute())])
        except sqlite3.DatabaseError as error:
            raise NeedsAttention(f"Cannot copy {self.path} to {path}: {error}.") from None

    def close(self) -> None:
        self._sql.close()


@contextmanager
def exclusively(lock: Path, patience: float, refusal: str) -> Iterator[None]:
    """Hold `lock` against other processes and threads.

    SQLite's lock serves because it works on every system, ends with a killed process, and is not
    inherited by a forked one.
    """
    lock.parent.mkdir(mode=0o700, exist_ok=True)
    with closing(sqlite3.connect(lock, timeout=patience, isolation_level=None)) as holder:
        try:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            raise (NeedsAttention(refusal) if busy else _explain(lock, error)) from None
        yield
