"""Hints that need no catalogue."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from feedback.exercises import conditional, exercise, gradient, is_sorted, loss, marginal, sigmoid, weights
from feedback.tutor import Exercise
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.feedback.hints.return_values import misspelt


def in_place(joint):
    joint /= joint.sum(axis=1, keepdims=True)
    return joint


def stored_in_integers(*args):
    result = np.zeros(len(args[0]), dtype=int)
    result[:] = gradient(*args)
    return result


WRONG = [
    ("sign", gradient, lambda *a: -gradient(*a)),
    ("complement", sigmoid, lambda z: sigmoid(-z)),
    ("complement", is_sorted, lambda xs: not is_sorted(xs)),
    ("reciprocal", loss, lambda *a: 1 / loss(*a)),
    ("root", loss, lambda *a: np.sqrt(loss(*a))),
    ("square", weights, lambda *a: weights(*a) ** 2),
    ("log", weights, lambda *a: np.log(weights(*a))),
    ("factor", loss, lambda t, X, y, s: loss(t, X, y, s) * (len(y) / (len(y) - 1)) ** 0.5),
    ("offset", loss, lambda *a: loss(*a) + 0.919),
    ("rounded", loss, lambda *a: round(loss(*a), 2)),
    ("truncated", gradient, stored_in_integers),
    ("imprecise", loss, lambda t, X, y, s: loss(t, X, y, s + 1e-5)),
    ("reversed", marginal, lambda joint: marginal(joint)[::-1]),
    ("transposed", conditional, lambda joint: conditional(joint).T),
    ("axis", marginal, lambda joint: joint.sum(axis=0)),
    ("axis", conditional, lambda joint: joint / joint.sum(axis=0)),
    ("scaled", conditional, lambda joint: joint / joint.max(axis=1, keepdims=True)),
    ("scaled", weights, lambda *a: weights(*a) / weights(*a).sum()),
    ("extra-axis", gradient, lambda *a: gradient(*a)[:, None]),
    ("unsummed", loss, lambda t, X, y, s: (y - X @ t) ** 2 / (2 * s**2)),
    ("summed", gradient, lambda *a: gradient(*a).sum()),
    ("too-short", marginal, lambda joint: marginal(joint)[:-1]),
    ("wrapped", gradient, lambda *a: (gradient(*a), "done")),
    ("text", loss, lambda *a: f"{loss(*a):.3f}"),
    ("fixed", loss, lambda *a: 3.25),
    ("fixed", is_sorted, lambda xs: True),
    ("repeats", is_sorted, lambda xs: bool(np.all(np.diff(xs) > 0))),
    ("one-sided", is_sorted, lambda xs: bool(xs[0] <= xs[-1])),
    ("unchanged", conditional, lambda joint: joint),
    ("ignored", weights, lambda q, X, y, tau: weights(q, X, y, 1.0)),
    ("one-feature", weights, lambda q, X, y, tau: weights(q[0], X[:, :1], y, tau)),
    ("one-feature", weights, lambda q, X, y, tau: np.exp(-((X - q).sum(axis=1) ** 2) / (2 * tau**2))),
    (
        "square-only",
        marginal,
        lambda j: marginal(j) if len(j) == j.shape[1] else marginal(j**2 / (j**2).sum()),
    ),
    ("overflow", sigmoid, lambda z: np.exp(z) / (1 + np.exp(z))),
    ("extreme", sigmoid, lambda z: sigmoid(np.clip(z, -9, 9))),
    ("printed", loss, lambda *a: print(loss(*a))),
    ("none", loss, lambda *a: None),
    ("changed", conditional, in_place),
    ("unrepeatable", loss, lambda *a, rng=np.random.default_rng(0): loss(*a) * rng.uniform(2, 3)),  # noqa: B008
    ("import", sigmoid, lambda z: eval("np.exp(z)", {"z": z})),
    ("undefined", sigmoid, lambda z: eval("z * scale", {"z": z})),
    ("scalar-only", sigmoid, lambda z: 1 / (1 + math.exp(-z))),
    ("array-condition", sigmoid, lambda z: 1 if z > 0 else 0),
    ("matrix-shapes", gradient, lambda t, X, y, s: X @ (X @ t - y)),
    ("broadcast-shapes", gradient, lambda t, X, y, s: X * t - y),
    ("power", loss, lambda t, X, y, s: (y - X @ t) ^ 2),
    ("index", marginal, lambda joint: joint[len(joint)]),
]


@pytest.mark.parametrize(("kind", "right", "answer"), WRONG, ids=[row[0] for row in WRONG])
def test_a_common_fault_is_named(kind, right, answer):
    assert exercise(right).cause(answer) == f"general:{kind}"


@pytest.mark.parametrize(
    ("scale", "named"),
    [
        (lambda X, sigma: 2, "by 2."),
        (lambda X, sigma: -0.5, "by −1/2."),
        (lambda X, sigma: 1 / len(X), "by 1/`len(X)`. Check whether a sum or a mean"),
        (lambda X, sigma: sigma**2, "by `sigma`²."),
        (lambda X, sigma: 2 * sigma**2 / len(X), "by 2 × `sigma`²/`len(X)`."),
        (lambda X, sigma: 1 / np.log(10), "another base"),
        (lambda X, sigma: 1.37, "by 1.37."),
    ],
)
def test_a_factor_is_named(scale, named):
    hint = exercise(loss).explain(lambda t, X, y, s: loss(t, X, y, s) * scale(X, s)).hint
    assert named in hint.text


def position(x, seq):
    return sum(item < x for item in seq)


SEARCHES = [(x, seq) for seq in ([], [1, 5, 10], [-5, 1, 3, 5, 7]) for x in (-9, 2, 5, 42)]


def test_none_for_an_empty_list_alone_is_not_blamed_on_a_missing_return():
    told = Exercise(position, SEARCHES).explain(lambda x, seq: position(x, seq) if seq else None)
    assert "not for every input" in told.hint.text
    assert told.evidence.condition.endswith("fails only when `seq` is empty.")


def test_a_condition_holds_for_the_case_that_is_shown():
    def total(xs):
        return np.sum(xs**2)

    def answer(xs):
        return total(xs) + (len(xs) > 2 or xs[0] == round(xs[0], 3)) * np.sin(xs[0])

    sizes = (1, 2, 2, 2, 1, 5, 6, 7, 8, 9)
    told = Exercise(total, [(np.random.default_rng(n).normal(size=k),) for n, k in enumerate(sizes)]).explain(
        answer
    )
    assert told.evidence.call.count(",") < 2
    assert "more than two" not in f"{told.hint} {told.evidence.condition}"


def test_a_result_that_stays_empty_is_not_blamed_on_fixed_numbers():
    def positives(xs):
        return [x for x in xs if x > 0]

    known = Exercise(positives, [([-1, *range(n)],) for n in range(2, 8)])
    assert "empty result" in known.explain(lambda xs: []).hint.text


def test_a_condition_can_relate_two_arguments():
    hint = Exercise(position, SEARCHES).explain(lambda x, seq: sum(item <= x for item in seq)).hint
    assert hint.text.endswith("only when `x` equals an item of `seq`.")


@pytest.mark.parametrize("cases", [[([],)], [([],), ([1, 2],), ([2, 1],), ([3, 1, 2],), ([1, 2, 3],)]])
def test_yes_or_no_that_is_wrong_on_one_kind_of_input_is_not_called_the_opposite(cases):
    def ascends(xs):
        return xs == sorted(xs)

    assert Exercise(ascends, cases).cause(lambda xs: bool(xs) and ascends(xs)) != "general:complement"


def test_a_plain_list_is_not_spoken_of_as_an_array():
    assert "type list" in Exercise(hex, [(1,), (2,)]).explain(lambda n: [n]).hint.text
    told = Exercise(sorted, [([2, 1],), ([3],)]).explain(lambda xs: 0)
    assert told.message.endswith("gave 0, and should give [3].")


def test_a_count_in_place_of_yes_or_no_is_not_said_to_be_true():
    assert exercise(is_sorted).cause(lambda xs: is_sorted(xs) or 2) != "general:one-sided"


def test_a_tiny_result_is_not_taken_for_a_fraction_cut_off():
    def share(x):
        return 1 / (1 + x)

    known = Exercise(share, [(x,) for x in (0.3, 0.7, 1.9, 2.3, 4.1)], atol=1e-4)
    assert known.cause(lambda x: 1e-5 * x) != "general:truncated"


def test_a_loop_bug_is_not_told_to_divide_by_the_sum():
    hint = exercise(marginal).explain(lambda joint: joint[:, 1:].sum(axis=1) + joint[0, 0]).hint
    assert hint is None or "sum" not in hint.text


def test_a_wrong_signature_is_told_from_a_wrong_call_inside():
    def marginal_(joint, axis):
        return joint.sum(axis)

    assert exercise(marginal).cause(lambda joint: marginal_(joint)) == "general:arguments"
    marginal_.__qualname__ = "marginal"
    assert exercise(marginal).cause(marginal_) == "general:signature"


@pytest.mark.parametrize("body", ["return marginal()", "return (lambda: marginal(joint, 0, 1, 2))()"])
def test_a_wrong_recursive_call_is_not_blamed_on_the_def_line(body):
    names = {}
    exec(f"def marginal(joint):\n    {body}", names)
    assert exercise(marginal).cause(names["marginal"]) == "general:arguments"


def test_a_wrong_part_of_a_tuple_is_diagnosed():
    def summary(xs):
        return xs * 2, np.std(xs)

    cases = [(np.random.default_rng(n).normal(size=n),) for n in range(3, 9)]
    explanation = Exercise(summary, cases).explain(lambda xs: (xs * 2, np.var(xs)))
    assert explanation.hint.cause == "general:square"
    assert ")[1] gave" in explanation.message


def test_a_count_of_words_is_diagnosed():
    def words(text):
        return dict(Counter(text.split()))

    known = Exercise(words, [(text,) for text in ("a", "a b a", "x y", "to be or not to be")])
    assert known.cause(lambda text: {word: n - 1 for word, n in words(text).items()}) == "general:offset"
    assert known.cause(lambda text: list(words(text))) == "general:kind"


def test_different_series_are_not_taken_for_a_fixed_result():
    def totals(frame):
        return frame.groupby("city")["sales"].sum()

    frames = [pd.DataFrame({"city": list("abab") * n, "sales": np.sin(range(4 * n))}) for n in range(1, 6)]
    known = Exercise(totals, [(frame,) for frame in frames])
    assert known.cause(lambda frame: -totals(frame)) == "general:sign"
    assert known.cause(lambda frame: totals(frames[0])) == "general:fixed"


def test_a_relation_on_one_example_is_not_believed():
    answer = lambda t, X, y, s: -loss(t, X, y, s) if len(y) == 12 else loss(t, X, y, s) + np.sin(y[0]) ** 2  # noqa: E731
    assert exercise(loss).cause(answer) not in ("general:sign", "general:factor")


@settings(max_examples=40)
@given(st.sampled_from([loss, gradient]), st.floats(0.3, 3), st.floats(0.2, 0.9))
def test_an_error_with_no_pattern_gets_no_hint(right, rate, size):
    def answer(theta, X, y, sigma):
        wobble = np.sin(rate * (sigma * X.sum() + y.sum() + np.sum(theta) + np.cumsum(theta)))
        return right(theta, X, y, sigma) * (1 + size * (wobble if right is gradient else wobble[-1]))

    assert exercise(right).cause(answer) is None


def test_random_draws_are_not_taken_as_right_answers():
    def sample(table, rng):
        return rng.integers(len(table), size=20) * (len(table) == table.shape[1])

    cases = [(np.ones(shape), np.random.default_rng(0)) for shape in [(2, 2), (3, 3), (4, 4), (4, 5)]]
    known = Exercise(sample, cases)
    known.examples[:3] = [replace(example, close=None) for example in known.examples[:3]]
    assert known.cause(lambda table, rng: np.arange(20) % (len(table) + 7)) != "general:square-only"


def test_a_variable_gets_no_hint_that_gives_its_value_away():
    def p_blue():
        return 1 / 3

    variable = Exercise(p_blue, [None], atol=1e-3)
    assert variable.cause(lambda: 0.25) is None
    assert variable.cause(lambda: 100 / 3) == "general:percent"
    assert variable.explain(lambda: 0.25).message == "p_blue is 0.25, and should be 0.3333."


@pytest.mark.parametrize("written", ["sigmod", "Sigmoid", "sig_moid", "sigmoid2"])
def test_a_near_name_is_pointed_out(written):
    assert f"`{written}`" in misspelt("sigmoid", ["np", written, "plot"]).text


def test_an_unlike_name_is_not():
    assert misspelt("sigmoid", ["sigma", "softmax", "np"]) is None
