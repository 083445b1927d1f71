"""Turn IPython's magics into the plain Python that has the same lasting effect."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator

from grader.loading.lexing import MAGIC, logical_lines

_RUNS_ITS_CODE = ("time", "capture", "prun")
_MAX_LINE = 2000  # the transformer is quadratic in a line's length
# Nearly every notebook has one of these, and importing IPython would double the time to grade one file.
_LEAVES_NOTHING = re.compile(
    rf"!|%(?:matplotlib|config|(?:re)?load_ext|autoreload|pip|conda)\b|%%(?:{'|'.join(_RUNS_ITS_CODE)})\b"
)
_CELL_MAGIC = re.compile(rf"\s*+(%%(?!(?:{'|'.join(_RUNS_ITS_CODE)})\b)\w[^\n]*+)\n?")
_PROMPT = re.compile(r"\s*+(?:>>> |In \[\d+\]: )")
_PYLAB = """\
import numpy, matplotlib, numpy as np
from matplotlib import pylab, mlab, pyplot, pyplot as plt
from matplotlib.pylab import *
from numpy import *
"""


def translate(cell: str) -> str:
    """The cell with `get_ipython()` calls in place of its magics. Every line keeps its number."""
    if magic := _CELL_MAGIC.match(cell):
        name, _, line = magic[1][2:].partition(" ")
        call = f"get_ipython().run_cell_magic({name!r}, {line!r}, {cell[magic.end() :]!r})"
        return "\n" * cell.count("\n", 0, magic.start(1)) + call
    if _PROMPT.match(cell):
        cell = re.sub(r"(?m)^(?:>>>|\.\.\.|In \[\d+\]:| ++\.\.\.+:)(?: |$)", "", cell)
    lines = _dedented(cell[start:end] for start, end in logical_lines(cell))
    return "".join(_translate_line(line) if MAGIC.match(line) else line for line in lines)


def _dedented(lines: Iterable[str]) -> Iterator[str]:
    """A kernel ignores the indentation that a cell starts with, as when it is pasted."""
    indent = None
    for line in lines:
        code = line.lstrip(" \t")
        if code.strip() and not code.startswith("#"):
            if indent is None:
                indent = line[: len(line) - len(code)]
            elif not line.startswith(indent):
                indent = ""
        yield "\n".join(part.removeprefix(indent) for part in line.split("\n")) if indent else line


def _translate_line(line: str) -> str:
    magic = line.lstrip(" \t")
    if _LEAVES_NOTHING.match(magic) or len(magic) > _MAX_LINE:
        python = "pass"
    else:
        from IPython.core.inputtransformer2 import TransformerManager

        try:
            python = TransformerManager().transform_cell(magic).rstrip("\n")
        except Exception:  # as in IPython's own shell: its tokenizer fails in many ways on broken code
            return line
    return line[: len(line) - len(magic)] + python + "\n" * (line.count("\n") - python.count("\n"))


class Expander(ast.NodeTransformer):
    """Replaces each `get_ipython()` magic, ours or an export's, so that the slicer can see what it does."""

    def __init__(self, parse: Callable[[str, int], list[ast.stmt]]) -> None:
        self._parse = parse  # the statements of some code, all placed on one line

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        python = _meaning(node.value)
        if python is None:
            return self.generic_visit(node)
        return self._parse(python, node.lineno) or ast.copy_location(ast.Pass(), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        python = _meaning(node)
        if python is None:
            return self.generic_visit(node)
        match self._parse(python, node.lineno):
            case [ast.Expr(value)]:
                return value
        return ast.copy_location(ast.Constant(None), node)


def _meaning(node: ast.expr) -> str | None:
    """The code that a magic stands for: none at all for most. None if `node` is not a magic."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [str(argument.value) for argument in arguments if isinstance(argument, ast.Constant)]
        case _:
            return None
    if method == "magic" and texts:  # exports from before IPython 5
        method, texts = "run_line_magic", list(texts[0].lstrip("%").partition(" ")[::2])
    match method, texts:
        case "run_line_magic", [name, line]:
            return _line_magic(name, line)
        case "run_cell_magic", [name, line, body]:
            return _cell_magic(name, line, body)
        case "run_cell" | "ex", [code]:
            return code
    return "" if method in ("system", "getoutput", "run_line_magic", "run_cell_magic") else None


def _line_magic(name: str, line: str) -> str:
    if name in _RUNS_ITS_CODE:
        return re.sub(r"^(?:(?:--no-raise-error|-[qr]|-[lsTD] \S+) +)*", "", line)
    if name == "pylab":
        return _PYLAB
    if name == "run" and (path := _path(line)):
        path += "" if "." in path else ".py"
        shared = "globals()" if "-i" in line.split() else "None"
        return f"globals().update(__import__('runpy').run_path({path!r}, {shared}, '__main__'))"
    if name == "cd" and (path := _path(line)):
        return f"__import__('os').chdir({path!r})"
    return ""


def _cell_magic(name: str, line: str, body: str) -> str:
    if name in ("writefile", "file") and (path := _path(line)):
        mode = "a" if {"-a", "--append"} & set(line.split()) else "w"
        text = body.removesuffix("\n") + "\n"
        return f"open({path!r}, {mode!r}, encoding='utf-8').write({text!r})"
    return body if name in _RUNS_ITS_CODE else ""


def _path(line: str) -> str:
    """A magic's first argument that is not an option."""
    words: list[str] = re.findall(r""""[^"]*"|'[^']*'|\S+""", line[:_MAX_LINE])
    return next((word.strip("\"'") for word in words if not word.startswith("-")), "")
