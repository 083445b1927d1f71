"""Who should hand in, and by when: the roster, the extensions and a pull. All are remembered between runs."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from grader.course.settings import Settings
from grader.errors import GradewellError
from grader.gradebook.attempts import latest_attempt, resubmitted_since
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import set_holds, set_lateness, set_names, set_roster_ids
from grader.gradebook.records import Attendance, KeptFile
from grader.intake.deadlines import Extension, Lateness, Policy, lateness
from grader.intake.extensions import read_extensions
from grader.intake.handins import HandIn, read_handins
from grader.intake.matching import Matching, match
from grader.intake.pulled import PULLED, Learner, Pull
from grader.intake.roster import Roster, Row, read_roster
from grader.intake.submission import Person, Student
from grader.intake.tables import SAVE_AS

GRANTED = "granted"  # the gradebook's fact with the due times that staff gave on the course's site


class ClassLists:
    """Making one reads the files and changes nothing, so a fault in them stops a run early.

    `who`, below, is a student, or the roster's row for someone who has handed in nothing.
    """

    def __init__(
        self,
        book: Gradebook,
        settings: Settings,
        people: Sequence[Person],
        roster: Path | None = None,
        extensions: Path | None = None,
        pull: Pull | None = None,
    ) -> None:
        self.book, self.policy = book, late_policy(settings)
        self._given = {"roster": roster, "extensions": extensions}
        if extensions and not self.policy:
            raise GradewellError("--extensions needs a deadline. Set due in the topic's topic.toml.")
        self.pull = pull or book.recall(PULLED, Pull)
        self.notes: list[str] = []
        self._handins: dict[str | Row, HandIn] = {}
        self._learners: dict[str | Row, Learner] = {}
        self._extensions: dict[str | Row, Extension] = {}
        self.granted = book.recall(GRANTED, dict[str, datetime]) or {}

        listed = self._file("roster")
        self.roster = read_roster(*listed) if listed else self.pull.roster() if self.pull else None
        self.matching = match(people, self.roster) if self.roster else None
        if self.roster and self.matching and listed:
            self._read_handins(self.roster, self.matching)
        if self.pull and self.matching:
            self._find_learners(self.pull, match(people, self.pull.roster()) if listed else self.matching)
        if self.policy and (file := self._file("extensions")):
            self._extensions, unused = read_extensions(file[0], people, self.roster, file[1])
            self.notes += unused

    def _read_handins(self, roster: Roster, matching: Matching) -> None:
        if encoding := roster.table.guess:
            self.notes.append(f"{roster.table.path} was read as {encoding}. Are names garbled? {SAVE_AS}")
        handins = read_handins(roster)
        self._handins = {who: handins[row] for who, row in matching.everyone()}
        if self.policy:
            self.notes += dict.fromkeys(one.problem for one in self._handins.values() if one.problem)

    def _find_learners(self, pull: Pull, pulled: Matching) -> None:
        """Someone who is absent, and on a roster file, is found in the pull by any of their ids."""
        by_id = {pair: one for one in pull.learners for pair in one.ids.items()}
        absent = self.matching.missing if self.matching else ()
        self._learners = {row: by_id[pair] for row in absent for pair in row.ids.items() if pair in by_id}
        self._learners |= {who: pull.learners[row.line] for who, row in pulled.everyone()}

    def _file(self, key: str) -> tuple[Path, bytes | None] | None:
        """The file that was given, or else the gradebook's copy from an earlier run."""
        if given := self._given[key]:
            return given, None
        kept = self.book.recall(key, KeptFile)
        return (Path(kept.name), kept.content) if kept else None

    def excused(self, who: str | Row) -> bool:
        return who in self._learners and self._learners[who].excused

    def lateness(self, policy: Policy, who: str | Row, submitted: datetime | None = None) -> Lateness:
        """Against the latest of the due times that the topic, the LMS, the site and the extensions give."""
        granted = [Extension(known[who].due) for known in (self._handins, self._learners) if who in known]
        names = [who] if isinstance(who, str) else list(who.ids.values()) or [who.name]
        granted += [Extension(self.granted[name]) for name in names if name in self.granted]
        options = [lateness(policy, submitted, one) for one in (self._extensions.get(who), *granted)]
        return max(options, key=lambda option: option.due)

    def apply(self) -> None:
        """Once the submissions are in the gradebook: keep the lists, and give names, lateness and holds."""
        with self.book.db.transaction():
            for key, path in self._given.items():
                if path:
                    self.book.remember(key, KeptFile(path.name, path.read_bytes(), latest_attempt(self.book)))
            if self.pull:
                self.book.remember(PULLED, self.pull)
            if found := self.matching:
                missing = tuple(row.label for row in found.missing if not self.excused(row))
                attendance = Attendance(missing, found.unlisted, tuple(found.ambiguous.values()))
                self.book.remember("attendance", attendance)
                set_names(self.book, found.names())
                set_roster_ids(self.book, {student: _ids(rows) for student, rows in found.rows.items()})
            self._set_lateness()

    def _set_lateness(self) -> None:
        # If a student hands in again after the roster was given, it says nothing about the new attempt.
        roster = self.book.recall("roster", KeptFile)
        for student in resubmitted_since(self.book, roster.after_attempt) if roster else ():
            if student in self._handins:
                self._handins[student] = HandIn(due=self._handins[student].due)
        self.granted = self.book.recall(GRANTED, dict[str, datetime]) or {}  # the site may have added one
        late, holds = {}, {}
        for person in self.book.people():
            if self.policy:
                late[person.student] = self.lateness(self.policy, person.student, self._submitted(person))
            if reason := self._hold(person, late.get(person.student)):
                holds[person.student] = reason
        set_holds(self.book, holds)
        set_lateness(self.book, late)

    def _submitted(self, person: Student) -> datetime | None:
        handin = self._handins.get(person.student, HandIn())
        if handin.reopened and not person.submitted:  # an earlier worksheet may have had the time
            earlier = self.book.standing(person.student).lateness
            return earlier.submitted if earlier else None
        return person.submitted or handin.submitted

    def _hold(self, person: Student, late: Lateness | None) -> str:
        """Why a person must look before the score counts, if they must."""
        handin = self._handins.get(person.student, HandIn())
        learner = self._learners.get(person.student)
        if learner and learner.submitted and learner.submitted == person.submitted:  # the pull knows best
            if learner.reopened and late and late.percent:
                return "late, but the attempt had been reopened"
            handin = HandIn(draft=learner.draft)
        if handin.draft:
            return "a draft that was never submitted"
        if late and self.policy and self.policy.late_penalty:
            if handin.problem and (late.percent or not late.submitted):
                return "a date on the roster cannot be read"
            if person.ids.get("late") and not late.submitted:
                return "late by an unknown time (pull, or give a roster with a Submitted column)"
        return ""


def _ids(rows: Sequence[Row]) -> list[str]:
    return [text for row in rows for text in (row.name, *row.ids.values())]


def late_policy(settings: Settings) -> Policy | None:
    return msgspec.convert(settings, Policy, from_attributes=True) if settings.due else None
