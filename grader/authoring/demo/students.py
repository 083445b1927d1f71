"""Made-up students, who fill in the real stub from the topic's own reference and mistakes."""

import ast
import builtins
import codecs
import inspect
from collections.abc import Iterator, Sequence
from itertools import islice, product
from textwrap import dedent

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from grader.authoring.notebooks import as_notebook
from grader.authoring.release.publish import Edition
from grader.authoring.verify.mutations import mutants_of
from grader.course import cuts
from grader.course.catalogue import Answer
from grader.course.cuts import Cut
from grader.course.lesson import LessonStatement, definitions, uses
from grader.course.markers import regions
from grader.loading.document import Cell
from grader.loading.names import span
from grader.loading.written import PLACEHOLDER, marker

Slip = tuple[LessonStatement, Cut]

PREFIX = "sample_"
_WRONG_STUDENTS = 8
_EXCUSE = "I am not sure how to show this, but it was true in the example that I tried."
_CLUTTER = (
    "%matplotlib inline\n!pip install a-package-that-is-not-needed\nimport my_old_utils",
    'name = input("Your name? ")\nnotes = open("C:/Users/me/Desktop/notes.csv").read()',
    "# scratch work, never finished\nfor step in range(10)\n    print(step",
)


def _written_answer(model: str, effort: float) -> str:
    paragraphs = model.split("\n\n")
    return "\n\n".join(paragraphs[: round(len(paragraphs) * effort)]) or _EXCUSE


class _Student:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.lesson = edition.blanks.lesson

    def cells(
        self, slips: Sequence[Slip] = (), stops_at: float = 1.0, effort: float = 1.0
    ) -> list[NotebookNode]:
        """The stub, filled in up to a share of its exercises, and right but for the slips.

        `effort` is the share of each model answer that the student writes.
        """
        blanks, topic = self.edition.blanks, self.edition.topic
        answered = sorted({statement.cell.number for statement in blanks.solution_of(blanks.graded)})
        skipped = answered[round(len(answered) * stops_at) :]

        def code_of(cell: Cell) -> str:
            markers = [Cut(n, n) for each in regions(topic.solution, cell) for n in (each.first, each.last)]
            edits = [cut for statement, cut in slips if statement.cell is cell]
            return blanks.source(cell) if cell.number in skipped else cuts.apply(cell, markers + edits)

        cells = self.edition.cells("en", code_of)
        for cell, question in product(cells, topic.questions):
            if cell.source.startswith(marker(question.name)) and not skipped:
                cell.source = cell.source.replace(PLACEHOLDER, _written_answer(question.model_answer, effort))
        return cells

    def slips(self, exercise: str) -> list[Slip]:
        """The exercise's known mistakes; where it has none that can be pasted, its mutants."""
        mistakes = (answer for answer in self.edition.judge.catalogue.mistakes if answer.of == exercise)
        if known := [slip for answer in mistakes for slip in self._pasted(answer)]:
            return known
        mutants = mutants_of(self.edition.blanks, self.edition.exercises[exercise])
        return [(mutant.statement, mutant.cut()) for mutant in islice(mutants, 3)]

    def _pasted(self, answer: Answer) -> Iterator[Slip]:
        """A mistake under the exercise's name, unless it leans on code that a student would not have."""
        node = ast.parse(dedent(inspect.getsource(answer.code))).body[0]
        targets = self.lesson.binding(answer.of)
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or not targets:
            return
        node.name, node.decorator_list, node.body = answer.of, [], node.body[1:]
        earlier = self.lesson.statements[: self.lesson.statements.index(targets[-1])]
        shared = self.lesson.imported | self.edition.blanks.graded
        shared &= {name for statement in earlier for name in statement.binds}
        if node.body and uses(node) <= (shared | set(dir(builtins))) - {answer.of}:
            match targets[-1].node, node.body:
                case ast.Assign(targets=[ast.Name()]), [ast.Return(ast.expr() as value)]:
                    yield targets[-1], Cut(*span(targets[-1].node), [f"{answer.of} = {ast.unparse(value)}"])
                case ast.FunctionDef() | ast.ClassDef(), _:
                    yield targets[-1], Cut(*span(targets[-1].node), [ast.unparse(node)])

    def typo(self, line: str) -> list[Slip]:
        """A line slipped in at the top of the last function or class that is asked for."""
        blanks = self.edition.blanks
        for statement in reversed(blanks.solution_of(blanks.graded)):
            bodies = [cuts.body_of(f) for d in definitions(statement.node) for f in cuts.functions_of(d)]
            removed = [node for body in bodies for node in body if blanks.removed_in(node)]
            if removed and statement.binds & blanks.graded:
                first = span(removed[0])[0]
                written = statement.cell.source.split("\n")[first - 1]
                return [(statement, Cut(first, first, [cuts.indent(statement.cell, first) + line, written]))]
        return []


def sample_class(edition: Edition) -> dict[str, bytes]:
    """Right, wrong, messy and broken submissions, by file name."""
    student = _Student(edition)
    right = student.cells()
    opening, *clutter = map(new_code_cell, _CLUTTER)
    messy = [opening, *right[: len(right) // 2], *clutter, *right[len(right) // 2 :]]
    files = {
        "right": as_notebook(right),
        "messy": codecs.BOM_UTF8 + as_notebook(messy).replace(b"\n", b"\r\n"),
        "half_done": as_notebook(student.cells(stops_at=0.5)),
        "untouched": edition.notebook("en"),
        "crash": as_notebook(student.cells(student.typo("print(debug_counter)"))),
        "syntax_error": as_notebook(student.cells(student.typo("if True"))),
        "corrupt": as_notebook(right)[:1000],
    }
    choices = [slips for exercise in edition.exercises if (slips := student.slips(exercise))]
    for index in range(_WRONG_STUDENTS if choices else 0):
        # One slip each, then two; the first mistakes in a catalogue recur, as common ones do.
        chosen = {index % len(choices), index * 2 % len(choices)} if index else {0}
        slips = [choices[at][index // 3 % len(choices[at])] for at in sorted(chosen)]
        files[f"wrong_{index + 1}"] = as_notebook(student.cells(slips, effort=index / _WRONG_STUDENTS))
    return {f"{PREFIX}{name}.ipynb": content for name, content in files.items()}
