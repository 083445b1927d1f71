"""A notebook's statements, indexed by the names that they use. A statement is known by its position."""

import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from grader.loading.scanning import vocabulary
from grader.loading.scanning.effects import Effects, Trait
from grader.loading.scanning.forms import ANYTHING, DATA, Form
from grader.loading.statements import Statement

_MAX_EFFORT = 3_000_000  # about a second; a lesson takes under a thousand
_FRESH = vocabulary.FRESH_BUILTINS | vocabulary.FRESH_METHODS


class TooTangled(Exception):
    """Following the names any further would take too long."""


class Outline:
    def __init__(self, statements: Sequence[Statement], helpers: Collection[str]) -> None:
        """`helpers` are the student's own modules, which may have a library's name."""
        self.statements = statements
        self.helpers = helpers
        self.effects = [statement.effects for statement in statements]
        self.binders: dict[str, list[int]] = defaultdict(list)
        self.having: dict[Trait, list[int]] = defaultdict(list)
        self.imported: dict[str, set[str]] = defaultdict(set)  # the dotted names that a name may stand for
        self.functions: set[str] = set()  # names of plain definitions
        self.inert: set[int] = set()  # statements that bind a plain definition, a library or a constant
        self.bound_in_calls = {name for effects in self.effects for name in effects.binds_later}
        self.data = set(self.bound_in_calls)  # names that may hold a mutable object
        self._effort = 0
        for position, statement in enumerate(statements):
            self._learn(position, statement)
        self.defined = frozenset(self.bound_in_calls.union(self.binders))

    def _learn(self, position: int, statement: Statement) -> None:
        effects = statement.effects
        for trait in effects.traits:
            self.having[trait].append(position)
        for name in effects.binds:
            self.binders[name].append(position)
            if statement.form is Form.IMPORT:
                self.imported[name] |= effects.imports
        if statement.form is Form.OTHER or not self._is_inert(statement):
            self.data |= effects.binds
        else:
            self.inert.add(position)
        if statement.form is Form.DEFINITION:
            self.functions |= effects.binds

    def _is_inert(self, statement: Statement) -> bool:
        effects = statement.effects
        if statement.form is Form.IMPORT:
            return self.are_known(effects.imports, vocabulary.WELL_KNOWN)
        if statement.form is Form.CONSTANT and any(call.root in self.functions for call in effects.calls):
            return False
        if Trait.KEEPS_STATE in effects.traits and statement.defines not in effects.functions:
            return False  # a class that stores into itself
        return self.data.isdisjoint(effects.reads)

    def spend(self, effort: int) -> None:
        """Count work that a hostile notebook could make quadratic."""
        self._effort += effort
        if self._effort > _MAX_EFFORT:
            raise TooTangled

    def are_known(self, modules: Iterable[str], packages: Collection[str]) -> bool:
        return all(name in packages and name not in self.helpers for name in map(package, modules))

    def imported_from(self, packages: Collection[str]) -> set[str]:
        self.spend(5 * len(self.imported))
        imported = self.imported.items()
        return {name for name, modules in imported if any(package(each) in packages for each in modules)}

    def submodule_imports(self, name: str, attribute: str) -> list[int]:
        """`sklearn.metrics` is there because some statement imported from it, under whatever name."""
        packages = set(map(package, self.imported.get(name, ())))
        self.spend(1 + len(self.imported.get(name, ())))
        return [position for each in packages for position in self._submodules.get((each, attribute), ())]

    def mentioning(self, names: Collection[str]) -> set[int]:
        found = {position for name in names for position in self._mentions.get(name, ())}
        self.spend(len(names) + 10 * len(found))
        return found

    def with_callers(self, names: set[str]) -> set[str]:
        """`names`, and the definitions that lead to them."""
        found, new = set(names), names
        while new:
            users = (self.statements[position] for position in self.mentioning(new))
            new = {name for user in users if user.holds_code for name in user.effects.binds} - found
            found |= new
        return found

    def draws(self, effects: Effects) -> bool:
        """Whether it may use a global random stream, under whatever name."""
        return Trait.DRAWS in effects.traits or not self._streams.isdisjoint(effects.mentions)

    def only_reuses(self, position: int, name: str) -> bool:
        """Whether a statement gives a function's name to what is no function: `f = 0`, or `f = g(x) / 2`."""
        statement = self.statements[position]
        effects = statement.effects
        if statement.sure:
            return True
        origins = effects.origins.get(name, {ANYTHING}) - {DATA}
        # After a stub or a variable, even arithmetic may be meant to make a function, such as a polynomial.
        is_written = self._first_written.get(name, position) < position or hasattr(builtins, name)
        if effects.functions or not (is_written or origins == {name}):
            return False
        if origins - self.functions - (_FRESH - self.defined):
            return False
        return not origins or (self._factories.isdisjoint(effects.reads) and not self._handles_code(effects))

    @cached_property
    def _first_written(self) -> dict[str, int]:
        """Where each function is first defined with a body."""
        backwards = reversed(list(enumerate(self.statements)))
        return {each.defines: position for position, each in backwards if each.defines and not each.blank}

    def _handles_code(self, effects: Effects) -> bool:
        return bool(effects.functions - effects.binds) or not self.functions.isdisjoint(effects.inspects)

    @cached_property
    def _factories(self) -> set[str]:
        """The functions that may return a function."""
        makers = (each.effects for each in self.statements if each.holds_code)
        return self.with_callers({name for e in makers if self._handles_code(e) for name in e.binds})

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        mentions = defaultdict(list)
        for position, effects in enumerate(self.effects):
            for name in effects.mentions:
                mentions[name].append(position)
        return mentions

    @cached_property
    def _streams(self) -> set[str]:
        return {
            name
            for name, modules in self.imported.items()
            if any(map(is_global_stream, modules))
            or not self.are_known(modules, vocabulary.CALM | vocabulary.DRAWING)
        }

    @cached_property
    def _submodules(self) -> dict[tuple[str, ...], list[int]]:
        found = defaultdict(list)
        for position, statement in enumerate(self.statements):
            if statement.form is Form.IMPORT:
                for module in statement.effects.imports:
                    found[tuple(module.split(".")[:2])].append(position)
        return found


def is_global_stream(module: str) -> bool:
    parts = module.split(".")
    return "random" in parts and parts[-1] not in vocabulary.OWN_STREAMS


def package(module: str) -> str:
    return module.partition(".")[0]
