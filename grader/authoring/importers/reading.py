"""Open a notebook, and find out which tool it was written for."""

from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode, ValidationError

from grader.authoring.importers.assignment import OldAssignment
from grader.authoring.importers.autotests import expand_autotests, has_autotests
from grader.authoring.importers.nbgrader import is_nbgrader, read_nbgrader
from grader.authoring.importers.nose import without_nose
from grader.authoring.importers.otter import is_otter, read_otter
from grader.authoring.importers.otter_v0 import in_current_format
from grader.authoring.notebooks import saved_cells
from grader.errors import GradewellError, Unreadable
from grader.loading.document import Cell, read_document


def read_assignment(path: Path) -> OldAssignment:
    content = path.read_bytes()
    try:
        cells = list(map(_with_saved, read_document(content, "notebook.ipynb").cells, saved_cells(content)))
    except Unreadable as error:
        raise GradewellError(f"{path}: {error}") from None
    except (ValueError, TypeError, AttributeError, ValidationError) as error:
        raise GradewellError(f"{path}: this is not a valid notebook: {error}") from None
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    cells = [replace(c, source=without_nose(c.source, code)) if c.kind == "code" else c for c in cells]
    for master in filter(is_otter, (cells, list(in_current_format(cells)))):
        return read_otter(path, master)
    if not is_nbgrader(cells):
        raise GradewellError(
            f"{path} has neither nbgrader's graded cells nor Otter's questions. "
            "Import the instructor's copy: nbgrader's source notebook, or Otter's master notebook."
        )
    return read_nbgrader(
        path, list(expand_autotests(path, cells)) if any(map(has_autotests, cells)) else cells
    )


def _with_saved(cell: Cell, saved: NotebookNode) -> Cell:
    """The cell, with its pasted images and the text of its output among its metadata."""
    texts = (out.get("text") or out.get("data", {}).get("text/plain", "") for out in saved.get("outputs", ()))
    added = {"attachments": dict(saved.get("attachments", {})), "output": "".join(map("".join, texts))}
    return replace(cell, metadata={**cell.metadata, **added})
