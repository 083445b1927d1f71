"""The cells of the students' notebook, in the language now spoken.

Only a cell's text, its pasted images and one tag are carried over, so no output or metadata can leak.
"""

import ast
import json
import re
from collections.abc import Callable, Iterator, Sequence

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from grader.authoring.notebooks import MAY_RAISE, new_cell, saved_cells
from grader.course.blanks import Blanks
from grader.course.cuts import body_of
from grader.course.lesson import is_import, uses
from grader.course.questions import Question, read_question
from grader.course.version import stamp
from grader.i18n import _
from grader.judge.exercises import Exercise, Test
from grader.loading import written
from grader.loading.document import Cell
from grader.loading.names import Function, names_in
from grader.loading.places import PLACE
from grader.selfcheck.public import quoted_code

_MAX_EXAMPLE_LINES = 40
_COLLAPSED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab, and in Jupyter
_LOCKED = {"editable": False, "deletable": False}


def stub_cells(
    blanks: Blanks, exercises: Sequence[Exercise], code_of: Callable[[Cell], str], setup: str, font: str
) -> list[NotebookNode]:
    """`code_of` gives each code cell's text. `setup` and `font` are whole cells, or ""."""
    topic, check = blanks.lesson.topic, "gradewell.check" if blanks.lesson.binding("check") else "check"
    cells = list(_lesson(blanks, exercises, code_of, check))
    if not cells or cells[0].cell_type != "markdown":
        cells.insert(0, new_markdown_cell(f"# {_(topic.title)}"))
    first_code = next((index for index, cell in enumerate(cells) if cell.cell_type == "code"), len(cells))
    if font:
        cells.insert(first_code, new_code_cell(font, metadata=_COLLAPSED))
    if not exercises:
        return cells
    opening = _("Run the next cell first. It sets up `check`, which tests your answers as you go.")
    opening = opening.replace("`check`", f"`{check}`")
    opening += " " + _("Run it again after each restart. If it is lost, copy it from a fresh copy.")
    closing = _("Restart the kernel, run all cells, and read the result below. Then hand in this file.")
    return [
        *cells[:first_code],
        new_markdown_cell(f"### {_('Setting up')}\n\n{opening}"),
        new_code_cell(setup, metadata=_COLLAPSED | _LOCKED),
        *cells[first_code:],
        new_markdown_cell(f"## {_('Before you hand in')}\n\n{closing}"),
        new_code_cell(f"{stamp(topic)}\n{check}()"),
    ]


def _lesson(
    blanks: Blanks, exercises: Sequence[Exercise], code_of: Callable[[Cell], str], check: str
) -> Iterator[NotebookNode]:
    """An exercise's check stands where its tests run, or else after its last cell."""
    topic = blanks.lesson.topic
    calls = {exercise.name: _call(check, exercise) for exercise in exercises}
    last_cells = {each.name: _last_cell(blanks, each) for each in exercises if not each.placed}
    saved = [] if topic.document.is_script else saved_cells(topic.solution.read_bytes())

    def with_check(place: re.Match[str]) -> str:
        return f"{place[0]}\n{calls[place[1]]}" if place[1] in calls else place[0]

    for origin in blanks.lesson.cells:
        question = read_question(topic.solution, origin)
        if origin.kind == "code":
            text = PLACE.sub(with_check, code_of(origin))
        else:
            text = _asked(question) if question else _(blanks.lesson.prose(origin))
        if text.strip():
            cell = new_cell(origin.kind, text, saved[origin.number - 1].get("attachments") if saved else None)
            if MAY_RAISE in (origin.metadata.get("tags") or ()):
                cell.metadata.tags = [MAY_RAISE]
            yield cell
        if question and question.written:
            yield new_markdown_cell(f"{written.marker(question.name)}\n\n{written.placeholder()}")
        yield from (new_code_cell(calls[name]) for name, last in last_cells.items() if last == origin.number)


def _asked(question: Question) -> str:
    heading = (
        _("Written answer: {name} (points: {points:g})")
        if question.written
        else _("Manual check: {name} (points: {points:g})")
    )
    return f"### {heading.format(name=question.name, points=question.points)}\n\n{_(question.prompt)}"


def _call(check: str, exercise: Exercise) -> str:
    """`check("name")`, with the public tests in a comment under it."""
    lines = [line for test in exercise.tests if test.public for line in _example(test).splitlines()]
    if len(lines) > _MAX_EXAMPLE_LINES:
        lines[_MAX_EXAMPLE_LINES:] = ["…"]
    call = f"{check}({json.dumps(exercise.name, ensure_ascii=False)})"
    return "\n".join([call, *(f"# {line}".rstrip() for line in lines)])


def _example(test: Test) -> str:
    """The test's code, in the student's names. Only its title, if the code needs the test file's helpers."""
    module = ast.parse(test.source)
    function = next(
        node for node in ast.walk(module) if isinstance(node, Function) and node.name == test.name
    )
    if quoted := [code.strip() for code in quoted_code(function)]:
        return "\n".join(quoted)
    helpers = {name for node in module.body if not is_import(node) for name in names_in(node).binds}
    code = list(map(_without_import_helpers, body_of(function)))
    if any(uses(node) & helpers for node in code):
        return _(test.title)
    return re.sub(r"\bstudent\.", "", "\n".join(map(ast.unparse, code)))


def _without_import_helpers(node: ast.stmt) -> ast.stmt:
    """The old test's own expression, where `grader import` has wrapped it in `shows` or `share`."""
    match node:
        case ast.Assert(ast.Call(ast.Name("shows"), [ast.Lambda(body=code), ast.Constant(str(shown))])):
            comment = f"  # {shown}" if shown and "\n" not in shown else ""
            return ast.Expr(ast.Name(ast.unparse(code) + comment, ast.Load()))
        case ast.Expr(ast.Call(ast.Name("award"), [ast.Call(ast.Name("share"), [code, _])])):
            return ast.Expr(code)
    return node


def _last_cell(blanks: Blanks, exercise: Exercise) -> int:
    """The number of its last cell with a blank. For a module's function, of the one that imports it."""
    statements = [statement for name in exercise.names for statement in blanks.lesson.binding(name)]
    with_blanks = [statement for statement in statements if blanks.removed_in(statement.node)]
    return max((statement.cell.number for statement in with_blanks or statements), default=0)
