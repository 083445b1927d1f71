"""What an old test may do that cannot reach a student's code in another process.

These are the things that could pass for every student. Whatever merely fails is found by running the test.
"""

import ast
from collections.abc import Collection, Mapping, Sequence

from grader.authoring.importers.history import BUILTINS, free_names
from grader.authoring.release.lesson import is_import
from grader.loading.scanning.forms import walk
from grader.selfcheck.pending import names_in

_REASONS = {
    "inspects the student's source or namespace": "inspect dis linecache globals locals eval exec __main__ "
    "__code__ __globals__ __closure__ sys.modules sys.settrace sys.setprofile",
    "uses IPython or the old tool itself": "get_ipython IPython In Out otter nbgrader",
    "looks at a figure that the student drew earlier; rewrite it with grader.plotted": "matplotlib pylab",
    "shares files or processes with the student's code": "tempfile subprocess os.system os.chdir",
    "watches or limits the student's process": "tracemalloc resource signal sys.setrecursionlimit sys.stdin "
    "sys.stderr contextlib.redirect_stderr warnings.catch_warnings warnings.simplefilter numpy.errstate",
}
_REASON = {name: reason for reason, names in _REASONS.items() for name in names.split()}


class Obstacle(Exception):
    """Why a test cannot be carried over, as a phrase that follows the word "it"."""


def refuse_reaching_in(nodes: Sequence[ast.stmt], imported: Mapping[str, str], own: Collection[str]) -> None:
    """`imported` gives each imported name in full, and `own` are the names that the notebook defines."""
    for node in walk(nodes):
        if isinstance(node, ast.Name | ast.Attribute):
            name = _full_name(node, imported)
            if reason := _reason(name, is_own=ast.unparse(node).partition(".")[0] in own):
                raise Obstacle(f"{reason} ({ast.unparse(node)})")
            is_set = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
            if is_set and ast.unparse(node).partition(".")[0] in imported and name != "sys.stdout":
                raise Obstacle(f"patches {name}")
        if isinstance(node, ast.Call) and "mock.patch" in _full_name(node.func, imported):
            target = ast.unparse(node.args[0]).strip("'") if node.args else "a name"
            if target != "sys.stdout":
                raise Obstacle(f"patches {target}")


def refuse_patches(nodes: Sequence[ast.stmt], read_in_calls: Collection[str]) -> None:
    """A test that ran as a cell could change what the student's functions saw."""
    free = free_names(nodes)
    made = {name for node in nodes if not is_import(node) for name in names_in(node)[1]}
    for name in sorted(made):
        if name in read_in_calls or (name in BUILTINS and name in free):
            raise Obstacle(f"patches or deletes {name}, which the student's code may use")
    for node in (part for part in walk(nodes) if isinstance(part, ast.Global)):
        raise Obstacle(f"patches or deletes the global {node.names[0]}")


def _reason(name: str, is_own: bool) -> str | None:
    """A notebook may have a `signal` of its own, but `__code__` means the same on anything."""
    first, last = name.partition(".")[0], name.rpartition(".")[2]
    keys = [last] * last.startswith("__") + [name, first] * (not is_own)
    return next(filter(None, map(_REASON.get, keys)), None)


def _full_name(node: ast.expr, imported: Mapping[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_full_name(node.value, imported)}.{node.attr}"
    return imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""
