"""Rewrite one case of an old test, so that it runs in the judge and asks `student` for the answers."""

import ast
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from grader.authoring.importers.assignment import Assignment, Case, OldTest
from grader.authoring.importers.history import History, Step, free_names
from grader.authoring.importers.imports import Import, from_star, imports_in
from grader.authoring.importers.obstacles import Obstacle, refuse_patches, refuse_reaching_in
from grader.authoring.release.lesson import Definition, is_import
from grader.errors import TopicError
from grader.loading.scanning.forms import Function, walk

KERNEL = "grader.authoring.importers.kernel"
_DEFINES = "defines(student, "  # our own code goes in as a single "name", so that it is never rewritten
_RESERVED = ("student", "reference", "screen", "console", "shown", "defines", "suppress")


@dataclass
class Translation:
    setup: list[ast.stmt]  # stands for what the notebook had done by then
    body: list[ast.stmt]
    imports: set[Import]
    asked: set[str]  # the names taken from the student
    has_secrets: bool  # the setup repeats a hidden test
    has_state: bool  # it takes variables from the student, not only definitions


def translate(assignment: Assignment, history: History, test: OldTest, case: Case) -> Translation:
    try:
        nodes = assignment.statements(case.cell)
    except TopicError:
        raise Obstacle("is not valid Python") from None
    if case.output is None:  # a docstring becomes the title, and a magic has left a `pass`
        nodes = [node for node in nodes if not (_is_text(node) or isinstance(node, ast.Pass))]
    nodes = _Lookups().rewrite(_called(nodes) if case.is_function else nodes)
    if test.is_cell:
        refuse_patches(nodes, history.read_in_calls | _deleted(nodes, history))

    needs = _Needs(history, history.positions[test])
    needs.find(nodes, needs.position)
    setup = needs.setup()
    everything = [*setup, *nodes]
    found = [*needs.imports, *imports_in(walk(everything))]
    imported = {each.name: each.full_name for each in found}
    bound = _bound(everything)
    refuse_reaching_in(everything, imported, bound | needs.owners.keys())

    rewriter = _Rewriter(needs, everything, bound)
    imports = needs.imports | {each for each in imports_in(everything) if each.member != "*"}
    setup, body = rewriter.rewrite(setup), rewriter.rewrite(nodes)
    asked = {name for name, owner in needs.owners.items() if owner == "student"} | rewriter.looked_for
    return Translation(
        [*rewriter.fetches(), *setup],
        body,
        imports | rewriter.imports,
        asked,
        has_secrets=not all(step.is_public for step in needs.borrowed),
        has_state=bool(asked & needs.variables),
    )


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _bound(nodes: list[ast.stmt]) -> set[str]:
    """Every name that the code binds, in any scope."""
    parts = list(walk(nodes))
    return {
        *(part.id for part in parts if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load)),
        *(part.arg for part in parts if isinstance(part, ast.arg)),
        *(part.name for part in parts if isinstance(part, Definition)),
    }


def _deleted(nodes: list[ast.stmt], history: History) -> set[str]:
    deletions = (part for part in walk(nodes) if isinstance(part, ast.Delete))
    return {ast.unparse(target) for part in deletions for target in part.targets} & history.answers


