"""What one top-level statement may do to global names, now or when its functions are called."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

BORROWED = "<borrowed>"  # a local that may hold an argument, or any global that the statement shares


class Trait(Enum):
    """An effect that goes through no name."""

    READS_ANYTHING = auto()  # eval, globals()
    WRITES_ANYTHING = auto()  # exec, globals().update, import *
    READS_FILES = auto()
    WRITES_FILES = auto()  # or changes where they are looked for
    DRAWS = auto()  # from a global random stream
    SEEDS = auto()
    FILTERS_WARNINGS = auto()
    RAISES_WARNINGS = auto()
    RESTLESS = auto()  # may make an object that changes when it is read: an iterator, say
    KEEPS_STATE = auto()  # in a closure, a class or a cache


class Call(NamedTuple):
    root: str  # the global that the dotted name starts with, or ""
    method: str  # the name after the last dot, or "" for a bare call
    receiver: frozenset[str]  # names whose objects the callee may be part of
    given: frozenset[str]  # names whose objects the arguments may be part of
    discarded: bool  # the result is not used, so the call is there for its effect


@dataclass(slots=True)
class Effects:
    reads: set[str] = field(default_factory=set)  # when the statement runs
    reads_later: set[str] = field(default_factory=set)  # when a function or generator in it runs
    mentions: set[str] = field(default_factory=set)  # every global that it reads or binds, at any time
    inspects: set[str] = field(default_factory=set)  # read for some other purpose than to call it
    binds: set[str] = field(default_factory=set)
    binds_later: set[str] = field(default_factory=set)  # through `global`
    borrows: set[str] = field(default_factory=set)  # bound to what may have been there before
    fills: set[str] = field(default_factory=set)  # their own objects are stored into, as by `a[i] = 0`
    changes: set[str] = field(default_factory=set)  # anything that they hold may be stored into
    patches: set[str] = field(default_factory=set)  # stored into directly, even if a module or function
    shares: set[str] = field(default_factory=set)  # may hold parts of one another afterwards
    renames: set[str] = field(default_factory=set)  # may be the very same object afterwards
    origins: dict[str, set[str]] = field(default_factory=dict)  # the `forms.origin` of each value bound
    calls: set[Call] = field(default_factory=set)
    dotted: set[tuple[str, str]] = field(default_factory=set)  # (global, attribute) pairs that it reads
    imports: set[str] = field(default_factory=set)  # dotted names, at any depth
    functions: set[str] = field(default_factory=set)  # names of its defs, methods included
    traits: set[Trait] = field(default_factory=set)


@dataclass(slots=True)
class Scope:
    """The names seen in a module, class, function or comprehension, before we know which are global."""

    parent: "Scope | None" = None
    deferred: bool = False
    is_class: bool = False
    is_comprehension: bool = False
    bound: set[str] = field(default_factory=set)
    borrowed: set[str] = field(default_factory=set)  # bound to something that was not made here
    declared: set[str] = field(default_factory=set)  # global
    seen: Effects = field(default_factory=Effects)

    def meaning(self, name: str) -> str:
        """The name itself if it is global, BORROWED, or "" for a local that holds only its own objects."""
        scope = self
        while scope.parent and name not in scope.declared:
            if name in scope.bound and not scope.is_class:
                return BORROWED if name in scope.borrowed else ""
            scope = scope.parent
        return name

    def report(self, total: Effects) -> None:
        """Add what happens here to the statement's effects."""
        seen = self.seen
        meanings = {name: self.meaning(name) for name in seen.mentions | self.bound}
        names = {name for name, meaning in meanings.items() if meaning == name}
        meanings[BORROWED] = BORROWED

        def resolve(found: frozenset[str] | set[str]) -> frozenset[str]:
            return frozenset(filter(None, map(meanings.get, found)))

        (total.reads_later if self.deferred else total.reads).update(seen.reads & names)
        bound = self.bound & self.declared if self.parent else self.bound
        (total.binds_later if self.deferred else total.binds).update(bound)
        total.mentions |= (seen.mentions & names) | bound
        total.inspects |= seen.inspects & names
        total.shares |= seen.shares & names
        total.renames |= seen.renames & names
        total.borrows |= bound & self.borrowed
        total.fills |= resolve(seen.fills)
        total.changes |= resolve(seen.changes)
        total.patches |= resolve(seen.patches)
        total.dotted.update(pair for pair in seen.dotted if pair[0] in names)
        for root, method, receiver, given, discarded in seen.calls:
            total.calls.add(
                Call(root if root in names else "", method, resolve(receiver), resolve(given), discarded)
            )
