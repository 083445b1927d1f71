"""`close` accepts what means the same, and says at which stage anything else fails."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader import close

nan, inf = np.nan, np.inf
FRAME = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", None]}, index=["p", "q"])


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([1, 2], np.array([1.0, 2.0])),
        ((1, 2), [1, 2]),
        ([True, False], np.array([1, 0])),
        (np.array([1.0, 0.0]), np.array([True, False])),
        (np.array([[0.5]]), 0.5),
        (np.array(0.5), 0.5),
        (Fraction(1, 3), 1 / 3),
        (Decimal("0.25"), 0.25),
        ([Fraction(1, 4), 0.75], np.array([0.25, 0.75])),
        (np.matrix([[1, 2], [3, 4]]), np.array([[1, 2], [3, 4]])),
        (np.matrix([[1], [2]]), np.array([1, 2])),
        (pd.Series([1, 2]), np.array([1, 2])),
        (pd.Timestamp("2030-05-01").date(), pd.Timestamp("2030-05-01")),
        (np.datetime64("2030-05-01T00:00:00.000000000"), pd.Timestamp("2030-05-01").date()),
        ([nan, inf, -inf], np.array([nan, inf, -inf])),
        ([[1, 2], np.array([3.0])], (np.array([1, 2]), 3)),
        ({"b": (2,), "a": 1 + 1e-9}, {"a": 1, "b": [2]}),
        (np.array(["a", "b"]), ["a", "b"]),
        (frozenset("ab"), {"a", "b"}),
        ([], np.zeros((0, 3))),
        (None, None),
        (10**30, 10**30),
        (FRAME[["b", "a"]].astype({"a": int}), FRAME),
    ],
)
def test_accepts_what_means_the_same(got, expected):
    assert got == close(expected)
    assert close(expected) == got


@pytest.mark.parametrize(
    ("got", "expected", "stage"),
    [
        (None, 1.0, "kind"),
        ("1.0", 1.0, "kind"),
        (0, None, "kind"),
        (["a", "b"], {"a", "b"}, "kind"),
        (list("ab"), "ab", "kind"),
        (FRAME.to_numpy(), FRAME, "kind"),
        (np.ones((3, 1)), np.ones(3), "shape"),
        (1.0, np.ones(3), "shape"),
        (np.ones(2), 1.0, "shape"),
        ([], np.ones(2), "shape"),
        ((np.ones(2),), (np.ones(2), 1), "shape"),
        ({"a": 1, "b": 2}, {"a": 1}, "shape"),
        (FRAME.iloc[::-1], FRAME, "shape"),
        (pd.Timestamp("2030-05-01 09:00"), pd.Timestamp("2030-05-01").date(), "values"),
        (nan, 1.0, "finiteness"),
        ([1, inf], [1.0, 1e308], "finiteness"),
        (1e308, inf, "values"),
        (-inf, inf, "values"),
        (1.0, nan, "values"),
        (1 + 1j, 1.0, "values"),
        (10**7 + 1, 10**7, "values"),
        (10**30 + 1, 10**30, "values"),
        (np.uint8(255), np.int8(-1), "values"),
        ("a", "b", "values"),
        (FRAME.assign(b="x"), FRAME, "kind"),
    ],
)
def test_names_the_stage_that_fails(got, expected, stage):
    assert close(expected).mismatch(got).stage == stage
    assert (got == close(expected)) is False


def test_says_where_the_difference_is():
    found = close({"fit": (1, np.array([1.0, 2.0]))}).mismatch({"fit": (1, [1, 3])})
    assert (found.path, found.differs.tolist()) == (("fit", 1), [False, True])


@given(arrays.arrays(float, arrays.array_shapes(), elements=st.floats(-1e6, 1e6)), st.integers(0))
def test_rounding_passes_and_one_wrong_entry_fails(array, position):
    assert (array * (1 + 1e-9)).tolist() == close(array)
    wrong = array.copy()
    wrong.flat[position % array.size] += 1e-3 * (1 + abs(array).max())
    assert wrong != close(array)
