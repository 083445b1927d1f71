"""Find a written answer by the text around it, since editors drop and copy metadata."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from grader import i18n
from grader.i18n import _
from grader.loading.document import Cell, Document
from grader.loading.passages import SELF_CHECK
from grader.loading.scripts import uncomment

PLACEHOLDER = "*Write your answer here.*"

_OLDER_PLACEHOLDERS = ("YOUR ANSWER HERE", "_Type your answer here, replacing this text._")  # nbgrader, Otter
_MARKER = re.compile(r"your answer[ *_]{0,5}[(（]([^()（）\n]{1,200})[)）][*_:：]*+", re.IGNORECASE)
_HEADING = re.compile(
    r"\s*+(?:#{1,6} |<h[1-6]|\*\*(?:Written answer|Question|Exercise)|<!-- *(?:BEGIN|END) Q)"
)
_COMMENT = re.compile(r"<!-- *(?:BEGIN|END) QUESTION *-->")


def marker(name: str) -> str:
    """The line that the stub shows directly above the place for the answer. It is never translated."""
    return f"**Your answer ({name}):**"


def placeholder() -> str:
    """PLACEHOLDER in the current language."""
    return _("*Write your answer here.*")


def find_answer(
    document: Document, question_name: str, prompt: str = "", lesson: Iterable[str] = ()
) -> str | None:
    """The student's text: "" if they wrote none, and None if the question is not in the document.

    `lesson` holds the texts of the stub's own cells, at which an answer ends.
    """
    cells = [cell for cell in document.cells if cell.kind != "code" or SELF_CHECK not in cell.source[:200]]
    texts = [_prose(cell) for cell in cells]
    starts = list(_after_marker(texts, question_name)) or list(_after_prompt(texts, prompt))
    if not starts:
        return None
    known = {_letters(text) for text in lesson} - {""}
    asked = {index for index, _rest in starts}
    answers = (_answer(cells, texts, index, rest, known, asked) for index, rest in starts)
    return "\n\n".join(dict.fromkeys(filter(None, answers)))  # a marker should see every copy that differs


def _prose(cell: Cell) -> str:
    """A code cell's comments count: a script has nothing else, and a cell's type is easily changed."""
    if cell.kind != "code":
        return cell.source
    if "your answer" in cell.source.lower() or not re.search(r"(?m)^[^#\n]", cell.source):
        return uncomment(cell.source)
    return ""


def _after_marker(texts: Sequence[str], name: str) -> Iterator[tuple[int, str]]:
    for index, text in enumerate(texts):
        markers = list(_MARKER.finditer(text))
        for found, following in zip(markers, [*markers[1:], None], strict=False):
            if _letters(found[1]) == _letters(name):
                end = (
                    max(found.end(), text.rfind("\n", found.end(), following.start())) if following else None
                )
                yield index, text[found.end() : end]


def _after_prompt(texts: Sequence[str], prompt: str) -> Iterator[tuple[int, str]]:
    """Spacing and punctuation may have changed. Failing the whole prompt, its last paragraph will do."""
    for wanted in map(_letters, (prompt, prompt.strip().rpartition("\n\n")[2])):
        matches = [(index, _letters(text).find(wanted)) for index, text in enumerate(texts) if wanted]
        for index, offset in matches:
            if offset >= 0:
                letters = re.finditer(r"[^\W_]", texts[index].lower())
                end = next(found.end() for n, found in enumerate(letters, 1) if n == offset + len(wanted))
                yield index, re.sub(r"^(?:[^\w\s]|_)*+", "", texts[index][end:])
        if any(offset >= 0 for _index, offset in matches):
            return


def _answer(
    cells: Sequence[Cell], texts: Sequence[str], index: int, rest: str, lesson: set[str], asked: set[int]
) -> str:
    """What follows in the same cell, and the cells that the student added after it."""
    if cells[index].kind == "code":
        return _clean(re.split(r"(?m)^(?:def|class|import|from) ", rest)[0])
    parts = [_clean(rest)]
    for later in range(index + 1, len(cells)):
        cell, text = cells[later], texts[later]
        if later in asked or _MARKER.search(text) or _letters(cell.source) in lesson:
            break
        if cell.kind == "code" and cell.source.strip() and not text:
            break
        if cell.kind != "code" and _HEADING.match(text) and not (lesson and not any(parts)):
            break
        parts.append(_clean(text))
    return "\n\n".join(filter(None, parts))


def _clean(text: str) -> str:
    text = _COMMENT.sub("", text)
    for words in _placeholders():
        text = re.sub(rf"[*_]{{0,2}}{re.escape(words)}[*_]{{0,2}}", "", text)
    return text.strip()


@cache
def _placeholders() -> tuple[str, ...]:
    translated = (i18n.catalogue(lang).get(PLACEHOLDER, PLACEHOLDER) for lang in i18n.languages())
    return tuple(text.strip("*_") for text in (*translated, *_OLDER_PLACEHOLDERS))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())
