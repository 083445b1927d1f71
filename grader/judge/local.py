"""Run the author's own code in the judge's process, under the judge's limits."""

import os
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from grader.loading.workspace import modules_from
from grader.sandbox.rpc import Exchange, RpcServer


@contextmanager
def importable(topic: Path, modules: dict[str, ModuleType], copy: Path | None = None) -> Iterator[None]:
    """In the block, `modules` are loaded, and those in the folder `topic` or beside it can be imported.

    Another topic may have modules of the same names, so afterwards they are unloaded, into `modules`.
    So are those that came from `copy`, a copy of the folder.
    """
    folders = [str(topic), str(topic.parent)]
    before, wrote = dict(sys.modules), sys.dont_write_bytecode
    for entry in [entry for entry in sys.path_importer_cache if not os.path.isabs(entry)]:
        del sys.path_importer_cache[entry]  # it was found from another working folder
    sys.modules.update(modules)
    sys.path[:0] = folders
    sys.dont_write_bytecode = True  # a cached copy could hide a fix made within the same second
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote
        for folder in folders:
            sys.path.remove(folder)
        new = sys.modules.keys() - before.keys() - modules.keys()
        modules.update(modules_from((*folders, str(copy or topic)), new))
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update({name: before[name] for name in modules if name in before})


class LocalHost:
    """`given` replaces some of the program's names. A pure program needs no `copy` of `topic` to work in."""

    alive = True
    spent = 0.0

    def __init__(
        self, topic: Path, copy: Path | None, solution: ModuleType, given: Mapping[str, Any], is_whole: bool
    ) -> None:
        self._topic, self._copy, self._cwd, self._is_whole = topic, copy, copy, is_whole
        self._modules, self._generators = {"solution": solution}, _global_generators() if is_whole else ()
        self.server = RpcServer(bytes, given, (str(topic), str(copy)))

    def allow(self, seconds: float) -> None:
        pass

    def stop(self) -> None:
        pass

    def ask(self, request: bytes, serve: Exchange) -> bytes:
        outer, self.server.call_back = self.server.call_back, serve
        try:
            if self._cwd is None:
                return self.server.serve(request)
            with chdir(self._cwd), importable(self._topic, self._modules, self._copy), self._like_a_kernel():
                try:
                    return self.server.serve(request)
                finally:
                    self._cwd = Path.cwd()
        finally:
            self.server.call_back = outer

    @contextmanager
    def _like_a_kernel(self) -> Iterator[None]:
        """A whole lesson can import a module that it wrote, and our seeding does not disturb its draws."""
        if not self._is_whole:
            yield
            return
        ours, home = _global_generators(), str(self._cwd)
        _set_global_generators(*self._generators)
        sys.path.append(home)
        try:
            yield
        finally:
            sys.path[:] = (entry for entry in sys.path if entry is not home)
            self._generators = _global_generators()
            _set_global_generators(*ours)


def _global_generators() -> tuple[Any, ...]:
    return random.getstate(), np.random.get_state()


def _set_global_generators(pythons: Any, numpys: Any) -> None:
    random.setstate(pythons)
    np.random.set_state(numpys)
