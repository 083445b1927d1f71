"""Write the gradebook out as files. Each appears whole or not at all, and only its owner can read it.

Half-written files have fixed names, under a lock, so that killed runs do not pile up leftovers.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from traceback import extract_tb
from typing import BinaryIO

from grader import i18n
from grader.errors import GradewellError, NeedsAttention
from grader.gradebook.book import Gradebook
from grader.gradebook.database import CARRY_ON, PATIENCE, exclusively
from grader.gradebook.filenames import system_name
from grader.gradebook.standing import Standing
from grader.reports.classpage import render_class_page
from grader.reports.overview import Overview
from grader.reports.sheets import holds_results, write_sheets
from grader.reports.student import render_report
from grader.reports.templating import environment

OUTPUTS = REPORTS, RESULTS, GRADES, CLASS_PAGE = "reports", "results.json", "grades.csv", "index.html"
_BURST = 100  # reports written while markers are kept waiting


def report_path(book: Gradebook, standing: Standing) -> Path:
    return book.folder / REPORTS / system_name(standing.report)


def check_vacant(folder: Path) -> None:
    """Refuse a folder that has something under one of our names."""
    for path in (folder / name for name in OUTPUTS):
        if any(path.iterdir()) if path.is_dir() and path.name == REPORTS else path.exists():
            raise GradewellError(
                f"{path} would be overwritten, and was not written from a gradebook that is there. "
                "Move it, or use another folder."
            )


def check_ours(book: Gradebook) -> None:
    """A marker's copy of the gradebook may have been saved among their own files."""
    if not book.workshop.is_dir() and not holds_results(book.folder / RESULTS):
        check_vacant(book.folder)


def publish(book: Gradebook, watch: Callable[[Standing], None] = lambda standing: None) -> None:
    """Bring every file in the gradebook's folder up to date. `watch` is shown each student in turn."""

    def watched(standing: Standing) -> Standing:
        watch(standing)
        return standing

    def sheet(name: str) -> AbstractContextManager[BinaryIO]:
        return replacing(book.folder / name, book.workshop / f"{name}.part")

    publish_reports(book)
    busy = f"Another program is writing the sheets in {book.folder}. Try again when it has finished."
    with _writing(book), exclusively(book.workshop / "sheets.lock", PATIENCE, busy):
        with sheet(RESULTS) as results, sheet(GRADES) as grades:
            overview = Overview(book.assignment.max_score, map(watched, write_sheets(book, results, grades)))
        with sheet(CLASS_PAGE) as page:
            page.write(render_class_page(book, overview))


def publish_reports(book: Gradebook, students: Iterable[str] | None = None) -> None:
    """Write these students' reports, or else all that are out of date, missing or cut short."""
    due = _outdated(book) if students is None else list(students)
    for start in range(0, len(due), _BURST):
        with book.db.transaction():
            write_reports(book, map(book.standing, due[start : start + _BURST]))


def write_reports(book: Gradebook, standings: Iterable[Standing]) -> None:
    """Call this in the transaction in which `standings` are read, so that no newer mark can be missed."""
    assignment = book.assignment
    env = environment(assignment.templates)
    with _writing(book), i18n.speaking(i18n.catalogue(assignment.lang)):
        (book.folder / REPORTS).mkdir(mode=0o700, exist_ok=True)
        for standing in standings:
            if not standing.pending:
                page = render_report(standing, assignment.title, assignment.lang, env)
                with replacing(report_path(book, standing), book.workshop / "report.part") as part:
                    part.write(page)
                book.update(standing.student, published=len(page))


def _outdated(book: Gradebook) -> list[str]:
    sizes = {path.name: path.stat().st_size for path in (book.folder / REPORTS).glob("*.html")}
    rows = book.db.rows("SELECT student, report, published FROM students ORDER BY student")
    return [
        student for student, report, size in rows if size is None or sizes.get(system_name(report)) != size
    ]


def note_look(book: Gradebook) -> None:
    """Put every report out of date if the title or the course's own templates have changed."""
    environment.cache_clear()  # an earlier run in this process may have read other templates
    look = sha256(book.assignment.title.encode())
    for path in sorted(filter(Path.is_file, book.assignment.templates.rglob("*"))):
        look.update(sha256(path.read_bytes()).digest())
    with book.db.transaction():
        if book.remember("look", look.hexdigest()):
            book.db.rows("UPDATE students SET published = NULL")


@contextmanager
def replacing(path: Path, part: Path) -> Iterator[BinaryIO]:
    """Write to `part`, which nobody else may be using, and make it `path` once it is whole."""
    try:
        with open(part, "wb", opener=partial(os.open, mode=0o600)) as file:
            yield file
        part.replace(path)
    except BaseException:
        part.unlink(missing_ok=True)
        raise


@contextmanager
def _writing(book: Gradebook) -> Iterator[None]:
    check_ours(book)
    try:
        book.workshop.mkdir(mode=0o700, exist_ok=True)
        yield
    except OSError as error:
        where = error.filename2 or error.filename or f"in {book.folder}"
        raise NeedsAttention(f"Cannot write {where}: {error.strerror}. {CARRY_ON}") from None
    except Exception as error:
        # Jinja puts a template's own file and line in the traceback.
        frames = extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if Path(frame.filename).is_relative_to(book.assignment.templates)]
        if not theirs or isinstance(error, GradewellError):
            raise
        raise GradewellError(f"{theirs[-1].filename}:{theirs[-1].lineno}: {error}. {CARRY_ON}") from None
