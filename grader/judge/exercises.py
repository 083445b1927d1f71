"""A topic's exercises, as its pytest items describe them."""

import ast
import inspect
import math
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unittest import TestCase

import pytest

from grader.errors import TopicError
from grader.i18n import key
from grader.judge.excerpt import excerpt
from grader.loading.names import names_in, package
from grader.sandbox import inside

MAX_SECONDS = 3600


@dataclass(frozen=True)
class ExerciseMarker:
    """The arguments of `@pytest.mark.exercise`."""

    name: str
    points: float = 1
    mutates: bool = False
    uses: Sequence[str] = ()
    seconds: float | None = None
    formerly: str | Sequence[str] = ()

    @property
    def old_names(self) -> tuple[str, ...]:
        return (self.formerly,) if isinstance(self.formerly, str) else tuple(self.formerly)

    @property
    def is_valid(self) -> bool:
        """Raises TypeError for some arguments of the wrong type."""
        return (
            0 <= self.points < math.inf
            and (self.seconds is None or 0 < self.seconds <= MAX_SECONDS)
            and not isinstance(self.uses, str)
            and all(isinstance(name, str) for name in (self.name, *self.uses))
            and all(map(str.isidentifier, self.old_names))
        )


@dataclass(frozen=True, eq=False)
class Test:
    """A test function, which earns its points only if all of its cases pass."""

    __test__ = False

    name: str
    title: str
    points: float
    cases: tuple[pytest.Function, ...]
    mutates: bool
    hidden: bool
    public: bool
    inside: bool

    @property
    def is_secret(self) -> bool:
        """The student's code can read it as it runs, so nothing that this code says may reach the report."""
        return self.inside and not self.public

    @cached_property
    def source(self) -> str:
        """The test, with the statements of its file that it needs, and no other test."""
        return excerpt(self.cases[0], decorated=True)

    @cached_property
    def bare_source(self) -> str:
        """The same without its marks, so that it runs without pytest."""
        return excerpt(self.cases[0], decorated=False)


@dataclass(frozen=True, eq=False)
class Exercise:
    name: str
    names: tuple[str, ...]  # what the student defines for it
    tests: tuple[Test, ...]
    seconds: float
    formerly: tuple[str, ...] = ()  # what earlier releases called it
    placed: bool = False  # its tests run at a place in the notebook, and not at its end
    precedes_secret: bool = False  # a secret test further on may need what its inside tests leave behind

    @property
    def points(self) -> float:
        return round(sum(test.points for test in self.tests), 6)

    @cached_property
    def runs_inside(self) -> bool:
        return any(test.inside for test in self.tests)

    @cached_property
    def passes(self) -> list[tuple[Test, bool]]:
        """Each test to run, and whether in the process that is kept for secret tests."""
        repeats = self.precedes_secret and not any(test.is_secret for test in self.tests)
        repeated = [(test, True) for test in self.tests if repeats and test.inside]
        return [(test, test.is_secret) for test in self.tests] + repeated


def where(item: pytest.Item) -> str:
    return f"{item.path}:{(item.reportinfo()[1] or 0) + 1}"


def case_id(item: pytest.Item) -> str:
    """The same wherever pytest was started from."""
    return f"{item.path.name}::{item.nodeid.partition('::')[2]}"


def parameters_of(item: pytest.Function) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def by_test(items: Iterable[pytest.Function]) -> list[list[pytest.Function]]:
    """The cases of each test function."""
    tests: dict[tuple[object, str], list[pytest.Function]] = {}
    for item in items:
        tests.setdefault((item.parent, item.originalname), []).append(item)
    return list(tests.values())


def gather(items: Iterable[pytest.Function], seconds: float, places: Sequence[str]) -> list[Exercise]:
    """Group cases into tests, and tests into exercises. `places` names the placed ones, in order."""
    markers: dict[str, dict[pytest.Function, ExerciseMarker]] = {}
    for item in items:
        if marker := _marker(item):
            markers.setdefault(marker.name, {})[item] = marker
    tests = {name: [_test(cases, own[cases[0]]) for cases in by_test(own)] for name, own in markers.items()}
    secret = (at for at, name in enumerate(places) if any(test.is_secret for test in tests.get(name, ())))
    before_secret = places[: max(secret, default=0)]

    def exercise(name: str, own: Collection[ExerciseMarker]) -> Exercise:
        default = () if name in places else (name,)
        return Exercise(
            name,
            names=tuple(dict.fromkeys(each for marker in own for each in marker.uses or default)),
            tests=tuple(tests[name]),
            seconds=max((marker.seconds for marker in own if marker.seconds), default=seconds),
            formerly=tuple(dict.fromkeys(each for marker in own for each in marker.old_names)),
            placed=name in places,
            precedes_secret=name in before_secret,
        )

    return [exercise(name, own.values()) for name, own in markers.items()]


def _marker(item: pytest.Function) -> ExerciseMarker | None:
    mark = item.get_closest_marker("exercise")
    if mark is None:
        if "student" in item.fixturenames:
            raise TopicError(f'{where(item)}: mark {item.name} with @pytest.mark.exercise("name", points=1).')
        return None
    if isinstance(item.instance, TestCase):
        raise TopicError(f"{where(item)}: use a plain class, as a unittest.TestCase takes no `student`.")
    with suppress(TypeError):
        if (marker := ExerciseMarker(*mark.args, **mark.kwargs)).is_valid:
            return marker
    raise TopicError(
        f'{where(item)}: write the mark as exercise("name", points=2), with points of 0 or more. '
        f'It also takes mutates=True, uses=["name", ...], formerly="old", and seconds up to {MAX_SECONDS}.'
    )


def _test(cases: list[pytest.Function], marker: ExerciseMarker) -> Test:
    first, name = cases[0], cases[0].originalname
    summary = key((inspect.getdoc(first.function) or "").partition("\n\n")[0])
    title = summary or name.removeprefix("test").replace("_", " ").strip().capitalize()
    marks = {mark.name for case in cases for mark in case.iter_markers()}
    flags = {flag: flag in marks for flag in ("hidden", "public", "inside")}
    test = Test(name, title, float(marker.points), tuple(cases), marker.mutates, **flags)
    if (test.public or test.inside) and (problem := _why_not_handed_over(test)):
        raise TopicError(f"{where(first)}: {problem}")
    return test


def _why_not_handed_over(test: Test) -> str:
    """What keeps a test's source from going to the student's kernel or process."""
    first = test.cases[0]
    if test.public and test.hidden:
        return "a test cannot be both public and hidden."
    if not test.source:
        return "define a public or inside test at the top level of its file."
    imports = names_in(ast.parse(test.source)).imports
    if "reference" in first.fixturenames or "solution" in map(package, imports):
        return "students' code gets a public or inside test, so it may not use `reference` or the solution."
    others = set(first._fixtureinfo.argnames).difference(inside.FIXTURES, parameters_of(first))
    if test.inside and (first.cls or others):
        return "an inside test is a plain function of student, rng, monkeypatch and its own parameters."
    return ""
