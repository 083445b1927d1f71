"""One student's total, from their score in each topic. Nothing here reads a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean

from grader.gradebook.standing import Standing
from grader.intake.deadlines import Extension, Policy, lateness
from grader.term.policy import Group

LOW = 60  # percent
SLIDE = 20  # percentage points


class TopicStatus(StrEnum):
    FINAL = "final"
    MISSING = "missing"  # counts as 0
    OPEN = "open"  # not final, so there is no total
    UPCOMING = "upcoming"  # not due yet, and does not count
    EXCUSED = "excused"


@dataclass(frozen=True)
class TopicScore:
    topic: str
    progress: TopicStatus
    score: float | None = None
    max_score: float = 0.0
    reason: str = ""  # why it is open
    days_late: int = 0
    free_days: int = 0  # of those, how many the term's late days paid for
    report: str = ""  # the file's name in the topic's reports/
    dropped: bool = False

    @property
    def percent(self) -> float | None:
        return 100 * self.score / self.max_score if self.score is not None and self.max_score else None


@dataclass(frozen=True)
class StudentTotal:
    student: str
    name: str
    scores: tuple[TopicScore, ...]  # in the term's order
    total: float | None  # percent
    unsettled: tuple[str, ...]  # why there is no total

    @property
    def free_days(self) -> int:
        return sum(one.free_days for one in self.scores)

    @property
    def concerns(self) -> list[str]:
        """Why this student seems to be falling behind, if they do."""
        counted = [one for one in self.scores if one.percent is not None]
        percents = [one.percent or 0.0 for one in counted]
        concerns = []
        if missed := [one.topic for one in counted[-2:] if one.progress is TopicStatus.MISSING]:
            concerns.append(f"handed in nothing for {' and '.join(missed)}")
        elif len(percents) > 2 and (before := fmean(percents[:-2])) - (now := fmean(percents[-2:])) >= SLIDE:
            concerns.append(f"down from {before:.0f}% to {now:.0f}% in the last two topics")
        if self.total is not None and self.total < LOW:
            concerns.append(f"total under {LOW}%")
        elif self.total is None and percents and fmean(percents) < LOW:
            concerns.append(f"under {LOW}% so far")
        return concerns


class LateDays:
    """One student's free days. Ask for their scores in the order in which the topics fall due."""

    def __init__(self, days: int, groups: Mapping[str, Group]) -> None:
        self._left = days
        self._counted = {topic for group in groups.values() if group.weight for topic in group.topics}

    def score(self, topic: str, standing: Standing, policy: Policy | None) -> TopicScore:
        """The score for work that was handed in, with as many days spent as its lateness needs."""
        late, score, spent = standing.lateness, standing.score, 0
        if policy and late and late.percent and standing.total.points is None and topic in self._counted:
            spent = min(late.days, self._left)
            self._left -= spent
            if spent and standing.earned is not None:
                extension = Extension(late.due, hours=24 * spent)
                score = lateness(policy, late.submitted, extension).apply(standing.earned)
        reason, days = "; ".join(map(str, standing.flags)), late.days if late else 0
        status, score = (TopicStatus.OPEN, None) if reason else (TopicStatus.FINAL, score)
        return TopicScore(topic, status, score, standing.max_score, reason, days, spent, standing.report)


def add_up(
    student: str, name: str, scores: Sequence[TopicScore], groups: Mapping[str, Group], doubt: str = ""
) -> StudentTotal:
    """A group's mark is the mean of its topics' percentages. A group with nothing due yet has no weight."""
    unsettled = [doubt] if doubt else []
    dropped: set[str] = set()
    marks, weights = [], []
    for group in groups.values():
        own = [one for one in scores if one.topic in group.topics and group.weight]
        waiting = [f"{one.topic}: {one.reason}" for one in own if one.progress is TopicStatus.OPEN]
        unsettled += waiting
        ranked = sorted((one.percent, one.topic) for one in own if one.percent is not None)
        if ranked and not waiting:
            drop = min(group.drop_lowest, len(ranked) - 1)
            dropped.update(topic for _percent, topic in ranked[:drop])
            marks.append(fmean(percent for percent, _topic in ranked[drop:]))
            weights.append(group.weight)
    total = round(fmean(marks, weights), 6) if marks and not unsettled else None
    marked = tuple(replace(one, dropped=one.topic in dropped) for one in scores)
    return StudentTotal(student, name, marked, total, tuple(unsettled))
