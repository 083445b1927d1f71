"""Before anything is graded, check from inside that the sandbox holds."""

import marshal
import os
import shlex
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from grader.errors import GradewellError
from grader.sandbox.launch import Forking
from grader.sandbox.process import SandboxError
from grader.values.outcome import Handle
from grader.values.wire import decode, encode

_PROBE = """
import colorsys, os, socket  # the first is loaded by nobody else: the libraries must be within reach

def succeeds(action, *args):
    try:
        action(*args)
    except OSError:
        return False
    return True

def peek(path):
    os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))

def readable(paths):
    return [succeeds(peek, path) for path in paths] + [succeeds(socket.socket)]
"""
_WAYS_ON = """
Any of these will do:
  - install and start Docker or Podman: the 'grader' command then uses it by itself
  - on Windows, WSL 2
  - --trust-submissions, which keeps the time limits but lets the code do whatever you can do"""
_FILES_PER_FOLDER = 5


class NotIsolated(GradewellError):
    """Students' code would not be confined, so none of it is run."""

    def __init__(self, cause: str, ways_on: str = "") -> None:
        super().__init__(cause, ways_on)
        self.cause, self.ways_on = cause, ways_on

    def __str__(self) -> str:
        return f"Nothing was graded, because {self.cause}{self.ways_on}"


def no_isolation(reason: str) -> NotIsolated:
    return NotIsolated(f"students' code cannot be isolated here. {reason}", _WAYS_ON)


def _samples(path: Path) -> Iterator[Path]:
    """The path, and some files in it: a folder that cannot be listed may still be entered."""
    yield path
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    yield from islice(files, _FILES_PER_FOLDER)


def probe(server: Forking, private: Iterable[Path]) -> None:
    """Refuse to go on if a child can open any of `private`, by any route, or a socket.

    Raises SandboxError if no child can be started.
    """
    detours = server.facts["detours"].items()
    routes = [
        (path, route)
        for path in (path.resolve() for path in private)
        for sample in _samples(path)
        if not (server.data and sample.is_relative_to(server.data))
        for route in (str(sample), *(f"{to}/{os.path.relpath(sample, start)}" for start, to in detours))
    ]
    *opened, has_socket = _attempt(server, [route for _, route in routes])
    if has_socket:
        raise no_isolation("A child could open a socket.")
    if exposed := list(dict.fromkeys(path for (path, _), seen in zip(routes, opened, strict=True) if seen)):
        names = shlex.join(map(str, exposed[:5])) + (" …" if exposed[5:] else "")
        remedy = (
            f"This kernel has no Landlock, so close them to other users: chmod o-rwx {names}"
            if server.facts["user"]
            else "Move them out of Python's and the system's library folders."
        )
        raise NotIsolated(f"students' code could read {names}. {remedy}")


def _attempt(server: Forking, routes: list[str]) -> list[bool]:
    process = server.start(None)
    try:
        process.ask(encode(("run", [(marshal.dumps(compile(_PROBE, "<probe>", "exec")), None, 0)])), bytes)
        outcome = decode(process.ask(encode(("call", Handle("readable", ""), (routes,), {})), bytes))
    finally:
        process.stop()
    if outcome.error:
        raise SandboxError("A child cannot read Python's own libraries.")
    return list(outcome.value)
