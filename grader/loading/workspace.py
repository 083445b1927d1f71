"""The namespace that a program's steps run in: what a kernel would offer them, without the kernel.

This runs in the sandboxed child.
"""

import builtins
import linecache
import os
import random
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from inspect import CO_COROUTINE
from types import CodeType, ModuleType
from typing import Any, NoReturn

import numpy as np

from grader.loading import old_numpy
from grader.loading.kernel import Kernel, start_shell
from grader.loading.magics import LEFT_OUT, NEWER_SYNTAX, NUMPY_RELEASE, RUN_CELL, SHELL_COMMAND, TYPE_HINT
from grader.values.figures import close_figures

_REAL_INPUT = builtins.input
_STARTS_TASKS = {"create_task", "ensure_future", "gather"}
_LATEST_OUTPUTS = ("_", "__", "___")


class NewerSyntax(SyntaxError):
    """The code is valid only in a later Python than this one."""


class Workspace:
    def __init__(self, folders: tuple[str, ...] = (), seed: int | dict[str, int] | None = None) -> None:
        """Modules from `folders` are the notebook's own. `seed` is set before every cell, as Otter does."""
        self._folders, self._seed = folders, seed
        self._own_modules: list[ModuleType] = []
        self._callables: dict[str, Any] = {}  # the last one that each name had
        self._stdout: Any = None  # where the notebook has sent its output, if it has
        self._inputs = [""]
        self._shown: list[Any] = ["", "", ""]
        self._hooks = {  # what the loader's own additions to the code call
            LEFT_OUT: _nothing,
            SHELL_COMMAND: _nothing,
            NEWER_SYNTAX: _too_new,
            NUMPY_RELEASE: old_numpy.take_back,
            TYPE_HINT: self._hint,
            RUN_CELL: lambda: self._loop.run_until_complete(self._kernel.run_cell(self._inputs[-1])),
        }
        self.module = ModuleType("__main__")
        self.names: dict[str, Any] = vars(self.module)
        self.names.update(self._hooks, __builtins__=builtins, __file__="submission.py")
        self.names.update(get_ipython=lambda: self._shell, display=display, input=_input)
        self.names.update(In=self._inputs, Out={}, _="", __="", ___="")

    def start_cell(self, filename: str, text: str) -> None:
        """Do what a kernel does between cells, and let `inspect.getsource` find this one."""
        linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
        self._inputs.append(text)
        self.names.update(self._hooks)  # `%reset` removes them
        for folder in self._folders:
            sys.path_importer_cache.pop(folder, None)  # the last cell may have written a module
        if "get_ipython" in text or "display_id" in text:
            self._shell  # noqa: B018  (IPython's own functions act otherwise when no shell is running)
        close_figures()
        self._reseed()

    def run(self, code: CodeType, output_number: int = 0) -> None:
        """Run one step, and keep its value as `Out[output_number]`. It raises what the statement raises."""
        main, loaded = sys.modules["__main__"], len(sys.modules)
        usual, sys.stdout = sys.stdout, self._stdout or sys.stdout
        sys.modules["__main__"] = self.module  # where pickle and dataclasses look for a notebook's classes
        pyplot = getattr(sys.modules.get("matplotlib.pyplot"), "__dict__", {})
        show, pyplot["show"] = pyplot.get("show"), _close_on_show
        try:
            value = self._evaluate(code)
            if output_number and value is not None:
                self._show(value, output_number)
        finally:
            sys.modules["__main__"], pyplot["show"] = main, show
            self._stdout, sys.stdout = None if type(sys.stdout) is type(usual) else sys.stdout, usual
            self._callables.update({name: value for name, value in self.names.items() if callable(value)})
            if len(sys.modules) > loaded:
                self._own_modules += modules_from(self._folders, list(sys.modules)[loaded:]).values()

    def finish(self, functions: Iterable[str]) -> None:
        """Give each function's name back to the last callable that it had, which may be a builtin."""
        for name in functions:
            if name in self._callables:
                self.names[name] = self._callables[name]
            elif name in self.names and hasattr(builtins, name):
                del self.names[name]
        self._reseed()

    def homes(self, name: str) -> list[dict[str, Any]]:
        """The namespaces that have this name: the notebook's first, then those of its own modules."""
        return [names for names in (self.names, *map(vars, self._own_modules)) if name in names]

    def replace(self, values: Mapping[str, Any]) -> None:
        """Bind these names wherever the student's code may look them up."""
        for name, value in values.items():
            for names in (self.names, *self.homes(name)):
                names[name] = value

    def _reseed(self) -> None:
        if isinstance(self._seed, dict):  # the notebook seeds its own generators from these variables
            self.names.update(self._seed)
        elif self._seed is not None:
            np.random.seed(self._seed)
            random.seed(self._seed)

    def _hint(self, text: str) -> Any:
        with suppress(Exception):
            return eval(text, self.names)
        return text

    def _evaluate(self, code: CodeType) -> Any:
        """A kernel runs cells in its event loop, so they can await, and can start tasks."""
        if not (code.co_flags & CO_COROUTINE or _STARTS_TASKS.intersection(code.co_names)):
            return eval(code, self.names)

        async def statement() -> Any:
            value = eval(code, self.names)
            return await value if code.co_flags & CO_COROUTINE else value

        return self._loop.run_until_complete(statement())

    def _show(self, value: Any, number: int) -> None:
        if type(value).__module__ == "__main__":  # only the student's own __repr__ might do more than show
            repr(value)
        self.names[f"_{number}"] = self.names["Out"][number] = value
        if all(
            self.names.get(name) is shown for name, shown in zip(_LATEST_OUTPUTS, self._shown, strict=True)
        ):
            self._shown = [value, *self._shown[:2]]  # unless the student has taken these names over
            self.names.update(zip(_LATEST_OUTPUTS, self._shown, strict=True))

    @cached_property
    def _loop(self) -> Any:
        return import_module("asyncio").new_event_loop()

    @cached_property
    def _shell(self) -> Any:
        return start_shell(self.module)

    @cached_property
    def _kernel(self) -> Kernel:
        return Kernel(self._shell)


def modules_from(folders: tuple[str, ...], names: Iterable[str]) -> dict[str, ModuleType]:
    """Those of the named modules that lie under one of `folders`."""

    def is_inside(module: ModuleType) -> bool:
        facts = getattr(module, "__dict__", {})
        path = facts.get("__file__") or next(iter(getattr(facts.get("__path__"), "_path", ())), None)
        return isinstance(path, str) and os.path.exists(path) and os.path.abspath(path).startswith(folders)

    return {name: sys.modules[name] for name in names if name != "__main__" and is_inside(sys.modules[name])}


def display(*values: object, **options: Any) -> Any:
    if options:
        return import_module("IPython.display").display(*values, **options)
    for value in values:
        print(repr(value))


def _close_on_show(*_block: object, **_options: object) -> None:
    """A kernel's `plt.show()` closes the figures that it has shown."""
    close_figures()


def _nothing(*_arguments: object) -> None:
    pass


def _too_new() -> NoReturn:
    raise NewerSyntax(f"it needs a newer Python than {sys.version_info.major}.{sys.version_info.minor}")


def _input(prompt: object = "") -> str:
    if builtins.input is _REAL_INPUT:  # a student may have patched it, to try their own code
        raise EOFError("nobody is there to answer input() during grading")
    return builtins.input(prompt)
