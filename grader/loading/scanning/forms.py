"""Recognise statements by their form alone: plain definitions, constants and untouched stubs."""

import ast
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from grader.loading.scanning import vocabulary

Function = ast.FunctionDef | ast.AsyncFunctionDef

DATA, ANYTHING = "<data>", "<anything>"


class Form(Enum):
    IMPORT = auto()
    DEFINITION = auto()  # a def, class or lambda that runs nothing now and holds nothing mutable
    CONSTANT = auto()  # an immutable value, provided that the names it reads are immutable
    OTHER = auto()


def form_of(node: ast.stmt) -> Form:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return Form.IMPORT
    if _is_plain_definition(node):
        return Form.DEFINITION
    return Form.CONSTANT if _is_immutable(_assigned(node)) else Form.OTHER


def is_quick(node: ast.stmt) -> bool:
    """Whether a definition or an assignment takes no time. `9 ** 9 ** 9` is a constant, but takes long."""
    if isinstance(node, ast.ClassDef):
        return not node.bases and all(_does_nothing(part) or is_quick(part) for part in node.body)
    function = node if isinstance(node, Function) else _assigned(node)
    if isinstance(function, Function | ast.Lambda):
        return all(isinstance(value, ast.Name) or _is_literal(value) for value in _defaults(function))
    return _is_literal(function)


def is_sure(node: ast.stmt) -> bool:
    """Whether it is an assignment that cannot fail, so that no earlier value can show through."""
    match value := _assigned(node):
        case ast.Call(ast.Attribute(_, name), arguments, []) if name in vocabulary.SURE_CONSTRUCTORS:
            return all(map(_is_literal, arguments))
    return _is_literal(value)


def is_blank(node: ast.stmt) -> bool:
    """Whether it leaves an exercise as a stub has it."""
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, Function)]
        if methods:
            return all(map(is_blank, methods))
        return not node.bases and _is_empty(node.body)
    if isinstance(node, Function):
        return _is_empty(node.body)
    value = _assigned(node)
    if isinstance(value, ast.Tuple):
        return bool(value.elts) and all(map(_is_placeholder, value.elts))
    return _is_placeholder(value.body if isinstance(value, ast.Lambda) else value)


def origin(value: ast.expr, target: ast.expr) -> str:
    """What an assignment binds: DATA, the result of the function with this name, or ANYTHING."""
    match value:
        case ast.Call(ast.Name(name)):
            return name
        case ast.Call(ast.Attribute(_, name)) if name in vocabulary.FRESH_METHODS:
            return DATA
        case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.Constant() | ast.List() | ast.ListComp():
            return DATA if isinstance(target, ast.Name) else ANYTHING
    return ANYTHING


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (part for node in nodes for part in ast.walk(node))


def span(node: ast.stmt) -> tuple[int, int]:
    """A statement's first and last line, decorators included."""
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return first, node.end_lineno or node.lineno


def last_name(node: ast.expr) -> str:
    """`solve` for `np.linalg.solve` and for `solve(a, b)`."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""


def parameters(function: Function | ast.Lambda) -> list[ast.arg]:
    spec = function.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs, *filter(None, [spec.vararg, spec.kwarg])]


def _is_empty(body: list[ast.stmt]) -> bool:
    for index, statement in enumerate(body):
        match statement:
            case ast.Raise(ast.expr() as error) if last_name(error) == "NotImplementedError":
                before = walk(body[:index])
                return not any(isinstance(part, ast.Return | ast.Yield | ast.YieldFrom) for part in before)
            case ast.Return(value):
                return all(map(_does_nothing, body[:index])) and (value is None or _is_placeholder(value))
    return all(map(_does_nothing, body))


def _does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _is_placeholder(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and (node.value is None or node.value is ...)


def _assigned(node: ast.stmt) -> ast.expr | None:
    """The value of an assignment to plain names."""
    match node:
        case ast.Assign(targets, value) if all(isinstance(target, ast.Name) for target in targets):
            return value
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values) as value) if len(names) == len(values):
            return value if all(isinstance(name, ast.Name) for name in names) else None
        case ast.AnnAssign(ast.Name(), _, annotated):
            return annotated
    return None


def _defaults(function: Function | ast.Lambda) -> list[ast.expr]:
    return [*function.args.defaults, *filter(None, function.args.kw_defaults)]


def _is_plain_definition(node: ast.stmt) -> bool:
    if not isinstance(node, Function | ast.ClassDef):
        value = _assigned(node)
        return isinstance(value, ast.Lambda) and all(map(_is_immutable, _defaults(value)))
    if any(last_name(decorator) not in vocabulary.PLAIN_DECORATORS for decorator in node.decorator_list):
        return False
    if isinstance(node, Function):
        return node.name != "__init_subclass__" and all(map(_is_immutable, _defaults(node)))
    return not node.keywords and all(map(_is_plain_member, node.body))


def _is_plain_member(node: ast.stmt) -> bool:
    if isinstance(node, ast.AnnAssign) and (node.value is None or last_name(node.value) == "field"):
        return True
    return _does_nothing(node) or _is_plain_definition(node) or _is_immutable(_assigned(node))


def _is_immutable(node: ast.expr | None) -> bool:
    return all(map(_is_immutable, node.elts)) if isinstance(node, ast.Tuple) else _is_scalar(node)


def _is_scalar(node: ast.expr | None) -> bool:
    match node:
        case ast.Constant() | ast.Name():
            return True
        case ast.UnaryOp(_, operand):
            return _is_scalar(operand)
        case ast.BinOp(left, _, right):
            return _is_scalar(left) and _is_scalar(right)
        case ast.Attribute(value, name):
            return name in vocabulary.SCALAR_ATTRIBUTES and _is_scalar(value)
        case ast.Call(function, arguments, []):
            return last_name(function) in vocabulary.SCALAR_FUNCTIONS and all(map(_is_scalar, arguments))
    return False


def _is_literal(node: ast.expr | None) -> bool:
    match node:
        case ast.Constant():
            return True
        case ast.Tuple(parts) | ast.List(parts):
            return all(map(_is_literal, parts))
        case ast.Dict(keys, values):
            return all(isinstance(key, ast.Constant) for key in keys) and all(map(_is_literal, values))
    return _is_arithmetic(node)


def _is_arithmetic(node: ast.expr | None) -> bool:
    match node:
        case ast.Constant(int() | float()):
            return True
        case ast.UnaryOp(ast.USub(), operand):
            return _is_arithmetic(operand)
        case ast.BinOp(left, ast.Div(), ast.Constant(int() | float() as divisor)):
            return divisor != 0 and _is_arithmetic(left)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
            return _is_arithmetic(left) and _is_arithmetic(right)
    return False
