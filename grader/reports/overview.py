"""What a class's standings add up to, gathered in one pass that keeps none of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import NamedTuple

from grader.gradebook.standing import Flag, Item, Need, Standing
from grader.results import Verdict

BINS = 10
FAILURES = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIMED_OUT)


class Row(NamedTuple):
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
class Group:
    """Students whose answers to one exercise went wrong in the same way."""

    exercise: str
    cause: str
    text: str  # the hint, or where there is none the judge's message
    rows: list[Row] = field(default_factory=list)


@dataclass
class Tally:
    """How the class did on one exercise or written answer."""

    name: str
    max_score: float
    written: bool
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    points: float = 0.0
    mistakes: dict[str, Group] = field(default_factory=dict)  # by cause
    unexplained: dict[str, Group] = field(default_factory=dict)  # by behaviour

    @property
    def judged(self) -> int:
        """Our faults and unmarked answers say nothing of what the class has learnt."""
        undecided = self.verdicts[Verdict.GRADER_ERROR] + self.verdicts[Verdict.NEEDS_MARKING]
        return self.verdicts.total() - undecided

    @property
    def pass_rate(self) -> float | None:
        return self.verdicts[Verdict.PASSED] / self.judged if self.judged else None

    @property
    def mean(self) -> float | None:
        return self.points / self.judged if self.judged else None

    @property
    def behaviours(self) -> list[Group]:
        return _largest_first(list(self.unexplained.values()))

    def add(self, item: Item, row: Row) -> None:
        verdict, result = item.verdict, item.result
        self.verdicts[verdict] += 1
        if verdict not in (Verdict.GRADER_ERROR, Verdict.NEEDS_MARKING):
            self.points += item.score or 0.0
        if self.written or verdict is Verdict.PASSED:
            return
        cause = result.cause
        if result.hint:
            groups, key, text = self.mistakes, cause or result.hint, result.hint
        elif result.behaviour == result.verdict:  # the message is the cause: a syntax error, a timeout
            groups, key, text = self.mistakes, result.message, result.message
            cause = verdict.replace("_", " ")
        elif verdict in FAILURES:
            groups, key, text = self.unexplained, result.behaviour or result.message, result.message
        else:
            return
        if key not in groups:
            groups[key] = Group(self.name, cause, text)
        groups[key].rows.append(row)


class Overview:
    def __init__(self, max_score: float) -> None:
        self.max_score = max_score
        self.rows: list[Row] = []
        self.scores: list[float] = []
        self.tallies: dict[str, Tally] = {}
        self.untimed: list[Row] = []  # there is a due time, but nothing says when these were handed in
        self._needs: defaultdict[Flag, list[tuple[Row, str]]] = defaultdict(list)

    def add(self, standing: Standing) -> None:
        lateness = standing.lateness
        lost_on = [
            item.name
            for item in standing.items
            if item.verdict is not Verdict.NEEDS_MARKING and item.score is not None
            if item.score < item.max_score
        ]
        row = Row(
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
            self._needs[flag].append((row, _cause(standing, flag)))
        for item in standing.items:
            if item.name not in self.tallies:
                self.tallies[item.name] = Tally(item.name, item.max_score, item.written)
            self.tallies[item.name].add(item, row)

    @property
    def needs(self) -> list[tuple[Flag, list[tuple[Row, str]]]]:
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
    def mistakes(self) -> list[Group]:
        return _largest_first([group for each in self.tallies.values() for group in each.mistakes.values()])

    @property
    def hardest(self) -> Tally | None:
        """The exercise that the fewest passed, unless everyone passed everything."""
        failed = [
            each for each in self.tallies.values() if not each.written and each.pass_rate not in (None, 1)
        ]
        return min(failed, key=lambda each: each.pass_rate or 0.0, default=None)


def _largest_first(groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.rows))


def _cause(standing: Standing, flag: Flag) -> str:
    if flag.need is Need.UNREADABLE:
        return ": ".join(filter(None, [standing.origin, standing.result.message]))
    if flag.need is Need.GRADER_ERROR:
        return standing.result.message
    if flag.need is Need.CONFLICT:
        return " against ".join(mark.by for mark in standing.markings[flag.item].marks)
    return ""
