"""Where a student stands: the judge's result, with marks, overrides and lateness applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from hashlib import sha256

from grader.intake.deadlines import Lateness
from grader.results import ExerciseResult, Result, Status, Verdict

TOTAL = ""  # the item that stands for the whole submission


class State(StrEnum):
    UNMARKED = "unmarked"
    MARKED = "marked"
    CHANGED = "changed"  # the answer is no longer the one that was marked
    CONFLICT = "conflict"  # two markers disagree


@dataclass(frozen=True)
class Mark:
    """What a person decided: a written answer's mark, or an override of the judge's score."""

    id: str
    points: float | None  # None takes an earlier mark back, or leaves only a comment
    by: str
    at: datetime
    basis: str = ""  # the fingerprint of the answer that the person saw
    ticks: tuple[int, ...] = ()  # positions in the question's rubric
    rubric: tuple[str, ...] = ()  # the wording of those items at the time
    comment: str = ""  # for the student
    reason: str = ""  # why a score was overridden

    def agrees(self, other: "Mark") -> bool:
        return (self.points, self.ticks, self.comment) == (other.points, other.ticks, other.comment)


@dataclass(frozen=True)
class Marking:
    """The marks on one item that nobody has replaced. The first is in force."""

    basis: str  # the fingerprint of the answer as it is now
    marks: tuple[Mark, ...] = ()

    @property
    def mark(self) -> Mark | None:
        return self.marks[0] if self.marks else None

    @property
    def points(self) -> float | None:
        return self.marks[0].points if self.marks else None

    @property
    def conflicts(self) -> tuple[Mark, ...]:
        """Marks made without sight of the one in force, which say something else."""
        return tuple(rival for rival in self.marks[1:] if not rival.agrees(self.marks[0]))

    @property
    def state(self) -> State:
        if self.conflicts:
            return State.CONFLICT
        if self.points is None:
            return State.UNMARKED
        return State.MARKED if any(mark.basis == self.basis for mark in self.marks) else State.CHANGED

    @property
    def version(self) -> str:
        """Names all that a marker now sees. A new mark hands it back, and replaces no more than that."""
        return ".".join([self.basis, *(mark.id for mark in self.marks)])


@dataclass(frozen=True)
class Item:
    """An exercise or a written answer."""

    result: ExerciseResult
    marking: Marking

    @property
    def name(self) -> str:
        return self.result.name

    @property
    def max_score(self) -> float:
        return self.result.max_score

    @property
    def written(self) -> bool:
        return self.result.answer is not None

    @property
    def score(self) -> float | None:
        return self.result.score if self.marking.points is None else self.marking.points

    @property
    def overridden(self) -> bool:
        return not self.written and self.marking.points is not None

    @property
    def comment(self) -> str:
        return self.marking.marks[0].comment if self.marking.marks else ""

    @property
    def verdict(self) -> Verdict:
        """The judge's, but for a marked written answer: `passed` with full marks, else `wrong`."""
        points = self.marking.points
        if not self.written or points is None:
            return self.result.verdict
        if self.marking.state is State.CHANGED:
            return Verdict.NEEDS_MARKING
        if points >= self.max_score:
            return Verdict.PASSED
        return Verdict.WRONG if points or self.result.answer else self.result.verdict


class Need(StrEnum):
    """Why a score is not final."""

    PENDING = "pending"
    UNREADABLE = "unreadable"
    GRADER_ERROR = "grader_error"
    CONFLICT = "conflict"
    CHANGED = "changed"
    UNMARKED = "unmarked"

    @property
    def words(self) -> str:
        return {
            Need.PENDING: "not graded yet",
            Need.UNREADABLE: "unreadable",
            Need.GRADER_ERROR: "grader's fault",
            Need.CONFLICT: "markers disagree",
            Need.CHANGED: "changed since it was marked",
            Need.UNMARKED: "needs marking",
        }[self]


@dataclass(frozen=True)
class Flag:
    need: Need
    item: str = TOTAL

    def __str__(self) -> str:
        return f"{self.item}: {self.need.words}" if self.item else self.need.words


