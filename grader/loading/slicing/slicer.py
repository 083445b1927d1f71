"""Choose the statements that a graded name needs."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.loading.scanning.effects import Effects, Trait
from grader.loading.scanning.forms import Form
from grader.loading.slicing.influence import Influence
from grader.loading.slicing.outline import Outline, TooTangled

_TYPES = frozenset(("bool", "dict", "float", "int", "list", "object", "set", "str", "tuple"))


@dataclass
class Slice:
    positions: set[int] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # the globals that it reaches


class Slicer:
    """Follows names backwards from the end of the notebook.

    A function's globals count as they are when it is called, not when it is defined. So a statement is
    visited together with a `moment`: the position at which what it made is used.
    """

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._influence = Influence(outline)
        self._statements = outline.statements
        self._end = len(outline.statements)
        self._slices: dict[tuple[str, bool], Slice] = {}

    def slice(self, name: str, is_function: bool) -> Slice:
        if (name, is_function) not in self._slices:
            try:
                found = self._follow(name, is_function)
            except TooTangled:
                found = Slice(set(range(self._end)), set(self._outline.binders))
            self._slices[name, is_function] = found
        return self._slices[name, is_function]

    def _follow(self, name: str, is_function: bool) -> Slice:
        found = Slice()
        seen: set[tuple[int, int]] = set()
        waiting = [(position, self._end) for position in self._providers(name, self._end, is_function)]
        if waiting:
            waiting += [(position, self._end) for position in self._influence.process_settings]
        while waiting:
            visit = waiting.pop()
            if visit not in seen:
                seen.add(visit)
                found.positions.add(visit[0])
                needs = list(self._needs(*visit, found.names))
                self._outline.spend(10 + len(needs))
                waiting += needs
        return found

    def _needs(self, position: int, moment: int, names: set[str]) -> Iterator[tuple[int, int]]:
        statement = self._statements[position]
        effects = statement.effects
        if statement.form is not Form.DEFINITION and moment != position:
            yield position, position
        later = effects.reads_later
        if Trait.READS_ANYTHING in effects.traits:
            later = later | self._outline.defined
        names.update(effects.reads, later)
        for name in effects.reads:
            yield from ((provider, moment) for provider in self._providers(name, position, False))
            # An instance feels what is done to its class after it was made.
            yield from ((each, moment) for each in self._influence.patchers(name) if position < each < moment)
        for name in later:
            only_called = name in effects.reads_later and name not in effects.inspects
            yield from ((provider, moment) for provider in self._providers(name, moment, only_called))
        for provider in self._surroundings(effects, moment):
            if provider < moment:
                yield provider, provider

    def _surroundings(self, effects: Effects, moment: int) -> Iterator[int]:
        """The statements that it depends on through something other than a name."""
        outline, influence = self._outline, self._influence
        for name, attribute in effects.dotted:
            yield from outline.submodule_imports(name, attribute)
        if Trait.READS_FILES in effects.traits:
            yield from influence.actors(Trait.WRITES_FILES)
        # Earlier draws fix a value only after a seed, and no test can rely on where the stream is left.
        if moment < self._end and Trait.SEEDS in outline.having and outline.draws(effects):
            yield from influence.actors(Trait.DRAWS)

    def _providers(self, name: str, moment: int, is_function: bool) -> list[int]:
        """The statements before `moment` that may have made the name what it is then."""
        outline = self._outline
        binders = outline.binders.get(name, [])
        found, since = [], -1
        for index in reversed(range(bisect_left(binders, moment))):
            if is_function and index and outline.only_reuses(binders[index], name):
                continue
            found.append(binders[index])
            if self._replaces(binders[index]):
                since = binders[index]
                break
        changeable = not outline.inert.issuperset(found)
        others = self._influence.changers(name, changeable)
        outline.spend(3 + len(binders) + len(others))
        return found + [position for position in others if since < position < moment]

    def _replaces(self, position: int) -> bool:
        """Whether nothing of an earlier value can remain. A statement that fails leaves all of it."""
        statement = self._statements[position]
        if statement.form is Form.DEFINITION or statement.sure:
            return all(name in self._outline.imported or name in _TYPES for name in statement.effects.reads)
        return False
