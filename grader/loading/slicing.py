"""Choose the statements that a graded name needs."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from grader.loading.effects import Effects, Trait
from grader.loading.forms import Form
from grader.loading.influence import Influence, TooTangled


@dataclass
class Slice:
    positions: set[int] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # the globals that it reaches


class Slicer:
    """Follows names backwards from the end of the notebook.

    A function's globals count as they are when it is called, not when it is defined. So a statement is
    visited together with a `moment`: the position at which what it made is used.
    """

    def __init__(self, influence: Influence, functions: Iterable[str]) -> None:
        self._influence = influence
        self._statements = influence.statements
        self._end = len(self._statements)
        self._called = {*functions, *(n for e in influence.effects for n in e.reads_later - e.inspects)}

    def slice(self, name: str) -> Slice:
        try:
            return self._follow(name)
        except TooTangled:
            return Slice(set(range(self._end)), set(self._influence.binders))

    def _follow(self, name: str) -> Slice:
        found = Slice()
        seen: set[tuple[int, int]] = set()
        waiting = [(position, self._end) for position in self._providers(name, self._end)]
        if waiting:
            waiting += [(position, self._end) for position in self._influence.process_settings]
        while waiting:
            visit = waiting.pop()
            if visit not in seen:
                seen.add(visit)
                found.positions.add(visit[0])
                needs = list(self._needs(*visit, found.names))
                self._influence.spend(10 + 3 * len(needs))
                waiting += needs
        return found

    def _needs(self, position: int, moment: int, names: set[str]) -> Iterator[tuple[int, int]]:
        influence, statement = self._influence, self._statements[position]
        effects = statement.effects
        if statement.form is not Form.DEFINITION and moment != position:
            yield position, position
        anything = influence.binders.keys() if Trait.READS_ANYTHING in effects.traits else ()
        for wanted, when in ((effects.reads, position), (effects.reads_later, moment), (anything, moment)):
            names.update(wanted)
            for name in wanted:
                yield from ((provider, moment) for provider in self._providers(name, when))
        for provider in self._surroundings(effects, moment):
            if provider < moment:
                yield provider, provider

    def _surroundings(self, effects: Effects, moment: int) -> Iterator[int]:
        """The statements that it depends on through something other than a name."""
        influence = self._influence
        for name, attribute in effects.dotted:
            yield from influence.submodule_imports(name, attribute)
        if Trait.READS_FILES in effects.traits:
            yield from influence.actors(Trait.WRITES_FILES)
        # Earlier draws fix a value only after a seed, and no test can rely on where the stream is left.
        if moment < self._end and influence.any_has(Trait.SEEDS) and influence.draws(effects):
            yield from influence.actors(Trait.DRAWS)

    def _providers(self, name: str, moment: int) -> list[int]:
        """The statements before `moment` that may have made the name what it is then."""
        influence = self._influence
        binders = influence.binders.get(name, [])
        found, since = [], -1
        for index in reversed(range(bisect_left(binders, moment))):
            found.append(binders[index])
            if self._replaces(binders[index], name):
                since = binders[index]
                break
        # What the name's object holds may be older than the name, but then an earlier name accounts for it.
        others = influence.changers(name) | influence.actors(Trait.WRITES_ANYTHING)
        influence.spend(1 + len(found) + len(others))
        return found + [position for position in others if since < position < moment]

    def _replaces(self, position: int, name: str) -> bool:
        """Whether nothing of an earlier value can remain. A statement that fails leaves all of it."""
        statement, influence = self._statements[position], self._influence
        if statement.form is Form.DEFINITION or (statement.sure and name not in self._called):
            return all(read in influence.imported or read in _TYPES for read in statement.effects.reads)
        return False


_TYPES = frozenset(("bool", "dict", "float", "int", "list", "object", "set", "str", "tuple"))
