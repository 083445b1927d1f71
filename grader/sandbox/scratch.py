"""A child's own folder: filling it, measuring it and removing it."""

import errno
import os
import shutil
import stat
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from grader.sandbox.limits import MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES

_SHARED = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")
_COPIED_BYTES, _COPIED_FILES = 8 * 2**20, 200
_BAD_NAME = (None, errno.ENAMETOOLONG, errno.ENOTDIR, errno.EEXIST, errno.EISDIR, errno.EINVAL, errno.EILSEQ)


def fill(scratch: str, files: Mapping[str, bytes] | None, data: Path | None) -> tuple[int, int]:
    """Lay out the student's files and the topic's `data/`. Returns how many bytes and entries that made."""
    os.mkdir(scratch, 0o700)
    if files is None:
        return 0, 0
    try:
        size, count = mirror(data, Path(scratch, "data")) if data else (0, 0)
        for name, content in files.items():
            size, count = size + len(content), count + 1 + name.count("/")
            _write(Path(scratch).resolve(), name, content)
    except OSError:
        remove(scratch)
        raise
    for entry in data.iterdir() if data else ():  # `open("x.csv")` finds data/x.csv, as it would on Colab
        with suppress(OSError):
            os.symlink(entry, os.path.join(scratch, entry.name))
            size, count = size + len(str(entry)), count + 1
    return size, count


def mirror(folder: Path, copy: Path) -> tuple[int, int]:
    """Copy a folder as far as that is cheap, and link to the rest. Returns the bytes and entries made."""
    size, count, waiting = 0, 0, deque([(folder, copy)])
    while waiting:
        source, target = waiting.popleft()
        count += 1
        is_folder, length = source.is_dir(), source.stat().st_size
        if is_folder and (count < _COPIED_FILES or sys.platform == "win32"):
            target.mkdir()
            waiting += ((entry, target / entry.name) for entry in sorted(source.iterdir()) if entry.exists())
        elif (count < _COPIED_FILES and size + length < _COPIED_BYTES) or sys.platform == "win32":
            shutil.copyfile(source, target)  # Windows keeps links for administrators
        else:
            target.symlink_to(source)
        size += target.lstat().st_size
    return size, count


def _write(scratch: Path, name: str, content: bytes) -> None:
    """A name that no folder can hold is passed over. Of the topic's data, only modules are replaced."""
    try:
        path = (scratch / name).parent.resolve() / Path(name).name
        if path.is_relative_to(scratch) and (name.endswith(".py") or not path.exists()):
            path.unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except (ValueError, OSError) as error:
        if getattr(error, "errno", None) not in _BAD_NAME:
            raise


def strays(user: int) -> list[str]:
    """What `user` has put in the folders that anyone may write to, which only Landlock can close."""
    found = []
    for folder in filter(os.path.isdir, _SHARED):
        for entry in os.scandir(folder):
            with suppress(OSError):
                if entry.stat(follow_symlinks=False).st_uid == user:
                    found.append(entry.path)
    return found


def overflows(paths: Iterable[str], our_bytes: int, our_files: int) -> bool:
    """Whether what the child added to these paths passes the limits, or is hidden from being counted."""
    waiting, size, files = list(paths), -our_bytes, -our_files
    while waiting and size <= MAX_SCRATCH_BYTES and files + len(waiting) <= MAX_SCRATCH_FILES:
        path = waiting.pop()
        files += 1
        try:
            status = os.lstat(path)
            size += status.st_size
            if stat.S_ISDIR(status.st_mode):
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
