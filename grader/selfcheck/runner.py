"""The process that `grader check` starts: it runs a saved notebook as the final grade does, and checks it."""

import _thread
import faulthandler
import json
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from grader.feedback.display import raised
from grader.feedback.results import not_found
from grader.i18n import _, speaking
from grader.loading.document import Document
from grader.loading.places import find_place
from grader.loading.program import Program, Step
from grader.loading.source import Source
from grader.loading.workspace import Workspace
from grader.results import Place, Verdict
from grader.sandbox.forbid import Forbidden
from grader.scoring.exercises import TestOutcome
from grader.selfcheck.file import CheckJob
from grader.selfcheck.live import Live
from grader.selfcheck.notebook import SelfCheck
from grader.selfcheck.recording import RecordedExercise, loads
from grader.selfcheck.show import as_text
from grader.values.calling import describe
from grader.values.outcome import Raised


class FileAnswers(Live):
    """With what only a saved notebook has: time limits, `forbid`, and statements that failed."""

    def __init__(self, job: CheckJob, folder: Path) -> None:
        recording = loads(job.recording)
        self.job, self.folder = job, folder
        self.workspace = Workspace((os.getcwd(),), recording.seed_each_cell)
        super().__init__(self.workspace.names, recording)
        paths = {*Path().glob("*.py"), *filter(Path.is_file, map(Path, recording.modules))}
        self.source = Source(job.document, {path.as_posix(): path.read_bytes() for path in paths})
        self.names.update(Forbidden(recording.forbid).shadows(), check=lambda *_name: None)
        self.failures: dict[str, TestOutcome] = {}  # by the name that a statement should have bound
        self._seconds = max([recording.seconds, *(exercise.seconds for exercise in recording.exercises)])
        self._done: set[Step] = set()

    def run(self, program: Program) -> None:
        """Run those of its statements that have not been run, going on after any that fails."""
        for passage, steps in groupby((s for s in program.steps if s not in self._done), lambda s: s.passage):
            self.workspace.start_cell(passage.analysis.filename, passage.text)
            for step in steps:
                self._done.add(step)
                try:
                    with self._limit(f"statement {step.position}", self._seconds):
                        self.workspace.run(step.code)
                except BaseException as error:
                    self._note(step, describe(error))
        self.workspace.finish(program.functions)

    def _note(self, step: Step, error: Raised) -> None:
        text = _("The statement that defines {name} failed: {error}")
        for name in step.names.binds:
            crash = TestOutcome(Verdict.CRASHED, text.format(name=name, error=raised(error)), step.place)
            is_overrun = "KeyboardInterrupt" in error.kinds
            self.failures[name] = _overrun(self._seconds, step.place) if is_overrun else crash

    def unready(self, exercise: RecordedExercise) -> TestOutcome | None:
        for name in exercise.names:
            if broken := self.source.broken(name):
                text = _("{name} is not valid Python: {error}").format(name=name, error=broken[1])
                return TestOutcome(Verdict.CRASHED, text, broken[0])
        return super().unready(exercise)

    @contextmanager
    def answering(self, exercise: RecordedExercise, stand_ins: Mapping[str, Any]) -> Iterator[None]:
        seconds = exercise.seconds or self.recording.seconds
        with super().answering(exercise, stand_ins), self._limit(f"{exercise.name} {[*stand_ins]}", seconds):
            yield

    def absent(self, name: str) -> TestOutcome:
        return self.failures.get(name) or not_found(name, self.source.defined)

    def crash(self, error: Raised, names: Sequence[str]) -> TestOutcome:
        if error.kinds[0] == "ForbiddenUse":
            text = _("This exercise must be solved without {name}, and your code used it.")
            return TestOutcome(Verdict.WRONG, text.format(name=error.message), self.place(error))
        return super().crash(error, names)

    def stopped(self, error: Raised, exercise: RecordedExercise) -> TestOutcome:
        return _overrun(exercise.seconds or self.recording.seconds, self.place(error))

    def place(self, error: Raised) -> Place | None:
        places = (self.source.place(file, line) for file, line, _function in reversed(error.frames))
        return next(filter(None, places), None)

    @contextmanager
    def _limit(self, doing: str, seconds: float) -> Iterator[None]:
        """Interrupt the block after this much CPU time. If it ignores that, the process ends."""
        if doing in self.job.fatal:
            raise ChildProcessError(_("Python ended in the middle of your code, without giving a result."))
        (self.folder / "doing").write_text(doing, "utf-8")
        done, started = threading.Event(), time.process_time()

        def watch() -> None:
            while not done.wait(0.1):
                if time.process_time() - started > seconds:
                    return _thread.interrupt_main()

        threading.Thread(target=watch, daemon=True).start()
        faulthandler.dump_traceback_later(4 * seconds + 10, exit=True, file=2)
        try:
            yield
        finally:
            done.set()
            faulthandler.cancel_dump_traceback_later()


def _overrun(seconds: float, place: Place | None) -> TestOutcome:
    text = _("Your code was stopped after {seconds:g} s. Look for a loop that never ends.")
    return TestOutcome(Verdict.TIMED_OUT, text.format(seconds=seconds), place)


def main(folder: Path) -> None:
    job: CheckJob = pickle.loads((folder / "job").read_bytes())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # for time limits, even in a background job
    os.environ["MPLBACKEND"] = "agg"
    sys.path.insert(0, os.getcwd())
    with speaking(job.messages):
        saved = FileAnswers(job, folder)
        checker, exercises = SelfCheck(saved), saved.recording.exercises
        no_lesson = Document((), is_script=False)
        places = {each: find_place(job.document, each.name, no_lesson) for each in exercises if each.placed}
        for exercise in sorted(places, key=places.__getitem__):
            saved.run(saved.source.until(places[exercise], [each.name for each in places]))
            checker.check_here(exercise)
        if len(places) < len(exercises):
            variables = saved.recording.variables
            functions = {name for each in exercises for name in each.names}.difference(variables)
            saved.run(saved.source.whole(variables, functions))
        results, closing = checker.run()
        passed = all(checked.result.verdict is Verdict.PASSED for checked in results)
        (folder / "result").write_text(json.dumps([as_text(results, closing), passed]))
    os._exit(0)  # without waiting for the student's threads


if __name__ == "__main__":
    main(Path(sys.argv[1]))
