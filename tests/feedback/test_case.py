"""The message, and the small case that goes with it."""

import numpy as np
import pandas as pd
import pytest
from feedback.exercises import conditional, exercise, gradient, loss, sigmoid
from feedback.tutor import Exercise, run

from grader import close
from grader.feedback.explain import explain
from grader.feedback.observation import Call, Failure


def median(xs):
    return float(np.median(xs))


def failing(known, answer, message, compared=None):
    example = known.examples[-1]
    return known.explain(answer, Failure(example.call, run(answer, example.call), example, compared, message))


def test_the_message_gives_the_smallest_call_and_both_answers():
    known = Exercise(median, [([9, 1, 4],), ([5, 9, 1, 4, 7],)])
    assert (
        known.explain(lambda xs: xs[len(xs) // 2]).message == "median([9, 1, 4]) gave 1, and should give 4."
    )


def test_a_crash_is_reported_with_its_call():
    explanation = Exercise(median, [([9, 1, 4],)]).explain(lambda xs: xs[3])
    assert explanation.message == "median([9, 1, 4]) raised IndexError: list index out of range"
    assert explanation.evidence.expected.text == "4"


def test_a_call_that_never_ended_is_kept_so_that_it_can_be_traced():
    known = Exercise(median, [([9, 1, 4],)])
    [example] = known.examples
    assert known.explain(median, Failure(example.call, None, example, None, "")).evidence.encoded_call


def test_a_missing_exception_is_reported():
    known = Exercise(lambda text: int(text), [("x",)])
    assert known.explain(lambda text: 0).message.endswith("('x') gave 0, and should raise ValueError.")


def test_an_assertions_own_message_shows_no_expected_value():
    known = Exercise(median, [([9, 1, 4],)], compared=False)
    explanation = failing(known, lambda xs: 0, "Should lie within the data")
    assert explanation.message == "Should lie within the data. median([9, 1, 4]) gave 0."
    assert explanation.evidence.expected is None


def test_a_value_that_the_test_worked_out_is_not_called_the_result():
    known = Exercise(median, [([9, 1, 4],)], compared=False)
    explanation = failing(known, lambda xs: 3, "", compared=(6, close(8)))
    assert explanation.message == "A value worked out from median([9, 1, 4]) is 6, and should be 8."


def test_near_values_get_enough_digits_to_differ():
    evidence = Exercise(median, [([9, 1, 4],)]).explain(lambda xs: 4.00002).evidence
    assert (evidence.got.text, evidence.expected.text) == ("4.00002", "4")


@pytest.mark.parametrize(
    ("got", "right", "ending"),
    [
        ([1, 2], [1, 2, 3], "should give [1, 2, 3]."),
        (3, [1, 2], "should give [1, 2]."),
        (["[", "]"], ["["], "should give ['[']."),
        ([("a", 1)], [("a", 1), ("b", 2)], "should give [('a', 1), ('b', 2)]."),
        ([[1, 2]], [1, 2], "The shape is (1, 2), and should be (2,)."),
        ([1, 2], np.arange(3), "The shape is (2,), and should be (3,)."),
        (([1], 0), ([1, 2], 0), "The shape is (1,), and should be (2,)."),
        ([{"a": 1}], [{"b": 1}], "Missing: 'b'. Not expected: 'a'."),
    ],
)
def test_a_wrong_shape_gets_a_sentence_unless_the_two_values_show_it(got, right, ending):
    assert Exercise(lambda n: right, [(1,)]).explain(lambda n: got).message.endswith(ending)


def test_a_far_entry_is_found_and_marked():
    def doubled(xs):
        return xs * 2

    explanation = Exercise(doubled, [(np.arange(100),)]).explain(lambda xs: xs * 2 + (xs == 70))
    got = explanation.evidence.got
    assert [got.rows[row][column] for row, column in got.marked] == ["141"]
    assert explanation.message.endswith("Entry [70] is 141, and should be 140.")


def test_frames_are_shown_as_tables():
    def totals(frame):
        return frame.groupby("city").sum()

    frame = pd.DataFrame({"city": ["a", "b", "a"], "sales": [1, 2, 3]})
    evidence = Exercise(totals, [(frame,)]).explain(lambda f: f.groupby("city").max()).evidence
    assert evidence.arguments[0].rows[:2] == (("", "city", "sales"), ("0", "a", "1"))
    assert evidence.got.rows == (("", "sales"), ("a", "3"), ("b", "2"))
    assert evidence.expected.rows == (("", "sales"), ("a", "4"), ("b", "2"))
    assert evidence.got.marked == evidence.expected.marked == ((1, 1),)


def test_a_long_frame_is_shown_round_its_wrong_entry_whatever_the_order_of_its_columns():
    def same(frame):
        return frame

    frame = pd.DataFrame(np.arange(600).reshape(50, 12)).add_prefix("c").assign(word="yes")
    told = Exercise(same, [(frame,)]).explain(lambda f: f.assign(word=["yes"] * 49 + ["no"]).iloc[:, ::-1])
    assert told.message == "In same(frame), the entry at [49, 'word'] is 'no', and should be 'yes'."
    for shown, word in ((told.evidence.got, "no"), (told.evidence.expected, "yes")):
        [(row, column)] = shown.marked
        assert (shown.rows[row][0], shown.rows[0][column], shown.rows[row][column]) == ("49", "word", word)


def shrunk(known, answer):
    """The arguments of the case that is shown, read back from its tables."""
    arguments = known.explain(answer).evidence.arguments
    return [np.array(shown.rows or shown.text, dtype=float) for shown in arguments]


@pytest.mark.parametrize("seed", range(10))
def test_a_shrunk_distribution_is_still_one(seed):
    rng = np.random.default_rng(seed)
    cases = [(rng.dirichlet(np.full(m * n, 9)).reshape(m, n),) for m, n in [(6, 7), (8, 6), (7, 7)]]
    (joint,) = shrunk(Exercise(conditional, cases), lambda joint: joint / joint.sum(axis=0))
    assert joint.size <= 12 and joint.min() > 0
    assert joint.sum() == pytest.approx(1)
    assert np.array_equal(joint, joint.round(3))


@pytest.mark.parametrize("seed", range(10))
def test_a_shrunk_fit_keeps_its_ones_and_has_one_solution(seed):
    def fit(X, y):
        return np.linalg.pinv(X) @ y

    rng = np.random.default_rng(seed)
    cases = [
        (np.column_stack([np.ones(n), rng.normal(size=(n, 2))]), rng.normal(size=n)) for n in (30, 40, 50)
    ]
    X, y = shrunk(Exercise(fit, cases), lambda X, y: X.T @ y)
    assert X.shape == (y.size, 3) and 3 < len(X) <= 8
    assert (X[:, 0] == 1).all() and np.linalg.matrix_rank(X) == 3


def test_a_fine_grid_is_not_cut_short():
    def area(values, grid):
        return values.sum() * (grid[1] - grid[0])

    grids = [np.linspace(-6, 6, n) for n in (201, 301)]
    known = Exercise(area, [(np.exp(-(grid**2)), grid) for grid in grids])
    assert {shown.kind for shown in known.explain(lambda v, g: v.sum()).evidence.arguments} == {
        "shape (201,)"
    }


def test_without_a_reference_the_tests_own_case_is_shown():
    known = exercise(loss)
    known.reference = lambda call: None
    assert known.explain(lambda *a: -loss(*a)).evidence.arguments[1].kind == "shape (4, 1)"


def test_equal_wrong_answers_share_a_behaviour():
    known = exercise(gradient)
    answers = [lambda *a: -gradient(*a), lambda *a: list(gradient(*a) / -3 * 3), lambda *a: 2 * gradient(*a)]
    one, alike, other = (known.explain(answer).behaviour for answer in answers)
    assert one == alike != other


def test_code_that_stops_answering_is_asked_once():
    known, asked = exercise(sigmoid), []
    explanation = explain(known, known.failure(lambda z: z), asked.append)
    assert len(asked) == 1
    assert explanation.message.startswith("sigmoid(") and explanation.hint is None


def test_a_failure_with_no_call_keeps_the_tests_words():
    known = exercise(sigmoid)
    assert known.explain(sigmoid, Failure(None, None, None, None, "Draw a plot.")).message == "Draw a plot."


def test_a_method_call_is_named_as_it_was_made():
    outcome = run(lambda: 2, Call("", ()))
    failure = Failure(Call("Model(2).predict(…)", None), outcome, None, (2, close(3)), "")
    assert (
        exercise(sigmoid).explain(sigmoid, failure).message
        == "Model(2).predict(…) gave 2, and should give 3."
    )
