"""Read an nbgrader source notebook."""

import ast
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from grader.authoring.importers import assignment as old
from grader.authoring.importers.assignment import Code, Manual, OldAssignment, OldCase, OldTest, Prose
from grader.authoring.importers.cell import Line, OldCell, as_code, checked_points, joined
from grader.course.lesson import Definition, is_import
from grader.errors import TopicError

_PLACEHOLDER = "YOUR ANSWER HERE"


def _flags(cell: OldCell) -> Mapping[str, Any]:
    flags = cell.metadata.get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def is_nbgrader(cells: Sequence[OldCell]) -> bool:
    return any(_flags(cell).get(flag) for cell in cells for flag in ("grade", "task"))


def read_nbgrader(path: Path, cells: Sequence[OldCell]) -> OldAssignment:
    is_released = any("checksum" in _flags(cell) and "# YOUR CODE HERE" in cell.source for cell in cells)
    if is_released and not any("BEGIN SOLUTION" in cell.source for cell in cells):
        raise TopicError(f"{path} is a released notebook, without solutions. Import the one in source/.")
    assignment, taken = OldAssignment(path, "nbgrader"), set[str]()
    for cell in cells:
        _read(assignment, cell, old.unused(str(_flags(cell).get("grade_id") or f"cell-{cell.number}"), taken))
    return assignment


def _read(assignment: OldAssignment, cell: OldCell, name: str) -> None:
    flags, blocks = _flags(cell), assignment.blocks
    is_scored, is_answer = flags.get("grade") or flags.get("task"), flags.get("solution")
    points = checked_points(cell.place, flags.get("points", 0)) if is_scored else 0
    if flags.get("task") or (is_scored and not is_answer and cell.kind != "code"):
        lines = cell.split("(BEGIN|END) (MARK SCHEME)")
        task, scheme = (cell.prose(joined(lines, inside)) for inside in (False, True))
        blocks += [task, Manual(name, points, scheme)]
    elif is_scored and not is_answer:
        lines = cell.split("(BEGIN|END) (HIDDEN TESTS)")
        whole, public = OldCase(joined(lines)), OldCase(joined(lines, inside=False))
        if points or whole != public or not _only_defines(whole.source):
            blocks.append(OldTest(name, name, points, (whole,), (public,), is_cell=True))
        else:
            blocks.append(Code(whole.source, locked=True))
    elif cell.kind == "code":
        blocks.append(code := as_code(_solution(cell), locked=bool(flags.get("locked"))))
        if is_scored:
            blocks.append(Manual(name, points, Prose(old.fenced([code.source]))))
    elif is_answer:
        _written(assignment, cell, name, points)
    elif cell.source.strip():
        blocks.append(cell.prose())


def _only_defines(code: str) -> bool:
    return all(is_import(node) or isinstance(node, Definition | ast.Assign) for node in old.statements(code))


def _solution(cell: OldCell) -> list[Line]:
    """Without markers, the whole of an answer's cell is the solution."""
    if _flags(cell).get("solution") and "BEGIN SOLUTION" not in cell.source:
        return [Line(line.text, True) for line in cell.split("(BEGIN|END) (SOLUTION)")]
    return cell.split("(BEGIN|END) (SOLUTION|HIDDEN TESTS)")


def _written(assignment: OldAssignment, cell: OldCell, name: str, points: float) -> None:
    lines, blocks = _solution(cell), assignment.blocks
    runs = groupby(lines, lambda line: line.inside)
    template = "\n".join(_PLACEHOLDER if inside else joined(run) for inside, run in runs)
    opening, _, rest = (part.strip() for part in template.partition(_PLACEHOLDER))
    if not rest and (len(opening.split()) > 3 or not (blocks and isinstance(blocks[-1], Prose))):
        blocks.append(cell.prose(opening))  # the cell asks its own question
        template = ""
    model = cell.prose(joined(lines, inside=True))
    assignment.ask(name, points, model, cell.prose("" if template.strip() == _PLACEHOLDER else template))