def _called(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """Otter calls the function with the student's names for its parameters."""
    if not nodes or not isinstance(function := nodes[0], ast.FunctionDef):
        raise Obstacle("is not a function, which Otter's exception-based format requires")
    if not any(isinstance(part, ast.Return) for part in ast.walk(function)):
        return [node for node in function.body if not _is_text(node)]
    function.args = ast.arguments([], [], None, [], [], None, [])
    return [function, *ast.parse(f"{function.name}()").body]


class _Lookups(ast.NodeTransformer):
    """Turns a look into the notebook's namespace into the plain name, or a question to `defines`."""

    _NAMESPACES = ("env", "globals()", "locals()", "vars()", "dir()")

    def rewrite(self, nodes: list[ast.stmt]) -> list[ast.stmt]:
        self._own = _bound(nodes)
        return [self.visit(node) for node in nodes]

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Subscript(space, ast.Constant(str(name)), ast.Load()) | ast.Call(
                ast.Attribute(space, "get"), [ast.Constant(str(name))]
            ) if self._is_namespace(space) and name.isidentifier():
                return ast.Name(name, ast.Load())
            case ast.Compare(ast.Constant(str(name)), [ast.In() | ast.NotIn() as how], [space]) if (
                self._is_namespace(space)
            ):
                asking = ast.Name(f"{_DEFINES}{name!r})", ast.Load())
                return asking if isinstance(how, ast.In) else ast.UnaryOp(ast.Not(), asking)
        return self.generic_visit(node)

    def _is_namespace(self, node: ast.expr) -> bool:
        return ast.unparse(node) in set(self._NAMESPACES) - self._own


@dataclass
class _Needs:
    """Decides, for each name that a test takes for granted, where it is to come from now."""

    history: History
    position: int
    imports: set[Import] = field(default_factory=set)
    owners: dict[str, str] = field(default_factory=dict)  # "student" or "reference"
    variables: set[str] = field(default_factory=set)
    borrowed: set[Step] = field(default_factory=set)  # statements that the test runs for itself

    def find(self, nodes: list[ast.stmt], position: int) -> None:
        for name in free_names(nodes):
            if origin := self.history.origin(name, position):
                self._take(name, origin, position)
                continue
            earlier = (step.node for step in self.history.steps if step.position <= position)
            if found := from_star(name, imports_in([*earlier, *nodes])):
                self.imports.add(found)

    def setup(self) -> list[ast.stmt]:
        """An earlier test that fails stops there, and the notebook goes on."""
        nodes: list[ast.stmt] = []
        steps = [step for step in self.history.steps if step in self.borrowed]
        for block in dict.fromkeys(step.block for step in steps):
            own = [deepcopy(step.node) for step in steps if step.block is block and not _is_text(step.node)]
            may_fail = any(not isinstance(node, Definition) and self._may_fail(node) for node in own)
            if isinstance(block, OldTest) and may_fail:
                self.imports.add(Import("contextlib", "suppress"))
                guard = ast.withitem(ast.Name("suppress(Exception)", ast.Load()))
                own = [
                    *filter(is_import, own),
                    ast.With([guard], [n for n in own if not is_import(n)], lineno=0),
                ]
            nodes += _Lookups().rewrite(own)
        return nodes

    def _may_fail(self, node: ast.stmt) -> bool:
        return isinstance(node, ast.Assert) or not self.owners.keys().isdisjoint(free_names([node]))

    def _take(self, name: str, origin: Step, position: int) -> None:
        history = self.history
        found = [each for each in imports_in(ast.walk(origin.node)) if each.name == name]
        if found and not isinstance(origin.node, Definition) and not (origin.is_answer and found[0].member):
            alike = imports_in(step.node for step in history.steps if step.position < position)
            self.imports |= {
                found[0],
                *(each for each in alike if each.full_name == found[0].full_name == name),
            }
            return
        is_given = name not in history.answers and name not in history.behind_answers
        is_rebound = history.is_rebound(name, origin, position)
        if origin.in_test:
            self._replay(name, origin, position)
        elif is_given and isinstance(origin.node, Function) and (origin.is_locked or is_rebound):
            self._borrow([origin], position)
        elif is_given and is_rebound and isinstance(origin.node, ast.Assign):
            since = history.steps[history.steps.index(origin) :]
            self._borrow(
                [s for s in since if s.position < position and name in s.changes], origin.position + 1
            )
        elif is_rebound:
            raise Obstacle(f"needs the value that {name} has midway, and a later cell gives it another")
        else:
            self.owners[name] = "reference" if is_given and self._is_fixed(name, origin) else "student"
            if not isinstance(origin.node, Definition):
                self.variables.add(name)

    def _is_fixed(self, name: str, origin: Step) -> bool:
        """Data from a read-only cell, which a student must not be able to change."""
        reached = self.history.reached([name])
        classes = {step.node.name for step in self.history.steps if isinstance(step.node, ast.ClassDef)}
        return origin.is_locked and reached.isdisjoint(self.history.answers | classes)

    def _replay(self, name: str, origin: Step, position: int) -> None:
        """Each earlier test, as far as the last statement that may have had an effect on `name`."""
        since = self.history.steps[self.history.steps.index(origin) :]
        is_inert = isinstance(origin.node, Definition) or isinstance(
            getattr(origin.node, "value", 0), ast.Constant
        )
        touching = [
            s for s in since if s.in_test and s.position < position and name in s.reads and not is_inert
        ]
        for last in (origin, *touching):
            steps = self.history.steps_of(last.block)
            self._borrow(steps[: steps.index(last) + 1], last.position)

    def _borrow(self, steps: list[Step], position: int) -> None:
        if not self.borrowed.issuperset(steps):
            self.borrowed.update(steps)
            self.find([step.node for step in steps], position)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, needs: _Needs, nodes: list[ast.stmt], bound: set[str]) -> None:
        self.owners, self.bound = needs.owners, bound
        self.imports: set[Import] = set()
        self.looked_for: set[str] = set()
        mentions = Counter(part.id for part in walk(nodes) if isinstance(part, ast.Name))
        # Each `student.x` is a new copy. That is wanted only of what the student's functions may change.
        self.kept = [
            name
            for name in self.owners
            if name in bound
            or (name in needs.variables and mentions[name] > 1 and name not in needs.history.read_in_calls)
        ]

    def fetches(self) -> list[ast.stmt]:
        return ast.parse("\n".join(f"{_local(name)} = {self.owners[name]}.{name}" for name in self.kept)).body

    def rewrite(self, nodes: list[ast.stmt]) -> list[ast.stmt]:
        return [self.visit(node) for node in nodes if not is_import(node)]

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.owners and node.id not in self.kept:
            return ast.Attribute(ast.Name(self.owners[node.id]), node.id)
        if node.id.startswith(_DEFINES):
            self.imports.add(Import(KERNEL, "defines"))
            self.looked_for.add(ast.literal_eval(node.id[len(_DEFINES) : -1]))
        if node.id == "repr" and "repr" not in self.bound:
            self.imports.add(Import(KERNEL, "shown"))
            return ast.Name("shown")
        return ast.Name(_local(node.id), node.ctx) if node.id in self.bound | set(self.kept) else node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(_local(node.arg))


def _local(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name
