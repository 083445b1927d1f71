"""Start children: forked from a warm server on Linux, or else trusted and each a new interpreter."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import psutil

import grader
from grader.sandbox import scratch
from grader.sandbox.channel import start_linked
from grader.sandbox.process import Process, SandboxError

T = TypeVar("T")

_BOOT = """
import json, sys
module, libraries, home, arguments = json.loads(sys.argv.pop(1))
sys.path += libraries
sys.path.insert(0, home)
import grader.sandbox.files
del sys.path[0]
grader.sandbox.files.install()  # before numpy keeps a reference to `open`
__import__(module, fromlist=["main"]).main(*arguments)
"""
_PASSED_ON = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LD_LIBRARY_PATH", "SYSTEMROOT")
_KEEP_FREED = ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_")
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


@cache
def _libraries() -> list[str]:
    """Folders of installed packages. Never all of `sys.path`, which may hold the course."""
    folders = [Path(entry) for entry in sys.path if os.path.isabs(entry)]
    return [str(f) for f in folders if f.name == "dist-packages" or any(f.glob("*.dist-info"))]


def _python(module: str, arguments: list[Any], root: str, start: Callable[..., T], **options: Any) -> T:
    environment = {
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        **dict.fromkeys(_ONE_THREAD, "1"),
        **{"PATH": os.defpath, "PYTHONUTF8": "1", "PYTHONHASHSEED": "0", "JOBLIB_MULTIPROCESSING": "0"},
        **{"HOME": ".", "TMPDIR": ".", "USER": "student"},
        "MALLOC_ARENA_MAX": "1",  # or each thread would take 64 MB of the limit on memory
        **dict.fromkeys(_KEEP_FREED, str(2**25)),  # or each large temporary array is fetched from the kernel
        **{"MPLBACKEND": "Agg", "MPLCONFIGDIR": os.path.join(root, "shared"), "MPL_IGNORE_SYSTEM_FONTS": "1"},
    }
    boot = json.dumps([module, _libraries(), str(Path(grader.__file__).parent.parent), arguments])
    return start(
        [sys.executable, "-S", "-P", "-c", _BOOT, boot],
        cwd=root,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **options,
    )


class Spawning:
    """A separate process and time limits, but no confinement. It needs no `fork`, and works anywhere."""

    def __init__(self, data: Path | None, memory_mb: int) -> None:
        self.data, self.memory_mb = data, memory_mb

    def start(self, files: Mapping[str, bytes] | None) -> Process:
        with ExitStack() as undo:
            root = tempfile.mkdtemp(prefix="gradewell-")
            undo.callback(scratch.remove, root)
            scratch.fill(folder := os.path.join(root, "scratch"), files, self.data)
            child, ours = _python("grader.sandbox.child", [folder], root, start_linked)
            undo.callback(_kill_family, child)
            process = Process(ours, undo.pop_all().close, lambda: False, self.memory_mb)
        process.greet()
        return process


def _kill_family(child: subprocess.Popen[bytes]) -> None:
    with suppress(psutil.Error):
        for descendant in psutil.Process(child.pid).children(recursive=True):
            descendant.kill()
    child.kill()
    child.communicate()


@dataclass
class Forking:
    """The judge's end of one warm server."""

    control: socket.socket
    root: str  # the children's folders are made in it
    data: Path | None
    memory_mb: int
    trusted: bool
    server: subprocess.Popen[Any] | None = None  # None for a branch

    @classmethod
    def launch(cls, data: Path | None, memory_mb: int, trusted: bool) -> "Forking":
        """Start a server, without waiting for it."""
        root = tempfile.mkdtemp(prefix="gradewell-")
        os.mkdir(shared := os.path.join(root, "shared"))
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        made = cls(ours, root, data, memory_mb, trusted)
        readable = None if trusted else [shared, *([str(data)] if data else [])]
        with theirs:
            made.server = _python(
                "grader.sandbox.server",
                [theirs.fileno(), root, readable, memory_mb],
                root,
                subprocess.Popen,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it outlives a killed batch just long enough to tidy up
            )
        return made

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What the server says once it is ready."""
        facts: dict[str, Any] = json.loads(self.control.recv(2**16) or b'{"error": "it ended at once"}')
        if "error" in facts:
            raise SandboxError(f"The sandbox did not start: {facts['error']}.")
        if facts["user"] and self.server:  # an unprivileged user stands in for Landlock
            os.chmod(self.root, 0o711)
            if self.data:
                self.data = Path(shutil.copytree(self.data, Path(self.root, "data")))
                for path in (self.data, *self.data.rglob("*")):
                    path.chmod(0o755)
        return facts

    def branch(self, cores: Collection[int] = ()) -> "Forking":
        """Another server, which keeps to `cores` if any are given."""
        self.facts  # noqa: B018
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._command("branch", list(cores), theirs)
        return replace(self, control=ours, server=None)

    def preload(self, modules: Collection[str]) -> None:
        self._command("preload", sorted(modules))

    def start(self, files: Mapping[str, bytes] | None) -> Process:
        user, folder = self.facts["user"], os.path.join(self.root, secrets.token_hex(8))
        laid_out = (0, 0) if files is None and not self.trusted else scratch.fill(folder, files, self.data)
        ours, theirs = socket.socketpair()
        self._command("start", folder, theirs)

        def kill() -> None:
            with suppress(SandboxError):  # a child does not outlive its server
                self._command("stop", folder)

        def overflows() -> bool:
            paths = [folder, *(scratch.strays(user) if user else [])]
            return not self.trusted and scratch.overflows(paths, *laid_out)

        process = Process(ours, kill, overflows, self.memory_mb)
        process.greet()
        return process

    def close(self) -> None:
        """Return once the server has killed its children and tidied up."""
        with self.control, suppress(OSError):
            self.control.shutdown(socket.SHUT_WR)
            while self.control.recv(2**16):
                pass
        if self.server:
            self.server.wait()
            scratch.remove(self.root)

    def _command(self, name: str, argument: Any, link: socket.socket | None = None) -> None:
        try:
            socket.send_fds(
                self.control, [json.dumps([name, argument]).encode()], [link.fileno()] if link else []
            )
        except OSError as error:
            raise SandboxError("The sandbox's server has gone.") from error
        finally:
            if link:
                link.close()
