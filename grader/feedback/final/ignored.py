"""The hint for an argument that makes no difference to the student's result."""

from functools import lru_cache

import numpy as np

from grader.feedback.arrays import largest, whole
from grader.feedback.diagnosis import Diagnosis, ExampleRun, NumberPair
from grader.feedback.hints.similarity import Similarity, similarity
from grader.feedback.observation import Call, Example, Hint, general
from grader.i18n import _
from grader.values.close import close


def _clear_failures(diagnosis: Diagnosis) -> list[ExampleRun]:
    """Wrong answers, to different examples, too particular to come about by chance. Largest first."""

    def is_clear(pair: NumberPair) -> bool:
        is_rich = not whole(pair.want) or pair.want.size > 7 or largest(pair.want) > 4
        is_wrong = pair.got.shape != pair.want.shape or not pair.near(pair.got, pair.want)
        return is_rich and is_wrong and not pair.run.example.draws and largest(pair.got) > 1e-6

    if not (pairs := diagnosis.pairs):
        return []
    found = [
        pair.run for pair in pairs[::-1] if pair.arrays.keys() == pairs[0].arrays.keys() and is_clear(pair)
    ]
    return found[:3] if len(found) > (2 if whole(pairs[0].want) else 1) else []


def ignored_argument(diagnosis: Diagnosis) -> Hint | None:
    failures = _clear_failures(diagnosis)
    ignored = [
        f"`{diagnosis.name(key)}`"
        for key in (failures[0].example.arrays if failures else ())
        if all(_is_unmoved(diagnosis, run, key) for run in failures)
    ]
    text = _(
        "Your result stays the same when we change {names}, though the right one does not. "
        "Follow it through your code: is all of it used, and does it reach the result?"
    )
    return general("ignored", text.format(names=", ".join(ignored))) if ignored else None


@lru_cache(maxsize=256)  # the same call for the whole class, so that the reference is asked once
def _nudged(example: Example, key: int | str) -> Call | None:
    """Its call with other values of the same sort: labels stay labels, and a count stays a count."""
    array = example.arrays[key]
    if not whole(array) or not array.size:
        new = array * np.linspace(0.55, 0.9, array.size).reshape(array.shape)
    else:
        new = array.max() + array.min() - array if array.ndim else abs(array - 1)
    return None if np.array_equal(new, array) else example.call.altered({key: new})


def _is_unmoved(diagnosis: Diagnosis, run: ExampleRun, key: int | str) -> bool:
    """Whether a new value for one argument moves the right result, and not the student's."""
    example, array = run.example, run.example.arrays[key]
    call = _nudged(example, key)
    got = call and diagnosis.ask(call)
    if not call or not got or got.error or close(got.value, rtol=1e-12, atol=0).mismatch(run.got.value):
        return False
    right = diagnosis.known.reference(call)
    if right is None:  # right answers disagree there, so assume that an argument matters if the tests vary it
        return len({e.arrays.get(key, array).tobytes() for e in diagnosis.examples}) > 1
    return not right.error and similarity(right, example.reference, example.tolerance) is Similarity.DIFFERENT
