"""How two lots of keys, columns or row labels differ, in words."""

import reprlib
import sys
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date, datetime, time
from itertools import islice
from typing import Any

import numpy as np

from grader.i18n import _

NAMED = 4  # labels in one sentence


def as_day(value: Any) -> Any:
    """A midnight as its date, so that every spelling of a day is the same day."""
    if isinstance(value, np.datetime64) and value == value.astype("M8[us]"):
        value = value.astype("M8[us]").item()
    is_plain = isinstance(value, datetime) and not is_missing(value) and value.tzinfo is None
    return value.date() if is_plain and value.time() == time() else value


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def label(value: Any) -> str:
    value = as_day(value)
    if isinstance(value, tuple):
        return f"({_listed(value)})"
    if isinstance(value, int) and value.bit_length() > 130:
        return _("(a huge integer)")
    if isinstance(value, date):
        return str(value)
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)


def difference(got: Iterable[Any], expected: Iterable[Any]) -> str:
    """What is missing and what is left over; empty if only the order differs, or it cannot be told."""
    try:
        given, wanted = Counter(map(as_day, got)), Counter(map(as_day, expected))
        missing, extra = wanted - given, given - wanted
        sentences = (
            _("Missing: {labels}.").format(labels=_listed(missing)) if missing else "",
            _("Not expected: {labels}.").format(labels=_listed(extra)) if extra else "",
        )
    except (TypeError, ValueError):  # a label that cannot be hashed or written
        return ""
    return " ".join(filter(None, sentences))


def _listed(labels: Collection[Any]) -> str:
    first = list(map(label, islice(labels, NAMED)))
    return ", ".join(first + ["…"] * (len(labels) > NAMED))
