"""Where one judge's children come from.

The base server has numpy and the reference's libraries. A submission that imports a slow library gets its
child from a preloaded server instead, which is slower to fork. All workers' preloaded servers are branches
of one template, so that they share its memory.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from grader.course.topic import Topic
from grader.sandbox.launch import Forking, Spawning
from grader.sandbox.libraries import slow_imports
from grader.sandbox.probe import no_isolation, probe
from grader.sandbox.process import Process, SandboxError

T = TypeVar("T")


class Sandbox:
    """`private`, like the topic's own files, is what the opening probe must fail to read."""

    def __init__(self, topic: Topic, private: Sequence[Path], trusted: bool) -> None:
        self._copy = _data_without_solutions(topic)
        data = Path(self._copy.name, "data") if self._copy else topic.data
        self._launch = partial(Forking.launch, data, topic.settings.memory_mb, trusted)
        self._private = [topic.folder.parent, topic.solution, *(path.resolve() for path in private)]
        self._modules: frozenset[str] = frozenset()
        can_fork = sys.platform == "linux" and hasattr(os, "fork")
        self._spawning = Spawning(data, topic.settings.memory_mb) if trusted and not can_fork else None
        self._base = None if trusted or not can_fork else self._launch()  # it warms up as tests are collected
        self._template: Forking | None = None
        self._preloaded: Forking | None = None
        self._slow: set[str] = set()  # what the preloaded server has
        self._proven = trusted

    def preload(self, modules: Collection[str]) -> None:
        """Load these once for everyone, and prove the sandbox."""
        new, self._modules = set(modules) - self._modules, self._modules.union(modules)
        if not self._spawning:
            servers = self._on_server((), lambda base: base), self._preloaded
            for server in filter(None, servers if new else ()):
                server.preload(new)

    def start(self, files: Mapping[str, bytes] | None, imports: Collection[str]) -> Process:
        """With `files` of None, the child gets no `data/`, and may have no folder to write to."""
        if self._spawning:
            return self._spawning.start(files)
        return self._on_server(imports, lambda server: server.start(files))

    def branch(self, cores: Collection[int]) -> Forking | None:
        """A server for a worker that is about to be forked from this process."""

        def branch(base: Forking) -> Forking:
            self._template_from(base)
            return base.branch(cores)

        return None if self._spawning else self._on_server((), branch)

    def adopt(self, server: Forking | None) -> None:
        """In a forked worker: let go of the parent's own servers, and use this one."""
        for inherited in filter(None, (self._base, self._preloaded)):
            inherited.control.close()
        self._base, self._preloaded = server, None

    def close(self) -> None:
        self._close_servers()
        if self._copy:
            self._copy.cleanup()

    def _close_servers(self) -> None:
        if self._template:
            self._template.control.close()  # it ends when the last worker has done so
        for server in filter(None, (self._preloaded, self._base)):
            server.close()
        self._base = self._preloaded = self._template = None

    def _on_server(self, imports: Collection[str], action: Callable[[Forking], T]) -> T:
        try:
            return action(self._server_for(imports))
        except (SandboxError, FileNotFoundError):  # somebody killed the server, or removed its folder
            self._close_servers()
        try:
            return action(self._server_for(imports))
        except SandboxError as error:
            raise error if self._proven else no_isolation(str(error)) from None

    def _server_for(self, imports: Collection[str]) -> Forking:
        if sys.platform != "linux":
            raise no_isolation("The sandbox needs Linux.")
        if self._base is None:
            self._base = self._launch()
            self._base.preload(self._modules)
        if not self._proven:
            probe(self._base, self._private)
            self._proven = True
        if not (slow := slow_imports(imports) - slow_imports(self._modules)):
            return self._base
        if not (self._preloaded and slow <= self._slow):
            if self._preloaded:
                self._preloaded.close()
            self._slow |= slow
            template = self._template_from(self._base)
            template.preload(self._slow | self._modules)
            self._preloaded = template.branch(os.sched_getaffinity(0))
        return self._preloaded

    def _template_from(self, base: Forking) -> Forking:
        self._template = self._template or base.branch()
        self._template.facts  # noqa: B018  (it says them once, so no worker must be left to hear them)
        return self._template


def _data_without_solutions(topic: Topic) -> tempfile.TemporaryDirectory[str] | None:
    """A copy of `data/` for children to read, if a module in it holds solutions."""
    modules = {path: code for path, code in topic.modules.items() if path.startswith("data/")}
    if not topic.data or all((topic.folder / path).read_bytes() == code for path, code in modules.items()):
        return None
    copy = tempfile.TemporaryDirectory(prefix="gradewell-")
    shutil.copytree(
        topic.data, Path(copy.name, "data"), ignore=shutil.ignore_patterns("__pycache__", ".*", "*~")
    )
    for path, code in modules.items():
        Path(copy.name, path).write_bytes(code)
    return copy
