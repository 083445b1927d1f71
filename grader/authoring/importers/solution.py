"""Write an old assignment's lesson, answers and manual items as a topic's solution."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.authoring.importers.assignment import Assignment, Code, Manual, OldTest, Prose, fenced, unused
from grader.authoring.importers.history import History
from grader.authoring.importers.imports import is_of_old_tool
from grader.authoring.release.cuts import indent
from grader.loading.scanning.forms import span

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
BY_A_PERSON = "A person checks this in your notebook."


def write_solution(
    assignment: Assignment,
    history: History,
    uncarried: Mapping[OldTest, str],
    exercises: Iterable[str],
    attachments: Mapping[str, Any],
) -> NotebookNode:
    """`uncarried` gives the reason for each test that becomes a manual item."""
    cells, taken = [], {name.casefold() for name in exercises}
    for block in assignment.blocks:
        match block:
            case Prose(text):
                cells.append(new_markdown_cell(text))
            case Code():
                cells.append(new_code_cell(_marked(block, [step.node for step in history.steps_of(block)])))
            case Manual():
                cells.append(new_markdown_cell(_manual(block, taken)))
            case OldTest():
                cells.append(new_code_cell(_left_behind(block, history)))
                if block in uncarried:
                    code = fenced(case.cell.source for case in block.cases)
                    model = f"This test was not carried over, as it {uncarried[block]}.\n\n{code}"
                    cells.append(new_markdown_cell(_manual(Manual(block.name, block.points, model), taken)))
    cells = [cell for cell in cells if cell.source.strip()]
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
        if cell.cell_type == "markdown" and "attachment:" in cell.source:
            cell.attachments = {
                n: image for n, image in attachments.items() if n in cell.source.replace("%20", " ")
            }
    notebook: NotebookNode = new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})
    return notebook


def _manual(item: Manual, taken: set[str]) -> str:
    kind = "Written answer" if item.prompt else "Manual check"
    points = f"{item.points:.6f}".rstrip("0").rstrip(".")
    heading = (
        f"**{kind}: {unused(item.name.replace('*', '_'), taken)}** ({points} point{'s' * (points != '1')})"
    )
    model = f"### BEGIN SOLUTION\n{item.model}\n### END SOLUTION" if item.model.strip() else ""
    return "\n\n".join(filter(None, [heading, item.prompt or BY_A_PERSON, model]))


def _left_behind(test: OldTest, history: History) -> str:
    """The statements of a test's cell that the lesson goes on to rely on."""
    position = history.positions[test]
    needed = {
        name
        for step in history.lesson
        for name in step.reads
        if name not in history.defined
        or (step.position > position and not history.origin(name, position) and name not in step.makes)
    }
    kept = []
    for step in reversed(history.steps_of(test)):
        if step.changes & needed and step.is_public and not is_of_old_tool(step.node):
            kept.append(ast.unparse(step.node))
            needed |= step.reads - history.answers
    return "\n".join(reversed(kept))


def _marked(code: Code, nodes: Sequence[ast.stmt]) -> str:
    """The cell with our markers, which must enclose whole statements of a single block."""
    lines = code.cell.source.split("\n")
    blocks: dict[int, object] = {}
    for node, block in _solved(nodes, code, lines):
        blocks |= dict.fromkeys(_lines(node), block)
    for number in sorted(code.solved - blocks.keys()):  # comments and empty lines join a neighbour
        after = next(n for n in range(number, len(lines) + 2) if n in blocks or n not in code.solved)
        blocks[number] = blocks.get(after) or blocks.get(number - 1) or code
    dropped = {n for node in filter(is_of_old_tool, nodes) for n in _lines(node)}
    written: list[str] = []
    for block, run in groupby((n for n in range(1, len(lines) + 1) if n not in dropped), blocks.get):
        numbers = list(run)
        filled = [number for number in numbers if lines[number - 1].strip()]
        if block is None or not filled:
            written += (lines[number - 1] for number in numbers)
            continue
        first, last, margin = filled[0], filled[-1], indent(code.cell, filled[0])
        written += [""] * (first - numbers[0])
        written += [f"{margin}### BEGIN SOLUTION", *lines[first - 1 : last], f"{margin}### END SOLUTION"]
    return "\n".join(written).strip("\n")


def _solved(body: Sequence[ast.stmt], code: Code, lines: list[str]) -> Iterator[tuple[ast.stmt, object]]:
    """The smallest whole statements that hold the solution's code, each with the block that it is in."""
    for node in body:
        solved = {n for n in code.solved & _lines(node) if lines[n - 1].strip()[:1] not in ("", "#")}
        bodies = [part for part in _bodies(node) if part and part[0].lineno > node.lineno]
        if solved - {number for part in bodies for inner in part for number in _lines(inner)}:
            yield node, body
        elif solved:
            for part in bodies:
                yield from _solved(part, code, lines)


def _bodies(node: ast.AST) -> list[list[ast.stmt]]:
    clauses = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    return [getattr(clause, part, []) for clause in clauses for part in ("body", "orelse", "finalbody")]


def _lines(node: ast.stmt) -> set[int]:
    first, last = span(node)
    return set(range(first, last + 1))
