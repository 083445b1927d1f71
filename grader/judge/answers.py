"""A notebook's answers, ready to be tested: which statements run for an exercise, and in which process."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

from grader.judge.exercises import Exercise
from grader.judge.session import Host, Job, Session
from grader.loading.places import find_place
from grader.loading.program import Program, Step
from grader.loading.source import Source

if TYPE_CHECKING:
    from grader.judge.reference import Reference

Names = frozenset[str]
Extent = Literal["slice", "no demos", "whole", "kernel"]  # how much of the notebook runs, and how


class Answers:
    """`asked` has the names that each exercise's tests ask for, as far as those are known."""

    def __init__(
        self,
        source: Source,
        start: Callable[[Program], Host],
        reference: "Reference",
        asked: Mapping[Exercise, Names],
    ) -> None:
        self.source, self._start, self._reference, self._asked = source, start, reference, asked
        self._shortcuts = reference.shortcuts
        self._settings = reference.settings_for(source)
        self.seconds: float | None = None  # in the place of each exercise's own
        self.passed: set[str] = set()  # the names of the exercises that have passed so far
        self.latest: Session | None = None
        self.sessions: dict[tuple[str, bool, bool], Session] = {}
        self.slice, self._until = cache(self._slice), cache(self._until_place)
        self._whole, self._shared = cache(self._whole_notebook), cache(self._shared_names)
        self.without_demos = cache(self._without_demos)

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
        names = self.names(exercise)
        is_pure = self._shortcuts.shared_process and self.is_pure(exercise)
        program_for: Callable[[Names], Program]
        if extent == "kernel":
            cells = self.source.in_kernel(self._until(exercise) if exercise.placed else None)
            kind, program_for = "kernel", partial(self._same, cells)
        elif exercise.placed:
            kind, program_for = "placed", partial(self._same, self._until(exercise))
        elif extent == "whole" or exercise.runs_inside or not self._shortcuts.slices:
            kind, program_for = "whole", partial(self._same, self._whole())
        elif extent == "no demos":
            kind, program_for = extent, partial(self._same, self.without_demos())
        elif self._can_share(exercise):
            kind, program_for = "shared", self._shared_slice
        else:
            kind, program_for = "own", self.slice
        seconds, asks_ahead = (
            self.seconds or exercise.seconds,
            self._shortcuts.ask_ahead and is_pure and not lent,
        )
        job = Job(names, program_for, seconds, is_pure, lent or {}, self._statement_seconds, asks_ahead)
        key = kind, secret, bool(lent) and not program_for(names).is_pure  # reloading would take long
        if key not in self.sessions:
            self.sessions[key] = Session(self.source, self._start, self._settings, job)
        elif not (self._shortcuts.shared_process or exercise.placed or keep_state):
            self.sessions[key].stop()
        self.sessions[key].begin(job, keep_state or (exercise.placed and not lent))
        self.latest = self.sessions[key]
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

    def _can_share(self, exercise: Exercise) -> bool:
        """Reading a variable leaves nothing behind either."""
        if not self._shortcuts.shared_process or exercise.placed or exercise.runs_inside:
            return False
        return self.is_pure(exercise) or self.names(exercise).isdisjoint(self._reference.functions)

    def _shared_names(self) -> Names:
        return frozenset().union(*map(self.names, filter(self._can_share, self._asked)))

    def _shared_slice(self, names: Names) -> Program:
        return self.slice(self._shared() | names)

    def _slice(self, names: Names) -> Program:
        return self.source.program(*self._by_kind(names))

    def _whole_notebook(self) -> Program:
        return self.source.whole(*self._by_kind(frozenset().union(*self._asked.values())))

    def _without_demos(self) -> Program:
        """Every statement but the lesson's own demos, unless another statement needs one of those."""
        own = {
            step.position for step in self.source.steps if step.statement.form not in self._reference.demos
        }
        return self.source.program(*self._by_kind(frozenset().union(*self._asked.values())), also=own)

    def _until_place(self, exercise: Exercise) -> Program:
        place = find_place(self.source.document, exercise.name, self._reference.topic.document)
        return self.source.until(place, [each.name for each in self._asked if each.runs_inside])

    def _same(self, program: Program, _names: Names) -> Program:
        return program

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
