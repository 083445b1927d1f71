"""Bring along the files that an old notebook found beside itself."""

import fnmatch
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse
from pathlib import PurePosixPath

from grader.authoring.importers.assignment import Block, Code, OldAssignment, OldCase, OldTest, Prose, sources
from grader.course.modules import find_modules
from grader.course.topic import files_in

# The first part of a path, in a string or in a Markdown link.
_PATH = re.compile(r"""(\(\s*)?([fr]?["']|\]\()(?:\./)?([^"'\n/)]+)(?=[/"')])""")
_PLACEHOLDER = re.compile(r"\{[^}]*\}|%\d*[sd]")
_RESERVED = re.compile(r"(solution|conftest|mistakes|alternatives|pictures|test_.*)\.py|topic\.toml|locale")
_MODULE_DEPTH = 4


class Files:
    """Students' data goes to `data/`. Modules, and files for the tests alone, go beside the solution."""

    def __init__(self, assignment: OldAssignment) -> None:
        self.folder = folder = assignment.path.resolve().parent
        self._there = {path.name for path in folder.glob("[!.]*") if path.suffix != ".ipynb"}
        self._there -= {"solutions", "assignments", "__pycache__", "autotests.yml"}
        listed = {*assignment.files, *assignment.secret_files}
        self.secret = set(filter(self._exists, assignment.secret_files))
        scripts = (path for depth in range(_MODULE_DEPTH) for path in folder.glob("*/" * depth + "*.py"))
        code = [source for block in assignment.blocks for source in sources(block)]
        known = {path.relative_to(folder).as_posix(): path.read_bytes() for path in scripts}
        self.modules = find_modules(code, known)
        self.module_names = {part.removesuffix(".py") for path in self.modules for part in path.split("/")}

        prose = [block.text for block in assignment.blocks if isinstance(block, Prose)]
        text = "\n".join([*code, *prose, *(known[name].decode(errors="replace") for name in self.modules)])
        data = {name for found in _PATH.finditer(text) for name in self._named(found)}
        is_all_public = folder.parent.name == "source"  # nbgrader hands out the assignment's whole folder
        data = set(self._there) if is_all_public else data
        self._staying = {PurePosixPath(name).parts[0] for name in self.secret | self.modules}
        self.data = (data - self._staying) | (set(filter(self._exists, assignment.files)) - self.secret)
        for home in {name.partition("/")[0] for name in self.modules if "/" in name} - self.secret:
            for path in files_in(folder / home):  # the data that lies among modules
                if path.suffix != ".py" and (is_all_public or path.name in text):
                    self.data.add(path.relative_to(folder).as_posix())
        self.data -= self.modules | self.secret
        self._moved = {PurePosixPath(name).parts[0] for name in self.data} - self._staying - {"data"}
        self.copies = dict(self._copies())  # by their paths in the topic's folder
        if copied := sorted(self.data | self.modules | self.secret):
            assignment.notes.append(f"Files copied: {', '.join(copied)}")
        missing = (name for name in sorted(listed) if not self._exists(name))
        assignment.notes += (f"{name} is listed, but is not in {folder}." for name in missing)

    def _copies(self) -> Iterator[tuple[str, bytes]]:
        for name in self.data:
            yield from self._read(name, "" if PurePosixPath(name).parts[0] == "data" else "data/")
        for name in self.secret - self.modules:
            if not (_RESERVED.fullmatch(name) or name.startswith("data/")):
                yield from self._read(name, "")
        for name in filterfalse(_RESERVED.fullmatch, self.modules):
            source = (self.folder / name).read_bytes().decode(errors="surrogateescape")
            yield name, self._redirect(source).encode(errors="surrogateescape")

    def _read(self, name: str, under: str) -> Iterator[tuple[str, bytes]]:
        source = self.folder / name
        for file in files_in(source) if source.is_dir() else [source]:
            yield under + file.relative_to(self.folder).as_posix(), file.read_bytes()

    def redirected(self, block: Block) -> Block:
        """The block, with its paths pointing into `data/`."""

        def cases(old: tuple[OldCase, ...]) -> tuple[OldCase, ...]:
            return tuple(replace(case, source=self._redirect(case.source)) for case in old)

        if isinstance(block, OldTest):
            return replace(block, cases=cases(block.cases), public=cases(block.public))
        if isinstance(block, Code):
            return replace(block, source=self._redirect(block.source))
        return replace(block, text=self._redirect(block.text)) if isinstance(block, Prose) else block

    def _redirect(self, text: str) -> str:
        def redirect(found: re.Match[str]) -> str:
            is_moved = not self._moved.isdisjoint(self._named(found))
            return f"{found[1] or ''}{found[2]}data/{found[3]}" if is_moved else found[0]

        return _PATH.sub(redirect, text)

    def _named(self, found: re.Match[str]) -> list[str]:
        """What a path may stand for: f"week{n}.csv" for several files.

        A folder's bare name may be any word, such as a column's, so it counts only as a first argument.
        """
        if re.search(r"\.\w+$", found[3]) and found[3] not in self._there:
            return fnmatch.filter(self._there, _PLACEHOLDER.sub("*", found[3]))
        is_likely = "." in found[0] or found.string[found.end()] == "/" or bool(found[1])
        return [found[3]] if is_likely and found[3] in self._there else []

    def _exists(self, name: str) -> bool:
        parts = PurePosixPath(name).parts
        return bool(parts) and parts[0] in self._there and ".." not in parts and (self.folder / name).exists()
