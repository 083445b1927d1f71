"""A zip of feedback reports, named so that the LMS hands each one to its student."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from grader.intake.roster import Row
from grader.intake.submission import Person

_REPORT = "feedback.html"


def write_bundle(file: BinaryIO, reports: Iterable[tuple[str, Path]]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as bundle:
        for name, report in reports:
            bundle.write(report, name)


def report_name(lms: str, person: Person, row: Row) -> str:
    if lms == "moodle":  # it splits on underscores, and reads the participant's number from the second field
        number = re.sub(r"\D", "", row.ids["id"])
        name = _safe((row.name or person.name).replace("_", " "))
        return f"{name}_{number}_assignsubmission_file_/{_REPORT}"
    if person.lms == lms and "prefix" in person.ids:
        prefix = _safe(person.ids["prefix"])
        return f"{prefix}_{_REPORT}" if lms == "canvas" else f"{prefix}/{_REPORT}"
    return f"{_safe(row.ids.get('username') or row.label)}.html"


def _safe(name: str) -> str:
    """One part of a path, on any system. Moodle passes over names that start with a dot or a tilde."""
    return re.sub(r'[\\/:*?"<>|]', "-", name).lstrip(".~ ") or "student"
