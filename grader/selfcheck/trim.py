"""Make a recording small enough for a stub, by leaving out what a student will miss least."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from grader.feedback.arrays import is_float
from grader.feedback.hints.similarity import Similarity, similarity
from grader.feedback.observation import Example, KnownAnswers
from grader.selfcheck.recording import RecordedExercise, Recording
from grader.values.close import Close
from grader.values.outcome import Outcome
from grader.values.wire import encode

BITS = 29  # that are kept of a float's 53
_LIMITS = (  # bytes for the largest case, for one mistake's outcomes, and for one exercise's calls of helpers
    (40_000, 4000, 100_000),
    (10_000, 2000, 30_000),
    (4000, 1000, 15_000),
    (4000, 600, 8000),
    (3000, 400, 5000),
    (2000, 200, 3000),
    (2000, 0, 1500),
)
_LAST_RESORTS = tuple((case, 0, 1500) for case in (1000, 600, 500, 400, 300))  # these lose ordinary cases


def trimmed(recording: Recording, fits: Callable[[Recording], bool]) -> Recording:
    """With the widest limits that make it fit, if any do. Each test keeps its first case."""

    def within(limits: tuple[int, int, int]) -> Recording:
        return replace(recording, exercises=[_within(each, *limits) for each in recording.exercises])

    return next(filter(fits, map(within, _LIMITS + _LAST_RESORTS)), None) or within(_LIMITS[-1])


def _within(exercise: RecordedExercise, case: int, mistake: int, helpers: int) -> RecordedExercise:
    sizes = [len(encode((e.call.args, e.call.kwargs, e.reference))) for e in exercise.examples]
    firsts = {step for test in exercise.tests for step in test.steps[:1]}
    kept = [step for step, size in enumerate(sizes) if size <= case or step in firsts]
    examples = [_coarse(exercise.examples[step]) for step in kept]
    tests = [
        replace(
            test,
            steps=[kept.index(step) for step in test.steps if step in kept],
            complete=test.complete and set(test.steps) <= set(kept),
        )
        for test in exercise.tests
    ]
    needed = _needed(exercise)
    mistakes = {}
    for name, outcomes in exercise.mistakes.items():
        spent = accumulate(len(encode(outcomes[step])) for step in kept)
        mistakes[name] = [
            replace(outcome, value=_rounded(outcome.value, exercise.examples[step].close))
            if (outcome := outcomes[step]) and (total <= mistake or step in needed[name])
            else None
            for step, total in zip(kept, spent, strict=True)
        ]
    spent = accumulate(len(encode((call.args, call.kwargs, outcome))) for call, outcome in exercise.helpers)
    calls = exercise.helpers[: sum(total <= helpers for total in spent)]
    return replace(exercise, tests=tests, examples=examples, mistakes=mistakes, helpers=calls)


@lru_cache(maxsize=64)
@np.errstate(all="ignore")
def _needed(exercise: RecordedExercise) -> dict[str, set[int]]:
    """For each mistake, the examples that show it to be wrong, and that tell it from the other mistakes."""
    examples, needed = exercise.examples, {}
    in_order = [step for test in exercise.tests for step in test.steps]

    def differing(ones: Sequence[Outcome | None], others: Sequence[Outcome | None]) -> list[int]:
        return [
            step
            for step, (one, other) in enumerate(zip(ones, others, strict=True))
            if one and other and similarity(one, other, examples[step].tolerance) < Similarity.SAME
        ]

    for name, outcomes in exercise.mistakes.items():
        wrong = differing(outcomes, [example.reference for example in examples])
        apart = (step for others in exercise.mistakes.values() for step in differing(outcomes, others)[:1])
        needed[name] = {*wrong[:2], *sorted(wrong, key=in_order.index)[:1], *apart}
    return needed


@np.errstate(all="ignore")
def with_shorter_numbers(known: KnownAnswers, example: Example) -> Example:
    """With its random arrays cut to nine digits, if right answers still give what the test expects."""
    test = example.close
    if test is None or test.rtol < 1e-6:
        return example
    short = {}
    for key, x in example.call.arguments.items():
        # Probabilities must keep their sum, and a number such as 0.1 was written by hand.
        if is_float(x) and np.ndim(x) and ((x < 0) | (x > 1)).any():
            short[key] = np.where(np.round(x, 8) == x, x, _shortened(x))
    right = known.reference(call := example.call.altered(short))
    if not right or right.error or Close(test.expected, test.rtol / 100, test.atol).mismatch(right.value):
        return example
    return replace(example, call=call)


def _coarse(example: Example) -> Example:
    tolerance = example.close
    return Example(
        example.call,
        replace(example.reference, value=_rounded(example.reference.value, tolerance)),
        None if tolerance is None else replace(tolerance, expected=_rounded(tolerance.expected, tolerance)),
    )


def _rounded(value: Any, tolerance: Close | None) -> Any:
    """Without the digits that are worth under 1/100 of the test's tolerance, which are half of its bytes."""
    if type(value) is tuple:
        return tuple(_rounded(part, tolerance) for part in value)
    if not is_float(value) or tolerance is None or tolerance.rtol < 1e-6:
        return value
    return type(value)(_shortened(value)) if isinstance(value, float) else _shortened(value)


def _shortened(value: Any) -> np.ndarray:
    mantissa, exponent = np.frexp(value)
    return np.asarray(np.ldexp(np.round(mantissa * 2**BITS), exponent - BITS))
