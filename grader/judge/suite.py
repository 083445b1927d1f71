"""A topic's tests: collected once by pytest, then run case by case for many students."""

import inspect
import os
import re
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from traceback import extract_tb
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook
from _pytest.config import _prepareconfig

from grader.course.catalogue import collecting
from grader.course.topic import Topic
from grader.errors import TopicError
from grader.judge import fixtures
from grader.judge.fixtures import FIXTURES, Stage

_UNWANTED = (
    "cacheprovider stepwise terminal terminalprogress logging faulthandler warnings junitxml pastebin "
    "doctest unraisableexception threadexception debugging subtests"
)
_CATALOGUES = ("mistakes.py", "alternatives.py", "pictures.py")
_DATA = (int, float, list, dict, set, tuple, np.ndarray, np.random.Generator, np.random.RandomState)
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_PLAIN_MARKS = {"exercise", "hidden", "parametrize"}
_CLOCKS = re.compile(rb"^\s*(import|from) .*\b(time|timeit)\b", re.MULTILINE)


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


class Suite:
    """Build it while the reference is importable."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        if not topic.tests:
            raise TopicError(f"{topic.folder}: there is no test_*.py, so nothing can be graded.")
        self._errors: list[TopicError] = []
        with collecting() as self.catalogue:
            try:
                with _plain_asserts():
                    self.items = self._collect()
                for path in filter(Path.is_file, (topic.folder / name for name in _CATALOGUES)):
                    runpy.run_path(str(path))
            except (Exception, SystemExit) as error:
                self._errors.append(authoring_error(error, topic.folder.parent, topic.folder))
        if self._errors:
            raise self._errors[0]
        self.reads_clock = any(_CLOCKS.search(path.read_bytes()) for path in topic.tests)
        self._globals = {
            module: _changeable_globals(module) for module in {item.module for item in self.items}
        }
        self._parameters = {
            item: _copy(getattr(item, "callspec", None) and item.callspec.params) for item in self.items
        }
        self._plain = set(filter(_is_plain, self.items))

    def _collect(self) -> list[pytest.Function]:
        folder = self.topic.folder
        arguments = [
            *("-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder.parent}"),
            *("--disable-plugin-autoload", "--assert=plain", "--capture=no", "--import-mode=importlib"),
            "-otmp_path_retention_policy=failed",
            *(f"-pno:{name}" for name in _UNWANTED.split()),
            *map(str, self.topic.tests),
        ]
        with pytest.MonkeyPatch.context() as environment:  # the instructor's own pytest settings have no say
            for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
                environment.delenv(name, raising=False)
            self._config = _prepareconfig(arguments, [fixtures, self])
        self._config._do_configure()
        self._session = pytest.Session.from_config(self._config)
        self._config.hook.pytest_sessionstart(session=self._session)
        return [item for item in self._session.perform_collect() if isinstance(item, pytest.Function)]

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        self._errors.append(authoring_error(call.excinfo.value, self.topic.folder.parent, node.path))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            path = self.topic.folder / report.fspath
            self._errors.append(TopicError(f"{path}: the file is skipped, so its points would be lost."))

    def close(self) -> None:
        self._config._ensure_unconfigure()

    def run(self, item: pytest.Function, stage: Stage) -> None:
        """Run one case as if no other had run before it. Raises whatever the test raises."""
        vars(item.module).update(_copy(self._globals[item.module]))
        parameters, staged = _copy(self._parameters[item]), stage.fixtures(item)
        if item in self._plain:  # pytest would do no more than this, at several times the cost
            item.obj(**{name: (staged | parameters)[name] for name in item._fixtureinfo.argnames})
            return
        if parameters:
            item.callspec.params.update(parameters)
        item.stash[FIXTURES] = staged
        item._initrequest()
        passed = pytest.CallInfo.from_call(lambda: None, "call")
        item.ihook.pytest_runtest_makereport(item=item, call=passed)  # `tmp_path` reads it, then cleans up
        try:
            item.ihook.pytest_runtest_setup(item=item)
            item.ihook.pytest_runtest_call(item=item)
        finally:
            item.ihook.pytest_runtest_teardown(item=item, nextitem=None)


def _is_plain(item: pytest.Function) -> bool:
    """Whether a case is a bare function of our fixtures and its own parameters."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    definitions = [found[-1] for found in item._fixtureinfo.name2fixturedefs.values()]
    return (
        item.cls is None
        and not item.function.__code__.co_flags & _SUSPENDS  # which pytest rejects
        and {mark.name for mark in item.iter_markers()} <= _PLAIN_MARKS
        and set(item.fixturenames) <= {"student", "reference", "rng", "request", *parameters}
        and "request" not in item._fixtureinfo.argnames
        and all(each.func.__module__ in (fixtures.__name__, "_pytest.python") for each in definitions)
    )


def _copy(values: dict[str, Any] | None) -> dict[str, Any]:
    try:
        return deepcopy(values) if values else {}
    except TypeError:  # a module, say
        return dict(values or {})


def _changeable_globals(module: Any) -> dict[str, Any]:
    """The module's data that its functions mention, and so might change."""
    holders = [module, *(value for value in vars(module).values() if isinstance(value, type))]
    functions = [
        getattr(value, "__wrapped__", value) for holder in holders for value in vars(holder).values()
    ]
    codes = [function.__code__ for function in functions if isinstance(function, FunctionType)]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    mentioned = {name for code in codes for name in code.co_names}
    named = ((name, value) for name, value in vars(module).items() if name in mentioned)
    return _copy({name: v for name, v in named if isinstance(v, _DATA) or hasattr(type(v), "to_numpy")})
