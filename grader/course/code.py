"""A solution's code cell as a syntax tree whose line numbers are the cell's own."""

import ast
import warnings
from pathlib import Path

from grader.course.markers import where
from grader.errors import TopicError
from grader.loading.document import Cell

_RUN_PYTHON = ("%%time", "%%capture", "%%prun")


def parse_cell(solution: Path, cell: Cell) -> ast.Module:
    """Prose and cells in other languages have no statements. Invalid Python is an error."""
    source = cell.source
    if source.lstrip().startswith(_RUN_PYTHON):
        source = source.replace("%%", "#", 1)
    if cell.kind != "code" or source.lstrip().startswith("%%"):
        return ast.Module([], [])
    try:
        try:
            return _parse(source)
        except SyntaxError:
            return _parse(_without_magics(source))
    except SyntaxError as error:
        raise TopicError(f"{where(solution, cell, error.lineno or 1)}: {error.msg}.") from None


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compile(source, "solution", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return ast.parse(source)


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    lines = TransformerManager().do_token_transforms(f"{source}\n".splitlines(keepends=True))
    if len(lines) != source.count("\n") + 1:
        raise SyntaxError("write each magic or shell command of this cell on one line")
    return "".join(lines)
