"""A submission's code: what it defines, where, and which statements to run."""

import builtins
import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby, takewhile
from types import MappingProxyType

from grader.errors import Unreadable
from grader.i18n import _
from grader.loading.document import Document
from grader.loading.magics import RUN_CELL, SHELL_COMMAND
from grader.loading.modules import Modules
from grader.loading.names import package
from grader.loading.parsing import Fault
from grader.loading.passages import SELF_CHECK, Passage, added_passage, read_passages
from grader.loading.places import grade_id
from grader.loading.program import Program, Step
from grader.loading.slicer import Slicer, has_plot_method
from grader.loading.statements import Statement, analyse
from grader.results import Place

__all__ = ["SELF_CHECK", "Source"]

_SELF_CHECK_NAMES = {"check", "submit"}
_GIVEN = {*vars(builtins), *_SELF_CHECK_NAMES, "display"} - {"_", "__IPYTHON__", "get_ipython"}
_NOTICES_A_KERNEL = re.compile(r"except\b|suppress|asyncio|__file__|_repr_[a-z]|(?i:ipy(?!thon\.display))")


class Source:
    def __init__(
        self, document: Document, files: Mapping[str, bytes] = MappingProxyType({}), added: str = ""
    ) -> None:
        """`files` lie beside it, by relative path. `added` is code of ours to run last. Raises Unreadable."""
        self.document, self.files = document, files
        self._passages = [*read_passages(document), *([added_passage(added)] if added else [])]
        pairs = [(each, passage) for passage in self._passages for each in passage.analysis.statements]
        if any(
            SELF_CHECK in cell.source for cell in document.cells
        ):  # that cell is not run, so nor is its use
            gone = _SELF_CHECK_NAMES.difference(*(each.names.binds for each, _home in pairs))
            pairs = [(each, home) for each, home in pairs if not _only_calls(each, gone)]
        self.steps = tuple(Step(position, *pair) for position, pair in enumerate(pairs))
        self._faults = {
            name: (passage, fault)
            for passage in self._passages
            for fault in passage.analysis.faults
            for name in fault.names
        }
        self._modules = Modules(files, {name for step in self.steps for name in step.names.imports})
        self._slicer = Slicer([statement for statement, _passage in pairs], self._modules.names)
        self.is_pure = cache(self._is_pure)
        self.defined = self._slicer.defined.union(self._modules.definitions)
        every = [each for each, _home in pairs] + [each for _path, each in self._modules.definitions.values()]
        self.callables = tuple(dict.fromkeys(each.defines for each in every if each.defines))
        if document.is_script and not self.defined and not self._faults:
            self._refuse_prose()

    def program(self, values: Iterable[str], functions: Iterable[str], also: Collection[int] = ()) -> Program:
        """The slice for these graded names, and for the statements at the positions in `also`.

        `functions` are the names that the reference has as callables.
        """
        values, functions = set(values), set(functions)
        steps = self._slice(values | functions, also)
        is_pure = (
            not also and all(map(self.is_pure, values | functions)) and not any(map(self.makes_data, steps))
        )
        return replace(self._program(steps, functions | (self._only_called - values)), is_pure=is_pure)

    def whole(self, values: Iterable[str], functions: Iterable[str]) -> Program:
        return self._program(self.steps, set(functions) | self._only_called.difference(values), is_whole=True)

    def until(self, place: tuple[int, int], without: Collection[str] = ()) -> Program:
        """The notebook up to a cell and line, less nbgrader's cells of tests that are named in `without`."""
        steps = [
            step
            for step in self.steps
            if (step.passage.cells[0].number, step.statement.first) < place  # added code is in cell 0
            and not any(grade_id(step.passage.cells[0]) == label for label in without)
        ]
        return self._program(steps, set(), is_whole=True)

    def in_kernel(self, program: Program | None = None) -> Program:
        """For IPython's own shell to run: all the cells, or those that `program` has a statement of."""
        wanted = {id(step.passage) for step in program.steps} if program else set(map(id, self._passages))
        first, cells = self._kernel_steps
        steps = (*first, *(step for step in cells if id(step.passage) in wanted))
        modules = (program or self._program(self.steps, set())).modules | {"IPython.core.interactiveshell"}
        return Program(steps, frozenset(), modules, is_whole=True)

    @cached_property
    def _kernel_steps(self) -> tuple[list[Step], list[Step]]:
        """Those that start the shell, and one for each cell."""
        setup = "from IPython import get_ipython\n" + "del __file__\n" * (not self.document.is_script)
        if any(SELF_CHECK in cell.source for cell in self.document.cells):
            setup += "check = submit = lambda *args, **options: None"
        start = added_passage(setup)
        [run_cell] = analyse(f"{RUN_CELL}()").statements
        cells = [Step(position, run_cell, passage) for position, passage in enumerate(self._passages)]
        return [Step(-1, statement, start) for statement in start.analysis.statements], cells

    @cached_property
    def may_notice_a_kernel(self) -> bool:
        """Whether IPython may run it otherwise than we do, even if no statement fails.

        It may if the code has a syntax error, reads a name that only IPython or a magic could have bound,
        catches errors (a missing file's, say), or asks where it is being run.
        """
        read = set().union(*(step.names.reads | step.names.reads_later for step in self.steps))
        texts = [*(each.text for each in self._passages), *map(self._modules.text, self._modules.paths)]
        return (
            any(passage.analysis.faults for passage in self._passages)
            or not read <= self.defined | _GIVEN
            or any(map(_NOTICES_A_KERNEL.search, texts))
        )

    def makers(self, names: Iterable[str]) -> list[Step]:
        """The statements that work on the data that `names` are made from, or that they read when called."""
        names = set(names)
        inputs, steps = self._slicer.reached(names), [step for step in self.steps if self.makes_data(step)]
        if names.isdisjoint(self.callables):  # a variable is finished once it has last been bound or changed
            last = (step.position for step in steps if names & (step.names.binds | step.names.changes))
            end = max(last, default=len(self.steps))
            steps = [step for step in steps if step.position <= end]
        for _round in range(2):  # and what the statements that change that data read in turn
            found = [step for step in steps if inputs & step.names.mentions & self._slicer.mutable]
            inputs = self._slicer.reached(inputs.union(*(step.names.reads for step in found)))
        return found

    def makes_data(self, step: Step) -> bool:
        return self._slicer.makes_data(step.names)

    def cut_by(self, failed: Step) -> set[Step]:
        """The statements that an error keeps from running.

        A kernel skips the rest of the cell. We skip only what would replace or change something made
        before, so that an answer below a failing demo still counts.
        """
        rest = takewhile(lambda step: step.passage is failed.passage, self.steps[failed.position + 1 :])
        return self._overwriting(rest, failed.position)

    @cached_property
    def cut_by_syntax_errors(self) -> set[Step]:
        """A kernel runs nothing of a cell that has one."""
        broken = (
            cell
            for cell in self._cells
            if cell[0].passage.analysis.faults and not cell[0].passage.cells[0].ran_as
        )
        return set().union(*(self._overwriting(cell, cell[0].position) for cell in broken))

    def _overwriting(self, steps: Iterable[Step], position: int) -> set[Step]:
        def was_made(name: str) -> bool:
            before = (
                step
                for step in map(self.steps.__getitem__, self._slicer.binders.get(name, [])[:50])
                if step.position < position
            )
            return any(not (step.statement.is_blank or step.statement.is_import) for step in before)

        return {step for step in steps if any(map(was_made, step.names.binds | step.names.changes))}

    def may_call(self, names: Iterable[str]) -> set[str]:
        """The names that `names` may be computed from, in the notebook or in its modules."""
        names = set(names)
        if self._modules.definitions or self._slicer.binds_unseen:
            return self._slicer.reached(names) | self.defined
        return self._slicer.reached(names).union(*(step.names.mentions for step in self.makers(names)))

    def leaves_out_settings(self, program: Program, demos: Collection[Hashable]) -> bool:
        """Whether a statement that is not in `program` may change how a library behaves.

        `demos` are the forms of the statements that are known not to.
        """
        if self._slicer.changes_libraries <= {step.position for step in program.steps}:
            return False
        return not all(step.statement.is_plain or step.statement.form in demos for step in self.steps)

    @cached_property
    def has_shell_commands(self) -> bool:
        return any(SHELL_COMMAND in step.names.mentions for step in self.steps)

    @property
    def module_paths(self) -> set[str]:
        """The modules beside the notebook that it imports, at any remove."""
        return self._modules.paths

    def imports_library(self, step: Step) -> bool:
        return step.statement.is_import and not self._imports_own_module(step)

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
        return name in self.defined or name in self._faults

    def is_blank(self, name: str, is_function: bool) -> bool:
        """Whether it is left as the stub had it, or with a body that does nothing."""
        statement = self._last_binding(name, is_function)
        if not (statement and statement.is_blank) or self.broken(name) or self._may_bind_unseen(name):
            return False
        return not any(name in step.names.binds_later or self._patches(step, name) for step in self.steps)

    def broken(self, name: str) -> tuple[Place, str] | None:
        """The syntax error that costs the name its definition, and its message."""
        found = self._standing_fault(name)
        return (found[0].place(found[1].line), found[1].message) if found else None

    def place(self, filename: str, lineno: int) -> Place | None:
        """The student's line for a frame of a traceback, or None if the frame is not in their code."""
        if passage := self.passage(filename):
            return passage.place(lineno) if 0 < lineno <= len(passage.lines) else None
        return self._modules.place(filename, lineno)

    def passage(self, filename: str) -> Passage | None:
        return next((each for each in reversed(self._passages) if each.analysis.filename == filename), None)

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

    def is_nested(self, name: str) -> bool:
        """Whether a class or a function has a `def` of this name inside it."""
        return any(name in step.names.functions - step.names.binds for step in self.steps)

    def is_overwritten(self, name: str) -> bool:
        """Whether a blank definition has a written one above it, as when a stub was duplicated."""
        return any(step.statement.defines and not step.statement.is_blank for step in self._binders(name))

    def hands_over(self, name: str, helper: str) -> bool:
        statement = self._last_binding(name, True)
        return statement is not None and statement.hands_over_to == helper

    def _is_pure(self, name: str) -> bool:
        return not self._is_in_module(name) and self._slicer.is_pure(name) and name not in self._quoted

    def _may_bind_unseen(self, name: str) -> bool:
        return self._slicer.binds_unseen or name in self._quoted

    @cached_property
    def _quoted(self) -> set[str]:
        """The names that code in a string binds, as in `cProfile.run("answer = work()")`."""
        texts = (each for step in self.steps for each in step.code.co_consts if isinstance(each, str))
        return {found[1] for text in texts if (found := re.match(r"\s*+(\w++) *+= *+[\w\[(]", text))}

    def _slice(self, names: set[str], also: Collection[int]) -> list[Step]:
        if any(map(self._is_in_module, names)):
            imports = (step for step in self.steps if self._imports_own_module(step))
            names = names.union(*(step.names.binds for step in imports))
        kept = self._slicer.slice(names, also)
        if before := self._may_cut(kept) - kept:
            kept = self._slicer.slice(names, before.union(also))
        return [self.steps[position] for position in sorted(kept)]

    def _may_cut(self, kept: set[int]) -> set[int]:
        """The statements whose failure would keep one of `kept` from running."""
        found: set[int] = set()
        for cell in self._cells:
            overwriting = (
                each
                for each in cell[1:]
                if each.position in kept and self._overwriting([each], each.position)
            )
            last = max((each.position for each in overwriting), default=0)
            found.update(
                each.position for each in cell if each.position < last and not each.statement.is_plain
            )
        return found

    @cached_property
    def _cells(self) -> list[list[Step]]:
        return [list(steps) for _key, steps in groupby(self.steps, lambda step: id(step.passage))]

    def _program(self, steps: Iterable[Step], functions: set[str], is_whole: bool = False) -> Program:
        steps = tuple(steps)
        modules = {module for step in steps for module in step.names.imports}
        if any(map(self._imports_own_module, steps)):
            modules |= self._modules.imports
        if "pandas" in map(package, modules) and any(has_plot_method(step.names) for step in steps):
            modules |= {"matplotlib.pyplot", "pandas.plotting._matplotlib"}  # pandas imports these to draw
        if any("get_ipython" in step.names.reads for step in steps):
            modules.add("IPython")
        return Program(
            steps, frozenset(functions), frozenset(modules), is_whole or len(steps) == len(self.steps)
        )

    def _imports_own_module(self, step: Step) -> bool:
        return any(package(module) in self._modules.names for module in step.names.imports)

    def _is_in_module(self, name: str) -> bool:
        own = (step for step in self._binders(name) if not self._imports_own_module(step))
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
        return self._faults[name] if name in self._faults and not any(works) else None

    @cached_property
    def _only_called(self) -> set[str]:
        """A helper that functions only ever call is a function too, whatever a demo has bound to its name."""
        users = [step.names for step in self.steps if step.names.reads_later]
        called = {name for names in users for name in names.reads_later} & self.defined
        return called.difference(*(names.inspects for names in users))

    def _refuse_prose(self) -> None:
        """Text that was merely named .py must not get a zero that looks earned."""
        faults = [(passage, fault) for passage in self._passages for fault in passage.analysis.faults]
        if faults and not any(step.names.calls or step.names.imports for step in self.steps):
            passage, fault = faults[0]
            message = _("The file is not Python code (line {line}: {error}).")
            raise Unreadable(message.format(line=passage.place(fault.line).line, error=fault.message))
        if not self.steps and all(cell.kind == "code" for cell in self.document.cells):
            raise Unreadable(_("The file holds only comments, and no code."))


def _only_calls(statement: Statement, functions: set[str]) -> bool:
    names = statement.names
    return bool(names.runs) and names.mentions <= functions
