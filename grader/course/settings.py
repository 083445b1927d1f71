"""A topic's `topic.toml`."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, get_type_hints
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta

from grader.errors import TopicError, nearest

_Text = Annotated[str, Meta(min_length=1)]
_DottedName = Annotated[str, Meta(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)*\Z")]
_Seed = Annotated[int, Meta(ge=0, lt=2**32)]
_Percent = Annotated[float, Meta(ge=0, le=100, description="a number from 0 to 100")]
_Moment = Annotated[datetime | None, Meta(description="a date with a time, like 2027-03-14T23:59:00+08:00")]
_MOMENTS = ("opens", "closes", "due")


@dataclass(frozen=True)
class Settings:
    """Each description completes the message "<key> must be …"."""

    title: Annotated[_Text, Meta(description="some text in quotes")] = ""
    seconds: Annotated[float, Meta(ge=0.01, le=3600, description="a number from 0.01 to 3,600")] = 5.0
    memory_mb: Annotated[int, Meta(ge=64, le=2**20, description="a whole number from 64 to 1,048,576")] = 2048
    follow_through: Annotated[bool, Meta(description="true or false, without quotes")] = True
    forbid: Annotated[
        tuple[_DottedName, ...],
        Meta(description='a list of modules or dotted names, like ["sklearn", "numpy.linalg.lstsq"]'),
    ] = ()
    seed_each_cell: Annotated[
        _Seed | dict[str, _Seed] | None,
        Meta(description="a whole number from 0 to 4,294,967,295, or a variable's, like {rng_seed = 42}"),
    ] = None
    opens: _Moment = None  # this and the next two are for the course's site
    closes: _Moment = None
    attempts: Annotated[int, Meta(ge=1, le=10_000, description="a whole number from 1 to 10,000")] = 100
    due: _Moment = None
    timezone: Annotated[_Text | None, Meta(description='a name in quotes, like "Asia/Taipei"')] = None
    grace_minutes: Annotated[float, Meta(ge=0, le=525_600, description="a number from 0 to 525,600")] = 0.0
    late_penalty: _Percent = 0.0  # of the earned score, for each started day
    late_limit: _Percent = 100.0  # the most that lateness can cost


_TYPES = get_type_hints(Settings, include_extras=True)


def _validated(key: str, value: Any, timezone: str | None) -> Any:
    if key in _MOMENTS and isinstance(value, str) and ":" in value:
        with suppress(ValueError):
            value = datetime.fromisoformat(value)  # people leave out the seconds, which msgspec requires
    try:
        valid = msgspec.convert(value.strip() if isinstance(value, str) else value, _TYPES[key])
    except msgspec.ValidationError:
        raise ValueError(f"must be {_TYPES[key].__metadata__[-1].description}.") from None
    if key == "timezone":
        _check_zone(valid)
    return _in_zone(valid, timezone) if key in _MOMENTS and valid.tzinfo is None else valid


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        advice = nearest(name, available_timezones())
        advice = advice if len(advice) < 80 else 'Use a name like "Asia/Taipei".'
        raise ValueError(f"{name!r} is not a known time zone. {advice}") from None


def _in_zone(due: datetime, timezone: str | None) -> datetime:
    if timezone is None:
        raise ValueError('has no time zone. Add an offset such as +08:00, or set timezone = "Asia/Taipei".')
    local = due.replace(tzinfo=ZoneInfo(timezone))
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ValueError(f"falls in the hour when clocks change in {timezone}. Add its offset.")
    return local


def read_settings(path: Path) -> Settings:
    """The settings in `path`, or the defaults if there is no such file. A time always gets its zone."""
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

    for key in sorted(table, key=lambda key: key in _MOMENTS):  # the zone is checked before it is used
        if key not in _TYPES:
            raise fault(key, f"there is no setting {key!r}. {nearest(key, _TYPES)}")
        try:
            table[key] = _validated(key, table[key], table.get("timezone"))
        except ValueError as error:
            raise fault(key, f"{key} {error}") from None
    return Settings(**table)
