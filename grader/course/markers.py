"""The `### BEGIN SOLUTION` and `### BEGIN RUBRIC` regions of a solution's cells."""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.errors import TopicError, nearest
from grader.loading.document import Cell

# Any case and any number of hashes: a marker that is not recognised would leak what it encloses.
_MARKER = re.compile(r"^\s*#[#\s]*(BEGIN|END)[ _-]+(SOLUTION|RUBRIC)[\s#:.]*$", re.IGNORECASE)
_NEAR_MISS = re.compile(r"\s*###\s*((?:BEGIN|END) [A-Z ]+)|.*#\s*((?:BEGIN|END) (?:SOLUTION|RUBRIC))\s*")


@dataclass(frozen=True)
class Region:
    kind: str  # such as "SOLUTION"
    first: int  # the cell's line that holds BEGIN, counted from 1
    last: int  # and the one that holds END

    def __contains__(self, line: int) -> bool:
        return self.first <= line <= self.last

    def inside(self, cell: Cell) -> list[str]:
        return cell.source.split("\n")[self.first : self.last - 1]


def where(path: Path, cell: Cell, line: int = 1) -> str:
    """A line of a cell, as an editor would find it."""
    return f"{path}:{cell.line + line - 1}" if cell.line else f"{path}: cell {cell.number}, line {line}"


def fault(path: Path, cell: Cell, problem: str, line: int = 1) -> TopicError:
    return TopicError(f"{where(path, cell, line)}: {problem}")


def regions(path: Path, cell: Cell) -> list[Region]:
    """The cell's solutions and rubrics, in order. A mistyped marker is an error."""
    for line, text in enumerate(cell.source.split("\n"), 1):
        if (miss := _NEAR_MISS.fullmatch(text)) and not _MARKER.search(text):
            if miss[2]:
                raise fault(path, cell, f"put {miss[2]} on a line of its own.", line)
            known = [f"{edge} {word}" for edge in ("BEGIN", "END") for word in ("SOLUTION", "RUBRIC")]
            problem = f"there is no marker {miss[1].strip()!r}. {nearest(miss[1], known)}"
            raise fault(path, cell, problem, line)
    found = find_regions(path, cell, _MARKER)
    for region in found:
        if region.kind == "RUBRIC" and cell.kind == "code":
            problem = "a rubric belongs in the Markdown cell of its written answer."
            raise fault(path, cell, problem, region.first)
    return found


def find_regions(path: Path, cell: Cell, marker: re.Pattern[str]) -> list[Region]:
    """`marker` captures BEGIN or END, and then the kind. Markers that do not pair up are an error."""
    found: list[Region] = []
    kind, first = "", 0
    for line, text in enumerate(cell.source.split("\n"), 1):
        if match := marker.search(text):
            edge, word = match[1].upper(), match[2].upper()
            if edge == "BEGIN" and kind:
                problem = f"BEGIN {word} comes before END {kind}: markers cannot be nested."
                raise fault(path, cell, problem, line)
            if edge == "END" and kind != word:
                raise fault(path, cell, f"END {word} has no BEGIN {word} before it in its cell.", line)
            if edge == "END":
                found.append(Region(kind, first, line))
            kind, first = word if edge == "BEGIN" else "", line
    if kind:
        raise fault(path, cell, f"BEGIN {kind} has no END {kind} in its cell.", first)
    return found


def outside(path: Path, cell: Cell) -> list[str]:
    """The cell's lines that no solution or rubric covers."""
    covered = {line for region in regions(path, cell) for line in range(region.first, region.last + 1)}
    return [text for line, text in enumerate(cell.source.split("\n"), 1) if line not in covered]
