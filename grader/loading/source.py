"""A submission's code, and which of its statements to run."""

import re
from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace
from functools import cache, cached_property
from itertools import dropwhile, groupby

from grader.loading.definitions import Definitions
from grader.loading.magics import NUMPY_RELEASE, RUN_CELL, SHELL_COMMAND
from grader.loading.names import package
from grader.loading.passages import Passage, added_passage
from grader.loading.places import grade_id
from grader.loading.program import Program, Step
from grader.loading.slicer import has_plot_method
from grader.loading.statements import analyse

_ONLY_IN_IPYTHON = re.compile(r"In|Out|get_ipython|_(?!_name__)\w*")  # our calls for magics start with _ too
_NOTICES_A_KERNEL = re.compile(
    r"except\b|suppress|[Rr]aises\b"  # it expects an error, perhaps from a missing file
    r"|asyncio|__file__|argparse|sys\.argv|KeyboardInterrupt|_repr_[a-z]|sys\.last_"
    r"|ipykernel|IPYTHON|IPython(?!\.display)"
)
_PATH = re.compile(r"""(?<!data)[/\\][\w-]+\.\w+["']|path\.join|Path\(""")

_FILE = re.compile(r"""["'/]([^"'/\n]++)(?=["'])""")


@cache
def _before_the_cells(code: str) -> list[Step]:
    passage = added_passage(code)
    return [Step(-1, statement, passage) for statement in passage.analysis.statements]


