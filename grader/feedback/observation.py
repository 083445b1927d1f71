"""What is known about a failure: the calls that were made, and what came of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from grader.feedback.arrays import count, reals, whole
from grader.values.close import Close, close
from grader.values.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Call:
    """A call of a top-level function; with `args` of None, a look at a plain variable."""

    name: str
    args: tuple[Any, ...] | None
    kwargs: Mapping[str, Any] = field(default_factory=dict)

    @property
    def arguments(self) -> dict[int | str, Any]:
        """By position or keyword."""
        return dict([*enumerate(self.args or ()), *self.kwargs.items()])

    def altered(self, changes: Mapping[int | str, np.ndarray]) -> "Call":
        """With some arguments replaced, each by a value of the type that the test used."""
        new = {
            key: _like(old, changes[key]) if key in changes else old for key, old in self.arguments.items()
        }
        args = tuple(value for key, value in new.items() if isinstance(key, int))
        return Call(self.name, args, {key: new[key] for key in self.kwargs})


def _like(old: Any, new: np.ndarray) -> Any:
    array, kind = np.asarray(new), np.asarray(old).dtype
    if kind.kind in "biu" and whole(array):
        array = np.rint(array).astype(kind)
    if isinstance(old, np.ndarray):
        return array
    return tuple(array.tolist()) if isinstance(old, tuple) else array.tolist()


@dataclass(frozen=True, eq=False)
class Example:
    """A call that a test makes, with what the reference does for it. The whole class shares one."""

    call: Call
    reference: Outcome
    close: Close | None  # set where the test compares this very result with `close`

    @cached_property
    def tolerance(self) -> Close:
        """The test's own `close`, or else the usual one."""
        return close(self.reference.value) if self.close is None else self.close

    @cached_property
    def arrays(self) -> dict[int | str, np.ndarray]:
        """The numeric arguments."""
        found = {key: reals(value) for key, value in self.call.arguments.items() if type(value) is not bool}
        return {key: array for key, array in found.items() if array is not None}

    @cached_property
    def size(self) -> int:
        return count([*self.call.arguments.values()]) + count(self.reference.value)

    @cached_property
    def draws(self) -> bool:
        """Whether it takes a generator, so that right answers differ."""
        given = self.call.arguments.values()
        return self.close is None and any(isinstance(value, np.random.Generator) for value in given)


@dataclass(frozen=True, eq=False)
class Failure:
    """The first case that a test failed on."""

    call: Call | None  # the call at fault; for a method, `name` reads like "Model(2).fit(…).predict"
    outcome: Outcome | None
    example: Example | None  # set where the call can be made again, and the reference's result is known
    compared: tuple[Any, Close] | None  # the value and the `close` that it failed, if one did
    message: str  # the assertion's own message, or ""
    before: tuple[Call, ...] = ()  # where `call` concerns an object, the last few calls that led up to it
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of those calls, by their names

    @property
    def is_of_variable(self) -> bool:
        return self.call is not None and self.call.args is None and not self.call.name.endswith(")")


class KnownAnswers(Protocol):
    """What is known of one exercise. The judge computes it; the self-check reads it from a recording."""

    @property
    def name(self) -> str: ...

    @property
    def parameters(self) -> Sequence[str]:
        """The reference's parameter names."""

    @property
    def examples(self) -> Sequence[Example]:
        """Every call of the exercise's own name that can be made again, smallest first."""

    @property
    def hints(self) -> Mapping[str, str]:
        """Each known mistake's name and hint, in the author's order and untranslated."""

    @property
    def picture(self) -> Any:
        """The author's `Curve`, `Boundary`, `Bars` or `Table`, or None."""

    def mistake(self, name: str, call: Call) -> Outcome | None:
        """What a known mistake does for a call; None where that is not known."""

    def reference(self, call: Call) -> Outcome | None:
        """What the reference does for a new call; None where that is unknown or right answers disagree."""


Ask = Callable[[Call], Outcome | None]
"""Makes a call of the student's code. None means that it can no longer answer."""


@dataclass(frozen=True)
class Hint:
    text: str
    cause: str  # a known mistake's name, or "general:" and a kind


def general(kind: str, *sentences: str) -> Hint:
    return Hint(" ".join(filter(None, sentences)), f"general:{kind}")
