"""Running the author's cells in a kernel."""

from grader.authoring.kernel import failures
from grader.loading.document import Cell


def test_cells_go_on_after_an_error_but_not_after_the_kernel_has_died():
    sources = ["1 / 0", "import os\nos._exit(1)", "print('never')"]
    cells = [Cell("code", source, number) for number, source in enumerate(sources, 1)]
    stops = [(stop.cell.number, stop.cause) for stop in failures(cells, {})]
    assert stops == [(1, "ZeroDivisionError: division by zero"), (2, "the kernel died")]
