"""The student's own modules, handed in beside the notebook."""

import re
from collections.abc import Mapping
from contextlib import suppress

from grader.errors import Unreadable
from grader.loading import limits
from grader.loading.document import script_text
from grader.loading.passages import quote
from grader.loading.statements import analyse
from grader.results import Place

_LIBRARY_FOLDER = re.compile(r"/(?:site-packages|dist-packages|lib/python[\d.]+)/")


class Helpers:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = {path: content for path, content in files.items() if path.endswith(".py")}
        self.packages = {path.partition("/")[0].removesuffix(".py") for path in self._files}

    def place(self, filename: str, lineno: int) -> Place | None:
        filename = "/" + filename.replace("\\", "/")
        paths = [path for path in self._files if filename.endswith(f"/{path}")]
        if not paths or _LIBRARY_FOLDER.search(filename):
            return None
        path = max(paths, key=len)
        lines = self._text(path).split("\n")
        return Place(lineno, quote(lines, lineno), file=path) if 0 < lineno <= len(lines) else None

    def with_their_imports(self, modules: set[str]) -> frozenset[str]:
        """`modules`, and what the helpers among them import in turn."""
        unread = {
            path: path.removesuffix(".py").removesuffix("/__init__").split("/")[-1] for path in self._files
        }
        new, allowance = modules, limits.MAX_TOKENS
        while unread and new:
            words = {word for module in new for word in module.split(".")}
            new = set()
            for path in [path for path, name in unread.items() if name in words]:
                del unread[path]
                if (allowance := allowance - len(self._files[path])) >= 0:
                    with suppress(Unreadable):
                        new.update(*(each.effects.imports for each in analyse(self._text(path)).statements))
            modules = modules | new
        return frozenset(modules)

    def _text(self, path: str) -> str:
        """A helper that cannot be decoded fails when it is imported, and the student hears of it then."""
        with suppress(Unreadable):
            return script_text(self._files[path])
        return ""
