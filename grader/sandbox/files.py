"""Make files behave in the child as they did on the student's machine."""

import builtins
import io
import os
import re
import shutil
import sys
from typing import Any

from grader.loading.kernel import Kernel

_open, _exists, _chmod = builtins.open, os.path.exists, os.chmod
_folder = ""


def install() -> None:
    vars(builtins)["open"] = vars(io)["open"] = _open_anywhere
    vars(os.path)["exists"] = _exists_anywhere
    vars(os)["chmod"] = _chmod_elsewhere
    vars(shutil)["copystat"] = lambda *_paths, **_options: None  # the sandbox refuses modes and times


def enter(folder: str) -> None:
    global _folder
    _folder = folder


def _namesake(path: Any) -> str | None:
    """The one file in the folder that has this path's name, as for "/content/drive/MyDrive/hw/p.csv"."""
    if Kernel.has_started or not (_folder and isinstance(path, str | os.PathLike)):
        return None
    name = re.split(r"[\\/]", os.fsdecode(path))[-1]
    found = [os.path.join(folder, name) for folder, _, names in os.walk(_folder) if name in names]
    if found[1:] and os.path.islink(found[0]) and os.path.dirname(found[0]) == _folder:
        del found[0]  # the link by which `data/NAME` is also plain `NAME`
    return found[0] if len(found) == 1 else None


def _open_anywhere(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
    try:
        return _open(file, mode, *args, **options)
    except (FileNotFoundError, PermissionError):
        if set(mode).isdisjoint("wax+"):
            if found := _namesake(file):
                return _open(found, mode, *args, **options)
        elif isinstance(file, str | os.PathLike) and os.path.islink(file):
            original = os.path.realpath(file)  # large data is only linked to, until it is written
            os.unlink(file)
            if "w" not in mode:
                shutil.copyfile(original, file)
            return _open(file, mode, *args, **options)
        raise


def _exists_anywhere(path: Any) -> bool:
    """numpy asks before it opens. A student who asks, perhaps before writing it, is told the truth."""
    is_numpy = sys._getframe(1).f_globals.get("__name__", "").endswith("_datasource")
    return _exists(path) or (is_numpy and _namesake(path) is not None)


def _chmod_elsewhere(path: Any, *args: Any, **options: Any) -> None:
    """Copying a file sets its mode, which makes no difference inside the child's own folder."""
    if isinstance(path, int) or not os.path.abspath(os.fsdecode(path)).startswith(_folder or "\0"):
        _chmod(path, *args, **options)
