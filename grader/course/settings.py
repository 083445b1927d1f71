"""A topic's `topic.toml`."""

import math
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import TopicError, nearest


@dataclass(frozen=True)
class Settings:
    title: str = ""
    seconds: float = 5.0  # CPU time for each exercise
    memory_mb: int = 2048
    follow_through: bool = True
    forbid: tuple[str, ...] = ()
    due: datetime | None = None  # always carries its zone
    timezone: str | None = None
    grace_minutes: float = 0.0
    late_penalty: float = 0.0  # percent of the earned score for each started day
    late_limit: float = 100.0  # the most that lateness can cost, in percent


def _number(low: float, high: float = math.inf, kind: type = float) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if type(value) not in (int, kind) or not low <= value <= high or value == math.inf:
            noun = "a whole number" if kind is int else "a number"
            span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:,}"
            raise ValueError(f"must be {noun} {span}, not {value!r}.")
        return kind(value)

    return read


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be some text in quotes.")
    return value.strip()


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes.")
    return value


def _dotted_names(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(
        isinstance(name, str) and all(map(str.isidentifier, name.split("."))) for name in value
    ):
        raise ValueError('must be a list of modules or dotted names, like ["sklearn", "numpy.linalg.lstsq"].')
    return tuple(value)


def _moment(value: Any) -> datetime:
    if isinstance(value, str) and ":" in value:
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if not isinstance(value, datetime):
        raise ValueError("must be a date with a time, like 2027-03-14T23:59:00+08:00.")
    return value


def _zone(value: Any) -> str:
    name = _text(value)
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        advice = nearest(name, available_timezones())
        advice = advice if len(advice) < 80 else 'Use a name like "Asia/Taipei".'
        raise ValueError(f"{name!r} is not a known time zone. {advice}") from None
    return name


_READERS: dict[str, Callable[[Any], Any]] = {
    "title": _text,
    "seconds": _number(0.01, 3600),
    "memory_mb": _number(64, 2**20, int),
    "follow_through": _switch,
    "forbid": _dotted_names,
    "due": _moment,
    "timezone": _zone,
    "grace_minutes": _number(0, 525_600),
    "late_penalty": _number(0, 100),
    "late_limit": _number(0, 100),
}


def _in_zone(due: datetime, timezone: str | None) -> datetime:
    if timezone is None:
        raise ValueError('has no time zone. Add an offset such as +08:00, or set timezone = "Asia/Taipei".')
    local = due.replace(tzinfo=ZoneInfo(timezone))
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ValueError(f"falls in the hour when clocks change in {timezone}. Add its offset.")
    return local


def read_settings(path: Path) -> Settings:
    """The settings in `path`, or the defaults if there is no such file."""
    if not path.exists():
        return Settings()
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except UnicodeError:
        raise TopicError(f"{path}: save this file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        raise TopicError(f"{path}:{at[1] if at else len(text.splitlines())}: {error}") from None

    def fault(key: str, message: str) -> TopicError:
        start = re.search(rf"""^[ \t\["']*{re.escape(key)}\b""", text, re.MULTILINE)
        line = text.count("\n", 0, start.start()) + 1 if start else 1
        return TopicError(f"{path}:{line}: {message}")

    for key in table:
        if key not in _READERS:
            raise fault(key, f"there is no setting {key!r}. {nearest(key, _READERS)}")
        try:
            table[key] = _READERS[key](table[key])
        except ValueError as error:
            raise fault(key, f"{key} {error}") from None
    settings = Settings(**table)
    if settings.due is None or settings.due.tzinfo is not None:
        return settings
    try:
        return replace(settings, due=_in_zone(settings.due, settings.timezone))
    except ValueError as error:
        raise fault("due", f"due {error}") from None