class Source(Definitions):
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

    def in_kernel(self, program: Program | None, numpy: tuple[int, ...]) -> Program:
        """For IPython's own shell to run: all the cells, or those that `program` has a statement of.

        NumPy has the old names that its release `numpy` had, or all of them if that is empty.
        """
        wanted = {step.passage for step in program.steps} if program else set(self._passages)
        setup = f"{NUMPY_RELEASE}({numpy!r})\nfrom IPython import get_ipython\n"
        setup += "del __file__\n" * (not self.document.is_script)
        setup += "check = submit = lambda *args, **options: None" * self._has_self_check
        steps = (*_before_the_cells(setup), *(step for step in self._kernel_steps if step.passage in wanted))
        modules = (program or self._program(self.steps, set())).modules | {"IPython.core.interactiveshell"}
        return Program(steps, frozenset(), modules, is_whole=True)

    def may_notice_a_kernel(self, demos: Collection[Hashable] = ()) -> bool:
        """Whether it has something that IPython may run otherwise than we do, beside the lesson's `demos`."""
        read = set().union(*(step.names.reads | step.names.reads_later for step in self.steps))
        if any(map(_ONLY_IN_IPYTHON.fullmatch, read - self.defined)):
            return True
        own = {step.passage for step in self.steps if step.statement.form not in demos}
        texts = [*(passage.text for passage in own), *map(self._modules.text, self.module_paths)]
        # If the path leads nowhere, we may open its namesake, while a kernel skips the cell's changes.
        with_path = (self._cells[passage] for passage in own if _PATH.search(passage.text))
        # The same goes for what follows a type hint that names nothing.
        hinted = (dropwhile(lambda step: not step.statement.has_hints, self._cells[each]) for each in own)
        return (
            any(map(_NOTICES_A_KERNEL.search, texts))
            or any(map(self._overwriting, with_path))
            or any(self._overwrites(step, step.position) for steps in hinted for step in steps)
        )

    @cached_property
    def numpy_releases(self) -> list[tuple[int, ...]]:
        """Those under which it may run otherwise than here, where NumPy has all its old names back."""
        from grader.loading import old_numpy  # only reading a notebook does not need NumPy

        texts = [*(passage.text for passage in self._passages), *map(self._modules.text, self.module_paths)]
        return old_numpy.releases_that_matter("\n".join(texts))

    def run_past(self, failed: Collection[Step]) -> set[Step]:
        """The statements that a kernel skips, for an error in their cell, and that may spoil an answer."""
        skipped = {step for step in self.steps if step.passage.analysis.faults}
        first = {
            step.passage: step for step in sorted(failed, key=lambda step: -step.position)
        }  # in each cell
        skipped = skipped.union(*map(self._rest_of_cell, first.values())).difference(failed)
        return {
            step for step in skipped if not step.statement.is_plain or self._overwrites(step, step.position)
        }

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

    @cached_property
    def uses_file_changed_by_shell(self) -> bool:
        """Whether a string in the code names a file that a command such as `!sed -i` would have changed."""
        commands = (step.code for step in self.steps if SHELL_COMMAND in step.names.mentions)
        changed = {
            name for code in commands for each in code.co_consts if type(each) is tuple for name in each
        }
        return bool(changed) and any(
            changed.intersection(_FILE.findall(each.text)) for each in self._passages
        )

    def cut_by(self, failed: Step) -> set[Step]:
        """The statements that an error keeps from running.

        A kernel skips the rest of the cell. We skip only what would replace or change something made
        before, so that an answer below a failing demo still counts.
        """
        return {step for step in self._rest_of_cell(failed) if self._overwrites(step, failed.position)}

    @cached_property
    def cut_by_syntax_errors(self) -> set[Step]:
        """A kernel runs nothing of a cell that has one."""
        broken = (each for each in self._cells if each.analysis.faults and not each.cells[0].ran_as)
        return {step for passage in broken for step in self._overwriting(self._cells[passage])}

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

    def may_call(self, names: Iterable[str]) -> set[str]:
        """The names that `names` may be computed from, in the notebook or in its modules."""
        names = set(names)
        if self._modules.definitions or self._slicer.binds_unseen:
            return self._slicer.reached(names) | self.defined
        return self._slicer.reached(names).union(*(step.names.mentions for step in self.makers(names)))

    def imports_library(self, step: Step) -> bool:
        return step.statement.is_import and not self._slicer.imports_own(step.names)

    def _program(self, steps: Iterable[Step], functions: set[str], is_whole: bool = False) -> Program:
        steps = tuple(steps)
        modules = {module for step in steps for module in step.names.imports}
        is_whole |= len(steps) == len(self.steps)
        if any(self._slicer.imports_own(step.names) for step in steps):
            modules |= self._modules.imports
            if any("get_ipython" in self._modules.text(path) for path in self.module_paths):
                steps = (*_before_the_cells("get_ipython()"), *steps)  # the module expects a running shell
        if "pandas" in map(package, modules) and any(has_plot_method(step.names) for step in steps):
            modules |= {"matplotlib.pyplot", "pandas.plotting._matplotlib"}  # pandas imports these to draw
        if any("get_ipython" in step.names.reads for step in steps):
            modules.add("IPython")
        return Program(steps, frozenset(functions), frozenset(modules), is_whole)

    def _slice(self, names: set[str], also: Collection[int]) -> list[Step]:
        if any(map(self._is_in_module, names)):
            imports = (step for step in self.steps if self._slicer.imports_own(step.names))
            names = names.union(*(step.names.binds for step in imports))
        kept = self._slicer.slice(names, also)
        if before := self._may_cut(kept) - kept:
            kept = self._slicer.slice(names, before.union(also))
        return [self.steps[position] for position in sorted(kept)]

    def _may_cut(self, kept: set[int]) -> set[int]:
        """The statements whose failure would keep one of `kept` from running."""
        found: set[int] = set()
        for cell in self._cells.values():
            for step in reversed(cell[1:]):
                if step.position in kept and self._overwrites(step, step.position):
                    above = self.steps[cell[0].position : step.position]
                    found.update(each.position for each in above if not each.statement.defines)
                    break
        return found

    def _rest_of_cell(self, step: Step) -> list[Step]:
        return [each for each in self._cells.get(step.passage, ()) if each.position > step.position]

    def _overwriting(self, cell: list[Step]) -> list[Step]:
        """Those that replace or change something from an earlier cell."""
        return [step for step in cell if self._overwrites(step, cell[0].position)]

    def _overwrites(self, step: Step, position: int) -> bool:
        """Whether it replaces or changes something that was made before this position."""
        binders = self._slicer.binders
        made = (each for name in step.names.binds | step.names.changes for each in binders.get(name, [])[:50])
        statements = (self.steps[each].statement for each in made if each < position)
        return any(not (each.is_blank or each.is_import) for each in statements)

    @cached_property
    def _cells(self) -> dict[Passage, list[Step]]:
        return {passage: list(steps) for passage, steps in groupby(self.steps, lambda step: step.passage)}

    @cached_property
    def _only_called(self) -> set[str]:
        """A helper that functions only ever call is a function too, whatever a demo has bound to its name."""
        users = [step.names for step in self.steps if step.names.reads_later]
        called = {name for names in users for name in names.reads_later} & self.defined
        return called.difference(*(names.inspects for names in users))

    @cached_property
    def _kernel_steps(self) -> list[Step]:
        """One for each cell."""
        [run_cell] = analyse(f"{RUN_CELL}()").statements
        return [Step(position, run_cell, passage) for position, passage in enumerate(self._passages)]
