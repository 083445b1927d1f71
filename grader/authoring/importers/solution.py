"""Write an old assignment's lesson, answers and manual items as a topic's solution."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode

from grader.authoring.importers import assignment as old
from grader.authoring.importers.assignment import Code, Manual, OldAssignment, OldTest, Prose, secret
from grader.authoring.importers.needs import free_names
from grader.authoring.notebooks import new_cell
from grader.course.lesson import is_import, parsed
from grader.loading.names import names_in, package, span, walk
from grader.loading.written import PLACEHOLDER

_BY_A_PERSON = Prose("A person checks this in your notebook.")


def solution_cells(assignment: OldAssignment, modules: set[str]) -> list[NotebookNode]:
    """`modules` names the course's own."""
    cells, taken, placed = [], {test.exercise.casefold() for test in assignment.tests}, set[str]()
    otter_names = {"otter", "grader"} if assignment.tool == "Otter" else set()
    modules = modules - {Path(name).parts[0].removesuffix(".py") for name in assignment.secret_files if name}
    for block in assignment.blocks:
        match _question(block, taken) if isinstance(block, Manual) else block:
            case Prose(text, images):
                cells.append(new_cell("markdown", text, images))
            case Code(source) as code if tree := parsed(source):
                cells.append(new_cell("code", _marked(code, tree.body, otter_names)))
            case Code(source, solved):  # not valid Python, as in a lesson on syntax errors
                text = old.fenced([source])
                cells.append(new_cell("markdown", secret(text) if solved else text))
            case OldTest(exercise=name) as test:
                place = "" if name in placed else f"# Tests for {name} run here."
                placed.add(name)
                for source in (place, _left_for_lesson(assignment, test), _module_imports(test, modules)):
                    cells.append(new_cell("code", source))
    return [cell for cell in cells if cell.source.strip()]


def _question(item: Manual, taken: set[str]) -> Prose:
    """A question with no points stays in the lesson, and nobody is asked to mark it."""
    is_written, model = bool(item.prompt.text), replace(item.model, text=secret(item.model.text))
    if not item.points:
        return old.together([item.prompt, Prose(PLACEHOLDER), model] if is_written else [])
    kind, prompt = ("Written answer", item.prompt) if is_written else ("Manual check", _BY_A_PERSON)
    name = old.unused(item.name.replace("*", "_"), taken)
    points = f"{item.points:.6f}".rstrip("0").rstrip(".")
    return old.together([Prose(f"**{kind}: {name}** ({points} point{'s' * (points != '1')})"), prompt, model])


def _left_for_lesson(assignment: OldAssignment, test: OldTest) -> str:
    """The visible statements of a test's cell that the lesson relies on, such as its imports."""

    def taken_by(blocks: list[old.Block]) -> set[str]:
        return free_names(old.statements_in(*(block for block in blocks if isinstance(block, Code))))

    bound = {name for node in test.visible for name in names_in(node).binds}
    if not (test.is_cell and bound):
        return ""
    later = assignment.blocks[assignment.blocks.index(test) :]
    kept, wanted = [], bound & (taken_by(later) | taken_by(assignment.blocks))
    for node in reversed(test.visible):
        if (names := names_in(node)).binds & wanted or (names.changes - names.calls) & wanted:
            kept.append(ast.unparse(node))
            wanted |= free_names([node])
    return "\n".join(reversed(kept))


def _module_imports(test: OldTest, modules: set[str]) -> str:
    """A test's imports of the course's own modules. Students and the sandbox get what the lesson imports."""
    imports = filter(is_import, walk(old.statements_in(test)))
    return "\n".join(ast.unparse(n) for n in imports if modules & set(map(package, names_in(n).imports)))


def _is_of_otter(node: ast.stmt, otter_names: set[str]) -> bool:
    """As `import otter`, `grader = otter.Notebook()` and `grader.check_all()` are."""
    names = names_in(node)
    return not otter_names.isdisjoint(names.reads | set(map(package, names.imports)))


def _marked(code: Code, nodes: Sequence[ast.stmt], otter_names: set[str]) -> str:
    """The cell with our markers, which must enclose whole statements of a single block."""
    lines = code.source.split("\n")
    blocks: dict[int, object] = {}
    for node, block in _solved(nodes, code, lines):
        blocks |= dict.fromkeys(_lines(node), block)
    for number in sorted(code.solved - blocks.keys()):  # comments and empty lines join a neighbour
        after = next(n for n in range(number, len(lines) + 2) if n in blocks or n not in code.solved)
        blocks[number] = blocks.get(after) or blocks.get(number - 1) or code
    dropped = {n for node in nodes if _is_of_otter(node, otter_names) for n in _lines(node)}
    written: list[str] = []
    for block, run in groupby((n for n in range(1, len(lines) + 1) if n not in dropped), blocks.get):
        numbers = list(run)
        filled = [number for number in numbers if lines[number - 1].strip()]
        if block is None or not filled:
            written += (lines[number - 1] for number in numbers)
            continue
        first, last = filled[0], filled[-1]
        margin = lines[first - 1].removesuffix(lines[first - 1].lstrip())
        written += [""] * (first - numbers[0])
        written += [f"{margin}### BEGIN SOLUTION", *lines[first - 1 : last], f"{margin}### END SOLUTION"]
    return "\n".join(written).strip("\n")


def _solved(body: Sequence[ast.stmt], code: Code, lines: list[str]) -> Iterator[tuple[ast.stmt, object]]:
    """The smallest whole statements that hold the solution's code, each with the block that it is in."""
    for node in body:
        solved = {n for n in code.solved & _lines(node) if lines[n - 1].strip()[:1] not in ("", "#")}
        bodies = [part for part in _bodies(node) if part and part[0].lineno > node.lineno]
        if solved - {number for part in bodies for inner in part for number in _lines(inner)}:
            yield node, body
        elif solved:
            for part in bodies:
                yield from _solved(part, code, lines)


def _bodies(node: ast.AST) -> list[list[ast.stmt]]:
    clauses = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    return [getattr(clause, part, []) for clause in clauses for part in ("body", "orelse", "finalbody")]


def _lines(node: ast.stmt) -> set[int]:
    first, last = span(node)
    return set(range(first, last + 1))
