"""A zip of feedback reports, named so that the LMS hands each one to its student."""

import html
import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from grader.gradebook.standing import Standing
from grader.intake.files import NOTEBOOK, ZIP
from grader.intake.roster import Roster, Row

_REPORT = "feedback.html"


def write_bundle(file: BinaryIO, reports: Mapping[str, Path]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as bundle:
        for name, report in reports.items():
            bundle.writestr(name, _converted(report.read_text(encoding="utf-8"), name))


def report_name(roster: Roster, standing: Standing, row: Row) -> str | None:
    """The report's name in the bundle, or None if no name would take it to this student alone."""
    prefix = _safe(standing.ids["prefix"]) if standing.lms == roster.lms and "prefix" in standing.ids else ""
    if roster.lms == "moodle":
        # Moodle reads a number from between the first two underscores. For group work it is the group's.
        if "group" in roster.columns:
            name, _underscore, number = prefix.rpartition("_")
        else:
            name, number = row.name or standing.name, re.sub(r"\D", "", row.ids["id"])
        folder = f"{_safe(name.replace('_', ' '))}_{number}_assignsubmission_file_"
        return f"{folder}/{_REPORT}" if number.isdecimal() else None
    if roster.lms == "canvas":
        # Canvas gives it the name of the student's own file, so it must be a file of that kind.
        suffix = NOTEBOOK if NOTEBOOK in standing.origin.lower() else Path(standing.origin).suffix.lower()
        return f"{prefix}_feedback{suffix}" if prefix else None
    return f"{prefix}/{_REPORT}" if prefix else f"{_safe(row.ids.get('username') or row.label)}.html"


def _safe(name: str) -> str:
    """One part of a path, on any system. Moodle passes over names that start with a dot or a tilde."""
    return re.sub(r'[\\/:*?"<>|]', "-", name).lstrip(".~ ") or "student"


def _converted(page: str, name: str) -> str | bytes:
    """The report as a file of the kind that `name` says: a page, a notebook, a zip, or lines of comments."""
    if name.endswith(".html"):
        return page
    if name.endswith(ZIP):
        with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            archive.writestr(_REPORT, page)
        return packed.getvalue()
    # Jupyter shows a notebook from elsewhere without styles, and reduces a picture to the text of its labels.
    body = re.sub(r"(?s)<(head|style|script|svg)\b.*?</\1>", "", page)
    body = body.replace("</span><span", "</span> <span")
    text = re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>", " ", body))
    lines = [line.rstrip() for line in html.unescape(text).splitlines() if line.strip()]
    if not name.endswith(NOTEBOOK):
        return "".join(f"# {line}\n" for line in lines)
    data = {"text/html": body, "text/plain": "\n".join(lines)}
    outputs = [{"output_type": "display_data", "metadata": {}, "data": data}]
    cell = {"cell_type": "code", "execution_count": None, "metadata": {"editable": False}, "source": ""}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    book = {"cells": [cell | {"outputs": outputs}], "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(book, ensure_ascii=False)
