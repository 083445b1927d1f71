"""Send final grades and reports to the LMS that they were pulled from: plan, ask, send, and read back."""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from grader.errors import GradewellError, nearest
from grader.gradebook.book import Gradebook
from grader.gradebook.database import exclusively
from grader.gradebook.standing import Standing
from grader.intake.matching import match
from grader.intake.pulled import PULLED, Learner, Pull
from grader.reports import publish
from grader.reports.templating import points
from grader.sync.address import connect
from grader.sync.service import LmsRecord, Refused, Service, report_name
from grader.text import printable


class _Sent(Struct, frozen=True):
    """Kept in the gradebook for each student: the grades in the LMS that are our own doing."""

    submitted: datetime | None  # the attempt that they are for
    grades: tuple[float | None, ...]  # the old one and the new one, until the new one has been read back


class Update(Struct, frozen=True):
    learner: Learner
    before: LmsRecord
    grade: float
    report: Path | None = None  # None for someone who handed in nothing
    report_name: str = ""  # in the LMS

    def is_done(self, record: LmsRecord) -> bool:
        return _same(record.grade, self.grade) and (not self.report or record.report == self.report_name)

    def __str__(self) -> str:
        old = "no grade" if self.before.grade is None else points(self.before.grade)
        grade = f"{old} stays" if _same(self.before.grade, self.grade) else f"{old} -> {points(self.grade)}"
        new_report = self.report and self.before.report != self.report_name
        return f"{self.learner.student}: {grade}{', with a new report' if new_report else ''}"


