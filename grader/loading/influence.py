"""Which of a notebook's statements may have a say in a name's value, wherever they stand.

Everything here errs towards "may". Statements are known by their positions.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

from grader.loading import vocabulary
from grader.loading.effects import BORROWED, Call, Effects, Trait
from grader.loading.forms import Form
from grader.loading.statements import Statement

_MAX_EFFORT = 2_000_000


class TooTangled(Exception):
    """Following the names any further would take too long."""


class Influence:
    def __init__(self, statements: Sequence[Statement], helpers: Collection[str]) -> None:
        self.statements = statements
        self.effects = [statement.effects for statement in statements]
        self.binders: dict[str, list[int]] = defaultdict(list)
        self.imported: dict[str, set[str]] = defaultdict(set)  # the dotted names that a name may stand for
        self.data: set[str] = set()  # names that may hold a mutable object, unlike functions and libraries
        self.helpers = helpers
        self._having: dict[Trait, list[int]] = defaultdict(list)
        self._changers: dict[str, set[int]] = {}
        self._actors: dict[Trait, set[int]] = {}
        self._effort = 0
        for effects in self.effects:
            self.data |= effects.binds_later
        for position, statement in enumerate(statements):
            self._learn(position, statement)

    def _learn(self, position: int, statement: Statement) -> None:
        effects = statement.effects
        for trait in effects.traits:
            self._having[trait].append(position)
        for name in effects.binds:
            self.binders[name].append(position)
        if statement.form is Form.IMPORT:
            for name in effects.binds:
                self.imported[name] |= effects.imports
        if not self.is_inert(statement):
            self.data |= effects.binds

    def is_inert(self, statement: Statement) -> bool:
        """Whether what it binds can be changed only by patching it."""
        effects = statement.effects
        if statement.form is Form.IMPORT:
            return self.are_known(effects.imports, vocabulary.WELL_KNOWN)
        if statement.form is Form.OTHER or Trait.KEEPS_STATE in effects.traits:
            return False
        if statement.form is Form.CONSTANT and any(c.root in self._defined for c in effects.calls):
            return False
        return self.data.isdisjoint(effects.reads)

    def are_known(self, modules: Iterable[str], packages: Collection[str]) -> bool:
        return all(_package(m) in packages and _package(m) not in self.helpers for m in modules)

    def spend(self, effort: int) -> None:
        self._effort += effort
        if self._effort > _MAX_EFFORT:
            raise TooTangled

    def any_has(self, trait: Trait) -> bool:
        return trait in self._having

    def draws(self, effects: Effects) -> bool:
        """Whether it uses a global random stream, under whatever name."""
        return Trait.DRAWS in effects.traits or not self._streams.isdisjoint(effects.mentions)

    def actors(self, trait: Trait) -> set[int]:
        """The statements that have this effect when they run."""
        if trait not in self._actors:
            origins = self._where(self.draws) if trait is Trait.DRAWS else self._having.get(trait, [])
            self._actors[trait] = self._set_off(origins)
        return self._actors[trait]

    @cached_property
    def process_settings(self) -> set[int]:
        """The statements whose effect reaches all later code."""
        found = self._patchers(self._names_from(vocabulary.PROCESS_WIDE))
        if self.any_has(Trait.RAISES_WARNINGS):  # other filters change only what is printed
            found |= self.actors(Trait.FILTERS_WARNINGS)
        return found

    def submodule_imports(self, name: str, attribute: str) -> list[int]:
        """`sklearn.metrics` is there because some statement imported from it, under whatever name."""
        modules = self.imported.get(name, ())
        return [position for m in modules for position in self._submodules.get((_package(m), attribute), ())]

    def changers(self, name: str) -> set[int]:
        """The statements that may change the name's object, or bind the name from inside a call."""
        if name not in self._changers:
            family = {name} | self._names_from({_package(module) for module in self.imported.get(name, ())})
            found = self._patchers(family)
            if name in self.data or (name in self._defined and name in self._with_attributes):
                found |= self._mutators({name} | (family & self.data))
            self._changers[name] = found
        return self._changers[name]

    def _where(self, test: Callable[[Effects], object]) -> list[int]:
        self.spend(len(self.effects))
        return [position for position, effects in enumerate(self.effects) if test(effects)]

    def _mentioning(self, names: set[str]) -> set[int]:
        found = {position for name in names for position in self._mentions.get(name, ())}
        self.spend(len(names) + 10 * len(found))
        return found

    def _names_from(self, packages: Collection[str]) -> set[str]:
        if not packages:
            return set()
        self.spend(len(self.imported))
        return {
            name for name, modules in self.imported.items() if any(_package(m) in packages for m in modules)
        }

    def _patchers(self, names: set[str]) -> set[int]:
        if not self._patched:
            return set()
        names = self._spread(names, lambda statement: statement.effects.renames)
        if names.isdisjoint(self._patched):
            return set()
        return self._set_off(self._where(lambda effects: not names.isdisjoint(effects.patches)))

    def _mutators(self, names: set[str]) -> set[int]:
        group = self._spread(names, self._shared)
        restless = self._is_restless(group)
        origins = []
        for position in self._mentioning(group):
            effects = self.effects[position]
            changed = self._changed_by(effects)
            if BORROWED in changed:
                changed |= effects.shares - effects.binds
            if restless:
                changed |= effects.reads | effects.reads_later
            if (
                any(name in self.data or name in names for name in changed & group)
                or names & effects.binds_later
            ):
                origins.append(position)
        return self._set_off(origins)

    def _shared(self, statement: Statement) -> set[str]:
        """A function joins in only as a way to the mutable globals that it may return or store."""
        shares = statement.effects.shares
        return {name for name in shares if name in self.data or name in self._gateways}

    def _spread(self, names: set[str], linked: Callable[[Statement], set[str]]) -> set[str]:
        """`names`, and all that statements link to them, at any remove."""
        found, new = set(names), names
        while new:
            groups = [linked(self.statements[position]) for position in self._mentioning(new)]
            self.spend(sum(map(len, groups)))
            new = {name for group in groups if not group.isdisjoint(new) for name in group} - found
            found |= new
        return found

    def _callers(self, names: set[str]) -> set[str]:
        """`names`, and the definitions that lead to them."""
        found, new = set(names), names
        while new:
            users = (self.statements[position] for position in self._mentioning(new))
            new = {name for user in users if _defines(user) for name in user.effects.binds} - found
            found |= new
        return found

    def _set_off(self, origins: Iterable[int]) -> set[int]:
        """The statements that run the code in `origins`: themselves, or through any chain of calls."""
        found = set(origins)
        new = {position for position in found if _defines(self.statements[position])}
        while new:
            carriers: set[str] = set()
            for effects in (self.effects[position] for position in new):
                carriers |= effects.binds | effects.binds_later | (effects.shares & self.data)
            new = self._mentioning(carriers) - found
            found |= new
        return {position for position in found if self.statements[position].form is not Form.DEFINITION}

    def _is_restless(self, group: set[str]) -> bool:
        makers = (self.effects[position] for position in self._mentioning(group & self.data))
        return any(
            not group.isdisjoint(effects.binds | effects.binds_later | effects.changes)
            and (Trait.RESTLESS in effects.traits or not self._restless_makers.isdisjoint(effects.mentions))
            for effects in makers
        )

    def _changed_by(self, effects: Effects, changing: set[str] | None = None) -> set[str]:
        changing = self._changing_arguments if changing is None else changing
        self.spend(5 * len(effects.calls) + len(effects.changes))
        return effects.changes.union(*(self._changed_by_call(call, changing) for call in effects.calls))

    def _changed_by_call(self, call: Call, changing: set[str]) -> frozenset[str]:
        root, method = call.root, call.method
        if root in self.imported and root not in self.data:
            modules = self.imported[root]
            names = {method} if method else {module.rpartition(".")[2] for module in modules}
            for_effect = call.discarded and not self.are_known(modules, vocabulary.DRAWING)
            harmless = not for_effect and names.isdisjoint(vocabulary.CHANGES_ARGUMENT)
        elif method:
            if method not in vocabulary.HARMLESS_METHODS or method in self._methods:
                return call.receiver | call.given
            harmless = True
        elif root in self.data or not root:
            return call.receiver | call.given
        elif root in self._defined:
            harmless = root not in changing
        else:
            harmless = root in vocabulary.HARMLESS_BUILTINS
        return frozenset() if harmless and changing.isdisjoint(call.given) else call.given

    @cached_property
    def _changing_arguments(self) -> set[str]:
        """The functions that may change what they are given."""
        changing: set[str] = set()
        suspects = [statement for statement in self.statements if _defines(statement)]
        while suspects:
            new = {
                n
                for s in suspects
                if BORROWED in self._changed_by(s.effects, changing)
                for n in s.effects.binds
            }
            new -= changing
            changing |= new
            suspects = [s for p in self._mentioning(new) if _defines(s := self.statements[p])]
        return changing

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        mentions = defaultdict(list)
        for position, effects in enumerate(self.effects):
            for name in effects.mentions:
                mentions[name].append(position)
        return mentions

    @cached_property
    def _gateways(self) -> set[str]:
        users = (s.effects for s in self.statements if s.form is Form.DEFINITION)
        return self._callers({n for e in users if not self.data.isdisjoint(e.mentions) for n in e.binds})

    @cached_property
    def _restless_makers(self) -> set[str]:
        makers = (self.statements[position] for position in self._having.get(Trait.RESTLESS, ()))
        return self._callers({n for s in makers if _defines(s) or s.effects.imports for n in s.effects.binds})

    @cached_property
    def _streams(self) -> set[str]:
        return {name for name, modules in self.imported.items() if any(map(is_global_stream, modules))}

    @cached_property
    def _submodules(self) -> dict[tuple[str, ...], list[int]]:
        found = defaultdict(list)
        for position, statement in enumerate(self.statements):
            if statement.form is Form.IMPORT:
                for module in statement.effects.imports:
                    found[tuple(module.split(".")[:2])].append(position)
        return found

    @cached_property
    def _defined(self) -> set[str]:
        return {name for s in self.statements if s.form is Form.DEFINITION for name in s.effects.binds}

    @cached_property
    def _methods(self) -> set[str]:
        return {name for effects in self.effects for name in effects.functions - effects.binds}

    @cached_property
    def _patched(self) -> set[str]:
        return {name for effects in self.effects for name in effects.patches} - {BORROWED}

    @cached_property
    def _with_attributes(self) -> set[str]:
        return {name for effects in self.effects if effects.functions for name, _attribute in effects.dotted}


def is_global_stream(module: str) -> bool:
    parts = module.split(".")
    return "random" in parts and parts[-1] not in vocabulary.OWN_STREAMS


def _package(module: str) -> str:
    return module.partition(".")[0]


def _defines(statement: Statement) -> bool:
    """Whether it holds code that can run later."""
    effects = statement.effects
    return statement.form is Form.DEFINITION or bool(effects.functions or effects.reads_later)
