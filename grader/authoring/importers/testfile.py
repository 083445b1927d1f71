"""Write old tests as the functions of a topic's test file."""

import ast
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from textwrap import indent

from grader.authoring.importers import credit
from grader.authoring.importers.assignment import Assignment, Case, OldTest
from grader.authoring.importers.history import History
from grader.authoring.importers.imports import Import
from grader.authoring.importers.obstacles import Obstacle
from grader.authoring.importers.translate import KERNEL, Translation, translate
from grader.loading.scanning.forms import walk
from grader.loading.slicing.outline import package

_MARGIN = "    "


@dataclass(frozen=True)
class NewTest:
    name: str
    title: str
    points: float
    hidden: bool
    body: str
    old: OldTest
    is_sample: bool = False  # the public part of a hidden test, which earns nothing
    last: str = ""  # an expression that ended a cell, and must prove not to be a score


@dataclass(frozen=True)
class Carried:
    """What takes one old test's place."""

    tests: tuple[NewTest, ...]
    imports: frozenset[Import]
    asked: frozenset[str]
    helpers: str = ""


def carry(
    assignment: Assignment, history: History, old: OldTest, name: str, numpy_1: bool = False
) -> Carried:
    """Raises Obstacle."""
    if old.obstacle:
        raise Obstacle(old.obstacle)
    parts = [(case, translate(assignment, history, old, case)) for case in old.cases]
    asked = frozenset(asked for _, part in parts for asked in part.asked)
    if asked.isdisjoint(history.defined):
        raise Obstacle("reads nothing that the student defines")
    imports = {found for _, part in parts for found in part.imports}
    if old.cases[0].output is not None:
        imports.add(Import(KERNEL, "console"))
    for found in imports:
        found.check(assignment.path.parent)

    title, hidden = _title(old), old.hidden or any(part.has_secrets for _, part in parts)
    has_result = old.is_cell and not old.cases[0].cell.source.rstrip().endswith(";")
    nodes = parts[0][1].setup + parts[0][1].body
    if has_result and (steps := credit.steps(nodes, old.points)):
        if parts[0][1].has_state and len(steps) > 1:
            raise Obstacle(credit.PARTIAL)
        return Carried(
            _ladder(old, name, title, hidden, steps), frozenset(imports), asked, _scorer(name, nodes)
        )
    ends_in_value = has_result and old.points and nodes and isinstance(nodes[-1], ast.Expr)
    last = _code(nodes[-1:]) if ends_in_value else ""
    tests = [NewTest(f"test_{name}", title, old.points, hidden, _body(parts, numpy_1), old, last=last)]
    if old.hidden and (sample := _sample(assignment, history, old)):
        imports |= {found for _, part in sample for found in part.imports}
        body = _body(sample, numpy_1)
        tests.insert(0, NewTest(f"test_{name}_public", f"{title} (public part)", 0, False, body, old, True))
    return Carried(tuple(tests), frozenset(imports), asked)


def _sample(assignment: Assignment, history: History, old: OldTest) -> list[tuple[Case, Translation]]:
    """The public cases, if running them a second time can neither change a score nor tell a secret."""
    try:
        parts = [(case, translate(assignment, history, old, case)) for case in old.public]
    except Obstacle:
        return []
    is_harmless = not any(part.has_state or part.has_secrets for _, part in parts)
    return parts if is_harmless and any(part.asked for _, part in parts) else []


def _scorer(name: str, nodes: Sequence[ast.stmt]) -> str:
    body = f"{_code(nodes[:-1])}\nreturn {_code(nodes[-1:])}".strip()
    return f"def score_{name}(student, reference):\n{indent(body, _MARGIN)}"


def _ladder(old: OldTest, name: str, title: str, hidden: bool, steps: list[float]) -> tuple[NewTest, ...]:
    """A test earns all of its points or none, so partial credit takes a test for each step."""
    return tuple(
        NewTest(
            f"test_{name}_step_{number}",
            f"{title} ({high:g} of {old.points:g})",
            high - low,
            hidden,
            f"assert round(score_{name}(student, reference), 6) >= {round(high, 6)!r}",
            old,
        )
        for number, (low, high) in enumerate(pairwise([0, *steps]), 1)
    )


