"""Open every gradebook of a term, and work out students' totals from them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from grader.batch.classlists import ClassLists
from grader.course.settings import read_settings
from grader.course.topic import Course
from grader.errors import GradewellError
from grader.gradebook.book import FILENAME, Gradebook
from grader.gradebook.filenames import system_name
from grader.term.policy import Group, read_policy
from grader.term.students import Entry, TermStudent, anonymous_topics, entries_of, link
from grader.term.totals import LateDays, StudentTotal, TopicScore, TopicStatus, add_up


@dataclass(frozen=True)
class TermTopic:
    name: str
    title: str
    due: datetime | None
    lists: ClassLists | None  # None until it has been graded
    max_score: float = 0.0
    folder: str = ""  # its name in the term's folder


def gradebooks_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"*/{FILENAME}"))


def _open_all(folder: Path, stack: ExitStack) -> dict[str, Gradebook]:
    """The gradebooks by topic."""
    if (folder / FILENAME).exists():
        raise GradewellError(f"{folder} holds one topic. Name the folder that has one for each topic.")
    books: dict[str, Gradebook] = {}
    for path in gradebooks_in(folder):
        book = stack.enter_context(Gradebook(path, readonly=True))
        if (other := books.setdefault(book.assignment.topic, book)) is not book:
            raise GradewellError(f"{other.folder} and {path} both hold {book.assignment.topic}. Move one.")
    if not books:
        raise GradewellError(f"Nothing in {folder} is graded. Grade each topic into {folder / 'TOPIC'}.")
    return books


class Term:
    """Opening one reads who is who. Scores are read for one student at a time, by `total`.

    Without `course`, it is the current folder if that is a course, and else the one that was graded.
    """

    def __init__(self, folder: str | os.PathLike[str], course: Path | None = None) -> None:
        self.folder, self.now = Path(folder), datetime.now(UTC)
        with ExitStack() as stack:
            self._read(_open_all(self.folder, stack), course)
            self._stack = stack.pop_all()

    def _read(self, books: dict[str, Gradebook], course: Path | None) -> None:
        graded = Path(system_name(next(iter(books.values())).assignment.course))
        self.course = Course(course or (Path() if Path("solutions").is_dir() else graded))
        self.policy = read_policy(self.course.root, {*self.course.names(), *books})
        self.groups = self.policy.groups or {"all": Group(tuple(books), 1)}
        listed = [topic for group in self.groups.values() for topic in group.topics]
        entries: list[Entry] = []
        self.topics = [self._topic(one, books.get(one), entries) for one in dict.fromkeys([*listed, *books])]
        self.topics.sort(key=lambda topic: topic.due or datetime.max.replace(tzinfo=UTC))
        self.students = link(entries)
        self._anonymous = anonymous_topics(self.students)
        self.notes = [f"{name} is in no group, so it does not count." for name in books if name not in listed]
        self.notes += [f"{name} has not been graded yet." for name in listed if name not in books]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _topic(self, name: str, book: Gradebook | None, entries: list[Entry]) -> TermTopic:
        settings = read_settings(self.course.solutions / name / "topic.toml")
        if book is None:
            return TermTopic(name, settings.title or name, settings.due, None)
        people, assignment = book.people(), book.assignment
        lists = ClassLists(book, settings, people)
        entries += entries_of(name, people, lists.matching)
        return TermTopic(name, assignment.title, settings.due, lists, assignment.max_score, book.folder.name)

    def find(self, topic: str, student: str) -> TermStudent | None:
        """Who is called `student` in that topic's gradebook."""
        entered = (one for one in self.students if topic in one.entries)
        return next((one for one in entered if one.entries[topic].student == student), None)

    def totals(self) -> Iterator[StudentTotal]:
        return map(self.total, self.students)

    def total(self, student: TermStudent) -> StudentTotal:
        late_days = LateDays(self.policy.late_days, self.groups)
        scores = [self._score(topic, student.entries.get(topic.name), late_days) for topic in self.topics]
        return add_up(student.student, student.name, scores, self.groups, student.doubt)

    def _score(self, topic: TermTopic, entry: Entry | None, late_days: LateDays) -> TopicScore:
        lists, due, who = topic.lists, topic.due, entry.who if entry else ""
        if lists is None:
            status = TopicStatus.OPEN if due and due < self.now else TopicStatus.UPCOMING
            return TopicScore(topic.name, status, reason="not graded yet")
        if lists.excused(who):
            return TopicScore(topic.name, TopicStatus.EXCUSED)
        if entry and entry.student:
            return late_days.score(topic.name, lists.book.standing(entry.student), lists.policy)
        if lists.policy and lists.lateness(lists.policy, who).due > self.now:
            return TopicScore(topic.name, TopicStatus.UPCOMING)
        if entry and entry.doubt:
            return TopicScore(topic.name, TopicStatus.OPEN, reason=entry.doubt)
        if not entry and topic.name in self._anonymous:
            reason = "their work may be under another name. Grade it with a --roster that names everyone"
            return TopicScore(topic.name, TopicStatus.OPEN, reason=reason)
        return TopicScore(topic.name, TopicStatus.MISSING, 0.0, topic.max_score)
