"""Small changes to one statement's expressions: the slips that students make, undone."""

import ast
import builtins
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import accumulate

from grader.repair.listing import tokens
from grader.repair.scope import Scope

IN_PLACE_OF = {  # the operators to try, by the node's class
    "Add": "- *", "Sub": "+ /", "Mult": "/ + @ **", "Div": "* - //", "MatMult": "*", "FloorDiv": "/ %",
    "Pow": "*", "BitXor": "**", "Mod": "//", "Lt": "<= > >=", "LtE": "< >= >", "Gt": ">= < <=",
    "GtE": "> <= <", "Eq": "!= <= >= in", "NotEq": "== > <", "In": "not_in", "NotIn": "in", "Is": "==",
}  # fmt: skip
CONFUSED = (  # functions and methods that are taken for each other
    "min max", "argmin argmax max min", "sum mean prod", "log log10 log2 exp", "zeros ones eye", "std var",
    "any all", "append extend", "remove pop", "list tuple set", "int float round", "dot outer multiply",
    "hstack vstack column_stack", "floor ceil", "sort reverse",
)  # fmt: skip
OPTIONS = {  # keyword arguments that are often forgotten, by the function's name
    r"\..*(sum|mean|max|min|norm|prod|delete)$": "axis=0|axis=1|keepdims=True|axis=1, keepdims=True",
    "zeros|array": "dtype=float",
    "sort": "reverse=True",
}
COPYING = {"sort": "sorted($)", "reverse": "$[::-1]"}  # for methods that work in place, and give None
# Steps that may be missing round a value, which `$` stands for: in any exercise, and in a numeric one.
ANY_VALUE = (
    "$ + 1|$ - 1|len($)|list($)|sorted($)|[$]|($,)|$[::-1]|$[0]|$[1]|$[-1]|$[:-1]|$[1:]|$.copy()|range($)"
    "|range(len($))"
)
NUMBERS = (
    "-$|$ ** 2|$ / 2|2 * $|1 - $|1 / $|abs($)|np.sqrt($)|np.log($)|np.exp($)|np.sum($)|$.T|$[:, None]"
    "|np.ravel($)|np.array($, float)|$ / np.sum($)|$ - np.max($)|$ + 1|$ - 1"
)
_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.ListComp)
_TIGHT = (ast.BinOp, ast.UnaryOp, ast.Attribute, ast.Subscript)  # these may bind tighter than a new part


def parse(line: str) -> tuple[ast.stmt, str] | None:
    """One line's statement, and the line without its indentation. A header gets an empty body."""
    text = line.lstrip()
    source = re.sub(r"^elif", "if  ", re.sub(r"^else", "if 1", text))
    try:
        return ast.parse(source + " pass" * source.endswith(":")).body[0], text
    except (SyntaxError, IndexError):
        return None


def variants(line: str, scope: Scope) -> dict[str, int]:
    """Each changed form of `line`, with its tier."""
    parsed = parse(line)
    if not parsed or isinstance(parsed[0], ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
        return {}
    statement, text = parsed
    data, found = text.encode(), dict[str, int]()
    starts = [0, *accumulate(len(row) + 1 for row in data.split(b"\n"))]  # a node's columns count bytes
    parents = {child: node for node in ast.walk(statement) for child in ast.iter_child_nodes(node)}
    for node in (each for each in (statement, *parents) if isinstance(each, ast.expr | ast.stmt)):
        parent = parents.get(node)
        before = data[: starts[node.lineno - 1] + node.col_offset].decode()
        after = data[starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0) :].decode()
        is_tight = isinstance(parent, _TIGHT) and node is not getattr(parent, "slice", None)
        is_tight &= not (before.endswith("(") and after.startswith(")"))
        for tier, new in _changes(node, parent, scope):
            new = f"({new})" if is_tight and not re.fullmatch(r"[\w.]+(\([^()]*\)|\[[^][]*\])?", new) else new
            whole = line[: len(line) - len(text)] + before + new + after
            found[whole] = min(tier, found.get(whole, tier))
    return found


@lru_cache(maxsize=256)
def _text(node: ast.AST) -> str:
    return ast.unparse(node)


def _operand(node: ast.AST) -> str:
    return _text(node) if isinstance(node, _ATOMS) else f"({_text(node)})"


def _changes(node: ast.AST, parent: ast.AST | None, scope: Scope) -> Iterator[tuple[int, str]]:
    is_called = getattr(parent, "func", None) is node
    if isinstance(node, ast.stmt):
        yield from ((0, text) for text in _statements(node))
    elif isinstance(node, ast.Name) and node.id in scope.undefined:
        yield from ((0, name) for name in meant_by(node.id, scope))
    elif is_called:
        yield from ((0, text) for text in confused_with(_text(node), scope))
    elif not isinstance(node, ast.Slice | ast.Starred):
        yield from ((0, text) for text in _expressions(node, scope))
        yield from _replacements(node, parent, scope)


