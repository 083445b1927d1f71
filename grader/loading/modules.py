"""The modules that lie beside the notebook: the student's own, and those that the topic hands out."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from grader.errors import Unreadable
from grader.loading import limits
from grader.loading.document import script_text
from grader.loading.passages import quote
from grader.loading.statements import Statement, analyse
from grader.results import Place

_LIBRARY_FOLDER = re.compile(r"/(?:site-packages|dist-packages|lib/python[\d.]+)/")


class Modules:
    def __init__(self, files: Mapping[str, bytes], imports: set[str]) -> None:
        """Reads those of `files` that the notebook's `imports` lead to."""
        self._files = {path: content for path, content in files.items() if path.endswith(".py")}
        self.names = {part for path in self._files for part in path.removesuffix(".py").split("/")}
        self.text = cache(self._text)
        self.imports: set[str] = set()  # what the modules import in turn
        self.paths: set[str] = set()
        self.definitions: dict[str, tuple[str, Statement]] = {}  # with the path, by the name that each binds
        unread, allowance = dict(self._files), limits.MAX_TOKENS
        while unread and imports:
            words, imports = {word for module in imports for word in module.split(".")}, set()
            for path in [path for path in unread if _module_name(path) in words]:
                self.paths.add(path)
                if (allowance := allowance - len(unread.pop(path))) >= 0:
                    imports |= self._read(path)
            self.imports |= imports

    def _read(self, path: str) -> set[str]:
        statements: tuple[Statement, ...] = ()
        with suppress(Unreadable):
            statements = analyse(self.text(path)).statements
        for statement in statements:
            if statement.defines or not statement.names.imports:
                self.definitions |= dict.fromkeys(statement.names.binds, (path, statement))
        return {module for statement in statements for module in statement.names.imports}

    def place(self, filename: str, lineno: int) -> Place | None:
        filename = "/" + filename.replace("\\", "/")
        paths = [path for path in self._files if filename.endswith(f"/{path}")]
        if not paths or _LIBRARY_FOLDER.search(filename):
            return None
        path = max(paths, key=len)
        lines = self.text(path).split("\n")
        return Place(lineno, quote(lines, lineno), file=path) if 0 < lineno <= len(lines) else None

    def _text(self, path: str) -> str:
        """A module that cannot be decoded fails when it is imported, and the student hears of it then."""
        with suppress(Unreadable):
            return script_text(self._files[path])
        return ""


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
