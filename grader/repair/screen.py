"""Try changed code on the exercise's examples, thousands of times in one process.

Every run is bounded by a count of lines executed, so the outcome does not depend on the machine's load.
"""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import FrameType
from typing import Any

import numpy as np

from grader.feedback.arrays import count, reals, whole
from grader.feedback.diagnosis import ExampleRun
from grader.feedback.hints.similarity import Similarity, similarity
from grader.feedback.observation import Example
from grader.repair.listing import Program
from grader.values.calling import attempt
from grader.values.outcome import Outcome, Raised

FILENAME = "<repair>"
STEPS_PER_RUN = 20  # work is counted in steps; one takes about as long as executing a line
STEPS_PER_CALL = 2
STEPS_PER_COMPILED_LINE = 25
MAX_STEPS = 200_000  # in one run
MAX_INT_BYTES = 500  # a variable that is larger than these keeps doubling, and would soon fill the memory
MAX_SEQUENCE_BYTES = 50_000  # and 8 more for each step that the run may take
RUNAWAY = Outcome(error=Raised(("Runaway",), ""))


class Runaway(BaseException):
    """The code has run too many lines, or a variable keeps doubling."""


@dataclass
class Execution:
    """One program on one example."""

    run: ExampleRun
    fault: str  # as `ExampleRun.fault`; empty if the result is right
    rows: set[int]  # those that ran, counted from 1
    variables: Mapping[str, Any]  # the function's own, as it left them


class Screen:
    def __init__(
        self,
        names: Mapping[str, Any],
        examples: Sequence[Example],
        mutates: bool,
        watch: Callable[[FrameType, int], None] | None = None,
    ) -> None:
        """`names` are the notebook's globals. With `mutates`, the code may change its arguments.

        `watch` is called before each line, with the frame and the count of lines so far.
        """
        self._watch = watch
        self.names, self.examples, self._mutates = names, list(examples), mutates
        self.steps = 0  # all the work so far

    @cached_property
    def numeric(self) -> bool:
        """Whether the exercise takes arrays or gives floats, so that its slips are those of formulas."""
        arrays = [reals(example.reference.value) for example in self.examples]
        values = [value for example in self.examples[:1] for value in example.call.arguments.values()]
        return any(isinstance(value, np.ndarray) for value in values) or any(
            array is not None and not whole(array) for array in arrays
        )

    def load(self, program: Program) -> Callable[[Example], Execution] | None:
        """What runs `program` on an example; None if it is not valid Python."""
        lines = [line for slot in program for line in slot]
        self.steps += STEPS_PER_COMPILED_LINE * len(lines)
        source = "\n".join(lines).replace("except:", "except Exception:")  # which lets `Runaway` through
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(source, FILENAME, "exec")
        except (SyntaxError, ValueError):
            return None
        names = {"np": np, **self.names}

        def answer(example: Example, /, *args: Any, **kwargs: Any) -> Any:
            exec(code, names)
            value = names[example.call.name]
            return value if example.call.args is None else value(*args, **kwargs)

        return lambda example: self._execute(answer, example)

    def _execute(self, answer: Callable[..., Any], example: Example) -> Execution:
        rows, steps, limit = set(), 0, _limit(example)
        variables: dict[str, Any] = {}
        module = self.names.get("__name__")

        def on_call(frame: FrameType, _event: str, _value: Any) -> Any:
            """The notebook's other functions are bounded too. A library's calls only count as work."""
            self.steps += STEPS_PER_CALL
            return on_line if frame.f_globals.get("__name__") == module else None

        def on_line(frame: FrameType, event: str, _value: Any) -> Any:
            nonlocal steps
            steps += 1
            if frame.f_code.co_filename == FILENAME:
                rows.add(frame.f_lineno)
                if self._watch and frame.f_lineno:
                    self._watch(frame, steps)
                if event == "return" and frame.f_code.co_name == example.call.name:
                    variables.update(frame.f_locals)
            if not steps % 16 and (steps > limit or _is_swollen(frame, limit)):
                raise Runaway
            return on_line

        args, kwargs = _copied(example.call.args or ()), _copied(example.call.kwargs)
        earlier = sys.gettrace()
        sys.settrace(on_call)
        try:
            if self._mutates:  # it is quicker when `attempt` has no arguments to watch for changes
                got = attempt(lambda: answer(example, *args, **kwargs), (), {})
            else:
                got = attempt(lambda *a, **k: answer(example, *a, **k), args, kwargs)
        except Runaway:
            got = RUNAWAY
        finally:
            sys.settrace(earlier)
        self.steps += STEPS_PER_RUN + steps * (1 + example.size // 300)
        most = 10 * example.size + 100
        if count(got.value, most) > most:  # such as a list that holds itself, which no comparison survives
            got = RUNAWAY
        run = ExampleRun(example, got)
        try:
            fault = run.fault
            if not fault and example.draws:
                fault = "values" * (
                    similarity(got, example.reference, run.example.tolerance, True) < Similarity.SAME
                )
        except Exception:  # changed code can return anything
            fault = "error"
        return Execution(run, fault, rows, variables)


def _copied(value: Any) -> Any:
    """`deepcopy`, quicker for the commonest arguments."""
    if type(value) in (int, float, str):
        return value
    if type(value) in (list, tuple):
        return type(value)(map(_copied, value))
    return value.copy() if type(value) is np.ndarray else deepcopy(value)


def _is_swollen(frame: FrameType, limit: int) -> bool:
    return any(
        sys.getsizeof(value) > (MAX_INT_BYTES if type(value) is int else MAX_SEQUENCE_BYTES + 8 * limit)
        for value in frame.f_locals.values()
        if type(value) in (int, list, tuple, str)
    )


@lru_cache(maxsize=256)
def _limit(example: Example) -> int:
    """The steps that a run may take: two nested loops over the data, or one that an argument repeats."""
    values = list(example.call.arguments.values())
    repeats = max((value for value in values if type(value) is int), default=0)
    size = count(values) + 2
    return min(MAX_STEPS, 100 + 4 * size**2 + 4 * size * max(repeats, 0))
