"""Layouts in which folders say who is who: nbgrader's `submitted/`, and Gradescope's export."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from grader.errors import GradewellError
from grader.intake.attempt import FoundAttempt
from grader.intake.files import NOTEBOOK, File
from grader.intake.times import UnclearTime, read_moment
from grader.text import printable

TIMESTAMP = "timestamp.txt"
_METADATA = "submission_metadata.yml"
_MAX_TIMESTAMP = 200  # bytes
_MAX_METADATA = 200_000_000  # bytes


def from_nbgrader(files: Sequence[File], given: int, topic: str) -> list[FoundAttempt]:
    """The attempts in `submitted/<student>/<assignment>/`, if that is the layout.

    `given` is the number of parts in the path that the user named.
    """
    root = _nbgrader_root(files, given, topic)
    if root is None:
        return []
    depth = len(root)
    handed: dict[str, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if file.path[:depth] == root and len(file.path) > depth + 2:
            student, assignment, *own = file.path[depth:]
            handed[assignment][student].append(file.at(*own))
    assignment = _assignment(handed, topic)
    return [_collected(student, assignment, own) for student, own in handed[assignment].items()]


def _nbgrader_root(files: Sequence[File], given: int, topic: str) -> tuple[str, ...] | None:
    notebooks = [file for file in files if file.suffix == NOTEBOOK]
    for file in files:
        path, is_stamp = file.path, file.name == TIMESTAMP
        # Two levels below some other `submitted`, alice/lwr.ipynb is still Alice's.
        is_lone = notebooks == [file] and (topic in path[-2:-1] or not file.is_named_after(topic))
        if "submitted" in path[given - 1 : -3] and file.is_code:
            root = path[: path.index("submitted", given - 1) + 1]
        elif ((is_stamp or is_lone) and path[-4:-3] == ("submitted",)) or (
            is_stamp and len(path) == given + 3
        ):
            root = path[:-3]  # one student's part of the tree was named, or the tree was renamed
        else:
            continue
        shallow = any(one.path[: len(root)] == root and len(one.path) < len(root) + 3 for one in notebooks)
        return None if shallow else root
    return None


def _assignment(handed: dict[str, dict[str, list[File]]], topic: str) -> str:
    if len(handed) == 1:
        return next(iter(handed))
    fitting = [name for name in handed if name.casefold() == topic.casefold()] or [
        name
        for name, students in handed.items()
        if any(file.is_named_after(topic) for own in students.values() for file in own)
    ]
    if len(fitting) != 1:
        first = min(handed)
        raise GradewellError(
            f"This nbgrader folder holds several assignments ({', '.join(sorted(handed))}), and {topic} "
            f"could be any of them. Name the right one's folders, as in submitted/*/{first}."
        )
    return fitting[0]


def _collected(student: str, assignment: str, files: Sequence[File]) -> FoundAttempt:
    own = [file for file in files if file.path != (TIMESTAMP,)]
    ids = {"id": student, "username": student}
    attempt = FoundAttempt(student, "", "nbgrader", ids, f"{student}/{assignment}", files=own)
    for stamp in (file.peek(_MAX_TIMESTAMP) for file in files if file.path == (TIMESTAMP,)):
        attempt = attempt.dated(stamp.decode("utf-8-sig", "replace"), TIMESTAMP)
    return attempt


def from_gradescope(files: Sequence[File], given: int) -> list[FoundAttempt]:
    """The attempts in a Gradescope export, if that is the layout: one for each member of a group."""
    tops = (file for file in files if file.name == _METADATA and len(file.path) <= given + 3)
    metadata = min(tops, key=lambda file: len(file.path), default=None)
    if metadata is None:
        return []
    depth = len(metadata.path) - 1
    folders = defaultdict(list)
    for file in files:
        if file.path[:depth] == metadata.path[:depth] and len(file.path) > depth + 1:
            folders[file.path[depth]].append(file.at(*file.path[depth + 1 :]))
    if not folders or not all(re.fullmatch(r"submission_\d+", folder) for folder in folders):
        return []
    entries = _read_metadata(metadata)
    try:
        return [one for folder, own in folders.items() for one in _submitters(folder, own, entries[folder])]
    except (LookupError, TypeError, AttributeError, UnclearTime) as error:
        raise GradewellError(f"{_METADATA} is not as Gradescope writes it ({error}).") from error


def _read_metadata(file: File) -> Any:
    import yaml

    if file.refusal or file.size > _MAX_METADATA:
        raise GradewellError(f"{_METADATA} {file.refusal or 'is over the limit of 200 MB'}.")
    text = re.sub(rb"(?m)^\.\.\.\s*$", b"", file.read())  # stray end-of-document marks
    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))  # only text: 0042 stays 0042
    except yaml.YAMLError as error:
        raise GradewellError(f"{_METADATA} is damaged: {' '.join(str(error).split())}") from error


def _submitters(folder: str, files: Sequence[File], entry: Any) -> Iterator[FoundAttempt]:
    for person in entry[":submitters"]:
        name, number, email = (printable(person.get(key, "")) for key in (":name", ":sid", ":email"))
        student = email or number or folder
        ids = {key: value for key, value in [("id", student), ("number", number), ("email", email)] if value}
        if len(entry[":submitters"]) > 1:
            ids["group"] = folder
        submitted = read_moment(entry[":created_at"])
        yield FoundAttempt(student, name, "gradescope", ids, folder, submitted, files=files)
