"""Bounds on the code that we parse and compile, since that happens in the judge's own process.

Python's compiler takes quadratic or exponential time and memory on a few shapes of input. Real code is far
from all of them.
"""

import ast
import re
from collections.abc import Sequence
from itertools import islice

from grader.errors import Unreadable
from grader.i18n import _
from grader.loading.names import walk

MAX_TOKENS = 300_000
MAX_STATEMENTS = 10_000
MAX_BRACES = 10_000  # beside an f-string; Python 3.11 copies the rest of the string for each field
MAX_FINALLY_GROWTH = 10  # a `finally` block is compiled once for each way out of its `try`
MAX_NODES = 50_000  # in one statement
MAX_COSTLY_NODES = 1000  # the compiler compares each of these with all the others
_COSTLY = (ast.keyword, ast.pattern, ast.Lambda, ast.FunctionDef, ast.ClassDef, ast.comprehension)
_VARIABLE = (ast.Name, ast.Call, ast.Attribute)


def check_tokens(texts: Sequence[str]) -> None:
    if sum(map(len, texts)) > MAX_TOKENS:
        tokens = re.finditer(r"\w+|[^\w \t]", "\n".join(texts))
        if next(islice(tokens, MAX_TOKENS, None), None):
            message = _("The code has more than {limit} words and signs, which is the limit.")
            raise Unreadable(message.format(limit=MAX_TOKENS))


def parse(code: str) -> ast.Module:
    if code.count("{") > MAX_BRACES and re.search(r"""(?i)\b(?:fr?|rf)['"]""", code):
        raise SyntaxError("this one statement is too large; split it up")
    return ast.parse(code)


def check_statements(count: int) -> None:
    if count > MAX_STATEMENTS:
        message = _("The code has more than {limit} top-level statements, which is the limit.")
        raise Unreadable(message.format(limit=MAX_STATEMENTS))


def make_safe_to_compile(statement: ast.stmt) -> None:
    """Raises SyntaxError for what would be too costly."""
    nodes = list(walk([statement]))
    if len(nodes) > MAX_NODES or (len(nodes) > MAX_COSTLY_NODES < sum(map(_is_costly, nodes))):
        raise SyntaxError("this one statement is too large; split it up")
    for node in nodes:
        if type(node) is ast.BinOp:
            _defer_folding(node)
    has_try = not {ast.Try, ast.TryStar}.isdisjoint(map(type, nodes))
    if has_try and _compiled_size(statement)[0] > 2 * MAX_FINALLY_GROWTH * len(nodes):
        raise SyntaxError("too many ways through 'finally' blocks")


def _is_costly(node: ast.AST) -> bool:
    """Large and complex numbers can be chosen to collide in the compiler's table of constants."""
    value = node.value if isinstance(node, ast.Constant) else None
    return (
        isinstance(node, _COSTLY) or isinstance(value, complex) or (isinstance(value, int) and value >= 2**60)
    )


def _compiled_size(node: ast.AST) -> tuple[int, int]:
    """How many nodes the compiler will emit, and how many of them jump out of a block."""
    parts = [_compiled_size(child) for child in ast.iter_child_nodes(node)]
    size = 1 + sum(size for size, _jumps in parts)
    jumps = isinstance(node, ast.Return | ast.Break | ast.Continue) + sum(jumps for _size, jumps in parts)
    if final := len(getattr(node, "finalbody", ())):
        size += (1 + jumps) * sum(size for size, _jumps in parts[-final:])
    return size, jumps


def _defer_folding(operation: ast.BinOp) -> None:
    """Stop the compiler from working out `"text" * 4000`, which multiplies the memory that code takes."""
    left, right = operation.left, operation.right
    if isinstance(left, _VARIABLE) or isinstance(right, _VARIABLE):
        return
    adds_number = isinstance(right, ast.Constant) and not isinstance(right.value, str | bytes)
    if isinstance(operation.op, ast.Mult) or (isinstance(operation.op, ast.Add) and not adds_number):
        always = ast.copy_location(ast.Constant(True), left)
        operation.left = ast.copy_location(ast.IfExp(always, left, always), left)
