"""The life of the process that runs a student's code."""

import builtins
import os
import site
import socket
import sys
import threading
import warnings
from contextlib import suppress
from multiprocessing.context import BaseContext
from typing import NoReturn

from grader.loading import old_numpy
from grader.loading.workspace import display
from grader.sandbox import files
from grader.sandbox.channel import Channel, link_to_parent
from grader.sandbox.rpc import RpcServer


def prepare() -> None:
    """What every child wants, done once in the process that it is forked from."""
    site.setquit()
    vars(builtins)["display"] = display  # in a kernel, the student's modules have it too
    old_numpy.restore()
    # A ThreadPool asks for a lock between processes, which the sandbox would refuse.
    BaseContext.Lock = lambda _self: threading.Lock()  # type: ignore[method-assign, assignment, return-value]
    warnings.showwarning = lambda *_warning, **_options: None
    sys.setrecursionlimit(3000)  # as in a Jupyter kernel


def enter(scratch: str) -> None:
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    libraries = next((at for at, path in enumerate(sys.path) if "-packages" in path), len(sys.path))
    sys.path[libraries:libraries] = ["", scratch]  # as in a kernel: after only the standard library
    files.enter(scratch)


def serve(link: socket.socket) -> NoReturn:
    """Say who we are, then answer the judge until it hangs up."""
    try:
        sys.dont_write_bytecode = True
        channel = Channel(link)
        server = RpcServer(lambda question: channel.ask(question, answer))

        def answer(request: bytes) -> bytes:
            sys.modules["__main__"] = server.workspace.module
            return server.serve(request)

        channel.answer(str(os.getpid()).encode())
        channel.listen(answer)
    finally:
        os._exit(0)


def _die_with_parent(lifeline: int) -> None:
    with suppress(OSError):
        os.read(lifeline, 1)
    os._exit(0)


def main(scratch: str) -> None:
    """An unconfined child, for systems that cannot fork or confine."""
    link = link_to_parent()
    threading.Thread(target=_die_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    prepare()
    enter(scratch)
    serve(link)
