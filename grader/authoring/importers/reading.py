"""Open a notebook, and find out which tool it was written for."""

import re
from pathlib import Path
from typing import Any

import nbformat

from grader.authoring.importers.assignment import Assignment
from grader.authoring.importers.nbgrader import is_nbgrader, read_nbgrader
from grader.authoring.importers.otter import is_otter, read_otter
from grader.errors import GradewellError, Unreadable
from grader.loading.document import read_document


def read_assignment(path: Path) -> tuple[Assignment, dict[str, Any]]:
    """The assignment, and the images pasted into it."""
    content = path.read_bytes()
    try:
        cells = read_document(content, "notebook.ipynb").cells
    except Unreadable as error:
        raise GradewellError(f"{path}: {error}") from None
    try:
        saved = nbformat.convert(nbformat.reader.reads(content.decode("utf-8-sig")), 4).cells
        attachments = {name: image for cell in saved for name, image in cell.get("attachments", {}).items()}
        outputs = {number: _output(cell) for number, cell in enumerate(saved, 1)}
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError) as error:
        raise GradewellError(f"{path}: this is not a valid notebook: {error}") from None
    if is_otter(cells):
        return read_otter(path, cells, outputs), attachments
    if is_nbgrader(cells):
        return read_nbgrader(path, cells), attachments
    if any(re.search(r"```\s*BEGIN QUESTION", cell.source) for cell in cells):
        raise GradewellError(
            f"{path} is in the format that Otter 5 removed. "
            "Mark its questions with '# BEGIN QUESTION' cells first."
        )
    raise GradewellError(
        f"{path} has neither nbgrader's graded cells nor Otter's '# BEGIN QUESTION' cells. "
        "Import the instructor's copy: nbgrader's source notebook, or Otter's master notebook."
    )


def _output(cell: Any) -> str:
    texts = (
        each.get("text") or each.get("data", {}).get("text/plain", "") for each in cell.get("outputs", ())
    )
    return "".join("".join(text) for text in texts)
