"""Open a gradebook and read it. `attempts`, `grading` and `marking` write to it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from grader.errors import GradewellError
from grader.gradebook import migration
from grader.gradebook.database import Database, encode
from grader.gradebook.records import Assignment, Attendance, Change, ItemScore
from grader.gradebook.rubrics import follow
from grader.gradebook.standing import Mark, Standing
from grader.intake.deadlines import Lateness
from grader.intake.submission import Student
from grader.results import Result, Status

FILENAME = "gradebook.sqlite"
WORKSHOP = ".gradewell"  # beside it: locks and half-written files
_PAGE = 100  # students read at a time
T = TypeVar("T")

_STANDINGS = """
    SELECT s.student, person, roster_name, hold, lateness, report, result, images, a.digest,
           r.attempt IS s.attempt AND r.edition IS ?
    FROM students s LEFT JOIN results r USING (student) LEFT JOIN attempts a ON a.id = r.attempt
"""


class _StandingRow(NamedTuple):
    student: str
    person: str
    roster_name: str
    hold: str
    lateness: str
    report: str
    result: str | None  # this and the next two are None until there is a result
    images: str | None
    work: str | None
    is_current: bool


class Gradebook:
    """The gradebook in a folder that `grade` wrote, or a copy under any name to read. One per thread."""

    def __init__(self, path: str | os.PathLike[str], *, readonly: bool = False, create: bool = False) -> None:
        file = Path(path, FILENAME) if Path(path).is_dir() else Path(path)
        if not create and not file.is_file():
            raise GradewellError(f"There is no gradebook in {path}. Name the --out folder of 'grader grade'.")
        if file.name != FILENAME and not readonly:  # its reports would land on those of the folder's own
            raise GradewellError(f"To work on {file}, put it in a folder of its own as {FILENAME}.")
        self.folder = file.parent
        self.workshop = self.folder / WORKSHOP
        self.db = Database(file, create=create)
        try:
            migration.prepare(self, readonly)
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def recall(self, key: str, kind: type[T]) -> T | None:
        return next(iter(self.db.objects(kind, "SELECT value FROM facts WHERE key = ?", key)), None)

    def remember(self, key: str, value: object) -> bool:
        """Keep a fact about the class, and say whether it has changed."""
        text = encode(value)
        if self.db.rows("SELECT 1 FROM facts WHERE key = ? AND value = ?", key, text):
            return False
        self.db.rows("REPLACE INTO facts VALUES (?, ?)", key, text)
        return True

    def begin(self, assignment: Assignment) -> None:
        """Say what is being graded. Results from another edition of it become pending."""
        self.remember("assignment", assignment)
        self.assignment = assignment

    @cached_property
    def assignment(self) -> Assignment:
        assignment = self.recall("assignment", Assignment)
        if assignment is None:
            raise GradewellError(f"Nothing has been graded into {self.folder} yet. Run 'grader grade' again.")
        return assignment

    @property
    def attendance(self) -> Attendance | None:
        return self.recall("attendance", Attendance)

    def students(self) -> list[str]:
        return self.db.column(str, "SELECT student FROM students ORDER BY student")

    def has(self, student: str) -> bool:
        return bool(self.db.rows("SELECT 1 FROM students WHERE student = ?", student))

    def update(self, student: str, **columns: object) -> None:
        """Change the student's row. `published=None` puts their report out of date."""
        changes = ", ".join(f"{name} = ?" for name in columns)
        self.db.rows(f"UPDATE students SET {changes} WHERE student = ?", *columns.values(), student)

    def people(self) -> list[Student]:
        return self.db.objects(Student, "SELECT person FROM students ORDER BY student")

    def identities(self, student: str | None = None) -> dict[str, list[str]]:
        """Every name, number and address by which each student, or just this one, is known."""
        found = {}
        query = "SELECT person, roster_name, roster_ids FROM students WHERE student = ?1 OR ?1 IS NULL"
        for details, name, ids in self.db.rows(query, student):
            person = self.db.decode(details, Student)
            own = [value for kind, value in person.ids.items() if kind not in ("late", "group", "prefix")]
            found[person.student] = [person.student, person.name, name, *own, *self.db.decode(ids, list[str])]
        return found

    def standing(self, student: str) -> Standing:
        found = self._standings("=", student)
        if not found:
            raise GradewellError(f"There is no student {student!r} in {self.db.path}.")
        return found[0]

    def standings(self) -> Iterator[Standing]:
        """Everyone in order, read a page at a time, so that a class need not fit in memory."""
        page = self._standings(">=", "")
        while page:
            yield from page
            page = self._standings(">", page[-1].student)

    def _standings(self, relation: str, start: str) -> list[Standing]:
        query = f"{_STANDINGS} WHERE s.student {relation} ? ORDER BY s.student LIMIT {_PAGE}"
        with self.db.transaction(write=False):
            rows = self.db.select(_StandingRow, query, encode(self.assignment.edition), start)
            return [self._standing(row) for row in rows]

    def _standing(self, row: _StandingRow) -> Standing:
        decode, person = self.db.decode, self.db.decode(row.person, Student)
        return Standing.of(
            decode(row.result, Result) if row.result else self._not_graded(row.student),
            self._marks(row.student),
            row.work or "",
            decode(row.images or "{}", dict[str, str]),
            **vars(person) | {"name": row.roster_name or person.name},
            lateness=None if row.lateness == "null" else decode(row.lateness, Lateness),
            report=row.report,
            pending=not row.is_current,
            hold=row.hold,
        )

    def _not_graded(self, student: str) -> Result:
        message = "Not graded yet. Run 'grader grade' again."
        return Result(student, Status.UNREADABLE, self.assignment.max_score, message=message)

    def _marks(self, student: str) -> dict[str, tuple[Mark, ...]]:
        """By item, the mark in force and then its rivals."""
        marks: dict[str, tuple[Mark, ...]] = defaultdict(tuple)
        query = "SELECT item, mark FROM marks WHERE student = ? AND role != 'replaced'"
        for item, stored in self.db.rows(f"{query} ORDER BY role = 'rival', position", student):
            marks[item] += (follow(self.db.decode(stored, Mark), self.assignment.rubrics.get(item, ())),)
        return marks

    def answers(self, item: str) -> list[ItemScore]:
        """Everyone who has this item, without the cost of reading their results."""
        query = """
            SELECT student, coalesce(nullif(roster_name, ''), json_extract(person, '$.name')),
                   blank, state, score, basis, obstacle
            FROM students CROSS JOIN scores USING (student) WHERE item = ? ORDER BY student"""
        return self.db.select(ItemScore, query, item)

    def doubtful(self) -> list[str]:
        """Who needs a person for more than routine marking. Those who only share an obstacle are left out."""
        query = """
            SELECT student FROM scores JOIN students USING (student) GROUP BY student
            HAVING max(state IN ('conflict', 'changed'))
                OR max(item = '' AND state = 'unmarked' AND hold != '')
                OR max(item = '' AND score IS NULL) AND max(obstacle) = ''
        """
        return self.db.column(str, query)

    def history(self, student: str) -> list[Change]:
        """Every change of the student's scores, oldest first."""
        query = "SELECT item, old, new, who, at, why FROM history WHERE student = ? ORDER BY id"
        return self.db.select(Change, query, student)
