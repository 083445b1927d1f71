"""Expand nbgrader's `### AUTOTEST` lines into assertions, from the templates in its autotests.yml."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2

from grader.authoring.importers.cell import OldCell, read_yaml
from grader.authoring.kernel import CellFailed, kernel
from grader.errors import TopicError

_LINE = re.compile(r"(?m)^[ \t]*#.*?(HASHED.*?)?AUTOTEST(.*)$")


def has_autotests(cell: OldCell) -> bool:
    return cell.kind == "code" and bool(_LINE.search(cell.source))


def expand_autotests(path: Path, cells: Sequence[OldCell]) -> Iterator[OldCell]:
    """As in nbgrader, the notebook runs in its own folder, and gives the values that the tests expect."""
    folder = path.resolve().parent
    places = [each / "autotests.yml" for each in (folder, *folder.parents[1:2], Path.cwd())]
    if not (file := next(filter(Path.is_file, places), None)):
        raise TopicError(f"{path} has AUTOTEST lines. Put the course's autotests.yml beside it.")
    kernels = read_yaml(str(file), file.read_text(encoding="utf-8-sig"))
    print("Running the notebook, for the values that its AUTOTEST lines expect...", file=sys.stderr)
    with kernel(folder) as run:
        for cell in cells:
            try:
                if has_autotests(cell):
                    templates = kernels.get("python3") or kernels["python"]
                    cell = replace(cell, source="\n".join(_expanded(cell, templates, run)))
                elif cell.kind == "code":
                    with suppress(CellFailed):
                        run(cell.source)
            except CellFailed as failure:
                raise TopicError(f"{cell.place}: the solution fails this AUTOTEST: {failure}") from None
            except (KeyError, TypeError, AttributeError, jinja2.TemplateError) as error:
                raise TopicError(f"{file}: a template is missing or malformed: {error}") from None
            yield cell


def _expanded(cell: OldCell, templates: dict[str, Any], run: Callable[[str], str]) -> Iterator[str]:
    def render(template: str, **values: str) -> str:
        return str(jinja2.Template(template).render(values))

    def text_of(code: str) -> str:
        return run(code).strip('"').strip("'")

    start = 0
    for line in _LINE.finditer(cell.source):
        setup = "" if start else templates.get("setup") or ""
        yield (before := f"{cell.source[start : line.start()].rstrip()}\n{setup}".strip("\n"))
        run(before)
        start = line.end()
        for snippet in filter(None, map(str.strip, line[2].split(";"))):
            kind = text_of(render(templates["dispatch"], snippet=snippet))
            for test in templates["templates"].get(kind) or templates["templates"]["default"]:
                code = render(templates["normalize"], snippet=test["test"])
                if line[1]:
                    salt = hashlib.sha256(f"{cell.source}{snippet}".encode()).hexdigest()[:6]
                    code = render(templates["hash"], snippet=code, salt=salt)
                code = render(code, snippet=snippet)
                message = render(test["fail"], snippet=snippet).replace('"', '\\"')
                yield render(templates["check"], snippet=code, value=text_of(code), message=message)
    yield (rest := cell.source[start:].strip("\n"))
    run(rest)
    yield templates.get("success") or ""
