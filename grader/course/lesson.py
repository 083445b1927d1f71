"""A solution as top-level statements, with the names that each one binds and uses."""

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from grader.course.code import parse_cell
from grader.course.markers import regions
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
        self.topic = topic
        self.cells = _cells(topic)
        trees = [(cell, node) for cell in self.cells for node in parse_cell(topic.solution, cell).body]
        self.imported = {name for _, node in trees if is_import(node) for name in names_in(node).binds}
        self.statements = []
        for cell, node in trees:
            names = names_in(node)
            changed = set() if isinstance(node, Definition) else names.changes & names.inspects
            binds = names.binds | (changed - self.imported)
            self.statements.append(LessonStatement(cell, node, frozenset(binds), frozenset(uses(node))))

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


def is_import(node: ast.AST) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def definitions(node: ast.AST) -> Iterator[Definition]:
    """The functions and classes that a statement defines in its own scope, under an `if` too."""
    if isinstance(node, Definition):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from definitions(child)


def uses(node: ast.AST, skip: Collection[ast.AST] = ()) -> set[str]:
    """The global names that code reads, leaving out the parts in `skip`."""
    names = names_in(node)
    found = names.reads | names.reads_later
    return found & uses(_without(node, skip)) if skip else found


def _without(node: Any, skip: Collection[ast.AST]) -> Any:
    if isinstance(node, list):
        return [_without(part, skip) for part in node]
    if not isinstance(node, ast.AST):
        return node
    if node in skip:
        return ast.Pass()
    return type(node)(**{field: _without(value, skip) for field, value in ast.iter_fields(node)})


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
