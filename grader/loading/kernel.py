"""IPython's own shell, in the sandboxed child: for a magic that needs it, and to run cells as a kernel does.

Starting it takes longer than grading most notebooks, so it is imported only here, and only when needed.
"""

import math
import os
import re
import shlex
import sys
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

_COUNT = re.compile(r"(?<!\S)-[nr] *(\d+) *")  # of `%timeit -n 10 -r 3`
_FEW_RUNS = 100


def start_shell(module: ModuleType) -> Any:
    """A shell on the notebook's namespace, which it leaves as it is. An error in a magic is raised."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    names, hooks = dict(vars(module)), (sys.excepthook, sys.modules["__main__"])
    kind: Any = type("ZMQInteractiveShell", (InteractiveShell,), {})  # how code tells that it is in Jupyter
    make = kind if InteractiveShell.initialized() else kind.instance  # the judge may itself be in a kernel
    shell = make(
        config=Config(HistoryManager={"enabled": False}, IPKernelApp={}),
        user_module=module,
        ipython_dir=os.path.abspath(os.path.expanduser("~/.ipython")),
    )
    shell.system = lambda command: make_folders(shell.var_expand(command, depth=1))
    shell.enable_gui = lambda *_toolkit: None
    shell.enable_matplotlib = lambda *_toolkit: (None, "agg")
    shell.showtraceback = _reraise
    vars(module).update(names)
    sys.excepthook, sys.modules["__main__"] = hooks
    return shell


def make_folders(command: str) -> None:
    """The sandbox starts no process, and `mkdir` is the only shell command that we do in its place."""
    if re.fullmatch(r"\s*mkdir [^;&|<>]*", command):
        for word in shlex.split(command, comments=True)[1:]:
            if not word.startswith("-"):
                os.makedirs(word, exist_ok=True)


class Kernel:
    """Runs whole cells, and forgives no slip: an error ends its cell, and a missing file is missing."""

    has_started = False  # in this process

    def __init__(self, shell: Any) -> None:
        Kernel.has_started = True
        self._shell = shell
        shell.kernel = SimpleNamespace()  # code looks for this to tell Jupyter from a terminal
        sys.argv = ["ipykernel_launcher.py", "-f", "kernel.json"]
        del shell.showtraceback, shell.user_ns["display"]
        shell.InteractiveTB.set_mode("Minimal")
        shell.user_ns.update(
            In=shell.history_manager.input_hist_parsed, Out=shell.history_manager.output_hist
        )
        timeit = shell.find_line_magic("timeit")

        def time_briefly(line: str, cell: str | None = None) -> Any:
            """Run it once, unless the student asks for a few runs, which the code may count on."""
            counts = list(map(int, _COUNT.findall(line)))
            is_few = len(counts) == 2 and math.prod(counts) <= _FEW_RUNS
            return timeit(line if is_few else "-n1 -r1 " + _COUNT.sub("", line), cell)

        shell.register_magic_function(time_briefly, "line_cell", "timeit")

    async def run_cell(self, text: str) -> None:
        """As ipykernel does, inside the running event loop."""
        shell = self._shell
        if "ipykernel" in text:  # code looks for this in sys.modules
            import_module("ipykernel")
        python = shell.transform_cell(text)
        if shell.should_run_async(text, transformed_cell=python):
            result = await shell.run_cell_async(text, store_history=True, transformed_cell=python)
            shell.events.trigger("post_execute")
            shell.events.trigger("post_run_cell", result)
        else:
            shell.run_cell(text, store_history=True)


def _reraise(*_error: Any, **_options: Any) -> NoReturn:
    raise
