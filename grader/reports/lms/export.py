"""From a gradebook and the LMS's own export to the files to upload."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType

from grader.errors import GradewellError
from grader.gradebook.book import FILENAME, Gradebook
from grader.intake.matching import match
from grader.intake.roster import read_roster
from grader.intake.tables import read_number
from grader.reports import publish
from grader.reports.lms.bundle import report_name, write_bundle
from grader.reports.lms.columns import Column, find_column
from grader.reports.lms.entries import Entries
from grader.reports.lms.uploads import grade_file, spell


@dataclass(frozen=True)
class Exported:
    """What was written, and who was not. Each entry of the tuples is a sentence."""

    out: Path
    column: str
    grades: int
    feedback: Path | None
    reports: int
    notices: tuple[str, ...]
    replaced: tuple[str, ...]
    left_out: tuple[str, ...]

    def __str__(self) -> str:
        lines = [f"Grades in {self.out}: {self.grades}, under {self.column!r}."]
        if self.feedback:
            lines.append(f"Reports in {self.feedback}: {self.reports}.")
        lines += self.notices
        for heading, sentences in [("Uploading replaces", self.replaced), ("Left out", self.left_out)]:
            if sentences:
                lines += ["", f"{heading} ({len(sentences)}):", *(f"  {sentence}" for sentence in sentences)]
        return "\n".join(lines)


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
    chosen: Mapping[str, str] = MappingProxyType({}),
) -> Exported:
    """Write every final grade in `folder` to `out`, and its student's report to the zip `feedback`."""
    listed = read_roster(roster)
    with Gradebook(folder, readonly=feedback is None) as book:
        ours = [
            book.folder / name for name in (FILENAME, publish.RESULTS, publish.GRADES, publish.CLASS_PAGE)
        ]
        _check_target("--out", out, [roster, *ours])
        assignment, people = book.assignment, book.people()
        target = find_column(lms, listed, [assignment.title, assignment.topic], column)
        factor = _factor(target, assignment.max_score) if scale else 1.0
        entries = Entries(listed, target, match(people, listed, chosen), factor)
        if feedback:
            _check_target("--feedback", feedback, [roster, out, *ours])
            publish.publish_reports(book)
        reports = {
            report_name(lms, standing, row): publish.report_path(book, standing)
            for standing in book.standings()
            for row in entries.add(standing)
        }
    entries.add_missing(people, as_zero=zero_missing)
    if feedback:
        with _whole(feedback) as part:
            write_bundle(part, reports.items())
    with _whole(out) as part:
        part.write_bytes(grade_file(listed, target, entries.grades))
    notices = tuple(_notices(entries, assignment.max_score))
    replaced, left_out = tuple(entries.replaced), tuple(entries.left_out)
    return Exported(
        out, target.heading, len(entries.grades), feedback, len(reports), notices, replaced, left_out
    )


def _factor(column: Column, ours: float) -> float:
    try:
        theirs = read_number(column.maximum or "0")
    except ValueError as error:
        raise GradewellError(
            f"The maximum of {column.title!r} is unclear: {error}. Mend it, or give --no-scale."
        ) from error
    return theirs / ours if theirs > 0 and ours > 0 else 1.0


def _notices(entries: Entries, ours: float) -> Iterator[str]:
    if entries.factor != 1:
        theirs = spell(ours * entries.factor)
        yield f"Scores out of {spell(ours)} were scaled to the LMS's {theirs}. --no-scale stops that."
    if entries.column.index is None:
        yield f"The roster has no assignment, so Canvas will offer to create one. It is out of {spell(ours)}."
    if entries.untimed:
        yield f"No late penalty was taken where the time of handing in is unknown ({entries.untimed})."


def _check_target(option: str, target: Path, kept: list[Path]) -> None:
    if target.is_dir():
        raise GradewellError(f"{option} {target} is a folder. Name a file.")
    for path in kept:
        if target.resolve() == path.resolve() or (
            target.exists() and path.exists() and target.samefile(path)
        ):
            raise GradewellError(f"{option} would overwrite {path}. Name another file.")


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """Half a grade file would upload as well as a whole one, so it takes its name only when complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
        part = Path(folder, path.name)
        part.touch(0o600)
        yield part
        part.replace(path)
