"""What a submission defines, and where: all that can be told of its code without running it."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cache, cached_property
from itertools import chain
from types import MappingProxyType

from grader.errors import Unreadable
from grader.i18n import _
from grader.loading.document import Document
from grader.loading.modules import Modules
from grader.loading.parsing import Fault
from grader.loading.passages import SELF_CHECK, Passage, added_passage, read_passages
from grader.loading.program import Step
from grader.loading.slicer import Slicer
from grader.loading.statements import Statement
from grader.results import Place

_SELF_CHECK_NAMES = {"check", "submit"}


class Definitions:
    def __init__(
        self, document: Document, files: Mapping[str, bytes] = MappingProxyType({}), added: str = ""
    ) -> None:
        """`files` lie beside it, by relative path. `added` is code of ours to run last. Raises Unreadable."""
        self.document, self.files = document, files
        self._passages = [*read_passages(document), *([added_passage(added)] if added else [])]
        self._has_self_check = any(SELF_CHECK in cell.source for cell in document.cells)
        pairs = [(each, passage) for passage in self._passages for each in passage.analysis.statements]
        if self._has_self_check:  # that cell is not run, so nor is its use
            gone = _SELF_CHECK_NAMES.difference(*(each.names.binds for each, _home in pairs))
            pairs = [
                (each, home) for each, home in pairs if not (each.names.runs and each.names.mentions <= gone)
            ]
        self.steps = tuple(Step(position, *pair) for position, pair in enumerate(pairs))
        statements = [step.statement for step in self.steps]
        self._faults = [(passage, fault) for passage in self._passages for fault in passage.analysis.faults]
        self._fault_of = {name: (passage, fault) for passage, fault in self._faults for name in fault.names}
        self._modules = Modules(files, {name for each in statements for name in each.names.imports})
        self._slicer = Slicer(statements, self._modules)
        self.module_paths = self._modules.paths  # those beside the notebook that it imports, at any remove
        self.is_pure = cache(self._is_pure)
        self.defined = self._slicer.defined.union(self._modules.definitions)
        in_modules = [each for _path, each in self._modules.definitions.values()]
        self.callables = tuple(
            dict.fromkeys(each.defines for each in statements + in_modules if each.defines)
        )
        if document.is_script and not self.defined and not self._fault_of:
            self._refuse_prose()

    def position(self, name: str) -> tuple[int, int]:
        """The cell and the line in it at which the name is first defined. A module comes before all cells."""
        if self._is_in_module(name):
            return 0, list(self._modules.definitions).index(name)
        first = ((step.passage.cells[0].number, step.statement.first) for step in self._binders(name))
        return next(first, (0, 0))

    def is_missing(self, name: str) -> bool:
        """Whether nothing of the student's can bind it."""
        return not (self.spells_out(name) or self._may_bind_unseen(name))

    def spells_out(self, name: str) -> bool:
        """Whether a statement binds it, or would but for a syntax error."""
        return name in self.defined or name in self._fault_of

    def is_blank(self, name: str, is_function: bool) -> bool:
        """Whether it is left as the stub had it, or with a body that does nothing."""
        statement = self._last_binding(name, is_function)
        is_empty = statement and statement.is_blank and statement.defines in ("", name)
        if not is_empty or self.broken(name) or self._may_bind_unseen(name):
            return False
        return not any(name in step.names.binds_later or self._patches(step, name) for step in self.steps)

    def is_nested(self, name: str) -> bool:
        """Whether a class or a function has a `def` of this name inside it."""
        return any(name in step.names.functions - step.names.binds for step in self.steps)

    def is_overwritten(self, name: str) -> bool:
        """Whether a blank definition has a written one above it, as when a stub was duplicated."""
        return any(step.statement.defines and not step.statement.is_blank for step in self._binders(name))

    def is_redefined(self, name: str) -> bool:
        """Whether it, or a name that it is made from, is given a value and then another."""
        earlier = (step for each in self._slicer.reached([name]) for step in self._binders(each)[:-1])
        return any(not (step.statement.is_blank or step.statement.is_import) for step in earlier)

    def may_work_though_blank(self, name: str, demos: Collection[Hashable]) -> bool:
        """Whether only a kernel can tell that an answer which looks missing or blank is so.

        It may be bound in a way that we do not follow, or filled in by a decorator or by code that is handed
        the function. And an error may keep a blank from replacing it. The lesson's `demos` do none of that.
        """
        if not (found := self.definition(name)):
            modules = (self._modules.text(path) for path in self.files if path.endswith(".py"))
            texts = chain((passage.text for passage in self._passages), modules)
            return any(map(re.compile(rf"\b{re.escape(name)}\b").search, texts))
        users = (step for step in self.steps if name in self.callables and name in step.names.inspects)
        return (
            found[1].startswith("@")
            or any(step.statement.form not in demos for step in users)
            or not all(step.statement.is_blank for step in self._binders(name))
            or self.is_redefined(name)
        )

    def hands_over(self, name: str, helper: str) -> bool:
        statement = self._last_binding(name, True)
        return statement is not None and statement.hands_over_to == helper

    def broken(self, name: str) -> tuple[Place, str] | None:
        """The syntax error that costs the name its definition, and its message."""
        found = self._standing_fault(name)
        return (found[0].place(found[1].line), found[1].message) if found else None

    def definition(self, name: str) -> tuple[Place, str] | None:
        """Where the statement that gives the name its meaning starts, and its text."""
        span: Statement | Fault | None
        steps = self._binders(name)
        written = [step for step in steps if step.statement.defines and not step.statement.is_blank]
        if fault := self._standing_fault(name):
            home, span = fault
        elif self._is_in_module(name):
            path, span = self._modules.definitions[name]
            lines = self._modules.text(path).split("\n")[span.first - 1 : span.last]
            return Place(span.first, lines[0].strip(), file=path), "\n".join(lines)
        elif steps:
            home, span = (written or steps)[-1].passage, (written or steps)[-1].statement
        else:
            return None
        return home.place(span.first), "\n".join(home.lines[span.first - 1 : span.last])

    def variables_read(self, name: str, suspects: Iterable[str] = ()) -> set[str]:
        """The variables that a function, or a helper of it, reads. A constant counts only as a suspect."""
        behind = [step for each in self._slicer.reached([name]) for step in self._binders(each)]
        read = {each for step in behind if step.statement.defines for each in step.names.reads_later}
        code = {
            each
            for step in behind
            if step.statement.holds_code or step.names.imports
            for each in step.names.binds
        }
        return (read & (self._slicer.mutable | self.defined.intersection(suspects))) - code

    def place(self, filename: str, lineno: int) -> Place | None:
        """The student's line for a frame of a traceback, or None if the frame is not in their code."""
        if passage := self.passage(filename):
            return passage.place(lineno) if 0 < lineno <= len(passage.lines) else None
        return self._modules.place(filename, lineno)

    def passage(self, filename: str) -> Passage | None:
        return next((each for each in reversed(self._passages) if each.analysis.filename == filename), None)

    def _is_pure(self, name: str) -> bool:
        return not self._is_in_module(name) and self._slicer.is_pure(name) and name not in self._quoted

    def _may_bind_unseen(self, name: str) -> bool:
        return self._slicer.binds_unseen or name in self._quoted

    @cached_property
    def _quoted(self) -> set[str]:
        """The names that code in a string binds, as in `cProfile.run("answer = work()")`."""
        texts = (each for step in self.steps for each in step.code.co_consts if isinstance(each, str))
        return {found[1] for text in texts if (found := re.match(r"\s*+(\w++) *+= *+[\w\[(]", text))}

    def _is_in_module(self, name: str) -> bool:
        own = (step for step in self._binders(name) if not self._slicer.imports_own(step.names))
        return name in self._modules.definitions and not any(own)

    def _binders(self, name: str) -> list[Step]:
        return [self.steps[position] for position in self._slicer.binders.get(name, ())]

    def _patches(self, step: Step, name: str) -> bool:
        """Whether it may fill in an empty class afterwards, as `Model.fit = fit` does."""
        return name in step.names.changes and name in self.callables

    def _last_binding(self, name: str, is_function: bool) -> Statement | None:
        """For a function, a demo's `f = f(x)` does not count."""
        if self._is_in_module(name):
            return self._modules.definitions[name][1]
        statements = [step.statement for step in self._binders(name)]
        proper = [each for each in statements if not (is_function and name in each.names.reads)]
        return (proper or statements)[-1] if statements else None

    def _standing_fault(self, name: str) -> tuple[Passage, Fault] | None:
        """As in a kernel, a broken definition leaves a working one in force. A stub is not a working one."""
        works = (not step.statement.is_blank and name not in step.names.reads for step in self._binders(name))
        return self._fault_of[name] if name in self._fault_of and not any(works) else None

    def _refuse_prose(self) -> None:
        """Text that was merely named .py must not get a zero that looks earned."""
        if self._faults and not any(step.names.calls or step.names.imports for step in self.steps):
            passage, fault = self._faults[0]
            message = _("The file is not Python code (line {line}: {error}).")
            raise Unreadable(message.format(line=passage.place(fault.line).line, error=fault.message))
        if not self.steps and all(cell.kind == "code" for cell in self.document.cells):
            raise Unreadable(_("The file holds only comments, and no code."))
