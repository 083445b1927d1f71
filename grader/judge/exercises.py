"""A topic's exercises, as its pytest items describe them."""

import inspect
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from unittest import TestCase

import pytest

from grader.errors import TopicError
from grader.i18n import key


@dataclass(frozen=True)
class Mark:
    """The arguments of `@pytest.mark.exercise`."""

    name: str
    points: float = 1
    mutates: bool = False
    uses: Sequence[str] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.uses) or (self.name,)


@dataclass(frozen=True, eq=False)
class Test:
    """A test function, which earns its points only if all of its cases pass."""

    __test__ = False

    name: str
    title: str
    points: float
    hidden: bool
    mutates: bool
    cases: tuple[pytest.Function, ...]


@dataclass(frozen=True, eq=False)
class Exercise:
    name: str
    names: tuple[str, ...]  # what the student defines for it
    tests: tuple[Test, ...]

    @property
    def points(self) -> float:
        return round(sum(test.points for test in self.tests), 6)


def where(item: pytest.Item) -> str:
    return f"{item.path}:{(item.reportinfo()[1] or 0) + 1}"


def case_id(item: pytest.Item) -> str:
    """The same wherever pytest was started from."""
    return f"{item.path.name}::{item.nodeid.partition('::')[2]}"


def mark_of(item: pytest.Item) -> Mark | None:
    marker = item.get_closest_marker("exercise")
    if marker and isinstance(getattr(item, "instance", None), TestCase):
        raise TopicError(f"{where(item)}: use a plain class, as a unittest.TestCase takes no `student`.")
    if marker is None:
        if "student" in getattr(item, "fixturenames", ()):
            raise TopicError(f'{where(item)}: mark {item.name} with @pytest.mark.exercise("name", points=1).')
        return None
    try:
        mark = Mark(*marker.args, **marker.kwargs)
        is_sound = 0 <= mark.points < math.inf and not isinstance(mark.uses, str)
        if is_sound and all(isinstance(name, str) for name in (mark.name, *mark.uses)):
            return mark
    except TypeError:
        pass
    raise TopicError(
        f'{where(item)}: write the mark as exercise("name", points=2), with points of 0 or more. '
        'It also takes mutates=True and uses=["name", ...].'
    )


def gather(items: Iterable[pytest.Function]) -> list[Exercise]:
    """Group cases into tests, and tests into exercises."""
    grouped: dict[str, dict[tuple[object, str], list[tuple[pytest.Function, Mark]]]] = {}
    for item in items:
        if mark := mark_of(item):
            grouped.setdefault(mark.name, {}).setdefault((item.parent, item.originalname), []).append(
                (item, mark)
            )
    return [
        Exercise(
            name,
            tuple(dict.fromkeys(n for cases in tests.values() for _, mark in cases for n in mark.names)),
            tuple(_test([item for item, _ in cases], cases[0][1]) for cases in tests.values()),
        )
        for name, tests in grouped.items()
    ]


def _test(cases: list[pytest.Function], mark: Mark) -> Test:
    first = cases[0]
    summary = key((inspect.getdoc(first.function) or "").partition("\n\n")[0])
    return Test(
        name=first.originalname,
        title=summary or first.originalname.removeprefix("test").replace("_", " ").strip().capitalize(),
        points=float(mark.points),
        hidden=any(case.get_closest_marker("hidden") for case in cases),
        mutates=mark.mutates,
        cases=tuple(cases),
    )
