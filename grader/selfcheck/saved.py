"""A student's answers as they stand in a saved file, loaded as for the final grade."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.course.settings import Settings
from grader.feedback.observation import Call
from grader.feedback.rulings import Ruling
from grader.judge.calls import ask
from grader.judge.running import Running
from grader.judge.verdicts import rule, unwritten
from grader.loading.document import Document
from grader.loading.source import Source
from grader.sandbox.launch import Trusting
from grader.sandbox.process import Stopped
from grader.selfcheck.recording import RecordedExercise, Recording
from grader.values.outcome import Outcome


class Saved:
    """It is the user's own code, so it runs unconfined, on any system."""

    def __init__(self, document: Document, folder: Path, recording: Recording) -> None:
        self.settings = Settings(seconds=recording.seconds, forbid=recording.forbid)
        self.names = {name for exercise in recording.exercises for name in exercise.names}
        helpers = {path.name: path.read_bytes() for path in folder.glob("*.py") if path.is_file()}
        launcher = Trusting(folder / "data" if (folder / "data").is_dir() else None, self.settings.memory_mb)
        self.running = Running(
            Source(document, helpers),
            lambda _program: launcher.start(helpers),
            self.names.difference(recording.variables),
            recording.seconds,
            recording.forbid,
        )
        self._replaced: Mapping[str, Any] | None = None

    def unready(self, exercise: RecordedExercise) -> Ruling | None:
        if ruling := unwritten(exercise.names, self.running.program(self.names), self.running):
            return ruling
        outcomes = (self.ask(Call(name, None)) for name in exercise.names)
        return next((self.rule(o, exercise) for o in outcomes if not o or o.error), None)

    @contextmanager
    def answering(self, stand_ins: Mapping[str, Callable[..., Any]]) -> Iterator[None]:
        if stand_ins != self._replaced:  # a new interpreter for each exercise would take too long
            self.running.begin(self.names, stand_ins)
            self._replaced = stand_ins
        self.running.allow(self.settings.seconds)
        yield

    def ask(self, call: Call) -> Outcome | None:
        return ask(self.running, call)

    def rule(self, outcome: Outcome | None, exercise: RecordedExercise) -> Ruling:
        error = outcome.error if outcome else self.running.lost
        return rule(error or Stopped("died"), exercise.names, self.running, self.settings)
