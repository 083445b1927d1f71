"""Which statements may change what a name holds without binding it. Everything here errs towards "may"."""

from collections.abc import Callable, Iterable, Set
from functools import cached_property

from grader.loading.scanning import vocabulary
from grader.loading.scanning.effects import BORROWED, Call, Effects, Trait
from grader.loading.scanning.forms import Form
from grader.loading.slicing.outline import Outline, package

_CONTAINERS = frozenset(("dict", "list", "set"))  # `list.append(items, 1)` changes its argument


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
            found = self._patchers(self._family(name)) | self.actors(Trait.WRITES_ANYTHING)
            if changeable or name in self._outline.bound_in_calls or name in self._with_attributes:
                found |= self._mutators({name} | (self._family(name) & self._data))
            self._changers[name, changeable] = found
        return self._changers[name, changeable]

    def patchers(self, name: str) -> set[int]:
        """The statements that store into a function, class or library. For data, sharing covers this."""
        return set() if name in self._data else self.changers(name, False)

    def _family(self, name: str) -> set[str]:
        """The name, and all others that were imported from the same package."""
        packages = set(map(package, self._outline.imported.get(name, ())))
        return {name} | self._outline.imported_from(packages) if packages else {name}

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
        if Trait.WRITES_ANYTHING in self._outline.having:  # after `import *`, these may be anyone's names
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
        users = self._outline.mentioning(group)
        # Filling a list of results changes nothing in `names`, unless that list has gone into them.
        apart = self._own - names
        while True:
            origins = {position for position in users if self._changes(position, names, group, apart)}
            found = self._set_off(origins)
            makers = self._makers(names, origins | found)
            parts = {name for effects in makers for name in effects.shares}
            if apart.isdisjoint(parts):
                break
            apart = apart - parts
        if not self._figures.isdisjoint(names):  # pyplot draws on whichever figure is current
            return self._set_off(users | self._outline.mentioning(self._figures))
        if any(Trait.RESTLESS in each.traits or each.mentions & self._restless_makers for each in makers):
            return self._set_off(users)  # an iterator, say, changes when it is read
        return found

    def _changes(self, position: int, names: set[str], group: set[str], apart: set[str]) -> bool:
        statement = self._statements[position]
        effects = statement.effects
        changed = self._changed_by(effects, self._changing_arguments, apart) | (effects.binds_later & names)
        if BORROWED in changed:
            changed |= effects.shares - {statement.defines}
        return not changed.isdisjoint(group)

    def _makers(self, names: set[str], changers: set[int]) -> list[Effects]:
        """The statements that may have put something into these objects, at any remove."""
        seen: set[int] = set()
        new = changers | self._binding(names)
        while new:
            seen |= new
            parts = {name for position in new for name in self._effects[position].shares & self._holders}
            new = self._binding(parts) - seen
        return [self._effects[position] for position in seen]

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

    def _binding(self, names: set[str]) -> set[int]:
        users = ((position, self._effects[position]) for position in self._outline.mentioning(names))
        return {position for position, each in users if not names.isdisjoint(each.binds | each.binds_later)}

    def _changed_by(self, effects: Effects, changing: set[str], apart: Set[str] = frozenset()) -> set[str]:
        """`changing` holds the functions that may change what they are given. Filling `apart` is ignored."""
        self._outline.spend(5 * len(effects.calls) + len(effects.mentions))
        changed = effects.changes | (effects.fills - apart)
        for call in effects.calls:
            fills = call.method in vocabulary.CHANGES_ONLY_ITSELF and BORROWED not in call.receiver
            if not (fills and call.root in apart):
                changed |= self._changed_by_call(call, changing)
        return changed

    def _changed_by_call(self, call: Call, changing: set[str]) -> frozenset[str]:
        outline, root, method = self._outline, call.root, call.method
        if root in outline.imported and root not in self._data:
            modules = outline.imported[root]
            outline.spend(len(modules))
            names = {method} if method else {module.rpartition(".")[2] for module in modules}
            for_effect = call.discarded and not outline.are_known(modules, vocabulary.DRAWING)
            harmless = not for_effect and names.isdisjoint(vocabulary.CHANGES_ARGUMENT)
        elif method in vocabulary.HARMLESS_METHODS and method not in self._methods:
            harmless = True
        elif method in vocabulary.CHANGES_ONLY_ITSELF and method not in self._methods:
            return call.receiver if call.receiver.isdisjoint(_CONTAINERS) else call.given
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
    def _own(self) -> set[str]:
        """The names that are only ever bound to new objects, as by `losses = []`."""
        return self._data.difference(*(effects.borrows for effects in self._effects))

    @cached_property
    def _figures(self) -> set[str]:
        """The plotting libraries, the functions that use them, and all that was made with either."""
        names = self._outline.with_callers(self._outline.imported_from(vocabulary.FIGURES))
        for effects in self._effects:
            if not names.isdisjoint(effects.shares):
                names |= effects.binds
        return names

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