@dataclass(frozen=True)
class Standing:
    """Every page and export renders this."""

    result: Result
    items: tuple[Item, ...]
    total: Marking  # an override of the whole score, which is final: no late penalty comes off it
    name: str = ""
    lms: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)
    origin: str = ""
    submitted: datetime | None = None  # as the download gave it; `lateness` has it in the course's zone
    notes: tuple[str, ...] = ()  # for the instructor; the student's are in `result.notes`
    lateness: Lateness | None = None  # None where the topic has no due time
    report: str = ""  # the file's name in reports/
    pending: bool = False  # the submission or the topic is newer than the result

    @classmethod
    def of(
        cls, result: Result, marks: Mapping[str, tuple[Mark, ...]] | None = None, work: str = ""
    ) -> "Standing":
        """`result` under `marks`, which are by item. `work` is the digest of the files that were graded."""
        marks = marks or {}
        items = tuple(
            Item(exercise, Marking(_basis(exercise, work), marks.get(exercise.name, ())))
            for exercise in result.exercises
        )
        return cls(result, items, Marking(_fingerprint(work, result.score), marks.get(TOTAL, ())))

    @property
    def student(self) -> str:
        return self.result.student

    @property
    def status(self) -> Status:
        return self.result.status

    @property
    def max_score(self) -> float:
        return self.result.max_score

    @property
    def earned(self) -> float | None:
        """The sum of the items, before lateness."""
        scores = [item.score for item in self.items]
        if self.status is Status.UNREADABLE or None in scores:
            return None
        return round(sum(score or 0.0 for score in scores), 6)

    @property
    def score(self) -> float | None:
        """The grade. None, never a zero that looks earned, where there is nothing to go on."""
        if self.total.points is not None:
            return self.total.points
        earned = self.earned
        return earned if earned is None or self.lateness is None else self.lateness.apply(earned)

    @property
    def penalty(self) -> float:
        """The points that lateness cost."""
        if self.lateness is None or self.total.points is not None:
            return 0.0
        return round((self.earned or 0.0) - (self.score or 0.0), 6)

    @property
    def markings(self) -> dict[str, Marking]:
        return {**{item.name: item.marking for item in self.items}, TOTAL: self.total}

    @property
    def flags(self) -> tuple[Flag, ...]:
        """What a person must see to before the score is final."""
        if self.pending:
            return (Flag(Need.PENDING),)
        if self.total.points is not None:
            return _doubts(TOTAL, self.total)
        flags = [*_doubts(TOTAL, self.total)]
        if self.status is Status.UNREADABLE:
            flags.append(Flag(Need.UNREADABLE))
        for item in self.items:
            flags += _doubts(item.name, item.marking)
            if item.score is None:
                flags.append(Flag(Need.GRADER_ERROR, item.name))
            elif item.result.verdict is Verdict.NEEDS_MARKING and item.marking.state is State.UNMARKED:
                flags.append(Flag(Need.UNMARKED, item.name))
        return tuple(flags)


def _doubts(item: str, marking: Marking) -> tuple[Flag, ...]:
    state = marking.state
    return (Flag(Need(state.value), item),) if state in (State.CONFLICT, State.CHANGED) else ()


def _basis(exercise: ExerciseResult, work: str) -> str:
    """What a mark rests on. Rewrapping a written answer does not change it; the judge's new score does."""
    if exercise.answer is not None:
        # With no text to go on, the marker looks in the notebook, so any change to that may matter.
        unseen = work if exercise.verdict is Verdict.NEEDS_MARKING else ""
        return _fingerprint(" ".join(exercise.answer.split()) or unseen, exercise.max_score)
    return _fingerprint(exercise.code or work, exercise.score, exercise.max_score)


def _fingerprint(text: str, *points: float | None) -> str:
    amounts = [None if amount is None else float(amount) for amount in points]
    return sha256(f"{amounts}{text}".encode("utf-8", "replace")).hexdigest()[:16]
