"""A topic's tests and reference, kept warm, turning work into results."""

import random
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from grader.course.topic import Question, Topic
from grader.errors import GradewellError, TopicError, Unreadable, nearest
from grader.feedback.explain import misspelt
from grader.feedback.rulings import our_fault
from grader.i18n import _, speaking
from grader.intake.submission import Work
from grader.judge.attempt import attempt
from grader.judge.examiner import Examiner
from grader.judge.exercises import Exercise, gather, where
from grader.judge.guard import memory_limit
from grader.judge.marking import Marker
from grader.judge.memo import Memo
from grader.judge.oracle import Oracle, answering
from grader.judge.reference import Reference
from grader.judge.rehearsal import Rehearsal
from grader.judge.suite import Suite
from grader.loading.document import Document, read_document
from grader.loading.source import Source
from grader.loading.written import find_answer
from grader.results import ExerciseResult, Result, Status, Verdict
from grader.sandbox.sandbox import Sandbox

MIN_OWN_MEMORY_MB = 1024


class Judge:
    """`trusted` gives up confinement. `private` must be out of the students' reach, or nothing is graded.

    `guarded` is for students who can still resubmit: expected values are shown only for random inputs.
    `sandbox` is one for this topic that is already warming up.
    """

    def __init__(
        self,
        topic: Topic,
        seed: int,
        lang: str = "en",
        trusted: bool = False,
        private: Sequence[Path] = (),
        guarded: bool = False,
        sandbox: Sandbox | None = None,
    ) -> None:
        if not __debug__:
            raise GradewellError(
                "Python was started with -O or PYTHONOPTIMIZE, under which no assert can fail."
            )
        self.topic, self.lang, self.trusted, self.guarded = topic, lang, trusted, guarded
        self.private = [path.resolve() for path in private]
        self._messages = topic.messages(lang)
        self.reference = Reference(topic)
        with ExitStack() as opened:
            opened.callback(np.random.set_state, np.random.get_state())  # each case seeds both of these
            opened.callback(random.setstate, random.getstate())
            self.sandbox = sandbox or Sandbox(topic, private, trusted)
            opened.callback(self.sandbox.close)
            with self.at_work(), self.reference.importable():
                np.random.seed(seed % 2**32)  # for data that a test file draws as it is imported
                random.seed(seed)
                self._suite = Suite(topic)
                opened.callback(self._suite.close)
                self.catalogue = self._suite.catalogue
                self.exercises = self._checked(gather(self._suite.items))
                self.reference.classify(name for exercise in self.exercises for name in exercise.names)
            self._close = opened.pop_all().close
        self._parts: list[Exercise | Question] = [*self.exercises, *topic.questions]
        self.max_score = round(sum(part.points for part in self._parts), 6)
        self._marker: Marker | None = None
        self.reseed(seed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.reseed(self.seed)
        self._close()

    @property
    def recipe(self) -> dict[str, Any]:
        """The arguments that make an equal judge in another process."""
        return {
            name: getattr(self, name) for name in ("topic", "seed", "lang", "trusted", "private", "guarded")
        }

    def reseed(self, seed: int) -> None:
        if self._marker:
            self._marker.close()
        self.seed, self._memo, self._marker = seed, Memo(), None
        self._examiners: dict[str, Examiner] = {}

    def prepare(self) -> Marker:
        """Do all that is the same for every student, so that forked workers inherit it."""
        if self._marker is None:
            with self.at_work():
                marker = Marker(
                    [self._examiner(each.name) for each in self.exercises], self.reference, self.sandbox
                )
            self.sandbox.preload(self.reference.imports(marker.names))
            self._marker = marker
        return self._marker

    @property
    def faults(self) -> dict[str, str]:
        """The cases that the reference itself fails or skips, and why."""
        with self.at_work():
            rehearsals = [self._examiner(exercise.name).rehearsal for exercise in self.exercises]
        return {case: why for rehearsal in rehearsals for case, why in rehearsal.faults.items()}

    def oracle(self, name: str) -> Oracle:
        with self.at_work():
            return self._examiner(name).oracle

    def grade(self, work: Work) -> Result:
        """Nothing in the work can make this raise; a sandbox that does not hold can."""
        marker = self.prepare()
        with self.at_work(), memory_limit(max(self.topic.settings.memory_mb, MIN_OWN_MEMORY_MB)):
            try:
                document = read_document(work.content, work.filename)
                source = Source(document, work.extras)
                written = self._written(document)
                exercises, notes = marker.mark(source, work.extras)
                self._refuse_other_work(source, exercises, written)
            except Unreadable as cause:
                return Result(work.student, Status.UNREADABLE, self.max_score, message=str(cause))
        return Result(work.student, Status.GRADED, self.max_score, (*exercises, *written), notes=notes)

    def failed(self, work: Work, why: str) -> Result:
        """The result for work that our own code broke down on: no score, rather than a zero."""
        with speaking(self._messages):
            ruling = our_fault()
        exercises = tuple(
            ExerciseResult(each.name, ruling.verdict, None, each.points, ruling.message)
            for each in self._parts
        )
        return Result(work.student, Status.GRADED, self.max_score, exercises, message=why)

    def try_answer(
        self, name: str, answer: Any, *, explain: bool = True, seconds: float | None = None
    ) -> ExerciseResult:
        """Judge the author's own code, unconfined: a function, or a dict of names to replace, or None."""
        with self.at_work():
            examiner, seconds = self._examiner(name), seconds or self.topic.settings.seconds
            running = answering(self.reference, name, answer)
            running.begin(examiner.rehearsal.names)
            tried = attempt(examiner.rehearsal, running, seconds, own_seconds=seconds)
            result = examiner.result(examiner.rulings(tried, running))
            return examiner.explained(result, tried, running) if explain else result

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Tests run in the topic's folder, and in the students' language."""
        with chdir(self.topic.folder), speaking(self._messages), warnings.catch_warnings(action="ignore"):
            yield

    def _examiner(self, name: str) -> Examiner:
        if name not in self._examiners:
            exercise = next(exercise for exercise in self.exercises if exercise.name == name)
            rehearsal = Rehearsal(exercise, self._suite, self.reference, self.seed, self._memo)
            self._examiners[name] = Examiner(rehearsal, self.reference, self.guarded)
        return self._examiners[name]

    def _checked(self, exercises: list[Exercise]) -> tuple[Exercise, ...]:
        """In the solution's order, once every name that the author has used is known to exist."""
        topic, source = self.topic, self.reference.source
        if not exercises and not topic.questions:
            raise TopicError(f'{topic.tests[0]}: no test is marked with @pytest.mark.exercise("name").')
        for exercise in exercises:
            place = where(exercise.tests[0].cases[0])
            if exercise.name in {question.name for question in topic.questions}:
                raise TopicError(f"{place}: {exercise.name!r} is also the name of a written answer.")
            for name in set(exercise.names) - source.defined:
                advice = nearest(name, source.defined)
                raise TopicError(f"{place}: {topic.solution.name} does not define {name!r}. {advice}")
        known, shelves = [exercise.name for exercise in exercises], vars(self.catalogue).values()
        for entry in (entry for shelf in shelves for entry in shelf if entry.of not in known):
            raise TopicError(f"{entry.where}: there is no exercise {entry.of!r}. {nearest(entry.of, known)}")
        return tuple(
            sorted(exercises, key=lambda exercise: max(map(self.reference.position, exercise.names)))
        )

    @cached_property
    def _lesson(self) -> list[str]:
        cells = [cell.source for cell in self.topic.document.cells]
        for lang in self.topic.languages[1:]:
            with speaking(self.topic.messages(lang)):
                cells += [_(cell.source) for cell in self.topic.document.cells if cell.kind == "markdown"]
        return cells

    def _written(self, document: Document) -> list[ExerciseResult]:
        results = []
        for question in self.topic.questions:
            text = find_answer(document, question.name, question.prompt, self._lesson)
            verdict, message = Verdict.NEEDS_MARKING, ""
            if not question.written:
                text, message = "", _("A person will check this in your notebook.")
            elif text is None:
                message = _("We did not find this answer, so a marker will look for it in your notebook.")
            elif not text:
                verdict, message = Verdict.NOT_ATTEMPTED, _("No answer was written.")
            results.append(
                ExerciseResult(question.name, verdict, 0.0, question.points, message, answer=text or "")
            )
        return results

    def _refuse_other_work(
        self, source: Source, exercises: list[ExerciseResult], written: list[ExerciseResult]
    ) -> None:
        """A notebook full of other functions is probably the wrong file, and its zero would look earned."""
        names = {name for exercise in self.exercises for name in exercise.names}
        if (
            len(names) > 1
            and source.callables
            and names.isdisjoint(source.defined)
            and not any(result.answer for result in written)
            and all(result.verdict is Verdict.NOT_ATTEMPTED for result in exercises)
            and not any(misspelt(name, source.defined) for name in names)
        ):
            text = _("The file defines {found}, but none of this topic's exercises. Is it the right file?")
            raise Unreadable(text.format(found=", ".join(source.callables[:3])))
