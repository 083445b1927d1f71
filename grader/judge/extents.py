"""Decide whether more of a notebook has to run.

Part of a notebook may award points. It may withhold them only if the rest could not have mattered.
"""

from grader.judge.answers import Answers, Extent
from grader.judge.attempt import Attempt
from grader.judge.exercises import Exercise
from grader.judge.reference import Reference
from grader.judge.session import Session
from grader.sandbox.process import Stopped
from grader.values.outcome import Raised


def wider_extent(answers: Answers, exercise: Exercise, tried: Attempt, reference: Reference) -> Extent | None:
    """What to run after the attempt `tried`, or None if that attempt stands."""
    session, names = answers.latest, answers.names(exercise)
    if session is None or _ran_everything(session):
        return None
    if session.names != names:  # a test has asked for a name that it did not ask the reference for
        return "whole"
    has_gaps = session.failures and session.failures.keys() & answers.slice(names).steps
    if not (tried or has_gaps):
        return None
    demos = reference.demos if reference.shortcuts.skip_demos else set()
    errors = [each.failure.error for each in tried.values() if isinstance(each.failure.error, Raised)]
    if answers.is_pure(exercise) and not (
        has_gaps or answers.source.leaves_out_settings(session.program, demos)
    ):
        return "whole" if any(_may_be_absence(error, session) for error in errors) else None
    if (
        not demos
        or exercise in reference.needs_whole
        or any(_may_be_absence(error, session, "KeyError") for error in [*errors, *session.failures.values()])
    ):
        return "whole"
    return None if set(answers.without_demos.steps) <= set(session.program.steps) else "no demos"


def may_differ_in_kernel(
    answers: Answers, exercise: Exercise, session: Session, reference: Reference
) -> bool:
    """Our run imitates a kernel, and forgives some slips. Whether that may have harmed a failed answer."""
    source, names, demos = answers.source, answers.names(exercise), reference.demos
    forgiven = {step for step in source.run_past(session.failures) if step.statement.form not in demos}
    if forgiven and (exercise.placed or not forgiven.isdisjoint(answers.slice(names).steps)):
        return True
    is_settled = answers.is_pure(exercise) and not any(map(source.is_redefined, names))
    return (_ran_everything(session) or not is_settled) and source.may_notice_a_kernel(demos)


def _ran_everything(session: Session) -> bool:
    """A pure program runs without the student's files, even if it has all of the statements."""
    return session.program.is_whole and not session.program.is_pure


def _may_be_absence(error: Raised | Stopped, session: Session, *more_kinds: str) -> bool:
    """Whether it may come from the lack of something that a statement which was left out supplies."""
    if isinstance(error, Stopped):
        return True
    if "NameError" in error.kinds:
        left_out = set(session.source.steps).difference(session.program.steps)
        return bool(session.source.module_paths) or any(
            f"'{name}'" in error.message for step in left_out for name in step.names.binds
        )
    kinds = {"AttributeError", "ImportError", "OSError", *more_kinds}
    return not kinds.isdisjoint(error.kinds) or "unexpected keyword" in error.message
