"""The warm server that children are forked from (Linux only).

It is a fresh interpreter with the libraries loaded. It is told only folder names and module names, so it
never holds a solution, a test, a seed or a student's work, and neither does a new child. When the judge
hangs up, for whatever reason, it kills its children and removes their folders.
"""

import gc
import json
import marshal
import os
import random
import signal
import socket
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import numpy as np

from grader.sandbox import child, scratch, syscalls
from grader.sandbox.confinement import Confinement, Unconfined
from grader.sandbox.rpc import RpcServer
from grader.values.outcome import Handle
from grader.values.wire import encode

_FIRST_USER, _USERS = 60600, 4000  # ids that no distribution gives to people, and that containers map


class Server:
    def __init__(self, control: socket.socket, confinement: Confinement | Unconfined) -> None:
        self.control = control
        self.confinement = confinement
        self.children: dict[str, int] = {}  # by the name of their folder
        self.user = _FIRST_USER + os.getpid() % _USERS

    def run(self) -> None:
        gc.freeze()  # or the collector would copy every page in every child
        try:
            user = self.user if self.confinement.changes_user else None
            self.control.send(json.dumps({"user": user, "detours": self.confinement.detours}).encode())
            while True:
                message, descriptors, _, _ = socket.recv_fds(self.control, 2**16, 1)
                if not message:
                    return
                command, argument = json.loads(message)
                getattr(self, command)(argument, *descriptors)
                for descriptor in descriptors:
                    os.close(descriptor)
        finally:
            for folder in list(self.children):
                self.stop(folder)

    def start(self, folder: str, link: int) -> None:
        """A child for which the judge has made no folder stays in ours, which is closed to it."""
        has_folder = os.path.exists(folder)
        if pid := syscalls.libc.fork():  # with no other thread, os.fork's slow tidying has nothing to do
            syscalls.succeed(pid < 0)
            self.children[folder] = pid
            return
        try:
            channel = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, link)
            if has_folder:
                child.enter(folder)
            self.confinement.apply(link, self.user, has_folder)
            child.serve(channel)
        finally:
            os._exit(1)

    def stop(self, folder: str) -> None:
        pid = self.children.pop(folder)
        os.kill(pid, signal.SIGKILL)
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # what a trusted child has started
        os.waitpid(pid, 0)
        for path in [folder, *(scratch.strays(self.user) if self.confinement.changes_user else [])]:
            scratch.remove(path)

    def branch(self, cores: list[int], control: int) -> None:
        """Become two servers: much quicker than starting another, and the memory is shared."""
        if os.fork() == 0:
            try:
                self.control.close()
                os.sched_setaffinity(0, cores or os.sched_getaffinity(0))
                Server(socket.socket(fileno=control), self.confinement).run()
                _wait_for_branches()
            finally:
                os._exit(0)

    def preload(self, modules: list[str]) -> None:
        for module in modules:
            with suppress(Exception):
                import_module(module)
        tempfile.tempdir = None  # a library may have settled on ours
        self.confinement.measure()
        gc.freeze()


def _wait_for_branches() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _warm_up() -> None:
    """Whatever is set up on first use is better set up here than in every child."""
    square = np.eye(2) + np.random.default_rng(0).normal(size=(2, 2))
    for solve in (np.linalg.inv, np.linalg.pinv, np.unique, np.median, np.mean, np.std, repr):
        solve(square @ square)
    server, step = (
        RpcServer(bytes),
        marshal.dumps(compile("import numpy\nf = numpy.add", "<warm-up>", "exec")),
    )
    for _ in range(30):
        server.serve(encode(("begin", {}, (), None)))
        server.serve(encode(("run", [(step, "", 0)])))
        server.serve(encode(("finish", ["f"])))
        server.serve(encode(("call", Handle("f", ""), (square, 1.0), {})))


def main(descriptor: int, root: str, readable: list[str] | None, memory_mb: int) -> NoReturn:
    """With `readable` of None, the children are not confined."""
    control = socket.socket(fileno=descriptor)
    try:
        with suppress(OSError):  # should memory run out, the kernel takes our children first
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        child.prepare()
        server = Server(control, Unconfined() if readable is None else Confinement(readable, memory_mb))
        _warm_up()
        np.random.seed(0)  # an answer that draws from these gives the same on a regrade
        random.seed(0)
        server.run()
    except (OSError, RuntimeError) as error:
        control.send(json.dumps({"error": str(error)}).encode())
    finally:
        _wait_for_branches()
        scratch.remove(root)
        os._exit(0)
