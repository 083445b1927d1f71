"""Take from a freshly forked child everything that an answer does not need (Linux only)."""

import ctypes
import os
import resource
import signal
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from py_landlock import LandlockError

from grader.sandbox import syscalls
from grader.sandbox.landlock import Landlock
from grader.sandbox.limits import MAX_OPEN_FILES, MAX_SCRATCH_BYTES, MAX_THREADS, mapped_bytes

_SET_PDEATHSIG, _SET_NO_NEW_PRIVS = 1, 38
_CAPABILITY_VERSION = 0x20080522
_CAPABILITIES_TO_READ = 0b110  # DAC_OVERRIDE and DAC_READ_SEARCH, both of which Landlock outranks


class Unconfined:
    """For trusted code."""

    detours: Mapping[str, str] = {}
    changes_user = False

    def measure(self) -> None:
        pass

    def apply(self, link: int, user: int, has_folder: bool) -> None:
        os.setsid()  # so that what it starts can be ended with it
        _keep_only([link])
        _end_with(os.getppid())


class Confinement:
    """Worked out once in the server, and applied in each child.

    Where the kernel has no Landlock, root can still make the child an unprivileged user.
    """

    def __init__(self, readable: list[str], memory_mb: int) -> None:
        self.memory = memory_mb * 2**20
        self.filter = syscalls.Filter()
        self.is_root = os.geteuid() == 0
        self.landlock: Landlock | None = None
        try:
            self.landlock = Landlock(readable)
        except LandlockError as error:
            if not self.is_root:
                raise OSError("this kernel has no Landlock") from error
        self.changes_user = self.landlock is None
        self.detours = _open_detours() if self.changes_user else {}
        self._header, held = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        syscalls.succeed(syscalls.libc.capget(self._header, held))
        self._capabilities = (ctypes.c_uint32 * 6)(*[held[1] & _CAPABILITIES_TO_READ] * 2)
        self.measure()

    def measure(self) -> None:
        """Set the limits from the server's present size, so that its libraries cost a student nothing."""
        tasks = int(Path("/proc/loadavg").read_bytes().split()[3].split(b"/")[1])
        wanted = {
            resource.RLIMIT_AS: mapped_bytes() + self.memory,
            resource.RLIMIT_FSIZE: MAX_SCRATCH_BYTES,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
            resource.RLIMIT_NPROC: MAX_THREADS + (0 if self.is_root else tasks),  # it counts all the user's
            resource.RLIMIT_CORE: 1,  # unlike 0, this also stops a dump through a pipe
        }
        self._limits = [
            (limit, (value, value))
            for limit, value in wanted.items()
            if not 0 <= resource.getrlimit(limit)[1] < value
        ]

    def apply(self, link: int, user: int, has_folder: bool) -> None:
        """In a new child. With `has_folder`, the current folder is its own."""
        server = os.getppid()
        syscalls.prctl(_SET_NO_NEW_PRIVS, 1)
        if self.landlock:
            if self.is_root:
                self._give_up_root(user, has_folder)
            self.landlock.apply(has_folder)
        else:
            _take_detours(self.detours)
            for folder, _, names in os.walk(".") if has_folder else ():
                for path in (folder, *(os.path.join(folder, name) for name in names)):
                    os.lchown(path, user, user)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
        _keep_only([link, *(int(os.path.basename(path)) for path in self.detours.values())])
        for limit, values in self._limits:
            resource.setrlimit(limit, values)
        _end_with(server)  # after the change of user, which would undo this
        self.filter.install()

    def _give_up_root(self, user: int, has_folder: bool) -> None:
        """The limit on threads binds only a real user other than root, without capabilities.

        The effective user stays, so that libraries in root's home can still be read.
        """
        with suppress(OSError):  # in a user namespace with one id, "root" is an ordinary user outside
            if has_folder:
                os.chown(".", user, -1)
            os.setresuid(user, 0, 0)
        syscalls.succeed(syscalls.libc.capset(self._header, self._capabilities))


def _keep_only(descriptors: list[int]) -> None:
    for low, high in pairwise([2, *sorted(descriptors), 2**20]):
        os.closerange(low + 1, high)


def _end_with(server: int) -> None:
    syscalls.prctl(_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != server:
        os._exit(1)


def _open_detours() -> dict[str, str]:
    """Paths by which an unprivileged user can reach the libraries that lie under a closed folder."""
    return {
        path: f"/proc/self/fd/{os.open(path, os.O_PATH)}"
        for path in filter(os.path.isdir, sys.path)
        if not all(parent.stat().st_mode & stat.S_IXOTH for parent in Path(path).resolve().parents)
    }


def _take_detours(detours: Mapping[str, str]) -> None:
    def detour(path: str) -> str:
        start = max((start for start in detours if path.startswith(start)), key=len, default="")
        return detours.get(start, "") + path.removeprefix(start)

    sys.path[:] = map(detour, sys.path)
    for module in list(sys.modules.values()):
        if isinstance(paths := vars(module).get("__path__"), list):
            paths[:] = map(detour, paths)
