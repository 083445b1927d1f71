"""Follow names to find the statements that an answer needs: its slice.

A slice has the definitions that the answer reads and, where one of them is a mutable object, every statement
that is linked to that object by any chain of names. It is a shortcut, and need only be right as a rule: where
an exercise fails on it and the rest could have mattered, the whole notebook decides.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from grader.loading.modules import Modules
from grader.loading.names import ANY, Names, package
from grader.loading.statements import Statement

OUTSIDE = "<outside>"  # stands for all the state that has no name: files, global random streams, own modules

# Libraries whose functions only compute, unless their name matches _NOT_PURE.
PURE = {
    *("__future__", "abc", "bisect", "cmath", "collections", "copy", "dataclasses", "enum", "fractions"),
    *("functools", "heapq", "itertools", "json", "math", "numbers", "operator", "re", "statistics", "string"),
    *("textwrap", "typing", "numpy", "pandas", "scipy"),
}
_NOT_PURE = re.compile(
    r"(?<=\w)\.random\b(?!\.(?:Generator|default_rng))"
    r"|\.(?:rvs|sample|read_|load|save|dump|to_csv|\w*from(?:txt|file)|set(?:err|_\w*option)|__)"
)
_NOT_PURE_BUILTINS = {"open", "input", "getattr", "setattr", "delattr", "vars", "__import__"}
_REFLECTION = {"exec", "eval", "globals", "get_ipython", "__builtins__", "_", "__", "___", "Out"}
_NAMESPACES = re.compile(r"sys\.modules|\.__globals__|\.f_globals|mock\.patch")
_PLOT_METHOD = re.compile(r"\.(?:plot|hist|boxplot)\b")
_DRAWING = {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "IPython"}


def has_plot_method(names: Names) -> bool:
    """As in `trips.plot.hist()`."""
    return any(map(_PLOT_METHOD.search, names.dotted))


class Slicer:
    """A statement is known by its position."""

    def __init__(self, statements: Sequence[Statement], modules: Modules) -> None:
        self._statements, self._own_modules = statements, modules.names
        self._every = Names(imports=set(modules.imports))  # of all the statements together
        for kind in ("reads", "reads_later", "changes", "dotted", "imports"):
            getattr(self._every, kind).update(*[getattr(each.names, kind) for each in statements])
        self._functions = {statement.defines for statement in statements}
        self.binders: dict[str, list[int]] = defaultdict(list)
        self._imported: dict[str, set[str]] = defaultdict(set)  # the dotted names that a name may stand for
        self.mutable = {OUTSIDE}  # the names that may hold more than a definition, a library or a constant
        for position, statement in enumerate(statements):
            names = statement.names
            for name in names.binds:
                self.binders[name].append(position)
                if names.imports and not statement.defines:
                    self._imported[name] |= names.imports
            self.mutable |= names.binds_later
            if not statement.is_plain or self.imports_own(names) or names.reads & self.mutable:
                self.mutable |= names.binds
            elif not statement.is_import:
                self.mutable |= names.binds & self._every.changes
        self.defined = frozenset(self.mutable.union(self.binders) - {ANY, OUTSIDE})

    def slice(self, names: Iterable[str], also: Collection[int] = ()) -> set[int]:
        """The statements that `names` need, and those in `also` with what they need."""
        if self._reflective:
            return set(range(len(self._statements)))
        waiting, kept, needed, linked = list(also), set[int](), set[str](), set[str]()

        def keep_bindings(names: set[str]) -> None:
            for name in names - needed:
                waiting.extend([*self.binders.get(name, ()), *self._settings[name]])
            needed.update(names)
            keep_uses(names & self._data)

        def keep_uses(names: set[str]) -> None:
            for name in names - linked:
                waiting.extend(self._users[name])
            linked.update(names)

        keep_bindings({*names, ANY})
        while waiting:
            if (position := waiting.pop()) not in kept:
                kept.add(position)
                statement = self._statements[position]
                keep_bindings(uses := self._uses(statement))
                if statement.holds_code and uses & self._data:  # calling it may change that data
                    keep_uses(statement.names.binds)
        return kept

    def reached(self, names: Iterable[str]) -> set[str]:
        """The globals that `names` are made from, or that calling them may read. It includes `names`."""
        found, new = set[str](), set(names)
        while new:
            found |= new
            new = {name for each in self._bindings(new) for name in each.reads | each.reads_later} - found
        return found

    def is_pure(self, name: str) -> bool:
        """Whether it is built only from its arguments, constants and other pure definitions.

        A call of it then leaves nothing behind, and only a library's setting can change what it returns.
        """
        reached = self.reached([name, ANY])
        parts = self._bindings(reached)
        return (
            not self._reflective
            and reached.isdisjoint(self.mutable)
            and not any(each.changes or each.runs & self._imported.keys() for each in parts)
            and not any(map(self._goes_outside, parts))
            and self._are_pure(self._modules_behind(reached))
        )

    def makes_data(self, names: Names) -> bool:
        """Whether a statement may bind or change data, as neither an import nor a plot does."""
        is_plot = bool(names.changes) and names.binds | names.changes | names.runs <= self._drawing
        return not is_plot and not names.mentions.isdisjoint(self._data)

    def imports_own(self, names: Names) -> bool:
        """Whether a statement imports a module that lies beside the notebook."""
        return bool(self._own_modules) and any(package(each) in self._own_modules for each in names.imports)

    @cached_property
    def changes_libraries(self) -> set[int]:
        """The statements that may change how a library behaves, such as `np.seterr(**options)`."""
        libraries = self._libraries - self._drawing
        every = enumerate(each.names for each in self._statements)
        return {position for position, names in every if (names.changes | names.runs) & libraries}

    @cached_property
    def binds_unseen(self) -> bool:
        """Whether only a run can tell what is bound. A library's `import *` holds nobody's answer."""
        return self._reflective or not self._are_pure(self._modules_behind([ANY]) - {"pylab"})

    def _bindings(self, names: Iterable[str]) -> list[Names]:
        return [self._statements[each].names for name in names for each in self.binders.get(name, ())]

    def _modules_behind(self, names: Iterable[str]) -> set[str]:
        return {module for name in self._imported.keys() & names for module in self._imported[name]}

    def _calls(self, names: Names) -> set[str]:
        """A function that is passed on may be called, as an animation's is."""
        return names.calls | (names.reads & self._functions)

    def _uses(self, statement: Statement) -> set[str]:
        names = statement.names
        touches_data = statement.holds_code or names.mentions & self.mutable
        goes_outside = self.imports_own(names) or (touches_data and self._goes_outside(names))
        return names.mentions | {OUTSIDE} if goes_outside else names.mentions

    def _goes_outside(self, names: Names) -> bool:
        used = names.reads | names.reads_later
        modules = self._modules_behind(used - self._drawing) | (names.imports if names.functions else set())
        return (
            not used.isdisjoint(_NOT_PURE_BUILTINS)
            or not self._are_pure(modules)
            or any(map(_NOT_PURE.search, names.dotted))
        )

    def _are_pure(self, modules: Iterable[str]) -> bool:
        return all(
            package(name) in PURE and package(name) not in self._own_modules and not _NOT_PURE.search(name)
            for name in modules
        )

    @cached_property
    def _libraries(self) -> set[str]:
        return self._imported.keys() - self.mutable

    @cached_property
    def _data(self) -> set[str]:
        return self.mutable - self._drawing

    @cached_property
    def _drawing(self) -> set[str]:
        """The names that only show things: `plt`, `display`, and the `ax` of `fig, ax = plt.subplots()`."""
        drawing = {"display", "help"} - self.defined
        drawing.update(name for name, each in self._imported.items() if set(map(package, each)) <= _DRAWING)
        for name, positions in self.binders.items():
            made = (self._statements[position] for position in positions)
            if all(
                each.names.calls and not each.holds_code and self._calls(each.names) <= drawing
                for each in made
            ):
                drawing.add(name)
        return drawing

    @cached_property
    def _users(self) -> dict[str, list[int]]:
        """By name, the statements that use it for more than to draw it."""
        found = defaultdict(list)
        for position, names in enumerate(each.names for each in self._statements):
            goes_outside = self._goes_outside(names) or self.imports_own(names)
            if goes_outside or not self._only_draws(names):
                for name in names.mentions | ({OUTSIDE} if goes_outside else set()):
                    found[name].append(position)
        return found

    def _only_draws(self, names: Names) -> bool:
        """As `ax.plot(np.log(prior))` and `trips.plot.hist()` do."""
        if has_plot_method(names) and not (names.binds or names.calls - names.changes or self._has_own_plot):
            return True
        return (
            bool(names.calls & self._drawing)
            and names.binds | names.changes <= self._drawing
            and self._calls(names) <= self._drawing | self._libraries
        )

    @cached_property
    def _has_own_plot(self) -> bool:
        return any(
            _PLOT_METHOD.match(f".{name}") for each in self._statements for name in each.names.functions
        )

    @cached_property
    def _settings(self) -> dict[str, set[int]]:
        """By a library's name, the statements like `np.seterr(all="raise")`.

        Those of the standard library, such as `sys.setrecursionlimit(9000)`, may affect any code: they are
        listed under ANY.
        """
        found, by_package = defaultdict(set), defaultdict(set)
        for name in self._libraries:
            for module in map(package, self._imported[name]):
                by_package[module].add(ANY if module in sys.stdlib_module_names else name)
        for position in self.changes_libraries:
            statement, names = self._statements[position], self._statements[position].names
            if not (statement.is_plain or names.reads & self.mutable) and names.calls <= self._libraries:
                modules = self._modules_behind(names.changes | names.runs)
                for name in set[str]().union(*(by_package[package(module)] for module in modules)):
                    found[name].add(position)
        return found

    @cached_property
    def _reflective(self) -> bool:
        """Whether any statement may reach a name without spelling it, so that names cannot be followed."""
        names = self._every
        return (
            bool((names.mentions & _REFLECTION | names.reads & {"locals", "vars"}) - self.defined)
            or not {"__main__", "builtins"}.isdisjoint(map(package, names.imports))
            or any(map(_NAMESPACES.search, names.dotted | names.imports))
        )
