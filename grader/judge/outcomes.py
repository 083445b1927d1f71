"""Say why a test failed: by the student's mistake, or by an obstacle in where the code was run."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import takewhile

from grader.feedback.results import not_found
from grader.feedback.wording import where
from grader.i18n import _
from grader.judge.answers import Answers
from grader.judge.attempt import Failed
from grader.judge.cases import FATAL
from grader.judge.exercises import Exercise
from grader.judge.session import Session
from grader.loading.names import ANY
from grader.loading.program import Step
from grader.loading.source import Source
from grader.results import Place, Verdict
from grader.sandbox.obstacles import REFUSED
from grader.sandbox.process import Stopped
from grader.scoring.exercises import TestOutcome, crashed, not_begun
from grader.values.outcome import Raised

MAX_NOTES = 5
# A notebook that was made for one of these tools imports it, but no answer needs it.
_OLD_GRADERS = tuple(f"the module {name} " for name in ("otter", "nose", "nbgrader", "client"))


def unwritten(names: tuple[str, ...], source: Source, functions: Collection[str]) -> TestOutcome | None:
    """For an exercise that has not been begun."""
    if not names or not all(
        source.is_missing(name) or source.is_blank(name, name in functions) for name in names
    ):
        return None
    if source.is_missing(names[0]):
        return _not_found(names[0], source, functions)
    if any(map(source.is_overwritten, names)):
        text = _("An empty definition further down replaces the one that you wrote. Delete the empty one.")
        return replace(not_begun(names), hint=text, cause="general:overwritten")
    return not_begun(names)


def blocked(obstacle: str, place: Place | None = None) -> TestOutcome:
    text = _("This could not be checked here, so it has no score yet. A person will look at it.")
    return TestOutcome(Verdict.GRADER_ERROR, text, place, obstacle=obstacle)


def outcome_of(
    failed: Failed,
    exercise: Exercise,
    answers: Answers,
    is_needless: Callable[[Step], bool] = lambda _: False,
) -> TestOutcome:
    """`is_needless` tells the statements that the test is known to do without."""
    needed = [
        (step, why)
        for step, why in _failed_statements(failed.session, exercise, answers)
        if not is_needless(step)
    ]
    outcome = replace(_outcome(failed, needed, exercise, answers), share=failed.failure.share)
    if failed.case.test.is_secret and outcome.verdict is not Verdict.GRADER_ERROR:
        return TestOutcome(outcome.verdict, _("This check did not pass."), share=outcome.share)
    return replace(outcome, place=None) if failed.case.test.is_secret else outcome


def _outcome(
    failed: Failed, needed: list[tuple[Step, Raised | Stopped]], exercise: Exercise, answers: Answers
) -> TestOutcome:
    error, session = failed.failure.error, failed.session
    if error and (obstacle := _obstacle(error, session)):
        return blocked(obstacle, _place(error, session.source))
    for step, why in needed:
        if obstacle := _obstacle(why, session):
            return blocked(obstacle, step.place)
    for step, why in needed:
        if isinstance(why, Stopped) and why.cause == "time":
            return replace(_stopped(why, session), place=step.place)
    if isinstance(error, Raised):  # a crash inside an answer that has passed is its caller's fault
        own = tuple(takewhile(lambda frame: frame[2].partition(".")[0] not in answers.passed, error.frames))
        error = replace(error, frames=own) if _place(replace(error, frames=own), session.source) else error
    return _own_mistake(error, exercise.names, session) if error else TestOutcome(Verdict.WRONG)


def _failed_statements(
    session: Session, exercise: Exercise, answers: Answers
) -> Iterator[tuple[Step, Raised | Stopped]]:
    """Those whose work the exercise may have needed."""
    if session.failures and not answers.is_pure(exercise):
        names = answers.names(exercise)
        needed = set(
            session.source.makers(names) if names else filter(session.source.makes_data, session.failures)
        )
        yield from ((step, why) for step, why in session.failures.items() if step in needed)


def _obstacle(error: Raised | Stopped, session: Session) -> str:
    """What is wrong with our environment, if that led to the error."""
    error = _first_cause(error, session)
    if error.obstacle or isinstance(error, Stopped):
        return "" if error.obstacle.startswith(_OLD_GRADERS) else error.obstacle
    if "FileNotFoundError" in error.kinds and (
        session.source.has_shell_commands or any(why.obstacle == REFUSED for why in session.failures.values())
    ):
        return "a file is missing, which a shell command or a download may have been meant to make"
    if error.kinds[0] == "AttributeError" or "unexpected keyword" in error.message:
        alike = (
            step for step, why in session.failures.items() if getattr(why, "message", None) == error.message
        )
        if any(_ran_for_student(step, session) for step in alike):
            return f"a library differs from the student's, for whom this ran: {error.message[:150]}"
    return ""


def _ran_for_student(step: Step, session: Session) -> bool:
    """Whether the saved notebook shows that a statement which fails here ran, with the code as it now is."""
    why, count = session.failures[step], step.passage.cells[0].ran_as
    passages = (session.source.passage(filename) for filename, _line, _name in getattr(why, "frames", ()))
    return count > 0 and all(0 < each.cells[0].ran_as <= count for each in passages if each)


def _first_cause(error: Raised | Stopped, session: Session) -> Raised | Stopped:
    """A missing file, say, rather than the last of the names that were undefined because of it."""
    source = session.source
    for step, earlier in reversed(session.failures.items()):
        name = _undefined(error)
        if name in step.names.binds or (name and ANY in step.names.binds and not source.spells_out(name)):
            error = earlier
    return error


def _own_mistake(error: Raised | Stopped, names: tuple[str, ...], session: Session) -> TestOutcome:
    """For an exception that ended a test, or for the loss of the process."""
    if isinstance(error, Stopped):
        return _stopped(error, session)
    place = _place(error, session.source)
    if error.kinds[0] == "ForbiddenUse":
        text = _("This exercise must be solved without {name}, and your code used it.")
        return TestOutcome(Verdict.WRONG, text.format(name=error.message), place)
    if error.kinds[0] == "UnsendableResult":
        return TestOutcome(
            Verdict.WRONG, _("The result could not be checked: {why}.").format(why=error.message)
        )
    if "MemoryError" in error.kinds:
        return replace(_stopped(Stopped("memory"), session), place=place)
    if name := _undefined(error):
        if lost := _lost(name, session):
            return lost
        if not error.frames:  # the test asked for it
            return _not_found(name, session.source, session.program.functions)
    return crashed(error, names, place)


def _not_found(name: str, source: Source, functions: Collection[str]) -> TestOutcome:
    outcome = not_found(name, source.defined.difference(functions))
    if source.is_nested(name):
        text = _("Your `{name}` is inside a class or another function. Define it on its own, unindented.")
        return replace(outcome, hint=text.format(name=name), cause="general:nested")
    return outcome


def _undefined(why: Raised | Stopped) -> str:
    """The name that a NameError is about."""
    if isinstance(why, Raised) and "NameError" in why.kinds and why.message.count("'") >= 2:
        return "" if why.kinds[0] == "UnboundLocalError" else why.message.split("'")[1]
    is_attribute = isinstance(why, Raised) and why.message.startswith("module '__main__' has no attribute")
    return why.message.split("'")[-2] if isinstance(why, Raised) and is_attribute else ""


def _lost(name: str, session: Session) -> TestOutcome | None:
    """Why a name that the student did write is missing."""
    if broken := session.source.broken(name):
        text = _("{name} is not valid Python: {error}").format(name=name, error=broken[1])
        return TestOutcome(Verdict.CRASHED, text, broken[0])
    for step, why in session.failures.items():
        if name not in step.names.binds:
            continue
        cause = _first_cause(why, session)
        if isinstance(cause, Stopped) or cause.kinds[0] in FATAL:
            return replace(_own_mistake(cause, (), session), place=step.place)
        if broken := session.source.broken(_undefined(cause)):
            return _lost(_undefined(cause), session)
        text = _("The statement that defines {name} failed: {error}")
        return TestOutcome(Verdict.CRASHED, text.format(name=name, error=_brief(cause)), step.place)
    return None


def _stopped(stopped: Stopped, session: Session) -> TestOutcome:
    if stopped.cause == "time":
        text = _("Your code was stopped after {seconds:g} s. Look for a loop that never ends.")
        return TestOutcome(Verdict.TIMED_OUT, text.format(seconds=session.job.seconds))
    messages = {
        "memory": _("Your code needed more than {limit} MB of memory.").format(
            limit=session.settings.memory_mb
        ),
        "disk": _("Your code was stopped because it wrote too much to disk."),
        "died": _("Python ended in the middle of your code, without giving a result."),
    }
    return TestOutcome(Verdict.CRASHED, messages[stopped.cause])


def _place(error: Raised | Stopped, source: Source) -> Place | None:
    frames = error.frames if isinstance(error, Raised) else ()
    return next(
        filter(None, (source.place(filename, line) for filename, line, _name in reversed(frames))), None
    )


def _brief(error: Raised) -> str:
    return f"{error.kinds[0]}: {error.message[:200]}".removesuffix(": ")


def left_out(answers: Answers) -> tuple[str, ...]:
    """Notes on the first few statements that the answers may need, and that loading went on without."""
    sessions = [each for (kind, secret, _lent), each in answers.sessions.items() if kind in ("shared", "own")]
    whole = answers.sessions.get(("whole", False, False)) or answers.sessions.get(("no demos", False, False))
    failures = {step: why for session in sessions for step, why in session.own_failures.items()}
    if whole:
        failures = {step: whole.own_failures[step] for step in failures if step in whole.own_failures}
    notes, lost = [], {name for step in failures for name in step.names.binds}
    for step, why in sorted(failures.items(), key=lambda item: item[0].position):
        if _undefined(why) in lost - step.names.binds:
            continue  # it only follows from another
        if isinstance(why, Raised) and why.kinds[0] == "NotImplementedError":
            continue  # the exercise's own verdict says so
        cause = _brief(why) if isinstance(why, Raised) else _("it did not finish")
        notes.append(_("{where} was left out ({cause}).").format(where=where(step.place), cause=cause))
    return tuple(notes[:MAX_NOTES])
