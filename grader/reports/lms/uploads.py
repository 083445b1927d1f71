"""Fill in each LMS's own grade file.

Only rows with a grade are written, and no other assignment's column: a blank can erase what is there.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping

from grader.intake.roster import Roster, Row
from grader.intake.tables import letters
from grader.reports.lms.columns import Column
from grader.reports.templating import points

Cells = list[str]

_FORMULA = re.compile(r"\s*(?:[=@]|(?![+-][\d.,]+$|-+$)[+-](?:\S|.*(?:\w\(|\|)))")

# In the order that Canvas insists on.
_CANVAS_IDENTITY = (
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
)


def grade_file(roster: Roster, column: Column, grades: Mapping[Row, float]) -> str:
    """Scores have two decimals, which every LMS keeps. Three could be read as a thousands mark."""
    mark = "," if roster.lms != "canvas" and re.search(r",\d\d?$", column.maximum) else "."
    spelt = {row: points(grades[row]).replace(".", mark) for row in roster.rows if row in grades}
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if roster.lms == "blackboard" else csv.QUOTE_MINIMAL)
    writer.writerows(_LAYOUTS[roster.lms](roster, column, spelt))
    return text.getvalue()


def _text(cell: str) -> str:
    """A cell that no spreadsheet will run. A dash, or a list that begins with one, is harmless as it is."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _identity(roster: Roster, row: Row, index: int) -> str:
    """A cell that says who a row is. Ids are written as they were read, without a spreadsheet's marks."""
    role = next((role for role, column in roster.columns.items() if column == index), "")
    return _text(row.ids.get(role) or row.cells[index].strip())


def _canvas(roster: Roster, column: Column, grades: Mapping[Row, str]) -> Iterator[Cells]:
    found = {heading: roster.table.column(letters(heading)) for heading in _CANVAS_IDENTITY}
    identity = {heading: index for heading, index in found.items() if index is not None}
    yield [*identity, column.heading]
    if column.maximum:
        yield [
            "    Points Possible",
            *[""] * (len(identity) - 1),
            re.sub(r",(?=\d\d?$)", ".", column.maximum),
        ]
    for row, grade in grades.items():
        yield [*(_identity(roster, row, index) for index in identity.values()), grade]


def _moodle(roster: Roster, column: Column, grades: Mapping[Row, str]) -> Iterator[Cells]:
    """Every other cell goes back as it came, because a blank comment erases the one that is there."""
    yield list(roster.table.header)
    for row, grade in grades.items():
        cells = [_text(cell) for cell in row.cells]
        cells[roster.columns["id"]], cells[roster.columns["grade"]] = _text(row.ids["id"]), grade
        yield cells


def _blackboard(roster: Roster, column: Column, grades: Mapping[Row, str]) -> Iterator[Cells]:
    identity = [
        roster.columns[role] for role in ("last", "first", "username", "number") if role in roster.columns
    ]
    yield [*(roster.table.header[index] for index in identity), column.heading]
    for row, grade in grades.items():
        yield [*(_identity(roster, row, index) for index in identity), grade]


def _brightspace(roster: Roster, column: Column, grades: Mapping[Row, str]) -> Iterator[Cells]:
    headings = {"number": "OrgDefinedId", "username": "Username"}
    roles = [role for role in headings if role in roster.columns]
    yield [*(headings[role] for role in roles), column.heading, "End-of-Line Indicator"]
    for row, grade in grades.items():
        yield [*(f"#{row.ids[role]}" if role in row.ids else "" for role in roles), grade, "#"]


_LAYOUTS = {"canvas": _canvas, "moodle": _moodle, "blackboard": _blackboard, "brightspace": _brightspace}
