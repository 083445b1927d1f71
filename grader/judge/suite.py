"""A topic's tests: collected once by pytest, then run case by case for many students."""

import inspect
import runpy
from copy import deepcopy
from pathlib import Path
from typing import Any

import pytest

from grader.course.catalogue import collecting
from grader.errors import TopicError
from grader.judge import fixtures
from grader.judge.collection import Collection, authoring_error
from grader.judge.exercises import Exercise, Test, by_test, case_id, parameters_of
from grader.judge.fixtures import FIXTURES, Stage
from grader.judge.reference import Reference
from grader.judge.state import ReachableState

_CATALOGUES = ("mistakes.py", "alternatives.py", "pictures.py")
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_PLAIN_MARKS = {"exercise", "hidden", "public", "parametrize"}


class Suite:
    def __init__(self, reference: Reference, seed: int) -> None:
        self.topic, self._reference, self._seed = reference.topic, reference, seed
        if not self.topic.tests:
            raise TopicError(f"{self.topic.folder}: there is no test_*.py, so nothing can be graded.")
        with collecting() as self.catalogue, reference.importable():
            self._first = self._latest = Collection(self.topic.folder, self.topic.tests, seed)
            for path in filter(Path.is_file, (self.topic.folder / name for name in _CATALOGUES)):
                try:
                    runpy.run_path(str(path))
                except (Exception, SystemExit) as error:
                    raise authoring_error(error, self.topic.folder.parent, self.topic.folder) from None
        self.items = list(self._first.items.values())
        self._direct = set(filter(_is_plain, self.items))
        self._state: dict[pytest.Function, ReachableState] = {}
        for cases in by_test(self.items):
            self._state |= dict.fromkeys(cases, ReachableState(_roots(cases), self.topic.folder.parent))
        restorable = (item for item in self.items if self._state[item].is_restorable)
        self._parameters = {item: deepcopy(parameters_of(item)) for item in restorable}

    def close(self) -> None:
        for collection in {self._first, self._latest}:
            collection.close()

    def only_computes(self, test: Test) -> bool:
        """Whether it provably does nothing but draw from `rng`, call and compare."""
        state = self._state[test.cases[0]]
        return state.only_computes and not test.inside and all(map(_has_only_our_fixtures, test.cases))

    def reset(self, exercise: Exercise) -> None:
        """State that cannot be copied, such as a generator, is made afresh by importing the tests again."""
        if not all(test.inside or self._state[test.cases[0]].is_restorable for test in exercise.tests):
            if self._latest is not self._first:
                self._latest.close()
            self._reference.forget_values()
            with self._reference.importable():
                self._latest = Collection(self.topic.folder, self.topic.tests, self._seed)

    def run(self, item: pytest.Function, test: Test, stage: Stage) -> None:
        """Run one case as if no other had run before it. Raises whatever the test raises."""
        if (state := self._state[item]).is_restorable:
            state.restore()
            parameters = deepcopy(self._parameters[item])
        else:
            item = self._latest.items[case_id(item)]
            parameters = parameters_of(item)
        if test.inside:
            stage.run_inside(item, test, parameters)
        elif item in self._direct and self._reference.shortcuts.direct_calls:
            given = stage.fixtures(item) | parameters
            item.obj(**{name: given[name] for name in item._fixtureinfo.argnames})
        else:
            parameters_of(item).update(parameters)
            _run_with_hooks(item, stage)


def _run_with_hooks(item: pytest.Function, stage: Stage) -> None:
    if item.instance:
        vars(item.instance).clear()
    item.stash[FIXTURES] = stage.fixtures(item)
    item._initrequest()
    passed = pytest.CallInfo.from_call(lambda: None, "call")
    item.ihook.pytest_runtest_makereport(item=item, call=passed)  # `tmp_path` reads it, then cleans up
    try:
        item.ihook.pytest_runtest_setup(item=item)
        item.ihook.pytest_runtest_call(item=item)
    finally:
        item.ihook.pytest_runtest_teardown(item=item, nextitem=None)


def _fixtures(item: pytest.Function) -> list[Any]:
    """The functions of the fixtures that it uses, other than ours and its parameters."""
    functions = (each.func for found in item._fixtureinfo.name2fixturedefs.values() for each in found)
    return [each for each in functions if each.__module__ not in (fixtures.__name__, "_pytest.python")]


def _hooks(item: pytest.Function) -> list[Any]:
    """The author's own hooks round each test."""
    callers = (getattr(item.config.hook, f"pytest_runtest_{name}") for name in ("setup", "call", "teardown"))
    functions = (each.function for caller in callers for each in caller.get_hookimpls())
    return [each for each in functions if each.__module__.endswith("conftest")]


def _roots(items: list[pytest.Function]) -> list[Any]:
    """Where a test's state can be reached from."""
    first = items[0]
    functions = [getattr(each, "__func__", each) for each in (first.function, *_fixtures(first))]
    named = (value for name, value in vars(first.module).items() if name.startswith(("setup_", "teardown_")))
    return [*functions, first.cls, *_hooks(first), *named, *map(parameters_of, items)]


def _has_only_our_fixtures(item: pytest.Function) -> bool:
    return not (_fixtures(item) or _hooks(item)) and "request" not in item._fixtureinfo.argnames


def _is_plain(item: pytest.Function) -> bool:
    """Whether pytest would do no more than call it."""
    return (
        item.cls is None
        and not item.function.__code__.co_flags & _SUSPENDS  # which pytest rejects
        and {mark.name for mark in item.iter_markers()} <= _PLAIN_MARKS
        and _has_only_our_fixtures(item)
        and set(item.fixturenames) <= {"student", "reference", "rng", "request", *parameters_of(item)}
    )
