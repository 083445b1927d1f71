"""Where each name in an old notebook comes from, at each point of its run."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.authoring.importers.assignment import Assignment, Block, Code, OldTest
from grader.authoring.release.lesson import Definition, is_import, uses
from grader.errors import TopicError
from grader.loading.scanning.forms import span
from grader.selfcheck.pending import names_in

BUILTINS = frozenset(vars(builtins))


@dataclass(frozen=True, eq=False)
class Step:
    """A top-level statement of the notebook."""

    block: Code | OldTest
    position: int  # its block's
    node: ast.stmt

    @cached_property
    def makes(self) -> set[str]:
        return names_in(self.node)[1]

    @cached_property
    def changes(self) -> set[str]:
        return self.makes | names_in(self.node)[2]

    @cached_property
    def reads(self) -> set[str]:
        return set(free_names([self.node]))

    @property
    def in_test(self) -> bool:
        return isinstance(self.block, OldTest)

    @cached_property
    def is_answer(self) -> bool:
        first, last = span(self.node)
        return isinstance(self.block, Code) and not self.block.solved.isdisjoint(range(first, last + 1))

    @property
    def is_locked(self) -> bool:
        return isinstance(self.block, Code) and self.block.locked

    @property
    def is_public(self) -> bool:
        """Whether a submission has it. A hidden statement's text is not in what students saw."""
        if isinstance(self.block, Code):
            return True
        line = self.block.cases[0].cell.source.split("\n")[self.node.lineno - 1]
        return line in self.block.public[0].cell.source.split("\n")


class History:
    def __init__(self, assignment: Assignment) -> None:
        self.positions = {block: position for position, block in enumerate(assignment.blocks)}
        self.steps = [
            Step(block, position, node)
            for block, position in self.positions.items()
            if isinstance(block, Code | OldTest)
            for node in _statements(assignment, block)
        ]
        self.lesson = [step for step in self.steps if not step.in_test]
        self.defined = {name for step in self.lesson for name in step.makes}
        answers = [step for step in self.lesson if step.is_answer]
        imported = {name for step in self.steps if is_import(step.node) for name in step.makes}
        self.answers = {name for step in answers for name in step.makes | (step.changes - imported)}
        self.answers &= self.defined
        self.behind_answers = self.reached(name for step in answers for name in step.reads)
        definitions = (step for step in self.lesson if isinstance(step.node, Definition))
        self.read_in_calls = {name for step in definitions for name in step.reads}

    def reached(self, names: Iterable[str]) -> set[str]:
        """These names, and all that the lesson makes them from."""
        found, waiting = set[str](), set(names)
        while waiting:
            found |= waiting
            makers = (step for step in self.lesson if step.changes & waiting and not is_import(step.node))
            waiting = {name for step in makers for name in step.reads} - found
        return found

    def origin(self, name: str, position: int) -> Step | None:
        """The last statement before a block to bind `name`. A test may only put a definition back."""
        steps = [step for step in self.steps if step.position < position and name in step.makes]
        own = [step for step in steps if not step.in_test]
        if own and name in self.answers and isinstance(own[-1].node, Definition):
            return own[-1]
        return steps[-1] if steps else None

    def is_rebound(self, name: str, origin: Step, position: int) -> bool:
        """Whether a submission gives `name` another meaning after the block at `position`."""
        later = [s for s in self.steps if s.position > position and name in s.makes and s.is_public]
        if isinstance(origin.node, Definition):
            later = [step for step in later if isinstance(step.node, Definition)]
        return any(step.is_answer or ast.dump(step.node) != ast.dump(origin.node) for step in later)

    def steps_of(self, block: Block) -> list[Step]:
        return [step for step in self.steps if step.block is block]


def _statements(assignment: Assignment, block: Code | OldTest) -> list[ast.stmt]:
    if isinstance(block, Code):
        return assignment.statements(block.cell)
    try:
        return assignment.statements(block.cases[0].cell) if block.is_cell else []
    except TopicError:  # it will become a manual item
        return []


def free_names(nodes: Sequence[ast.AST]) -> list[str]:
    """The names that code reads before it has bound them itself, in order."""
    events = [event for node in nodes for event in _events(node)]
    ever = {name for kind, name in events if kind == "bind"}
    bound, free = set[str](), []
    for kind, name in events:
        if kind == "bind":
            bound.add(name)
        elif name not in (ever if kind == "read in a call" else bound):
            free.append(name)
    return list(dict.fromkeys(free))


def _events(node: ast.AST) -> Iterator[tuple[str, str]]:
    parts: Iterable[ast.AST] = ()
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
            inner = (part for part in ast.walk(node) if isinstance(part, Definition | ast.alias))
            own = {getattr(part, "asname", None) or part.name for part in inner}
            shared = {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}
            yield from (("read in a call", name) for name in sorted((uses(node) - own) | shared))
            if not isinstance(node, ast.Lambda):
                yield "bind", node.name
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            yield from (("read", name) for name in sorted(uses(node)))
        case ast.Name(name, context):
            yield "bind" if isinstance(context, ast.Store) else "read", name
        case ast.alias(name, alias):
            yield "bind", alias or name.partition(".")[0]
        case ast.AugAssign(ast.Name(name), _, value):
            yield "read", name
            parts = [value, node.target]
        case ast.Assign(targets, value):
            parts = [value, *targets]
        case ast.For(target, values, body, otherwise):
            parts = [values, target, *body, *otherwise]
        case _:
            if isinstance(node, ast.ExceptHandler) and node.name:
                yield "bind", node.name
            parts = ast.iter_child_nodes(node)
    for part in parts:
        yield from _events(part)
