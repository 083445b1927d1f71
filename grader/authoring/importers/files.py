"""Bring along the files that an old notebook found beside itself."""

import fnmatch
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from grader.authoring.importers.assignment import Block, Code, OldAssignment, OldCase, OldTest, Prose, sources
from grader.course.modules import find_modules
from grader.course.topic import files_in

# The first part of a path, in a string or in a Markdown link.
_PATH = re.compile(r"""(\(\s*)?([fr]?["']|\]\()(?:\./)?([^"'\n/)]+)(?=[/"')])""")
_PLACEHOLDER = re.compile(r"\{[^}]*\}|%\d*[sd]")
_RESERVED = re.compile(r"(solution|conftest|mistakes|alternatives|pictures|test_.*)\.py|topic\.toml|locale")
_MODULE_DEPTH = 4


def _top(path: str) -> str:
    return PurePosixPath(path).parts[0]


class Files:
    """Students' data goes to `data/`. Modules, and files for the tests alone, go beside the solution."""

    def __init__(self, assignment: OldAssignment) -> None:
        self.folder = folder = assignment.path.resolve().parent
        self._there = {path.name for path in folder.glob("[!.]*") if path.suffix != ".ipynb"}
        self._there -= {"solutions", "assignments", "__pycache__", "autotests.yml"}
        scripts = (path for depth in range(_MODULE_DEPTH) for path in folder.glob("*/" * depth + "*.py"))
        known = {path.relative_to(folder).as_posix(): path.read_bytes() for path in scripts}
        code = [source for block in assignment.blocks for source in sources(block)]
        prose = [block.text for block in assignment.blocks if isinstance(block, Prose)]
        self.secret = set(filter(self._exists, assignment.secret_files))
        modules = find_modules(code, known, known.__getitem__)
        self.module_names = {part.removesuffix(".py") for path in modules for part in path.split("/")}
        text = "\n".join([*code, *prose, *(known[name].decode(errors="replace") for name in modules)])

        beside = self.secret | modules
        data = {*self._data(text, modules), *filter(self._exists, assignment.files)} - beside
        self._moved = {*map(_top, data)} - {*map(_top, beside), "data"}
        refused = {n for n in beside if _RESERVED.fullmatch(n) or (_top(n) == "data" and n not in modules)}
        self.copies = {  # by their paths in the topic's folder
            **{
                name if _top(name) == "data" else f"data/{name}": content
                for name, content in self._read(data)
            },
            **dict(self._read(beside - refused)),
        }
        for name in modules - refused:
            source = self._redirect(known[name].decode(errors="surrogateescape"))
            self.copies[name] = source.encode(errors="surrogateescape")

        missing = {name for name in assignment.files + assignment.secret_files if not self._exists(name)}
        self.notes = [f"Files copied: {', '.join(sorted(self.copies))}"] if self.copies else []
        self.notes += (f"{name} is listed, but is not in {folder}." for name in sorted(missing))
        self.notes += (
            f"{name} is not copied: a topic has its own use for that path." for name in sorted(refused)
        )

    def _data(self, text: str, modules: set[str]) -> Iterator[str]:
        """What `text` names, or all there is in an nbgrader `source/ASSIGNMENT/`, which it hands out whole.

        Of a folder with modules in it, only the data is taken. One with a secret in it is not taken whole.
        """
        is_all_public = self.folder.parent.name == "source"
        named = {name for found in _PATH.finditer(text) for name in self._named(found)}
        yield from (self._there if is_all_public else named) - set(map(_top, self.secret | modules))
        for home in {_top(name) for name in modules if "/" in name} - self.secret:
            for path in files_in(self.folder / home):
                if path.suffix != ".py" and (is_all_public or path.name in text):
                    yield path.relative_to(self.folder).as_posix()

    def _read(self, names: set[str]) -> Iterator[tuple[str, bytes]]:
        for path in (self.folder / name for name in names):
            for file in files_in(path) if path.is_dir() else [path]:
                yield file.relative_to(self.folder).as_posix(), file.read_bytes()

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
