"""A small in-process stand-in for the judge, so that explanations can be tested on any function."""

import contextlib
import copy
import inspect
import io

import numpy as np

from grader import close
from grader.feedback.final.explain import explain_in_full
from grader.feedback.observation import Call, Example, Failure
from grader.values.calling import describe
from grader.values.outcome import Outcome


def run(function, call):
    args = copy.deepcopy(call.args or ())
    with contextlib.redirect_stdout(io.StringIO()) as out, np.errstate(all="ignore"):
        try:
            value = function(*args, **call.kwargs)
        except Exception as error:
            return Outcome(error=describe(error))
    changed = tuple(
        position
        for position, (before, after) in enumerate(zip(call.args or (), args, strict=True))
        if isinstance(before, np.ndarray | list) and not np.array_equal(before, after)
    )
    return Outcome(value, printed=out.getvalue(), changed=changed)


class Exercise:
    """Known answers for `right` on `cases`, which are tuples of arguments (None for a plain variable)."""

    def __init__(self, right, cases, mistakes=(), picture=None, compared=True, **tolerance):
        self.right, self.name, self.picture = right, right.__name__, picture
        self.parameters = list(inspect.signature(right).parameters)
        self.mistakes = {mistake.__name__: mistake for mistake in mistakes}
        self.hints = {mistake.__name__: mistake.__doc__ for mistake in mistakes}
        calls = [Call(self.name, case) for case in cases]
        outcomes = map(self.reference, calls)
        self.examples = [
            Example(call, right, close(right.value, **tolerance) if compared and not right.error else None)
            for call, right in zip(calls, outcomes, strict=True)
        ]
        self.asked = []

    def mistake(self, name, call):
        return run(self.mistakes[name], call)

    def reference(self, call):
        return run(self.right, call)

    def failure(self, answer, message=""):
        """The first example that `answer` fails, trying the largest first."""
        for example in reversed(self.examples):
            got = run(answer, example.call)
            is_wrong = example.close is not None and not got.error and example.close.mismatch(got.value)
            if is_wrong or got.changed or bool(got.error) != bool(example.reference.error):
                return Failure(
                    example.call, got, example, (got.value, example.close) if is_wrong else None, message
                )
        raise AssertionError("the answer is right")

    def explain(self, answer, failure=None):
        self.asked = []
        return explain_in_full(
            self, failure or self.failure(answer), lambda call: self.asked.append(call) or run(answer, call)
        )

    def cause(self, answer):
        hint = self.explain(answer).hint
        return hint and hint.cause
