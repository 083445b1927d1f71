"""Who is in the class: an LMS's own grade export, or a plain list."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from grader.errors import GradewellError
from grader.intake.tables import CsvTable, letters, read_table
from grader.intake.worksheet import worksheet_columns
from grader.text import printable

PERSON = {
    "id": "id identifier userid",
    "number": "sisuserid orgdefinedid studentid studentnumber idnumber sid matrikelnummer 學號",
    "username": "username sisloginid login loginid netid user benutzername",
    "email": "email emailaddress studentemail mail emailadresse 電子郵件信箱",
    "name": "student name fullname studentname vollständigername 姓名",
    "last": "lastname surname familyname nachname",
    "first": "firstname givenname vorname",
}
_ROLES = PERSON | {
    "group": "group gruppe",
    "status": "status",
    "submitted": "lastmodifiedsubmission zuletztgeändertabgabe submitted submittedat submissiontime "
    "submissiondate datesubmitted timestamp",
    "due": "duedate fälligkeitsdatum",
    "graded": "lastmodifiedgrade zuletztgeändertbewertung",
    "grade": "grade bewertung",
    "maximum": "maximumgrade bestwertung",
    "changeable": "gradecanbechanged bewertungkanngeändertwerden",
}
IDS = ("id", "number", "username", "email")
BLACKBOARD_COLUMN = re.compile(r"\|\s*\d+$")


class Row(Struct, frozen=True, eq=False):
    """One person's line."""

    line: int
    name: str
    ids: Mapping[str, str]  # by the roles in IDS; a pull adds "user"
    cells: tuple[str, ...]

    @property
    def label(self) -> str:
        first_id = next(iter(self.ids.values()), "")
        return f"{self.name} ({first_id})" if self.name and first_id else self.name or first_id


class Roster(Struct, frozen=True):
    lms: str  # "" for a plain list
    rows: tuple[Row, ...]
    table: CsvTable
    columns: Mapping[str, int]  # by role

    def cell(self, row: Row, role: str) -> str:
        return row.cells[self.columns[role]].strip() if role in self.columns else ""


def read_roster(path: Path, content: bytes | None = None) -> Roster:
    """The roster in `path`, or in the `content` that was once read from it."""
    table = read_table(path, _ROLES, content)
    columns = table.columns(_ROLES)
    moodle = worksheet_columns(table, columns)
    lms, columns = ("moodle", moodle) if moodle else (_lms(table, columns), columns)
    student, name = table.column("student"), table.column("name")
    if student is not None and name is not None and not columns.keys() & IDS:  # as in our own sheets
        columns |= {"username": student, "name": name}
    if lms == "blackboard" and "username" not in columns and len(table.header) > 3:
        columns |= {"last": 0, "first": 1, "username": 2}  # its order, in any language
    rows = [row for row in read_rows(table, columns) if not lms or _is_student(row)]
    if not rows:
        raise GradewellError(f"{path} lists no students.")
    return Roster(lms, tuple(rows), table, columns)


def read_rows(table: CsvTable, columns: Mapping[str, int]) -> list[Row]:
    """The lines that name someone. A line that is there twice counts once."""
    if not columns.keys() & PERSON.keys():
        raise GradewellError(
            f"{table.path} has no column that says who a row is about. "
            "Head one of them Student, ID, Username or Email."
        )
    rows: dict[tuple[str, ...], Row] = {}
    for line, cells in table.lines:
        own = {role: printable(" ".join(cells[columns[role]].split())) for role in PERSON if role in columns}
        name = own.get("name") or f"{own.get('first', '')} {own.get('last', '')}".strip()
        ids = {role: _plain_id(own[role]) for role in IDS if letters(own.get(role, ""))}
        if name or ids:
            rows.setdefault(cells, Row(line, name, ids, cells))
    return list(rows.values())


def _plain_id(text: str) -> str:
    """An id without Brightspace's `#`, or the formatting that a spreadsheet gives a number."""
    text = text.lstrip("#'")
    number = re.fullmatch(r"(\d{1,3}(?:[,. ]\d{3})+|\d+)(?:[.,]00?)?", text)
    return re.sub(r"\D", "", number[1]) if number else text


def _is_student(row: Row) -> bool:
    """Canvas has rows for points and posting, and a stand-in for the instructor's own trials."""
    return bool(row.ids) and row.name != "Student, Test"


def _lms(table: CsvTable, columns: Mapping[str, int]) -> str:
    if table.column("endoflineindicator orgdefinedid") is not None:
        return "brightspace"
    if "id" in columns and table.column("section sisuserid sisloginid") is not None:
        return "canvas" if table.column("student lastname") is not None else ""
    return "blackboard" if any(map(BLACKBOARD_COLUMN.search, table.header)) else ""
