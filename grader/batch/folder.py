"""The output folder: one run at a time, nobody else's files overwritten, nothing left by a wrong call."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from grader.errors import GradewellError
from grader.gradebook.book import FILENAME, WORKSHOP, Gradebook
from grader.gradebook.database import exclusively
from grader.gradebook.grading import has_results
from grader.reports.publish import OUTPUTS, check_ours, check_vacant


@contextmanager
def claim(out: Path) -> Iterator[Gradebook]:
    """The gradebook in `out`, made if need be, with other grading runs kept out."""
    _check(out)
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    busy = f"Another 'grader grade' is writing to {out}. Run this again when it has finished."
    with ExitStack() as afterwards, exclusively(out / WORKSHOP / "grading.lock", 2.0, busy):
        is_new = not (out / FILENAME).exists()
        with Gradebook(out, create=True) as book:
            try:
                yield book
            except (GradewellError, OSError):
                if is_new and not has_results(book):
                    book.db.close()
                    (out / FILENAME).unlink(missing_ok=True)
                    afterwards.callback(_remove, out, made)  # once the lock is let go
                raise


def outputs(book: Gradebook, sources: Sequence[Path]) -> Iterator[Path]:
    """What to skip among the submissions: output folders, or just our files if a source is one itself."""
    if book.folder.resolve() not in map(Path.resolve, sources):
        yield book.folder
    for source in sources:
        yield from (workshop.parent for workshop in source.glob(f"*/{WORKSHOP}"))
        if (source / WORKSHOP).is_dir():
            yield from (source / name for name in (FILENAME, *OUTPUTS))


def _check(out: Path) -> None:
    """Refuse what is not ours before anything is put beside it."""
    if out.exists() and not out.is_dir():
        raise GradewellError(f"{out} is a file. Give --out a folder.")
    if (out / FILENAME).is_file() and (out / FILENAME).stat().st_size:
        with Gradebook(out, create=True) as book:
            check_ours(book)
    else:
        check_vacant(out)


def _remove(out: Path, made: list[Path]) -> None:
    with suppress(OSError):  # someone else has put something there meanwhile
        shutil.rmtree(out / WORKSHOP)
        for folder in made:
            folder.rmdir()
