"""What came of one call."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Raised:
    """An exception, as data."""

    kinds: tuple[str, ...]  # its class's name, then its bases' names
    message: str
    frames: tuple[tuple[str, int, str], ...] = ()  # (file, line, function), outermost first


@dataclass(frozen=True, eq=False)
class Outcome:
    value: Any = None
    error: Raised | None = None
    printed: str = ""
    changed: tuple[int | str, ...] = ()  # positions or keywords of the arguments that the call changed


@dataclass(frozen=True)
class Handle:
    """An object that is not data, and stays in the process that owns it."""

    key: int | str  # a number, or the top-level name that it is bound to
    kind: str  # its type's name
