"""Make a set of modules small: without what only a reader needs or nothing uses, and with short names.

Functions are renamed, so code that goes through this must not rely on a function's `__name__`.
"""

import ast
import builtins
import keyword
import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial
from itertools import product
from string import ascii_letters, ascii_lowercase, ascii_uppercase
from symtable import symtable
from typing import Any

# These read code only as `ast.unparse` writes it: each statement on one line, and `name=` for a keyword.
STRING = r"""(?:'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*")"""
_VARIABLE = re.compile(rf"b?{STRING}|(?<![\w.])([A-Za-z_]\w*)\b(?!=)")
_FUNCTION = re.compile(r"(?m)^( *)(?:async )?def .*\n(?:\1 .*\n)*")
_DEFINITION = re.compile(r"(?m)^(?:@.*\n)*(?:def |class |(?=\w+ =|\w+: ))(\w+).*\n(?: .*\n)*")
_IMPORT = re.compile(r"(?m)^(from \S+ import )(.*)\n")
_RESERVED = {*keyword.kwlist, *keyword.softkwlist, *vars(builtins)}


class _Portable(ast.NodeTransformer):
    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """As a call of `format`: from Python 3.12, `unparse` writes f-strings that 3.11 cannot read."""
        values: list[ast.expr] = []

        def template(part: Any) -> str:
            if isinstance(part, ast.FormattedValue):
                values.append(self.visit(part.value))
                conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
                return "{" + conversion + (f":{template(part.format_spec)}" if part.format_spec else "") + "}"
            if isinstance(part, ast.JoinedStr):
                return "".join(map(template, part.values))
            return str(part.value).replace("{", "{{").replace("}", "}}")

        return ast.Call(ast.Attribute(ast.Constant(template(node)), "format"), values, [])


class _Bare(_Portable):
    """Takes out docstrings, annotations and the imports for type checkers."""

    def visit(self, node: Any) -> Any:
        match node:
            case ast.Name() | ast.Constant():
                return node
            case ast.arg():
                return ast.arg(node.arg)
            case ast.If(ast.Name("TYPE_CHECKING")):
                return None
            case ast.AnnAssign() if not re.match("ClassVar|InitVar|KW_ONLY", ast.unparse(node.annotation)):
                node.annotation = ast.Name("int")
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                vars(node).update(returns=None)
                node.body = node.body[ast.get_docstring(node, clean=False) is not None :] or [ast.Pass()]
        return super().visit(node)


def without_comments(source: str) -> str:
    return ast.unparse(_Portable().visit(ast.parse(source)))


def minified(sources: Mapping[str, str], kept: Collection[str]) -> dict[str, str]:
    """`kept` are the names that code outside these modules looks up."""
    bare = (ast.unparse(_Bare().visit(ast.parse(source))) for source in sources.values())
    modules = _without_unused([re.sub("\n+", "\n", code + "\n") for code in bare], kept)
    everything = "".join(modules)
    keywords = set(re.findall(r"(\w+)=", everything))
    spelt_out = re.findall(r"(?:\.|'|class |  def |^import | as )(\w+)", everything, re.MULTILINE)
    foreign = re.findall(r"\w+", " ".join(re.findall(r"from (?!grader)\S+ import (.*)", everything)))
    fixed = {*kept, *keywords, *spelt_out, *foreign, *_RESERVED, *".".join(sources).split(".")}
    defined = [
        name
        for name in dict.fromkeys(_DEFINITION.findall(everything))
        if name not in fixed and name[:2] != "__"
    ]
    short = dict(zip(defined, map("".join, product(ascii_uppercase, ascii_lowercase)), strict=False))
    for position, code in enumerate(modules):
        top = set(symtable(code, "", "exec").get_identifiers())
        modules[position] = _renamed(_FUNCTION.sub(partial(_with_short_locals, top, keywords), code), short)
    return dict(zip(sources, modules, strict=True))


def _without_unused(modules: list[str], kept: Collection[str]) -> list[str]:
    """Drop each import, and each top-level definition, whose name stands nowhere else; then look again.

    A definition with a decorator stays, since that may have registered it somewhere.
    """

    def imports(found: re.Match[str], words: Counter[str]) -> str:
        used = [name for name in found[2].split(", ") if words[name.split()[-1]] > 1]
        return f"{found[1]}{', '.join(used)}\n" if used else ""

    def definition(found: re.Match[str]) -> str:
        return found[0] if everywhere[found[1]] > 1 or found[0][0] == "@" or found[1].startswith("__") else ""

    words = [Counter(re.findall(r"\w+", code)) for code in modules]
    everywhere = sum(words, Counter([*kept, *_RESERVED]))
    smaller = [
        _DEFINITION.sub(definition, _IMPORT.sub(partial(imports, words=own), code))
        for code, own in zip(modules, words, strict=True)
    ]
    return modules if smaller == modules else _without_unused(smaller, kept)


def _with_short_locals(top: set[str], keywords: set[str], function: re.Match[str]) -> str:
    """With its variables called a, b, c… `top` are the module's own names."""
    code = function[0]
    heads = " ".join(re.findall(r"(?:def|lambda) .*", code))
    named = " ".join(re.findall(r"(?:def|class) \w+|(?:from \S+ )?import .*", code))
    fixed = top | _RESERVED | {*re.findall(r"\w+", named), *keywords.intersection(re.findall(r"\w+", heads))}
    own = [name for name in dict.fromkeys(_VARIABLE.findall(code)) if name and name not in fixed]
    letters = (letter for letter in ascii_letters if letter not in fixed)
    return _renamed(code, dict(zip(own, letters, strict=False)))


def _renamed(code: str, names: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda found: names.get(found[1], found[0]), code)
