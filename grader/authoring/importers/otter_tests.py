"""The test cells of one Otter question, and how its points are shared among them."""

import ast
import re
from collections.abc import Mapping, Sequence
from textwrap import dedent
from typing import Any

from grader.authoring.importers.assignment import OldCase, OldTest, statements
from grader.authoring.importers.cell import OldCell, checked_points, read_yaml
from grader.errors import TopicError

_CONFIG = re.compile(
    r"[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)^[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*\n?",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_HIDDEN = re.compile(r"\s*#[^\n]*\bhidden\b[^\n]*\n?", re.IGNORECASE)
_VISIBLE = re.compile(r"\s*#+\s*test[\s#]*\n", re.IGNORECASE)


def share(total: float | None, own: Sequence[float | None]) -> list[float]:
    """Each case's points. Those without any of their own share what is left of the question's."""
    priced = sum(filter(None, own))
    left = total - priced if total is not None else 0 if priced else 1
    if left < -1e-9:
        raise ValueError(f"its tests are worth {priced:g} points, more than the question's {total:g}")
    return [max(left, 0) / own.count(None) if points is None else points for points in own]


def read_tests(
    place: str, question: Mapping[str, Any], cells: Sequence[OldCell], are_doctests: bool
) -> list[OldTest]:
    """`question` holds the settings that are written at `place`."""
    name, cases, hidden, own = str(question["name"]), [], [], []
    for cell in cells:
        config, comment = _CONFIG.match(cell.source), _HIDDEN.match(cell.source)
        settings = read_yaml(cell.place, config[1]) if config else {}
        header = config or comment or _VISIBLE.match(cell.source)
        code = cell.source[header.end() if header else 0 :].strip("\n")
        output, advice = cell.output, str(settings.get("failure_message") or "")
        is_function = not are_doctests or (not output and _defines_and_calls(code))
        cases.append(OldCase(_body(code), None, advice) if is_function else OldCase(code, output, advice))
        hidden.append(bool(settings.get("hidden", comment)))
        own.append(settings.get("points"))
    if not cases:
        return []
    points = _points(place, question.get("points"), own)
    if question.get("all_or_nothing"):
        public = tuple(case for case, is_hidden in zip(cases, hidden, strict=True) if not is_hidden)
        return [OldTest(name, name, sum(points), tuple(cases), public)]
    return [
        OldTest(f"{name}-{number}", name, worth, (case,), () if is_hidden else (case,))
        for number, (case, worth, is_hidden) in enumerate(zip(cases, points, hidden, strict=True), 1)
    ]


def _defines_and_calls(source: str) -> bool:
    """As `def test(f): …` and `test(f)` do. Authors write that even where Otter runs it as a doctest."""
    match statements(source):
        case [ast.FunctionDef(name, parameters), ast.Expr(call)]:
            return ast.unparse(call) == f"{name}({ast.unparse(parameters)})"
    return False


def _body(source: str) -> str:
    """Code that does what Otter does with a test function: call it with the student's names."""
    function = next(iter(statements(source)), None)
    if not isinstance(function, ast.FunctionDef):
        return source
    names, lines = [argument.arg for argument in function.args.args], source.split("\n")
    body = dedent("\n".join(lines[function.body[0].lineno - 1 : function.end_lineno]))
    is_same = [*map(ast.dump, statements(body))] == [*map(ast.dump, function.body)]
    if is_same and "env" not in names and not any(isinstance(n, ast.Return) for n in ast.walk(function)):
        return body
    arguments = ", ".join("globals()" if name == "env" else name for name in names)
    return "\n".join([*lines[: function.end_lineno], "", f"{function.name}({arguments})"])


def _points(place: str, total: Any, own: list[Any]) -> list[float]:
    def checked(value: object) -> float | None:
        return None if value is None else checked_points(place, value)

    try:
        if isinstance(total, dict):
            total = checked_points(place, total.get("each", 1)) * len(own)
        elif isinstance(total, list):
            if len(total) != len(own):
                raise ValueError(f"it lists points for {len(total)} tests, but has {len(own)}")
            total, own = None, total
        return share(checked(total), list(map(checked, own)))
    except ValueError as error:
        raise TopicError(f"{place}: this question's points do not add up: {error}.") from None
