"""The namespace that a program's steps run in: what a kernel would offer them, without the kernel.

This runs in the sandboxed child, so it imports only the standard library.
"""

import builtins
import sys
import time
from collections.abc import Coroutine, Iterable
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

_CO_COROUTINE = 0x80  # inspect.CO_COROUTINE, without the cost of importing inspect


class Workspace:
    def __init__(self) -> None:
        self.module = ModuleType("__main__")
        self.names: dict[str, Any] = vars(self.module)
        self.names.update(__file__="submission.py", display=_display, get_ipython=_Shell, input=_input)
        self._callables: dict[str, Any] = {}
        self._cell = ""

    def run(self, code: CodeType) -> None:
        """Run one step. It raises whatever the statement raises."""
        if code.co_filename != self._cell:
            self._cell = code.co_filename
            close_figures()  # as a kernel does between cells
        main = sys.modules["__main__"]
        sys.modules["__main__"] = self.module  # where pickle and dataclasses look for a notebook's classes
        try:
            outcome = eval(code, self.names)
            if code.co_flags & _CO_COROUTINE:
                _await(outcome)
        finally:
            sys.modules["__main__"] = main
            self._callables.update({name: value for name, value in self.names.items() if callable(value)})

    def finish(self, functions: Iterable[str]) -> None:
        """Give each function's name back to the last callable that it had, which may be a builtin."""
        for name in functions:
            if name in self._callables:
                self.names[name] = self._callables[name]
            elif name in self.names and hasattr(builtins, name):
                del self.names[name]


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _await(statement: Coroutine[Any, Any, None]) -> None:
    """Run a top-level `await`. The usual loop wakes itself through a socket, and the sandbox allows none."""
    import asyncio

    class PollingLoop(asyncio.BaseEventLoop):
        _selector = SimpleNamespace(select=lambda timeout: time.sleep(0 if timeout == 0 else 0.001))

        def _process_events(self, _events: None) -> None:
            """There is no input or output to wait for."""

        def _write_to_self(self) -> None:
            """It never sleeps long enough to need waking."""

    with asyncio.Runner(loop_factory=PollingLoop) as runner:
        runner.run(statement)


class _Shell:
    """Stands in for IPython's shell. The magics that matter were expanded before the code got here."""

    def __getattr__(self, _name: str) -> Any:
        return lambda *_args, **_options: None


def _display(*values: object, **_options: object) -> None:
    for value in values:
        print(repr(value))


def _input(_prompt: object = "") -> str:
    raise EOFError("nobody is there to answer input() during grading")
