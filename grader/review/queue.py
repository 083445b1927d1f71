"""The order in which answers are marked, and who has which one open."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.gradebook.records import ItemScore
from grader.gradebook.standing import State
from grader.review.marker import Marker

_IDLE = 15 * 60  # seconds after which an answer that was left open is dealt out again


@dataclass(frozen=True)
class MarkingQueue:
    """The class's answers to one question, in marking order."""

    answers: Sequence[ItemScore]

    @cached_property
    def students(self) -> list[str]:
        return [answer.student for answer in self.answers]

    @cached_property
    def waiting(self) -> list[ItemScore]:
        return list(filter(_waits, self.answers))

    @property
    def marked(self) -> int:
        return sum(answer.state is State.MARKED for answer in self.answers)

    def waiting_after(self, student: str | None) -> list[ItemScore]:
        """The others that wait, going round from this student's."""
        at = self.students.index(student) if student in self.students else -1
        return list(filter(_waits, [*self.answers[at + 1 :], *self.answers[: max(at, 0)]]))


def _waits(answer: ItemScore) -> bool:
    """A blank answer needs no marker: it earns nothing."""
    return answer.state is not State.MARKED and not (answer.blank and answer.state is State.UNMARKED)


class _Open(NamedTuple):
    marker: Marker
    question: str
    basis: str  # equal answers are marked together, so to have one open is to have them all
    since: float


class OpenAnswers:
    """Keeps markers who work at once from being dealt the same answer."""

    def __init__(self) -> None:
        self._open: dict[str, _Open] = {}  # by the marker's key
        self._lock = threading.RLock()

    def deal(self, marker: Marker, question: str, waiting: Sequence[ItemScore]) -> ItemScore | None:
        """The first answer that nobody else has open. It is this marker's from now on."""
        with self._lock:
            taken = self._others(marker, question)
            answer = next((each for each in waiting if each.basis not in taken), None)
            if answer:
                self.open(marker, question, answer.basis)
            else:
                self._open.pop(marker.key, None)
            return answer

    def open(self, marker: Marker, question: str, basis: str) -> Marker | None:
        """Note that the marker has this answer open, and say who else has."""
        with self._lock:
            self._open[marker.key] = _Open(marker, question, basis, time.monotonic())
            return self._others(marker, question).get(basis)

    def _others(self, marker: Marker, question: str) -> dict[str, Marker]:
        return {
            each.basis: each.marker
            for key, each in self._open.items()
            if key != marker.key and each.question == question and time.monotonic() - each.since < _IDLE
        }
