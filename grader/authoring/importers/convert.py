"""Import one notebook into a course."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from grader.authoring.importers.assignment import Manual, OldTest
from grader.authoring.importers.draft import Draft
from grader.authoring.importers.reading import read_assignment
from grader.authoring.scaffold import check_free
from grader.course.topic import Course, Topic
from grader.errors import TopicError


@dataclass(frozen=True)
class Imported:
    topic: Topic
    tool: str
    carried: tuple[OldTest, ...]
    manual: tuple[Manual, ...]
    uncarried: dict[OldTest, str]  # each is now a manual item, for this reason
    files: tuple[str, ...]
    notes: tuple[str, ...]


def import_notebook(path: Path, root: Path, name: str | None = None) -> Imported:
    """Add a topic to the course at `root`, which is started if need be. On an error, nothing is left."""
    assignment, attachments = read_assignment(path)
    name = name if name is not None else re.sub(r"[^\w-]+", "_", path.stem).strip("_-")[:80]
    check_free(root, name)
    draft = Draft(assignment, attachments, name)
    manual = tuple(block for block in assignment.blocks if isinstance(block, Manual))
    if not (manual or draft.assignment.tests):
        raise TopicError(f"{path}: it has no tests and no manual questions, so there is nothing to grade.")
    draft.settle()
    folder = root / "solutions" / name
    try:
        draft.write(folder)
        topic = Course(root).topic(name)
    except FileExistsError:  # it is not ours to remove
        raise
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    files = draft.files
    notes = [
        *assignment.notes,
        *(f"{file} is listed, but is not in {files.folder}." for file in files.missing),
    ]
    notes += (
        f"Students must move data/{module} beside their notebook to import it."
        for module in sorted(files.modules)
    )
    uncarried = {test: draft.uncarried[test] for test in draft.assignment.tests if test in draft.uncarried}
    copied = tuple(sorted(files.public | files.secret))
    return Imported(topic, assignment.tool, tuple(draft.carried), manual, uncarried, copied, tuple(notes))
