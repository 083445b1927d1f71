"""Read a .ipynb or .py file into cells, or say why it cannot be read."""

import codecs
import io
import json
import re
import tokenize
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import decode_source
from typing import Any

import msgspec

from grader.errors import Unreadable
from grader.i18n import _
from grader.loading.cell import Cell, Kind
from grader.loading.scripts import split_script
from grader.text import encodable

__all__ = ["Cell", "Document", "read_document", "script_text"]

MAX_FILE_BYTES = 64_000_000
MAX_CODE_CHARACTERS = 2_000_000
MAX_CELLS = 10_000
MAX_JSON_VALUES = 4_000_000  # each one becomes an object, so this bounds the memory that reading takes

_KINDS: dict[str, Kind] = {"code": "code", "markdown": "markdown", "heading": "markdown"}
_OTHER_FORMATS = {
    "PDF": rb"%PDF-",
    "zip": rb"PK\x03\x04",
    "gzip": rb"\x1f\x8b",
    "RAR": rb"Rar!",
    "7z": rb"7z\xbc\xaf",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "Word": rb"\xd0\xcf\x11\xe0",
    "RTF": rb"\{\\rtf",
    "HTML": rb"(?i)\s*<(!doctype|html|head|body|meta|!--)",
    "Git LFS pointer": rb"version https://git-lfs",
}
_NOTEBOOK_START = re.compile(rb'\s*\{\s*"(cells|metadata|nbformat|nbformat_minor|worksheets)"')
_OTHER_LANGUAGES = {"r", "julia", "octave", "matlab", "scala", "java", "javascript", "c", "c++", "bash"}


@dataclass(frozen=True)
class Document:
    cells: tuple[Cell, ...]
    is_script: bool


def read_document(content: bytes, filename: str) -> Document:
    """The cells of a notebook or script. Ids and the schema are never looked at."""
    _check_size(len(content), MAX_FILE_BYTES)
    start = content[:1000].removeprefix(codecs.BOM_UTF8)
    for kind, signature in _OTHER_FORMATS.items():
        if re.match(signature, start):
            message = _("This is a {kind} file, not a notebook (.ipynb) or a Python script (.py).")
            raise Unreadable(message.format(kind=kind))
    if not start.strip() and not content.removeprefix(codecs.BOM_UTF8).strip():
        raise Unreadable(_("The file is empty."))

    is_script = filename.lower().endswith(".py") and not _NOTEBOOK_START.match(start)
    cells = split_script(script_text(content)) if is_script else _notebook_cells(content)
    _check_cell_count(len(cells))
    if not any(cell.source.strip() for cell in cells):
        raise Unreadable(_("The file is empty: no cell has anything in it."))
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE_CHARACTERS:
        message = _("The notebook holds more than {limit} MB of code, which is the limit.")
        raise Unreadable(message.format(limit=MAX_CODE_CHARACTERS // 10**6))
    return Document(tuple(cells), is_script)


def script_text(content: bytes) -> str:
    """A .py file's text, decoded as Python itself would."""
    _check_size(len(content), MAX_CODE_CHARACTERS)
    try:
        declared = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        if codecs.lookup(declared).name in ("punycode", "idna"):  # these take quadratic time
            raise LookupError(declared)
        text = decode_source(content)
    except (SyntaxError, ValueError, LookupError, Warning) as error:
        raise Unreadable(_("The file is not UTF-8 text. Save it as UTF-8.")) from error
    if "\0" in text:
        raise Unreadable(_("The file holds binary data, not Python code."))
    _check_conflicts(content)
    return encodable(text)


def _notebook_cells(content: bytes) -> list[Cell]:
    match _parse_json(content):
        case {"cells": list(cells)} as notebook:
            pass
        case {"worksheets": list(sheets)} as notebook:
            cells = [cell for sheet in sheets for cell in _field(sheet, "cells", list)]
        case _:
            raise Unreadable(_("The file is JSON, but not a notebook: it has no list of cells."))
    _check_cell_count(len(cells))
    read = [_cell(cell, number) for number, cell in enumerate(cells, 1)]
    _check_language(_field(notebook, "metadata", dict), read)
    return read


def _parse_json(content: bytes) -> object:
    if len(content) > MAX_JSON_VALUES and sum(map(content.count, b"[{,")) > MAX_JSON_VALUES:
        raise Unreadable(_("The notebook's outputs are too large to read. Clear them and save it again."))
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(content)
    try:  # slower, but it takes what some editors write: a byte-order mark, UTF-16, NaN, half a surrogate
        return json.loads(content)
    except RecursionError as error:
        raise Unreadable(_("The notebook is nested too deeply to read.")) from error
    except UnicodeError as error:
        raise Unreadable(_("The file is not UTF-8 text. Save it as UTF-8.")) from error
    except ValueError as error:
        _check_conflicts(content)
        message = _("The notebook is corrupt or cut short: it is not valid JSON ({error}).")
        raise Unreadable(message.format(error=error)) from error


def _cell(cell: object, number: int) -> Cell:
    if isinstance(cell, dict):
        source = cell.get("source", cell.get("input")) or ""  # nbformat 3 calls code "input"
        lines = source if isinstance(source, list) else [source]
        if isinstance(cell.get("cell_type"), str) and all(isinstance(line, str) for line in lines):
            text = encodable("".join(lines))
            text = re.sub(r"\r\n?", "\n", text) if "\r" in text else text
            outputs = [_field(each, "output_type", str) for each in _field(cell, "outputs", list)]
            ran_as = 0 if "error" in outputs else _field(cell, "execution_count", int)
            kind = _KINDS.get(cell["cell_type"], "raw")
            return Cell(kind, text, number, 0, _field(cell, "metadata", dict), ran_as)
    raise Unreadable(
        _("The notebook is corrupt: cell {number} has no type or no text.").format(number=number)
    )


def _field(holder: object, name: str, kind: type) -> Any:
    """An optional part of the JSON, or an empty one where it is missing or of another type."""
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _check_language(metadata: object, cells: list[Cell]) -> None:
    """Editors rewrite the kernel's details, so they count only if the code does not look like Python."""
    language = _field(_field(metadata, "kernelspec", dict), "language", str)
    language = language or _field(_field(metadata, "language_info", dict), "name", str)
    if language.lower() in _OTHER_LANGUAGES and not any(
        cell.kind == "code" and re.search(r"^(def \w+\(|import numpy)", cell.source, re.MULTILINE)
        for cell in cells
    ):
        raise Unreadable(_("The notebook is written in {language}, not Python.").format(language=language))


def _check_conflicts(content: bytes) -> None:
    if all(re.search(rb"(?m)^" + mark * 7 + rb"(\s|$)", content) for mark in (b"<", b"=", b">")):
        raise Unreadable(_("The file holds git conflict markers (<<<<<<<) from an unfinished merge."))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        message = _("The file is too large: {size:.1f} MB, and the limit is {limit} MB.")
        raise Unreadable(message.format(size=size / 10**6, limit=limit // 10**6))


def _check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(
            _("The file has more than {limit} cells, which is the limit.").format(limit=MAX_CELLS)
        )
