"""Turn IPython's magics into plain Python where that is simple. The others are left to IPython."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator

from grader.loading.lexing import MAGIC, logical_lines

# The loader adds calls of these names to the code, and the workspace defines them.
LEFT_OUT = "_magic_left_out"  # for a magic that seldom changes a value, such as `%load_ext`
SHELL_COMMAND = "_shell_command_left_out"  # for `!unzip data.zip`, on the files that it would change
NEWER_SYNTAX = "_needs_a_newer_python"  # for an expression that this Python cannot parse
TYPE_HINT = "_type_hint"  # on the text of a type hint
RUN_CELL = "_run_cell_in_ipython"  # for all of a cell
NUMPY_RELEASE = "_imitate_numpy_release"  # before the first cell

_MAX_LINE = 2000  # the transformer is quadratic in a line's length
_RUNS_ITS_CODE = r"(?:time|prun)\b|capture(?: +--[\w-]+)* *+(?![^\n])"
_CHANGES_NO_VALUE = re.compile(
    r"%(?:matplotlib|config +Inline|pip|conda|pinfo2?\b)|%%(?:html|javascript|js|latex|markdown|svg)\b"
    r"|!+ *(?:\S*pip3?|conda|\S+ -m pip|ls|pwd|cat|head|tail|wc)\b(?!.*[^\w\"'=]>)",
    re.IGNORECASE,
)
_SELDOM_CHANGES_A_VALUE = re.compile(r"%(?:config|(?:re)?load_ext|autoreload|aimport)\b|%%timeit(?!.* -o)")
_WITHOUT_PERCENT = re.compile(
    r"\s*+(?:run|cd) ++[\w.'\"][^\n]*+\s*+"
)  # IPython takes it if alone in its cell
_SHELL = re.compile(r"!|%(?:mkdir|cp|mv|rm)\b|%%(?:bash|sh|script|shell)\b")
_WRITES = re.compile(r"\b(?:cp|mv|rm|sed) |>")
_CELL_MAGIC = re.compile(rf"\s*+(%%(?!{_RUNS_ITS_CODE})\w[^\n]*+)\n?")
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
        body = cell[magic.end() :].removesuffix("\n") + "\n"
        call = f"get_ipython().run_cell_magic({name!r}, {line!r}, {body!r})"
        return "\n" * cell.count("\n", 0, magic.start(1)) + call
    if _WITHOUT_PERCENT.fullmatch(cell):
        cell = re.sub(r"(?=\S)", "%", cell, count=1)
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
    if len(magic) > _MAX_LINE or re.match(f"%%(?:{_RUNS_ITS_CODE})", magic):
        python = "pass"
    elif (plain := _without_ipython(magic)) is not None:
        python = plain or "pass"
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
        return node


def _meaning(node: ast.expr) -> str | None:
    """The code that a magic stands for. None if `node` is no magic, or one that only IPython can run."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [str(argument.value) for argument in arguments if isinstance(argument, ast.Constant)]
        case _:
            return None
    if method == "magic" and texts:  # exports from before IPython 5
        method, texts = "run_line_magic", list(texts[0].lstrip("%").partition(" ")[::2])
    match method, texts:
        case "run_line_magic", ["time" | "prun", line]:
            return re.sub(r"^(?:(?:--no-raise-error|-[qr]|-[lsTD] \S+) +)*", "", line)
        case "run_line_magic", ["timeit", line] if "-o" not in line.split():
            timed = re.sub(r"^(?:-[nrp] *\d+ +|-[qtc] +)*", "", line)
            call = timed if re.fullmatch(r"[\w.]+\(.*\)\s*", timed) else ""  # it is made once
            return call if call == line else f"{LEFT_OUT}()\n{call}"
        case "run_line_magic", ["pylab", _]:
            return _PYLAB
        case "run_line_magic", [name, line]:
            return _without_ipython(f"%{name} {line}")
        case "run_cell_magic", [name, line, body]:
            is_python = re.match(_RUNS_ITS_CODE, f"{name} {line}")
            return body if is_python else _without_ipython(f"%%{name} {line}\n{body}")
        case "system", [command]:
            return _without_ipython(f"!{command}")
    return None


def _without_ipython(magic: str) -> str | None:
    """Nearly every notebook has one of these, and importing IPython would double the time to grade a file."""
    if _CHANGES_NO_VALUE.match(magic):
        return ""
    if _SELDOM_CHANGES_A_VALUE.match(magic):
        return f"{LEFT_OUT}()"
    if folder := re.fullmatch(r"[!%] *mkdir +(?:-p +)?(\w[\w./-]*)\s*", magic):
        return f"__import__('os').makedirs({folder[1]!r}, exist_ok=True)"
    if kept := re.match(r"%%(?:bash|sh|script)\b.* --out (\w+).*\n", magic):  # the sandbox will refuse it
        return f"{kept[1]} = __import__('subprocess').getoutput({magic[kept.end() :]!r})"
    return f"{SHELL_COMMAND}({_targets(magic)!r})" if _SHELL.match(magic) else None


def _targets(commands: str) -> tuple[str, ...]:
    """The names of the files that they may overwrite or remove. A download only supplies its file."""
    lines = (line for line in re.split(r"\n|&&", commands) if _WRITES.search(line) and "://" not in line)
    names = (re.split(r"[\s/>]", line.strip())[-1].strip("'\"") for line in lines)
    return tuple(name for name in names if "." in name.strip("."))
