"""One topic on the site: whether it takes work, its gradebook, and the chores that keep that up to date."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from grader import i18n
from grader.batch.classlists import GRANTED, ClassLists, late_policy
from grader.batch.folder import claim
from grader.batch.run import assignment_for, setup_for
from grader.course.topic import Course, Topic
from grader.gradebook import handins
from grader.gradebook.book import FILENAME, Gradebook
from grader.gradebook.handins import Upload
from grader.gradebook.records import Assignment, KeptFile
from grader.gradebook.standing import Standing
from grader.intake.deadlines import Lateness, lateness
from grader.intake.pulled import PULLED
from grader.intake.submission import Work
from grader.reports.publish import note_look
from grader.review.context import ServerState
from grader.site.graders import Graders
from grader.site.people import Member, People, as_roster
from grader.term.totals import TopicScore, TopicStatus

T = TypeVar("T")

PUBLISHED = "marks published"  # a fact in the gradebook
_OUR_ROSTER = "the site's roster.csv"
_QUIET = 1  # seconds without a hand-in or a result, after which the sheets are written
_STUDENTS_A_SECOND = 50  # so the sheets of 1,000 students are written at most every 20 s


@dataclass(frozen=True)
class Options:
    folder: Path
    lang: str  # of new gradebooks, and for a browser that asks for none of ours
    jobs: int  # quick workers for each topic


class ServedTopic:
    """Its gradebook is made when first needed, so a topic that nobody has touched is not yet in the term."""

    def __init__(self, topic: Topic, folder: Path, people: People, options: Options) -> None:
        self.folder, self._people, self._options = folder, people, options
        self._lock, self._starting = threading.RLock(), threading.Lock()
        self._open: Gradebook | None = None
        self._lists: ClassLists | None = None
        self.marking = ServerState(folder)
        self._seen: object = None  # what `_lists` was made from
        self._sheets_due = self._next_sheets = 0.0  # the second is the soonest that they may be written again
        self._use(topic, self._graders_for(topic))
        self._find_book()

    def change(self, topic: Topic) -> None:
        """The topic's files have been edited."""
        old = self.graders
        self._use(topic, old if topic.digest == self.topic.digest else self._graders_for(topic))
        if self.graders is not old:
            old.close()

    def _graders_for(self, topic: Topic) -> Graders:
        return Graders(topic, self._options.folder, self._options.lang, self._options.jobs, self.book)

    def _use(self, topic: Topic, graders: Graders) -> None:
        self.graders, self.topic = graders, topic
        self.policy, self._is_begun = late_policy(topic.settings), False
        self._tended: object = None  # how things stood when the chores were last done
        self.released = Course(topic.course).assignments / topic.name
        self.titles = {
            lang: topic.messages(lang).get(i18n.key(topic.title), topic.title) for lang in i18n.languages()
        }

    def close(self) -> None:
        self.graders.close()
        self.marking.publisher.close()

    # The gradebook

    @property
    def has_book(self) -> bool:
        return self._open is not None

    @contextmanager
    def book(self, *, create: bool = False) -> Iterator[Gradebook]:
        """One connection for all threads, which then queue in order rather than poll SQLite's lock."""
        if create and not self._open:
            self._begin()
        with self._lock:
            assert self._open
            yield self._open

    def read(self, query: Callable[[Gradebook], T]) -> T | None:
        """None while there is no gradebook."""
        with self._lock:
            return query(self._open) if self._open else None

    def _find_book(self) -> None:
        if not self._open and (self.folder / FILENAME).is_file():
            book = Gradebook(self.folder)
            if not book.recall("assignment", Assignment):  # `grader grade` is still making it
                book.db.close()
                return
            book.db.rows("PRAGMA synchronous = EXTRA")  # a receipt must hold even if the power fails
            with self._lock:
                self._open = self._open or book
                self._read_lists()
            self.marking.publisher.wake()  # the site may have been killed before it published

    def _begin(self) -> None:
        """Say in the gradebook what is being graded. Once marks are published, only `grader grade` does."""
        with self._starting:
            topic, graders = self.topic, self.graders
            if not self._is_begun and not self.is_published:
                parts = graders.parts()
                with claim(self.folder) as book:
                    earlier = book.recall("assignment", Assignment)
                    setup = setup_for(topic, book, earlier, None, None if earlier else self._options.lang)
                    book.begin(assignment_for(topic, setup, earlier, lambda: parts))
                    note_look(book)
                self._find_book()
                self._stir()
                self._is_begun = topic is self.topic

    # Who may do what, and when

    @property
    def is_open(self) -> bool:
        """Students may know of it."""
        opens = self.topic.settings.opens
        is_released = (self.released / f"{self.topic.name}.ipynb").is_file()
        return is_released and (opens is None or opens <= datetime.now(UTC))

    @property
    def is_published(self) -> bool:
        return bool(self.read(lambda book: book.recall(PUBLISHED, bool)))

    def lateness(self, student: str, at: datetime | None = None) -> Lateness | None:
        if self.policy and self._lists:
            return self._lists.lateness(self.policy, student, at)
        return lateness(self.policy, at) if self.policy else None

    def _is_extended(self, student: str, at: datetime) -> bool:
        late = self.lateness(student, at)
        return bool(late and self.policy and late.due > self.policy.due and not late.days)

    def takes_work(self, student: str, at: datetime) -> bool:
        closes = self.topic.settings.closes
        return not (self.is_published or (closes and closes < at)) or self._is_extended(student, at)

    def shows_marks(self, student: str) -> bool:
        """A published report shows the secret seed's cases, so it waits until the student's time is up."""
        return self.is_published and not self._is_extended(student, datetime.now(UTC))

    def standing(self, student: str) -> Standing | None:
        return self.read(lambda book: book.standing(student) if book.has(student) else None)

    def missing_score(self, student: str) -> TopicScore:
        """For someone who has handed in nothing."""
        if not (self._open and self._lists) or self._lists.excused(student):
            return TopicScore(self.topic.name, TopicStatus.EXCUSED)
        return TopicScore(self.topic.name, TopicStatus.MISSING, 0.0, self._open.assignment.max_score)

    def uploads(self, student: str, number: int | None = None) -> list[Upload]:
        return self.read(lambda book: handins.of(book, student, number)) or []

    # Changes

    def hand_in(self, member: Member, work: Work, arrived: datetime, lang: str) -> Upload | None:
        """When this returns, the work is on the disk. None if the student has used all their attempts."""
        with self.book(create=True) as book:
            if handins.count(book, member.student) >= self.topic.settings.attempts:
                return None
            late = self.lateness(member.student, arrived)
            upload = handins.hand_in(book, member, work, arrived, lang, late)
            self.graders.feedback(upload)
        self._stir()
        return upload

    def publish(self, published: bool) -> None:
        with self.book(create=True) as book:
            book.remember(PUBLISHED, published)

    @property
    def extensions(self) -> Mapping[str, datetime]:
        return self._lists.granted if self._lists else {}

    def extend(self, student: str, until: datetime | None) -> None:
        """With no `until`, take the extension back."""
        with self.book(create=True) as book:
            granted = book.recall(GRANTED, dict[str, datetime]) or {}
            granted.pop(student, None)
            book.remember(GRANTED, granted | ({student: until} if until else {}))
        self._read_lists()
        self._write_sheets()

    # Chores

    def tend(self) -> None:
        """Called every second, or more often. Whatever fails is tried again."""
        self._find_book()
        if not self._open:
            return
        with self.book() as book:
            writes = book.db.rows("SELECT data_version, total_changes() FROM pragma_data_version")
            state = writes, self._people.version, self.topic, self.graders
            is_changed = state != self._tended
            if is_changed:
                book.assignment = book.recall("assignment", Assignment) or book.assignment
                self._read_lists()
            if not handins.has_any(book):  # it was graded by other means, and is left as it is
                self._tended = state
                return
        if is_changed or self.graders.has_work:
            try:
                if self.graders.keep_results():
                    self._stir()
            finally:
                self._begin()
                self.graders.hand_out()
            self._tended = state
        if time.monotonic() > max(self._sheets_due, self._next_sheets):
            self._write_sheets()

    def _stir(self) -> None:
        """The sheets are out of date."""
        self._sheets_due = time.monotonic() + _QUIET

    def _read_lists(self) -> None:
        """Everyone's deadline, from the same lists as `grader grade` uses."""
        with self.book() as book:
            keys = ("roster", "extensions", PULLED, GRANTED)
            facts = book.db.rows("SELECT value FROM facts WHERE key IN (?, ?, ?, ?)", *keys)
            if (seen := (facts, self.topic.settings, self._people.version)) == self._seen:
                return
            students = list(self._people.students().values())
            kept = book.recall("roster", KeptFile)
            is_ours = kept.name == _OUR_ROSTER if kept else not book.students()
            if students and is_ours and not book.recall(PULLED, object):
                book.remember("roster", KeptFile(_OUR_ROSTER, as_roster(students), 0))
            self._lists, self._seen = ClassLists(book, self.topic.settings, students), seen
            self._stir()

    def _write_sheets(self) -> None:
        """This passes over the whole class, so it has its own connection, and is rarer for a larger one."""
        with Gradebook(self.folder) as book:
            people = book.people()
            ClassLists(book, self.topic.settings, people).apply()
        self._sheets_due = math.inf
        self._next_sheets = time.monotonic() + len(people) / _STUDENTS_A_SECOND
        self.marking.publisher.wake()
