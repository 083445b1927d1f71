"""What a class's standings add up to, gathered in one pass that keeps none of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import NamedTuple

from grader.gradebook.standing import Flag, Item, Need, Standing
from grader.reports.repairs import RepairGroups
from grader.results import Verdict

BINS = 10
FAILURES = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIMED_OUT)


class StudentRow(NamedTuple):
    """A student's line on the class page."""

    student: str
    name: str
    report: str
    score: float | None
    lost_on: str  # the items that fell short
    flags: tuple[Flag, ...]
    days_late: int
    notes: tuple[str, ...]


@dataclass
class MistakeGroup:
    """Students whose answers to one exercise went wrong in the same way."""

    exercise: str
    cause: str
    text: str  # the hint, or where there is none the judge's message
    rows: list[StudentRow] = field(default_factory=list)


@dataclass
class ObstacleGroup:
    """The exercises and the students that one cause has left without a score."""

    exercises: dict[str, None] = field(default_factory=dict)  # a set that keeps its order
    rows: dict[str, StudentRow] = field(default_factory=dict)


@dataclass
class Tally:
    """How the class did on one exercise or written answer."""

    name: str
    max_score: float
    written: bool
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    points: float = 0.0
    mistakes: dict[str, MistakeGroup] = field(default_factory=dict)  # by cause
    unexplained: dict[str, MistakeGroup] = field(default_factory=dict)  # by behaviour
    repairs: RepairGroups = field(default_factory=RepairGroups)

    @property
    def judged(self) -> int:
        """How many answers the rates rest on. Those that we could not grade are left out.

        While any waits for a marker there is no rate, since it would be mostly that of the blank ones.
        """
        if self.verdicts[Verdict.NEEDS_MARKING]:
            return 0
        return self.verdicts.total() - self.verdicts[Verdict.GRADER_ERROR]

    @property
    def pass_rate(self) -> float | None:
        return self.verdicts[Verdict.PASSED] / self.judged if self.judged else None

    @property
    def mean(self) -> float | None:
        return self.points / self.judged if self.judged else None

    @property
    def behaviours(self) -> list[MistakeGroup]:
        return _largest_first(self.unexplained.values())

    def add(self, item: Item, row: StudentRow) -> None:
        verdict, result = item.verdict, item.result
        self.verdicts[verdict] += 1
        if verdict not in (Verdict.GRADER_ERROR, Verdict.NEEDS_MARKING):
            self.points += item.score or 0.0
        if self.written or verdict is Verdict.PASSED:
            return
        cause = result.cause
        self.repairs.add(result)
        if result.hint:
            groups, key, text = self.mistakes, cause or result.hint, result.hint
        elif result.behaviour == result.verdict:  # the message is the cause: a syntax error, a timeout
            groups, key, text = self.mistakes, result.message, result.message
            cause = verdict.replace("_", " ")
        elif verdict in FAILURES and not result.repair:
            groups, key, text = self.unexplained, result.behaviour or result.message, result.message
        else:
            return
        groups.setdefault(key, MistakeGroup(self.name, cause, text)).rows.append(row)


class Overview:
    def __init__(self, max_score: float, standings: Iterable[Standing]) -> None:
        self.max_score = max_score
        self.rows: list[StudentRow] = []
        self.scores: list[float] = []
        self.tallies: dict[str, Tally] = {}
        self.untimed: list[StudentRow] = []  # there is a due time, but nothing says when these were handed in
        self.obstacles: dict[str, ObstacleGroup] = defaultdict(ObstacleGroup)  # by cause
        self._needs: defaultdict[Flag, list[tuple[StudentRow, str]]] = defaultdict(list)
        for standing in standings:
            self._add(standing)

    def _add(self, standing: Standing) -> None:
        lateness = standing.lateness
        lost_on = [
            item.name
            for item in standing.items
            if item.verdict is not Verdict.NEEDS_MARKING and item.score is not None
            if item.score < item.max_score
        ]
        row = StudentRow(
            standing.student,
            standing.name or standing.student,
            standing.report,
            standing.score,
            ", ".join(lost_on),
            standing.flags,
            lateness.days if lateness else 0,
            standing.notes,
        )
        self.rows.append(row)
        if row.score is not None:
            self.scores.append(row.score)
        if lateness and lateness.submitted is None:
            self.untimed.append(row)
        for flag in row.flags:
            if flag.need is Need.GRADER_ERROR:
                obstacle = self.obstacles[standing.obstacles[flag.item]]
                obstacle.exercises[flag.item] = None
                obstacle.rows[row.student] = row
            else:
                self._needs[flag].append((row, _cause(standing, flag)))
        for item in standing.items:
            if item.name not in self.tallies:
                self.tallies[item.name] = Tally(item.name, item.max_score, item.written)
            self.tallies[item.name].add(item, row)

    @property
    def needs(self) -> list[tuple[Flag, list[tuple[StudentRow, str]]]]:
        """Each flag with its students and their causes, the gravest first."""
        return sorted(self._needs.items(), key=lambda need: list(Need).index(need[0].need))

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def median(self) -> float | None:
        return median(self.scores) if self.scores else None

    @property
    def histogram(self) -> list[int]:
        """How many scores fall in each tenth of the maximum. Full marks count in the last."""
        bins = Counter(
            min(int(round(BINS * score / (self.max_score or 1), 6)), BINS - 1) for score in self.scores
        )
        return [bins[tenth] for tenth in range(BINS)]

    @property
    def mistakes(self) -> list[MistakeGroup]:
        return _largest_first(group for each in self.tallies.values() for group in each.mistakes.values())

    @property
    def hardest(self) -> Tally | None:
        """The exercise that the fewest passed, unless everyone passed everything."""
        failed = [
            each for each in self.tallies.values() if not each.written and each.pass_rate not in (None, 1)
        ]
        return min(failed, key=lambda each: each.pass_rate or 0.0, default=None)


def _largest_first(groups: Iterable[MistakeGroup]) -> list[MistakeGroup]:
    return sorted(groups, key=lambda group: -len(group.rows))


def _cause(standing: Standing, flag: Flag) -> str:
    if flag.need is Need.UNREADABLE:
        return ": ".join(filter(None, [standing.origin, standing.result.message]))
    if flag.need is Need.CONFLICT:
        return " against ".join(mark.by for mark in standing.markings[flag.item].marks)
    return flag.reason
