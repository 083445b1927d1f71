"""Where one judge's children come from."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from grader.course.topic import Topic
from grader.sandbox.launch import Forking, Trusting
from grader.sandbox.libraries import slow_imports
from grader.sandbox.probe import no_isolation, probe
from grader.sandbox.process import Process, SandboxError

T = TypeVar("T")


class Sandbox:
    """`private`, like the topic's own files, is what the opening probe must fail to read."""

    def __init__(self, topic: Topic, private: Sequence[Path], trusted: bool) -> None:
        data, memory_mb = self._settings = topic.data, topic.settings.memory_mb
        self._private = [topic.folder.parent, topic.solution, *(path.resolve() for path in private)]
        self._modules: frozenset[str] = frozenset()
        self._trusting = Trusting(data, memory_mb) if trusted else None
        self._lean: Forking | None = None
        self._laden: Forking | None = None  # has students' slow imports too, and so is slower to fork
        self._stock: Forking | None = None  # where all workers' laden servers come from, so they share memory
        self._stocked: set[str] = set()
        self._proven = False
        if not trusted and sys.platform == "linux":
            self._lean = Forking.launch(data, memory_mb)  # it warms up while the tests are collected

    def preload(self, modules: Collection[str]) -> None:
        """Load these once for everyone, and prove the sandbox."""
        self._modules = frozenset(modules)
        if not self._trusting:
            self._server_for(()).preload(modules)

    def start(self, files: Mapping[str, bytes], imports: Collection[str]) -> Process:
        if self._trusting:
            return self._trusting.start(files)
        return self._on_server(imports, lambda server: server.start(files))

    def branch(self, cores: Collection[int]) -> Forking | None:
        """A server for a worker that is about to be forked from this process."""

        def branch(lean: Forking) -> Forking:
            self._stock_from(lean)
            return lean.branch(cores)

        return None if self._trusting else self._on_server((), branch)

    def adopt(self, server: Forking | None) -> None:
        """In a forked worker: let go of the parent's own servers, and use this one."""
        for inherited in filter(None, (self._lean, self._laden)):
            inherited.control.close()
        self._lean, self._laden = server, None

    def close(self) -> None:
        if self._stock:
            self._stock.control.close()  # it ends when the last worker has done so
        for server in filter(None, (self._laden, self._lean)):
            server.close()
        self._lean = self._laden = self._stock = None

    def _on_server(self, imports: Collection[str], action: Callable[[Forking], T]) -> T:
        try:
            return action(self._server_for(imports))
        except (SandboxError, FileNotFoundError):  # somebody killed the server, or removed its folder
            self.close()
            return action(self._server_for(imports))

    def _server_for(self, imports: Collection[str]) -> Forking:
        if sys.platform != "linux":
            raise no_isolation("The sandbox needs Linux.")
        if self._lean is None:
            self._lean = Forking.launch(*self._settings)
            self._lean.preload(self._modules)
        if not self._proven:
            probe(self._lean, self._private)
            self._proven = True
        if not (slow := slow_imports(imports) - slow_imports(self._modules)):
            return self._lean
        if not (self._laden and slow <= self._stocked):
            if self._laden:
                self._laden.close()
            self._stocked |= slow
            stock = self._stock_from(self._lean)
            stock.preload(self._stocked)
            self._laden = stock.branch(os.sched_getaffinity(0))
        return self._laden

    def _stock_from(self, lean: Forking) -> Forking:
        self._stock = self._stock or lean.branch()
        self._stock.facts  # noqa: B018  (it says them once, so no worker must be left to hear them)
        return self._stock
