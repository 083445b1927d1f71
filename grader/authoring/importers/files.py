"""Bring along the files that an old notebook found beside itself."""

import re
import shutil
from dataclasses import replace
from pathlib import Path, PurePosixPath

from grader.authoring.importers.assignment import Assignment, Block, Case, Code, OldTest
from grader.loading.document import Cell

_TEXT = re.compile(r"""(\(\s*)?([fr]?["'])(?:\./)?([^"'\n/]+)(?=/|["'])""")
_IMPORT = re.compile(r"(?m)^\s*(?:from|import)\s+(\w+)")
_OURS = re.compile(r"(solution|conftest|mistakes|alternatives|pictures|test_.*)\.py|topic\.toml|locale")


class Files:
    """Students' files go to `data/`. Modules, and files for the tests alone, go beside the solution."""

    def __init__(self, assignment: Assignment) -> None:
        self.folder = assignment.path.parent
        self._there = {path.name for path in self.folder.iterdir() if not path.name.startswith(".")}
        self._there -= {assignment.path.name, "solutions", "assignments"}
        code = "\n".join(cell.source for block in assignment.blocks for cell in _cells(block))
        self.modules = {f"{name}.py" for name in _IMPORT.findall(code)} & self._there
        self.secret = set(filter(self._exists, assignment.secret_files))
        named = {found[3] for found in _TEXT.finditer(code) if self._is_path(found)}
        hiding = {PurePosixPath(name).parts[0] for name in self.secret}
        self.public = (named - hiding) | self.modules | set(filter(self._exists, assignment.files))
        self.public -= self.secret
        self._moved = {PurePosixPath(name).parts[0] for name in self.public} - {"data"} - hiding
        self.missing = sorted({*assignment.files, *assignment.secret_files} - self.public - self.secret)

    def copy(self, topic: Path) -> None:
        for name in self.public:
            self._copy(name, topic / ("" if PurePosixPath(name).parts[0] == "data" else "data") / name)
        for name in self.modules | self.secret:
            if not _OURS.fullmatch(name) and PurePosixPath(name).parts[0] != "data":
                self._copy(name, topic / name)

    def redirected(self, block: Block) -> Block:
        """The block, with its paths pointing into `data/`."""

        def cases(old: tuple[Case, ...]) -> tuple[Case, ...]:
            return tuple(replace(case, cell=self._redirect(case.cell)) for case in old)

        if isinstance(block, OldTest):
            return replace(block, cases=cases(block.cases), public=cases(block.public))
        return replace(block, cell=self._redirect(block.cell)) if isinstance(block, Code) else block

    def _redirect(self, cell: Cell) -> Cell:
        def redirect(found: re.Match[str]) -> str:
            is_moved = found[3] in self._moved and self._is_path(found)
            return f"{found[1] or ''}{found[2]}data/{found[3]}" if is_moved else found[0]

        return replace(cell, source=_TEXT.sub(redirect, cell.source))

    def _is_path(self, found: re.Match[str]) -> bool:
        """A folder's bare name may be any word, such as a column's, so it counts only as a first argument."""
        is_likely = "." in found[3] or found.string[found.end()] == "/" or bool(found[1])
        return is_likely and found[3] in self._there

    def _exists(self, name: str) -> bool:
        parts = PurePosixPath(name).parts
        return bool(parts) and parts[0] in self._there and ".." not in parts and (self.folder / name).exists()

    def _copy(self, name: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        if (source := self.folder / name).is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source, target)


def _cells(block: Block) -> list[Cell]:
    if isinstance(block, OldTest):
        return [case.cell for case in block.cases]
    return [block.cell] if isinstance(block, Code) else []
