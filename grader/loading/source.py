"""A submission's code, from which the program for any graded names is cut."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from grader.errors import Unreadable
from grader.i18n import _
from grader.loading.document import Document
from grader.loading.helpers import Helpers
from grader.loading.parsing import Fault
from grader.loading.passages import SELF_CHECK, Passage, read_passages
from grader.loading.program import Broken, Program, Step
from grader.loading.scanning import vocabulary
from grader.loading.scanning.effects import Trait
from grader.loading.scanning.forms import Form
from grader.loading.slicing.outline import Outline, package
from grader.loading.slicing.slicer import Slicer
from grader.loading.slicing.state import is_stateless, makes_only_data
from grader.loading.statements import Statement
from grader.results import Place

__all__ = ["SELF_CHECK", "Source"]


class Source:
    def __init__(self, document: Document, modules: Mapping[str, bytes] = MappingProxyType({})) -> None:
        """`modules` are the files handed in beside it, by relative path. Raises Unreadable."""
        self._helpers = Helpers(modules)
        self._passages = passages = read_passages(document)
        self._homes = [passage for passage in passages for _each in passage.analysis.statements]
        self._statements = [each for passage in passages for each in passage.analysis.statements]
        self._faults = {
            name: (p, fault) for p in passages for fault in p.analysis.faults for name in fault.names
        }
        self._outline = Outline(self._statements, self._helpers.packages)
        self._slicer = Slicer(self._outline)
        self.defined = self._outline.defined
        self.callables = tuple(dict.fromkeys(each.defines for each in self._statements if each.defines))
        if document.is_script and not self.defined and not self._faults:
            self._refuse_prose(document)

    @property
    def imported(self) -> set[str]:
        """The packages that any statement imports."""
        return {package(module) for effects in self._outline.effects for module in effects.imports}

    def program(self, values: Iterable[str], functions: Iterable[str]) -> Program:
        """What to run for these graded names. `functions` are those that the reference has as callables."""
        values, functions = frozenset(values), frozenset(functions)
        slices = {name: self._slicer.slice(name, name in functions) for name in sorted(values | functions)}
        positions = sorted({position for each in slices.values() for position in each.positions})
        kept = Outline([self._statements[position] for position in positions], self._helpers.packages)
        reached = set(slices).union(*(each.names for each in slices.values()))
        broken = {
            name: Broken(found[0].place(found[1].line), found[1].message)
            for name in reached
            if (found := self._standing_fault(name))
        }
        behind_values = (self._outline.effects[each] for name in values for each in slices[name].positions)
        return Program(
            steps=tuple(map(self._step, positions)),
            functions=functions | (_only_called(kept) - values),
            modules=self._helpers.with_their_imports(
                {name for each in kept.effects for name in each.imports}
            ),
            blank=frozenset(
                name for name in slices.keys() - broken if self._is_blank(name, name in functions)
            ),
            missing=frozenset()
            if self._binds_unseen()
            else frozenset(slices).difference(self.defined, broken),
            broken=broken,
            uses={name: frozenset(each.names - {name}) for name, each in slices.items()},
            stateless=is_stateless(kept, functions) and all(map(makes_only_data, behind_values)),
        )

    def place(self, filename: str, lineno: int) -> Place | None:
        """The student's line for a frame of a traceback, or None if the frame is not in their code."""
        for passage in reversed(self._passages):
            if passage.analysis.filename == filename:
                return passage.place(lineno) if 0 < lineno <= len(passage.lines) else None
        return self._helpers.place(filename, lineno)

    def definition(self, name: str) -> str:
        """The text of the statement that gives the name its meaning."""
        span: Statement | Fault
        if fault := self._standing_fault(name):
            home, span = fault
        elif (position := self._last_binding(name, name in self.callables)) is not None:
            home, span = self._homes[position], self._statements[position]
        else:
            return ""
        return "\n".join(home.lines[span.first - 1 : span.last])

    def variables_read(self, name: str, suspects: Iterable[str] = ()) -> set[str]:
        """The variables that a function, or a helper of it, reads. A constant counts only as a suspect."""
        outline = self._outline
        behind = (self._statements[position] for position in self._slicer.slice(name, True).positions)
        read = {each for statement in behind if statement.defines for each in statement.effects.reads_later}
        variables = outline.data | self.defined.intersection(suspects)
        return (read & variables).difference(outline.functions, outline.imported, self.callables)

    def is_nested(self, name: str) -> bool:
        """Whether a class or a function has a `def` of this name inside it."""
        return any(name in effects.functions - effects.binds for effects in self._outline.effects)

    def is_overwritten(self, name: str) -> bool:
        """Whether a blank definition has a written one above it, as when a stub was duplicated."""
        binders = (self._statements[position] for position in self._outline.binders.get(name, []))
        return any(each.defines and not each.blank for each in binders)

    def _binds_unseen(self) -> bool:
        """A library's `import *` does not count: numpy's `gradient` is nobody's answer."""
        outline = self._outline
        writers = (self._statements[each] for each in outline.having.get(Trait.WRITES_ANYTHING, ()))
        return not all(
            each.form is Form.IMPORT and outline.are_known(each.effects.imports, vocabulary.WELL_KNOWN)
            for each in writers
        )

    def _step(self, position: int) -> Step:
        statement = self._statements[position]
        effects = statement.effects
        quick = statement.quick or (
            statement.form is Form.IMPORT and self._outline.are_known(effects.imports, vocabulary.WELL_KNOWN)
        )
        return Step(
            statement.code, self._homes[position].place(statement.first), frozenset(effects.binds), quick
        )

    def _last_binding(self, name: str, is_function: bool) -> int | None:
        """For a function, a demo's `f = f(x)` or `f = 0` does not count."""
        positions = self._outline.binders.get(name, [])
        for position in reversed(positions):
            statement = self._statements[position]
            if not is_function or statement.defines:
                return position
            is_needed = position in self._slicer.slice(name, True).positions
            if is_needed and not (name in statement.effects.reads or statement.sure):
                return position
        return positions[-1] if positions else None

    def _is_blank(self, name: str, is_function: bool) -> bool:
        position = self._last_binding(name, is_function)
        if position is None or not self._statements[position].blank or name in self._outline.bound_in_calls:
            return False
        # An answer may still come later, in a way that only running the program shows.
        later = self._outline.effects[position + 1 :]
        return not any(Trait.WRITES_ANYTHING in each.traits or name in each.patches for each in later)

    def _standing_fault(self, name: str) -> tuple[Passage, Fault] | None:
        """As in a kernel, a broken definition leaves a working one in force. A stub is not a working one."""
        if name not in self._faults:
            return None
        for position in self._outline.binders.get(name, []):
            statement = self._statements[position]
            if not statement.blank and name not in statement.effects.reads:
                return None
        return self._faults[name]

    def _refuse_prose(self, document: Document) -> None:
        """Text that was merely named .py must not get a zero that looks earned."""
        faults = [(passage, fault) for passage in self._passages for fault in passage.analysis.faults]
        if faults and not any(effects.calls or effects.imports for effects in self._outline.effects):
            passage, fault = faults[0]
            message = _("The file is not Python code (line {line}: {error}).")
            raise Unreadable(message.format(line=passage.place(fault.line).line, error=fault.message))
        if not self._statements and all(cell.kind == "code" for cell in document.cells):
            raise Unreadable(_("The file holds only comments, and no code."))


def _only_called(program: Outline) -> frozenset[str]:
    """A helper that functions only ever call is a function too, whatever a demo has bound to its name."""
    users = [effects for effects in program.effects if effects.reads_later]
    called = program.defined & {name for effects in users for name in effects.reads_later}
    return called.difference(*(effects.inspects for effects in users))
