"""Open a notebook, and find out which tool it was written for."""

from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode, ValidationError

from grader.authoring.importers.assignment import OldAssignment
from grader.authoring.importers.autotests import expand_autotests, has_autotests
from grader.authoring.importers.cell import OldCell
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
        pairs = zip(read_document(content, "notebook.ipynb").cells, saved_cells(content), strict=False)
        cells = [_old_cell(path, cell, saved) for cell, saved in pairs]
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
    if any(map(has_autotests, cells)):
        cells = list(expand_autotests(path, cells))
    return read_nbgrader(path, cells)


def _old_cell(path: Path, cell: Cell, saved: NotebookNode) -> OldCell:
    texts = (out.get("text") or out.get("data", {}).get("text/plain", "") for out in saved.get("outputs", ()))
    images, output = dict(saved.get("attachments", {})), "".join(map("".join, texts))
    return OldCell(**vars(cell), path=path, images=images, output=output)
