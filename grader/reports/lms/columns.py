"""Find the assignment's column in an LMS's own grade export."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from grader.errors import GradewellError, nearest
from grader.intake.roster import BLACKBOARD_COLUMN, Roster, Row
from grader.intake.tables import letters, read_number

WHERE_FROM = {
    "canvas": "Grades > Export, with the columns Student, ID and Section",
    "moodle": "the assignment's grading worksheet, with Identifier, Grade and Last modified (grade)",
    "blackboard": "Grade Center > Work Offline > Download, with Username and a heading like 'HW 1 |61234'",
    "brightspace": "Grades > Enter Grades > Export, with OrgDefinedId or Username, and End-of-Line Indicator",
}


class Column(Struct, frozen=True):
    heading: str
    title: str  # the assignment's, without what the LMS adds
    maximum: str = ""  # as the file spells it
    index: int | None = None  # None for a column that the LMS is to create

    def present(self, row: Row) -> str:
        """The grade that the LMS has now."""
        return "" if self.index is None else row.cells[self.index].strip()

    def factor(self, ours: float) -> float:
        """The LMS's points for each of ours, where full marks are `ours`."""
        try:
            theirs = read_number(self.maximum or "0")
        except ValueError as error:
            advice = "Mend it, or give --no-scale."
            raise GradewellError(f"The maximum of {self.title!r} is unclear: {error}. {advice}") from error
        return theirs / ours if theirs > 0 and ours > 0 else 1.0


def grade_columns(lms: str, roster: Roster) -> list[Column]:
    if roster.lms != lms:
        kind = f"is {roster.lms.title()}'s, not" if roster.lms else "is not"
        own = f"{lms.title()}'s own export. That is {WHERE_FROM[lms]}"
        raise GradewellError(f"{roster.table.path} {kind} {own}.")
    return list(_FINDERS[lms](roster))


def find_column(lms: str, roster: Roster, titles: Sequence[str], asked: str | None = None) -> Column:
    """The column `asked` for, or else the only one, or else the only one with one of `titles`."""
    path = roster.table.path
    columns = grade_columns(lms, roster)
    if not columns:
        if lms == "canvas":
            return Column(asked or titles[0], asked or titles[0])
        raise GradewellError(f"{path} has no grade column. Create it in {lms.title()}, and export again.")
    if asked is not None:
        fitting = [one for one in columns if one.heading == asked] or titled(columns, [asked])
        fitting = fitting or [one for one in columns if asked in re.findall(r"\d+(?=\)?$)", one.heading)]
        if not fitting:
            advice = nearest(asked, [one.title for one in columns])
            raise GradewellError(f"{path} has no grade column {asked!r}. {advice}")
    else:
        fitting = titled(columns, titles) or columns
    if len(fitting) > 1:
        choices = ", ".join(repr(one.heading) for one in fitting)
        raise GradewellError(f"{path} has several grade columns. Choose with --column: {choices}.")
    return fitting[0]


def titled(columns: Sequence[Column], titles: Sequence[str]) -> list[Column]:
    wanted = set(map(letters, titles))
    return [one for one in columns if wanted & {letters(one.title), letters(one.heading)}]


def _canvas(roster: Roster) -> Iterator[Column]:
    first_rows = (cells for _line, cells in roster.table.lines[:5])
    points = next((cells for cells in first_rows if "pointspossible" in map(letters, cells)), None)
    for index, heading in enumerate(roster.table.header):
        if found := re.fullmatch(r"(.*?)\s*[(（](\d+)[)）]", heading, re.DOTALL):
            yield Column(f"{found[1]} ({found[2]})", found[1], points[index].strip() if points else "", index)


def _moodle(roster: Roster) -> Iterator[Column]:
    index = roster.columns["grade"]
    heading = roster.table.header[index]
    yield Column(heading, heading, roster.cell(roster.rows[0], "maximum"), index)


def _blackboard(roster: Roster) -> Iterator[Column]:
    for index, heading in enumerate(roster.table.header):
        if BLACKBOARD_COLUMN.search(heading):
            title, _bracket, details = BLACKBOARD_COLUMN.sub("", heading).rpartition("[")
            # "up to 30" marks a total that Blackboard works out itself.
            if not re.search(r":\s*up to", details, re.IGNORECASE):
                points = re.search(r"\d[\d.,]*", details) if title else None
                yield Column(heading, (title or details).strip(), points[0] if points else "", index)


def _brightspace(roster: Roster) -> Iterator[Column]:
    for index, heading in enumerate(roster.table.header):
        if found := re.fullmatch(r"(.+?) Points Grade\s*(<.*>)?", heading, re.IGNORECASE):
            points = re.search(r"Max ?Points:\s*([\d.,]+)", found[2] or "", re.IGNORECASE)
            yield Column(heading, found[1], points[1] if points else "", index)


_FINDERS = {"canvas": _canvas, "moodle": _moodle, "blackboard": _blackboard, "brightspace": _brightspace}
