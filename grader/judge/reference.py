"""The solution, run in the judge's own process, or in the sandbox like a submission."""

import ast
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from grader.course.settings import Settings
from grader.course.topic import Topic, files_in
from grader.errors import TopicError, Unreadable
from grader.judge.answers import Answers, Extent, Names
from grader.judge.exercises import Exercise
from grader.judge.local import LocalHost, importable
from grader.judge.session import Job, Session
from grader.judge.shortcuts import Shortcuts
from grader.loading.names import names_in, package
from grader.loading.program import Program
from grader.loading.source import Source
from grader.sandbox import scratch
from grader.sandbox.sandbox import Sandbox
from grader.values.outcome import Raised


class Reference:
    def __init__(self, topic: Topic, shortcuts: Shortcuts) -> None:
        self.topic, self.shortcuts = topic, shortcuts
        paths = (path for path in files_in(topic.folder) if path.suffix == ".py")
        self._files = {path.relative_to(topic.folder).as_posix(): path.read_bytes() for path in paths}
        try:
            self.source = Source(topic.document, self._files)
        except Unreadable as error:
            raise TopicError(f"{topic.solution}: {error}") from None
        self.modules = {path: self._files[path] for path in {*self.source.module_paths, *topic.modules}}
        self.functions = frozenset(self.source.callables)
        self.asked: dict[Exercise, Names] = {}  # the names that each exercise's tests ask for
        self.needs_whole: set[Exercise] = set()  # the solution's slice does not pass these
        self._values: Session | None = None
        self._copies: TemporaryDirectory[str] | None = None

    def close(self) -> None:
        if self._copies:
            self._copies.cleanup()

    def settings_for(self, source: Source) -> Settings:
        """The solution may use what students may not."""
        return replace(self.topic.settings, forbid=()) if source is self.source else self.topic.settings

    def answers(self, given: Mapping[str, Any] | None = None) -> Answers:
        """A copy of the solution with globals of its own, in which `given` replaces some names."""
        return Answers(self.source, partial(self._host, given or {}), self)

    def answering(self, name: str, answer: Any) -> Answers:
        """The solution with the author's `answer` in the place of `name`. A dict replaces several names."""
        if answer is None or isinstance(answer, dict):
            return self.answers(answer)
        return self.answers({name: answer if name in self.functions else answer()})

    def sandboxed(self, sandbox: Sandbox) -> Answers:
        return Answers(self.source, partial(start_in, sandbox, self.modules), self)

    def session(self, answers: Answers, exercise: Exercise, secret: bool = False) -> Session:
        return answers.session(exercise, extent=self.extent(exercise), secret=secret)

    def extent(self, exercise: Exercise) -> Extent:
        """How much of the solution must run for it to pass."""
        return "whole" if exercise in self.needs_whole else "slice"

    @cached_property
    def demos(self) -> set[Hashable]:
        """The forms of the lesson's statements that none of its answers needs."""
        needed = self.answers().slice(frozenset(name for each in self.asked for name in each.names)).steps
        return {step.statement.form for step in self.source.steps} - {step.statement.form for step in needed}

    def value(self, name: str) -> Any:
        """The object itself. Raises AttributeError, with the cause if its statement failed."""
        if name not in self.source.defined:
            raise AttributeError(f"{self.topic.solution.name} does not define {name}")
        session = self._loaded([name])
        assert isinstance(session.host, LocalHost)
        if homes := session.host.server.workspace.homes(name):
            return homes[0][name]
        errors = (why for step, why in session.failures.items() if name in step.names.binds)
        why = next((f": {each.kinds[0]}: {each.message}" for each in errors if isinstance(each, Raised)), "")
        raise AttributeError(f"{self.topic.solution.name} could not define {name}{why}")

    def forget_values(self) -> None:
        """So that `from solution import f` gives objects that no test has touched."""
        self._values = None

    def classify(self, names: Iterable[str]) -> None:
        """Find the functions among `names` that no `def` gives away, such as a lambda."""
        unknown = self.source.defined.intersection(names) - self.functions
        if unknown:
            self._loaded(unknown)
        for name in unknown:
            with suppress(AttributeError):
                self.functions |= {name} if callable(self.value(name)) else set()

    def imports(self) -> set[str]:
        """The libraries that the graded code needs."""
        answers, own = self.answers(), {Path(path).stem for path in self._files}
        programs = (self.session(answers, exercise).program for exercise in self.asked)
        modules = {module for program in programs for module in program.modules}
        for test in (test for exercise in self.asked for test in exercise.tests if test.inside):
            modules |= names_in(ast.parse(test.bare_source)).imports
        return {module for module in modules if package(module) not in own}

    def importable(self) -> AbstractContextManager[None]:
        """In the block, the topic's modules can be imported, and `from solution import f` runs no lesson."""
        return importable(self.topic.folder, {"solution": self._module()})

    def _module(self) -> ModuleType:
        solution = ModuleType("solution")
        vars(solution).update(__getattr__=self.value, __all__=self.source.callables)
        return solution

    def _loaded(self, names: Iterable[str]) -> Session:
        """The session that `value` reads from. Where the slice fails, it runs the whole lesson."""
        session, settings = self._values, self.settings_for(self.source)
        if session and (session.program.is_whole or session.names.issuperset(names)):
            return session
        wanted = frozenset([*names, *(session.names if session else ())])

        def job(select: Callable[[Names, Names], Program]) -> Job:
            program = select(wanted - self.functions, wanted & self.functions)
            return Job(wanted, lambda _names: program, settings.seconds)

        sliced = job(self.source.program)
        session = session or Session(self.source, partial(self._host, {}), settings, sliced)
        session.begin(sliced)
        if session.host and session.failures:  # asking for the host loads the program
            session.begin(job(self.source.whole))
        self._values = session
        return session

    def _host(self, given: Mapping[str, Any], program: Program) -> LocalHost:
        copy = None if program.is_pure else self._working_copy()
        return LocalHost(self.topic.folder, copy, self._module(), given, program.is_whole)

    def _working_copy(self) -> Path:
        """A copy of the topic's folder, in which the solution can write files. Each worker has its own."""
        self._copies = self._copies or TemporaryDirectory(prefix="gradewell-")
        copy = Path(self._copies.name, str(os.getpid()))
        if not copy.exists():
            scratch.mirror(self.topic.folder, copy)
        return copy


def start_in(sandbox: Sandbox, files: Mapping[str, bytes], program: Program) -> Any:
    return sandbox.start(None if program.is_pure else files, program.modules)
