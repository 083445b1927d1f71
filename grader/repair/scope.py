"""The names that an edit may use, and what is known of each."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.repair.listing import Listing
from grader.repair.screen import Screen

_NUMBER = re.compile(r"[\d.]+(e[-+]?\d+)?")


@dataclass(frozen=True)
class Scope:
    parameters: tuple[str, ...]
    variables: tuple[str, ...]  # the parameters too
    undefined: frozenset[str] = frozenset()
    unused: frozenset[str] = frozenset()  # variables that nothing reads, which is seldom meant
    filled: frozenset[str] = frozenset()  # lists that the code fills; numpy hangs on one that holds itself
    numbers: frozenset[str] = frozenset()  # parameters that are single numbers
    terms: tuple[str, ...] = ()  # short expressions from right answers; in some, `$` stands for any value
    constants: tuple[str, ...] = ()  # numbers from right answers, such as 0.5
    guards: tuple[str, ...] = ()  # statements that give the right result for an empty argument
    numeric: bool = False  # as `Screen.numeric`


def scope_of(listing: Listing, screen: Screen, terms: tuple[str, ...]) -> Scope:
    code = "\n".join(listing.rows)
    nodes = list(ast.walk(ast.parse(code)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = dict.fromkeys(node.arg for node in nodes if isinstance(node, ast.arg))
    variables = parameters | dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store))
    defined = {getattr(node, "asname", None) or getattr(node, "name", "") for node in nodes}
    undefined = {name.id for name in names}.difference(variables, defined, screen.names, vars(builtins))
    if not parameters:  # the exercise is a plain variable, which is worked out from the notebook's others
        variables |= dict.fromkeys(name.id for name in names if not callable(screen.names.get(name.id, len)))
    given = dict(zip(parameters, screen.examples[0].call.args or (), strict=False)) if screen.examples else {}
    lists = set(re.findall(r"(\w+) *= *(?:\[|list\()", code))
    return Scope(
        parameters=tuple(parameters),
        variables=tuple(variables),
        undefined=frozenset(undefined),
        unused=frozenset(variables).difference(name.id for name in names if isinstance(name.ctx, ast.Load)),
        filled=frozenset(lists.intersection(re.findall(r"(?m)^\s*(\w+)(?:\[|\.| *\+=)", code))),
        numbers=frozenset(name for name, value in given.items() if isinstance(value, int | float)),
        terms=tuple(term for term in terms if not _NUMBER.fullmatch(term)),
        constants=tuple(filter(_NUMBER.fullmatch, terms)),
        guards=tuple(dict.fromkeys(_guards(screen, parameters))),
        numeric=screen.numeric,
    )


def _guards(screen: Screen, parameters: Iterable[str]) -> Iterator[str]:
    for example in screen.examples:
        right = repr(example.reference.value)
        for name, value in zip(parameters, example.call.args or (), strict=False):
            if isinstance(value, list | tuple | str | dict | int) and not value and len(right) < 6:
                yield f"if not {name}: return {right}"
