"""Written answers and manual checks, which a solution declares in a Markdown cell and a person marks."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from grader.course.markers import Region, fault, outside, regions
from grader.loading.document import Cell

_OPENING = re.compile(r"\s*\*\*\s*(?:written answer|manual check)\s*:", re.IGNORECASE)
_HEADING = re.compile(
    _OPENING.pattern + r"\s*([^*\s][^*]*)\*\*\s*\((\d*\.?\d+) (?:point|mark)s?\)(.*)", re.IGNORECASE
)
_ITEM = re.compile(r"\s*[-*]\s+(\d*\.?\d+)\s*:\s*(\S.*)")


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    prompt: str
    model_answer: str
    rubric: tuple[RubricItem, ...]
    written: bool = True  # False for a manual check, where a person looks at the notebook itself


def _rubric(solution: Path, cell: Cell, region: Region) -> list[RubricItem]:
    items: list[RubricItem] = []
    for line, text in enumerate(region.inside(cell), region.first + 1):
        if item := _ITEM.fullmatch(text):
            items.append(RubricItem(float(item[1]), item[2].strip()))
        elif items and re.match(r"\s+[^-*\s]", text):
            items[-1] = RubricItem(items[-1].points, f"{items[-1].text} {text.strip()}")
        elif text.strip():
            raise fault(solution, cell, "write a rubric line as '- 2: what earns them'.", line)
    return items


def read_question(solution: Path, cell: Cell) -> Question | None:
    """The written answer that a cell declares, if it declares one."""
    marked = regions(solution, cell)
    rubrics = [region for region in marked if region.kind == "RUBRIC"]
    lines = cell.source.split("\n") if cell.kind == "markdown" else []
    openings = [line for line, text in enumerate(lines, 1) if _OPENING.match(text)]
    if not openings and not rubrics:
        return None
    if len(openings) > 1:
        raise fault(solution, cell, "give each written answer a cell of its own.", openings[1])
    at = openings[0] if openings else rubrics[0].first
    if not (heading := _HEADING.fullmatch(lines[at - 1])):
        raise fault(solution, cell, "open a written answer with '**Written answer: name** (4 points)'.", at)
    name, points = heading[1].strip(), float(heading[2])
    rubric = [item for region in rubrics for item in _rubric(solution, cell, region)]
    if rubrics and not math.isclose(total := sum(item.points for item in rubric), points):
        problem = f"the rubric adds up to {total:g}, but {name!r} is worth {points:g}."
        raise fault(solution, cell, problem, rubrics[0].first)
    prompt = [heading[3] if text == lines[at - 1] else text for text in outside(solution, cell)]
    answer = [text for region in marked if region.kind == "SOLUTION" for text in region.inside(cell)]
    model, written = dedent("\n".join(answer)).strip(), "written" in heading[0].partition(":")[0].lower()
    return Question(name, points, "\n".join(prompt).strip(), model, tuple(rubric), written)
