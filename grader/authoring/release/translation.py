"""A lesson's texts, and their way to and from a gettext catalogue. Code is written once."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polib

from grader import i18n
from grader.authoring.release.labels import CONTEXT, docstrings, labels, locale_file
from grader.course.blanks import Blanks
from grader.course.lesson import parse_cell
from grader.course.questions import read_question
from grader.errors import GradewellError
from grader.judge.judge import Judge

_LABELS = ("xlabel", "ylabel", "labels", "rows", "columns")


def _lesson_texts(blanks: Blanks) -> Iterator[str]:
    lesson = blanks.lesson
    for cell in lesson.cells:
        if question := read_question(lesson.path, cell):
            yield question.prompt
        elif cell.kind == "markdown":
            yield lesson.prose(cell)
        elif cell.kind == "code":
            stub = parse_cell(lesson.path, replace(cell, source=blanks.source(cell)))
            yield from (text for _, text in docstrings(stub))


def _literals(path: Path) -> Iterator[str]:
    """The assert messages and picture labels in a file, where they are plain text."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        parts: list[ast.expr | None] = []
        if isinstance(node, ast.Assert):
            parts = [node.msg]
        elif isinstance(node, ast.keyword) and node.arg in _LABELS and path.name == "pictures.py":
            parts = list(getattr(node.value, "elts", [node.value]))
        yield from (p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str))


def texts(blanks: Blanks, judge: Judge) -> list[str]:
    """All of a topic's words that a student can come to read."""
    topic = blanks.lesson.topic
    found = [
        topic.title,
        *_lesson_texts(blanks),
        *(test.title for exercise in judge.exercises for test in exercise.tests),
        *(mistake.hint for mistake in judge.catalogue.mistakes),
        *(text for path in [*topic.tests, *topic.folder.glob("pictures.py")] for text in _literals(path)),
    ]
    return list({i18n.key(text): text for text in found if text.strip()}.values())


def update_catalogue(blanks: Blanks, judge: Judge, lang: str) -> Path:
    """Give `locale/<lang>.po` an entry for each text. Translations of texts now gone stay as comments."""
    if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]+)*", lang) or lang == "en":
        raise GradewellError(f"{lang!r} is not a language to translate into. Use a tag such as zh-TW or de.")
    topic = blanks.lesson.topic
    path = locale_file(topic, lang, ".po")
    catalogue = polib.POFile()
    if path.exists():
        topic.messages(lang)  # names the fault, if the file has one
        catalogue = polib.pofile(str(path), encoding="utf-8-sig")
    catalogue.metadata.update({"Language": path.stem, "Content-Type": "text/plain; charset=UTF-8"})
    old: dict[tuple[str | None, str], polib.POEntry] = {
        (entry.msgctxt, entry.msgid if entry.msgctxt else i18n.key(entry.msgid)): entry for entry in catalogue
    }
    current = [old.pop((None, i18n.key(text)), polib.POEntry(msgid=text)) for text in texts(blanks, judge)]
    current += [
        old.pop((CONTEXT, text), polib.POEntry(msgid=text, msgctxt=CONTEXT)) for text in labels(blanks)
    ]
    catalogue[:] = [*current, *(entry for entry in old.values() if entry.msgstr)]
    for index, entry in enumerate(catalogue):
        entry.obsolete = index >= len(current)
    path.parent.mkdir(exist_ok=True)
    path.write_text(str(catalogue), encoding="utf-8", newline="\n")
    return path
