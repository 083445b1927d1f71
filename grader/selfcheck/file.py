"""The self-check of a saved notebook."""

import json
from contextlib import suppress
from pathlib import Path

from grader.errors import GradewellError, Unreadable
from grader.i18n import speaking
from grader.loading.document import Document, read_document
from grader.loading.source import Source
from grader.results import Verdict
from grader.selfcheck.embed import contents
from grader.selfcheck.recording import loads
from grader.selfcheck.replay import replay_on
from grader.selfcheck.saved import Saved
from grader.selfcheck.show import as_text


def check_file(path: Path, course: Path) -> tuple[str, bool]:
    """The results as text, and whether everything passed."""
    document = read_document(path.read_bytes(), path.name)
    files = _embedded(document) or _released(document, path, course)
    recording = loads(files["recording"])
    with speaking(json.loads(files["messages.json"])):
        answers = Saved(document, path.resolve().parent, recording)
        try:
            results = replay_on(recording, answers)
        finally:
            answers.running.stop()
        return as_text(results, recording), all(result.verdict is Verdict.PASSED for result in results)


def _embedded(document: Document) -> dict[str, bytes]:
    return next(filter(None, (contents(cell.source) for cell in document.cells)), {})


def _released(document: Document, path: Path, course: Path) -> dict[str, bytes]:
    """For a notebook without its setup cell: that of the stub nearby with the most names in common."""
    defined = Source(document).defined
    stubs = [
        *sorted(course.glob("assignments/*/*.ipynb"), key=lambda stub: len(stub.name)),
        *path.parent.glob("*.ipynb"),
    ]
    best: dict[str, bytes] = {}
    most = 0
    for stub in stubs[:100]:
        with suppress(Unreadable):
            if files := _embedded(read_document(stub.read_bytes(), stub.name)):
                shared = sum(
                    name in defined for each in loads(files["recording"]).exercises for name in each.names
                )
                best, most = (files, shared) if shared > most else (best, most)
    if not best:
        raise GradewellError(
            f"{path} has no self-check in it. Copy the first code cell of the assignment's notebook into it."
        )
    return best
