"""The class as data: results.json for programs, grades.csv for a spreadsheet."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from grader.gradebook.book import Gradebook
from grader.gradebook.database import encode
from grader.gradebook.records import Assignment
from grader.gradebook.standing import Item, Mark, Marking, Standing
from grader.results import Place

FORMAT = 1
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \t\r\n\"]*[-=+@＝＋－＠])")


def write_sheets(book: Gradebook, results: BinaryIO, grades: BinaryIO) -> Iterator[Standing]:
    """Write both, a student to a line. Each student is yielded too, so that the class is read only once."""
    assignment = book.assignment
    sheet = csv.writer(codecs.getwriter("utf-8-sig")(grades))
    sheet.writerow(_headings(assignment))
    heading = {
        "format": FORMAT,
        "topic": assignment.topic,
        "title": assignment.title,
        "seed": assignment.seed,
        "lang": assignment.lang,
        "max_score": assignment.max_score,
        "roster": book.attendance,
    }
    results.write(encode(heading).encode().removesuffix(b"}") + b',"submissions":[')
    for index, standing in enumerate(book.standings()):
        results.write((b",\n" if index else b"\n") + encode(as_data(standing)).encode())
        sheet.writerow(_row(assignment, standing))
        yield standing
    results.write(b"\n]}\n")


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8


def holds_results(path: Path) -> bool:
    """Whether this is a file that `write_sheets` wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(rb'\{"format":\d+,"topic":"', file.read(64)))


def as_data(standing: Standing) -> dict[str, Any]:
    """A student's object in results.json."""
    return {
        "student": standing.student,
        "name": standing.name,
        "status": standing.status,
        "score": standing.score,
        "max_score": standing.max_score,
        "message": standing.result.message,
        "earned": standing.earned,
        "penalty": standing.penalty,
        "lateness": standing.lateness,
        "mark": _mark(standing.total),
        "flags": standing.flags,
        "notes": [*standing.notes, *standing.result.notes],
        "origin": standing.origin,
        "report": f"reports/{standing.report}",
        "exercises": [_exercise(item) for item in standing.items],
        "line_comments": [_line_comment(mark, mark.place) for mark in standing.line_comments if mark.place],
    }


def _exercise(item: Item) -> dict[str, object]:
    return {
        "name": item.name,
        "verdict": item.verdict,
        "score": item.score,
        "max_score": item.max_score,
        "message": item.result.message,
        "hint": item.result.hint,
        "cause": item.result.cause,
        "helped_by": item.result.helped_by,
        "obstacle": item.result.obstacle,
        "lines": [_place(line.place) for line in item.result.lines],
        "repair": item.result.repair,
        "mark": _mark(item.marking),
    }


def _place(place: Place) -> dict[str, object]:
    return {"cell": place.cell, "line": place.line, "text": place.text}


def _line_comment(mark: Mark, place: Place) -> dict[str, object]:
    return {**_place(place), "file": place.file, "comment": mark.comment, "by": mark.by, "at": mark.at}


def _mark(marking: Marking) -> dict[str, object] | None:
    if (mark := marking.mark) is None:
        return None
    return {
        "state": marking.state,
        "points": mark.points,
        "comment": marking.comment,
        "reason": mark.reason,
        "by": mark.by,
        "at": mark.at,
    }


_BEFORE = ("student", "name", "status", "score", "max_score")
_AFTER = ("days_late", "late_penalty", "attention")


def _headings(assignment: Assignment) -> list[str]:
    """An exercise that is called `score` must not pass for the total."""
    names = [part.name for part in assignment.columns]
    parts = [f"{name} (exercise)" if name in _BEFORE + _AFTER else as_text(name) for name in names]
    return [*_BEFORE, *parts, *_AFTER]


def _row(assignment: Assignment, standing: Standing) -> list[str]:
    scores = {item.name: item.score for item in standing.items}
    late = standing.lateness
    timed = late is not None and late.submitted is not None
    attention = [*map(str, standing.flags), *(["time handed in unknown"] if late and not timed else [])]
    return [
        as_text(standing.student),
        as_text(standing.name),
        standing.status,
        _number(standing.score),
        _number(standing.max_score),
        *(_number(scores.get(part.name)) for part in assignment.columns),
        _number(late.days if late and timed else None),
        _number(standing.penalty if timed else None),
        as_text("; ".join(attention)),
    ]


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")


def as_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.

    Where the list separator is a semicolon or a tab, a cell also starts after each of those.
    """
    return _FORMULA.sub("'", text)
