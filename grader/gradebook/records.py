"""What the gradebook keeps besides results and marks. Stored as JSON, so the names are part of its format."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.course.questions import Question, RubricItem
from grader.gradebook.filenames import system_name
from grader.gradebook.standing import State


@dataclass(frozen=True)
class GradingSetup:
    """All that a result depends on, besides the submission."""

    digest: str  # of the topic's files
    seed: int
    lang: str
    version: str  # of Gradewell

    def since(self, earlier: "GradingSetup") -> list[str]:
        """What has changed, in words."""
        changes = {
            "the topic changed": self.digest != earlier.digest,
            "a new seed": self.seed != earlier.seed,
            "a new language": self.lang != earlier.lang,
            f"Gradewell {self.version}": self.version != earlier.version,
        }
        return [change for change, happened in changes.items() if happened]


class Part(Struct, frozen=True):
    name: str
    points: float


@dataclass(frozen=True)
class Assignment:
    """The topic as it was graded: enough for marking and export to work without the course."""

    topic: str
    title: str
    course: str
    edition: GradingSetup
    exercises: tuple[Part, ...]
    questions: tuple[Question, ...]
    secret: str  # random, where the seed may have been chosen; anonymous marking derives aliases from it

    @property
    def seed(self) -> int:
        return self.edition.seed

    @property
    def lang(self) -> str:
        return self.edition.lang

    @property
    def templates(self) -> Path:
        return Path(system_name(self.course), "templates")

    @property
    def columns(self) -> tuple[Part, ...]:
        return (*self.exercises, *(Part(question.name, question.points) for question in self.questions))

    @property
    def rubrics(self) -> dict[str, tuple[RubricItem, ...]]:
        return {question.name: question.rubric for question in self.questions}

    @property
    def max_score(self) -> float:
        return round(float(sum(part.points for part in self.columns)), 6)


class Attendance(Struct, frozen=True):
    """How those who handed in compare with the roster."""

    missing: tuple[str, ...] = ()  # on the roster, and handed in nothing
    unlisted: tuple[str, ...] = ()  # handed in, and not on the roster
    problems: tuple[str, ...] = ()  # one sentence for each student who fits several rows


class KeptFile(Struct, frozen=True):
    """A roster or a file of extensions, as it was given."""

    name: str
    content: bytes
    after_attempt: int  # the last attempt that had been received by then


class ItemScore(NamedTuple):
    """One student's score for one item, and how far its marking has got."""

    student: str
    name: str
    blank: bool
    state: State
    score: float | None
    basis: str  # the same for equal answers
    obstacle: str  # why an exercise has no score


class Change(NamedTuple):
    item: str
    old: float | None
    new: float | None
    by: str
    at: datetime
    why: str
