"""The final grade runs the saved file, and `check()` looks at the kernel. Say where the two differ."""

import ast
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from grader.i18n import _
from grader.loading.names import Function, names_in
from grader.selfcheck.pending import unwrapped
from grader.selfcheck.submit import own_notebook

Ran = Mapping[str, tuple[ast.stmt, int]]  # the statement that last bound each name, and its input's number
_BINDING = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))")


class Difference(NamedTuple):
    text: str
    is_certain: bool  # or else saving may be all that is needed


def behind(names: Iterable[str], ran: Ran) -> Ran:
    """The part of `ran` that these names depend on."""
    found, waiting = {}, list(names)
    for name in waiting:
        if name in ran and name not in found:
            found[name] = ran[name]
            used = names_in(ran[name][0])
            waiting += sorted(used.reads | used.reads_later)
    return found


class SavedFile:
    def __init__(self, shell: Any, paths: Iterable[str]) -> None:
        """The kernel's own notebook, or else the newest one here. `paths` are the assignment's modules."""
        self.shell, self.paths = shell, paths
        here = sorted(filter(Path.is_file, Path().glob("*.ipynb")), key=os.path.getmtime, reverse=True)
        self.cells = next(filter(None, map(_code_cells, own_notebook(shell.user_ns) + here)), [])
        self._parsed: dict[str, list[tuple[str, ast.stmt | None]]] = {}

    def differences(self, label: str, graded: Iterable[str], ran: Ran) -> Iterator[Difference]:
        """`ran` is what the kernel ran to get the answers to the exercise `label`."""
        place = re.compile(rf"(?m)^# Tests for {re.escape(label)} run here\.")
        cells = "\0\n".join(self.cells)
        saved = [found for cell in place.split(cells)[0].split("\0\n") for found in self._bindings(cell)]
        history = self.shell.history_manager.input_hist_raw
        for name, (statement, number) in ran.items():
            is_definition = isinstance(statement, Function | ast.ClassDef)
            later = [node for cell in history[number:] for each, node in self._bindings(cell) if each == name]
            kinds = Function | ast.ClassDef | None if is_definition else object
            nodes = [node for each, node in saved if each == name and isinstance(node, kinds)]
            same = [ast.dump(node) == ast.dump(statement) for node in nodes if node]
            if later[-1:] == [None] or (None in nodes and not any(same)):
                text = _(
                    "The cell with `{name}` now has a syntax error, so the file would lose these points."
                )
                yield Difference(text.format(name=name), True)
            elif self.cells and not any(same):
                text = _("The saved file does not have this version of `{name}`. Run its cell, and save.")
                yield Difference(text.format(name=name), False)
            elif self.cells and not same[-1] and (is_definition or name in graded):
                text = _(
                    "The saved file defines `{name}` again further down, and that is the one that is graded. "
                    "Keep only the one that you mean, and save."
                )
                yield Difference(text.format(name=name), True)

    def broken_modules(self) -> Iterator[str]:
        """The kernel goes on using a module's last version that could be read."""
        for path in filter(os.path.exists, self.paths):
            try:
                ast.parse(Path(path).read_bytes())
            except (SyntaxError, ValueError):
                text = _("{path} now has a syntax error, so its exercises would lose their points.")
                yield text.format(path=path)

    def _bindings(self, cell: str) -> list[tuple[str, ast.stmt | None]]:
        """Each name that a cell binds, with its statement; with None if the cell is not valid Python."""
        if cell not in self._parsed:
            try:
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(self.shell.transform_cell(cell))
                    compile(tree, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                parts = [part for node in tree.body for part in unwrapped(node)]
                self._parsed[cell] = [(name, part) for part in parts for name in names_in(part).binds]
            except (SyntaxError, ValueError):
                self._parsed[cell] = [("".join(found), None) for found in _BINDING.findall(cell)]
        return self._parsed[cell]


def _code_cells(path: Path) -> list[str]:
    """None of them, unless the file is a notebook with a self-check."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        cells = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        return code if any("# Gradewell release " in cell for cell in code) else []
    return []
