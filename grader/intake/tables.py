"""Read a table of people as LMSs export it and as spreadsheets save it again."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct

from grader.errors import GradewellError

MAX_MEGABYTES = 50
SAVE_AS = 'In Excel, save it as "CSV UTF-8".'
# Unicode, and what Excel saves in Western Europe and America, in Taiwan and in China.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp950", "gb18030"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and binary .xls files begin
_HEADER_WITHIN = 20  # lines

Line = tuple[int, tuple[str, ...]]  # where a row starts in the file, and its cells
Headings = Mapping[str, str]  # for each role, the headings that it may have as `letters`, best first


class CsvTable(Struct, frozen=True, dict=True):
    path: Path
    header: tuple[str, ...]
    lines: tuple[Line, ...]  # each as wide as the header
    guess: str  # the code page that it was taken to be in; empty where the reading is certain

    @cached_property
    def _headings(self) -> list[str]:
        return [letters(title) for title in self.header]

    def column(self, headings: str) -> int | None:
        """Where the first of these headings is. They are given as `letters`, with spaces between."""
        return next((self._headings.index(one) for one in headings.split() if one in self._headings), None)

    def columns(self, roles: Headings) -> dict[str, int]:
        return {role: at for role, headings in roles.items() if (at := self.column(headings)) is not None}

    def values(self, column: int) -> list[str]:
        return [cells[column].strip() for _line, cells in self.lines]

    def error(self, line: int, problem: object) -> GradewellError:
        return GradewellError(f"{self.path}, line {line}: {problem}")


def letters(text: str) -> str:
    """Text without its case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] in "LNM")


def read_number(text: str) -> float:
    """A number with either decimal mark. The ValueError says why not."""
    digits = re.sub(r"[\s']", "", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"[1-9]\d{0,2}[.,](?!000$)\d{3}|[1-9][.,]000", digits):
        raise ValueError(f"{text!r} could have a decimal mark or a thousands mark")
    found = re.fullmatch(r"(-?\d{0,9}(?:[.,]\d{3})*?)(?:[.,](\d+))?([Ee][+-]0\d)?", digits)
    if not found or not re.match(r"-?[.,]?\d", digits):
        raise ValueError(f"{text!r} is not a number")
    return float(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}{found[3] or ''}")


def read_table(path: Path, roles: Headings, content: bytes | None = None) -> CsvTable:
    """The table in a text file. Its header is the early line with the most headings of `roles`."""
    text, guess = _decode(path, _read_bytes(path) if content is None else content)
    expected = set(" ".join(roles.values()).split())

    def header_score(start: tuple[str, Line]) -> tuple[int, int]:
        cells = [letters(cell) for cell in start[1][1]]
        return sum(cell in expected for cell in cells), sum(map(bool, cells))

    try:
        starts = [(mark, line) for mark in ",;\t" for line in islice(_lines(text, mark), _HEADER_WITHIN)]
        if not starts:
            raise GradewellError(f"{path} is empty.")
        separator, (first, header) = max(starts, key=header_score)
        body = [line for line in _lines(text, separator) if line[0] > first and line[1] != header]
    except csv.Error as error:
        raise GradewellError(f"{path} is not a CSV file ({error}).") from error
    width = max(index for index, title in enumerate(header, 1) if title.strip())
    lines = tuple((number, (*cells, *[""] * width)[:width]) for number, cells in body)
    table = CsvTable(path, tuple(title.strip() for title in header[:width]), lines, guess)
    for number, cells in body:
        if "".join(cells[len(header) :]).strip():
            problem = f"there are more cells than headings. Quote any text with {separator!r}."
            raise table.error(number, problem)
    return table


def _read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise GradewellError(f"There is no file {path}.")
    if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise GradewellError(f"{path} is over the limit of {MAX_MEGABYTES} MB for a table.")
    return path.read_bytes()


def _decode(path: Path, content: bytes) -> tuple[str, str]:
    """The text, and its encoding if that is a guess."""
    import chardet

    encoding = chardet.detect(content, include_encodings=_ENCODINGS)["encoding"]
    if encoding and not content.startswith(_WORKBOOKS):
        with suppress(UnicodeDecodeError):
            text = content.decode(encoding)
            return text, "" if text.isascii() or encoding.lower().startswith("utf") else encoding
    raise GradewellError(f"{path} is not a text file that can be read. {SAVE_AS}")


def _lines(text: str, separator: str) -> Iterator[Line]:
    """The rows, less empty ones, rules, comments and totals."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        is_remark = cells and re.match(r"# |totals?:?\s*$", cells[0], re.IGNORECASE)
        if re.search(r"[^\W_]", "".join(cells)) and not is_remark:
            yield number, tuple(cells)
        number = reader.line_num + 1
