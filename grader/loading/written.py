"""Find a written answer by the text around it, since editors drop and copy metadata.

A person reads what is found, so stray text costs nothing, while a missed answer costs its points.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice, pairwise

from grader import i18n
from grader.i18n import _
from grader.loading.document import Cell, Document
from grader.loading.passages import SELF_CHECK
from grader.loading.scripts import uncomment

PLACEHOLDER = "*Write your answer here.*"

_OLDER_PLACEHOLDERS = ("YOUR ANSWER HERE", "_Type your answer here, replacing this text._")  # nbgrader, Otter
_OTTER_BORDER = re.compile(r"<!-- (?:BEGIN|END) QUESTION -->")
_OTTER_POINTS = re.compile(r"(?m)^_Points:_ [\d.]+$")
_TITLE = re.compile(r"#++ [^\n:：]{0,80}[:：] ?([^\n(（]{1,200}?) ?[(（][^\n\d]{0,20}\d")
_MARKER = re.compile(r"your answer[ *_]{0,5}[(（]([^()（）\n]{1,200})[)）][*_:：]{0,5}", re.IGNORECASE)
_HEADING = re.compile(r"\s*+(?:#{1,6} |<h[1-6]|\*\*(?:Written answer|Question|Exercise))")
_CHECK = re.compile(r"(?m)^(?:(?:\w+\.)?check|submit)\(")
_DEFINED = re.compile(r"(?m)^(?:(?:def|class) (\w+)|(\w+) *=)")
_RULE = re.compile(r"[-*_\s]*")  # such as ---
_NEARBY = 4  # cells between a prompt and its marker
_MAX_COMPARED = 100_000  # characters of a cell; a pasted image can make it far longer
_ALL = slice(None)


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

    `lesson` holds the texts of the lesson's own cells, in every language; an answer ends at one of them.
    """
    finder = _AnswerFinder(document, question_name, lesson)
    marked = list(finder.after_markers())
    if marked:  # the answer may have gone between the two
        asked = list(finder.after_prompt(prompt, slice(max(marked[0][0] - _NEARBY, 0), marked[0][0] + 1)))
    else:
        asked = (
            list(finder.after_prompt(prompt))
            or list(finder.after_prompt(prompt.strip().rpartition("\n\n")[2]))
            or list(finder.after_title())
        )
    starts = asked + marked
    if not starts:
        return None
    stops = {index for index, _rest in starts}
    answers = (finder.answer(index, rest, stops) for index, rest in starts)
    return "\n\n".join(dict.fromkeys(filter(None, answers)))  # every copy of a duplicated cell that differs


