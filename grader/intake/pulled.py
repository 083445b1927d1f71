"""What `grader pull` leaves in an output folder: `pulled/pull.json`, and the files that it lists."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import msgspec

from grader.errors import GradewellError
from grader.intake.attempt import FoundAttempt
from grader.intake.downloads import canvas_file
from grader.intake.files import File, is_clutter, on_disk
from grader.intake.roster import Roster, Row
from grader.intake.tables import CsvTable
from grader.text import printable

PULLED = "pulled"  # the folder's name, and the key under which the gradebook keeps the pull that was graded
MANIFEST = "pull.json"


class PulledFile(msgspec.Struct, frozen=True):
    path: str  # as the student named it
    stored: str  # its name in the folder
    upload: int = 0  # Canvas's number for it
    refusal: str = ""  # why it was not fetched, to follow its name in a sentence


class Learner(msgspec.Struct, frozen=True):
    """One student of the assignment, whether or not they handed anything in."""

    user: str  # the LMS's id for them, the same in every assignment
    student: str  # as a download would name them
    name: str
    ids: Mapping[str, str] = {}  # id, number, username, email
    group: str = ""
    submitted: datetime | None = None
    due: datetime | None = None  # with overrides and extensions
    draft: bool = False
    reopened: bool = False  # the work came in a later attempt, which a teacher or a rule had opened
    excused: bool = False
    grade: float | None = None  # in the LMS, when this attempt was first pulled
    files: tuple[PulledFile, ...] = ()


class Pull(msgspec.Struct, frozen=True):
    lms: str
    url: str
    title: str
    learners: tuple[Learner, ...]
    format: int = 1

    def roster(self) -> Roster:
        """A row for each learner, in order."""
        rows = tuple(
            Row(line, one.name, {**one.ids, "user": one.user}, (str(one.submitted or ""),))
            for line, one in enumerate(self.learners)
        )
        return Roster(self.lms, rows, CsvTable(Path(MANIFEST), ("Submitted",), (), ""), {"submitted": 0})

    def attempts(self, out: Path) -> list[FoundAttempt]:
        return [self._attempt(one, out / PULLED) for one in self.learners if one.submitted]

    def _attempt(self, learner: Learner, folder: Path) -> FoundAttempt:
        ids = {role: value for role, value in learner.ids.items() if role != "username"}
        ids["user"] = learner.user
        if learner.group:
            ids["group"] = learner.group
            if self.lms == "moodle":  # a download of group work has the group's id where this would be
                ids.pop("id", None)
        files = [_file(file, folder) for file in learner.files]
        files = [file for file in files if not any(map(is_clutter, file.path))]
        origin = ", ".join(map(str, files[:3])) or self.title
        student, submitted = learner.student, learner.submitted
        return FoundAttempt(student, learner.name, self.lms, ids, origin, submitted, files=files)


def _file(pulled: PulledFile, folder: Path) -> File:
    path = tuple(part for part in printable(pulled.path).split("/") if part.strip(".")) or ("file",)
    location = folder / pulled.stored
    if pulled.refusal or not location.is_file():
        return File(path, 0, "", bytes, pulled.refusal or "is gone from this folder (pull again)")
    file = on_disk(location, path, location.stat())._replace(stamp=pulled.stored)
    return canvas_file(file, path[-1], pulled.upload) if pulled.upload else file


def read_pull(out: Path) -> Pull | None:
    path = out / PULLED / MANIFEST
    try:
        return msgspec.json.decode(path.read_bytes(), type=Pull) if path.is_file() else None
    except msgspec.DecodeError as error:
        raise GradewellError(f"{path} is damaged ({error}). Delete it, and pull again.") from error
