"""A submission's code, from which the program for any graded names is cut."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from types import MappingProxyType

from grader.errors import Unreadable
from grader.i18n import _
from grader.loading import limits, vocabulary
from grader.loading.document import Cell, Document, script_text
from grader.loading.effects import Trait
from grader.loading.forms import Form
from grader.loading.influence import Influence
from grader.loading.parsing import Fault
from grader.loading.program import Broken, Program, Step
from grader.loading.slicing import Slicer
from grader.loading.state import is_stateless
from grader.loading.statements import Analysis, Statement, analyse
from grader.results import Place

SELF_CHECK = "gradewell: self-check"
_MAX_PLACE_TEXT = 500


@dataclass(frozen=True)
class _Passage:
    """A code cell, or the cells that one definition was split over."""

    cells: tuple[Cell, ...]
    text: str
    analysis: Analysis

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> Place:
        text = "".join(self.lines[line - 1 : line]).strip()[:_MAX_PLACE_TEXT]
        for cell in self.cells[:-1]:
            if line <= (length := cell.source.count("\n") + 1):
                break
            line -= length
        else:
            cell = self.cells[-1]
        return Place(cell.line + line - 1, text) if cell.line else Place(line, text, cell.number)


class Source:
    def __init__(self, document: Document, modules: Mapping[str, bytes] = MappingProxyType({})) -> None:
        """`modules` are the files handed in beside it, by relative path. Raises Unreadable."""
        self._modules = {path: content for path, content in modules.items() if path.endswith(".py")}
        self._passages = _passages(document)
        self._homes = [passage for passage in self._passages for _ in passage.analysis.statements]
        self._statements = [each for passage in self._passages for each in passage.analysis.statements]
        helpers = {PurePosixPath(path).parts[0].removesuffix(".py") for path in self._modules}
        self._influence = Influence(self._statements, helpers)
        self._faults = {name: (p, f) for p in self._passages for f in p.analysis.faults for name in f.names}
        self.defined = frozenset(self._influence.binders).union(
            *(e.binds_later for e in self._influence.effects)
        )
        self.callables = tuple(dict.fromkeys(each.defines for each in self._statements if each.defines))
        if document.is_script and not self.defined and not self._faults:
            self._refuse_prose()

    def program(self, values: Iterable[str], functions: Iterable[str]) -> Program:
        """What to run for these graded names. `functions` are those that the reference has as callables."""
        values, functions = frozenset(values), frozenset(functions)
        slicer = Slicer(self._influence, functions)
        slices = {name: slicer.slice(name) for name in sorted(values | functions)}
        positions = sorted(set().union(*(each.positions for each in slices.values())))
        reached = set(slices).union(*(each.names for each in slices.values()))
        kept = [self._statements[position].effects for position in positions]
        # A helper that functions only ever call is a function too, whatever a demo bound to its name since.
        called = {name for effects in kept for name in effects.reads_later} & self.defined
        called.difference_update(values, *(effects.inspects for effects in kept if effects.reads_later))
        broken = {name: fault for name in reached if (fault := self._broken(name))}
        known = self.defined.union(broken)
        return Program(
            steps=tuple(map(self._step, positions)),
            functions=functions | called,
            modules=self._with_helpers_imports({module for effects in kept for module in effects.imports}),
            blank=frozenset(n for n in slices if n not in broken and self._is_blank(n, n in functions)),
            broken={
                name: Broken(home.place(fault.line), fault.message) for name, (home, fault) in broken.items()
            },
            uses={name: known.intersection(each.names) - {name} for name, each in slices.items()},
            stateless=is_stateless(self._influence, positions, functions),
        )

    def place(self, filename: str, lineno: int) -> Place | None:
        """The student's line for a frame of a traceback, or None if the frame is not in their code."""
        for passage in reversed(self._passages):
            if passage.analysis.filename == filename:
                return passage.place(lineno) if 0 < lineno <= len(passage.lines) else None
        filename = "/" + filename.replace("\\", "/")
        paths = [path for path in self._modules if filename.endswith(f"/{path}")]
        if paths and not re.search(r"/(site-packages|dist-packages|lib/python[\d.]+)/", filename):
            lines = self._helper_text(path := max(paths, key=len)).split("\n")
            if 0 < lineno <= len(lines):
                return Place(lineno, lines[lineno - 1].strip()[:_MAX_PLACE_TEXT], file=path)
        return None

    def definition(self, name: str) -> str:
        """The text of the statement that gives the name its meaning."""
        span: Statement | Fault
        if broken := self._broken(name):
            home, span = broken
        elif (position := self._last_binding(name, name in self.callables)) is not None:
            home, span = self._homes[position], self._statements[position]
        else:
            return ""
        return "\n".join(home.lines[span.first - 1 : span.last])

    def _step(self, position: int) -> Step:
        statement = self._statements[position]
        imports = statement.effects.imports
        quick = statement.quick or (
            statement.form is Form.IMPORT and self._influence.are_known(imports, vocabulary.WELL_KNOWN)
        )
        place = self._homes[position].place(statement.first)
        return Step(statement.code, place, frozenset(statement.effects.binds), quick)

    def _last_binding(self, name: str, is_function: bool) -> int | None:
        """For a function, a demo's `f = f(x)` or `f = 0` does not count."""
        positions = self._influence.binders.get(name, [])
        for position in reversed(positions):
            statement = self._statements[position]
            if (
                not is_function
                or not (name in statement.effects.reads or statement.sure)
                or statement.defines
            ):
                return position
        return positions[-1] if positions else None

    def _is_blank(self, name: str, is_function: bool) -> bool:
        position = self._last_binding(name, is_function)
        if position is None or not self._statements[position].blank:
            return False
        # An answer may still come later, by a way that only running the program shows.
        later = self._statements[position + 1 :]
        return not any(
            Trait.WRITES_ANYTHING in each.effects.traits or name in each.effects.patches for each in later
        ) and not any(name in effects.binds_later for effects in self._influence.effects)

    def _broken(self, name: str) -> tuple[_Passage, Fault] | None:
        """As in a kernel, a definition that does not compile leaves a working one in force; a stub is none."""
        if name not in self._faults:
            return None
        for position in self._influence.binders.get(name, []):
            statement = self._statements[position]
            if not statement.blank and name not in statement.effects.reads:
                return None
        return self._faults[name]

    def _helper_text(self, path: str) -> str:
        with suppress(Unreadable):
            return script_text(self._modules[path])
        return ""

    def _with_helpers_imports(self, modules: set[str]) -> frozenset[str]:
        unread = {
            path: path.removesuffix(".py").removesuffix("/__init__").split("/") for path in self._modules
        }
        new, texts = modules, []
        while unread and new:
            words = {word for module in new for word in module.split(".")}
            new = set()
            for path in [path for path, parts in unread.items() if parts[-1] in words]:
                del unread[path]
                texts.append(self._helper_text(path))
                with suppress(Unreadable):
                    limits.check_tokens(texts)
                    new.update(*(each.effects.imports for each in analyse(texts[-1]).statements))
            modules = modules | new
        return frozenset(modules)

    def _refuse_prose(self) -> None:
        """Text that was merely named .py must not get a zero that looks earned."""
        faults = [(passage, fault) for passage in self._passages for fault in passage.analysis.faults]
        if faults and not any(effects.calls or effects.imports for effects in self._influence.effects):
            passage, fault = faults[0]
            message = _("The file is not Python code (line {line}: {error}).")
            raise Unreadable(message.format(line=passage.place(fault.line).line, error=fault.message))


