"""From a gradebook and the LMS's own export to the files to upload."""

from collections.abc import Mapping
from pathlib import Path

from grader.gradebook.book import FILENAME, Gradebook
from grader.intake.roster import read_roster
from grader.reports import publish
from grader.reports.lms.bundle import report_name, write_bundle
from grader.reports.lms.columns import find_column
from grader.reports.lms.gradesheet import GradeSheet
from grader.reports.lms.targets import check_target, written_whole


def export(
    lms: str,
    folder: Path,
    roster: Path,
    out: Path,
    *,
    feedback: Path | None = None,
    column: str | None = None,
    scale: bool = True,
    zero_missing: bool = False,
    chosen: Mapping[str, str] | None = None,
) -> GradeSheet:
    """Write every final grade in `folder` to `out`, and its student's report to the zip `feedback`."""
    listed = read_roster(roster)
    with Gradebook(folder, readonly=feedback is None) as book:
        kept = [roster, *(book.folder / name for name in (FILENAME, *publish.OUTPUTS))]
        check_target("--out", out, kept)
        target = find_column(lms, listed, [book.assignment.title, book.assignment.topic], column)
        sheet = GradeSheet(listed, book.people(), chosen)
        sheet.add_column(target, book.assignment.max_score, scale)
        if feedback:
            check_target("--feedback", feedback, [out, *kept])
            publish.publish_reports(book)
        reports, undelivered, untimed = {}, {}, 0
        for standing in book.standings():
            rows = sheet.rows_for(standing, "; ".join(map(str, standing.flags)))
            untimed += bool(rows and standing.lateness and standing.lateness.submitted is None)
            for row in rows:
                if standing.score is None or not sheet.enter(row, target, standing.score):
                    continue
                if name := report_name(listed, standing, row):
                    reports[name] = publish.report_path(book, standing)
                else:
                    undelivered[standing.student] = publish.report_path(book, standing)
    if zero_missing:
        sheet.enter_zeros(target)
    else:
        sheet.leave_out_missing("handed in nothing")
    if untimed:
        sheet.notices.append(f"No late penalty was taken where the time handed in is unknown ({untimed}).")
    if feedback:
        with written_whole(feedback) as part:
            write_bundle(part, reports)
        sheet.notices.insert(0, f"Reports in {feedback}: {len(reports)}.")
        for student, path in undelivered.items():
            sheet.notices.append(f"{lms.title()} takes no report for {student} from a zip. Send them {path}")
    sheet.write(out, lms)
    return sheet
