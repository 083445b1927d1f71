"""The explanation of a failure in the final grade, where the reference can be asked about new inputs."""

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.drawing import picture_call
from grader.feedback.explain import BROAD, PARTICULAR, Explanation, explain
from grader.feedback.final.factors import factor
from grader.feedback.final.ignored import ignored_argument
from grader.feedback.final.shrink import smaller_examples
from grader.feedback.hints.combinations import varied_mistake
from grader.feedback.observation import Ask, Call, Failure, KnownAnswers

DIAGNOSES = (*PARTICULAR, factor, varied_mistake, ignored_argument, *BROAD)


def explain_in_full(known: KnownAnswers, failure: Failure, ask: Ask) -> Explanation:
    return explain(known, failure, ask, DIAGNOSES, smaller_examples)


def usual_calls(known: KnownAnswers) -> list[Call]:
    """Those that most explanations put to the student's code, and that are worth sending together."""
    examples = Diagnosis(known, Failure(None, None, None, None, ""), lambda _call: None).chosen
    drawn = [picture_call(known.name, known.picture)] if known.picture else []
    return [*(example.call for example in examples), *drawn]
