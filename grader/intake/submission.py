"""One student's work, as the later stages see it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Work:
    """The files themselves: all that a worker needs in order to grade."""

    student: str
    filename: str
    content: bytes
    extras: Mapping[str, bytes] = field(default_factory=dict)  # helper modules and data, by relative path


@dataclass(frozen=True)
class Person:
    """Who someone is.

    `ids["id"]` is what the LMS knows them by. The other keys are "username", "number", "email", "account"
    (a Blackboard title and username that could not be told apart), "user" (the LMS's id in its API),
    "group", "late", and "prefix" (how the LMS named the files, and wants feedback named).
    """

    student: str  # unique in the class, and the same in a later download
    name: str = ""
    lms: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Student(Person):
    """What a download says of someone who handed in. The gradebook stores it under these names."""

    origin: str = ""  # the file's name in the download, for a person to find it
    submitted: datetime | None = None  # without a zone where the download names none: the course's clock
    notes: tuple[str, ...] = ()  # choices that were made, such as which attempt was taken


@dataclass(frozen=True, kw_only=True)
class Submission(Student):
    """The files are read on demand, so a class need not fit in memory."""

    read: Callable[[], Work]  # raises Unreadable
    signature: str = ""  # changes whenever the files do, and costs no reading
    by_hand: bool = False  # a plain file that was named after a student whom an LMS named earlier
    in_class: bool = False  # a plain file that was found in a class's folder or zip, not named by itself
