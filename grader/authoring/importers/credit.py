"""nbgrader's partial credit: a test cell that ends in a number earns that many points."""

import ast
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from grader.authoring.importers.obstacles import Obstacle
from grader.loading.scanning.forms import walk

PARTIAL = "ends in a number, which nbgrader takes for partial credit, and its steps cannot be listed"
MAX_STEPS = 20


def steps(nodes: Sequence[ast.stmt], points: float) -> list[float]:
    """The scores above zero that a cell may end with, where constants alone make up that number."""
    last = nodes[-1] if nodes else None
    if not isinstance(last, ast.Expr) or not points:
        return []
    amounts = list(_amounts(last.value, nodes, set()))
    known = [Fraction(amount).limit_denominator(1000) for amount in amounts if amount is not None]
    if not any(known):
        return []
    known.append(Fraction(points).limit_denominator(1000))
    denominator = math.lcm(*(amount.denominator for amount in known))
    step = Fraction(math.gcd(*(int(amount * denominator) for amount in known)), denominator)
    if None in amounts or known[-1] / step > MAX_STEPS:
        raise Obstacle(PARTIAL)
    return [float(step * count) for count in range(1, int(known[-1] / step) + 1)]


def _amounts(value: ast.expr, nodes: Sequence[ast.stmt], seen: set[str]) -> Iterator[float | None]:
    """The constants that are added up to give `value`, and None for anything else that goes into it."""
    match value:
        case ast.Constant(int(amount) | float(amount)) if not isinstance(amount, bool):
            yield amount
        case ast.IfExp(_, first, second) | ast.BinOp(first, ast.Add() | ast.Sub(), second):
            yield from _amounts(first, nodes, seen)
            yield from _amounts(second, nodes, seen)
        case ast.Name(name) | ast.Call(ast.Name(name)):
            if name not in seen:
                seen.add(name)
                sources = list(_sources(name, nodes))
                yield from (amount for source in sources for amount in _amounts(source, nodes, seen))
                yield from [None] * (not sources)
        case _:
            yield None


def _sources(name: str, nodes: Sequence[ast.stmt]) -> Iterator[ast.expr]:
    """What a variable is given, or what a function returns."""
    for node in walk(nodes):
        match node:
            case ast.Assign([ast.Name(target)], value) if target == name:
                yield value
            case ast.AugAssign(ast.Name(target), operator, value) if target == name:
                yield ast.BinOp(ast.Name(name), operator, value)
            case ast.FunctionDef(defined) if defined == name:
                yield from (r.value for r in ast.walk(node) if isinstance(r, ast.Return) and r.value)