def _statements(node: ast.stmt) -> Iterator[str]:
    match node:
        case ast.AugAssign(target, op, value):
            signs = ("", *_others(op))
            yield from (f"{_text(target)} {sign}= {_text(value)}" for sign in signs)
            yield f"{_text(target)} = {_text(ast.BinOp(target, op, value))}"  # leaves the caller's alone
            yield f"{_text(target)} += [{_text(value)}]"
        case ast.Assign([target], value):
            yield from (f"{_text(target)} {sign}= {_text(value)}" for sign in "+-*")
            yield f"{_text(target)} = 0"
            if isinstance(value, ast.Call) and _text(value).startswith(f"{_text(target)}."):
                yield _text(value)  # as in `xs = xs.append(x)`
        case ast.Expr(value):
            yield f"return {_text(value)}"
            if isinstance(value, ast.Call) and _text(value.func) == "print":
                yield f"return {', '.join(map(_text, value.args))}"
            if isinstance(value, ast.Compare):
                yield _text(value).replace("==", "=", 1)
            for name in [each for each in ast.walk(value) if isinstance(each, ast.Name)][:3]:
                yield f"{name.id} = {_text(value)}"
        case ast.Return(ast.Call(ast.Attribute(ast.Name(name), _))):
            yield f"{_text(node).removeprefix('return ')}; return {name}"  # as in `return xs.sort()`
        case ast.Break() | ast.Continue() | ast.Return():
            yield from ("break", "continue")


def _others(op: ast.AST) -> list[str]:
    return [sign.replace("_", " ") for sign in IN_PLACE_OF.get(type(op).__name__, "").split()]


def meant_by(undefined: str, scope: Scope) -> list[str]:
    """What a name that does not exist may stand for."""
    known = [*scope.variables, *" ".join(CONFUSED).split(), "len", "range", "True", "False"]
    other = f"np.{undefined}" if scope.numeric else repr(undefined)
    return [*get_close_matches(undefined, known), *scope.variables, other]


def confused_with(function: str, scope: Scope) -> list[str]:
    """The functions that may be meant where `function` is called."""
    owner, _dot, name = function.rpartition(".")
    others = [other for group in map(str.split, CONFUSED) if name in group for other in group]
    if owner:
        return [f"{owner}.{other}" for other in others] + [f"np.{name}"] * (owner == "math")
    in_numpy = [f"np.{other}" for other in others if scope.numeric]
    return [other for other in others if hasattr(builtins, other)] + in_numpy


def _expressions(node: ast.AST, scope: Scope) -> Iterator[str]:
    match node:
        case ast.Constant(bool(value)):
            yield str(not value)
        case ast.Constant(int(value) | float(value)):
            yield from map(str, (value + 1, value - 1, 0, *scope.terms.constants))
            if scope.numeric and not value:  # where a search for the least or the greatest starts
                yield from ("np.inf", "-np.inf")
        case ast.Constant(None) | ast.List([]) | ast.Tuple([]):
            yield from ("[]", "()", "0")
        case ast.Compare(left, [op], [right]):
            yield from (f"{_text(left)} {sign} {_text(right)}" for sign in _others(op))
            yield f"len({_text(left)}) {'>' if isinstance(op, ast.NotEq) else '=='} 0"
        case ast.Compare():
            for found in re.finditer("[<>]=?", text := _text(node)):
                yield text[: found.start() + 1] + "=" * (len(found[0]) == 1) + text[found.end() :]
        case ast.BoolOp(op, values):
            yield (" or " if isinstance(op, ast.And) else " and ").join(map(_operand, values))
            yield from map(_text, values)
        case ast.UnaryOp(_, operand):
            yield from (_text(operand), "0")
        case ast.BinOp(left, op, right):
            yield from map(_text, (left, right, ast.BinOp(right, op, left)))
            yield from (f"{_operand(left)} {sign} {_operand(right)}" for sign in _others(op))
            if isinstance(op, ast.Pow):
                yield f"abs({_text(left)})"
            if isinstance(left, ast.BinOp):  # brackets that are missing, or in the wrong place
                yield _text(ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right)))
            if isinstance(right, ast.BinOp):
                yield _text(ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right))
            if isinstance(left, ast.Call) and len(left.args) == 1:
                yield _text(ast.Call(left.func, [ast.BinOp(left.args[0], op, right)], left.keywords))
        case ast.Call():
            yield from map(_text, _calls(node, scope))
        case ast.Subscript(value, index):
            yield from (_text(value), f"{_operand(value)}({_text(index)})")
            if isinstance(index, ast.Tuple):
                yield _text(ast.Subscript(value, ast.Tuple(index.elts[::-1])))
            elif isinstance(value, ast.Subscript):
                yield _text(ast.Subscript(ast.Subscript(value.value, index), value.slice))
            elif scope.numeric:
                yield f"{_operand(value)}[:, {_text(index)}]"
        case ast.Attribute(value):
            yield from (_text(value), f"{_text(node)}()")
        case ast.Tuple(parts) | ast.List(parts):
            yield _text(type(node)(parts[::-1]))


