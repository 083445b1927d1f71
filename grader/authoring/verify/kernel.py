"""Run a notebook top to bottom in a real kernel, as "Restart and run all" does."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbconvert.preprocessors import ExecutePreprocessor
from nbformat.v4 import new_code_cell, new_notebook

from grader.loading.document import Cell

CELL_SECONDS = 300


class Stop(NamedTuple):
    cell: Cell
    cause: str


class _OwnKernel(AsyncKernelManager):
    """A kernel of this very Python, whichever ones the user has registered."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def run_all(cells: Iterable[Cell], beside: Iterable[Path]) -> Stop | None:
    """Where and why the run stopped, if it did. It works on copies of the files `beside` it."""
    code = [cell for cell in cells if cell.kind == "code"]
    notebook = new_notebook(cells=[new_code_cell(cell.source) for cell in code])
    started: list[int] = []
    runner = ExecutePreprocessor(
        kernel_name="python3",
        kernel_manager_class=_OwnKernel,
        timeout=CELL_SECONDS,
        shutdown_kernel="immediate",
        on_cell_start=lambda cell_index, **_cell: started.append(cell_index),
        extra_arguments=["--HistoryManager.enabled=False"],
    )
    runner.log.disabled = True
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for path in beside:
            (shutil.copytree if path.is_dir() else shutil.copyfile)(path, Path(folder, path.name))
        try:
            runner.preprocess(notebook, {"metadata": {"path": folder}})
        except CellExecutionError as error:
            return Stop(code[started[-1]], f"{error.ename}: {error.evalue}")
        except CellTimeoutError:
            return Stop(code[started[-1]], f"it ran for more than {CELL_SECONDS} s")
        except DeadKernelError:
            return Stop(code[started[-1]], "the kernel died")
    return None
