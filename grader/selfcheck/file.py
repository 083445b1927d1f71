"""The self-check of a saved notebook. It is the user's own code, so it runs unconfined, on any system."""

import json
import pickle
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.errors import GradewellError, Unreadable
from grader.i18n import catalogue
from grader.loading.document import Document, read_document
from grader.loading.source import Source
from grader.selfcheck.embed import contents
from grader.selfcheck.recording import loads

MAX_RESTARTS = 20


@dataclass
class CheckJob:
    """What the process that runs the notebook is given."""

    document: Document
    recording: bytes
    messages: dict[str, str]
    fatal: list[str] = field(default_factory=list)  # the statements and exercises that ended earlier runs


def check_file(path: Path, course: Path) -> tuple[str, bool]:
    """The results as text, and whether nothing failed."""
    document = read_document(path.read_bytes(), path.name)
    files = _embedded(document) or _released(Source(document), path, course)
    messages = catalogue(files.get("lang", b"en").decode()) | json.loads(files["messages.json"])
    job = CheckJob(document, files["recording"], messages)
    with TemporaryDirectory() as name:
        job_file, doing, result = (Path(name, part) for part in ("job", "doing", "result"))
        command, quiet = [sys.executable, "-P", "-m", "grader.selfcheck.runner", name], subprocess.DEVNULL
        for _attempt in range(MAX_RESTARTS):
            job_file.write_bytes(pickle.dumps(job))
            subprocess.run(command, cwd=path.resolve().parent, stdin=quiet, stdout=quiet, stderr=quiet)
            if result.exists():
                text, passed = json.loads(result.read_bytes())
                return text, passed
            if not doing.exists() or doing.read_text("utf-8") in job.fatal:
                break
            job.fatal.append(doing.read_text("utf-8"))
    raise GradewellError(f"{path} could not be checked: Python kept ending in the middle of it.")


def _embedded(document: Document) -> dict[str, bytes]:
    return next(filter(None, (contents(cell.source) for cell in document.cells)), {})


def _released(source: Source, path: Path, course: Path) -> dict[str, bytes]:
    """For a notebook without its setup cell: that of the stub nearby with the most names in common."""
    known = {*source.defined, *re.findall(r'check\(\\?"([^"\\]+)', path.read_text("utf-8", "replace"))}
    stubs = sorted(course.glob("assignments/*/*.ipynb"), key=lambda stub: len(stub.name))  # English first
    stubs += path.parent.glob("*.ipynb")
    best: dict[str, bytes] = {}
    most = 0
    for stub in stubs[:100]:
        with suppress(Unreadable):
            if files := _embedded(read_document(stub.read_bytes(), stub.name)):
                exercises = loads(files["recording"]).exercises
                shared = len(known & {name for each in exercises for name in (each.name, *each.names)})
                best, most = (files, shared) if shared > most else (best, most)
    if not best:
        raise GradewellError(
            f"{path} has no self-check in it. Copy the first code cell of the assignment's notebook into it."
        )
    return best