class _AnswerFinder:
    """A start is a cell's index and the rest of its text, which ends at any other marker."""

    def __init__(self, document: Document, name: str, lesson: Iterable[str]) -> None:
        self._cells = document.cells
        self._texts = [_prose(cell) for cell in self._cells]
        self._name = name
        self._known, self._openings, self._defined = _outline(tuple(lesson))

    def after_markers(self) -> Iterator[tuple[int, str]]:
        for index, text in enumerate(self._texts):
            for found, following in pairwise([*_MARKER.finditer(text), None]):
                if found and self._is_ours(found):
                    yield index, text[found.end() : following.end() if following else None]

    def after_prompt(self, prompt: str, among: slice = _ALL) -> Iterator[tuple[int, str]]:
        """Only its letters are compared, since spacing and markup may have changed."""
        wanted = _letters(prompt)
        closing = len("".join(re.split(r"[^\W_]", prompt)[-1].split()))  # signs after its last letter
        for index, text in list(enumerate(self._texts))[among] if wanted else ():
            if (offset := _letters(text).find(wanted)) >= 0:
                last = next(islice(re.finditer(r"[^\W_]", text.lower()), offset + len(wanted) - 1, None))
                yield index, re.sub(rf"^(?:\s*+(?:[^\w\s]|_)){{0,{closing}}}[*_]*+", "", text[last.end() :])

    def after_title(self) -> Iterator[tuple[int, str]]:
        """In any language, a stub's heading for a question reads `### words: name (points)`."""
        titles = (_TITLE.match(text) for text in self._texts)
        return ((index, "") for index, found in enumerate(titles) if found and self._is_ours(found))

    def answer(self, index: int, rest: str, stops: set[int]) -> str:
        """What follows in the same cell, and the cells that the student added after it."""
        own = _before_marker(rest)
        if self._cells[index].line:
            own = own[: self._lesson_resumes(index, own)]
        if own != rest:
            return _clean(own)
        if self._cells[index].kind == "code":
            return _clean(re.split(r"(?m)^(?:def|class|import|from) ", rest)[0])
        parts = [rest]
        for later in range(index + 1, len(self._cells)):
            text = self._texts[later]
            found = _MARKER.search(text)
            if found and self._is_ours(found) and not _MARKER.search(self._texts[index]):
                parts.append(_before_marker(text))
            if found or later in stops or self._is_not_theirs(later):
                break
            parts.append(text or self._cells[later].source)
        return "\n\n".join(filter(None, map(_clean, parts)))

    def _lesson_resumes(self, index: int, text: str) -> int | None:
        """Colab's .py export joins an answer to the Markdown cells that follow it."""
        paragraphs = list(re.finditer(r"\n\n((?:[^\n]++\n?(?!\n))++)", text))
        for each in paragraphs:
            if _TITLE.match(each[1]) or _letters(each[1]) in self._openings:
                return each.start()
        headings = [each.start() for each in paragraphs[-2:] if _HEADING.match(each[1])]
        return headings[-1] if headings and _CHECK.search(self._next_source(index)) else None

    def _next_source(self, index: int) -> str:
        return "".join(cell.source for cell in self._cells[index + 1 : index + 2])

    def _is_ours(self, found: re.Match[str]) -> bool:
        return _letters(found[1]) == _letters(self._name)

    def _is_not_theirs(self, index: int) -> bool:
        """Whether a cell is known to come from the stub. Any other may be an answer, for a person to read."""
        cell, text = self._cells[index], self._texts[index]
        if cell.kind == "code":
            is_exercise = not self._defined.isdisjoint(_DEFINED.findall(cell.source))
            is_ours = _CHECK.search(cell.source) or SELF_CHECK in cell.source
            return is_exercise or bool(is_ours) or self._is_in_lesson(cell.source)
        following = self._next_source(index)  # the stub adds a heading before a marker and the last check
        is_added = _HEADING.match(text) and (_MARKER.search(following) or _CHECK.search(following))
        return bool(is_added or _TITLE.match(text) or _OTTER_BORDER.search(text)) or self._is_in_lesson(text)

    def _is_in_lesson(self, text: str) -> bool:
        """A question's prompt is the end of its cell in the lesson, which starts with the question's name."""
        letters = _letters(text)
        return bool(letters) and (
            letters in self._known
            or (len(letters) > 20 and any(each.endswith(letters) for each in self._known))
        )


@lru_cache(maxsize=8)
def _outline(lesson: tuple[str, ...]) -> tuple[set[str], set[str], set[object]]:
    """The letters of each cell (less any model answer) and of its opening, and the exercises' names."""
    cells = {_letters(text.partition("### BEGIN ")[0]) for text in lesson}
    openings = {_letters(text.partition("\n\n")[0]) for text in lesson} - {""}
    graded = (text for text in lesson if "BEGIN SOLUTION" in text or "def " in text or "class " in text)
    return cells, openings, {name for text in graded for name in _DEFINED.findall(text)}


def _prose(cell: Cell) -> str:
    """A code cell's comments count: a script has nothing else, and a cell's type is easily changed."""
    if cell.kind != "code":
        return cell.source
    if SELF_CHECK in cell.source:
        return ""
    if quoted := re.fullmatch(r"""r?(\"{3}|'{3})(.*)\1""", cell.source.strip(), re.DOTALL):
        return quoted[2]
    if _MARKER.search(cell.source) or not re.search(r"(?m)^[^#\n]", cell.source):
        return uncomment(cell.source)
    return ""


def _before_marker(text: str) -> str:
    found = _MARKER.search(text)
    return text[: text.rfind("\n", 0, found.start()) + 1] if found else text


def _clean(text: str) -> str:
    text = _OTTER_POINTS.sub("", _OTTER_BORDER.split(text)[0])
    for words in _placeholders():
        if words in text:
            text = re.sub(rf"[*_]{{0,2}}{re.escape(words)}[*_]{{0,2}}", "", text)
    return "" if _RULE.fullmatch(text) else text.strip()


@cache
def _placeholders() -> tuple[str, ...]:
    translated = (i18n.catalogue(lang).get(PLACEHOLDER, PLACEHOLDER) for lang in i18n.languages())
    return tuple(text.strip("*_") for text in (*translated, *_OLDER_PLACEHOLDERS))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text[:_MAX_COMPARED].lower())
