"""Write old tests as the functions of a topic's test file."""

import ast
import inspect
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from textwrap import indent
from typing import NamedTuple

from grader.authoring.importers import helpers
from grader.authoring.importers.assignment import OldCase, OldTest, statements, unused
from grader.authoring.importers.needs import Needs
from grader.course.lesson import is_import
from grader.loading import magics
from grader.loading.names import walk

_MARGIN = "    "
_HELPERS = (helpers.run_cell, helpers.shows, helpers.share)
_GIVES_NO_NUMBER = re.compile(r"(print|[\w.()]*assert\w*|ok_|eq_)\(|['\"]")
_TITLE = re.compile(r"""\s*(?:#+|\"{3}|'{3})\s*([^\W\d].*? .*?)\s*(?:\"{3}|'{3}|$)""", re.MULTILINE)


class NewTest(NamedTuple):
    name: str
    old: OldTest
    cases: tuple[OldCase, ...]
    points: float
    is_public_part: bool = False  # of a hidden test


def new_tests(tests: Iterable[OldTest]) -> Iterator[NewTest]:
    taken: set[str] = set()
    for old in tests:
        stem = re.sub(r"[^0-9A-Za-z]+", "_", old.name).strip("_").removeprefix("test_")
        name = unused(f"test_{stem}", taken)
        if old.hidden and not all(is_import(node) or _is_text(node) for node in old.visible):
            yield NewTest(unused(f"{name}_public", taken), old, old.public, 0, is_public_part=True)
        yield NewTest(name, old, old.cases, old.points)


def write_tests(tool: str, needs: Mapping[OldTest, Needs], inside: Collection[OldTest]) -> str:
    text = "\n\n\n".join(_function(test, needs[test.old], test.old in inside) for test in new_tests(needs))
    for helper in _HELPERS:
        if f"{helper.__name__}(" in text:
            text += f"\n\n\n{inspect.getsource(helper).rstrip()}"
    heading = f"Imported from {tool}. `mutates=True` lets an answer change its arguments, as it could there."
    imports = "import pytest" + "\n\nfrom grader import award" * ("award(share(" in text)
    return f'"""{heading}"""\n\n{imports}\n\n\n{text}\n'


def _function(test: NewTest, needs: Needs, is_inside: bool) -> str:
    old, uses = test.old, f", uses={needs.answers}" if needs.answers else ""
    options = f"points={_number(test.points)}, mutates=True{uses}"
    marks = [f"exercise({json.dumps(old.exercise, ensure_ascii=False)}, {options})"]
    marks += ["hidden" if old.hidden and not test.is_public_part else "public", *["inside"] * is_inside]

    opening = _TITLE.match(old.public[0].source) if len(old.public) == len(old.cases) == 1 else None
    title = (opening[1] if opening else old.name) + " (public part)" * test.is_public_part
    cases = [_case(case, test, needs, is_inside) for case in test.cases]
    body = "\n".join(['"""' + title.replace("\\", "\\\\").replace('"', '\\"') + '"""', *cases])
    decorators = "".join(f"@pytest.mark.{mark}\n" for mark in marks)
    return f"{decorators}def {test.name}(student):\n{indent(body, _MARGIN)}"


def _case(case: OldCase, test: NewTest, needs: Needs, is_inside: bool) -> str:
    """The old code. If its last value is compared with a saved output, or is a score, that is written out."""
    source, before = _with_setup(case, needs), []
    if is_inside:
        code = value = _run_as_cell(source, keep_names=test.old.is_cell)
    else:
        code = _asking_student(source, needs.asked)
        if not (last := _last_expression(code)) or last.col_offset:
            return code
        before, value = code.split("\n")[: last.lineno - 1], ast.unparse(last.value)
    if case.output is not None:
        advice = case.advice or f"This should show {case.output.strip() or 'nothing'}."
        return "\n".join([*before, f"assert shows(lambda: {value}, {case.output.rstrip()!r}), {advice!r}"])
    if test.old.is_cell and test.points and _may_give_number(source):  # only nbgrader takes it for a score
        return "\n".join([*before, f"award(share({value}, {_number(test.points)}))"])
    return code


def _with_setup(case: OldCase, needs: Needs) -> str:
    """The case, after those imports, helpers and constants of earlier cells that it uses itself."""
    words, setup = set(re.findall(r"\w+", case.source)), list[str]()
    for statement in reversed(needs.copied):
        if statement.names.binds & words:
            setup.insert(0, statement.source)
            words |= statement.names.mentions
    code = re.sub(r'\A\s*"""[^"\n]*"""\s*\n', "", case.source)  # a docstring has become the title
    return "\n".join([*setup, code.strip("\n")]).rstrip()


def _run_as_cell(source: str, keep_names: bool) -> str:
    """A call that runs the old code as it stands, from a string."""
    code = magics.translate(source) if re.search(r"(?m)^\s*(\w+ *= *)?[%!]", source) else source
    prefix = "r" * ("\\" in code)
    if "'''" in code:
        prefix, code = "", code.replace("\\", "\\\\").replace("'''", "\\'\\'\\'")
    quoted = f"{prefix}'''\n{indent(code, _MARGIN)}\n'''"
    return f"run_cell(student, {quoted}{'' if keep_names else ', keep_names=False'})"


def _asking_student(source: str, asked: Collection[str]) -> str:
    """With `student.` before the notebook's names. Comments and layout stay, if they survive indenting."""
    tree, lines = ast.parse(source), [line.encode() for line in source.split("\n")]
    names = [node for node in walk([tree]) if isinstance(node, ast.Name) and node.id in asked]
    for name in sorted(names, key=lambda name: name.col_offset, reverse=True):
        line = lines[name.lineno - 1]
        lines[name.lineno - 1] = line[: name.col_offset] + b"student." + line[name.col_offset :]
        name.id = f"student.{name.id}"
    edited = b"\n".join(lines).decode(errors="replace")
    as_block = statements(f"if True:\n{indent(edited, _MARGIN)}")
    is_same = [*map(ast.unparse, as_block)] == [ast.unparse(ast.If(ast.Constant(True), tree.body, []))]
    return edited if is_same else ast.unparse(tree)


def _last_expression(source: str) -> ast.Expr | None:
    return next((node for node in statements(source)[-1:] if isinstance(node, ast.Expr)), None)


def _may_give_number(source: str) -> bool:
    last = _last_expression(source)
    return last is not None and not (source.endswith(";") or _GIVES_NO_NUMBER.match(ast.unparse(last)))


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _number(points: float) -> str:
    fraction = Fraction(points).limit_denominator(1000)
    if abs(points - round(points, 4)) > 1e-9 and abs(points - fraction) < 1e-9:
        return f"{fraction.numerator} / {fraction.denominator}"
    return f"{round(points, 9):.12g}"
