"""Try changed code on the exercise's examples, thousands of times in one process.

Every run is bounded by a count of lines executed, so the outcome does not depend on the machine's load.
"""

import pickle
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from types import CodeType, FrameType
from typing import Any

import numpy as np

from grader.feedback.arrays import count, reals, whole
from grader.feedback.observation import Example
from grader.repair.closeness import Ending, ending
from grader.repair.listing import Program
from grader.values.calling import attempt
from grader.values.outcome import Outcome, Raised

FILENAME = "<repair>"
STEPS_PER_RUN = 30  # work is counted in steps; one takes about as long as executing a line
STEPS_PER_CALL = 4
STEPS_PER_COMPILED_LINE = 30
STEPS_PER_COMPARISON = 150
MAX_STEPS = 100_000  # in one run
MAX_INT_BYTES = 500  # a variable that is larger than these keeps doubling, and would soon fill the memory
MAX_SEQUENCE_BYTES = 50_000  # and 8 more for each step that the run may take
MAX_POWER_BITS = 100_000


class Runaway(BaseException):
    """The code has run too many lines, or is making a value too large to hold."""


class _Exponent(int):
    """A huge power takes minutes within a single line, so `a ** b` is run as `a ** _exponent ** b`."""

    def __pow__(self, exponent: Any) -> Any:  # type: ignore[override]
        return _Exponent(exponent) if type(exponent) is int else exponent

    def __rpow__(self, base: Any) -> Any:  # type: ignore[override]
        if type(base) is int and (base.bit_length() - 1) * self > MAX_POWER_BITS:
            raise Runaway
        return base ** int(self)


@dataclass(slots=True)
class Execution:
    """One program on one example."""

    example: Example
    ending: Ending
    slots: list[int]  # in the order in which they ran
    variables: Mapping[str, Any]  # the function's own, as it left them

    @property
    def crashed_at(self) -> int | None:
        return self.slots[-1] if self.slots and self.ending.fault.endswith("Error") else None

    @property
    def gist(self) -> object:
        """Equal for runs that end alike."""
        sizes = (count(value, 99) for value in self.variables.values())
        return self.ending.gist if self.ending.nearness else (self.ending.fault, len({*self.slots}), *sizes)

    def improves(self, before: "Execution", or_differs: bool) -> bool:
        """Whether it comes nearer than `before`. With `or_differs`, another result as near will do."""
        now, then = self.ending, before.ending
        if not now.nearness:  # it gets further, or a misspelt name is mended and the line fails anew
            is_named = then.fault == "NameError" != now.fault
            return not then.nearness and len({*self.slots}) + is_named > len({*before.slots})
        is_other = or_differs and now.nearness == then.nearness and now.gist != then.gist
        return not now.fault or now.nearness > then.nearness or is_other


Run = Callable[[Example], Execution]


