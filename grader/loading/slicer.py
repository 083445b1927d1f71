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

    def __init__(self, statements: Sequence[Statement], own_modules: Collection[str]) -> None:
        self._statements, self._own_modules = statements, own_modules
        self.binders: dict[str, list[int]] = defaultdict(list)
        self._imported: dict[str, set[str]] = defaultdict(set)  # the dotted names that a name may stand for
        self.mutable = {OUTSIDE}  # the names that may hold more than a definition, a library or a constant
        self._functions = {statement.defines for statement in statements}
        changed = {name for statement in statements for name in statement.names.changes}
        for position, statement in enumerate(statements):
            names = statement.names
            for name in names.binds:
                self.binders[name].append(position)
                if names.imports and not statement.defines:
                    self._imported[name] |= names.imports
            self.mutable |= names.binds_later | (set() if statement.is_import else names.binds & changed)
            if not statement.is_plain or self._imports_own(names) or names.reads & self.mutable:
                self.mutable |= names.binds
        self.defined = frozenset(self.mutable.union(self.binders) - {ANY, OUTSIDE})

    def slice(self, names: Iterable[str], also: Collection[int] = ()) -> set[int]:
        """The statements that `names` need, and those in `also` with what they need."""
        if self._reflective:
            return set(range(len(self._statements)))
        kept: set[int] = set()
        needed: set[str] = set()  # their bindings are kept
        linked: set[str] = set()  # so is every use of them
        new, new_names, new_links = {*also, *self._settings[ANY]}, {*names, ANY}, set[str]()
        while new or new_names or new_links:
            for each in (self._statements[position] for position in new):
                new_names |= self._uses(each)
                if each.holds_code and self._uses(each) & self.mutable - self._drawing:
                    new_links |= each.names.binds  # calling it may change what it uses
            kept |= new
            new_links = (new_links | (new_names & self.mutable - self._drawing)) - linked
            new_names -= needed
            needed |= new_names
            linked |= new_links
            new = {
                each for name in new_names for each in (*self.binders.get(name, ()), *self._settings[name])
            }
            new = new.union(*(self._users.get(name, ()) for name in new_links)) - kept
            new_names, new_links = set(), set()
        return kept

    def reached(self, names: Iterable[str]) -> set[str]:
        """The globals that `names` are made from, or that calling them may read. It includes `names`."""
        found, new = set[str](), set(names)
        while new:
            found |= new
            binders = (self._statements[each].names for name in new for each in self.binders.get(name, ()))
            new = {name for each in binders for name in each.reads | each.reads_later} - found
        return found

    def is_pure(self, name: str) -> bool:
        """Whether it is built only from its arguments, constants and other pure definitions.

        A call of it then leaves nothing behind, and only a library's setting can change what it returns.
        """
        reached = self.reached([name, ANY])
        parts = [self._statements[each].names for name in reached for each in self.binders.get(name, ())]
        return (
            not self._reflective
            and reached.isdisjoint(self.mutable)
            and not any(each.changes or each.runs & self._imported.keys() for each in parts)
            and not any(map(self._goes_outside, parts))
            and self._are_pure(module for name in reached for module in self._imported.get(name, ()))
        )

    def makes_data(self, names: Names) -> bool:
        """Whether a statement may bind or change data, as neither an import nor a plot does."""
        is_plot = bool(names.changes) and names.binds | names.changes | names.runs <= self._drawing
        return not is_plot and bool(names.mentions & self.mutable - self._drawing)

    @cached_property
    def changes_libraries(self) -> set[int]:
        """The statements that may change how a library behaves, such as `np.seterr(**options)`."""
        return {
            position
            for position, each in enumerate(self._statements)
            if (each.names.changes | each.names.runs) & self._libraries - self._drawing
        }

    @cached_property
    def binds_unseen(self) -> bool:
        """Whether only a run can tell what is bound. A library's `import *` holds nobody's answer."""
        return self._reflective or not self._are_pure(self._imported.get(ANY, set()) - {"pylab"})

    def _uses(self, statement: Statement) -> set[str]:
        names = statement.names
        touches_data = statement.holds_code or names.mentions & self.mutable
        goes_outside = self._imports_own(names) or (touches_data and self._goes_outside(names))
        return names.mentions | {OUTSIDE} if goes_outside else names.mentions

    def _calls(self, names: Names) -> set[str]:
        """A function that is passed on may be called, as an animation's is."""
        return names.calls | (names.reads & self._functions)

    def _imports_own(self, names: Names) -> bool:
        return any(package(module) in self._own_modules for module in names.imports)

    def _goes_outside(self, names: Names) -> bool:
        used = names.reads | names.reads_later
        modules = {module for name in used - self._drawing for module in self._imported.get(name, ())}
        return (
            not used.isdisjoint(_NOT_PURE_BUILTINS)
            or not self._are_pure(modules | (names.imports if names.functions else set()))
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
    def _drawing(self) -> set[str]:
        """The names that only show things: `plt`, `display`, and the `ax` of `fig, ax = plt.subplots()`."""
        drawing = {"display", "help"} - self.defined
        drawing.update(name for name, each in self._imported.items() if set(map(package, each)) <= _DRAWING)
        for name, positions in self.binders.items():
            made = [self._statements[position] for position in positions]
            if all(
                not each.holds_code and self._calls(each.names) <= drawing and each.names.calls
                for each in made
            ):
                drawing.add(name)
        return drawing

    @cached_property
    def _users(self) -> dict[str, list[int]]:
        """By name, the statements that use it for more than to draw it."""
        found = defaultdict(list)
        has_own_plot = any(
            _PLOT_METHOD.match(f".{name}") for each in self._statements for name in each.names.functions
        )
        for position, statement in enumerate(self._statements):
            names = statement.names
            draws = bool(names.calls & self._drawing) and names.binds | names.changes <= self._drawing
            goes_outside = self._goes_outside(names) or self._imports_own(names)
            draws &= self._calls(names) <= self._drawing | self._libraries
            draws |= has_plot_method(names) and not (
                names.binds or names.calls - names.changes or has_own_plot
            )
            if goes_outside or not draws:
                for name in names.mentions | ({OUTSIDE} if goes_outside else set()):
                    found[name].append(position)
        return found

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
                modules = {
                    each for name in names.changes | names.runs for each in self._imported.get(name, ())
                }
                for name in set[str]().union(*(by_package[package(module)] for module in modules)):
                    found[name].add(position)
        return found

    @cached_property
    def _reflective(self) -> bool:
        """Whether any statement may reach a name without spelling it, so that names cannot be followed."""
        return any(
            (names.mentions & _REFLECTION | names.reads & {"locals", "vars"}) - self.defined
            or not {"__main__", "builtins"}.isdisjoint(map(package, names.imports))
            or any(map(_NAMESPACES.search, names.dotted | names.imports))
            for names in (statement.names for statement in self._statements)
        )
