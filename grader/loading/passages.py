"""A document's code as analysed passages, each of which knows where its lines came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from grader.loading import limits
from grader.loading.document import Cell, Document
from grader.loading.statements import Analysis, analyse
from grader.results import Place

SELF_CHECK = "gradewell: self-check"
_SETUP_CALL = re.compile(r'_start_self_check\(\s*+"""')
_SETUP_CLOSING = re.compile(r'"""\s*+\)')
_MAX_SPLIT = 4  # cells that one function may be spread over
_MAX_QUOTE = 500


@dataclass(frozen=True, eq=False)
class Passage:
    """A code cell, or the cells that one definition was split over."""

    cells: tuple[Cell, ...]
    text: str
    analysis: Analysis
    count: int = 0  # the number that "Restart and run all" gives the cell

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> Place:
        text = quote(self.lines, line)
        for cell in self.cells[:-1]:
            if line <= (length := cell.source.count("\n") + 1):
                break
            line -= length
        else:
            cell = self.cells[-1]
        if cell.line:
            return Place(cell.line + line - 1, text)
        start = re.search(r"(?m)^[ \t]*+([^#\s].*)", cell.source)
        return Place(line, text, cell.number, cell_start=start[1].strip()[:60] if start else "")


def quote(lines: list[str], number: int) -> str:
    return "".join(lines[number - 1 : number])[: 2 * _MAX_QUOTE].strip()[:_MAX_QUOTE]


def read_passages(document: Document) -> list[Passage]:
    """Raises Unreadable past the limits on code."""
    cells = list(_code(document))
    limits.check_tokens([text for _cell, text in cells])
    passages: list[Passage] = []
    futures = count = run = 0
    for cell, text in cells:
        run += bool(cell.source.strip())
        passage = Passage((cell,), text, analyse(text, futures), run)
        if passage.analysis.faults and re.match(r"\n*+[ \t]", text):
            passage = _rejoin(passages, passage, futures)
        passages.append(passage)
        futures = passage.analysis.futures
        count += len(passage.analysis.statements) + len(passage.analysis.faults)
        limits.check_statements(count)
    return passages


def added_passage(text: str) -> Passage:
    """Code of ours, such as a repair, that is run after the student's."""
    return Passage((Cell("code", text, 0),), text, analyse(text))


def _rejoin(passages: list[Passage], tail: Passage, futures: int) -> Passage:
    """An indented cell that cannot run alone may be the rest of a function that was split in the middle."""
    cells, text = tail.cells, tail.text
    for start in reversed(range(len(passages))):
        cells, text = passages[start].cells + cells, f"{passages[start].text}\n{text}"
        if len(cells) > _MAX_SPLIT:
            break
        if not text.startswith((" ", "\t")):
            if (analysis := analyse(text, futures)).faults:
                break
            del passages[start:]
            return Passage(cells, text, analysis, tail.count)
    return tail


def _code(document: Document) -> Iterator[tuple[Cell, str]]:
    """Each code cell's text, with the self-check's setup blanked out.

    What a student types below the setup still counts, and some exports have no borders between cells.
    """
    for cell in document.cells:
        if cell.kind == "code":
            text = cell.source
            if (found := text.find(SELF_CHECK)) >= 0:
                start, end = text.rfind("\n", 0, found) + 1, _setup_end(text, found)
                text = text[:start] + ("\n" * text.count("\n", start, end) + text[end:] if text[end:] else "")
            yield cell, text


def _setup_end(text: str, start: int) -> int:
    """The setup ends with a call on one long string. If that is damaged, it ends at a blank line."""
    call = _SETUP_CALL.search(text, start)
    if call and (closing := _SETUP_CLOSING.match(text, max(text.find('"', call.end()), call.end()))):
        return closing.end()
    blank = text.find("\n\n", start)
    return blank if blank >= 0 else len(text)
