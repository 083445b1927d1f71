"""A failure in words: what happened, on the smallest case, and a hint where one can be trusted."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TypeVar

import numpy as np

from grader.feedback.arrays import reals
from grader.feedback.case.message import describe
from grader.feedback.display import brief
from grader.feedback.drawing import illustrate
from grader.feedback.hints import habits, probes, scope
from grader.feedback.hints.crashes import crash
from grader.feedback.hints.habits import misspelt
from grader.feedback.hints.mistakes import known_mistake, scaled_mistake
from grader.feedback.hints.proportions import proportional
from grader.feedback.hints.relations import related_values
from grader.feedback.hints.shapes import wrong_shape
from grader.feedback.inquiry import SMALLEST, Inquiry, profile
from grader.feedback.observation import Ask, Failure, Hint, Oracle
from grader.i18n import _
from grader.results import Evidence
from grader.values.outcome import Outcome

__all__ = ["Explanation", "explain", "misspelt"]

T = TypeVar("T")
DIAGNOSES = (  # the surest and most particular first
    known_mistake,
    crash,
    habits.no_result,
    habits.changed_argument,
    habits.missing_error,
    habits.not_printed,
    habits.wrong_kind,
    habits.not_finite,
    habits.handed_back,
    related_values,
    wrong_shape,
    habits.fixed_result,
    habits.uniform_result,
    habits.unrepeatable,
    scaled_mistake,
    probes.ignored_argument,
    probes.misread_argument,
    probes.partly_used,
    proportional,
    scope.right_only_when,
    scope.wrong_entries,
    scope.one_sided,
    scope.nearly_right,
    scope.out_of_range,
)


@dataclass(frozen=True)
class Explanation:
    message: str
    hint: Hint | None
    behaviour: str
    evidence: Evidence


def explain(oracle: Oracle, failure: Failure, ask: Ask) -> Explanation:
    """Explain `failure`, putting a few more calls to the student's code through `ask`."""
    with np.errstate(all="ignore"):
        inquiry = Inquiry(oracle, failure, ask)
        behaviour = _attempt(_behaviour, inquiry) or ""
        picture = _attempt(illustrate, inquiry) or ""
        described = _attempt(describe, inquiry)
        hint = next(filter(None, (_attempt(diagnose, inquiry) for diagnose in DIAGNOSES)), None)
    message, evidence = described or (_("This check did not pass."), Evidence())
    return Explanation(message, hint, behaviour, replace(evidence, picture=picture))


def _attempt(step: Callable[[Inquiry], T], inquiry: Inquiry) -> T | None:
    """The verdict is settled by now, so a value too strange to study costs only a part of the explanation."""
    try:
        return step(inquiry)
    except Exception:
        logging.getLogger(__name__).debug("%s gave up", step.__name__, exc_info=True)
        return None


def _behaviour(inquiry: Inquiry) -> str:
    """Equal for answers that give the same outcomes, to a few digits, and fail on the same call."""
    trials = list(inquiry.trials(inquiry.examples[:SMALLEST]))
    marks = [trial.fault if profile(trial.example).draws else _gist(trial.got) for trial in trials]
    first, outcome = inquiry.first, inquiry.failure.outcome
    if first:
        marks += [_gist(first.example.reference), first.fault]
    if outcome and not (first and profile(first.example).draws):
        marks.append(_gist(outcome))
    return sha256(repr(marks or inquiry.failure.message).encode("utf-8")).hexdigest()[:12]


def _gist(outcome: Outcome) -> str:
    if outcome.error:
        return "".join(outcome.error.kinds[:1])
    array = reals(outcome.value)
    value = (
        brief(outcome.value)
        if array is None
        else [f"{round(x, 9) + 0:.4g}" for x in array.flat[:24].tolist()]
    )
    return f"{value} {array.shape if array is not None and array.size != 1 else ''} {outcome.changed}"
