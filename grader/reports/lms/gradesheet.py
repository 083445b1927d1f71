"""Decide which grade goes in which row of the roster, and tell the user who is left out."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.intake.matching import match
from grader.intake.roster import Roster, Row
from grader.intake.submission import Person
from grader.intake.tables import letters
from grader.intake.worksheet import is_locked
from grader.reports.lms.columns import Column
from grader.reports.lms.targets import written_whole
from grader.reports.lms.uploads import grade_file
from grader.reports.templating import points
from grader.text import printable

_EXCUSED = {"ex", "excused", "exempt"}


class GradeSheet:
    """One upload, of a topic or of a term. `str()` gives the summary that the command prints."""

    def __init__(self, roster: Roster, people: Sequence[Person], chosen: Mapping[str, str] | None) -> None:
        self.roster, self.matching = roster, match(people, roster, chosen)
        self._factors: dict[Column, float] = {}  # the LMS's points for each of ours
        self._grades: dict[Column, dict[Row, float]] = {}
        self.notices: list[str] = []
        self.replaced: list[str] = []  # grades that the LMS has now, and will lose
        self.left_out: list[str] = []

    def add_column(self, column: Column, ours: float, scale: bool) -> None:
        """`ours` is full marks."""
        self._grades[column], self._factors[column] = {}, column.factor(ours) if scale else 1.0
        if column.index is None and self.roster.lms == "canvas":
            self.notices.append(f"Canvas will offer to create {column.title!r}, out of {points(ours)}.")
        if (theirs := ours * self._factors[column]) != ours:
            scaled = f"scores out of {points(ours)} were scaled to the LMS's {points(theirs)}"
            self.notices.append(f"{column.title}: {scaled}. --no-scale stops that.")

    def rows_for(self, person: Person, unsettled: str) -> Sequence[Row]:
        """Where the student's grade goes. Nowhere, if there is a reason why it is `unsettled`."""
        student = person.student
        if student in self.matching.ambiguous:
            self.left_out.append(f"{self.matching.ambiguous[student]} Settle it with --match.")
        elif student not in self.matching.rows:
            nameless = person.lms == "brightspace" and not any(row.name for row in self.roster.rows)
            advice = "export it with First Name and Last Name" if nameless else "settle it with --match"
            self.left_out.append(f"{student}: not on the roster ({advice}).")
        elif unsettled:
            self.left_out.append(f"{student}: {unsettled}.")
        else:
            return self.matching.rows[student]
        return ()

    def enter(self, row: Row, column: Column, score: float) -> bool:
        """Says whether the row took the score."""
        present, grade = column.present(row), score * self._factors[column]
        label = f"{column.title}, {row.label}" if len(self._grades) > 1 else row.label
        if letters(present) in _EXCUSED:
            self.left_out.append(f"{label}: is excused in the LMS, which stands.")
        elif is_locked(self.roster.cell(row, "changeable")):
            self.left_out.append(f"{label}: the grade is locked in the LMS.")
        else:
            self._grades[column][row] = grade
            number = re.fullmatch(r"\d+([.,]\d+)?", present)
            if number and points(float(present.replace(",", "."))) != points(grade):
                self.replaced.append(f"{label}: {present} becomes {points(grade)}.")
        return row in self._grades[column]

    def enter_zeros(self, column: Column) -> None:
        """For those who handed in nothing, where a zero is sure to be deserved."""
        doubts = self.matching.reasons_against_zero()
        for row in self.matching.missing:
            if re.search(r"[1-9]", kept := column.present(row)):
                self.left_out.append(f"{row.label}: handed in nothing, and keeps the {kept} already there.")
            elif row in doubts:
                self.left_out.append(f"{row.label}: no zero, as {doubts[row]}.")
            else:
                self.enter(row, column, 0.0)

    def leave_out_missing(self, reason: str) -> None:
        self.left_out += [f"{row.label}: {reason}." for row in self.matching.missing]

    def write(self, out: Path, layout: str) -> None:
        with written_whole(out) as part:
            part.write(grade_file(self.roster, self._grades, layout).encode())
        count = len({row for own in self._grades.values() for row in own})
        headings = ", ".join(column.heading for column in self._grades)
        self.notices.insert(0, f"Grades in {out}: {count}, under {headings!r}.")

    def __str__(self) -> str:
        lines = [*self.notices]
        for heading, sentences in [("Uploading replaces", self.replaced), ("Left out", self.left_out)]:
            if sentences:
                lines += ["", f"{heading} ({len(sentences)}):", *(f"  {sentence}" for sentence in sentences)]
        return "\n".join(map(printable, lines))
