"""One test's source, with the statements of its file that it needs and nothing of the other tests."""

import ast
from copy import copy
from functools import lru_cache

import pytest

from grader.loading.names import ANY, Function, Names, names_in, span


def excerpt(item: pytest.Function, decorated: bool) -> str:
    """Empty if the test is not at the top level of its file. Only a `decorated` one keeps its fixtures."""
    lines, statements, helpers = _parse(item.path.read_text(encoding="utf-8-sig"))
    name = item.cls.__name__ if item.cls else item.originalname
    original = next((each for each in reversed(statements) if _name(each) == name), None)
    if not isinstance(original, Function | ast.ClassDef):
        return ""
    test = copy(original)
    if not decorated:
        test.decorator_list = []
    if isinstance(test, ast.ClassDef):
        test.body = [each for each in test.body if not _is_test(each) or _name(each) == item.originalname]
    kept = _needed(names_in(test), helpers, item.fixturenames if decorated else [])
    chosen = (test if each is original else each for each in statements if each is original or each in kept)
    return "".join(f"{_text(each, lines)}\n" for each in chosen)


@lru_cache(maxsize=16)
def _parse(text: str) -> tuple[list[str], list[ast.stmt], dict[ast.stmt, Names]]:
    """A file's lines, its statements, and the names in those that are no tests."""
    statements = ast.parse(text).body
    return text.split("\n"), statements, {each: names_in(each) for each in statements if not _is_test(each)}


def _needed(test: Names, helpers: dict[ast.stmt, Names], fixtures: list[str]) -> set[ast.stmt]:
    """The statements that bind a name which the test uses, or change its value, and those that they need."""
    libraries = {name for names in helpers.values() if names.imports for name in names.binds}
    wanted = {ANY, *fixtures, *test.reads, *test.reads_later}
    kept: set[ast.stmt] = set()

    def is_needed(names: Names) -> bool:
        return bool(names.binds & wanted or (names.changes & (wanted - libraries) and not names.functions))

    while new := [each for each, names in helpers.items() if each not in kept and is_needed(names)]:
        kept.update(new)
        wanted.update(*(helpers[each].reads | helpers[each].reads_later for each in new))
    return kept


def _text(statement: ast.stmt, lines: list[str]) -> str:
    """A function keeps its comments. Anything else may share its line with a statement that is secret."""
    first, last = span(statement)
    return "\n".join(lines[first - 1 : last]) if isinstance(statement, Function) else ast.unparse(statement)


def _name(statement: ast.stmt) -> str:
    return statement.name if isinstance(statement, Function | ast.ClassDef) else ""


def _is_test(statement: ast.stmt) -> bool:
    return _name(statement).startswith("Test" if isinstance(statement, ast.ClassDef) else "test")
