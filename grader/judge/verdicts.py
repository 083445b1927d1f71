"""Turn what the tests found into a verdict and words for the student."""

from dataclasses import dataclass

from grader.course.settings import Settings
from grader.feedback.explain import misspelt
from grader.feedback.observation import Hint
from grader.i18n import _
from grader.judge.running import Running
from grader.judge.trial import Finding
from grader.loading.program import Program
from grader.loading.source import Source
from grader.results import Place, Verdict
from grader.sandbox.process import Stopped
from grader.values.outcome import Raised


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    message: str = ""  # empty where the failing case tells the story
    place: Place | None = None
    hint: Hint | None = None


def not_begun(names: tuple[str, ...]) -> Ruling:
    text = _("{name} is not written yet: it is empty, or it still raises NotImplementedError.")
    return Ruling(Verdict.NOT_ATTEMPTED, text.format(name=", ".join(names)))


def our_fault() -> Ruling:
    return Ruling(
        Verdict.GRADER_ERROR, _("The grader failed here. It is not your fault, and costs you nothing.")
    )


def rule(finding: Finding, names: tuple[str, ...], answer: Running, settings: Settings) -> Ruling:
    if finding.stopped:
        return _stopped(finding.stopped, settings)
    error = finding.error
    if error is None or finding.event is None:
        return Ruling(Verdict.WRONG)
    place = _place(error, answer.source)
    if error.kinds[0] == "ForbiddenUse":
        text = _("This exercise must be solved without {name}, and your code used it.")
        return Ruling(Verdict.WRONG, text.format(name=error.message), place)
    if error.kinds[0] == "UnsendableResult":
        return Ruling(Verdict.WRONG, _("The result could not be checked: {why}.").format(why=error.message))
    if not finding.crashed:
        return Ruling(Verdict.WRONG)
    if "MemoryError" in error.kinds:
        return Ruling(Verdict.CRASHED, _stopped(Stopped("memory"), settings).message, place)
    if error.kinds[0] == "NotImplementedError" and error.frames and error.frames[-1][2] in names:
        return Ruling(Verdict.NOT_ATTEMPTED, not_begun(error.frames[-1][2:]).message, place)
    if error.kinds[0] == "NameError" and error.message.count("'") >= 2:
        name, program = error.message.split("'")[1], answer.program(answer.names)
        if lost := _lost(name, program, answer, settings):
            return lost
        if name == finding.event.label and place is None:
            text = _("We found no {name} in your file.").format(name=name)
            return Ruling(
                Verdict.NOT_ATTEMPTED,
                text,
                hint=misspelt(name, answer.source.defined.difference(answer.functions)),
            )
    return Ruling(Verdict.CRASHED, place=place)


def _lost(name: str, program: Program, answer: Running, settings: Settings) -> Ruling | None:
    """Why a name that the student did write is missing."""
    if broken := program.broken.get(name):
        text = _("{name} is not valid Python: {error}").format(name=name, error=broken.message)
        return Ruling(Verdict.CRASHED, text, broken.place)
    for step, why in answer.failures.items():
        if name in step.binds:
            if isinstance(why, Stopped):
                ruling = _stopped(why, settings)
                return Ruling(ruling.verdict, ruling.message, step.place)
            if why.kinds[0] == "ForbiddenUse":
                text = _("This exercise must be solved without {name}, and your code used it.")
                return Ruling(Verdict.WRONG, text.format(name=why.message), step.place)
            text = _("The statement that defines {name} failed: {error}")
            error = f"{why.kinds[0]}: {why.message[:300]}"
            return Ruling(Verdict.CRASHED, text.format(name=name, error=error), step.place)
    return None


def _stopped(stopped: Stopped, settings: Settings) -> Ruling:
    if stopped.cause == "time":
        text = _("Your code was stopped after {seconds:g} s. Look for a loop that never ends.")
        return Ruling(Verdict.TIMED_OUT, text.format(seconds=settings.seconds))
    messages = {
        "memory": _("Your code needed more than {limit} MB of memory.").format(limit=settings.memory_mb),
        "disk": _("Your code was stopped because it wrote too much to disk."),
        "died": _("Python ended in the middle of your code, without giving a result."),
    }
    return Ruling(Verdict.CRASHED, messages[stopped.cause])


def _place(error: Raised, source: Source) -> Place | None:
    places = (source.place(filename, line) for filename, line, _function in reversed(error.frames))
    return next(filter(None, places), None)


def left_out(answer: Running) -> tuple[str, ...]:
    """Notes on the first few statements that loading went on without."""
    notes = []
    for step, why in list(answer.failures.items())[:5]:
        place = step.place
        where = (_("Cell {cell}, line {line}") if place.cell else _("Line {line}")).format(**vars(place))
        cause = f"{why.kinds[0]}: {why.message[:200]}" if isinstance(why, Raised) else _("it did not finish")
        notes.append(_("{where} was left out ({cause}).").format(where=where, cause=cause))
    return tuple(notes)
