"""Write a file that the user has named, whole, and never over one that must be kept."""

import secrets
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from grader.errors import GradewellError
from grader.reports import publish


def check_target(option: str, target: Path, kept: list[Path]) -> None:
    if target.is_dir():
        raise GradewellError(f"{option} {target} is a folder. Name a file.")
    for path in kept:
        if target.samefile(path) if target.exists() and path.exists() else target.resolve() == path.resolve():
            raise GradewellError(f"{option} would overwrite {path}. Name another file.")


def written_whole(path: Path) -> AbstractContextManager[BinaryIO]:
    """The file gets its name only when it is complete, because an LMS would accept half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return publish.replacing(path, path.with_name(f".part-{secrets.token_hex(8)}"))
