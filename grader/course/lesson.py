"""A solution as top-level statements, with the names that each one binds and uses."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.markers import fault, outside, regions
from grader.errors import TopicError
from grader.loading import magics
from grader.loading.document import Cell
from grader.loading.names import Function, names_in, span

if TYPE_CHECKING:
    from grader.course.topic import Topic

Definition = Function | ast.ClassDef


@dataclass(frozen=True, eq=False)
class LessonStatement:
    cell: Cell
    node: ast.stmt
    binds: frozenset[str]  # and what it changes in place
    uses: frozenset[str]


class Lesson:
    def __init__(self, topic: "Topic") -> None:
        self.topic, self.path = topic, topic.solution
        self.cells = _cells(topic)
        self.code_cells = [cell for cell in self.cells if cell.kind == "code"]
        trees = [(cell, node) for cell in self.code_cells for node in parse_cell(self.path, cell).body]
        self.imported = {name for _, node in trees if is_import(node) for name in names_in(node).binds}
        self.statements = []
        for cell, node in trees:
            names = names_in(node)
            changed = set() if isinstance(node, Definition) else names.changes & names.inspects
            binds = names.binds | (changed - self.imported)
            self.statements.append(LessonStatement(cell, node, frozenset(binds), frozenset(uses(node))))
        self.defined = {name for s in self.statements if not is_import(s.node) for name in s.binds}

    def prose(self, cell: Cell) -> str:
        """A text cell, without its solutions."""
        return "\n".join(outside(self.path, cell)).strip("\n")

    def binding(self, name: str) -> list[LessonStatement]:
        """The statements that make `name`. A demo that reuses a function's name is not one of them."""
        found = [statement for statement in self.statements if name in statement.binds]
        return [s for s in found if any(d.name == name for d in definitions(s.node))] or found

    def reached(self, start: Iterable[LessonStatement], stop: Collection[str]) -> list[LessonStatement]:
        """`start` and all that it depends on, short of the names in `stop`, in the lesson's order."""
        found, seen, todo = set(), set(stop), list(start)
        while todo:
            found.add(statement := todo.pop())
            todo += [other for name in statement.uses - seen for other in self.binding(name)]
            seen |= statement.uses
        return [statement for statement in self.statements if statement in found]


def parse_cell(path: Path, cell: Cell) -> ast.Module:
    """A tree whose line numbers are the cell's own. Prose has no statements. Invalid Python is an error."""
    try:
        try:
            return _parse(cell.source if cell.kind == "code" else "")
        except SyntaxError:
            return _parse(magics.translate(cell.source))
    except SyntaxError as error:
        raise fault(path, cell, f"{error.msg}.", error.lineno or 1) from None


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        compile(source, "solution", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return ast.parse(source)


def parsed(code: str) -> ast.Module | None:
    """None if a cell with this code is not valid Python."""
    try:
        return parse_cell(Path(), Cell("code", code, 1))
    except TopicError:
        return None


def is_import(node: ast.AST) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def definitions(node: ast.AST) -> Iterator[Definition]:
    """The functions and classes that a statement defines in its own scope, under an `if` too."""
    if isinstance(node, Definition):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from definitions(child)


def defined_names(code: str) -> set[str]:
    """The top-level functions and classes in code that need not be valid Python."""
    return set(re.findall(r"(?m)^(?:def|class) +(\w+)", code))


def uses(node: ast.AST) -> set[str]:
    """The global names that code reads, at once or when one of its functions is called."""
    names = names_in(node)
    return names.reads | names.reads_later


def comments_above(cell: Cell, line: int) -> int:
    """The first line of the comment that sits directly on top of `line`, or `line` itself."""
    lines = cell.source.split("\n")
    while line > 1 and lines[line - 2].lstrip().startswith("#"):
        line -= 1
    return line


def _cells(topic: "Topic") -> list[Cell]:
    """The solution's cells. A plain script gets one for each definition, and its docstring is prose."""
    cells = topic.document.cells
    if not topic.document.is_script or len(cells) > 1:
        return list(cells)
    script, lines = cells[0], cells[0].source.split("\n")
    tree, marked = parse_cell(topic.solution, script), regions(topic.solution, script)
    prose = ast.get_docstring(tree)
    starts = [span(tree.body[0])[1] + 1 if prose else 1]
    for before, node in pairwise(tree.body[bool(prose) :]):
        line = max(comments_above(script, span(node)[0]), span(before)[1] + 1)
        is_border = isinstance(before, Definition) or isinstance(node, Definition)
        if is_border and not any(region.first < line <= region.last for region in marked):
            starts.append(line)
    parts = [Cell("markdown", prose, 1, script.line)] if prose else []
    for first, after in pairwise([*starts, len(lines) + 1]):
        source = "\n".join(lines[first - 1 : after - 1])
        parts.append(replace(script, source=source, number=len(parts) + 1, line=script.line + first - 1))
    return parts
