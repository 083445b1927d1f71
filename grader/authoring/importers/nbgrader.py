"""Read an nbgrader source notebook."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from grader.authoring.importers.assignment import Assignment, Case, Code, Manual, OldTest, Prose, fenced
from grader.authoring.importers.marked import Line, checked_points, joined, numbers_inside, split
from grader.errors import TopicError
from grader.loading.document import Cell

_PLACEHOLDER = "YOUR ANSWER HERE"


def flags_of(cell: Cell) -> Mapping[str, Any]:
    flags = cell.metadata.get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def is_nbgrader(cells: Sequence[Cell]) -> bool:
    return any(flags_of(cell).get(flag) for cell in cells for flag in ("grade", "task"))


def read_nbgrader(path: Path, cells: Sequence[Cell]) -> Assignment:
    if any("checksum" in flags_of(cell) and "# YOUR CODE HERE" in cell.source for cell in cells):
        raise TopicError(f"{path} is a released notebook, without solutions. Import the one in source/.")
    reader = _Reader(Assignment(path, "nbgrader"))
    for cell in cells:
        reader.read(cell)
    return reader.assignment


class _Reader:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.path = assignment, assignment.path
        self.question = ""  # only the order of the cells links a test to its answer

    def read(self, cell: Cell) -> None:
        flags, blocks = flags_of(cell), self.assignment.blocks
        name = str(flags.get("grade_id") or f"cell-{cell.number}")
        is_scored = flags.get("grade") or flags.get("task")
        points = checked_points(self.path, cell, flags.get("points", 0)) if is_scored else 0
        if flags.get("task") or (is_scored and cell.kind != "code" and not flags.get("solution")):
            lines = split(self.path, cell, "MARK SCHEME", "{} MARK SCHEME")
            blocks.append(Prose(joined(cell, lines, inside=False).source))
            blocks.append(Manual(name, points, joined(cell, lines, inside=True).source))
        elif cell.kind != "code":
            if is_scored or flags.get("solution"):
                self._written(cell, name, points if is_scored else None)
            elif cell.source.strip():
                blocks.append(Prose(cell.source))
        elif is_scored and not flags.get("solution"):
            self._test(cell, name, points)
        else:
            lines = self._solution(cell)
            code = Code(joined(cell, lines), numbers_inside(lines), locked=bool(flags.get("locked")))
            blocks.append(code)
            self.assignment.handed_in.append(code.cell.source)
            if code.solved:
                self.question = name
            if is_scored:
                blocks.append(Manual(name, points, fenced([code.cell.source])))

    def _solution(self, cell: Cell) -> list[Line]:
        """Without markers, the whole of an answer's cell is the solution."""
        lines = split(self.path, cell, "SOLUTION", "{} SOLUTION")
        is_whole = bool(flags_of(cell).get("solution")) and "BEGIN SOLUTION" not in cell.source
        return [Line(line.text, line.inside or is_whole) for line in lines]

    def _written(self, cell: Cell, name: str, points: float | None) -> None:
        lines = self._solution(cell)
        runs = groupby(lines, lambda line: line.inside)
        template = "\n".join(_PLACEHOLDER if inside else joined(cell, run).source for inside, run in runs)
        if points is None:
            self.assignment.blocks.append(Prose(template))
            return
        opening, _, rest = (part.strip() for part in template.partition(_PLACEHOLDER))
        blocks = self.assignment.blocks
        if not rest and (len(opening.split()) > 3 or not (blocks and isinstance(blocks[-1], Prose))):
            blocks.append(Prose(opening))  # the cell asks its own question
            template = ""
        model = joined(cell, lines, inside=True).source
        self.assignment.ask(name, points, model, "" if template.strip() == _PLACEHOLDER else template)

    def _test(self, cell: Cell, name: str, points: float) -> None:
        lines = split(self.path, cell, "HIDDEN TESTS", "{} HIDDEN TESTS")
        whole, public = joined(cell, lines), joined(cell, lines, inside=False)
        is_generated = re.search(r"(?m)^\s*#+\s*(HASHED\s+)?AUTOTEST\b", whole.source)
        self.assignment.handed_in.append(public.source)
        self.assignment.blocks.append(
            OldTest(
                name,
                self.question or name,
                points,
                (Case(whole),),
                (Case(public),),
                is_cell=True,
                obstacle="is generated from autotests.yml" if is_generated else "",
            )
        )
