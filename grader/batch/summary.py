"""What a grading run did, and what it leaves for a person."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean

from grader.gradebook.attempts import Receipt
from grader.gradebook.book import Gradebook
from grader.gradebook.history import take_moves
from grader.gradebook.standing import Flag, Need, Standing
from grader.reports.publish import CLASS_PAGE, GRADES, REPORTS, publish
from grader.reports.templating import points
from grader.text import printable

_NAMED = 10  # students named on one line; the class page has them all
_LINES = 100  # of causes
_FAULTS = (Need.UNREADABLE, Need.GRADER_ERROR)


class Summary:
    """Covers the whole class in `out`, earlier runs included. `str()` gives it as the command prints it."""

    def __init__(self, book: Gradebook, receipts: Mapping[str, Receipt], graded: int, notes: Sequence[str]):
        """Making one brings the files in `out` up to date, in the same pass over the class."""
        assignment = book.assignment
        self.topic, self.seed, self.max_score = assignment.topic, assignment.seed, assignment.max_score
        self.out, self.attendance = book.folder, book.attendance
        self.graded = graded  # by this run
        self.scores: dict[str, float | None] = {}
        self.flagged: dict[Flag, list[str]] = {}  # the students whose scores are not final, by the reason
        self._unreadable: dict[str, str] = {}
        self._obstacles: dict[str, list[tuple[str, str]]] = defaultdict(list)  # students and exercises
        self._remarks: dict[str, list[str]] = defaultdict(list)
        publish(book, lambda standing: self._add(standing, receipts.get(standing.student)))
        self.moves = take_moves(book)
        self.notes = (*(text.format(_some(students)) for text, students in self._remarks.items()), *notes)

    def _add(self, standing: Standing, receipt: Receipt | None) -> None:
        student = standing.student
        self.scores[student] = standing.score
        for flag in standing.flags:
            self.flagged.setdefault(flag, []).append(student)
            if flag.need is Need.UNREADABLE:
                self._unreadable[f"{student} is unreadable"] = standing.result.message
            elif flag.need is Need.GRADER_ERROR:
                self._obstacles[standing.obstacles[flag.item]].append((student, flag.item))
        for remark in _remarks(standing, receipt):
            self._remarks[remark].append(student)

    @property
    def faults(self) -> dict[str, str]:
        """The causes behind graders' faults and unreadable files."""
        causes = defaultdict(list)
        for cause, stopped in self._obstacles.items():
            students, exercises = (list(dict.fromkeys(column)) for column in zip(*stopped, strict=True))
            causes[f"{_some(students)} could not be graded"].append(f"{cause} ({_some(exercises)})")
        return {subject: "; ".join(texts) for subject, texts in causes.items()} | self._unreadable

    @property
    def students(self) -> int:
        return len(self.scores)

    @property
    def unchanged(self) -> int:
        return self.students - self.graded

    @property
    def mean(self) -> float | None:
        scores = [score for score in self.scores.values() if score is not None]
        return fmean(scores) if scores else None

    @property
    def status(self) -> int:
        """The command's exit status: 1 while an unreadable file or a grader's fault leaves a score open."""
        return int(any(flag.need in _FAULTS for flag in self.flagged))

    def standings(self) -> Iterator[Standing]:
        """Each student's full result as the gradebook now has it, in order."""
        with Gradebook(self.out, readonly=True) as book:
            yield from book.standings()

    def __str__(self) -> str:
        heading = (
            f"{self.topic}: {self.students:,} student{'' if self.students == 1 else 's'}, "
            f"{self.graded:,} graded now, {self.unchanged:,} unchanged. "
            f"Mean {points(self.mean)} of {points(self.max_score)}."
        )
        moves = [f"{one.student}: {_score(one.old)} -> {_score(one.new)} ({one.why})" for one in self.moves]
        written = {"class page": CLASS_PAGE, "grades": GRADES, "reports": REPORTS}
        sections = {
            "Scores that moved:": moves,
            "Needs a person:": list(self._attention()),
            "Notes:": list(self.notes),
            "Written:": [f"{what:12}{self.out / name}" for what, name in written.items()],
        }
        blocks = [[heading], *([title, *lines] for title, lines in sections.items() if lines)]
        return "\n\n".join("\n  ".join(map(printable, block)) for block in blocks)

    def _attention(self) -> Iterator[str]:
        for subject, cause in islice(self.faults.items(), _LINES):
            yield f"{subject}: {' '.join(cause.split())}"
        if len(self.faults) > _LINES:
            yield f"and {len(self.faults) - _LINES:,} more like these"
        for flag, students in self.flagged.items():
            if flag.need not in _FAULTS:
                yield f"{flag} ({_some(students)})"
        if self.attendance:
            if self.attendance.missing:
                yield f"handed in nothing: {_some(self.attendance.missing, '; ')}"
            if self.attendance.unlisted:
                yield f"not on the roster: {_some(self.attendance.unlisted)}"
            yield from self.attendance.problems
        review = f"grader review {shlex.quote(str(self.out))}"
        if any(flag.need is Need.GRADER_ERROR for flag in self.flagged):
            yield f"Remove each cause and grade again, or score all whom it stopped at once in: {review}"
        if any(flag.need not in _FAULTS for flag in self.flagged):
            yield f"To mark, run: {review}"


def _score(score: float | None) -> str:
    return "no score" if score is None else points(score)


def _some(names: Sequence[str], separator: str = ", ") -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return separator.join(names[:_NAMED]) + more


def _remarks(standing: Standing, receipt: Receipt | None) -> Iterator[str]:
    """The notes that apply to this student, each with {} where the students' names go."""
    if receipt is Receipt.SUPERSEDED:
        yield "A later submission was here already, and still counts, for {}."
    if receipt is Receipt.DISPLACES:
        yield (
            "A new file has replaced the earlier one for {}. "
            "If it is someone else's, rename it, and give both files as PATHs."
        )
    if standing.lateness and standing.lateness.days:
        yield "Late: {}."
    if standing.lateness and standing.lateness.submitted is None:
        yield (
            "No time of submission is known, so no late penalty was taken, for {}. "
            "Give --roster a file with a Submitted column, or Moodle's grading worksheet."
        )
        if standing.ids.get("late"):
            yield "Late by an unknown time, says the LMS: {}."
