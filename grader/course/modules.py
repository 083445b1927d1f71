"""The Python files that an assignment has beside its notebook, and what students get of them."""

import io
import re
import tokenize
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from grader.course.blanks import Blanks
from grader.course.lesson import Lesson, defined_names, parsed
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
    return found | names_in(tree).imports if (tree := parsed(code)) else found


def find_modules(cells: Iterable[str], files: Collection[str], read: Callable[[str], bytes]) -> set[str]:
    """Those of `files`, by relative path, that the cells' code imports, directly or through one another.

    As in Python, the notebook's folder is searched first, then those on `sys.path`. Code can add to that in
    many ways, so once it mentions `sys`, any folder that it has named in a string counts.
    """
    folders = sorted({folder for path in files for folder in PurePosixPath(path).parents[:-1]})
    search_path, found = [PurePosixPath()], set[str]()
    waiting = [(PurePosixPath(), code) for code in cells]
    seen = ""
    for home, code in waiting:
        seen += f"{code}\n"
        if re.search(r"\bsys\b", seen):
            search_path[1:] = (f for f in folders if re.search(rf"""["'/]{re.escape(f.name)}/?["']""", seen))
        for module in sorted(imported_modules(code)):
            dots = len(module) - len(module.lstrip("."))
            roots = [home, *home.parents][dots - 1 : dots] if dots else search_path
            loaded = (list(_loaded(root, module[dots:], files)) for root in roots)
            for path in set(next(filter(None, loaded), ())) - found:
                found.add(path)
                with suppress(Unreadable):
                    waiting.append((PurePosixPath(path).parent, script_text(read(path))))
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
    stub = list(map(blanks.source, lesson.code_cells))
    prose = [cell.source for cell in lesson.cells if cell.kind != "code"]
    graded = topic.marked_names - lesson.defined

    @cache
    def blanks_of(path: str) -> Blanks | None:
        content = files[path]
        if not _MARKER.search(content) and not graded & defined_names(content.decode(errors="replace")):
            return None
        others = [text.decode(errors="replace") for other, text in files.items() if other != path]
        used = set(re.findall(r"\w+", "\n".join([*stub, *prose, *others])))
        return Blanks(_as_lesson(topic, path, content), graded, used)

    always = {path for path in files if path.startswith("data/") or _MARKER.search(files[path])}
    code = [*stub, *(f"import {path.removesuffix('.py').replace('/', '.')}" for path in sorted(always))]
    # A module's imports count only once its solutions are out: a solution's private helper stays private.
    imported = find_modules(code, files, lambda path: without_solutions(files[path], blanks_of(path)))
    return {path: blanks_of(path) for path in sorted(always | imported)}


def without_solutions(content: bytes, blanks: Blanks | None) -> bytes:
    if blanks is None:
        return content
    encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
    return f"{blanks.source(blanks.lesson.cells[0])}\n".encode(encoding)


def _as_lesson(topic: "Topic", path: str, content: bytes) -> Lesson:
    try:
        document = Document((Cell("code", script_text(content), 1, 1),), is_script=False)
    except Unreadable as error:
        raise TopicError(f"{topic.folder / path}: {error}") from None
    return Lesson(replace(topic, solution=topic.folder / path, document=document))
