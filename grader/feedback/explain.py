"""A failure in words: what happened, on the smallest case, and a hint where one can be trusted."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TypeVar

import numpy as np

from grader.feedback.arrays import reals
from grader.feedback.case.message import describe
from grader.feedback.case.smallest import Shrink
from grader.feedback.diagnosis import SMALLEST, Diagnosis
from grader.feedback.display import brief
from grader.feedback.drawing import illustrate
from grader.feedback.hints import failing_inputs, return_values
from grader.feedback.hints.combinations import several_mistakes, varied_mistake
from grader.feedback.hints.crashes import crash
from grader.feedback.hints.mistakes import known_mistake
from grader.feedback.hints.relations import nearly_right, proportional, related_values
from grader.feedback.hints.shapes import wrong_shape
from grader.feedback.observation import Ask, Failure, Hint, KnownAnswers
from grader.i18n import _
from grader.results import Evidence
from grader.values.outcome import Outcome

T = TypeVar("T")
Diagnose = Callable[[Diagnosis], Hint | None]

# The first diagnosis that holds gives the hint, so the surest and most particular come first.
PARTICULAR: tuple[Diagnose, ...] = (
    known_mistake,
    several_mistakes,
    crash,
    return_values.no_result,
    return_values.changed_argument,
    return_values.missing_error,
    return_values.not_printed,
    return_values.wrong_kind,
    return_values.overflow,
    return_values.handed_back,
    related_values,
    wrong_shape,
    return_values.fixed_result,
    return_values.unrepeatable,
)
BROAD = (proportional, failing_inputs.shared_condition, failing_inputs.one_sided, nearly_right)


@dataclass(frozen=True)
class Explanation:
    message: str
    hint: Hint | None
    behaviour: str  # equal for answers that go wrong in the same way
    evidence: Evidence


def explain(
    known: KnownAnswers,
    failure: Failure,
    ask: Ask,
    diagnoses: Sequence[Diagnose] = (*PARTICULAR, varied_mistake, *BROAD),
    shrink: Shrink = lambda *_: (),
) -> Explanation:
    """Explain `failure`, putting a few more calls to the student's code through `ask`.

    The defaults are the self-check's. The final grade uses `explain_in_full`.
    """
    with np.errstate(all="ignore"):
        diagnosis = Diagnosis(known, failure, ask)
        behaviour = _attempt(_behaviour, diagnosis) or ""
        picture = _attempt(illustrate, diagnosis) or ""
        described = _attempt(lambda each: describe(each, shrink), diagnosis)
        hint = next(filter(None, (_attempt(diagnose, diagnosis) for diagnose in diagnoses)), None)
        is_general = hint and hint.cause.startswith("general:")
        condition = _attempt(failing_inputs.shared_condition, diagnosis) if is_general else None
    message, evidence = described or (_("This check did not pass."), Evidence())
    said = condition.text if condition and condition != hint else ""
    return Explanation(message, hint, behaviour, replace(evidence, picture=picture, condition=said))


def _attempt(step: Callable[[Diagnosis], T], diagnosis: Diagnosis) -> T | None:
    """If a step fails on a strange value, only that part of the explanation is lost, never the grade."""
    try:
        return step(diagnosis)
    except Exception:
        logging.getLogger(__name__).debug("%s gave up", step.__name__, exc_info=True)
        return None


def _behaviour(diagnosis: Diagnosis) -> str:
    """Equal for answers that give the same outcomes, to a few digits, and fail on the same call."""
    runs = list(diagnosis.runs(diagnosis.examples[:SMALLEST]))
    marks = [run.fault if run.example.draws else _gist(run.got) for run in runs]
    first, outcome = diagnosis.first, diagnosis.failure.outcome
    if first:
        marks += [_gist(first.example.reference), first.fault]
    if outcome and not (first and first.example.draws):
        marks.append(_gist(outcome))
    return sha256(repr(marks or diagnosis.failure.message).encode("utf-8")).hexdigest()[:12]


def _gist(outcome: Outcome) -> str:
    if outcome.error:
        return "".join(outcome.error.kinds[:1])
    if (array := reals(outcome.value)) is None:
        return f"{brief(outcome.value)}  {outcome.changed}"
    digits = [f"{round(x, 9) + 0:.4g}" for x in array.flat[:24].tolist()]
    return f"{digits} {array.shape if array.size != 1 else ''} {outcome.changed}"