def _calls(call: ast.Call, scope: Scope) -> Iterator[ast.AST]:
    function, args, keywords = call.func, call.args, call.keywords
    yield from args[:1]
    if isinstance(function, ast.Attribute) and _text(function.value) not in ("np", "math"):
        yield function.value
        if function.attr in COPYING:
            yield ast.Name(COPYING[function.attr].replace("$", _operand(function.value)))
    for at in range(len(args)):
        yield ast.Call(function, args[:at] + args[at + 1 :], keywords)
        yield ast.Call(function, [*args[:at], *args[at : at + 2][::-1], *args[at + 2 :]], keywords)
    for keyword in keywords:
        yield ast.Call(function, args, [each for each in keywords if each is not keyword])
    if len(args) == 1 and isinstance(function, ast.Name) and function.id in scope.variables:
        yield ast.Subscript(function, args[0])
    if len(args) == 1 and _text(function) in ("abs", "np.abs"):
        yield ast.BinOp(args[0], ast.Pow(), ast.Constant(2))
    if _text(function) == "range":  # the loop runs over the wrong part, or the wrong list
        yield from (ast.Name(name) for name in scope.parameters if name not in scope.numbers)
        for size in (ast.Name(f"len({name})") for name in scope.parameters if name not in scope.numbers):
            yield from (ast.Call(function, [size], []), ast.Call(function, [*args[:1], size], []))
    for pattern, options in OPTIONS.items():
        for option in options.split("|") if re.search(pattern, _text(function)) else ():
            yield ast.Call(function, [*args, ast.Name(option)], keywords)


def _replacements(node: ast.AST, parent: ast.AST | None, scope: Scope) -> Iterator[tuple[int, str]]:
    """Another variable or term in the node's place, or a step that is missing round it."""
    if isinstance(node, ast.Name) and node.id not in scope.variables:
        return
    text, caller = _text(node), _text(getattr(parent, "func", node))
    is_returned = isinstance(parent, ast.Return)
    is_header = isinstance(parent, ast.For | ast.If | ast.While)
    is_whole = isinstance(parent, ast.stmt) and not (is_header and scope.numeric)  # a statement's whole value
    is_whole |= caller.endswith(".append")
    is_size = bool(re.fullmatch(r"len\(\w+\)|\w+\.shape\[\d\]", text))
    variables = [v for v in scope.variables if is_returned or not scope.numeric or v not in scope.filled]
    sizes = [f"len({name})" for name in scope.parameters]
    if isinstance(node, ast.Name | ast.Constant | ast.List | ast.Tuple) or is_size or is_whole:
        others = [*variables, *sizes * (is_size or is_returned)]
        yield from ((0 if other in scope.unused else 1, other) for other in others)
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return
    own = tokens(text)
    for term in scope.terms.formulas:
        if not isinstance(node, ast.Constant) and set(own) < set(tokens(term)):
            yield (0 if len(tokens(term)) <= len(own) + 3 else 1), term
        elif isinstance(parent, ast.BinOp) and len(own) < 8:
            yield 2, term
    if isinstance(node, ast.Constant) or (is_header and not is_whole):
        return
    is_bound = is_size or isinstance(parent, ast.Slice) or caller == "range"
    if is_bound and not isinstance(node, ast.UnaryOp):
        yield from ((0, f"{text} {sign} 1") for sign in "+-")
    forms = (NUMBERS if scope.numeric else ANY_VALUE).split("|")
    if is_whole and scope.numeric:
        factors = [*variables, *sizes, *(f"({term})" for term in scope.terms.formulas)]
        forms += [f"$ {sign} {other}" for sign in "/*" for other in factors]
        forms += scope.terms.steps
    forms += [f"{name}[$]" for name in scope.parameters] * is_whole  # a position in place of its item
    for form in forms:
        is_unlikely = not is_whole or not (scope.numeric or is_returned)
        tier = 2 if is_unlikely else 1 if scope.unused.isdisjoint(tokens(form)) else 0
        yield tier, form.replace("($)", f"({text})").replace("$", _operand(node))
