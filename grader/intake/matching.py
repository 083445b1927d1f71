"""Pair those who handed in with the rows of a roster. Where two readings fit, neither is taken."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from types import MappingProxyType

from grader.errors import GradewellError, nearest
from grader.intake.directory import Directory
from grader.intake.roster import Roster, Row
from grader.intake.submission import Person
from grader.intake.times import UnclearTime, day_comes_first, read_moment


@dataclass(frozen=True)
class Matching:
    rows: dict[str, tuple[Row, ...]]  # by student; several for a group
    missing: tuple[Row, ...]  # handed in nothing
    unlisted: tuple[str, ...]  # handed in, and are not on the roster
    ambiguous: dict[str, str]  # by student: why nobody can tell

    def names(self) -> dict[str, str]:
        """Each student's name as the roster spells it."""
        return {
            student: rows[0].name for student, rows in self.rows.items() if len(rows) == 1 and rows[0].name
        }


def match(
    people: Iterable[Person], roster: Roster, chosen: Mapping[str, str] = MappingProxyType({})
) -> Matching:
    """`chosen` gives an id on the roster for the students whom a person has told apart."""
    finder = _Finder(roster)
    fits: dict[str, set[Row]] = {}
    groups = set()
    for person in people:
        if members := finder.group(person):
            groups.add(person.student)
        fits[person.student] = members or finder.find(person)
    for student, wanted in chosen.items():
        if student not in fits:
            advice = nearest(student, [other for other, rows in fits.items() if len(rows) != 1] or fits)
            raise GradewellError(f"--match: nobody graded is called {student!r}. {advice}")
        fits[student] = finder.rows.by_id(wanted.lstrip("#"))
        if len(fits[student]) != 1:
            raise GradewellError(f"--match: {len(fits[student])} rows of the roster have the id {wanted!r}.")

    claims: dict[Row, list[str]] = defaultdict(list)
    for student, rows in fits.items():
        for row in rows if len(rows) == 1 or student in groups else ():
            claims[row].append(student)
    matched, ambiguous = {}, {}
    for student, rows in fits.items():
        ordered = tuple(sorted(rows, key=lambda row: row.line))
        rivals = [other for row in ordered for other in claims[row] if other != student]
        labels = " or ".join(row.label for row in ordered[:5])
        if len(rows) > 1 and student not in groups:
            ambiguous[student] = f"{student} could be {labels}."
        elif rivals and (student not in chosen or chosen.keys() & rivals):
            ambiguous[student] = f"{student} and {rivals[0]} could both be {labels}."
        elif rows:
            matched[student] = ordered
    fitted = set().union(*fits.values())
    missing = tuple(row for row in roster.rows if row not in fitted)
    return Matching(matched, missing, tuple(student for student, rows in fits.items() if not rows), ambiguous)


def submission_times(roster: Roster, matching: Matching) -> tuple[dict[str, datetime], list[str]]:
    """When each student handed in, if the roster says; and a sentence for each time that is unclear."""
    day_first = day_comes_first(roster.cell(row, "submitted") for row in roster.rows)
    times, problems = {}, []
    for student, (row, *_group) in matching.rows.items():
        text = roster.cell(row, "submitted")
        if re.search(r"\d", text):
            try:
                times[student] = read_moment(text, day_first)
            except UnclearTime as error:
                problems.append(str(roster.table.error(row.line, error)))
    return times, problems


def ids_of(row: Row) -> list[str]:
    """All that a row may be called by: its ids, an email's first half, and a Moodle participant's number."""
    email, number = row.ids.get("email", ""), re.fullmatch(r"\D+(\d+)", row.ids.get("id", ""))
    return [*row.ids.values(), *email.split("@")[:-1], *([number[1]] if number else [])]


class _Finder:
    def __init__(self, roster: Roster) -> None:
        self.lms = roster.lms
        self.rows: Directory[Row] = Directory()
        self.own: Directory[Row] = Directory()  # by the id that the roster's LMS puts in its downloads
        self.groups: Directory[Row] = Directory()
        for row in roster.rows:
            self.rows.add(row, [*ids_of(row), *([] if roster.lms else [row.name])], row.name)
            own = row.ids.get("username" if roster.lms == "blackboard" else "id", "")
            self.own.add(row, [re.sub(r"^\D+", "", own) if roster.lms == "moodle" else own])
            self.groups.add(row, [roster.cell(row, "group")])

    def group(self, person: Person) -> set[Row]:
        """Moodle names a group's work after the group, with a number that is no participant's."""
        return self.groups.by_id(person.name) if person.lms == self.lms == "moodle" else set()

    def find(self, person: Person) -> set[Row]:
        ids = person.ids
        if not person.lms:
            return self.rows.by_either(person.student)
        if "account" in ids and "username" not in ids:
            words = ids["account"].split("_")
            return self.rows.by_id(*("_".join(words[start:]) for start in range(1, len(words))))
        if person.lms == self.lms != "brightspace":
            return self.own.by_id(ids.get("id", ""))
        named = self.rows.by_name(person.name)
        if known := self.rows.by_id(*(ids.get(role, "") for role in ("username", "number", "email"))):
            return known
        # An LMS's inner number may be on a plain list, or may only look like someone's student number.
        numbered = set() if self.lms else self.rows.by_id(ids.get("id", ""), person.student)
        return (numbered & named) or (numbered | named)
