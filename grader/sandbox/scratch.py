"""A child's own folder: filling it, measuring it and removing it."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from grader.sandbox.limits import MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES

_SHARED = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def fill(scratch: str, files: Mapping[str, bytes], data: Path | None) -> None:
    """Lay out the student's own files beside the topic's `data/`."""
    os.mkdir(scratch, 0o700)
    if data:
        try:
            os.symlink(data, os.path.join(scratch, "data"), target_is_directory=True)
        except OSError:  # Windows keeps links for administrators
            shutil.copytree(data, os.path.join(scratch, "data"))
    for name, content in files.items():
        with suppress(ValueError, NotADirectoryError, FileExistsError, IsADirectoryError):
            path = Path(scratch, name).resolve()
            if path.is_relative_to(Path(scratch).resolve()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    for entry in data.iterdir() if data else ():  # `open("x.csv")` finds data/x.csv, as it would on Colab
        with suppress(OSError):
            os.symlink(entry, os.path.join(scratch, entry.name))


def strays(user: int) -> list[str]:
    """What `user` has put in the folders that anyone may write to, which only Landlock can close."""
    found = []
    for folder in filter(os.path.isdir, _SHARED):
        for entry in os.scandir(folder):
            with suppress(OSError):
                if entry.stat(follow_symlinks=False).st_uid == user:
                    found.append(entry.path)
    return found


def overflows(paths: Iterable[str], allowance: int) -> bool:
    """Whether these files and folders pass the limits, or hide their contents from being counted."""
    waiting, size, files = list(paths), -allowance, 0
    while waiting and size <= MAX_SCRATCH_BYTES and files + len(waiting) <= MAX_SCRATCH_FILES:
        path = waiting.pop()
        files += 1
        try:
            size += os.lstat(path).st_size
            if os.path.isdir(path) and not os.path.islink(path):
                waiting += [entry.path for entry in os.scandir(path)]
        except FileNotFoundError:
            continue
        except OSError:
            return True
    return bool(waiting) or size > MAX_SCRATCH_BYTES


def remove(path: str) -> None:
    """Remove a file or folder, however deep it is and whatever modes it was given."""
    with suppress(OSError):
        return os.rmdir(path)  # most answers write nothing
    with suppress(OSError, RecursionError):
        shutil.rmtree(path)
    if os.path.lexists(path) and os.name == "posix":
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", path], check=False, capture_output=True)
