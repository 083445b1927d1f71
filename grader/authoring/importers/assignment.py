"""An old tool's assignment, in terms that no longer depend on the tool."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from grader.course.lesson import parsed


@dataclass(frozen=True, eq=False)
class Prose:
    text: str
    images: Mapping[str, Any] = field(default_factory=dict)  # Jupyter calls each cell's own "image.png"


@dataclass(frozen=True, eq=False)
class Code:
    """A code cell without the old tool's markers."""

    source: str
    solved: frozenset[int] = frozenset()  # the lines that students write, counted from 1
    locked: bool = False  # the old tool undid a student's changes to it


@dataclass(frozen=True)
class OldCase:
    source: str
    output: str | None = None  # what a doctest expects to see
    advice: str = ""  # for a student who fails it


@dataclass(frozen=True, eq=False)
class OldTest:
    """Cases that earn their points together or not at all."""

    name: str
    exercise: str
    points: float
    cases: tuple[OldCase, ...]
    public: tuple[OldCase, ...]  # what students could see of them
    is_cell: bool = False  # it ran as a cell of the notebook, and left its names there

    @property
    def hidden(self) -> bool:
        return self.public != self.cases

    @property
    def visible(self) -> list[ast.stmt]:
        return [node for case in self.public for node in statements(case.source)]


@dataclass(frozen=True, eq=False)
class Manual:
    """Something that a person marks."""

    name: str
    points: float
    model: Prose  # for the person's eyes only
    prompt: Prose = Prose("")  # what a written answer follows in a submission, if there is text to find


Block = Prose | Code | OldTest | Manual


@dataclass
class OldAssignment:
    path: Path
    tool: str
    blocks: list[Block] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # those that it lists; its code may name others
    secret_files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seed: int | None = None  # set before each cell when grading
    seed_variable: str = ""  # is set to the seed. If there is none, the global generators are seeded.

    @property
    def tests(self) -> list[OldTest]:
        return [block for block in self.blocks if isinstance(block, OldTest)]

    @property
    def marked_by_hand(self) -> list[Manual]:
        return [block for block in self.blocks if isinstance(block, Manual) and block.points]

    def set_apart(self, failing: Mapping[OldTest, str]) -> bool:
        """Keep tests that the solution fails from blocking their question's others. True if any was moved.

        Nobody gets a score for an exercise with such a test, so it becomes an exercise of its own. If it
        has no points, it is left out.
        """
        working = {test.exercise for test in self.tests if test not in failing}
        strays = [t for t in failing if (t.exercise in working and t.name != t.exercise) or not t.points]
        for test in strays:
            place = self.blocks.index(test)
            self.blocks[place : place + 1] = [replace(test, exercise=test.name)] if test.points else []
            if not test.points:
                self.notes.append(f"{test.name} is left out: it has no points, and the solution fails it.")
        return bool(strays)

    def ask(self, name: str, points: float, model: Prose, template: Prose) -> None:
        """Add a written answer. The prose just before it becomes its prompt.

        As a part of the lesson, its `template` is not taken for an answer until a student changes it.
        """
        if self.blocks and isinstance(last := self.blocks[-1], Prose):
            self.blocks[-1] = Manual(name, points, model, last)
        else:
            self.blocks.append(Manual(name, points, model))
        if template.text.strip():
            self.blocks.append(template)


@cache
def statements(code: str) -> list[ast.stmt]:
    """None are found in code that is not valid Python."""
    return tree.body if (tree := parsed(code)) else []


def sources(block: Block) -> list[str]:
    if isinstance(block, OldTest):
        return [case.source for case in block.cases]
    return [block.source] if isinstance(block, Code) else []


def statements_in(*blocks: Block) -> list[ast.stmt]:
    return [node for block in blocks for source in sources(block) for node in statements(source)]


def together(parts: Sequence[Prose]) -> Prose:
    """As one cell. Of two images with one name, it keeps the first."""
    images = {name: image for part in reversed(parts) for name, image in part.images.items()}
    return Prose("\n\n".join(part.text for part in parts).strip(), images)


def secret(text: str) -> str:
    """Prose that students do not get."""
    return f"### BEGIN SOLUTION\n{text}\n### END SOLUTION" if text.strip() else ""


def fenced(code: Iterable[str]) -> str:
    """Code, for a Markdown cell."""
    return "\n\n".join(f"```python\n{source}\n```" for source in code)


def unused(name: str, taken: set[str]) -> str:
    """`name`, numbered if need be so that it differs from those in `taken`, to which it is added."""
    found, number = name, 1
    while found.casefold() in taken:
        number += 1
        found = f"{name}_{number}"
    taken.add(found.casefold())
    return found
