"""How one kind of value is taken apart and put together again."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Record(NamedTuple):
    kind: Any  # what `isinstance` recognises it by
    parts: Callable[[Any], Sequence[Any]]
    build: Callable[..., Any]


def checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind}")
    return value
