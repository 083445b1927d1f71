"""Pack the running copy of Gradewell as a wheel, which needs neither a checkout nor a network."""

import base64
import hashlib
from importlib.metadata import distribution
from pathlib import Path

import grader
from grader.authoring.archive import read_files, zipped
from grader.reports.templating import TEMPLATES

_WHEEL = "Wheel-Version: 1.0\nGenerator: gradewell\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Its file's name, and its bytes."""
    installed = distribution("gradewell")
    stem = f"gradewell-{installed.version}"
    files = read_files(Path(grader.__file__).parent, "grader/") | read_files(TEMPLATES, "grader/templates/")
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
