"""Rule on what a test found, with what the loader and the sandbox know of why."""

from dataclasses import replace

from grader.course.settings import Settings
from grader.feedback.observation import Hint
from grader.feedback.rulings import Ruling, crashed, not_begun, not_found
from grader.feedback.wording import where
from grader.i18n import _
from grader.judge.running import Running
from grader.loading.program import Program
from grader.loading.source import Source
from grader.results import Place, Verdict
from grader.sandbox.process import Stopped
from grader.values.outcome import Raised

FATAL = ("ForbiddenUse", "UnsendableResult")  # these fail a case even if the test catches them
MAX_NOTES = 5


def unwritten(names: tuple[str, ...], program: Program, answer: Running) -> Ruling | None:
    """On an exercise that has not been begun. It is not run, since even that might pass some test."""
    if not (program.blank | program.missing).issuperset(names):
        return None
    if names[0] in program.missing:
        return _not_found(names[0], answer)
    if any(map(answer.source.is_overwritten, names)):
        text = _("An empty definition further down replaces the one that you wrote. Delete the empty one.")
        return replace(not_begun(names), hint=Hint(text, "general:overwritten"))
    return not_begun(names)


def rule(error: Raised | Stopped, names: tuple[str, ...], answer: Running, settings: Settings) -> Ruling:
    """On an exception that ended a test, or on the loss of the process."""
    if isinstance(error, Stopped):
        return _stopped(error, settings)
    place = _place(error, answer.source)
    if error.kinds[0] == "ForbiddenUse":
        text = _("This exercise must be solved without {name}, and your code used it.")
        return Ruling(Verdict.WRONG, text.format(name=error.message), place)
    if error.kinds[0] == "UnsendableResult":
        return Ruling(Verdict.WRONG, _("The result could not be checked: {why}.").format(why=error.message))
    if "MemoryError" in error.kinds:
        return Ruling(Verdict.CRASHED, _stopped(Stopped("memory"), settings).message, place)
    if name := _undefined(error):
        if lost := _lost(name, answer, settings):
            return lost
        if not error.frames:  # the test asked for it
            return _not_found(name, answer)
    return crashed(error, names, place)


def _not_found(name: str, answer: Running) -> Ruling:
    ruling = not_found(name, answer.source.defined.difference(answer.functions))
    if answer.source.is_nested(name):
        text = _("Your `{name}` is inside a class or another function. Define it on its own, unindented.")
        return replace(ruling, hint=Hint(text.format(name=name), "general:nested"))
    return ruling


def _undefined(why: Raised | Stopped) -> str:
    """The name that a NameError is about."""
    if isinstance(why, Raised) and why.kinds[0] == "NameError" and why.message.count("'") >= 2:
        return why.message.split("'")[1]
    return ""


def _first_cause(why: Raised, answer: Running) -> Raised:
    """A missing file, say, rather than the last of the names that were undefined because of it."""
    for step, earlier in reversed(answer.failures.items()):
        if isinstance(earlier, Raised) and _undefined(why) in step.binds:
            why = earlier
    return why


def _lost(name: str, answer: Running, settings: Settings) -> Ruling | None:
    """Why a name that the student did write is missing."""
    if broken := answer.program(answer.names).broken.get(name):
        text = _("{name} is not valid Python: {error}").format(name=name, error=broken.message)
        return Ruling(Verdict.CRASHED, text, broken.place)
    for step, why in answer.failures.items():
        if name not in step.binds:
            continue
        if isinstance(why, Stopped) or why.kinds[0] in FATAL:
            ruling = rule(why, (), answer, settings)
            return Ruling(ruling.verdict, ruling.message, step.place)
        text = _("The statement that defines {name} failed: {error}")
        return Ruling(
            Verdict.CRASHED, text.format(name=name, error=_brief(_first_cause(why, answer))), step.place
        )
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


def _brief(error: Raised) -> str:
    return f"{error.kinds[0]}: {error.message[:200]}".removesuffix(": ")


def left_out(answer: Running) -> tuple[str, ...]:
    """Notes on the first few statements that loading went on without."""
    notes = []
    lost = {name for step in answer.own_failures for name in step.binds}
    for step, why in answer.own_failures.items():
        if _undefined(why) in lost and _undefined(why) not in step.binds:
            continue  # it only follows from another
        if isinstance(why, Raised) and why.kinds[0] == "NotImplementedError":
            continue  # the exercise's own verdict says so
        cause = _brief(why) if isinstance(why, Raised) else _("it did not finish")
        notes.append(_("{where} was left out ({cause}).").format(where=where(step.place), cause=cause))
    return tuple(notes[:MAX_NOTES])
