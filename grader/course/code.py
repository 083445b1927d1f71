"""A solution's code cell as a syntax tree whose line numbers are the cell's own."""

import ast
import warnings
from pathlib import Path

from grader.course.markers import where
from grader.errors import TopicError
from grader.loading import magics
from grader.loading.document import Cell


def parse_cell(solution: Path, cell: Cell) -> ast.Module:
    """Prose has no statements. Invalid Python is an error."""
    try:
        try:
            return _parse(cell.source if cell.kind == "code" else "")
        except SyntaxError:
            return _parse(magics.translate(cell.source))
    except SyntaxError as error:
        raise TopicError(f"{where(solution, cell, error.lineno or 1)}: {error.msg}.") from None


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compile(source, "solution", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return ast.parse(source)
