"""A cell's statements, analysed and compiled. Cached, since a class shares most of its cells."""

import __future__

import ast
import threading
import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from hashlib import blake2b
from types import CodeType

from grader.loading import forms, limits
from grader.loading.magics import TYPE_HINT
from grader.loading.names import Function, Names, names_in, parameters, span
from grader.loading.parsing import INVALID, Fault, parse

_CACHE_BYTES = 6_000_000


@dataclass(frozen=True, slots=True)
class Statement:
    code: CodeType
    first: int  # lines count from the top of the cell
    last: int
    names: Names
    is_plain: bool  # an import, a bare definition or a constant
    is_blank: bool
    is_shown: bool  # a cell's last expression, whose value a kernel shows and keeps as `_`
    defines: str  # the name of a def or class
    hands_over_to: str
    has_hints: bool  # type hints, which fail in a kernel if they name nothing, but never here

    @property
    def is_import(self) -> bool:
        return self.is_plain and bool(self.names.imports) and not self.defines

    @property
    def form(self) -> Hashable:
        """Equal for two statements that differ only in their constants, as a translated one does."""
        return self.code.co_code, self.code.co_names

    @property
    def holds_code(self) -> bool:
        """Whether part of it can run later: a function or a class."""
        return bool(self.defines or self.names.functions or self.names.reads_later)


@dataclass(frozen=True)
class Analysis:
    filename: str  # of its code objects; made from the text, since the cell's number differs between students
    statements: tuple[Statement, ...]
    faults: tuple[Fault, ...]
    futures: int  # compiler flags, which carry on to later cells


class _Cache:
    """Bounded by size, since a hostile notebook could exploit a bound on the number of cells."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], Analysis] = {}  # least recently used first
        self._size = 0
        self._lock = threading.Lock()

    def analyse(self, cell: str, futures: int = 0) -> Analysis:
        with self._lock:
            analysis = self._known.pop((cell, futures), None)
            if analysis is None:
                analysis = _analyse(cell, futures)
                self._size += _size(cell, analysis)
            self._known[cell, futures] = analysis
            while self._size > _CACHE_BYTES:
                oldest = next(iter(self._known))
                self._size -= _size(oldest[0], self._known.pop(oldest))
            return analysis


def _size(cell: str, analysis: Analysis) -> int:
    """Roughly, in bytes."""
    return 30 * len(cell) + 4000 * (1 + len(analysis.statements) + len(analysis.faults))


analyse = _Cache().analyse


def _analyse(cell: str, futures: int) -> Analysis:
    digest = blake2b(cell.encode("utf-8", "replace"), digest_size=6).hexdigest()
    filename = f"<ipython-input-0-{digest}>"  # libraries such as numba know a cell by this form
    statements = []
    lines = cell.split("\n")
    with warnings.catch_warnings(action="ignore"):
        nodes, faults = parse(cell)
        limits.check_statements(len(nodes))
        for node in nodes:
            first, last = span(node)
            try:
                is_shown = node is nodes[-1] and not "".join(lines[last - 1 : last]).rstrip().endswith(";")
                statements.append(_statement(node, filename, futures, is_shown))
                futures |= statements[-1].code.co_flags & __future__.annotations.compiler_flag
            except INVALID as error:
                text = "\n".join(lines[first - 1 : last]) if node.col_offset == 0 else ""
                fault = Fault.of(error, text, first, getattr(error, "lineno", None) or first)
                if isinstance(node, ast.Return) and statements and statements[-1].defines:
                    owner = statements.pop()  # its last line lost its indentation
                    fault = Fault(frozenset([owner.defines]), owner.first, last, first, fault.message)
                faults.append(fault)
    return Analysis(filename, tuple(statements), tuple(faults), futures)


def _statement(node: ast.stmt, filename: str, futures: int, is_shown: bool) -> Statement:
    hints = _quote_annotations(node)
    is_plain, is_blank, names = forms.is_plain(node), forms.is_blank(node), names_in(node)
    for holder, field in () if futures else hints:
        text = getattr(holder, field)
        call = ast.Call(ast.Name(TYPE_HINT, ast.Load()), [text], [])
        setattr(holder, field, ast.fix_missing_locations(ast.copy_location(call, text)))
    limits.make_safe_to_compile(node)
    flags = futures | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if isinstance(node, ast.Expr):
        code = compile(ast.Expression(node.value), filename, "eval", flags, dont_inherit=True, optimize=0)
    else:
        code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True, optimize=0)
    defines = node.name if isinstance(node, Function | ast.ClassDef) else ""
    is_shown &= isinstance(node, ast.Expr)
    return Statement(
        code,
        *span(node),
        names,
        is_plain,
        is_blank,
        is_shown,
        defines,
        forms.hands_over_to(node),
        bool(hints),
    )


def _quote_annotations(node: ast.stmt) -> list[tuple[ast.AST, str]]:
    """Turn type hints into text, and say where they are.

    So a hint costs us no import, and an answer no points: it is evaluated only if it can be.
    """
    hints: list[tuple[ast.AST, str]] = []
    for function in node.body if isinstance(node, ast.ClassDef) else [node]:
        if isinstance(function, Function) and not function.decorator_list:
            hints += [(function, "returns"), *((each, "annotation") for each in parameters(function))]
    hints = [each for each in hints if not isinstance(getattr(*each), ast.Constant | None)]
    for holder, field in hints:
        hint = getattr(holder, field)
        setattr(holder, field, ast.copy_location(ast.Constant(ast.unparse(hint)), hint))
    return hints
