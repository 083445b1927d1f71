"""The imports that old tests relied on, gathered for the top of the test file."""

import ast
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from grader.authoring.importers.obstacles import Obstacle
from grader.loading.slicing.outline import package

_NOSE, _OUR_NOSE = "nose.tools", "grader.authoring.importers.nose"


class Import(NamedTuple):
    module: str
    member: str = ""
    alias: str = ""

    @property
    def name(self) -> str:
        return self.alias or self.member or package(self.module)

    @property
    def full_name(self) -> str:
        return f"{self.module}.{self.member}" if self.member else self.module if self.alias else self.name

    def __str__(self) -> str:
        line = f"from {self.module} import {self.member}" if self.member else f"import {self.module}"
        return f"{line} as {self.alias}" if self.alias else line

    def check(self, folder: Path) -> None:
        """One import that fails would take all the tests of the file with it."""
        if not (folder / f"{package(self.module)}.py").is_file():
            try:
                exec(str(self), {})
            except Exception as error:
                raise Obstacle(f"needs '{self}', which fails here: {error}") from None


def imports_in(nodes: Iterable[ast.AST]) -> Iterator[Import]:
    """nose is no longer maintained, and does not run on Python 3.12, so ours stands in for it."""
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            found = Import(alias.name, "", alias.asname or "")
            if isinstance(node, ast.ImportFrom):
                found = Import(node.module or "", alias.name, alias.asname or "")
            if found.module == _NOSE and (found.member or found.alias):
                found = found._replace(module=_OUR_NOSE)
            yield found


def is_of_old_tool(node: ast.stmt) -> bool:
    """Whether a statement of the lesson served only the old tool's tests."""
    modules = {found.module for found in imports_in([node])}
    return bool(modules) and modules <= {_OUR_NOSE, "otter"}


def from_star(name: str, imports: Iterable[Import]) -> Import | None:
    """The import that `name` amounts to, if a `from module import *` brings it."""
    for found in reversed([each for each in imports if each.member == "*"]):
        try:
            module = import_module(found.module)
        except ImportError:
            continue
        if name in getattr(module, "__all__", vars(module)):
            return Import(found.module, name)
    return None
