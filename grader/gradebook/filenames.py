"""The name of a student's report: their own where that is safe on every disk, and never another's."""

import os
import unicodedata
from collections.abc import Iterator
from hashlib import sha256
from itertools import count

from pathvalidate import FileNameSanitizer

# 180 bytes leave room in the usual 255 for an ending.
_SANITIZER = FileNameSanitizer(max_len=180, fs_encoding="utf-8", platform="universal")


def report_names(student: str) -> Iterator[str]:
    """Candidates, best first. A name that had to be altered carries a hash of the real one."""
    visible = "".join(letter if letter.isprintable() else "_" for letter in student).lstrip(". ")
    safe = str(_SANITIZER.sanitize(visible, "_"))
    if safe and safe == student:
        yield f"{safe}.html"
    for turn in count():
        yield f"{safe or 'student'}-{sha256(f'{turn}{student}'.encode()).hexdigest()[:8]}.html"


def system_name(name: str) -> str:
    """The path whose bytes are `name` in UTF-8, whatever the locale."""
    return os.fsdecode(name.encode())


def disk_key(name: str) -> str:
    """Equal for names that Windows or macOS would take for one file."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())
