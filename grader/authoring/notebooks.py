"""Write notebooks, and carry the images that are pasted into them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import nbformat
from nbformat import NotebookNode, v4

MAY_RAISE = "raises-exception"  # Jupyter's tag for a cell whose error does not stop "Run all"
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def saved_cells(content: bytes) -> list[NotebookNode]:
    """A notebook's cells with their outputs and images, which the loader leaves out."""
    return list(nbformat.convert(nbformat.reader.reads(content.decode("utf-8-sig")), 4).cells)


def new_cell(kind: str, source: str, images: Mapping[str, Any] | None = None) -> NotebookNode:
    """Of `images`, it gets only those that it shows."""
    cell: NotebookNode = getattr(v4, f"new_{kind}_cell")(source)
    text = source.replace("%20", " ") if kind != "code" else ""
    if shown := {name: image for name, image in (images or {}).items() if f"attachment:{name}" in text}:
        cell.attachments = shown
    return cell


def as_notebook(cells: Iterable[NotebookNode]) -> bytes:
    """Ids follow from the text, so that writing it again changes only the cells that were edited."""
    notebook, seen = v4.new_notebook(metadata=_METADATA), Counter[str]()
    for cell in cells:
        digest = hashlib.sha256(cell.source.encode()).hexdigest()[:8]
        seen[digest] += 1
        cell.id = f"{digest}-{seen[digest]}"
        notebook.cells.append(cell)
    return f"{nbformat.writes(notebook)}\n".encode()
