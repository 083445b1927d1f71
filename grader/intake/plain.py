"""Files that no LMS named: the student is the file's stem, or its folder's name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.intake.attempt import FoundAttempt
from grader.intake.files import NOTEBOOK, SCRIPT, ZIP, File
from grader.intake.notebooks import notebooks_run, text_of

_OTTER = "__zip_filename__"
_FEW = 5  # more notebooks than this in one folder are not read to see whether one runs the others
# What an instructor keeps beside the submissions: a roster, an upload and its reports, a note.
_PAPERWORK = re.compile(r".*\.(csv|tsv|xlsx?)|.*-feedback\.zip|readme(\.md|\.txt)?", re.IGNORECASE)


def from_class_folder(files: Sequence[File], depth: int) -> list[FoundAttempt]:
    """One attempt for each file or folder that lies `depth` parts down. Paperwork alone is no student."""
    entries = defaultdict(list)
    for file in files:
        entries[file.path[: depth + 1]].append(file)
    attempts = [
        from_file(own[0]) if own[0].path == path and len(own) == 1 else from_folder(path[-1], own, depth + 1)
        for path, own in entries.items()
    ]
    students = {attempt.student for attempt in attempts if not _PAPERWORK.fullmatch(attempt.origin)}
    return [replace(attempt, in_class=True) for attempt in attempts if attempt.student in students]


def from_file(file: File, student: str = "") -> FoundAttempt:
    origin = f"{student}/{file.name}" if student else file.name
    return FoundAttempt(student or file.stem, origin=origin, files=[file.at(file.name)])


def from_folder(student: str, files: Sequence[File], depth: int) -> FoundAttempt:
    own = [file.at(*file.path[depth:] or [file.name]) for file in files]
    return FoundAttempt(student, origin=f"{student}/", files=own)


def owner(folder: tuple[str, ...], topic: str) -> str:
    """Whose folder this is. One named after the topic, as in the handout, is its parent's."""
    return next((part for part in reversed(folder[1:]) if part.casefold() != topic.casefold()), topic)


def is_own_folder(files: Sequence[File], depth: int, topic: str) -> bool:
    """Whether a folder that was named on its own is one student's, rather than a class's."""
    answers = without_helpers(_answer_files(files))
    is_lone_stub = len(answers) == 1 and answers[0].is_named_after(topic)
    return is_lone_stub and answers[0].path[depth:-1] in [(), (topic,)]


def is_own_zip(files: Sequence[File], depth: int, topic: str) -> bool:
    """Whether a zip is one student's: one notebook, Otter's export, or the topic's notebook and drafts."""
    answers = without_helpers(_answer_files(files))
    if len(answers) < 2 or any(file.path[depth:] == (_OTTER,) for file in files):
        return True
    has_stub = any(file.is_named_after(topic) and len(file.path) <= depth + 2 for file in answers)
    alike = len(answers) == 2 or all(file.name.casefold().startswith(topic.casefold()) for file in answers)
    return has_stub and alike and len({file.path[:-1] for file in answers}) == 1


def class_depth(files: Sequence[File], depth: int, topic: str, *, zipped: bool = False) -> int:
    """How far down the students are, below any folder that merely wraps them.

    `week3/ann.ipynb` and `week3/bob.ipynb` in a zip are two students. On disk, a lone subfolder needs
    three notebooks to count as a wrapper: with fewer, it is one student's.
    """
    answers = _answer_files(files)
    while (
        len(answers) > (1 if zipped else 2)
        and is_wrapped(files, depth)
        and not any(len(file.path) == depth + 2 and file.is_named_after(topic) for file in answers)
    ):
        depth += 1
    return depth


def is_wrapped(files: Sequence[File], depth: int) -> bool:
    """Whether all that lies `depth` parts down is one folder, and perhaps some paperwork."""
    work = [file.path for file in files if len(file.path) > depth + 1 or not _PAPERWORK.fullmatch(file.name)]
    return len({path[: depth + 1] for path in work}) == 1 and all(len(path) > depth + 1 for path in work)


def _answer_files(files: Sequence[File]) -> list[File]:
    """The files that could each be someone's whole submission. Beside a notebook, a script is a helper."""
    packed = [file for file in files if file.suffix in (NOTEBOOK, ZIP)]
    return packed or [file for file in files if file.suffix == SCRIPT]


def without_helpers(answers: Sequence[File]) -> list[File]:
    """Leave out a notebook that another one runs, as in `%run helpers.ipynb`."""
    read = [file for file in answers if file.suffix == NOTEBOOK and 1 < len(answers) <= _FEW]
    run = {name for file in read for name in notebooks_run(text_of(file, file.peek()))}
    return [file for file in answers if file.name not in run] or list(answers)
