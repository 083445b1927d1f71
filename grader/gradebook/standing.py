"""Where a student stands: the judge's result, with marks, overrides and lateness applied."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
from typing import Any

from msgspec import Struct

from grader.course.questions import RubricItem
from grader.intake.deadlines import Lateness
from grader.intake.submission import Student
from grader.results import ExerciseResult, Place, Result, Status, Verdict

TOTAL = ""  # the item that stands for the whole submission
LINE = "(line)"  # the item under which comments on lines of code are kept
OLD_RUBRIC = "rubric"  # the basis of a mark that cannot follow a change of the rubric


class State(StrEnum):
    UNMARKED = "unmarked"
    MARKED = "marked"
    CHANGED = "changed"  # the answer or the rubric is no longer the one that was marked
    CONFLICT = "conflict"  # two markers disagree


class Excerpt(Struct, frozen=True):
    """Lines of a student's code as a marker saw them."""

    file: str  # "" for the file that was graded
    cell: int | None  # counted from 1 over all cells; None in a script
    first: int  # the number of the first of `lines`
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Mark:
    """What a person decided: a written answer's mark, an override of a score, or a comment on a line."""

    id: str
    points: float | None  # None takes an earlier mark back, or leaves only a comment
    by: str
    at: datetime
    basis: str = ""  # the fingerprint of the answer that the person saw
    ticks: tuple[int, ...] = ()  # positions in the question's rubric
    rubric: tuple[str, ...] = ()  # the wording of those items at the time
    comment: str = ""  # for the student
    reason: str = ""  # why a score was overridden
    whole_rubric: tuple[RubricItem, ...] = ()  # as the marker saw it, so that ticks can follow a change
    group: str = ""  # shared by the marks that one save gave to equal answers
    place: Place | None = None  # the line that a comment is on
    excerpt: Excerpt | None = None  # that line among its neighbours

    @property
    def rubric_changed(self) -> bool:
        return self.basis == OLD_RUBRIC


class Marking(Struct, frozen=True):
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
        """Marks made without sight of the one in force, which give other points."""
        return tuple(rival for rival in self.marks[1:] if rival.points != self.points)

    @property
    def comment(self) -> str:
        """The comment in force, and those of markers who gave the same points without seeing it."""
        agreeing = (mark.comment for mark in self.marks if mark.points == self.points)
        return "\n".join(filter(None, dict.fromkeys(agreeing)))

    @property
    def state(self) -> State:
        if len(self.marks) > 1 and self.conflicts:
            return State.CONFLICT
        if self.points is None:
            return State.UNMARKED
        return State.MARKED if any(mark.basis == self.basis for mark in self.marks) else State.CHANGED

    @property
    def version(self) -> str:
        """Names all that a marker now sees. A new mark hands it back, and replaces no more than that."""
        return ".".join([self.basis, *(mark.id for mark in self.marks)])


class Item(Struct, frozen=True):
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
    def text(self) -> str:
        """The written answer, or the code of an exercise that failed."""
        return self.result.answer or self.result.code

    @property
    def overridden(self) -> bool:
        return not self.written and self.marking.points is not None

    @property
    def comment(self) -> str:
        return self.marking.comment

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
    HELD = "held"
    CONFLICT = "conflict"
    CHANGED = "changed"
    UNMARKED = "unmarked"


_WORDS = {
    Need.PENDING: "not graded yet",
    Need.UNREADABLE: "unreadable",
    Need.GRADER_ERROR: "grader's fault",
    Need.HELD: "held back",
    Need.CONFLICT: "markers disagree",
    Need.CHANGED: "changed since it was marked",
    Need.UNMARKED: "needs marking",
}


class Flag(Struct, frozen=True):
    need: Need
    item: str = TOTAL
    reason: str = ""  # why it is held

    def __str__(self) -> str:
        return f"{self.item}: {_WORDS[self.need]}" if self.item else self.reason or _WORDS[self.need]


@dataclass(frozen=True, kw_only=True)
class Standing(Student):
    """Every page and export renders this. Its `notes` are for staff; the student's are in `result.notes`."""

    result: Result
    items: tuple[Item, ...]
    total: Marking  # an override of the whole score, which is final: no late penalty comes off it
    lateness: Lateness | None = None  # None where the topic has no due time
    report: str = ""  # the file's name in reports/
    pending: bool = False  # the submission or the topic is newer than the result
    hold: str = ""  # why the score waits for a person, such as that the work is a draft
    line_comments: tuple[Mark, ...] = ()

    @classmethod
    def of(
        cls,
        result: Result,
        marks: Mapping[str, tuple[Mark, ...]] | None = None,
        work: str = "",
        images: Mapping[str, str] | None = None,
        **details: Any,
    ) -> "Standing":
        """`result` under `marks`, which are by item. `details` are the other fields.

        `work` is the digest of the files that were graded, and `images` that of each answer's images.
        """
        marks, images = marks or {}, images or {}
        items = tuple(
            Item(each, Marking(_basis(each, work, images.get(each.name, "")), marks.get(each.name, ())))
            for each in result.exercises
        )
        total = Marking(_fingerprint(work, result.score), marks.get(TOTAL, ()))
        comments = tuple(mark for mark in marks.get(LINE, ()) if mark.comment)
        details["student"] = result.student
        return cls(result=result, items=items, total=total, line_comments=comments, **details)

    @property
    def status(self) -> Status:
        return self.result.status

    @property
    def max_score(self) -> float:
        return self.result.max_score

    @cached_property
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
    def scores(self) -> dict[str, float | None]:
        return {**{item.name: item.score for item in self.items}, TOTAL: self.score}

    @property
    def obstacles(self) -> dict[str, str]:
        """The cause for each exercise that has no score. It reads the same for all whom it stopped."""
        cause = self.result.message or "The grader failed."
        unscored = [item for item in self.items if item.score is None and self.total.points is None]
        return {item.name: item.result.obstacle or cause for item in unscored}

    @property
    def commented_code(self) -> list[tuple[Excerpt, dict[int, list[Mark]]]]:
        """Each excerpt that markers commented on, in order, with its comments by line number."""
        found: dict[Excerpt, dict[int, list[Mark]]] = {}
        for mark in self.line_comments:
            if mark.excerpt and mark.place:
                found.setdefault(mark.excerpt, {}).setdefault(mark.place.line, []).append(mark)
        return sorted(found.items(), key=lambda pair: (pair[0].file, pair[0].cell or 0, pair[0].first))

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        """What a person must see to before the score is final."""
        if self.pending:
            return (Flag(Need.PENDING),)
        if self.total.points is not None:
            return _doubts(TOTAL, self.total)
        flags = [*_doubts(TOTAL, self.total)]
        if self.status is Status.UNREADABLE:
            flags.append(Flag(Need.UNREADABLE))
        if self.hold:
            flags.append(Flag(Need.HELD, reason=self.hold))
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


def _basis(exercise: ExerciseResult, work: str, images: str) -> str:
    """A fingerprint of what is marked. Rewrapping a written answer keeps it; a new score changes it."""
    if exercise.answer is not None:
        # With no text to go on, the marker looks in the notebook, so any change to that may matter.
        unseen = work if exercise.verdict is Verdict.NEEDS_MARKING else ""
        return _fingerprint((" ".join(exercise.answer.split()) or unseen) + images, exercise.max_score)
    return _fingerprint(exercise.code or work, exercise.score, exercise.max_score)


def _fingerprint(text: str, *points: float | None) -> str:
    amounts = [None if amount is None else float(amount) for amount in points]
    return sha256(f"{amounts}{text}".encode("utf-8", "replace")).hexdigest()[:16]
