"""Count the right intermediate results that a wrong program has reached.

Mending one of three slips seldom brings the final result any nearer. But it often gives one of the student's
variables a value that a right answer also works out on its way, such as a residual or a squared distance.
"""

import ast
from collections.abc import Sequence
from functools import cache
from typing import Any

from grader.feedback.arrays import reals
from grader.feedback.observation import Example
from grader.repair.listing import Listing
from grader.repair.screen import Execution, Screen

MAX_ENTRIES = 500  # that are kept of one intermediate result, from its end
MOST = 4  # milestones that count
WORTH = 0.12  # of each, on the scale of `closeness`


class Milestones:
    def __init__(self, screen: Screen, right_answers: Sequence[str]) -> None:
        self._screen = screen
        self._programs = [
            Listing(ast.unparse(_Noting().visit(ast.parse(answer)))).program for answer in right_answers
        ]
        self._on_the_way = cache(self._work_out)

    def credit(self, execution: Execution) -> float:
        """A loop leaves a variable with its last value, so an array is judged by its last entry too."""
        own = {number for value in execution.variables.values() for number in _numbers(value, 1)}
        return WORTH * min(MOST, len(own & self._on_the_way(execution.example)))

    def _work_out(self, example: Example) -> set[str]:
        found: set[str] = set()

        def note(value: Any) -> Any:
            found.update(_numbers(value, MAX_ENTRIES))
            return value

        screen = Screen({**self._screen.names, "_note": note}, [example], mutates=True)
        for run in filter(None, map(screen.load, self._programs)):
            run(example)
        return found.difference(*(_numbers(given, MAX_ENTRIES) for given in example.arrays.values()))


class _Noting(ast.NodeTransformer):
    """Turns `a - b` into `_note(a - b)`, and likewise every other calculation and call."""

    def visit_BinOp(self, node: ast.expr) -> ast.expr:
        self.generic_visit(node)
        return ast.Call(ast.Name("_note"), [node], [])

    visit_Call = visit_BinOp


def _numbers(value: Any, most: int) -> list[str]:
    """The last entries, rounded and without their signs. Whole numbers agree by chance, and are left out."""
    array = reals(value)
    texts = [] if array is None else [f"{abs(x):.8g}" for x in array.ravel()[-most:].tolist()]
    return [text for text in texts if "." in text]
