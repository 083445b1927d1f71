"""All of a course's topics, kept in step with the files in its folder."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Self

from flask import abort, current_app, g

from grader.course.topic import Course, files_in
from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.i18n import _
from grader.sandbox.probe import NotIsolated
from grader.sandbox.sandbox import Sandbox
from grader.site.people import People
from grader.site.served import Options, ServedTopic
from grader.term.policy import TermPolicy, read_policy
from grader.term.term import gradebooks_in

_SHORTEST_PAUSE, _LONGEST_PAUSE, _AFTER_A_FAULT = 0.1, 1.0, 5.0  # seconds between rounds of a chore
_REST = 100  # within those limits, a chore pauses for this many times the CPU time that it took
_NEVER = datetime.max.replace(tzinfo=UTC)
log = logging.getLogger("grader")


class Site:
    """A fault in one topic is reported to the staff, and stops no other."""

    def __init__(self, course: Course, options: Options) -> None:
        self.course, self.options, self.people = course, options, People(options.folder)
        self.topics: dict[str, ServedTopic] = {}
        self.problems: dict[tuple[str, str], str] = {}  # by topic and chore
        self._files: dict[str, object] = {}  # each topic's, when it was last read
        self.policy: TermPolicy | None = None  # the last that could be read
        self._stopping = threading.Event()
        self.graded = {}  # the folder of each topic that has a gradebook already
        for folder in gradebooks_in(options.folder):
            with suppress(GradewellError), Gradebook(folder, readonly=True) as book:
                self.graded[book.assignment.topic] = folder

    def __enter__(self) -> Self:
        self._prove_sandbox()
        self._look()
        self._repeat("", "listing", self._look)
        now = datetime.now(UTC)
        for served in self.open_topics():
            if (served.topic.settings.due or now) >= now and not served.is_published:
                served.graders.wake()  # only the next that is due, since workers take memory
                break
        return self

    def __exit__(self, *_error: object) -> None:
        self._stopping.set()
        for served in self.topics.values():
            served.close()

    def in_order(self) -> list[ServedTopic]:
        return sorted(self.topics.values(), key=lambda each: each.topic.settings.due or _NEVER)

    def open_topics(self) -> list[ServedTopic]:
        return [each for each in self.in_order() if each.is_open]

    def _prove_sandbox(self) -> None:
        """With any topic that can be read. If there is none, the last one's fault is the error."""
        for name in self.course.choose([]):
            with suppress(GradewellError):
                self.course.topic(name)
                break
        topic = self.course.topic(name)
        try:
            with closing(Sandbox(topic, [self.options.folder], trusted=False)) as sandbox:
                sandbox.preload(())
        except NotIsolated as error:
            raise GradewellError(f"The site cannot run, because {error.cause}") from None

    def _look(self) -> None:
        self._try("", "policy", self._read_policy)
        shared = self.course.shared()
        for name in self.course.names():
            paths = [*shared, *files_in(self.course.solutions / name)]
            files = [(path, status.st_mtime_ns, status.st_size) for path in paths for status in [path.stat()]]
            if files != self._files.get(name) and self._try(name, "reading", partial(self._read, name)):
                self._files[name] = files

    def _read_policy(self) -> None:
        self.policy = read_policy(self.course.root, {*self.course.names(), *self.graded})

    def _read(self, name: str) -> None:
        topic = self.course.topic(name)
        if name in self.topics:
            self.topics[name].change(topic)
            return
        folder = self.graded.get(name, self.options.folder / name)
        served = ServedTopic(topic, folder, self.people, self.options)
        self.topics = {**self.topics, name: served}  # a new dict, since a request may be looping over the old
        self._repeat(name, "grading", served.tend)

    def _repeat(self, topic: str, chore: str, action: Callable[[], None]) -> None:
        def repeat() -> None:
            pause = _SHORTEST_PAUSE
            while not self._stopping.wait(pause):
                start = time.thread_time()
                succeeded = self._try(topic, chore, action)
                rest = min(max(_REST * (time.thread_time() - start), _SHORTEST_PAUSE), _LONGEST_PAUSE)
                pause = rest if succeeded else _AFTER_A_FAULT

        threading.Thread(target=repeat, daemon=True).start()

    def _try(self, topic: str, chore: str, action: Callable[[], None]) -> bool:
        try:
            action()
        except Exception as error:  # the chores must go on
            if self.problems.get((topic, chore)) != str(error) and not self._stopping.is_set():
                is_our_bug = not isinstance(error, GradewellError | OSError)
                log.error("%s: %s", topic or "The course", error, exc_info=is_our_bug)
            self.problems[topic, chore] = str(error)
            return False
        self.problems.pop((topic, chore), None)
        return True


def site() -> Site:
    ours: Site = current_app.config["SITE"]
    return ours


def served() -> ServedTopic:
    """The topic in the request's address. To a student, one that is not open does not exist."""
    found = site().topics.get(g.topic)
    if found is None or not (g.member.staff or found.is_open):
        abort(404, _("There is no such assignment, or it is not open yet."))
    return found
