"""What `pull` and `push` need of an LMS."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from hashlib import sha256
from typing import Any, Protocol

from msgspec import Struct

from grader.errors import NeedsAttention
from grader.intake.pulled import Learner

REPORT = re.compile(r"(feedback-[0-9a-f]{12})[-\w]*\.html")  # an LMS may add to the name


class Refused(NeedsAttention):
    """The LMS turned down one request. Others may still work."""


def report_name(page: bytes) -> str:
    """The name says which report it is, so a later push can see that it has arrived."""
    return f"feedback-{sha256(page).hexdigest()[:12]}.html"


def last_report(names: Iterable[str]) -> str:
    """Of these files, the last that is a report of ours, under the name that we gave it."""
    reports = [f"{found[1]}.html" for found in map(REPORT.fullmatch, names) if found]
    return reports[-1] if reports else ""


class RemoteFile(Struct, frozen=True):
    path: str
    size: int
    version: str  # differs between any two files, and changes with the content
    fetch: Callable[[], bytes]
    upload: int = 0


class LmsRecord(Struct, frozen=True):
    """What the LMS has for one student now."""

    grade: float | None
    submitted: datetime | None
    due: datetime | None
    report: str = ""  # the name of the last of our reports
    obstacle: str = ""  # why nothing may be sent
    team: str = ""  # a grade for one student goes to all who share this
    deducts_lateness: bool = False
    details: Any = None  # what `send` needs to know


class Service(Protocol):
    """One assignment in one LMS."""

    lms: str
    title: str
    maximum: float  # 0 if it is not graded in points

    def learners(self) -> list[tuple[Learner, list[RemoteFile]]]: ...

    def records(self) -> dict[str, LmsRecord]:
        """Everyone who is in the class, by user."""

    def record(self, user: str) -> LmsRecord: ...

    def send(self, user: str, record: LmsRecord, grade: float, report: bytes | None) -> None: ...

    def cautions(self) -> list[str]:
        """What to tell the user before a push."""
