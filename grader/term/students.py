"""Recognise one student in several topics. Moodle, for one, numbers them afresh in each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from grader.intake.directory import Directory, id_key
from grader.intake.matching import Matching
from grader.intake.roster import Row
from grader.intake.submission import Person
from grader.intake.tables import letters

LASTING = ("number", "username", "email")  # the kinds of id that are the same in every LMS and assignment


class Entry(Struct, frozen=True):
    """One person in one topic."""

    topic: str
    who: str | Row  # the student in that topic's gradebook, or a roster's row if they handed in nothing
    name: str
    ids: Mapping[str, str]  # only those that outlast an assignment, by kind
    doubt: str = ""  # why their score there cannot be known

    @property
    def student(self) -> str:
        return self.who if isinstance(self.who, str) else ""


class TermStudent(Struct, eq=False):
    name: str = ""
    ids: dict[str, str] = {}
    entries: dict[str, Entry] = {}  # by topic
    doubt: str = ""  # why we cannot tell which work is theirs
    student: str = ""  # unique in the term


def entries_of(topic: str, people: Sequence[Person], matching: Matching | None) -> Iterator[Entry]:
    """A group's submission gives an entry for each member."""
    for person in people:
        ids = _lasting(person.lms, person.ids) if person.lms else {"file": person.student}
        if not matching or person.student in matching.unlisted:
            yield Entry(topic, person.student, person.name, ids)
            continue
        rows = matching.rows.get(person.student, ())
        for row in rows:
            known = (ids if len(rows) == 1 else {}) | _lasting(matching.roster.lms, row.ids)
            yield Entry(topic, person.student, row.name or person.name, known)
    if matching:
        doubts = dict.fromkeys(matching.missing, "") | matching.reasons_against_zero()
        matched = {row for rows in matching.rows.values() for row in rows}
        for row in matching.roster.rows:
            if row not in matched:
                doubt = doubts.get(row, "it is unclear which submission is theirs")
                yield Entry(topic, row, row.name, _lasting(matching.roster.lms, row.ids), doubt)


def _lasting(lms: str, ids: Mapping[str, str]) -> dict[str, str]:
    lasting = {role: ids[role] for role in LASTING if role in ids}
    if own := ids.get("user" if lms == "moodle" else "id"):
        lasting[lms or "id"] = own
    return lasting


def link(entries: Iterable[Entry]) -> list[TermStudent]:
    """Ids decide. Failing them a name does, but only if it fits one student and no id speaks against it."""
    students: list[TermStudent] = []
    by_id: dict[tuple[str, str], TermStudent] = {}
    directory: Directory[TermStudent] = Directory()
    for entry in sorted(entries, key=lambda entry: -len(entry.ids.keys() - {"file"})):
        keys = [(role, id_key(value)) for role, value in entry.ids.items()]
        fitting = {by_id[key] for key in keys if key in by_id}
        if not fitting:
            alike = directory.by_id(entry.student) or directory.by_name(entry.name or entry.student)
            fitting = {one for one in alike if not _differ(entry, one)}
        if len(fitting) == 1 and entry.topic not in next(iter(fitting)).entries:
            student = fitting.pop()
        else:
            students.append(student := TermStudent())
            for one in [*fitting, student] if fitting else ():
                one.doubt = f"in {entry.topic}, {entry.student or entry.name} could be more than one student"
        student.entries[entry.topic] = entry
        student.ids = {**entry.ids, **student.ids}
        student.name = student.name or entry.name
        by_id |= {key: student for key in keys if key not in by_id}
        directory.add(student, [entry.student, *entry.ids.values()], entry.name or entry.student)
    _name(students)
    return sorted(students, key=lambda one: one.student.casefold())


def anonymous_topics(students: Sequence[TermStudent]) -> set[str]:
    """Topics whose download mostly has names that no other topic has: groups' names, or "Participant".

    Without a roster, nobody can tell who is absent from one of those.
    """
    balance: Counter[str] = Counter()
    for one in students:
        names = {topic: sorted(letters(entry.name)) for topic, entry in one.entries.items()}
        for topic, entry in one.entries.items():
            is_listed = entry.ids.keys() - {"canvas", "brightspace"}  # a group's download has those ids too
            balance[topic] += 1 if is_listed or [*names.values()].count(names[topic]) > 1 else -1
    return {topic for topic, count in balance.items() if count < 0}


def _differ(entry: Entry, student: TermStudent) -> bool:
    """A file's name is no proof of another person, unless both files are in one topic."""
    shared = entry.ids.keys() & student.ids.keys()
    return bool(shared - {"file"}) or (bool(shared) and entry.topic in student.entries)


def _name(students: Sequence[TermStudent]) -> None:
    """As the gradebooks call them, where that is always the same and nobody else's; otherwise by an id."""
    users = Counter((entry.topic, entry.student) for one in students for entry in one.entries.values())
    taken: set[str] = set()
    for one in students:
        own = {e.student for e in one.entries.values() if e.student and users[e.topic, e.student] == 1}
        ids = [one.ids[role] for role in ("username", "number", "email") if role in one.ids]
        wanted = next(iter([*(own if len(own) == 1 else ()), *ids, *one.ids.values(), one.name]))
        one.student, copy = wanted, 1
        while one.student in taken:
            one.student = f"{wanted} ({(copy := copy + 1)})"
        taken.add(one.student)
