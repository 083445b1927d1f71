"""Parse a cell so that a syntax error costs only the statement that it is in."""

import ast
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from grader.loading import limits
from grader.loading.lexing import logical_lines
from grader.loading.magics import NEWER_SYNTAX, Expander, translate
from grader.loading.names import walk

INVALID = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)

_MAX_MAGIC_DEPTH = 3
_MAX_RESTARTS = 20

# Where a statement ends, in a cell that does not parse.
_OPENS_BLOCK = re.compile(r"@|[ \t]++[^\s#]|(?:async|class|[dD]ef|for|if|match|try|while|with)\b")
_NOT_CODE = re.compile(r"[ \t]*+(?:#|\n|\Z)")
_IN_BLOCK = re.compile(r"[\s#)\]}]|(?:else|elif|except|finally|return)\b")
_FRESH_START = re.compile(r"\n(?=(?:def|class|import|from) \w|@\w|\w++ *+=[^=])")

# The names that a broken statement was meant to bind.
_DEFINED = re.compile(r"(?m)^[ \t]*+(?:async ++)?(?:[dD]ef|class) ++(\w++)")
_IMPORTED = re.compile(r"(?m)^[ \t]*+(?:from [\w.]++ )?import ([\w., ]++)")
_ASSIGNED = re.compile(r"(?m)^[ \t]*+([\w, ]++)(?::[^=\n]*+)?[=＝](?!=)")

# What Python 3.12 added: quotes inside an f-string's fields, `def f[T]` and `type X =`.
_FIELD = r"\{(?:[^{}]++|\{[^{}]*+\})*+\}"
_F_STRING = re.compile(rf"""\b(?:[fF][rR]?|[rR][fF])(["'])(?:(?!\1)[^{{\n]|{_FIELD})++\1""")
_TYPE_SYNTAX = re.compile(r"(?m)(\b(?:def|class) \w++)\[[^\n(]*\]|^([ \t]*+)type (?=\w++ *+=)")


@dataclass(frozen=True)
class Fault:
    """A statement that is not valid Python. Lines count from the top of its cell."""

    names: frozenset[str]  # what it looks meant to bind
    first: int
    last: int
    line: int
    message: str

    @classmethod
    def of(cls, error: BaseException, text: str, first: int, line: int) -> "Fault":
        last = first + text.rstrip().count("\n")
        if isinstance(error, RecursionError | MemoryError):
            message = "too deeply nested"
        else:
            message = re.sub(r" \(detected at line \d+\)| on line \d+", "", getattr(error, "msg", str(error)))
        return cls(_meant_to_bind(text), first, last, min(max(line, first), last), message)


def parse(cell: str, depth: int = 0) -> tuple[list[ast.stmt], list[Fault]]:
    """The cell's top-level statements, with magics expanded, and those that could not be parsed."""
    faults: list[Fault] = []
    if cell.startswith("In ["):  # a pasted prompt, which Python would take for a type hint
        cell = translate(cell)
    try:
        nodes = limits.parse(cell).body
    except INVALID:
        cell = translate(cell)
        nodes = list(_recover(cell, faults))
    limits.check_statements(len(nodes))
    if "get_ipython" in cell and depth < _MAX_MAGIC_DEPTH:
        nodes = list(_expand(nodes, faults, depth))
    return [part for node in nodes for part in _separate(node)], faults


def _recover(cell: str, faults: list[Fault]) -> Iterator[ast.stmt]:
    start, line, restarts, count = 0, 1, 0, 0
    while start < len(cell):
        limits.check_statements(count := count + 1)
        text = cell[start : _statement_end(cell, start)]
        try:
            yield from ast.increment_lineno(_parse_any_version(text), line - 1).body
        except INVALID as error:
            # An open bracket or quote swallows the statements after it, so look for one inside.
            swallowed = _FRESH_START.search(text, _heading_end(text))
            if swallowed and restarts < _MAX_RESTARTS:
                text, restarts = text[: swallowed.end()], restarts + 1
            faults.append(Fault.of(error, text, line, line - 1 + (getattr(error, "lineno", None) or 1)))
        start += len(text)
        line += text.count("\n")


def _parse_any_version(text: str) -> ast.Module:
    """Python 3.12's type parameters are dropped. One of its f-strings fails only if it is evaluated."""

    def unless_new(string: re.Match[str]) -> str:
        is_new = any(re.search(rf"[{string[1]}\\\n]", field) for field in re.findall(_FIELD, string[0]))
        return f"{NEWER_SYNTAX}(" + "\n" * string[0].count("\n") + ")" if is_new else string[0]

    try:
        return limits.parse(text)
    except SyntaxError as error:
        older = _F_STRING.sub(unless_new, _TYPE_SYNTAX.sub(r"\1\2", text)) if len(text) < 20_000 else text
        if older == text:
            raise
        try:
            return limits.parse(older)
        except SyntaxError:
            raise error from None


def _heading_end(text: str) -> int:
    """Where the first line that is not a decorator starts."""
    decorators = re.match(r"(?:[@#][^\n]*+\n|\n)++", text)
    return decorators.end() if decorators else 0


def _statement_end(cell: str, start: int) -> int:
    """Only a block owns the indented lines below it. Blank lines and comments go with what is above."""
    carries_on = _IN_BLOCK if _OPENS_BLOCK.match(cell, start) else _NOT_CODE
    decorated = False
    for begin, _end in logical_lines(cell, start):
        if begin == start or not carries_on.match(cell, begin):
            if begin > start and not decorated:
                return begin
            decorated = cell[begin] == "@"
    return len(cell)


def _expand(nodes: list[ast.stmt], faults: list[Fault], depth: int) -> Iterator[ast.stmt]:
    def parse_inner(code: str, line: int) -> list[ast.stmt]:
        inner, broken = parse(code, depth + 1)
        faults.extend(Fault(fault.names, line, line, line, fault.message) for fault in broken)
        for part in (part for part in walk(inner) if hasattr(part, "lineno")):
            vars(part).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
        return inner

    for node in nodes:
        try:
            yield from Expander(parse_inner).visit(ast.Module([node], [])).body
        except RecursionError:
            yield node


def _separate(node: ast.stmt) -> Iterator[ast.stmt]:
    """Split what can fail or be left out piece by piece: a list of imports, and a script's main block."""
    match node:
        case ast.Import(names) if len(names) > 1:
            yield from (ast.copy_location(ast.Import([name]), node) for name in names)
        case ast.ImportFrom(module, names, level) if len(names) > 1:
            yield from (ast.copy_location(ast.ImportFrom(module, [name], level), node) for name in names)
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), body):
            yield from (part for inner in body for part in _separate(inner))
        case _:
            yield node


def _meant_to_bind(text: str) -> frozenset[str]:
    if own := _DEFINED.match(text, _heading_end(text)):
        names = [own[1]]
    else:
        assigned = (name.strip() for targets in _ASSIGNED.findall(text) for name in targets.split(","))
        imports = (each.split() for listed in _IMPORTED.findall(text) for each in listed.split(","))
        imported = (words[-1].partition(".")[0] for words in imports if words)
        names = [*_DEFINED.findall(text), *assigned, *imported]
    return frozenset(unicodedata.normalize("NFKC", name) for name in names if name.isidentifier())
