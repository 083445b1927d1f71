"""Read an nbgrader source notebook."""

import ast
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from grader.authoring.importers.assignment import (
    Code,
    Manual,
    OldAssignment,
    OldCase,
    OldTest,
    Prose,
    fenced,
    prose,
    statements,
    unused,
)
from grader.authoring.importers.marked import Line, checked_points, joined, numbers_inside, split
from grader.course.lesson import Definition, is_import
from grader.errors import TopicError
from grader.loading.document import Cell

_PLACEHOLDER = "YOUR ANSWER HERE"


def _flags(cell: Cell) -> Mapping[str, Any]:
    flags = cell.metadata.get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def is_nbgrader(cells: Sequence[Cell]) -> bool:
    return any(_flags(cell).get(flag) for cell in cells for flag in ("grade", "task"))


def read_nbgrader(path: Path, cells: Sequence[Cell]) -> OldAssignment:
    is_released = any("checksum" in _flags(cell) and "# YOUR CODE HERE" in cell.source for cell in cells)
    if is_released and not any("BEGIN SOLUTION" in cell.source for cell in cells):
        raise TopicError(f"{path} is a released notebook, without solutions. Import the one in source/.")
    assignment, taken = OldAssignment(path, "nbgrader"), set[str]()
    for cell in cells:
        _read(assignment, cell, unused(str(_flags(cell).get("grade_id") or f"cell-{cell.number}"), taken))
    return assignment


def _read(assignment: OldAssignment, cell: Cell, name: str) -> None:
    flags, path, blocks = _flags(cell), assignment.path, assignment.blocks
    is_scored = flags.get("grade") or flags.get("task")
    points = checked_points(path, cell, flags.get("points", 0)) if is_scored else 0
    if flags.get("task") or (is_scored and cell.kind != "code" and not flags.get("solution")):
        lines = split(path, cell, "MARK SCHEME", "{} MARK SCHEME")
        task, scheme = (prose(cell, joined(lines, inside)) for inside in (False, True))
        blocks += [task, Manual(name, points, scheme)]
    elif cell.kind != "code":
        if is_scored or flags.get("solution"):
            _written(assignment, cell, name, points)
        elif cell.source.strip():
            blocks.append(prose(cell))
    elif is_scored and not flags.get("solution"):
        lines = split(path, cell, "HIDDEN TESTS", "{} HIDDEN TESTS")
        whole, public = OldCase(joined(lines)), OldCase(joined(lines, inside=False))
        if points or whole != public or not _only_defines(whole.source):
            blocks.append(OldTest(name, name, points, (whole,), (public,), is_cell=True))
        else:
            blocks.append(Code(whole.source, locked=True))
    else:
        lines = _solution(path, cell)
        blocks.append(Code(joined(lines), numbers_inside(lines), locked=bool(flags.get("locked"))))
        if is_scored:
            blocks.append(Manual(name, points, Prose(fenced([joined(lines)]))))


def _only_defines(source: str) -> bool:
    return all(is_import(node) or isinstance(node, Definition | ast.Assign) for node in statements(source))


def _solution(path: Path, cell: Cell) -> list[Line]:
    """Without markers, the whole of an answer's cell is the solution."""
    is_whole = bool(_flags(cell).get("solution")) and "BEGIN SOLUTION" not in cell.source
    lines = split(path, cell, "SOLUTION", "{} (SOLUTION|HIDDEN TESTS)" if not is_whole else "{} SOLUTION")
    return [Line(line.text, line.inside or is_whole) for line in lines]


def _written(assignment: OldAssignment, cell: Cell, name: str, points: float) -> None:
    lines = _solution(assignment.path, cell)
    runs = groupby(lines, lambda line: line.inside)
    template = "\n".join(_PLACEHOLDER if inside else joined(run) for inside, run in runs)
    opening, _, rest = (part.strip() for part in template.partition(_PLACEHOLDER))
    blocks = assignment.blocks
    if not rest and (len(opening.split()) > 3 or not (blocks and isinstance(blocks[-1], Prose))):
        blocks.append(prose(cell, opening))  # the cell asks its own question
        template = ""
    model = prose(cell, joined(lines, inside=True))
    assignment.ask(name, points, model, prose(cell, "" if template.strip() == _PLACEHOLDER else template))
