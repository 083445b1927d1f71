"""One upload for a whole term: each topic's score, and the total."""

from collections.abc import Mapping
from pathlib import Path

from grader.errors import GradewellError
from grader.gradebook.book import FILENAME
from grader.intake.roster import Roster, read_roster
from grader.intake.submission import Person
from grader.reports.lms.columns import Column, find_column, grade_columns, titled
from grader.reports.lms.gradesheet import GradeSheet
from grader.reports.lms.targets import check_target
from grader.reports.lms.uploads import MOODLE_GRADEBOOK
from grader.reports.templating import points
from grader.term.students import LASTING, TermStudent
from grader.term.term import Term, gradebooks_in

TOTAL = "Term total"


def export_term(
    lms: str,
    term: Term,
    roster: Path,
    out: Path,
    *,
    column: str | None = None,
    scale: bool = True,
    chosen: Mapping[str, str] | None = None,
) -> GradeSheet:
    """`column` is where the total goes. A student without a total gets no row."""
    check_target("--out", out, [roster, *(folder / FILENAME for folder in gradebooks_in(term.folder))])
    listed = read_roster(roster)
    people = [_person(one, listed) for one in term.students]
    sheet = GradeSheet(listed, people, chosen)
    sheet.notices += term.notes
    layout = MOODLE_GRADEBOOK if lms == "moodle" and column is None else lms
    columns = _columns(sheet, term, layout, column, scale)
    sheet.leave_out_missing("in no topic's gradebook or roster")
    for person, one in zip(people, term.totals(), strict=True):
        scores = {score.topic: score.score for score in one.scores} | {TOTAL: one.total}
        unsettled = "; ".join(one.unsettled) or "nothing counts yet"
        for row in sheet.rows_for(person, unsettled if one.total is None else ""):
            for name, target in columns.items():
                if (score := scores[name]) is not None:
                    sheet.enter(row, target, score)
    sheet.write(out, layout)
    return sheet


def _person(one: TermStudent, roster: Roster) -> Person:
    """The student in the terms that this roster can match."""
    if roster.lms == "canvas" and "canvas" in one.ids:
        return Person(one.student, one.name, "canvas", {"id": one.ids["canvas"]})
    ids = {role: one.ids[role] for role in LASTING if role in one.ids}
    return Person(one.student, one.name, "term" if ids or one.name else "", ids)


def _columns(sheet: GradeSheet, term: Term, layout: str, asked: str | None, scale: bool) -> dict[str, Column]:
    """Add each topic's column, and the total's. Only a title decides: a guess could overwrite grades."""
    roster, wanted = sheet.roster, {}
    present = [] if layout == MOODLE_GRADEBOOK else grade_columns(layout, roster)
    for topic in term.topics:
        if topic.lists and layout != "moodle":  # a worksheet has room for one assignment only
            titles = [topic.lists.pull.title] if topic.lists.pull else [topic.title, topic.name]
            wanted[topic.name] = titled(present, titles), topic.max_score
    wanted[TOTAL] = [find_column(layout, roster, [], asked)] if asked else titled(present, [TOTAL]), 100.0
    columns: dict[str, Column] = {}
    for name, (found, maximum) in wanted.items():
        if not found and layout in ("canvas", MOODLE_GRADEBOOK):
            found = [Column(name, name, points(maximum))]
        if len(found) != 1:
            sheet.notices.append(f"{name} is not in the file: no one column has its name or title.")
        elif found[0] in columns.values():
            raise GradewellError(f"Two sets of scores would go into {found[0].heading!r}. Rename it.")
        else:
            columns[name] = found[0]
            sheet.add_column(found[0], maximum, scale)
    if not columns:
        raise GradewellError(
            f"{roster.table.path} has no column for a topic or for the total. "
            f"Create one called {TOTAL!r} in the LMS, or name one with --column."
        )
    if layout == MOODLE_GRADEBOOK:
        sheet.notices.append("Upload it at Grades > Import > CSV file, and say there what each column is.")
    return columns
