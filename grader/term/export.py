"""One upload for a whole term: each topic's score, and the total."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from grader.errors import GradewellError
from grader.gradebook.book import FILENAME
from grader.intake.matching import match
from grader.intake.roster import Roster, read_roster
from grader.intake.submission import Student
from grader.reports.lms.columns import Column, find_column, grade_columns, titled
from grader.reports.lms.entries import Entries
from grader.reports.lms.export import Exported, check_target, written_whole
from grader.reports.lms.uploads import MOODLE_GRADEBOOK, grade_file
from grader.reports.templating import points
from grader.term.students import TermStudent
from grader.term.term import Term, TermTopic, gradebooks_in

TOTAL = "Term total"


def export_term(
    lms: str,
    term: Term,
    roster: Path,
    out: Path,
    *,
    column: str | None = None,
    scale: bool = True,
    chosen: Mapping[str, str] = MappingProxyType({}),
) -> Exported:
    """`column` is where the total goes. A student without a total gets no row."""
    check_target("--out", out, [roster, *(folder / FILENAME for folder in gradebooks_in(term.folder))])
    listed = read_roster(roster)
    matching = match([_person(one, listed) for one in term.students], listed, chosen)
    gradebook = lms == "moodle" and column is None  # a worksheet has room for one assignment only
    notices = list(term.notes)
    maxima = {topic.name: topic.max_score for topic in term.topics} | {"": 100.0}
    entries = {
        name: Entries(listed, target, matching, target.factor(maxima[name]) if scale else 1.0)
        for name, target in _columns(lms, term, listed, column, gradebook, notices).items()
    }
    left_out = [f"{row.label}: in no topic's gradebook or roster." for row in matching.missing]
    for one in term.totals():
        if one.student not in matching.rows:
            reason = matching.ambiguous.get(one.student, f"{one.student}: not on the roster.")
            left_out.append(f"{reason} Settle it with --match.")
        elif one.total is None:
            left_out.append(f"{one.student}: {'; '.join(one.unsettled) or 'nothing counts yet'}.")
        else:
            for name, score in [*((score.topic, score.score) for score in one.scores), ("", one.total)]:
                if name in entries and score is not None:
                    entries[name].enter(matching.rows[one.student][0], score * entries[name].factor)
    grades = {each.column: each.grades for each in entries.values()}
    with written_whole(out) as part:
        part.write(grade_file(listed, grades, MOODLE_GRADEBOOK if gradebook else lms).encode())
    replaced = []
    for name, each in entries.items():
        replaced += [f"{each.column.title}, {sentence}" for sentence in each.replaced]
        left_out += [f"{each.column.title}, {sentence}" for sentence in each.left_out]
        if each.factor != 1:
            notices.append(
                f"{each.column.title} was scaled to the LMS's {points(maxima[name] * each.factor)}."
            )
    count = len({row for own in grades.values() for row in own})
    headings = ", ".join(target.heading for target in grades)
    return Exported(out, headings, count, None, 0, tuple(notices), tuple(replaced), tuple(left_out))


def _person(student: TermStudent, roster: Roster) -> Student:
    """The student in the terms that this roster can match."""
    ids: dict[str, str] = {
        role: student.ids[role] for role in ("number", "username", "email") if role in student.ids
    }
    if roster.lms == "canvas" and "canvas" in student.ids:
        return Student(student.student, "", student.name, "canvas", {"id": student.ids["canvas"]})
    return Student(student.student, "", student.name, "term" if ids or student.name else "", ids)


def _columns(
    lms: str, term: Term, roster: Roster, asked: str | None, gradebook: bool, notices: list[str]
) -> dict[str, Column]:
    """Each topic's column, and under "" the total's. Only a title decides: a guess could overwrite grades."""
    present = [] if gradebook else grade_columns(lms, roster)
    wanted = {"": ([TOTAL], 100.0)}
    if lms != "moodle" or gradebook:
        wanted = {one.name: (_titles(one), one.max_score) for one in term.topics if one.lists} | wanted
    columns = {}
    for name, (titles, maximum) in wanted.items():
        found = [find_column(lms, roster, [], asked)] if asked and not name else titled(present, titles)
        if len(found) == 1:
            columns[name] = found[0]
        elif not found and (gradebook or lms == "canvas"):
            columns[name] = Column(name or TOTAL, name or TOTAL, points(maximum))
        else:
            notices.append(
                f"{name or 'The total'} is not in the file: no one column is called {titles[0]!r}."
            )
    _check(list(columns.values()), roster)
    if gradebook:
        notices.append("Upload it at Grades > Import > CSV file, and say there what each column is.")
    elif new := [one.title for one in columns.values() if one.index is None]:
        notices.append(f"Canvas will offer to create: {', '.join(new)}.")
    return columns


def _titles(topic: TermTopic) -> list[str]:
    pull = topic.lists.pull if topic.lists else None
    return [pull.title] if pull else [topic.title, topic.name]


def _check(columns: Sequence[Column], roster: Roster) -> None:
    if not columns:
        raise GradewellError(
            f"{roster.table.path} has no column for a topic or for the total. "
            f"Create one called {TOTAL!r} in the LMS, or name one with --column."
        )
    for column in columns:
        if columns.count(column) > 1:
            raise GradewellError(f"Two sets of scores would go into {column.heading!r}. Rename that column.")
