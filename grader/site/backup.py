"""Copy a site's databases while they are in use. Everything else in the folder is made from them."""

from contextlib import closing
from pathlib import Path

from grader.errors import GradewellError
from grader.gradebook.book import FILENAME
from grader.gradebook.database import Database
from grader.site import people


def backup(folder: Path, out: Path) -> int:
    """Make `out` a folder that can be served as it is, and say how many files that took."""
    files = [*folder.glob(people.FILENAME), *folder.glob(FILENAME), *sorted(folder.glob(f"*/{FILENAME}"))]
    if not files:
        raise GradewellError(f"There is no gradebook in {folder}.")
    if out.exists() or out.resolve().is_relative_to(folder.resolve()):
        raise GradewellError(f"Give --out a new folder, outside {folder}.")
    part = out.with_name(f"{out.name}.part")  # so that half a backup is never taken for a whole one
    part.mkdir(mode=0o700, parents=True, exist_ok=True)
    for file in files:
        with closing(people.People(folder) if file.name == people.FILENAME else Database(file)) as database:
            database.copy_to(part / file.relative_to(folder))
    part.rename(out)
    return len(files)