def _same(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < 0.005


class Plan:
    """What a push would send, and whom it leaves out. Making one changes nothing."""

    def __init__(
        self, book: Gradebook, pull: Pull, service: Service, zero_missing: bool, overwrite: Collection[str]
    ) -> None:
        if service.maximum <= 0:
            raise GradewellError(f"{service.title} has no maximum in points. Give it one in the LMS.")
        self._book, self._overwrite, ours = book, overwrite, book.assignment.max_score
        self._heading, self._cautions = f"{service.title} at {pull.url}", service.cautions()
        self._factor = service.maximum / ours if ours else 1.0
        if self._factor != 1:
            self._cautions.append(f"Scores out of {points(ours)} are scaled to {points(service.maximum)}.")
        self._records = service.records()
        self.updates: list[Update] = []
        self.left_out: list[str] = []
        self._unchanged = 0
        self._divide(self._candidates(pull, zero_missing))

    def __str__(self) -> str:
        lines = [f"{self._heading}: {len(self.updates)} to send, {self._unchanged} already there."]
        for title, entries in [("To send:", list(map(str, self.updates))), ("Left out:", self.left_out)]:
            lines += ["", title, *(f"  {entry}" for entry in entries)] if entries else []
        return "\n".join(map(printable, [*lines, "", *self._cautions] if self.updates else lines))

    def _candidates(self, pull: Pull, zero_missing: bool) -> list[Update]:
        matching, updates = match(self._book.people(), pull.roster()), []
        doubts = matching.reasons_against_zero()
        self.left_out += matching.ambiguous.values()
        self.left_out += [f"{student}: not in the LMS's class." for student in matching.unlisted]
        for who, row in matching.everyone():
            learner = pull.learners[row.line]
            standing = self._book.standing(who) if isinstance(who, str) else None
            record = self._records.get(learner.user)
            if record is None:
                update: Update | str = "has left the class"
            elif standing:
                update = "; ".join(map(str, standing.flags)) or self._update(learner, record, standing)
            elif not zero_missing or (record.due and record.due > datetime.now(UTC)):
                update = "handed in nothing"
            elif row in doubts:
                update = f"no zero, as {doubts[row]}"
            else:
                update = self._update(learner, record, None)
            if isinstance(update, str):
                self.left_out.append(f"{learner.student}: {update}.")
            else:
                updates.append(update)
        return updates

    def _update(self, learner: Learner, record: LmsRecord, standing: Standing | None) -> Update | str:
        """The update, or why there is none."""
        if record.obstacle:
            return record.obstacle
        if record.submitted != learner.submitted:
            return "has handed in since the pull. Pull and grade again"
        if standing is None:
            if record.grade:
                return f"handed in nothing, and keeps the {points(record.grade)} already there"
            update = Update(learner, record, 0.0)
        elif standing.penalty and record.due != learner.due:
            return "has another due time since the pull. Pull and grade again"
        elif standing.penalty and record.deducts_lateness:
            return "the LMS would take a second late penalty. Switch off its policy, or ours"
        else:
            report = publish.report_path(self._book, standing)
            grade = round((standing.score or 0.0) * self._factor, 2)
            update = Update(learner, record, grade, report, report_name(report.read_bytes()))
        sent = self._book.recall(f"pushed:{learner.user}", _Sent)
        expected = sent.grades if sent and sent.submitted == learner.submitted else (learner.grade,)
        is_expected = any(_same(record.grade, one) for one in (*expected, update.grade))
        if is_expected or learner.student in self._overwrite:
            return update
        return (
            f"someone has changed the grade in the LMS to {points(record.grade)}, which stays "
            f"(ours is {points(update.grade)}; see --overwrite)"
        )

    def _divide(self, candidates: list[Update]) -> None:
        """Leave out what is there already, and a grade that would reach others whom it is not for."""
        grades = {update.learner.user: update.grade for update in candidates}
        teams = defaultdict(set)
        for user, record in self._records.items():
            teams[record.team].add(grades.get(user))
        for update in candidates:
            if update.is_done(update.before):
                self._unchanged += 1
            elif update.before.team and len(teams[update.before.team]) > 1:
                reason = "the LMS would give this grade to the whole group, and not all of them are to get it"
                self.left_out.append(f"{update.learner.student}: {reason}.")
            else:
                self.updates.append(update)


def push(
    folder: Path,
    confirm: Callable[[Plan], bool],
    say: Callable[[str], object],
    *,
    zero_missing: bool = False,
    overwrite: Collection[str] = (),
) -> bool:
    """Nothing is sent unless `confirm` agrees to the plan. Says whether the LMS now has everyone's grade."""
    with Gradebook(folder) as book:
        pull = book.recall(PULLED, Pull)
        if pull is None:
            raise GradewellError(f"No pull is graded in {folder}. Run 'grader pull', then 'grader grade'.")
        students = {one.student for one in pull.learners}
        for name in set(overwrite) - students:
            raise GradewellError(f"--overwrite: there is no student {name!r}. {nearest(name, students)}")
        publish.publish_reports(book)
        busy = f"Another 'grader push' is running for {folder}."
        with exclusively(book.workshop / "push.lock", 0, busy), connect(pull.url) as service:
            plan = Plan(book, pull, service, zero_missing, overwrite)
            if not confirm(plan):
                return not (plan.updates or plan.left_out)
            sent = 0
            for update in plan.updates:
                try:
                    _send(book, service, update)
                    sent += 1
                except Refused as error:
                    say(printable(f"Not sent: {update.learner.student}: {error}"))
            say(f"Sent and read back: {sent} of {len(plan.updates)}.")
            return sent == len(plan.updates) and not plan.left_out


def _send(book: Gradebook, service: Service, update: Update) -> None:
    user, before = update.learner.user, update.before
    report = update.report.read_bytes() if update.report else None
    if report is not None and report_name(report) != update.report_name:
        raise Refused("it was marked or graded again just now.")
    now = service.record(user)  # the person at the keyboard may have taken a while to answer
    moved = not (_same(now.grade, before.grade) or _same(now.grade, update.grade))
    if moved or now.obstacle or (now.submitted, now.due) != (before.submitted, before.due):
        raise Refused("it changed in the LMS just now.")
    book.remember(f"pushed:{user}", _Sent(now.submitted, (now.grade, update.grade)))
    service.send(user, now, update.grade, None if now.report == update.report_name else report)
    after = service.record(user)
    if not _same(after.grade, update.grade):
        raise Refused(f"the LMS reported no error, but it has {points(after.grade)}.")
    if not update.is_done(after):
        raise Refused("the LMS reported no error, but the report is not there.")
    book.remember(f"pushed:{user}", _Sent(now.submitted, (update.grade,)))
