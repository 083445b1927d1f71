"""Collect a topic's tests in a pytest session that is kept open, through pytest's private API."""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np
import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook
from _pytest.config import _prepareconfig

from grader.errors import TopicError
from grader.judge import fixtures
from grader.judge.exercises import case_id

_UNWANTED = (
    "cacheprovider stepwise terminal terminalprogress logging faulthandler warnings junitxml pastebin "
    "doctest unraisableexception threadexception debugging subtests"
)


class Collection:
    """`items` are the cases, by id. It is also a pytest plugin, which hears of the faults in a test file."""

    def __init__(self, folder: Path, tests: tuple[Path, ...], seed: int) -> None:
        self._folder = folder
        self._errors: list[TopicError] = []
        np.random.seed(seed % 2**32)  # for data that a test file draws as it is imported
        random.seed(seed)
        try:
            with _plain_asserts():
                self.items = {case_id(item): item for item in self._collect(tests)}
        except (Exception, SystemExit) as error:
            self._errors.append(authoring_error(error, folder.parent, folder))
        if self._errors:
            raise self._errors[0]

    def _collect(self, tests: tuple[Path, ...]) -> list[pytest.Function]:
        arguments = [
            *("-c", os.devnull, f"--rootdir={self._folder}", f"--confcutdir={self._folder.parent}"),
            *("--disable-plugin-autoload", "--assert=plain", "--capture=no", "--import-mode=importlib"),
            "-otmp_path_retention_policy=failed",
            *(f"-pno:{name}" for name in _UNWANTED.split()),
            *map(str, tests),
        ]
        with pytest.MonkeyPatch.context() as environment:  # the instructor's own pytest settings have no say
            for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
                environment.delenv(name, raising=False)
            self._config = _prepareconfig(arguments, [fixtures, self])
        self._config._do_configure()
        session = pytest.Session.from_config(self._config)
        self._config.hook.pytest_sessionstart(session=session)
        return [item for item in session.perform_collect() if isinstance(item, pytest.Function)]

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        self._errors.append(authoring_error(call.excinfo.value, self._folder.parent, node.path))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            path = self._folder / report.fspath
            self._errors.append(TopicError(f"{path}: the file is skipped, so its points would be lost."))

    def close(self) -> None:
        self._config._ensure_unconfigure()


def authoring_error(error: BaseException, folder: Path, fallback: object) -> TopicError:
    """Name the author's own file and line."""
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    error = getattr(error, "cause", error)  # pytest wraps a fault in conftest.py
    if isinstance(error, TopicError):
        return error
    if isinstance(error, SyntaxError):
        return TopicError(f"{error.filename}:{error.lineno}: {error.msg}")
    frames = [
        frame for frame in extract_tb(error.__traceback__) if Path(frame.filename).is_relative_to(folder)
    ]
    place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else fallback
    return TopicError(f"{place}: {type(error).__name__}: {' '.join(str(error).split())}")


@contextmanager
def _plain_asserts() -> Iterator[None]:
    """Inside another pytest run, its import hook would make the tests' asserts quote their source."""
    hooks = [finder for finder in sys.meta_path if isinstance(finder, AssertionRewritingHook)]
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in hooks]
    try:
        yield
    finally:
        sys.meta_path[:0] = hooks
