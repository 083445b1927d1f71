"""Files as bytes, and sets of them by relative path: read, filled in from a template, written or zipped."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from grader.course.topic import Course, files_in
from grader.reports.templating import environment


def read_files(folder: Path, under: str = "") -> dict[str, bytes]:
    return {under + path.relative_to(folder).as_posix(): path.read_bytes() for path in files_in(folder)}


def render(course: Course, template: str, /, **fields: object) -> bytes:
    """A file that is not HTML, from the course's own template or else from ours."""
    plain = environment(course.templates).overlay(autoescape=False, keep_trailing_newline=True)
    return plain.get_template(f"{template}.jinja").render(fields).encode(errors="surrogateescape")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes. Scripts are marked executable."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or a zip made on Windows would lose its modes
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