class Screen:
    def __init__(self, names: Mapping[str, Any], examples: Sequence[Example], mutates: bool) -> None:
        """`names` are the notebook's globals. With `mutates`, the code may change its arguments."""
        self.watch: Callable[[FrameType, int], None] | None = None  # told of each line's frame and slot
        self.names, self.examples, self._mutates = names, list(examples), mutates
        self.steps = 0  # all the work so far
        self._limits: dict[Example, int] = {}
        self._endings: dict[object, Ending] = {}  # most edits lead to one of a few results

    @cached_property
    def numeric(self) -> bool:
        """Whether the exercise takes arrays or gives floats, so that its slips are those of formulas."""
        given = [value for example in self.examples[:1] for value in example.call.arguments.values()]
        takes_array = any(isinstance(value, np.ndarray) for value in given)
        return takes_array or any(has_floats(example.reference.value) for example in self.examples)

    def allow_for(self, right: Program) -> None:
        """Let every run take a few times as many steps as this right answer, which may be recursive."""
        if run := self.load(right):
            for example in self.examples:
                usual, self._limits[example] = self._limit(example), MAX_STEPS
                self._limits[example] = min(MAX_STEPS, max(usual, 3 * len(run(example).slots)))

    def load(self, program: Program) -> Run | None:
        """What runs `program` on an example; None if it is not valid Python."""
        slots = [0, *(at for at, slot in enumerate(program) for line in slot for _row in line.split("\n"))]
        self.steps += STEPS_PER_COMPILED_LINE * len(slots)
        source = "\n".join(sum(program, ()))
        source = source.replace("except:", "except Exception:")  # which lets `Runaway` through
        if "**" in source:
            source = re.sub(r"(?<=[\w)\]]) *\*\*(?!=| *2\b)", " ** _exponent **", source)
            source = re.sub(r"\*\*=(.+)", r"**= _exponent ** (\1)", source)
        try:
            code = compile(source, FILENAME, "exec")
        except (SyntaxError, ValueError):
            return None
        return partial(self._run, code, slots, {"np": np, "_exponent": _Exponent(), **self.names})

    def _run(self, code: CodeType, slots: list[int], names: dict[str, Any], example: Example) -> Execution:
        """`slots` has the slot of each of the code's rows, which are counted from 1."""
        ran: list[int] = []
        variables: dict[str, Any] = {}
        steps, limit, module, call = 0, self._limit(example), names.get("__name__"), example.call

        def on_call(frame: FrameType, _event: str, _value: Any) -> Any:
            """The notebook's other functions are bounded too. A library's calls only count as work."""
            self.steps += STEPS_PER_CALL
            return on_line if frame.f_globals.get("__name__") == module else None

        def on_line(frame: FrameType, event: str, _value: Any) -> Any:
            nonlocal steps
            steps += 1
            if frame.f_code.co_filename == FILENAME:
                ran.append(slots[frame.f_lineno or 0])
                if self.watch:
                    self.watch(frame, ran[-1])
                if event == "return" and frame.f_code.co_name == call.name:
                    variables.update(frame.f_locals)
            if not steps % 16 and (steps > limit or _is_swollen(frame, limit)):
                raise Runaway
            return on_line

        def traced(*args: Any, **kwargs: Any) -> Any:
            earlier = sys.gettrace()
            sys.settrace(on_call)
            try:
                exec(code, names)
                return names[call.name] if call.args is None else names[call.name](*args, **kwargs)
            finally:
                sys.settrace(earlier)

        args, kwargs = _copied(call.args or ()), deepcopy(call.kwargs) if call.kwargs else {}
        try:
            if self._mutates:  # it is quicker when `attempt` has no arguments to watch for changes
                got = attempt(partial(traced, *args, **kwargs), (), {}, _kind_of)
            else:
                got = attempt(traced, args, kwargs, _kind_of)
        except Runaway as error:
            got = Outcome(error=_kind_of(error))
        self.steps += STEPS_PER_RUN + steps * (1 + self.numeric * example.size // 300)
        return Execution(example, self._ending(example, got), ran, variables)

    def _ending(self, example: Example, got: Outcome) -> Ending:
        try:
            key = example, pickle.dumps(got.value), got.error, got.changed, got.value is None and got.printed
        except Exception:  # changed code can return anything
            return ending(example, got)
        if key not in self._endings:
            self.steps += STEPS_PER_COMPARISON + len(key[1]) // 20
            self._endings[key] = ending(example, got)
        return self._endings[key]

    def _limit(self, example: Example) -> int:
        """The steps that a run may take: two nested loops over the data, or one that an argument repeats."""
        if example not in self._limits:
            values = list(example.call.arguments.values())
            repeats = max([0, *(value for value in values if type(value) is int and value < MAX_STEPS // 10)])
            size = 2 + sum(len(value) if type(value) is str else count(value) for value in values)
            self._limits[example] = min(MAX_STEPS, 100 + 3 * size**2 + 4 * size * repeats)
        return self._limits[example]


def has_floats(value: Any) -> bool:
    return (array := reals(value)) is not None and not whole(array)


def _kind_of(error: BaseException) -> Raised:
    return Raised(tuple(kind.__name__ for kind in type(error).__mro__), "")


def _copied(value: Any) -> Any:
    """`deepcopy`, quicker for the commonest arguments."""
    if type(value) in (list, tuple):
        return type(value)([item if type(item) in (int, float, str) else _copied(item) for item in value])
    return value.copy() if type(value) is np.ndarray else deepcopy(value)


def _is_swollen(frame: FrameType, limit: int) -> bool:
    for value in frame.f_locals.values():
        most = MAX_INT_BYTES if type(value) is int else MAX_SEQUENCE_BYTES + 8 * limit
        if type(value) in (int, list, tuple, str) and value.__sizeof__() > most:
            return True
    return False
