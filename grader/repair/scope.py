"""The names that an edit may use, and what is known of each."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.repair.listing import Listing
from grader.repair.screen import Screen


class Terms(NamedTuple):
    """Short expressions from right answers."""

    formulas: tuple[str, ...] = ()  # such as `2 * sigma ** 2`
    steps: tuple[str, ...] = ()  # such as `sigmoid($)`, where `$` stands for any value
    constants: tuple[str, ...] = ()  # such as 0.5


@dataclass(frozen=True)
class Scope:
    parameters: tuple[str, ...]
    variables: tuple[str, ...]  # the parameters too
    undefined: frozenset[str] = frozenset()
    unused: frozenset[str] = frozenset()  # variables that nothing reads, which is seldom meant
    filled: frozenset[str] = frozenset()  # lists that the code fills; numpy hangs on one that holds itself
    numbers: frozenset[str] = frozenset()  # parameters that are single numbers
    terms: Terms = field(default_factory=Terms)
    guards: tuple[str, ...] = ()  # statements that give the right result for an empty argument
    numeric: bool = False  # as `Screen.numeric`


def scope_of(listing: Listing, screen: Screen, terms: Terms) -> Scope:
    nodes = list(ast.walk(ast.parse(listing.code)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = dict.fromkeys(node.arg for node in nodes if isinstance(node, ast.arg))
    variables = parameters | dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store))
    defined = {getattr(node, "asname", None) or getattr(node, "name", "") for node in nodes}
    undefined = {name.id for name in names}.difference(variables, defined, screen.names, vars(builtins))
    if not parameters:  # the exercise is a plain variable, which is worked out from the notebook's others
        variables |= dict.fromkeys(name.id for name in names if not callable(screen.names.get(name.id, len)))
    given = dict(zip(parameters, screen.examples[0].call.args or (), strict=False)) if screen.examples else {}
    lists = set(re.findall(r"(\w+) *= *(?:\[|list\()", listing.code))
    return Scope(
        parameters=tuple(parameters),
        variables=tuple(variables),
        undefined=frozenset(undefined),
        unused=frozenset(variables).difference(name.id for name in names if isinstance(name.ctx, ast.Load)),
        filled=frozenset(lists.intersection(re.findall(r"(?m)^\s*(\w+)(?:\[|\.| *\+=)", listing.code))),
        numbers=frozenset(name for name, value in given.items() if isinstance(value, int | float)),
        terms=terms,
        guards=tuple(dict.fromkeys(_guards(screen, parameters))),
        numeric=screen.numeric,
    )


def _guards(screen: Screen, parameters: Iterable[str]) -> Iterator[str]:
    for example in screen.examples:
        right = repr(example.reference.value)
        for name, value in zip(parameters, example.call.args or (), strict=False):
            if isinstance(value, list | tuple | str | dict | int) and not value and len(right) < 6:
                yield f"if not {name}: return {right}"
