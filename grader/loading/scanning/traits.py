"""Tell from the names in a dotted path or a call which effects outside the namespace it has."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.loading.scanning import vocabulary
from grader.loading.scanning.effects import Trait


def traits_of_path(path: list[str]) -> Iterator[Trait]:
    """For a name such as `np.random.seed`, whether or not it is called here."""
    if not vocabulary.BACK_DOORS.isdisjoint(path):
        yield Trait.KEEPS_STATE
    if not vocabulary.NAMESPACES.isdisjoint(path) or path[:2] == ["sys", "modules"]:
        yield from (Trait.READS_ANYTHING, Trait.WRITES_ANYTHING)
    if path[:2] == ["sys", "path"]:
        yield Trait.WRITES_FILES
    following = [after for name, after in pairwise(path) if name == "random"]
    if not vocabulary.OWN_STREAMS.issuperset(following) or path in (["np", "random"], ["numpy", "random"]):
        yield Trait.DRAWS


def traits_of_call(path: list[str], call: ast.Call) -> Iterator[Trait]:
    name = path[-1]
    if name in vocabulary.READS_FILES or name.startswith("read_"):
        yield Trait.READS_FILES
    if name in vocabulary.WRITES_FILES or (name == "open" and _has_text(call, "w", "a", "x", "wb", "ab")):
        yield Trait.WRITES_FILES
    if name in vocabulary.SEEDS:
        yield from (Trait.SEEDS, Trait.DRAWS)
    if len(path) == 1 and name in vocabulary.DRAWS:
        yield Trait.DRAWS
    if name in vocabulary.DRAWS_UNLESS_GIVEN_STATE and all(k.arg != "random_state" for k in call.keywords):
        yield Trait.DRAWS
    if name in vocabulary.WARNING_FILTERS:
        yield Trait.FILTERS_WARNINGS
        if _has_text(call, "error"):
            yield Trait.RAISES_WARNINGS
    if name in vocabulary.SETTINGS and name != "set_printoptions":
        yield Trait.KEEPS_STATE


def patches_its_root(path: list[str]) -> bool:
    """Whether calling this changes the module that it starts with, as `np.seterr` does."""
    if path[-1] in vocabulary.SETTINGS:
        return True
    return len(path) > 2 and path[-1] in vocabulary.CONTAINER_CHANGES and path[:2] != ["sys", "path"]


def _has_text(call: ast.Call, *texts: str) -> bool:
    values = [*call.args, *(keyword.value for keyword in call.keywords)]
    return any(isinstance(v, ast.Constant) and isinstance(v.value, str) and v.value in texts for v in values)
