"""Grade one submission: its exercises in order, then its written answers."""

from collections.abc import Sequence
from contextlib import closing
from functools import cached_property, partial

from grader.course.topic import Topic
from grader.errors import Unreadable
from grader.feedback.hints.return_values import misspelt
from grader.i18n import _, speaking
from grader.intake.submission import Work
from grader.judge.answers import Answers
from grader.judge.budget import Budget
from grader.judge.grading import ExerciseGrader
from grader.judge.outcomes import blocked, left_out
from grader.judge.reference import Reference, start_in
from grader.loading.document import Document, read_document
from grader.loading.source import Source
from grader.loading.written import find_answer
from grader.results import ExerciseResult, Verdict
from grader.sandbox.sandbox import Sandbox


def read_source(work: Work, reference: Reference, added: str = "") -> Source:
    """The student's code, beside the modules that the topic hands out. Raises Unreadable."""
    document = read_document(work.content, work.filename)
    itself = {} if document.is_script else {work.filename: work.content}  # a script could hide a library
    files = {**itself, **reference.topic.modules, **work.extras}
    source = Source(document, files, added)

    def is_written(name: str) -> bool:
        return name in source.defined and not source.is_blank(name, name in source.callables)

    aliases = [
        f"{exercise.names[0]} = {old}\n"
        for exercise in reference.asked
        for old in exercise.formerly
        if is_written(old) and not is_written(exercise.names[0])
    ]
    return Source(document, files, "".join(aliases) + added) if aliases else source


def answers_of(
    source: Source, reference: Reference, sandbox: Sandbox, budget: Budget | None = None
) -> Answers:
    start = partial(start_in, sandbox, source.files)
    return Answers(source, partial(budget.start, start) if budget else start, reference)


class SubmissionGrader:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic

    def grade(
        self, graders: Sequence[ExerciseGrader], answers: Answers
    ) -> tuple[list[ExerciseResult], tuple[str, ...]]:
        """Each exercise's and each written answer's result, and notes for the student. Raises Unreadable."""
        results: list[ExerciseResult] = []
        failed: dict[str, Verdict] = {}
        with closing(answers):
            for grader in graders:
                result = grader.grade(answers, failed)
                results.append(result)
                if result.verdict is Verdict.PASSED:
                    answers.passed.update(grader.exercise.names)
                else:
                    failed |= dict.fromkeys(grader.exercise.names, result.verdict)
        source, written = answers.source, self._written(answers.source.document)
        names = {name for each in graders for name in each.exercise.names}
        _refuse_other_work(names, source, results + written, self._lesson)
        results = [self._unless_other_release(*pair, source) for pair in zip(graders, results, strict=True)]
        return results + written, left_out(answers)

    def _unless_other_release(
        self, grader: ExerciseGrader, result: ExerciseResult, source: Source
    ) -> ExerciseResult:
        """A notebook that was handed out before an exercise got its name or its parameters loses nothing."""
        is_missing = result.verdict is not Verdict.PASSED and any(
            map(source.is_missing, grader.exercise.names)
        )
        is_miscalled = result.verdict is Verdict.CRASHED and not (result.evidence and result.evidence.place)
        if (is_missing or is_miscalled) and (cause := self._topic.other_release(source.document)):
            return grader.result(dict.fromkeys(grader.exercise.tests, blocked(cause)))
        return result

    @cached_property
    def _lesson(self) -> list[str]:
        cells = [cell.source for cell in self._topic.document.cells]
        for lang in self._topic.languages[1:]:
            with speaking(self._topic.messages(lang)):
                cells += [_(cell.source) for cell in self._topic.document.cells if cell.kind == "markdown"]
        return cells

    def _written(self, document: Document) -> list[ExerciseResult]:
        results = []
        for question in self._topic.questions:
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
    names: set[str], source: Source, results: list[ExerciseResult], lesson: list[str]
) -> None:
    """A notebook full of other functions is probably the wrong file, and its zero would look earned."""
    if (
        len(names) > 1
        and names.isdisjoint(source.defined)
        and not all(
            any(f"def {name}(" in cell or f"class {name}" in cell for cell in lesson)
            for name in source.callables
        )
        and not any(result.answer for result in results)
        and all(result.verdict is Verdict.NOT_ATTEMPTED for result in results if result.answer is None)
        and not any(misspelt(name, source.defined) for name in names)
    ):
        text = _("The file defines {found}, but none of this topic's exercises. Is it the right file?")
        raise Unreadable(text.format(found=", ".join(source.callables[:3])))
