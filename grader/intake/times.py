"""Read dates and times as LMSs write them and as spreadsheets rewrite them. Nothing ambiguous is guessed."""

import calendar
import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

EXAMPLE = "2031-03-04 23:59"

_CLOCK = re.compile(
    r"""(?P<before>[上下]午|午[前後])?\s*T?(?<!\d)
        (?P<hour>\d\d?)(?:(?::|(?<=\s\d\d)\.(?=\d\d$))(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?=\s*[ap]\.?\s?m\b))
        \s*(?:(?P<after>[ap])\.?\s?m\b\.?)?\s*(?:uhr|o'clock)?
        \s*(?P<zone>[^\s,]*(?:\s?[+-]\d\d:?\d\d)?)$""",
    re.VERBOSE | re.IGNORECASE,
)
_SERIAL_ZERO = datetime(1899, 12, 30)  # Excel counts days from here
_MAX_LENGTH = 100
# The languages that an LMS is commonly set to, and the ways in which each writes the name of a month.
_LANGUAGES = (
    "en bg ca cs da de de_AT el es et eu fi fr ga gl he hr hu id is it lt lv ms nb nl pl pt ro ru sk sl sr "
    "sr_Latn sv tr uk"
)
_STYLES = [(use, width) for use in ("format", "stand-alone") for width in ("wide", "abbreviated")]


class UnclearTime(ValueError):
    """The message says what is wrong with the text, and how to write it."""


def read_moment(text: str, day_first: bool | None = None) -> datetime:
    """A date with its time of day. It has a zone only if the text names one."""
    when = read_time(text, day_first)
    if not isinstance(when, datetime):
        raise UnclearTime(f"{text.strip()!r} has no time of day. Write it like {EXAMPLE}.")
    return when


def read_time(text: str, day_first: bool | None = None) -> datetime | date:
    """A date, with its time of day if it has one. `day_first` says how to read 03/04/2031."""
    text = " ".join(unicodedata.normalize("NFKC", text[:_MAX_LENGTH]).split())
    try:
        if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):
            when = _SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
            return when.date() if text.isdecimal() else when
        clock = _CLOCK.search(text)
        day = _date(text[: clock.start()] if clock else text, day_first)
        return datetime.combine(day, _time(clock), _zone(clock["zone"])) if clock else day
    except UnclearTime as error:
        raise UnclearTime(f"{text!r} {error}. Write it like {EXAMPLE}.") from None
    except ValueError:
        raise UnclearTime(f"{text!r} is not a date and time. Write it like {EXAMPLE}.") from None


def day_comes_first(column: Iterable[str]) -> bool | None:
    """The order of day and month in a column of dates, if a date such as 25/03/2031 proves it."""
    found = (re.match(r"\D*(\d\d?)[/-](\d\d?)[/-]", text) for text in column)
    proofs = {int(pair[1]) > 12 for pair in found if pair and (int(pair[1]) > 12) != (int(pair[2]) > 12)}
    return proofs.pop() if len(proofs) == 1 else None


@lru_cache(maxsize=1024)
def _date(text: str, day_first: bool | None) -> date:
    numbers = re.findall(r"\d+", text)
    words = _words_in(text)
    if len(numbers) == 2 and words:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        months = _months_named(words, _year(year), int(day[:3]))
        if len(months) != 1:
            raise ValueError(text)
        month = str(months.pop())
    elif len(numbers) != 3 or not re.search(r"\d ?[-/.年년] ?\d+ ?[-/.月월] ?\d", text):
        raise ValueError(text)
    elif len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers
        if not _is_day_first(int(day), int(month), True if re.search(r"\d\. ?\d", text) else day_first):
            day, month = month, day
    if len(day + month) > 4:
        raise ValueError(text)
    return date(_year(year), int(month), int(day))


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", text.casefold()))


def _months_named(words: Collection[str], year: int, day: int) -> set[int]:
    """The months that fit the words best.

    "Listopada" is November in Polish and October in Croatian, and "mar." may be Tuesday or March. So a
    reading is better if it also explains the weekday.
    """
    readings: dict[int, int] = {}  # how many of the words each month explains
    for language in _LANGUAGES.split():
        months, weekdays = _names(language)
        for word in months.keys() & words:
            month = months[word]
            if day <= calendar.monthrange(year, month)[1]:
                weekday = calendar.weekday(year, month, day or 1)
                explained = 1 + any(weekdays.get(other) == weekday for other in words if other != word)
                readings[month] = max(explained, readings.get(month, 0))
        if language == "en" and len(readings) == 1 and all(w in months or w in weekdays for w in words):
            break  # loading the other languages takes a moment
    return {month for month, explained in readings.items() if explained == max(readings.values())}


@cache
def _names(language: str) -> tuple[dict[str, int], dict[str, int]]:
    """The months and the weekdays, each by the longest word in its name ("de març", "terça-feira")."""
    from babel import Locale

    locale = Locale.parse(language)
    months, weekdays = (
        {
            max(sorted(words), key=len): number
            for use, width in _STYLES
            for number, name in names[use][width].items()
            if (words := _words_in(name) - {"feira"})
        }
        for names in (locale.months, locale.days)
    )
    return months | ({"sept": 9} if language == "en" else {}), weekdays


def _year(text: str) -> int:
    if not re.fullmatch(r"(19[789]|2\d\d|\d)\d", text):
        raise ValueError(text)
    return int(text) + (2000 if len(text) == 2 else 0)


def _is_day_first(first: int, second: int, otherwise: bool | None) -> bool:
    if first == second or max(first, second) > 12:
        return first > 12
    if otherwise is None:
        raise UnclearTime("could have its day or its month first")
    return otherwise


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    half = (clock["after"] or clock["before"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "下午", "午後") else 0)
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))


def _zone(text: str) -> tzinfo | None:
    if not text:
        return None
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?([+-])(\d\d?):?(\d\d)?", text):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    if "/" in text:  # not an abbreviation: CST is Chicago's, and also Taipei's
        with suppress(KeyError, OSError, ValueError):
            return ZoneInfo(text)
    raise UnclearTime(f"has a zone, {text}, that is neither a name (America/Chicago) nor an offset (-06:00)")
