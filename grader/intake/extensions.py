"""Read a table of who has until when."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, time
from pathlib import Path

from grader.errors import GradewellError
from grader.intake.deadlines import Extension
from grader.intake.directory import Directory
from grader.intake.matching import ids_of, match
from grader.intake.roster import IDS, PERSON, Roster, Row, read_rows
from grader.intake.submission import Person
from grader.intake.tables import SAVE_AS, read_number, read_table
from grader.intake.times import EXAMPLE, day_comes_first, read_time

MAX_DAYS = 1000

_GRANT = {
    "until": "newdue newduedate newdeadline extendedto extendeduntil until extension "
    "due duedate dueat deadline",
    "days": "days extradays extensiondays",
    "hours": "hours extrahours extensionhours",
}
_LENGTH = re.compile(r"\+?([\d.,]+)\s*(?:(?P<days>d|days?)|h|hrs?|hours?)", re.IGNORECASE)


def read_extensions(
    path: Path, people: Iterable[Person], roster: Roster | None = None, content: bytes | None = None
) -> tuple[dict[str | Row, Extension], list[str]]:
    """Each student's extension, and a sentence for each row that names nobody who handed in.

    Someone on the roster who has handed in nothing is there under their row.
    """
    table = read_table(path, PERSON | _GRANT, content)
    columns = table.columns(_GRANT)
    if not columns:
        raise GradewellError(f"{path} has no column headed Due, Days or Hours.")
    day_first = day_comes_first(table.values(columns["until"])) if "until" in columns else None
    directory = _directory(list(people), roster)
    extensions: dict[str | Row, Extension] = {}
    unused = []
    for row in read_rows(table, table.columns(PERSON)):
        cells = {role: row.cells[column].strip() for role, column in columns.items()}
        try:
            extension = _extension({role: text for role, text in cells.items() if text}, day_first)
            who = _who(row, directory)
        except ValueError as error:
            raise table.error(row.line, f"{error}".rstrip(".") + ".") from error
        if who is None and table.guess and not row.label.isascii():  # passing over it could cost a penalty
            raise table.error(row.line, f"{row.label} is nobody here, and may be garbled. {SAVE_AS}")
        if not isinstance(who, str):
            unused.append(str(table.error(row.line, f"{row.label} is nobody who has handed in.")))
        if who and extension and extensions.setdefault(who, extension) != extension:
            raise table.error(row.line, f"{row.label} has another extension further up. Keep one.")
    return extensions, unused


def _directory(people: list[Person], roster: Roster | None) -> Directory[str | Row]:
    """Everyone by each id and name that they have. Absent students are in it, as they may share a name."""
    directory: Directory[str | Row] = Directory()
    for person in people:
        ids = [person.ids[role] for role in IDS if role in person.ids]
        directory.add(person.student, [person.student, *ids], person.name or person.student)
    if roster:
        students = {row: student for student, rows in match(people, roster).rows.items() for row in rows}
        for row in roster.rows:
            directory.add(students.get(row, row), ids_of(row), row.name)
    return directory


def _who(row: Row, directory: Directory[str | Row]) -> str | Row | None:
    clues = [found for found in map(directory.by_either, [*row.ids.values(), row.name]) if found]
    if not clues:
        return None
    fitting = set.intersection(*clues)
    if len(fitting) != 1:
        names = sorted(one if isinstance(one, str) else one.label for one in fitting or set.union(*clues))
        raise ValueError(f"{row.label} could be {' or '.join(names[:5])}. Give the id of the one you mean")
    return fitting.pop()


def _extension(cells: Mapping[str, str], day_first: bool | None) -> Extension | None:
    text = cells.get("until", "")
    if text and len(cells) > 1:
        raise ValueError("there is both a due time and a length of time. Keep one")
    if not text or _LENGTH.fullmatch(text):
        lengths = [_length(text, role) for role, text in cells.items()]
        days, hours = sum(one.days for one in lengths), sum(one.hours for one in lengths)
        return Extension(days=days, hours=hours) if lengths else None
    if re.fullmatch(r"\d{1,4}", text):
        raise ValueError(f"{text!r} could be days or hours. Write '{text} days', or a time like {EXAMPLE}")
    until = read_time(text, day_first)
    return Extension(until if isinstance(until, datetime) else datetime.combine(until, time.max))


def _length(text: str, unit: str) -> Extension:
    if found := _LENGTH.fullmatch(text):
        text, unit = found[1], "days" if found["days"] else "hours"
    number = read_number(text.removeprefix("+"))
    if not 0 <= number <= MAX_DAYS * (1 if unit == "days" else 24):
        raise ValueError(f"{text} {unit} is not between 0 and {MAX_DAYS} days")
    return Extension(days=number) if unit == "days" else Extension(hours=number)
