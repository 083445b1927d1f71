"""The image's entry point: the `grader` command, as root, which the sandbox needs without Landlock."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from grader.cli.main import main
from grader.container import FOLDER_VARIABLE, MOUNTS


def give_back(mount: str) -> None:
    """Give what root has written in `mount` to the folder's owner. Most engines have done so already."""
    owner = os.stat(mount)
    if owner.st_uid == 0:
        return
    for folder, folders, files in os.walk(mount):
        for path in (Path(folder, name) for name in folders + files):
            with suppress(FileNotFoundError):  # a site may be running on the same folder
                if path.lstat().st_uid == 0:
                    os.lchown(path, owner.st_uid, owner.st_gid)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.makedirs(here := os.environ.get(FOLDER_VARIABLE, "."), exist_ok=True)  # it need not be mounted
    os.chdir(here)
    try:
        sys.exit(main())
    finally:
        for disk in psutil.disk_partitions(all=True):
            if Path(disk.mountpoint).is_relative_to(MOUNTS) and "rw" in disk.opts.split(","):
                give_back(disk.mountpoint)
