"""A notebook's answers, ready to be tested: which statements run for an exercise, and in which process."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from grader.judge.exercises import Exercise
from grader.judge.session import Host, Job, Session
from grader.loading.places import find_place
from grader.loading.program import Program, Step
from grader.loading.source import Source

if TYPE_CHECKING:
    from grader.judge.reference import Reference


class InKernel(NamedTuple):
    """Whole cells, in IPython's own shell."""

    numpy: tuple[int, ...] = ()  # the release to imitate, if NumPy is not to have all its old names


Names = frozenset[str]
Extent = Literal["slice", "no demos", "whole"] | InKernel  # how much runs, and how


class Answers:
    def __init__(self, source: Source, start: Callable[[Program], Host], reference: "Reference") -> None:
        self.source, self._start, self._reference = source, start, reference
        self._shortcuts, self._asked = reference.shortcuts, reference.asked
        self._settings = reference.settings_for(source)
        self.seconds: float | None = None  # in the place of each exercise's own
        self.passed: set[str] = set()  # the names of the exercises that have passed so far
        self.latest: Session | None = None  # the last that the present attempt has used
        self.sessions: dict[tuple[str, bool, bool], Session] = {}
        self.slice, self._until = cache(self._slice), cache(self._until_place)

    def session(
        self,
        exercise: Exercise,
        *,
        extent: Extent = "slice",
        secret: bool = False,
        lent: Mapping[str, Any] | None = None,
        keep_state: bool = False,
    ) -> Session:
        """A session that is ready for an attempt at `exercise`.

        Secret tests that run inside get a process of their own, from which nothing reaches the report.
        Placed exercises carry on in one process, as they did in the tool that they were imported from.
        """
        kind, program_for = self._choose(exercise, extent)
        names, is_pure = self.names(exercise), self._shortcuts.shared_process and self.is_pure(exercise)
        asks_ahead = self._shortcuts.ask_ahead and is_pure and not lent
        seconds = self.seconds or exercise.seconds
        job = Job(names, program_for, seconds, is_pure, lent or {}, self._statement_seconds, asks_ahead)
        key = kind, secret, bool(lent) and not program_for(names).is_pure  # reloading would take long
        if key not in self.sessions:
            self.sessions[key] = Session(self.source, self._start, self._settings, job)
        elif not (self._shortcuts.shared_process or exercise.placed or keep_state):
            self.sessions[key].stop()
        self.latest = self.sessions[key]
        self.latest.begin(job, keep_state or (exercise.placed and not lent))
        return self.latest

    def names(self, exercise: Exercise) -> Names:
        return self._asked.get(exercise) or frozenset(exercise.names)

    def is_pure(self, exercise: Exercise) -> bool:
        """Whether its answers are built only from their arguments, constants and pure definitions."""
        return not (exercise.placed or exercise.runs_inside) and all(
            map(self.source.is_pure, self.names(exercise))
        )

    def close(self) -> None:
        for session in self.sessions.values():
            session.stop()

    @cached_property
    def without_demos(self) -> Program:
        """Every statement but the lesson's own demos, unless another statement needs one of those."""
        demos = self._reference.demos
        own = {step.position for step in self.source.steps if step.statement.form not in demos}
        return self.source.program(*self._by_kind(self._names_of(self._asked)), also=own)

    def _choose(self, exercise: Exercise, extent: Extent) -> tuple[str, Callable[[Names], Program]]:
        """Which of the processes it runs in, and the program for the names that its tests ask for."""
        if isinstance(extent, InKernel):
            cells = self.source.in_kernel(self._until(exercise) if exercise.placed else None, extent.numpy)
            return f"kernel {extent.numpy}", lambda _names: cells
        if exercise.placed:
            return "placed", lambda _names: self._until(exercise)
        if extent == "whole" or exercise.runs_inside or not self._shortcuts.slices:
            return "whole", lambda _names: self._whole
        if extent == "no demos":
            return extent, lambda _names: self.without_demos
        if exercise in self._sharing:
            return "shared", lambda names: self.slice(self._names_of(self._sharing) | names)
        return "own", self.slice

    @cached_property
    def _sharing(self) -> set[Exercise]:
        """The exercises that leave nothing behind: pure functions, and variables that are only read."""
        return {
            exercise
            for exercise in self._asked
            if self._shortcuts.shared_process and not (exercise.placed or exercise.runs_inside)
            if self.is_pure(exercise) or self.names(exercise).isdisjoint(self._reference.functions)
        }

    @cached_property
    def _whole(self) -> Program:
        return self.source.whole(*self._by_kind(self._names_of(self._asked)))

    def _slice(self, names: Names) -> Program:
        return self.source.program(*self._by_kind(names))

    def _until_place(self, exercise: Exercise) -> Program:
        place = find_place(self.source.document, exercise.name, self._reference.topic.document)
        return self.source.until(place, [each.name for each in self._asked if each.runs_inside])

    def _names_of(self, exercises: Iterable[Exercise]) -> Names:
        return frozenset().union(*map(self.names, exercises))

    def _by_kind(self, names: Names) -> tuple[Names, Names]:
        """Values, then functions."""
        return names - self._reference.functions, names & self._reference.functions

    def _statement_seconds(self, step: Step) -> float:
        """A statement gets as long as the slowest exercise that needs it."""
        usual = self.seconds or self._settings.seconds
        slow = (each for each in self._asked if each.seconds > usual)
        programs = (
            (each, self._until(each) if each.placed else self.slice(self.names(each))) for each in slow
        )
        return max((each.seconds for each, program in programs if step in program.steps), default=usual)
