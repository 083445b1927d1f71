"""Decide which grade goes in which row of the roster, and who is left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from grader.gradebook.standing import Standing
from grader.intake.matching import Matching, ids_of
from grader.intake.roster import Roster, Row
from grader.intake.submission import Person
from grader.intake.tables import letters
from grader.reports.lms.columns import Column
from grader.reports.templating import points

_EXCUSED = {"ex", "excused", "exempt"}
_NO = {"no", "nein"}


@dataclass
class Entries:
    roster: Roster
    column: Column
    matching: Matching
    factor: float  # the LMS's points for each of ours
    grades: dict[Row, float] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # a sentence for each
    replaced: list[str] = field(default_factory=list)  # grades that the LMS has now, and will lose
    untimed: int = 0  # students who may have been late, for all we know

    def add(self, standing: Standing) -> list[Row]:
        """Enter a student's grade, and give the rows that took it."""
        student, score = standing.student, standing.score
        if student in self.matching.ambiguous:
            self.left_out.append(f"{self.matching.ambiguous[student]} Settle it with --match.")
        elif student not in self.matching.rows:
            self.left_out.append(f"{student}: {self._why_unlisted(standing)}.")
        elif standing.flags or score is None:
            self.left_out.append(f"{student}: {'; '.join(map(str, standing.flags))}.")
        else:
            self.untimed += bool(standing.lateness and standing.lateness.submitted is None)
            return [row for row in self.matching.rows[student] if self._enter(row, score * self.factor)]
        return []

    def add_missing(self, people: Sequence[Person], *, as_zero: bool) -> None:
        """List those who handed in nothing, or give a zero where it is sure to be deserved."""
        unlisted = set(self.matching.unlisted)
        strangers = {
            letters(one.name or one.student): one.student for one in people if one.student in unlisted
        }
        in_groups = self._worked_in_groups(people)
        for row in self.matching.missing:
            if not as_zero:
                self.left_out.append(f"{row.label}: handed in nothing.")
            elif re.search(r"[1-9]", present := self._present(row)):
                self.left_out.append(
                    f"{row.label}: handed in nothing, and keeps the {present} already there."
                )
            elif in_groups:
                self.left_out.append(f"{row.label}: no zero, as they may be in a group that handed in.")
            elif self._has_submitted(row):
                self.left_out.append(f"{row.label}: no zero, as the roster shows work that was not graded.")
            elif alike := _alike(row, strangers):
                self.left_out.append(
                    f"{row.label}: no zero, as {alike} may be theirs. Settle it with --match."
                )
            else:
                self._enter(row, 0.0)

    def _worked_in_groups(self, people: Sequence[Person]) -> bool:
        """Canvas gives a group's work the group's name and one member's id. The others look absent."""
        renamed = [
            sorted(letters(person.name)) != sorted(letters(row.name))
            for person in people
            for row in self.matching.rows.get(person.student, ())
            if person.lms == "canvas"
        ]
        return sum(renamed) > len(renamed) / 2

    def _has_submitted(self, row: Row) -> bool:
        """A worksheet that is newer than the download can know of work that we have not seen."""
        time, status = self.roster.cell(row, "submitted"), letters(self.roster.cell(row, "status"))
        return bool(re.search(r"\d", time)) and not status.startswith(("nosubmission", "keineabgabe"))

    def _enter(self, row: Row, grade: float) -> bool:
        present = self._present(row)
        if letters(present) in _EXCUSED:
            self.left_out.append(f"{row.label}: is excused in the LMS, which stands.")
        elif letters(self.roster.cell(row, "changeable")) in _NO:
            self.left_out.append(f"{row.label}: the grade is locked in the LMS.")
        else:
            self.grades[row] = grade
            number = re.fullmatch(r"\d+([.,]\d+)?", present)
            if number and points(float(present.replace(",", "."))) != points(grade):
                self.replaced.append(f"{row.label}: {present} becomes {points(grade)}.")
        return row in self.grades

    def _present(self, row: Row) -> str:
        return "" if self.column.index is None else row.cells[self.column.index].strip()

    def _why_unlisted(self, person: Person) -> str:
        if person.lms == "brightspace" and not any(row.name for row in self.roster.rows):
            return "not found, as the roster has no names (export it with First Name and Last Name)"
        return "not on the roster"


def _alike(row: Row, strangers: dict[str, str]) -> str:
    """A student who is on no row, and is called much the same as this one."""
    for name in filter(None, map(letters, [row.name, *ids_of(row)])):
        if not name.isdecimal() and (close := get_close_matches(name, strangers, n=1, cutoff=0.8)):
            return strangers[close[0]]
    return ""
