"""Run a command in Docker or Podman, on a machine that has no sandbox of its own."""

import os
import sys
from pathlib import PurePosixPath

MOUNTS = PurePosixPath("/host")  # where the container has this machine's folders
FOLDER_VARIABLE = "GRADEWELL_FOLDER"  # the current folder, as the container knows it


def is_needed() -> bool:
    """Whether this machine lacks what the sandbox is made of: Linux, with either Landlock or root."""
    if sys.platform != "linux":
        return True
    from py_landlock import LandlockError, get_abi_version

    try:
        get_abi_version()
    except LandlockError:
        return os.geteuid() != 0
    return False
