"""Pack the running copy of Gradewell as a wheel, which needs neither a checkout nor a network."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

import grader
from grader.course.topic import files_in
from grader.reports.templating import TEMPLATES

_WHEEL = "Wheel-Version: 1.0\nGenerator: gradewell\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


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


def contents(folder: Path, under: str) -> dict[str, bytes]:
    return {f"{under}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in files_in(folder)}


def own_wheel() -> tuple[str, bytes]:
    """Its file's name, and its bytes."""
    installed = distribution("gradewell")
    stem = f"gradewell-{installed.version}"
    files = contents(Path(grader.__file__).parent, "grader") | contents(TEMPLATES, "grader/templates")
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
