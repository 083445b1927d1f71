"""Say why a test failed: by the student's mistake, or by an obstacle in where the code was run."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import takewhile

from grader.feedback.results import not_found
from grader.feedback.wording import where
from grader.i18n import _
from grader.judge.answers import Answers
from grader.judge.attempt import Failed
from grader.judge.cases import FATAL
from grader.judge.exercises import Exercise
from grader.judge.session import Failures, Session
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
_MISCALLED = re.compile(r"(?:keyword|positional) argument|parameter of")
# The sandbox refuses these on any file.
_LINKS_OR_DATES = re.compile(r"\.(?:(?:sym|hard)?link(?:_to)?|utime)$")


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
    failures = _needed_failures(failed.session, exercise, answers)
    needed = {step: why for step, why in failures.items() if not is_needless(step)}
    outcome = _outcome(failed, needed, exercise, answers)
    if failed.case.test.is_secret:  # not even the place may reach the report
        bare = TestOutcome(outcome.verdict, _("This check did not pass."))
        outcome = blocked(outcome.obstacle) if outcome.obstacle else bare
    return replace(outcome, share=failed.failure.share)


def _needed_failures(session: Session, exercise: Exercise, answers: Answers) -> Failures:
    """Of the statements whose work the exercise may have needed."""
    if not session.failures or answers.is_pure(exercise):
        return {}
    names, source = answers.names(exercise), session.source
    needed = set(source.makers(names) if names else filter(source.makes_data, session.failures))
    needed.update(step for step in session.failures if any(map(_LINKS_OR_DATES.search, step.names.dotted)))
    return {step: why for step, why in session.failures.items() if step in needed}


def _outcome(failed: Failed, needed: Failures, exercise: Exercise, answers: Answers) -> TestOutcome:
    """An obstacle comes first, then a needed statement that overran, then the error that ended the test."""
    error, session = failed.failure.error, failed.session
    if error and (obstacle := _obstacle(error, session)):
        return blocked(obstacle, _place(error, session.source))
    for step, why in needed.items():
        if obstacle := _obstacle(why, session):
            return blocked(obstacle, step.place)
    if session.source.uses_file_changed_by_shell and not answers.is_pure(exercise):
        return blocked("the code uses a file that a shell command was meant to change")
    for step, why in needed.items():
        if isinstance(why, Stopped) and why.cause == "time":
            return replace(_stopped(why, session), place=step.place)
    if isinstance(error, Raised):
        error = _at_caller(error, answers.passed, session.source)
    return _own_mistake(error, exercise.names, session) if error else TestOutcome(Verdict.WRONG)


def _at_caller(error: Raised, passed: Collection[str], source: Source) -> Raised:
    """A crash inside an answer that has passed is the fault of the student's line that called it."""
    frames = takewhile(lambda frame: frame[2].partition(".")[0] not in passed, error.frames)
    shortened = replace(error, frames=tuple(frames))
    return shortened if _place(shortened, source) else error


def _obstacle(error: Raised | Stopped, session: Session) -> str:
    """What is wrong with our environment, if that led to the error."""
    error = _first_cause(error, session)
    if error.obstacle or isinstance(error, Stopped):
        return "" if error.obstacle.startswith(_OLD_GRADERS) else error.obstacle
    if _undefined(error) == "_exit_code":  # a shell command would have set it
        return REFUSED
    if "FileNotFoundError" in error.kinds and (
        session.source.has_shell_commands or any(why.obstacle == REFUSED for why in session.failures.values())
    ):
        return "a file is missing, which a shell command or a download may have been meant to make"
    if _may_be_another_version(error, session.source):
        failures = ((step, why) for step, why in session.failures.items() if isinstance(why, Raised))
        if any(
            why.message == error.message and _ran_for_student(step, why, session.source)
            for step, why in failures
        ):
            return f"a library differs from the student's, for whom this ran: {error.message[:150]}"
    return ""


def _may_be_another_version(error: Raised, source: Source) -> bool:
    """Whether an attribute is missing, or a function that is not the student's refuses its arguments."""
    is_miscalled = "TypeError" in error.kinds and _MISCALLED.search(error.message)
    called = re.split(r"[.(]", error.message)[0]
    return error.kinds[0] == "AttributeError" or bool(is_miscalled and called not in source.callables)


def _ran_for_student(step: Step, why: Raised, source: Source) -> bool:
    """Whether the saved notebook shows that a statement which fails here ran, with the code as it now is."""
    count = step.passage.cells[0].ran_as
    passages = (source.passage(filename) for filename, _line, _name in why.frames)
    return count > 0 and all(0 < each.cells[0].ran_as <= count for each in passages if each)


def _first_cause(error: Raised | Stopped, session: Session) -> Raised | Stopped:
    """A missing file, say, rather than the last of the names that were undefined because of it."""
    source = session.source
    for step, earlier in reversed(session.failures.items()):
        name = _undefined(error)
        binds_unseen = ANY in step.names.binds or step.names.calls & {"exec", "get_ipython"}  # as `%run` does
        if name in step.names.binds or (name and binds_unseen and not source.spells_out(name)):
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
    """The name that a NameError is about, or that the notebook's own module was found to lack."""
    if isinstance(why, Stopped) or why.kinds[0] == "UnboundLocalError":
        return ""
    rest = why.message.removeprefix("module '__main__' has no attribute")
    is_about_name = "NameError" in why.kinds or rest != why.message
    return rest.split("'")[1] if is_about_name and rest.count("'") >= 2 else ""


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
        if session.source.broken(_undefined(cause)):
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
    """The innermost of the student's own lines."""
    frames = error.frames if isinstance(error, Raised) else ()
    places = (source.place(filename, line) for filename, line, _name in reversed(frames))
    return next(filter(None, places), None)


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
