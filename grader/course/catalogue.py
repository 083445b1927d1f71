"""What an author registers beside the tests: wrong answers, other right answers and pictures."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from grader.errors import TopicError
from grader.i18n import key

T = TypeVar("T", bound=Callable[..., Any])


@dataclass(frozen=True)
class Answer:
    """A known wrong answer, or another right one."""

    of: str
    name: str
    code: Callable[..., Any]
    hint: str
    where: str  # file and line


@dataclass(frozen=True)
class Equivalent:
    of: str
    mutant: str
    reason: str
    where: str


@dataclass
class Catalogue:
    mistakes: list[Answer] = field(default_factory=list)
    alternatives: list[Answer] = field(default_factory=list)
    equivalents: list[Equivalent] = field(default_factory=list)
    pictures: list[Answer] = field(default_factory=list)


_open: ContextVar[Catalogue | None] = ContextVar("catalogue", default=None)


@contextmanager
def collecting() -> Iterator[Catalogue]:
    """Gather what is registered inside the block. Outside one, the decorators keep nothing."""
    catalogue = Catalogue()
    token = _open.set(catalogue)
    try:
        yield catalogue
    finally:
        _open.reset(token)


def _caller(depth: int) -> str:
    frame = sys._getframe(depth + 1)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def _catalogue() -> Catalogue:
    return _open.get() or Catalogue()


def _register(answers: list[Answer], of: str, needs_hint: bool = False) -> Callable[[T], T]:
    where = _caller(2)

    def register(code: T) -> T:
        hint = key(code.__doc__ or "")
        if needs_hint and not hint:
            raise TopicError(f"{where}: give {code.__name__} a docstring, which is the student's hint.")
        name, taken = code.__name__, {answer.name for answer in answers if answer.of == of}
        answers.append(Answer(of, f"{name}_{len(taken) + 1}" if name in taken else name, code, hint, where))
        return code

    return register


def mistake(of: str) -> Callable[[T], T]:
    """Register a wrong answer to the exercise `of`. Its docstring is the hint for whoever matches it."""
    return _register(_catalogue().mistakes, of, needs_hint=True)


def alternative(of: str) -> Callable[[T], T]:
    """Register another right answer, which `grader verify` requires to pass."""
    return _register(_catalogue().alternatives, of)


def picture(of: str) -> Callable[[T], T]:
    """Register a function that returns the `Curve`, `Boundary`, `Bars` or `Table` to draw on a failure."""
    return _register(_catalogue().pictures, of)


def equivalent(of: str, mutant: str, reason: str) -> None:
    """Say why a mutant that `grader verify` lists as a survivor is in fact a right answer."""
    if not reason.strip():
        raise TopicError(f"{_caller(1)}: give the reason why this mutant is equivalent.")
    _catalogue().equivalents.append(Equivalent(of, mutant, reason, _caller(1)))
