"""Decide which of a solution's code students must not see, and put blanks in its place."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from grader.course import cuts
from grader.course.cuts import BLANK, Cut
from grader.course.lesson import Definition, Lesson, LessonStatement, definitions, is_import, parsed, uses
from grader.course.markers import Region, fault, regions
from grader.loading.document import Cell
from grader.loading.names import Function, names_in, span


@dataclass(frozen=True)
class _Gap:
    """Removed statements outside any function. What the rest of the lesson needs of them gets a blank."""

    cell: Cell
    first: int
    last: int
    nodes: list[ast.stmt]
    in_class: bool = False


class Blanks:
    """Removes marked regions, all the code of exercises with no markers, and helpers that only these use."""

    def __init__(self, lesson: Lesson, graded: Collection[str], exported: Collection[str] = ()) -> None:
        """`exported` are the names that the assignment's other files use."""
        self.lesson = lesson
        self._exported = frozenset(exported)
        self.graded = frozenset(graded)
        self.removed: set[ast.stmt] = set()
        self._cuts: dict[int, list[Cut]] = defaultdict(list)
        self._gaps: list[_Gap] = []
        for cell in lesson.code_cells:
            for region in regions(lesson.path, cell):
                self._remove_region(cell, region)
        self._has_markers = bool(self.removed)
        unmarked = [name for name in sorted(graded) if not self._is_marked(name)]
        for name in unmarked:
            self._remove_exercise(name)
        self.helpers = self._helpers(unmarked)
        for helper in self.helpers:
            self.removed.add(helper.node)
            self._cuts[helper.cell.number].append(cuts.cut_whole(helper.cell, helper.node))
        self._fill_gaps()

    def source(self, cell: Cell) -> str:
        """A code cell as students get it."""
        source = cuts.apply(cell, self._cuts[cell.number])
        if parsed(source) is None:
            line = min(cut.first for cut in self._cuts[cell.number])
            raise fault(self.lesson.path, cell, "without its solution, this cell is not valid Python.", line)
        return source

    def solution_of(self, names: Collection[str]) -> list[LessonStatement]:
        """The statements with removed code that answer an exercise: its own, and its helpers'."""
        own = [statement for name in names for statement in self.lesson.binding(name)]
        return [s for s in self.lesson.reached(own, self.graded) if self.removed_in(s.node)]

    def removed_in(self, node: ast.AST) -> list[ast.stmt]:
        if isinstance(node, ast.stmt) and node in self.removed:
            return [node]
        return [found for child in ast.iter_child_nodes(node) for found in self.removed_in(child)]

    def untested(self) -> list[LessonStatement]:
        """What looks like an exercise, but is graded by no test and helps none that is."""
        covered = set(self.solution_of(self.graded))
        for gap in self._gaps:
            if any(statement.node in gap.nodes for statement in covered):
                covered.update(s for s in self.lesson.statements if s.node in gap.nodes)
        spare = [s for s in self.helpers if not self._has_markers]
        marked = [s for s in self.lesson.statements if s not in self.helpers and self.removed_in(s.node)]
        return [
            statement
            for statement in marked + spare
            if statement not in covered and not is_import(statement.node) and not _is_private(statement)
        ]

    def _remove_region(self, cell: Cell, region: Region) -> None:
        tops = [statement.node for statement in self.lesson.statements if statement.cell is cell]
        inside = [found for node in tops for found in _within(node, region, None)]
        nodes, scopes = [node for node, _ in inside], {scope for _, scope in inside}
        has_code = any(line.strip() and not line.lstrip().startswith("#") for line in region.inside(cell))
        if has_code and not nodes and cell.source.lstrip().startswith("%%"):  # text for a magic: %%writefile
            margin = cuts.indent(cell, region.first)
            lines = cuts.unwritten(margin) if margin else [BLANK]
            self._cuts[cell.number].append(Cut(region.first, region.last, lines))
            return
        if len(scopes) != has_code or any(span(node)[1] > region.last for node in nodes):
            problem = "the markers must enclose whole statements, all in one function or none."
            raise fault(self.lesson.path, cell, problem, region.first)
        self.removed.update(nodes)
        scope = scopes.pop() if scopes else None
        if isinstance(scope, Function):
            margin = cuts.indent(cell, nodes[0].lineno)
            self._cuts[cell.number].append(Cut(region.first, region.last, cuts.unwritten(margin)))
        else:
            self._gaps.append(_Gap(cell, region.first, region.last, nodes, in_class=scope is not None))

    def _is_marked(self, name: str) -> bool:
        statements = self.lesson.binding(name)
        if statements and any(definitions(statements[-1].node)):
            statements = statements[-1:]  # earlier ones are the lesson's first attempts
        return any(self.removed_in(statement.node) for statement in statements)

    def _remove_exercise(self, name: str) -> None:
        for statement in self.lesson.binding(name):
            if self.removed_in(statement.node) or is_import(statement.node):
                continue
            own = [definition for definition in definitions(statement.node) if definition.name == name]
            for function in (function for definition in own for function in cuts.functions_of(definition)):
                self.removed.update(cuts.body_of(function))
                self._cuts[statement.cell.number].append(cuts.cut_body(statement.cell, function))
            if not any(map(cuts.functions_of, own)):  # a variable, or a class of attributes such as an Enum
                first, last = span(statement.node)
                cell = [s.node for s in self.lesson.statements if s.cell is statement.cell]
                nodes = [node for node in cell if span(node)[0] <= last and span(node)[1] >= first]
                self.removed.update(nodes)
                self._gaps.append(_Gap(statement.cell, span(nodes[0])[0], span(nodes[-1])[1], nodes))

    def _helpers(self, unmarked: list[str]) -> list[LessonStatement]:
        """The statements that may give an answer away, less those that the stub uses or tells of."""
        lesson = self.lesson
        behind_any = lesson.reached((s for s in lesson.statements if self.removed_in(s.node)), ())
        behind_unmarked = lesson.reached((s for name in unmarked for s in lesson.binding(name)), self.graded)
        own_names = lesson.defined - lesson.imported

        def is_suspect(s: LessonStatement) -> bool:
            if not s.binds or s.binds & self.graded or is_import(s.node) or self.removed_in(s.node):
                return False
            if isinstance(s.node, Definition):
                return _is_private(s) or s in behind_unmarked or not self._has_markers
            return s in behind_any if _is_private(s) else s in behind_unmarked and bool(s.uses & own_names)

        suspects = list(filter(is_suspect, lesson.statements))
        while True:
            used, text = self._used(suspects), self._text(suspects)
            shown = [s for s in suspects if s.binds & used or _is_mentioned(s, text)]
            if not shown:
                return suspects
            suspects = [statement for statement in suspects if statement not in shown]

    def _used(self, without: Collection[LessonStatement]) -> set[str]:
        shown = (statement for statement in self.lesson.statements if statement not in without)
        return {*self._exported, *(name for statement in shown for name in self._still_uses(statement))}

    def _still_uses(self, statement: LessonStatement) -> frozenset[str]:
        """The names that it reads once its removed parts are out."""
        gone: dict[ast.AST, ast.AST] = dict.fromkeys(self.removed_in(statement.node), ast.Pass())
        return statement.uses & uses(cuts.replaced(statement.node, gone)) if gone else statement.uses

    def _text(self, without: Collection[LessonStatement]) -> str:
        """The prose, docstrings and comments that students would read."""
        texts = [self.lesson.prose(cell) for cell in self.lesson.cells if cell.kind != "code"]
        for cell in self.lesson.code_cells:
            gone = [cuts.cut_whole(cell, statement.node) for statement in without if statement.cell is cell]
            gone += [Cut(gap.first, gap.last) for gap in self._gaps if gap.cell is cell]
            source = cuts.apply(cell, self._cuts[cell.number] + gone)
            texts += re.findall(r'#.*|"""[\s\S]*?"""', source)
        return "\n".join(texts)

    def _fill_gaps(self) -> None:
        """Each variable that the stub needs gets one blank, where the solution first binds it."""
        wanted, blanked = self._used(()) | self.graded, set[str]()
        for gap in sorted(self._gaps, key=lambda gap: (gap.cell.number, gap.first)):
            margin = cuts.indent(gap.cell, gap.nodes[0].lineno if gap.nodes else gap.first)
            lines: list[str] = []
            for node in gap.nodes:
                made = names_in(node).binds
                if is_import(node):
                    lines += [margin + ast.unparse(node)] * bool(made & wanted)
                elif isinstance(node, Definition) and (gap.in_class or made & wanted):
                    lines += [*[""] * bool(lines), *cuts.emptied(gap.cell, node), ""]
                else:
                    names = (made - blanked) & (self.graded | self._exported | self._read_after(gap))
                    lines += [line for name in sorted(names) for line in _blank(name, node, margin)]
                    blanked |= names
            if not lines and (margin or self._has_markers):
                lines = [f"{margin}pass  {BLANK}" if margin else BLANK]
            self._cuts[gap.cell.number].append(Cut(gap.first, gap.last, lines))

    def _read_after(self, gap: _Gap) -> set[str]:
        """The names that the rest of the stub reads before it binds them again."""
        read: set[str] = set()
        for s in reversed(self.lesson.statements):
            if (s.cell.number, s.node.lineno) > (gap.cell.number, gap.last) and s.node not in self.removed:
                read = (read | self._still_uses(s)) - names_in(s.node).binds
        return read


def _blank(name: str, node: ast.stmt, margin: str) -> list[str]:
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        return [f"{margin}def {name}({ast.unparse(node.value.args)}):", *cuts.unwritten(margin + "    ")]
    return [f"{margin}{name} = None  {BLANK}"]


def _within(
    node: ast.AST, region: Region, scope: Definition | None
) -> Iterator[tuple[ast.stmt, ast.AST | None]]:
    """The outermost statements that start in a region, each with the function or class that holds it."""
    if isinstance(node, ast.stmt) and span(node)[0] in region:
        yield node, scope
        return
    inner = node if isinstance(node, Definition) and not isinstance(scope, Function) else scope
    for child in ast.iter_child_nodes(node):
        yield from _within(child, region, inner)


def _is_private(statement: LessonStatement) -> bool:
    return all(name.startswith("_") for name in statement.binds)


def _is_mentioned(statement: LessonStatement, text: str) -> bool:
    """A function's name may be an ordinary word, so it counts only where it is written as code."""
    is_code = isinstance(statement.node, Definition)
    patterns = (
        rf"`{name}\b|\b{name}\(" if is_code and "_" not in name else rf"\b{name}\b"
        for name in statement.binds
    )
    return any(re.search(pattern, text) for pattern in patterns)
