"""An exception from another process, made real again so that `except` and `pytest.raises` work."""

import builtins
import json
import statistics
from functools import lru_cache

import numpy as np

from grader.values.outcome import Raised

_LIBRARY = (np.linalg.LinAlgError, np.exceptions.AxisError, json.JSONDecodeError, statistics.StatisticsError)
_KNOWN: dict[str, type[Exception]] = {
    kind.__name__: kind
    for kind in (*vars(builtins).values(), *_LIBRARY)
    if isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, BaseExceptionGroup)
}


class Relayed(Exception):
    """Mixed into every exception that came from the other side."""

    raised: Raised

    def __str__(self) -> str:
        return self.raised.message


@lru_cache(maxsize=256)
def exception_class(kinds: tuple[str, ...]) -> type[Relayed]:
    """A class named `kinds[0]`. Equal lineages give the same class, so a course's own exceptions match."""
    if not kinds or kinds[0] == "Exception":
        return Relayed
    bases = (_KNOWN[kinds[0]], Relayed) if kinds[0] in _KNOWN else (exception_class(kinds[1:]),)
    return type(kinds[0] if kinds[0].isidentifier() else "Exception", bases, {"__str__": Relayed.__str__})


def rebuild(raised: Raised) -> Relayed:
    kind = exception_class(raised.kinds)
    error = kind.__new__(kind)
    error.args, error.raised = (raised.message,), raised
    return error