def _passages(document: Document) -> list[_Passage]:
    cells = list(_code(document))
    limits.check_tokens([text for _cell, text in cells])
    passages: list[_Passage] = []
    futures = count = 0
    for cell, text in cells:
        passage = _Passage((cell,), text, analyse(text, futures))
        if passage.analysis.faults and passages and re.match(r"\n*[ \t]", text):
            passage = _rejoin(passages, passage, futures)
        passages.append(passage)
        futures = passage.analysis.futures
        limits.check_statements(
            count := count + len(passage.analysis.statements) + len(passage.analysis.faults)
        )
    return passages


def _rejoin(passages: list[_Passage], tail: _Passage, futures: int) -> _Passage:
    """An indented cell that cannot run alone may be the rest of a function that was split in the middle."""
    for start in range(len(passages) - 1, max(len(passages) - 4, -1), -1):
        parts = [*passages[start:], tail]
        cells = tuple(cell for part in parts for cell in part.cells)
        text = "\n".join(part.text for part in parts)
        if len(cells) > 4:
            break
        if text[:1] not in " \t" and not (analysis := analyse(text, futures)).faults:
            del passages[start:]
            return _Passage(cells, text, analysis)
    return tail


def _code(document: Document) -> Iterator[tuple[Cell, str]]:
    """Each code cell's text, without the self-check's setup: from its marker to the next blank line."""
    for cell in document.cells:
        if cell.kind == "code":
            text = cell.source
            if (found := text.find(SELF_CHECK)) >= 0:
                start = text.rfind("\n", 0, found) + 1
                end = text.find("\n\n", found)
                text = text[:start] + ("\n" * text.count("\n", start, end) + text[end:] if end > 0 else "")
            yield cell, text
