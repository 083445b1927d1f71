"""How late a submission is, and what that costs."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct


class Policy(Struct, frozen=True):
    due: datetime  # with its zone or offset
    timezone: str | None = None  # of the course's clock; without it, that of `due`
    grace_minutes: float = 0.0
    late_penalty: float = 0.0  # percent of the earned score, for each started day
    late_limit: float = 100.0  # percent

    def local(self, moment: datetime) -> datetime:
        """`moment` on the course's clock, where one without a zone already is.

        In the hour that repeats when the clocks go back, that is the earlier reading.
        """
        zone = ZoneInfo(self.timezone) if self.timezone else self.due.tzinfo
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


class Extension(Struct, frozen=True):
    """A later due time, or more time. Days keep the time of day across a change of the clocks."""

    until: datetime | None = None
    days: float = 0.0
    hours: float = 0.0


@dataclass(frozen=True)
class Lateness:
    due: datetime  # this student's
    submitted: datetime | None  # None when nobody knows, which costs nothing
    minutes: float = 0.0  # past `due`; 0 within the grace period
    days: int = 0  # started
    percent: float = 0.0

    def apply(self, score: float) -> float:
        return round(score * (100 - self.percent) / 100, 6)


def lateness(policy: Policy, submitted: datetime | None, extension: Extension | None = None) -> Lateness:
    due = _due(policy, extension or Extension())
    if submitted is None:
        return Lateness(due, None)
    submitted = policy.local(submitted)
    over = submitted.astimezone(UTC) - due.astimezone(UTC)  # within one zone, Python subtracts clock faces
    if over <= timedelta(minutes=policy.grace_minutes):
        return Lateness(due, submitted)
    days = math.ceil(over / timedelta(days=1))
    percent = min(days * policy.late_penalty, policy.late_limit, 100.0)
    return Lateness(due, submitted, over / timedelta(minutes=1), days, percent)


def _due(policy: Policy, extension: Extension) -> datetime:
    due = max(policy.local(policy.due), policy.local(extension.until or policy.due))
    if extension.days:
        due += timedelta(days=extension.days)
    return policy.local(due.astimezone(UTC) + timedelta(hours=extension.hours))
