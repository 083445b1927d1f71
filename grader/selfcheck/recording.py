"""What the self-check knows of a topic: calls and their outcomes as plain data, and its public tests.

Released stubs hold these classes by name and by the position of each field, so add fields only at the end.
"""

import lzma
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from grader.feedback.observation import Call, Example
from grader.feedback.pictures import Bars, Boundary, Curve, Picture, Table
from grader.values.close import Close
from grader.values.outcome import Outcome
from grader.values.wire import decode, encode

_OURS = "gradewell object"


@dataclass(frozen=True, eq=False)
class RecordedTest:
    name: str
    title: str
    points: float
    hidden: bool
    mutates: bool
    steps: list[int]  # positions among the exercise's examples, in the order in which they are tried
    complete: bool  # passing these steps is all that the real test asks
    source: str = ""  # of a public test, with the module-level statements that it needs


@dataclass(frozen=True, eq=False)
class RecordedExercise:
    """Also the `KnownAnswers` that the self-check's hints are worked out from."""

    name: str
    names: tuple[str, ...]
    kinds: dict[str, str]  # of its fixed answers, "x" or "f()": only the kind of value, or "" for any
    parameters: tuple[str, ...]
    tests: list[RecordedTest]
    examples: list[Example]
    hints: dict[str, str]
    mistakes: dict[str, list[Outcome | None]]  # for each example
    picture: Picture | None
    results: list[tuple[Call, Outcome]]  # the reference's, for the picture
    helpers: list[tuple[Call, Outcome]]  # what right answers asked of earlier exercises, for follow-through
    seconds: float = 0.0  # 0 in a stub from Gradewell 0.1, where the topic's limit holds
    placed: bool = False  # its tests run at a place in the notebook, and not at its end
    is_overwritten: bool = False  # the lesson goes on to change what its tests read

    def mistake(self, name: str, call: Call) -> Outcome | None:
        outcomes = zip(self.examples, self.mistakes[name], strict=True)
        return next((outcome for example, outcome in outcomes if example.call is call), None)

    def reference(self, call: Call) -> Outcome | None:
        return look_up(self.results, call)


@dataclass(frozen=True, eq=False)
class Recording:
    exercises: list[RecordedExercise]
    follow_through: bool
    seconds: float
    forbid: tuple[str, ...]
    written: tuple[str, ...] = ()  # the names of the written answers
    modules: dict[str, list[str]] = field(default_factory=dict)  # the exercises in each module, by its path
    formerly: dict[str, list[str]] = field(default_factory=dict)  # earlier names, by today's
    seed_each_cell: int | None = None

    def before(self, exercise: RecordedExercise) -> list[RecordedExercise]:
        return self.exercises[: self.exercises.index(exercise)]

    @property
    def unrecorded(self) -> Mapping[str, list[str]]:
        """By exercise, the tests of which the self-check runs only a part, or nothing."""
        return {each.name: [test.name for test in each.tests if not test.complete] for each in self.exercises}

    @property
    def variables(self) -> list[str]:
        return [name for exercise in self.exercises for name in exercise.kinds if "(" not in name]


def look_up(table: list[tuple[Call, Outcome]], call: Call) -> Outcome | None:
    """The outcome of the same call, give or take rounding."""
    given = call.args, dict(call.kwargs)
    for known, outcome in table:
        if known.name == call.name and not Close((known.args, known.kwargs), 1e-9, 1e-12).mismatch(given):
            return outcome
    return None


_CLASSES = (Recording, RecordedExercise, RecordedTest, Call, Example, Close, Curve, Boundary, Bars, Table)
_BY_NAME = {kind.__name__: kind for kind in _CLASSES}


def compressed(recording: Recording) -> bytes:
    settings = {"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "dict_size": 2**20, "pb": 0}
    return lzma.compress(encode(_flat(recording)), filters=[settings])


def loads(data: bytes) -> Recording:
    recording: Recording = _built(decode(data))
    return recording


def _flat(value: Any) -> Any:
    """Our own objects as `{_OURS: (kind, *fields)}`, which the wire can carry."""
    if type(value) in _CLASSES:
        return {_OURS: (type(value).__name__, *(_flat(getattr(value, each.name)) for each in fields(value)))}
    return type(value)(map(_flat, value)) if type(value) in (list, tuple) else value


def _built(value: Any) -> Any:
    if type(value) is dict and _OURS in value:
        kind, *parts = value[_OURS]
        return _BY_NAME[kind](*map(_built, parts))
    return type(value)(map(_built, value)) if type(value) in (list, tuple) else value
