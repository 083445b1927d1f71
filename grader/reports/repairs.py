"""Repairs as staff see them: as a difference, and as groups of answers that one change mends."""

import ast
import difflib
import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field

from grader.results import ExerciseResult, Verdict

LARGE = 3  # answers in a group that is offered as a `@mistake`
SHOWN = 12  # groups for one exercise


@dataclass
class RepairGroup:
    summary: str
    behaviours: Counter[str] = field(default_factory=Counter)
    samples: dict[str, ExerciseResult] = field(default_factory=dict)  # the shortest of each behaviour

    @property
    def count(self) -> int:
        return self.behaviours.total()

    @property
    def sample(self) -> ExerciseResult:
        """A `@mistake` matches by behaviour, so the commonest behaviour stands for the group."""
        return self.samples[self.behaviours.most_common(1)[0][0]]

    @property
    def mistake(self) -> str:
        is_usable = self.count >= LARGE and self.sample.verdict is not Verdict.TIMED_OUT
        return as_mistake(self.sample) if is_usable else ""


class RepairGroups:
    """One exercise's repaired answers that no known mistake explains."""

    def __init__(self) -> None:
        self._groups: dict[str, RepairGroup] = {}

    def add(self, result: ExerciseResult) -> None:
        if not result.repair or (result.cause and not result.cause.startswith("general:")):
            return
        group = self._groups.setdefault(result.repair_summary, RepairGroup(result.repair_summary))
        group.behaviours[result.behaviour] += 1
        earlier = group.samples.get(result.behaviour, result)
        group.samples[result.behaviour] = min(earlier, result, key=lambda each: len(each.listing))

    def largest(self) -> list[RepairGroup]:
        return sorted(self._groups.values(), key=lambda group: (-group.count, group.summary))[:SHOWN]


def as_mistake(result: ExerciseResult) -> str:
    """The answer as an entry for `mistakes.py`, with its helpers inside it; "" unless it is a function."""
    statements = ast.parse(result.listing).body
    own = [each for each in statements if isinstance(each, ast.FunctionDef) and each.name == result.name]
    if not own:
        return ""
    function = own[-1]
    body = function.body[1:] if ast.get_docstring(function) else function.body
    hint = " ".join(dict.fromkeys(line.advice for line in result.lines))
    function.body = [ast.Expr(ast.Constant(hint)), *(s for s in statements if s is not function), *body]
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id == result.name:  # it calls itself
            node.id = _name_for(result)
    function.name = _name_for(result)
    return f'@mistake(of="{result.name}")\n{textwrap.dedent(ast.unparse(function))}\n'


def _name_for(result: ExerciseResult) -> str:
    return re.sub(r"\W", "_", f"{result.name}_{result.behaviour[:6]}")


def difference(result: ExerciseResult) -> list[tuple[str, str]]:
    """The lines of the code and of its repair, each with "-", "+" or " "."""
    old, new = result.listing.split("\n"), (result.repair or result.listing).split("\n")
    lines = difflib.unified_diff(old, new, n=len(old), lineterm="")
    return [(line[0], line[1:]) for line in list(lines)[3:]]  # after the three lines of heading
