"""A cell's statements, analysed and compiled. Cached, since a class shares most of its cells."""

import __future__

import ast
import threading
import warnings
from dataclasses import dataclass
from hashlib import blake2b
from types import CodeType

from grader.loading import limits
from grader.loading.parsing import INVALID, Fault, parse
from grader.loading.scanning import forms
from grader.loading.scanning.effects import Effects
from grader.loading.scanning.forms import Form
from grader.loading.scanning.scanner import scan

_CACHE_BYTES = 6_000_000


@dataclass(frozen=True, slots=True)
class Statement:
    code: CodeType
    first: int  # lines count from the top of the cell
    last: int
    effects: Effects
    form: Form
    quick: bool
    sure: bool
    blank: bool
    defines: str  # the name of a def or class

    @property
    def holds_code(self) -> bool:
        """Whether part of it can run later: a function, a class or a generator."""
        return bool(self.defines or self.effects.functions or self.effects.reads_later)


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
    filename = f"<cell {blake2b(cell.encode('utf-8', 'replace'), digest_size=6).hexdigest()}>"
    statements = []
    lines, has_finally = cell.split("\n"), "finally" in cell
    with warnings.catch_warnings(action="ignore"):
        nodes, faults = parse(cell)
        limits.check_statements(len(nodes))
        for node in nodes:
            first, last = forms.span(node)
            try:
                if has_finally:
                    limits.check_finally(node)
                statements.append(_statement(node, first, last, filename, futures))
                futures |= statements[-1].code.co_flags & __future__.annotations.compiler_flag
            except INVALID as error:
                text = "\n".join(lines[first - 1 : last]) if node.col_offset == 0 else ""
                fault = Fault.of(error, text, first, getattr(error, "lineno", None) or first)
                if isinstance(node, ast.Return) and statements and statements[-1].defines:
                    owner = statements.pop()  # its last line lost its indentation
                    fault = Fault(frozenset([owner.defines]), owner.first, last, first, fault.message)
                faults.append(fault)
    return Analysis(filename, tuple(statements), tuple(faults), futures)


def _statement(node: ast.stmt, first: int, last: int, filename: str, futures: int) -> Statement:
    _quote_annotations(node)
    form = forms.form_of(node)
    quick = (form is not Form.OTHER or not hasattr(node, "body")) and forms.is_quick(node)
    sure, blank = forms.is_sure(node), forms.is_blank(node)
    effects = scan(node)
    flags = futures | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True, optimize=0)
    defines = node.name if isinstance(node, forms.Function | ast.ClassDef) else ""
    return Statement(code, first, last, effects, form, quick, sure, blank, defines)


def _quote_annotations(node: ast.stmt) -> None:
    """A type hint must not cost an answer its points, or us an import. Only a decorator would read one."""
    for function in node.body if isinstance(node, ast.ClassDef) else [node]:
        if isinstance(function, forms.Function) and not function.decorator_list:
            function.returns = _quoted(function.returns)
            for parameter in forms.parameters(function):
                parameter.annotation = _quoted(parameter.annotation)


def _quoted(hint: ast.expr | None) -> ast.expr | None:
    return hint and ast.copy_location(ast.Constant(ast.unparse(hint)), hint)
