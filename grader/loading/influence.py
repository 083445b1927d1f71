"""Which statements may change what a name holds without binding it. Everything here errs towards "may"."""

from collections.abc import Callable, Iterable
from functools import cached_property

from grader.loading import vocabulary
from grader.loading.effects import BORROWED, Call, Effects, Trait
from grader.loading.forms import Form
from grader.loading.outline import Outline, package


class Influence:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._statements = outline.statements
        self._effects = outline.effects
        self._data = outline.data
        self._changers: dict[tuple[str, bool], set[int]] = {}
        self._actors: dict[Trait, set[int]] = {}

    def changers(self, name: str, changeable: bool) -> set[int]:
        """`changeable` is false for a function, library or constant, which merely using does not change."""
        if (name, changeable) not in self._changers:
            outline = self._outline
            family = {name}
            if name in outline.imported:
                family |= outline.imported_from(set(map(package, outline.imported[name])))
            found = self._patchers(family) | self.actors(Trait.WRITES_ANYTHING)
            if changeable or name in outline.bound_in_calls or name in self._with_attributes:
                found |= self._mutators({name} | (family & self._data))
            self._changers[name, changeable] = found
        return self._changers[name, changeable]

    def actors(self, trait: Trait) -> set[int]:
        """The statements that have this effect when they run."""
        if trait not in self._actors:
            origins = self._outline.having.get(trait, [])
            if trait is Trait.DRAWS:
                origins = [
                    position for position, each in enumerate(self._effects) if self._outline.draws(each)
                ]
            self._actors[trait] = self._set_off(origins)
        return self._actors[trait]

    @cached_property
    def process_settings(self) -> set[int]:
        """The statements whose effect reaches all later code."""
        found = self._patchers(self._outline.imported_from(vocabulary.PROCESS_WIDE))
        if (
            Trait.WRITES_ANYTHING in self._outline.having
        ):  # after `import *`, we cannot tell whose names these are
            found |= self._patchers(self._patched - self._outline.defined)
        if Trait.RAISES_WARNINGS in self._outline.having:  # other filters change only what is printed
            found |= self.actors(Trait.FILTERS_WARNINGS)
        return found

    def _patchers(self, names: set[str]) -> set[int]:
        if self._patched.isdisjoint(names):
            return set()
        names = self._spread(names, lambda effects: effects.renames)
        users = self._outline.mentioning(names)
        return self._set_off(position for position in users if names & self._effects[position].patches)

    def _mutators(self, names: set[str]) -> set[int]:
        """The statements that may change one of these objects, or anything that shares a part with one."""
        # A function joins the group only as a way to the mutable globals that it may return or store.
        group = self._spread(names, lambda effects: effects.shares & self._holders)
        targets = names | (group & self._data)
        restless = self._is_restless(targets)
        origins = []
        for position in self._outline.mentioning(group):
            effects = self._effects[position]
            changed = self._changed_by(effects, self._changing_arguments) | (effects.binds_later & names)
            if BORROWED in changed:
                changed |= effects.shares - {self._statements[position].defines}
            if restless:
                changed |= effects.reads | effects.reads_later
            if not changed.isdisjoint(targets) or not changed.isdisjoint(group - effects.binds):
                origins.append(position)
        return self._set_off(origins)

    def _spread(self, names: set[str], linked: Callable[[Effects], set[str]]) -> set[str]:
        """`names`, and all that statements link to them, at any remove."""
        found, new = set(names), names
        while new:
            groups = [linked(self._effects[position]) for position in self._outline.mentioning(new)]
            self._outline.spend(sum(map(len, groups)))
            new = {name for group in groups if not group.isdisjoint(new) for name in group} - found
            found |= new
        return found

    def _set_off(self, origins: Iterable[int]) -> set[int]:
        """The statements that run the code in `origins`: themselves, or through any chain of calls."""
        found = set(origins)
        new = {position for position in found if self._statements[position].holds_code}
        while new:
            carriers: set[str] = set()
            for effects in (self._effects[position] for position in new):
                carriers |= effects.binds | effects.binds_later | (effects.shares & self._data)
            new = self._outline.mentioning(carriers) - found
            found |= new
        return {position for position in found if self._statements[position].form is not Form.DEFINITION}

    def _is_restless(self, names: set[str]) -> bool:
        """Whether one of them may be an iterator, or some other object that reading can change."""
        return any(
            not names.isdisjoint(effects.shares)
            and (Trait.RESTLESS in effects.traits or not self._restless_makers.isdisjoint(effects.mentions))
            for effects in (self._effects[position] for position in self._outline.mentioning(names))
        )

    def _changed_by(self, effects: Effects, changing: set[str]) -> set[str]:
        self._outline.spend(5 * len(effects.calls) + len(effects.changes) + len(effects.mentions))
        return effects.changes.union(*(self._changed_by_call(call, changing) for call in effects.calls))

    def _changed_by_call(self, call: Call, changing: set[str]) -> frozenset[str]:
        """`changing` holds the notebook's functions that may change what they are given."""
        outline, root, method = self._outline, call.root, call.method
        if root in outline.imported and root not in self._data:
            modules = outline.imported[root]
            outline.spend(len(modules))
            names = {method} if method else {module.rpartition(".")[2] for module in modules}
            for_effect = call.discarded and not outline.are_known(modules, vocabulary.DRAWING)
            harmless = not for_effect and names.isdisjoint(vocabulary.CHANGES_ARGUMENT)
        elif method in vocabulary.HARMLESS_METHODS and method not in self._methods:
            harmless = True
        elif method or not root or root in self._data:
            return call.receiver | call.given
        elif root in outline.functions:
            harmless = root not in changing
        else:
            harmless = root in vocabulary.HARMLESS_BUILTINS
        return frozenset() if harmless and changing.isdisjoint(call.given) else call.given

    @cached_property
    def _changing_arguments(self) -> set[str]:
        changing: set[str] = set()
        suspects: Iterable[int] = range(len(self._statements))
        while suspects:
            bodies = (self._effects[each] for each in suspects if self._statements[each].holds_code)
            new = {name for e in bodies if BORROWED in self._changed_by(e, changing) for name in e.binds}
            suspects = self._outline.mentioning(new - changing)
            changing |= new
        return changing

    @cached_property
    def _holders(self) -> set[str]:
        users = (each.effects for each in self._statements if each.form is Form.DEFINITION)
        gateways = {name for e in users if not self._data.isdisjoint(e.mentions) for name in e.binds}
        return self._data | self._outline.with_callers(gateways)

    @cached_property
    def _restless_makers(self) -> set[str]:
        makers = (self._statements[position] for position in self._outline.having.get(Trait.RESTLESS, ()))
        names = {
            name for each in makers if each.holds_code or each.effects.imports for name in each.effects.binds
        }
        return self._outline.with_callers(names)

    @cached_property
    def _methods(self) -> set[str]:
        return {name for effects in self._effects for name in effects.functions if name not in effects.binds}

    @cached_property
    def _patched(self) -> set[str]:
        """The names that are patched, with all other names for the same objects."""
        patched = {name for effects in self._effects for name in effects.patches} - {BORROWED}
        return self._spread(patched, lambda effects: effects.renames)

    @cached_property
    def _with_attributes(self) -> set[str]:
        """Functions and classes that are used as objects, so that a call may store something on them."""
        return self._outline.functions & {
            name for effects in self._effects for name, _attribute in effects.dotted
        }
