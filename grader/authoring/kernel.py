"""Run the author's own cells in a real Jupyter kernel."""

import os
import subprocess
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from grader.authoring.archive import write_files
from grader.authoring.notebooks import MAY_RAISE
from grader.loading.document import Cell

CELL_SECONDS = 300


class CellFailed(Exception):
    """The message says how."""


class KernelLost(CellFailed):
    """No later cell can run."""


class Stop(NamedTuple):
    cell: Cell
    cause: str


@contextmanager
def kernel(folder: Path) -> Iterator[Callable[[str], str]]:
    """A function that runs a cell in `folder`, and returns the text of the value that it shows."""

    def run(source: str) -> str:
        try:
            outputs = client.execute_cell(new_code_cell(source), 0).outputs
        except CellExecutionError as error:
            raise CellFailed(f"{error.ename}: {error.evalue}") from None
        except CellTimeoutError:
            raise KernelLost(f"it ran for more than {CELL_SECONDS} s") from None
        except DeadKernelError:
            raise KernelLost("the kernel died") from None
        return next((each.data.get("text/plain", "") for each in reversed(outputs) if "data" in each), "")

    with TemporaryDirectory() as sockets:
        # With no kernel folders, the kernel is this very Python. Socket files need no network.
        manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if os.name == "posix":
            manager.transport, manager.ip = "ipc", f"{sockets}/kernel"
        client = NotebookClient(
            new_notebook(cells=[new_code_cell()]),
            manager,
            timeout=CELL_SECONDS,
            shutdown_kernel="immediate",
            extra_arguments=["--HistoryManager.enabled=False"],
        )
        client.log.disabled = True
        client.comm_open_handlers = {}  # answering a widget's messages sometimes leaves the kernel stuck
        quiet = subprocess.DEVNULL
        # The judge sets MPLBACKEND. With it, a kernel would draw each cell's plot over the last one's.
        env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        with client.setup_kernel(cleanup_kc=True, cwd=folder, env=env, stdout=quiet, stderr=quiet):
            yield run


def failures(cells: Iterable[Cell], files: Mapping[str, bytes]) -> Generator[Stop, None, None]:
    """Run the cells in order, beside a copy of `files`. Jupyter goes past those with its tag for errors."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_files(Path(folder), files)
        with kernel(Path(folder)) as run:
            for cell in (cell for cell in cells if cell.kind == "code"):
                try:
                    run(cell.source)
                except KernelLost as failure:
                    yield Stop(cell, str(failure))
                    return
                except CellFailed as failure:
                    if MAY_RAISE not in cell.metadata.get("tags", ()):
                        yield Stop(cell, str(failure))


def run_all(cells: Iterable[Cell], files: Mapping[str, bytes]) -> Stop | None:
    """Where and why "Restart and run all" stops, if it does."""
    with closing(failures(cells, files)) as stops:
        return next(stops, None)
