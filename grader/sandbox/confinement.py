"""Take from a freshly forked child everything that an answer does not need (Linux only)."""

import ctypes
import os
import resource
import signal
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from grader.sandbox import syscalls
from grader.sandbox.scratch import MAX_SCRATCH_BYTES

MAX_OPEN_FILES = 64
MAX_THREADS = 256

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/etc/localtime", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_MANAGE = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER
_SET_PDEATHSIG = 1
_CAPABILITY_VERSION = 0x20080522
_CAPABILITIES_TO_READ = 0b110  # DAC_OVERRIDE and DAC_READ_SEARCH, both of which Landlock outranks


class Confinement:
    """Worked out once in the server, and applied in each child."""

    def __init__(self, readable: list[str], memory_mb: int) -> None:
        self.memory = memory_mb * 2**20
        self.filter = syscalls.compile_filter()
        self.is_root = os.geteuid() == 0
        self.detours: dict[str, str] = {}
        try:
            get_abi_version()
        except LandlockError as error:
            if not self.is_root:
                raise OSError("this kernel has no Landlock") from error
            self.landlock = None
        else:
            self.landlock = Landlock(strict=False).add_path_rule(
                os.devnull, access=AccessFs.READ_FILE | _WRITE
            )
            libraries = [*sys.path, os.path.join(sys.base_prefix, "lib")]
            for path in filter(os.path.exists, {*libraries, *readable, *_SYSTEM}):
                self.landlock.add_path_rule(path, access=_READ if os.path.isdir(path) else AccessFs.READ_FILE)

    def open_detours(self) -> None:
        """Without Landlock, let the unprivileged user reach libraries that lie under a closed folder."""
        for path in filter(os.path.isdir, sys.path):
            if not all(parent.stat().st_mode & 0o001 for parent in Path(path).resolve().parents):
                self.detours[path] = f"/proc/self/fd/{os.open(path, os.O_PATH)}"

    def take_detours(self) -> None:
        def detour(path: str) -> str:
            start = max((start for start in self.detours if path.startswith(start)), key=len, default="")
            return self.detours.get(start, "") + path.removeprefix(start)

        sys.path[:] = map(detour, sys.path)
        for module in list(sys.modules.values()):
            if isinstance(paths := vars(module).get("__path__"), list):
                paths[:] = map(detour, paths)

    def apply(self, scratch: str, link: int, user: int) -> None:
        server = os.getppid()
        self._close_all_but({link, *(int(os.path.basename(path)) for path in self.detours.values())})
        self._limit()
        if self.landlock is None:
            self.take_detours()
            os.chown(scratch, user, user)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
        else:
            if self.is_root:
                self._give_up_root(scratch, user)
            self.landlock.add_path_rule(scratch, access=_READ | _WRITE | _MANAGE)
            self.landlock.add_path_rule("/proc/self/maps", access=AccessFs.READ_FILE).apply()
        syscalls.prctl(_SET_PDEATHSIG, signal.SIGKILL)  # after the change of user, which would clear it
        if os.getppid() != server:
            os._exit(1)
        syscalls.install(self.filter)

    def _close_all_but(self, kept: set[int]) -> None:
        edges = [2, *sorted(kept), 2**20]
        for low, high in pairwise(edges):
            os.closerange(low + 1, high)

    def _limit(self) -> None:
        mapped = int(_read("/proc/self/statm").split()[0]) * resource.getpagesize()
        tasks = int(_read("/proc/loadavg").split()[3].split(b"/")[1])  # the limit counts all the user's tasks
        for limit, value in (
            (resource.RLIMIT_AS, mapped + self.memory),
            (resource.RLIMIT_FSIZE, MAX_SCRATCH_BYTES),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
            (resource.RLIMIT_NPROC, MAX_THREADS + (0 if self.is_root else tasks)),
            (resource.RLIMIT_CORE, 1),  # unlike 0, this also stops a dump through a pipe
        ):
            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(limit, (value, value))

    def _give_up_root(self, scratch: str, user: int) -> None:
        """The limit on threads binds only a real user other than root, without capabilities.

        The effective user stays, so that libraries in root's home can still be read.
        """
        with suppress(OSError):  # in a user namespace with one id, "root" is an ordinary user outside
            os.chown(scratch, user, -1)
            os.setresuid(user, 0, 0)
        header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        syscalls.succeed(syscalls.libc.capget(header, sets))
        kept = sets[1] & _CAPABILITIES_TO_READ
        syscalls.succeed(syscalls.libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 200)
    finally:
        os.close(descriptor)
