"""Mutants: copies of the reference with one small change, each a slip that a student could make.

Changes that seldom alter a result are left out, so that a survivor is worth reading: `<` for `<=`,
tolerances, and whatever only sizes an array or words an error.
"""

import ast
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple, TypeVar

from grader.course.blanks import Blanks
from grader.course.cuts import Cut, replaced
from grader.course.lesson import LessonStatement
from grader.course.markers import where
from grader.loading.names import Function, span, walk

N = TypeVar("N", bound=ast.AST)

_OPERATORS: dict[type[ast.AST], type[ast.AST]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Gt: ast.Lt,
    ast.GtE: ast.LtE,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
_PAIRS = "sum mean, min max, argmin argmax, idxmin idxmax, minimum maximum, any all, zeros ones, floor ceil"
_PAIRS += ", zeros_like ones_like, sin cos, head tail"
_OPPOSITES = {a: b for pair in _PAIRS.split(",") for a, b in (pair.split(), pair.split()[::-1])}
_OPPOSITES |= {"median": "mean", "std": "var", "var": "std", "prod": "sum"}
_FORGOTTEN = {"abs", "sqrt", "exp", "log", "square", "sorted", "sort", "transpose"}
_SIZES = {"len", "shape", "size", "ndim", "zeros_like", "ones_like", "empty_like", "isinstance"}
_SETTINGS = {"dtype", "rcond", "rtol", "atol", "copy", "strict"}
_TOLERANCE = 1e-4
_WIDTH = 60


class Mutation(NamedTuple):
    old: ast.AST
    new: ast.AST
    context: ast.AST  # the smallest piece of code that shows the change

    def applied_to(self, code: ast.AST) -> str:
        return ast.unparse(replaced(code, {self.old: self.new}))

    def __str__(self) -> str:
        sides = ast.unparse(self.context), self.applied_to(self.context)
        return " -> ".join(s if len(s) <= 2 * _WIDTH else f"{s[:_WIDTH]}...{s[-_WIDTH:]}" for s in sides)


class Mutant(NamedTuple):
    text: str  # the same from run to run, wherever the code moves: `equivalent` names a mutant by it
    where: str  # in the solution, or in one of its modules
    statement: LessonStatement
    mutation: Mutation

    def cut(self) -> Cut:
        """The edit that puts it into its cell."""
        return Cut(*span(self.statement.node), [self.mutation.applied_to(self.statement.node)])


def mutants_of(blanks: Blanks, names: Collection[str]) -> Iterator[Mutant]:
    """Only removed code is changed: what students are given is not theirs to get wrong."""
    seen: Counter[str] = Counter()
    for statement in blanks.solution_of(names):
        helper = "" if statement.binds & set(names) else f"{min(statement.binds)}: "
        removed = set(walk(blanks.removed_in(statement.node)))
        for mutation in (each for each in mutations(statement.node) if each.old in removed):
            seen[text := f"{helper}{mutation}"] += 1
            text += f" (#{seen[text]})" * (seen[text] > 1)
            line = getattr(mutation.old, "lineno", statement.node.lineno)
            yield Mutant(text, where(blanks.lesson.path, statement.cell, line), statement, mutation)


def mutations(
    node: ast.AST, parameters: Sequence[str] = (), parent: ast.AST | None = None
) -> Iterator[Mutation]:
    """Every mutation of `node`, in reading order. `parameters` are the names that could be mixed up."""
    if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.withitem | ast.arguments):
        return
    if isinstance(node, ast.keyword) and node.arg in _SETTINGS:
        return
    if isinstance(node, Function):
        arguments = node.args.posonlyargs + node.args.args + node.args.kwonlyargs
        parameters = [argument.arg for argument in arguments if argument.arg not in ("self", "cls")]
    if _name(node) in _SIZES and not isinstance(node, ast.Name):
        parameters = ()
    if (value := _literal(node)) is not None:
        yield from (Mutation(node, ast.Constant(new), parent or node) for new in _values(value, parent))
        return
    match node:
        case ast.Name(name, ast.Load()) if name in parameters and len(parameters) > 1:
            yield Mutation(node, ast.Name(parameters[parameters.index(name) - 1]), parent or node)
    yield from (Mutation(node, new, node) for new in _variants(node))
    if isinstance(node, ast.expr | ast.stmt | ast.keyword) and not isinstance(node, ast.Slice | ast.Tuple):
        if not hasattr(node, "body"):  # this code, on one line, is enough to find a name or a number in it
            parent = node
        elif isinstance(node, ast.stmt):
            parent = None
    for child in ast.iter_child_nodes(node):
        yield from mutations(child, parameters, parent)


def _name(node: ast.AST | None) -> str:
    """`mean`, for `mean`, `np.mean` and `np.mean(x)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _literal(node: ast.AST) -> float | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = _literal(node.operand)
        return value and -value
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, int | float) else None


def _is_tolerance(node: ast.AST) -> bool:
    return 0 < abs(_literal(node) or 0) <= _TOLERANCE


def _values(value: float, parent: ast.AST | None) -> list[float]:
    if isinstance(value, bool):
        return [not value]
    if 0 < abs(value) <= _TOLERANCE or (value == -1 and _name(parent) == "reshape"):
        return []
    is_position = isinstance(parent, ast.Subscript) or getattr(parent, "arg", None) == "axis"
    if is_position and value in (-1, 0, 1):
        return [int(not value)]
    return [value + 1 if value == int(value) else value / 2]


def _changed(node: N, **fields: Any) -> N:
    new = copy(node)
    vars(new).update(fields)
    return new


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp) and (_is_tolerance(node.left) or _is_tolerance(node.right)):
        return
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp) and type(node.op) in _OPERATORS:
        yield _changed(node, op=_OPERATORS[type(node.op)]())
    match node:
        case ast.BinOp(left, ast.Add() | ast.Mult(), right):
            yield from (left, right)
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.Pow()):
            yield left
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert(), operand):
            yield operand
        case ast.Attribute(value, "T", ast.Load()):
            yield value
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                yield _changed(node, ops=[*ops[:index], _OPERATORS[type(op)](), *ops[index + 1 :]])
        case ast.Call(ast.Attribute(attr=name) as method) if name in _OPPOSITES:
            yield _changed(node, func=_changed(method, attr=_OPPOSITES[name]))
        case ast.Call(ast.Name("min" | "max" | "any" | "all" as name) as builtin):
            yield _changed(node, func=_changed(builtin, id=_OPPOSITES[name]))
        case ast.Call(args=[argument]) if _name(node) in _FORGOTTEN:
            yield argument