def _title(old: OldTest) -> str:
    """The text that the public part opens with, or else the test's old name."""
    source = old.public[0].cell.source if old.public else ""
    opening = re.match(
        r"""\s*(?:def .*\n\s*)?(?:#+|\"{3}|'{3})\s*([^\W\d].*?)(?:\"{3}|'{3}|$)""", source, re.M
    )
    is_text = opening and len(opening[1].split()) > 1 and len(old.cases) == 1
    return opening[1].strip() if opening and is_text else old.name


def _code(nodes: Iterable[ast.stmt]) -> str:
    return "\n".join(ast.unparse(ast.fix_missing_locations(node)) for node in nodes)


def _body(parts: Sequence[tuple[Case, Translation]], numpy_1: bool) -> str:
    return "\n\n".join(
        "\n".join(filter(None, [_code(part.setup), _case(case, part.body, numpy_1)])) for case, part in parts
    )


def _case(case: Case, nodes: list[ast.stmt], numpy_1: bool) -> str:
    if case.output is None:
        for node in walk(nodes):
            if isinstance(node, ast.Assert) and case.advice and not node.msg:
                node.msg = ast.Constant(case.advice)
        return _code(nodes) or "pass"
    code, expected = _code(nodes) or "pass", case.output.rstrip("\n")
    if nodes and isinstance(last := nodes[-1], ast.Expr):
        code = _code([*nodes[:-1], ast.Expr(ast.Call(ast.Name("screen.echo"), [last.value], []))])
    advice = case.advice or (f"This should show: {expected}" if expected else "This should show nothing.")
    return (
        f"with console({'numpy_1=True' * numpy_1}) as screen:\n{indent(code, _MARGIN)}\n"
        f"assert screen.shows({expected!r}), {advice!r}"
    )


def _points(points: float) -> str:
    fraction = Fraction(points).limit_denominator(1000)
    if abs(points - round(points, 4)) > 1e-9 and abs(points - fraction) < 1e-9:
        return f"{fraction.numerator} / {fraction.denominator}"
    return f"{round(points, 9):.12g}"


def _function(test: NewTest, exercise: str, names: Sequence[str], on_trial: bool) -> str:
    body = test.body
    if on_trial and test.last:
        body = f"{body.removesuffix(test.last)}no_score({test.last})"
    uses = "" if list(names) == [exercise] else f", uses={list(names)!r}"
    fixtures = "student, reference" if re.search(r"\breference\b", body) else "student"
    title = test.title.replace("\\", "\\\\").replace('"', '\\"')
    return "\n".join(
        [
            f"@pytest.mark.exercise({exercise!r}, points={_points(test.points)}, mutates=True{uses})",
            *["@pytest.mark.hidden"] * test.hidden,
            f"def {test.name}({fixtures}):",
            indent(f'"""{title}"""\n{body}', _MARGIN),
        ]
    )


def write_tests(
    assignment: Assignment,
    exercises: Mapping[str, tuple[Sequence[str], Collection[Carried]]],
    on_trial: bool = False,
) -> str:
    """`exercises` holds each one's graded names and tests."""
    imports, functions = {Import("pytest"), *[Import(KERNEL, "no_score")] * on_trial}, []
    for exercise, (names, tests) in exercises.items():
        for carried in tests:
            imports |= carried.imports
            functions += [carried.helpers] * bool(carried.helpers)
            functions += [_function(test, exercise, names, on_trial) for test in carried.tests]
    groups: dict[int, list[str]] = {}
    for found in sorted(imports, key=lambda found: (bool(found.member), found)):
        home = package(found.module)
        groups.setdefault((home not in sys.stdlib_module_names) + (home == "grader"), []).append(str(found))
    heading = (
        f'"""Imported from {assignment.tool}.\n\n'
        "`mutates=True` lets an answer change its arguments, as it could before.\n"
        '"""'
    )
    opening = "\n\n".join([heading, *("\n".join(lines) for _, lines in sorted(groups.items()))])
    return "\n\n\n".join([opening, *functions]) + "\n"
