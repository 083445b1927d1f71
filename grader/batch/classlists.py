"""The roster and the extensions: who should hand in, and by when. Both are remembered between runs."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from grader.course.settings import Settings
from grader.errors import GradewellError
from grader.gradebook.attempts import latest_attempt, resubmitted_since
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import set_lateness, set_names
from grader.gradebook.records import Attendance, KeptFile
from grader.intake.deadlines import Extension, Lateness, Policy, lateness
from grader.intake.doubts import doubts
from grader.intake.extensions import read_extensions
from grader.intake.matching import match, submission_times
from grader.intake.roster import read_roster
from grader.intake.submission import Person

T = TypeVar("T")


class ClassLists:
    """Reading comes first and changes nothing, so that a fault in either file stops the run early."""

    def __init__(
        self,
        book: Gradebook,
        settings: Settings,
        people: Sequence[Person],
        roster: Path | None,
        extensions: Path | None,
    ) -> None:
        self.book, self.policy = book, _policy(settings)
        self.given = {"roster": roster, "extensions": extensions}
        if extensions and not self.policy:
            raise GradewellError("--extensions needs a deadline. Set due in the topic's topic.toml.")
        self.times: dict[str, datetime] = {}
        self.extensions: dict[str, Extension] = {}
        listed = self._read("roster", read_roster)
        self.notes = doubts(listed.table, people) if listed else []
        self.matching = match(people, listed) if listed else None
        if self.policy and listed and self.matching:
            self.times, unclear = submission_times(listed, self.matching)
            self.notes += unclear
        if self.policy and (read := self._read("extensions", lambda f: read_extensions(f, people, listed))):
            self.extensions, unused = read
            self.notes += unused

    def _read(self, key: str, read: Callable[[Path], T]) -> T | None:
        """Read the file that was given, or else the gradebook's copy from an earlier run."""
        if given := self.given[key]:
            return read(given)
        if not (kept := self.book.recall(key, KeptFile)):
            return None
        copy = self.book.workshop / f"{key}{Path(kept.name).suffix}"
        copy.write_bytes(kept.content)
        try:
            return read(copy)
        finally:
            copy.unlink()

    def apply(self) -> None:
        """Once the submissions are in the gradebook: keep the files, and give names and lateness."""
        with self.book.db.transaction():
            for key, path in self.given.items():
                if path:
                    self.book.remember(key, KeptFile(path.name, path.read_bytes(), latest_attempt(self.book)))
            if found := self.matching:
                missing = tuple(row.label for row in found.missing)
                attendance = Attendance(missing, found.unlisted, tuple(found.ambiguous.values()))
                self.book.remember("attendance", attendance)
                set_names(self.book, found.names())
            set_lateness(self.book, self._lateness(self.policy) if self.policy else {})

    def _lateness(self, policy: Policy) -> dict[str, Lateness]:
        # A roster from an earlier run cannot say when a newer attempt came.
        roster = self.book.recall("roster", KeptFile)
        newer = resubmitted_since(self.book, roster.after_attempt) if roster else set()
        times = {student: time for student, time in self.times.items() if student not in newer}
        return {
            person.student: lateness(
                policy, person.submitted or times.get(person.student), self.extensions.get(person.student)
            )
            for person in self.book.people()
        }


def _policy(settings: Settings) -> Policy | None:
    if settings.due is None:
        return None
    return Policy(
        settings.due, settings.timezone, settings.grace_minutes, settings.late_penalty, settings.late_limit
    )
