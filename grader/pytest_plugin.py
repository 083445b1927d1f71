"""The pytest entry point. Every pytest run in the environment loads it, so it only adds one option."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gradewell").addoption(
        "--grader-submission", metavar="FILE", help="run a topic's tests on this notebook, in the sandbox"
    )


def is_grader(path: Path) -> bool:
    """Whether this is a test file of a topic."""
    has_solution = any(path.with_name(name).is_file() for name in ("solution.py", "solution.ipynb"))
    return has_solution and path.parent.parent.name == "solutions" and b"mark.exercise" in path.read_bytes()


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> None:
    if is_grader(module_path):
        parent.config.pluginmanager.import_plugin("grader.judge.standalone")
