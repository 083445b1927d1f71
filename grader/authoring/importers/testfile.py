"""Write old tests as the functions of a topic's test file."""

import ast
import inspect
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from textwrap import indent

from grader.authoring.importers import helpers
from grader.authoring.importers.assignment import OldCase, OldTest, statements, unused
from grader.authoring.importers.needs import Needs
from grader.course.lesson import is_import
from grader.loading import magics
from grader.loading.names import walk

_MARGIN = "    "
_HELPERS = (helpers.doctest_passes, helpers.run_cell, helpers.shows, helpers.share)
_GIVES_NO_NUMBER = re.compile(r"(print|[\w.()]*assert\w*|ok_|eq_)\(|['\"]")
_TITLE = re.compile(r"""\s*(?:#+|\"{3}|'{3})\s*([^\W\d].*? .*?)\s*(?:\"{3}|'{3}|$)""", re.MULTILINE)


@dataclass(frozen=True)
class NewTest:
    name: str
    old: OldTest
    is_public_part: bool = False  # of a hidden test. It earns nothing.

    @property
    def cases(self) -> tuple[OldCase, ...]:
        return self.old.public if self.is_public_part else self.old.cases


def new_tests(tests: Iterable[OldTest]) -> Iterator[NewTest]:
    taken: set[str] = set()
    for old in tests:
        stem = re.sub(r"[^0-9A-Za-z]+", "_", old.name).strip("_").removeprefix("test_")
        name = unused(f"test_{stem}", taken)
        if old.hidden and not all(is_import(node) or _is_text(node) for node in old.visible):
            yield NewTest(unused(f"{name}_public", taken), old, is_public_part=True)
        yield NewTest(name, old)


def write_tests(tool: str, needs: Mapping[OldTest, Needs], inside: Collection[OldTest]) -> str:
    text = "\n\n\n".join(_function(test, needs[test.old], test.old in inside) for test in new_tests(needs))
    for helper in _HELPERS:
        if f"{helper.__name__}(" in text:
            text += f"\n\n\n{inspect.getsource(helper).rstrip()}"
    heading = f"Imported from {tool}. `mutates=True` lets an answer change its arguments, as it could there."
    imports = "import pytest" + "\n\nfrom grader import award" * ("award(share(" in text)
    return f'"""{heading}"""\n\n{imports}\n\n\n{text}\n'


def _function(test: NewTest, needs: Needs, is_inside: bool) -> str:
    old, points = test.old, 0 if test.is_public_part else test.old.points
    options = f"points={_number(points)}, mutates=True" + (f", uses={needs.answers}" if needs.answers else "")
    marks = [f"exercise({json.dumps(old.exercise, ensure_ascii=False)}, {options})"]
    marks += ["hidden" if old.hidden and not test.is_public_part else "public", *["inside"] * is_inside]

    opening = _TITLE.match(old.public[0].source) if len(old.public) == len(old.cases) == 1 else None
    title = (opening[1] if opening else old.name) + " (public part)" * test.is_public_part
    credit = points if old.is_cell else 0  # only nbgrader takes a cell's last value for a score
    cases = [
        _inside(case, needs, credit, old.is_cell) if is_inside else _outside(case, needs, credit)
        for case in test.cases
    ]
    body = "\n".join(['"""' + title.replace("\\", "\\\\").replace('"', '\\"') + '"""', *cases])
    decorators = "".join(f"@pytest.mark.{mark}\n" for mark in marks)
    return f"{decorators}def {test.name}(student):\n{indent(body, _MARGIN)}"


def _with_setup(case: OldCase, needs: Needs) -> str:
    """The case, after those imports, helpers and constants of earlier cells that it uses itself."""
    words, setup = set(re.findall(r"\w+", case.source)), list[str]()
    for statement in reversed(needs.copied):
        if statement.names.binds & words:
            setup.insert(0, statement.source)
            words |= statement.names.mentions
    code = re.sub(r'\A\s*"""[^"\n]*"""\s*\n', "", case.source)  # a docstring has become the title
    return "\n".join([*setup, code.strip("\n")]).rstrip()


def _inside(case: OldCase, needs: Needs, points: float, is_cell: bool) -> str:
    """The old code as it stands, in a string."""
    source = _with_setup(case, needs)
    code = magics.translate(source) if re.search(r"(?m)^\s*(\w+ *= *)?[%!]", source) else source
    prefix = "r" * ("\\" in code)
    if "'''" in code:
        prefix, code = "", code.replace("\\", "\\\\").replace("'''", "\\'\\'\\'")
    quoted = f"{prefix}'''\n{indent(code, _MARGIN)}\n'''"
    if case.output is not None:
        return f"assert doctest_passes(student, {quoted}, {case.output.rstrip()!r}), {_advice(case)!r}"
    call = f"run_cell(student, {quoted}{', keep_names=False' * (not is_cell)})"
    return f"award(share({call}, {_number(points)}))" if points and _may_give_number(source) else call


def _outside(case: OldCase, needs: Needs, points: float) -> str:
    """The old code, with `student.` before the notebook's names."""
    source = _asking_student(_with_setup(case, needs), needs.asked)
    if (last := _last_expression(source)) and not last.col_offset:
        before, value = source.split("\n")[: last.lineno - 1], ast.unparse(last.value)
        if case.output is not None:
            claim = f"shows(lambda: ({value}), {case.output.rstrip()!r})"
            return "\n".join([*before, ast.unparse(ast.parse(f"assert {claim}, {_advice(case)!r}"))])
        if points and _may_give_number(source):
            return "\n".join([*before, f"award(share({value}, {_number(points)}))"])
    return source


def _asking_student(source: str, asked: Collection[str]) -> str:
    """Keeps the author's comments and layout, unless they would not survive indenting."""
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


def _advice(case: OldCase) -> str:
    return case.advice or f"This should show {(case.output or '').strip() or 'nothing'}."


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _number(points: float) -> str:
    fraction = Fraction(points).limit_denominator(1000)
    if abs(points - round(points, 4)) > 1e-9 and abs(points - fraction) < 1e-9:
        return f"{fraction.numerator} / {fraction.denominator}"
    return f"{round(points, 9):.12g}"
