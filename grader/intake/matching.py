"""Pair those who handed in with the rows of a roster. Where two readings fit, neither is taken."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from msgspec import Struct

from grader.errors import GradewellError, nearest
from grader.intake.directory import Directory
from grader.intake.handins import has_time
from grader.intake.roster import Roster, Row
from grader.intake.submission import Person
from grader.intake.tables import letters


class Matching(Struct, frozen=True):
    people: Sequence[Person]
    roster: Roster
    rows: dict[str, tuple[Row, ...]]  # by student; several for a group
    missing: tuple[Row, ...]  # handed in nothing
    unlisted: tuple[str, ...]  # handed in, and are not on the roster
    ambiguous: dict[str, str]  # by student: why nobody can tell

    def everyone(self) -> Iterator[tuple[str | Row, Row]]:
        """Each matched student with their first row, and each missing row with itself."""
        yield from ((student, rows[0]) for student, rows in self.rows.items())
        yield from ((row, row) for row in self.missing)

    def names(self) -> dict[str, str]:
        """Each student's name as the roster spells it."""
        return {student: rows[0].name for student, rows in self.rows.items() if len(rows) == 1}

    def reasons_against_zero(self) -> dict[Row, str]:
        """For each missing row whose work may exist after all, why it may."""
        unlisted = set(self.unlisted)
        strangers = {
            letters(one.name or one.student): one.student for one in self.people if one.student in unlisted
        }
        in_groups = self._worked_in_canvas_groups()
        reasons = {}
        for row in self.missing:
            status = letters(self.roster.cell(row, "status"))
            if in_groups:
                reasons[row] = "they may be in a group that handed in"
            elif has_time(self.roster, row) and not status.startswith(("nosubmission", "keineabgabe")):
                reasons[row] = "the roster shows work that was not graded"
            elif alike := _alike(row, strangers):
                reasons[row] = f"{alike} may be theirs"
        return reasons

    def _worked_in_canvas_groups(self) -> bool:
        """Canvas gives a group's work the group's name and one member's id. The others look absent."""
        renamed = [
            sorted(letters(person.name)) != sorted(letters(row.name)) and "number" not in person.ids
            for person in self.people
            for row in self.rows.get(person.student, ())
            if person.lms == "canvas"
        ]
        return sum(renamed) > len(renamed) / 2


def _alike(row: Row, strangers: dict[str, str]) -> str:
    """A student who is on no row, and is called much the same as this one."""
    for name in filter(None, map(letters, [row.name, *ids_of(row)])):
        if not name.isdecimal() and (close := get_close_matches(name, strangers, n=1, cutoff=0.8)):
            return strangers[close[0]]
    return ""


def match(people: Sequence[Person], roster: Roster, chosen: Mapping[str, str] | None = None) -> Matching:
    """`chosen` gives an id on the roster for the students whom a person has told apart."""
    finder, chosen = _Finder(roster), chosen or {}
    fits: dict[str, set[Row]] = {}
    groups = set()
    for person in people:
        members = finder.group(person)
        if len({roster.cell(row, "group") for row in members}) == 1:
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
    unlisted = tuple(student for student, rows in fits.items() if not rows)
    return Matching(people, roster, matched, missing, unlisted, ambiguous)


def ids_of(row: Row) -> list[str]:
    """All that a row may be called by: its ids, an email's first half, and a Moodle participant's number."""
    email, number = row.ids.get("email", ""), re.fullmatch(r"\D+(\d+)", row.ids.get("id", ""))
    return [*row.ids.values(), *email.split("@")[:-1], *([number[1]] if number else [])]


class _Finder:
    def __init__(self, roster: Roster) -> None:
        self.roster, self.lms = roster, roster.lms
        self.rows: Directory[Row] = Directory()
        self.own: Directory[Row] = Directory()  # by the id that the roster's LMS puts in its downloads
        self.users = {row.ids["user"]: row for row in roster.rows if "user" in row.ids}
        self.groups: dict[str, set[Row]] = defaultdict(set)
        for row in roster.rows:
            self.rows.add(row, [*ids_of(row), *([] if roster.lms else [row.name])], row.name)
            own = row.ids.get("username" if roster.lms == "blackboard" else "id", "")
            self.own.add(row, [re.sub(r"^\D+", "", own) if roster.lms == "moodle" else own])
            if group := roster.cell(row, "group"):
                self.groups[letters(group)].add(row)

    def group(self, person: Person) -> set[Row]:
        """Moodle names a group's work after the group, less the characters that a file name cannot have."""
        if not person.lms == self.lms == "moodle" or "user" in person.ids:
            return set()
        alike = self.groups.get(letters(person.name), set())
        return {row for row in alike if self.roster.cell(row, "group") == person.name} or alike

    def _is_participant(self, person: Person, row: Row) -> bool:
        """In group work a folder's number is the group's, unless the folder has the participant's name."""
        name = letters(person.name)
        blind = name == letters(re.sub(r"\d", "", row.ids.get("id", "")))
        return blind or (bool(row.name) and all(letters(word) in name for word in row.name.split()))

    def find(self, person: Person) -> set[Row]:
        ids = person.ids
        if not person.lms:
            name, _underscore, number = person.student.rpartition("_")  # quillmara_40117.ipynb, by email
            return self.rows.by_either(person.student) or self.rows.by_id(number) & self.rows.by_name(name)
        if person.lms == self.lms and ids.get("user") in self.users:
            return {self.users[ids["user"]]}
        if "account" in ids and "username" not in ids:
            words = ids["account"].split("_")
            return self.rows.by_id(*("_".join(words[start:]) for start in range(1, len(words))))
        if person.lms == self.lms != "brightspace" and "id" in ids:
            rows = self.own.by_id(ids["id"])
            in_groups = self.lms == "moodle" and self.groups
            return {row for row in rows if not in_groups or self._is_participant(person, row)}
        named = self.rows.by_name(person.name)
        if known := self.rows.by_id(*(ids.get(role, "") for role in ("username", "number", "email"))):
            return known
        # An LMS's inner number may be on a plain list, or may only look like someone's student number.
        numbered = set() if self.lms else self.rows.by_id(ids.get("id", ""), person.student)
        return (numbered & named) or (numbered | named)
