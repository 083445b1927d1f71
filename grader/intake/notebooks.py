"""A quick look inside a file, to choose among several. Reading it properly is the loader's job."""

import re
from collections.abc import Collection

import msgspec

from grader.intake.files import NOTEBOOK, File


class JsonCell(msgspec.Struct):
    source: str | list[str] = ""
    attachments: dict[str, dict[str, str | list[str]]] | None = None


class _JsonNotebook(msgspec.Struct):
    cells: list[JsonCell]


def cells_of(content: bytes) -> list[JsonCell]:
    """There are none in a script, or in a notebook that is old or damaged."""
    try:
        return msgspec.json.decode(content.decode("utf-8-sig", "replace"), type=_JsonNotebook).cells
    except (msgspec.DecodeError, RecursionError):
        return []


def text_of(file: File, content: bytes) -> str:
    text = content.decode("utf-8-sig", "replace")
    if file.suffix != NOTEBOOK:
        return text
    if cells := cells_of(content):
        return "\n".join("".join(cell.source) for cell in cells)
    return text.replace("\\n", "\n").replace('"', "\n")  # its lines are still in there


def notebooks_run(text: str) -> set[str]:
    """The names of the notebooks on `%run` lines."""
    return set(re.findall(r"""(?m)^[ \t]*%run[ \t]+(?:-\w+ )*["']?(?:.*[/\\])?(.+?\.ipynb)""", text))


def modules_used(text: str) -> set[str]:
    """Every word that may name a module on an `import` or `%run` line."""
    lines = re.findall(r"(?m)^[ \t]*(?:from|import|%run)[ \t]+(.+?)(?: import\b.*)?$", text)
    return set(re.findall(r"\w+", " ".join(lines)))


def count_answers(text: str, wanted: Collection[str]) -> int:
    """How many of the wanted names are given more than a stub has."""
    answered = set()
    for block in re.split(r"\n(?=[^\s#)])", text):
        if found := re.match(r"(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?![ \t]*(?:None\b|\.\.\.))", block):
            is_stub = re.search(r"(?m)NotImplementedError|^[ \t]+(pass|\.\.\.)[ \t\r]*$", block)
            if not is_stub or re.search(r"(?m)^[ \t]+(return|yield)\b", block):
                answered.add(found[1] or found[2])
    return len(answered.intersection(wanted))
