"""What an author's `@picture` returns: fixed, public inputs, and how to draw the exercise's result for them.

`call` is always the exercise's tuple of arguments.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Curve:
    """The result against `x`; with `basis`, the result is θ and the curve is `basis @ θ`."""

    call: tuple[Any, ...]
    x: ArrayLike
    points: tuple[ArrayLike, ArrayLike] | None = None  # the data's x and y, drawn as dots
    basis: ArrayLike | None = None
    xlabel: str = ""
    ylabel: str = ""


@dataclass(frozen=True, eq=False)
class Boundary:
    """A classifier of (n, 2) `points`. The result is θ (3,) or Θ (3, k) for [1, x1, x2], or n labels."""

    call: tuple[Any, ...]
    points: ArrayLike
    labels: ArrayLike


@dataclass(frozen=True, eq=False)
class Bars:
    """A one-dimensional result, such as a distribution."""

    call: tuple[Any, ...]
    labels: Sequence[str] | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """A two-dimensional result, with names for its rows and columns."""

    call: tuple[Any, ...]
    rows: Sequence[str] | None = None
    columns: Sequence[str] | None = None


Picture = Curve | Boundary | Bars | Table
