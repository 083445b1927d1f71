"""Search what students get for the code and the model answers that they must not see."""

import ast
import inspect
import io
import json
import numbers
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from grader.authoring.release.publish import Edition
from grader.course.topic import Course, files_in
from grader.loading.names import span
from grader.loading.passages import SELF_CHECK
from grader.selfcheck import embed

_TELLING = 12  # characters; anything shorter, such as `return x`, could be anywhere by chance
_TELLING_DIGITS = 4
_ARCHIVE_DEPTH = 2


def _lines(text: str) -> set[str]:
    """Lines of code without their layout, so that a copy is found however it was indented or commented."""
    lines = (re.sub(r"\s+#.*", "", line.lstrip("#>` \t")) for line in text.splitlines())
    return {"".join(line.split()) for line in lines} - {""}


def _secrets(edition: Edition) -> Iterator[tuple[str, set[str]]]:
    for blanks, statement in ((b, s) for b in edition.all_blanks for s in b.solution_of(b.graded)):
        source = statement.cell.source.split("\n")
        removed = [
            part
            for node in blanks.removed_in(statement.node)
            for part in (node.body if isinstance(node, ast.FunctionDef) else [node])
        ]
        lines = [line for first, last in map(span, removed) for line in source[first - 1 : last]]
        code = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
        if statement.binds & blanks.graded:
            yield f"the solution of {', '.join(sorted(statement.binds & blanks.graded))}", _lines(code)
    for question in edition.topic.questions:
        yield f"the model answer of {question.name}", _lines(question.model_answer)


def _strings(value: object) -> Iterator[str]:
    """Every text in a notebook: sources, outputs and metadata."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "".join(value)
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _texts(name: str, content: bytes, depth: int = 0) -> Iterator[tuple[str, str]]:
    """What can be read from a file, and from the files packed inside it."""
    packed: dict[str, bytes] = {}
    text = content.decode(errors="replace")
    with suppress(ValueError, zipfile.BadZipFile, RuntimeError):
        if PurePosixPath(name).suffix == ".ipynb":
            strings = list(_strings(json.loads(content)))
            text = "\n".join(strings)
            for setup in (string for string in strings if SELF_CHECK in string):
                packed |= embed.contents(setup)
        elif PurePosixPath(name).suffix == ".zip" and depth < _ARCHIVE_DEPTH:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                packed = {member: archive.read(member) for member in archive.namelist()}
    yield name, text
    for member, inner in packed.items():
        yield from _texts(f"{name}: {member}", inner, depth + 1)


def leaks(edition: Edition, fresh: dict[str, bytes]) -> Iterator[str]:
    """Covers `assignments/`, but for other topics' stubs: these may give last week's answer on purpose."""
    course, topic = Course(edition.topic.course), edition.topic.name
    others = set(course.names()) - {topic}
    files = {f"assignments/{topic}/{name}": content for name, content in fresh.items()}
    found = list(files.items())
    for path in files_in(course.assignments) if course.assignments.is_dir() else ():
        is_stub = path.parent.name in others and path.match(f"{path.parent.name}.*ipynb")
        name = path.relative_to(course.root).as_posix()
        if not is_stub and (content := path.read_bytes()) != files.get(name):
            found.append((name, content))
    secrets = [(what, lines) for what, lines in _secrets(edition) if sum(map(len, lines)) >= _TELLING]
    for name, text in (text for file in found for text in _texts(*file)):
        shown = _lines(text)
        yield from (f"{name} holds {what}." for what, lines in secrets if lines <= shown)


def shown_answers(edition: Edition, fresh: dict[str, bytes]) -> Iterator[str]:
    """Numbers in the stub that are the whole answer to a variable, or to a function without parameters."""
    name, judge = edition.notebook_name("en"), edition.judge
    text = "\n".join(text for _, text in _texts(name, fresh[name]))
    written = set(re.findall(r"(?<![\w.+/])\d+(?:\.\d+)?(?![\w+/])", text))
    telling = [each for each in written if len(each.replace(".", "").strip("0")) >= _TELLING_DIGITS]
    for graded in sorted(edition.blanks.graded):
        with judge.at_work(), suppress(Exception):  # the other claims tell of a reference that fails
            value = judge.reference.value(graded)
            if inspect.isfunction(value) and not inspect.signature(value).parameters:
                value = value()
            for each in telling if isinstance(value, numbers.Real) else ():
                if f"{abs(float(value)):.{len(each.partition('.')[2])}f}" == each:
                    yield f"{name} shows {each}, which is the answer to {graded}."
