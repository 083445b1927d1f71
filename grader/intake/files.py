"""List the files in a folder or a zip, in one form. Nothing is ever unpacked to disk."""

import os
import re
import stat
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from grader.errors import Unreadable
from grader.text import printable

NOTEBOOK, SCRIPT, ZIP = ".ipynb", ".py", ".zip"
MAX_DEPTH = 50
MAX_MEGABYTES = 100  # for one student, unpacked

_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "venv", "Thumbs.db", "desktop.ini"}
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError, OSError)
_ENCRYPTED, _UTF8 = 0x1, 0x800  # bits of a zip entry's flags
_NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{.*?"(cell_type|nbformat|kernelspec)"\s*:', re.DOTALL)
_LINK = "is a link, and links are not followed"
_KINDS = {stat.S_IFREG: "", stat.S_IFLNK: _LINK}


class File(NamedTuple):
    path: tuple[str, ...]
    size: int
    stamp: str  # changes when the content does
    read: Callable[[], bytes]  # raises Unreadable
    refusal: str = ""  # why the file must not be read, to follow its name in a sentence
    upload: int = 0  # rises with each upload, where the LMS numbers them
    misnamed_notebook: bool = False  # browsers and mail programs save hw.ipynb as hw.ipynb.json or hw.txt

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def stem(self) -> str:
        if self.misnamed_notebook and NOTEBOOK in self.name[1:]:
            return self.name.rpartition(NOTEBOOK)[0]
        return self.name.rpartition(".")[0] or self.name

    @property
    def suffix(self) -> str:
        """The suffix that it ought to have."""
        return NOTEBOOK if self.misnamed_notebook else self.name[len(self.stem) :].lower()

    @property
    def is_code(self) -> bool:
        """Whether it may hold answers."""
        return self.misnamed_notebook or self.name.lower().endswith((NOTEBOOK, SCRIPT, ZIP))

    def __str__(self) -> str:
        return "/".join(self.path)

    def at(self, *path: str) -> "File":
        return File(path, *self[1:])

    def is_named_after(self, topic: str) -> bool:
        """Whether it still has the name it was handed out with, in any language."""
        stem = re.sub(r"\.[a-z]{2}(-[A-Za-z]+)?$", "", self.stem)
        return self.suffix in (NOTEBOOK, SCRIPT) and stem.casefold() == topic.casefold()

    def peek(self, limit: int = MAX_MEGABYTES * 1_000_000) -> bytes:
        """The content, or nothing if it is over `limit` bytes or cannot be read."""
        with suppress(Unreadable):
            if not self.refusal and self.size <= limit:
                return self.read()
        return b""


def is_clutter(name: str) -> bool:
    """What editors, tools and systems leave behind. That includes Otter's `.OTTER_LOG`, a pickle."""
    return name.startswith((".", "~$")) or name in _CLUTTER


def on_disk(location: str | Path, path: tuple[str, ...], status: os.stat_result) -> File:
    refusal = _KINDS.get(stat.S_IFMT(status.st_mode), "is not an ordinary file")
    stamp = f"{status.st_mtime_ns}.{status.st_ctime_ns}"
    file = File(path, status.st_size, stamp, partial(_read_disk, location, path[-1]), refusal)
    return _checked_for_notebook(file, lambda: open(location, "rb"))


def _checked_for_notebook(file: File, opener: Callable[[], IO[bytes]]) -> File:
    if not (file.is_code or file.refusal):
        with suppress(*_DAMAGE), opener() as stream:  # damage is reported when the file is read
            return file._replace(misnamed_notebook=bool(_NOTEBOOK_START.match(stream.read(4096))))
    return file


def in_folder(
    folder: str, path: tuple[str, ...], skip: Collection[str], depth: int = MAX_DEPTH
) -> Iterator[File]:
    """The files under `folder`, each with its path below `path`."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_clutter(entry.name) or entry.path in skip:
            continue
        inner = (*path, printable(entry.name))
        if not entry.is_dir(follow_symlinks=False):
            yield on_disk(entry.path, inner, entry.stat(follow_symlinks=False))
        elif depth and os.access(entry.path, os.R_OK | os.X_OK):
            yield from in_folder(entry.path, inner, skip, depth - 1)
        else:
            why = "may not be opened by this user" if depth else f"is more than {MAX_DEPTH} folders deep"
            yield File(inner, 0, "", bytes, why)


def open_zip(source: Path | IO[bytes], name: str) -> ZipFile:
    try:
        return ZipFile(source)
    except _DAMAGE as error:
        raise Unreadable(f"{name} is damaged or is not a zip file ({error}).") from error


def in_zip(archive: ZipFile, path: tuple[str, ...], encoding: str) -> Iterator[File]:
    """The files in `archive`, each with its path below `path`. Bytes not in `encoding` become U+FFFD."""
    for entry in archive.infolist():
        name = entry.orig_filename
        if not entry.flag_bits & _UTF8:
            name = name.encode("cp437").decode(encoding, "replace")
        name = printable(name).replace("\\", "/")  # only now: a cp950 character can hold the byte of "\"
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        refusal = _refusal(entry, name)
        climbs = ".." in name.split("/")
        if parts and not name.endswith("/") and (climbs or not any(map(is_clutter, parts))):
            read = partial(_read_entry, archive, entry, parts[-1])
            file = File((*path, *parts), entry.file_size, f"{entry.CRC:x}", read, refusal)
            yield _checked_for_notebook(file, partial(archive.open, entry))


def _refusal(entry: ZipInfo, name: str) -> str:
    if re.search(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)", name):
        return "has a path that climbs out of the zip"
    if name.count("/") > MAX_DEPTH:
        return f"is more than {MAX_DEPTH} folders deep"
    if stat.S_ISLNK(entry.external_attr >> 16):
        return _LINK
    if entry.flag_bits & _ENCRYPTED:
        return "is locked with a password"
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile cannot bound the others' output
        return "is packed by an unusual method (zip it again with the ordinary one, Deflate)"
    return ""


def _read_disk(location: str | Path, name: str) -> bytes:
    try:
        with open(location, "rb", buffering=0) as stream:
            return stream.read()
    except OSError as error:
        raise Unreadable(f"{name} could not be read ({error.strerror}).") from error


def _read_entry(archive: ZipFile, entry: ZipInfo, name: str) -> bytes:
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)  # a bomb may lie about its size, so never ask for "all"
    except _DAMAGE as error:
        raise Unreadable(f"{name} is damaged in its zip ({error}).") from error
