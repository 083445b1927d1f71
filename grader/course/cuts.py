"""Edits to a cell's code. Whatever they do not touch stays as its author wrote it."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass

from grader.course.lesson import Definition, comments_above, definitions
from grader.loading.document import Cell
from grader.loading.names import Function, span

BLANK = "# YOUR CODE HERE"


@dataclass(frozen=True)
class Cut:
    """Lines `first` to `last`, counted from 1, and what takes their place."""

    first: int
    last: int
    lines: Sequence[str] = ()


def apply(cell: Cell, cuts: Iterable[Cut]) -> str:
    lines = [[line] for line in cell.source.split("\n")]
    for cut in sorted(cuts, key=lambda cut: bool(cut.lines)):
        lines[cut.first - 1 : cut.last] = [list(cut.lines)] + [[]] * (cut.last - cut.first)
        if not cut.lines and not indent(cell, cut.first):  # and the gap that a definition leaves
            for after in range(cut.last, len(lines)):
                if "".join(lines[after]).strip():
                    break
                lines[after] = []
    return "\n".join(line for group in lines for line in group).strip("\n")


def replaced(tree: ast.AST, parts: Mapping[ast.AST, ast.AST]) -> ast.AST:
    """A copy of the tree, with each key of `parts` replaced by its value."""
    return deepcopy(tree, memo={id(old): new for old, new in parts.items()})


def indent(cell: Cell, line: int) -> str:
    return re.split(r"\S", cell.source.split("\n")[line - 1])[0]


def unwritten(margin: str) -> list[str]:
    return [margin + BLANK, margin + "raise NotImplementedError"]


def functions_of(definition: Definition) -> list[Function]:
    """A function itself, or a class's methods."""
    if isinstance(definition, Function):
        return [definition]
    return [found for part in definition.body for inner in definitions(part) for found in functions_of(inner)]


def body_of(definition: Definition) -> list[ast.stmt]:
    return definition.body[ast.get_docstring(definition) is not None :]


def cut_body(cell: Cell, definition: Definition, filling: Callable[[str], list[str]] = unwritten) -> Cut:
    """All after the signature and the docstring, with the comments before and after the code.

    `filling` gives the lines that take its place, from their indentation.
    """
    lines, margin = cell.source.split("\n"), indent(cell, definition.lineno)
    body, last = body_of(definition), span(definition)[1]
    if not body:
        return Cut(last, last, [lines[last - 1], *filling(indent(cell, definition.body[0].lineno))])
    for line, text in enumerate(lines[last:], last + 1):
        if text.strip() and not (text.lstrip().startswith("#") and len(indent(cell, line)) > len(margin)):
            break
        last = line if text.strip() else last
    first = span(body[0])[0]
    if heading := lines[body[0].lineno - 1].encode()[: body[0].col_offset].decode().rstrip("; \t"):
        return Cut(first, last, [heading, *filling(margin + "    ")])
    inner = indent(cell, first)
    while not lines[first - 2].strip() or comments_above(cell, first) < first:
        first -= 1
    if body != definition.body:  # a docstring's last line may look like a comment
        first = max(first, span(definition.body[0])[1] + 1)
    return Cut(first, last, filling(inner))


def cut_whole(cell: Cell, node: ast.stmt) -> Cut:
    """A statement, with the comment on top of it and those that end a function's body."""
    first, last = span(node)
    return Cut(comments_above(cell, first), cut_body(cell, node).last if isinstance(node, Function) else last)


def emptied(cell: Cell, definition: Definition) -> list[str]:
    """The lines of a function or a class, with only its signatures and docstrings left."""

    def members(margin: str) -> list[str]:
        inner = (part for part in definition.body if isinstance(part, Definition))
        lines = [line for part in inner for line in ("", *emptied(cell, part))]
        return (lines if ast.get_docstring(definition) else lines[1:]) or [f"{margin}pass  {BLANK}"]

    cut = cut_body(cell, definition, unwritten if isinstance(definition, Function) else members)
    return [*cell.source.split("\n")[span(definition)[0] - 1 : cut.first - 1], *cut.lines]
