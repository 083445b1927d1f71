"""An exercise's reference with one slip in it, as the lesson that a student might hand in."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

from grader.authoring.verify.mutations import Mutation, mutations, parameters_of
from grader.course import cuts
from grader.course.blanks import Blanks
from grader.course.lesson import LessonStatement
from grader.course.markers import where
from grader.loading.names import Function, span

_WIDTH = 60


@dataclass(frozen=True)
class Mutant:
    text: str  # the same from run to run, wherever the code moves: `equivalent` names a mutant by it
    where: str  # in the solution, or in one of its modules
    statement: LessonStatement
    mutation: Mutation

    def cut(self) -> cuts.Cut:
        """The edit that puts it into its cell."""
        node = self.statement.node
        return cuts.Cut(*span(node), [_mutated(node, self.mutation)])


def _mutated(node: ast.AST, mutation: Mutation) -> str:
    return ast.unparse(deepcopy(node, {id(mutation.old): mutation.new}))


def _in_removed_code(blanks: Blanks, node: ast.AST, parameters: Sequence[str] = ()) -> Iterator[Mutation]:
    """Code that students are given is not theirs to get wrong."""
    if node in blanks.removed:
        yield from mutations(node, parameters)
        return
    parameters = parameters_of(node) if isinstance(node, Function) else parameters
    for child in ast.iter_child_nodes(node):
        yield from _in_removed_code(blanks, child, parameters)


def _describe(mutation: Mutation) -> str:
    old, new = ast.unparse(mutation.context), _mutated(mutation.context, mutation)
    return " -> ".join(
        text if len(text) <= 2 * _WIDTH else f"{text[:_WIDTH]}...{text[-_WIDTH:]}" for text in (old, new)
    )


def mutants_of(blanks: Blanks, names: Collection[str]) -> Iterator[Mutant]:
    seen: Counter[str] = Counter()
    for statement in blanks.solution_of(names):
        helper = "" if statement.binds & set(names) else f"{min(statement.binds)}: "
        for mutation in _in_removed_code(blanks, statement.node):
            seen[text := helper + _describe(mutation)] += 1
            text += f" (#{seen[text]})" * (seen[text] > 1)
            line = getattr(mutation.old, "lineno", statement.node.lineno)
            yield Mutant(text, where(blanks.lesson.topic.solution, statement.cell, line), statement, mutation)
