"""Fill in each LMS's own grade file.

Only rows with a grade are written, and no other assignment's column: a blank can erase what is there.
"""

import csv
import io
import re
from collections.abc import Mapping
from datetime import UTC, datetime

from grader.errors import GradewellError
from grader.intake.roster import Roster, Row
from grader.intake.tables import letters
from grader.reports.lms.columns import Column
from grader.reports.sheets import as_text
from grader.reports.templating import points

Cells = list[tuple[str, str]]  # a line of the file, each cell with its heading
MOODLE_GRADEBOOK = "moodle gradebook"

# In the order that Canvas insists on.
_CANVAS_IDS = "Student,LastName,FirstName,ID,SIS User ID,SIS Login ID,Integration ID,Root Account,Section"


def grade_file(roster: Roster, grades: Mapping[Column, Mapping[Row, float]], layout: str) -> str:
    """Scores have two decimals, which every LMS keeps. Three could be read as a thousands mark.

    A row with a grade in one column keeps what it has in the others.
    """
    maxima = [column.maximum for column in grades]
    mark = "," if layout != "canvas" and re.search(r",\d\d?$", maxima[0]) else "."

    def line(row: Row) -> Cells:
        scores = [
            (column.heading, points(own[row]).replace(".", mark) if row in own else column.present(row))
            for column, own in grades.items()
        ]
        return _LAYOUTS[layout](roster, row, scores)

    lines = [[heading for heading, _cell in line(roster.rows[0])]]
    if layout == "canvas" and any(maxima):
        blanks = [""] * (len(lines[0]) - len(maxima) - 1)
        lines.append(["    Points Possible", *blanks, *(re.sub(r",(?=\d\d?$)", ".", one) for one in maxima)])
    graded = {row for own in grades.values() for row in own}
    lines += [[cell for _heading, cell in line(row)] for row in roster.rows if row in graded]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if layout == "blackboard" else csv.QUOTE_MINIMAL)
    writer.writerows(map(_harmless, cells) for cells in lines)
    return text.getvalue()


def _harmless(cell: str) -> str:
    """A cell that no spreadsheet will run. The LMS must still read a dash or a signed number as it is."""
    return cell if re.fullmatch(r"-+|[+-][\d.,]+", cell) else as_text(cell)


def _copied(roster: Roster, row: Row, index: int) -> tuple[str, str]:
    """One of the roster's own cells. Ids are written as they were read, without a spreadsheet's marks."""
    role = next((role for role, column in roster.columns.items() if column == index), "")
    return roster.table.header[index], row.ids.get(role) or row.cells[index].strip()


def _canvas(roster: Roster, row: Row, scores: Cells) -> Cells:
    own = ((heading, roster.table.column(letters(heading))) for heading in _CANVAS_IDS.split(","))
    return [(heading, _copied(roster, row, at)[1]) for heading, at in own if at is not None] + scores


def _moodle(roster: Roster, row: Row, scores: Cells) -> Cells:
    """The worksheet without its comments, which Moodle would take back as plain text.

    Moodle skips a row whose grade changed after "Last modified (grade)", but reads that only in English and
    in the server's zone. So it gets the time at which the worksheet was saved, in a form that it can read.
    """
    saved = datetime.fromtimestamp(roster.table.path.stat().st_mtime, UTC).isoformat(timespec="seconds")
    graded = roster.columns["graded"]
    new = {roster.columns["grade"]: scores[0], graded: (roster.table.header[graded], saved)}
    return [new.get(index) or _copied(roster, row, index) for index in sorted(set(roster.columns.values()))]


def _moodle_gradebook(roster: Roster, row: Row, scores: Cells) -> Cells:
    """For Grades > Import, where the uploader says what each column is."""
    headings = {"email": "Email address", "number": "ID number", "username": "Username"}
    if not headings.keys() & roster.columns.keys():
        raise GradewellError(f"Moodle needs an email, ID number or username. {roster.table.path} has none.")
    return [(headings[role], row.ids.get(role, "")) for role in headings if role in roster.columns] + scores


def _blackboard(roster: Roster, row: Row, scores: Cells) -> Cells:
    roles = [role for role in ("last", "first", "username", "number") if role in roster.columns]
    return [_copied(roster, row, roster.columns[role]) for role in roles] + scores


def _brightspace(roster: Roster, row: Row, scores: Cells) -> Cells:
    headings = {"number": "OrgDefinedId", "username": "Username"}
    roles = [role for role in headings if role in roster.columns]
    ids = [(headings[role], f"#{row.ids[role]}" if role in row.ids else "") for role in roles]
    return [*ids, *scores, ("End-of-Line Indicator", "#")]


_LAYOUTS = {
    "canvas": _canvas,
    "moodle": _moodle,
    MOODLE_GRADEBOOK: _moodle_gradebook,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
}
