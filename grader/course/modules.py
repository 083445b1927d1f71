"""The Python files that an assignment has beside its notebook, and what students get of them."""

import io
import re
import tokenize
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from grader.course.blanks import Blanks
from grader.course.code import parse_cell
from grader.course.lesson import Lesson, is_import
from grader.errors import TopicError, Unreadable
from grader.loading.document import Cell, Document, script_text
from grader.loading.names import names_in

if TYPE_CHECKING:
    from grader.course.topic import Topic

_STAFF_ONLY = re.compile(r"(solution|mistakes|alternatives|pictures)\.py|(.*/)?(conftest|test_[^/]*)\.py")
_MARKER = re.compile(rb"(?i)#[#\s]*(BEGIN|END)[ _-]+SOLUTION")
_RUN = re.compile(r"""(?m)^\s*%run\s+(?:-\w+\s+)*["']?(?:\./)?([\w/-]+)""")


def imported_modules(code: str) -> set[str]:
    """The dotted names that code imports or `%run`s. A relative import keeps its leading dots."""
    found = {path.replace("/", ".") for path in _RUN.findall(code)}
    with suppress(TopicError):  # code that is not Python imports nothing
        found |= names_in(parse_cell(Path(), Cell("code", code, 1))).imports
    return found


def find_modules(cells: Iterable[str], files: Mapping[str, bytes]) -> set[str]:
    """Those of `files`, by relative path, that the cells' code imports, directly or through one another.

    As in Python, the notebook's folder is searched first, then those on `sys.path`. Code can add to that in
    many ways, so once it mentions `sys`, any folder that it has named in a string counts.
    """
    folders = sorted({folder for path in files for folder in PurePosixPath(path).parents[:-1]})
    search_path, found = [PurePosixPath()], set[str]()
    waiting = [(PurePosixPath(), code) for code in cells]
    read = ""
    for home, code in waiting:
        read += f"{code}\n"
        if re.search(r"\bsys\b", read):
            search_path[1:] = (f for f in folders if re.search(rf"""["'/]{re.escape(f.name)}/?["']""", read))
        for module in sorted(imported_modules(code)):
            dots = len(module) - len(module.lstrip("."))
            roots = [home, *home.parents][dots - 1 : dots] if dots else search_path
            loaded = (list(_loaded(root, module[dots:], files)) for root in roots)
            for path in set(next(filter(None, loaded), ())) - found:
                found.add(path)
                with suppress(Unreadable):
                    waiting.append((PurePosixPath(path).parent, script_text(files[path])))
    return found


def _loaded(root: PurePosixPath, module: str, files: Collection[str]) -> Iterator[str]:
    """The files that importing `a.b` runs: `a/__init__.py`, then `a/b.py`."""
    for part in module.split("."):
        root /= part
        yield from (path for path in (f"{root}/__init__.py", f"{root}.py") if path in files)


def module_blanks(topic: "Topic", files: Mapping[str, bytes]) -> dict[str, Blanks | None]:
    """For each of the topic's .py files that students get, what is removed from it; None if nothing is."""
    files = {p: text for p, text in files.items() if p.startswith("data/") or not _STAFF_ONLY.fullmatch(p)}
    if not files:
        return {}
    lesson = Lesson(topic)
    blanks = Blanks(lesson, topic.marked_names)
    stub = [blanks.source(cell) for cell in lesson.cells if cell.kind == "code"]
    graded = topic.marked_names.difference(*(s.binds for s in lesson.statements if not is_import(s.node)))
    prose = [cell.source for cell in lesson.cells if cell.kind != "code"]

    found: dict[str, Blanks | None] = {}
    texts: dict[str, bytes] = dict.fromkeys(files, b"")
    always = {path for path in files if path.startswith("data/") or _MARKER.search(files[path])}
    # A module's imports count only once its solutions are out: a solution's private helper stays private.
    while new := (always | find_modules([*stub, *map(_import_of, sorted(always))], texts)) - found.keys():
        for path in new:
            others = [text.decode(errors="replace") for other, text in files.items() if other != path]
            used = set(re.findall(r"\w+", "\n".join([*stub, *prose, *others])))
            found[path] = _blanks(topic, path, files[path], graded, used)
            texts[path] = without_solutions(files[path], found[path])
    return dict(sorted(found.items()))


def without_solutions(content: bytes, blanks: Blanks | None) -> bytes:
    if blanks is None:
        return content
    encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
    return f"{blanks.source(blanks.lesson.cells[0])}\n".encode(encoding)


def _import_of(path: str) -> str:
    return f"import {path.removesuffix('.py').replace('/', '.')}"


def _blanks(
    topic: "Topic", path: str, content: bytes, graded: frozenset[str], used: set[str]
) -> Blanks | None:
    defined = {name.decode() for name in re.findall(rb"(?m)^(?:def|class) +(\w+)", content)}
    if not _MARKER.search(content) and graded.isdisjoint(defined):
        return None
    try:
        document = Document((Cell("code", script_text(content), 1, 1),), is_script=False)
    except Unreadable as error:
        raise TopicError(f"{topic.folder / path}: {error}") from None
    return Blanks(Lesson(replace(topic, solution=topic.folder / path, document=document)), graded, used)
