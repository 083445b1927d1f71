"""The student's result, drawn over the expected one."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from feedback.exercises import exercise, sigmoid
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from grader import Bars, Boundary, Curve, Table
from grader.feedback import svg
from grader.feedback.drawing import draw

X = np.linspace(-4, 4, 9)
POINTS = np.array([[-2.0, -2], [-1, 2], [1, -2], [2, 2]])
BOUNDARY = Boundary((), POINTS, [0, 0, 1, 1])
PICTURES = [
    (Curve((), X), sigmoid(X)),
    (Curve((), X, points=(X, X), basis=np.vander(X, 2)), np.array([1.0, 0.5])),
    (BOUNDARY, np.array([0.0, 1, 0])),
    (BOUNDARY, np.eye(3)),
    (BOUNDARY, np.array([0, 0, 1, 1])),
    (Bars((), ["a", "b", "c"]), np.array([0.2, 0.3, 0.5])),
    (Table((), ["a", "b"], ["c", "d"]), np.eye(2)),
]


def lines(picture, is_dashed):
    """The points of each of the student's lines, or of the expected ones."""
    paths = ElementTree.fromstring(picture).iterfind(".//{*}svg/{*}path[@stroke-linejoin]")
    return [
        np.array(re.findall(r"-?[\d.]+", path.get("d")), float).reshape(-1, 2)
        for path in paths
        if ("stroke-dasharray" in path.attrib) == is_dashed
    ]


def words(picture):
    return [text.text for text in ElementTree.fromstring(picture).iterfind(".//{*}text")]


def test_a_falling_curve_falls_where_the_expected_one_rises():
    picture = exercise(sigmoid, picture=Curve((X,), X)).explain(lambda z: sigmoid(-z)).evidence.picture
    ((yours,), (expected,)) = lines(picture, False), lines(picture, True)
    assert (np.diff(yours[:, 1]) > 0).all() and (np.diff(expected[:, 1]) < 0).all()  # y runs down the page


def test_a_boundary_lies_where_the_score_is_zero():
    picture = draw(BOUNDARY, [0, 0, 1], [0, 1, 0])
    assert lines(picture, True)[0][:, 0] == pytest.approx((svg.LEFT + svg.RIGHT) / 2)
    assert lines(picture, False)[0][:, 1] == pytest.approx((svg.TOP + svg.BOTTOM) / 2)
    assert "classified differently" in words(picture)


def test_a_boundary_that_would_hide_the_expected_one_is_not_drawn():
    assert draw(BOUNDARY, [0, 2, 0], [0, 1, 0]) == ""


def test_three_classes_have_three_borders_that_meet():
    weights = np.array([[0, 0, 0], [1, -1, 0], [0, 0, 1]])
    ends = np.concatenate(lines(draw(BOUNDARY, -weights, weights), True))
    centre = [(svg.LEFT + svg.RIGHT) / 2, (svg.TOP + svg.BOTTOM) / 2]
    assert len(ends) == 6 and np.isclose(ends, centre).all(axis=1).sum() == 3


def test_a_table_adds_the_expected_entry_only_where_it_differs():
    picture = draw(Table((), ["r"], ["a", "b"]), [[0.25, 0.5]], [[0.25, 0.75]])
    assert words(picture)[-3:] == ["0.25", "0.5", "0.75"]


def test_labels_stay_text():
    assert "<b>&" in words(draw(Bars((), ["<b>&"]), [1], [2]))


@pytest.mark.parametrize(("picture", "right"), PICTURES)
def test_nothing_is_drawn_where_nothing_would_show(picture, right):
    for value in (right, None, "text", right * np.nan, np.append(right, 1)):
        assert draw(picture, value, right) == ""


@settings(max_examples=120)
@given(st.sampled_from(PICTURES), st.data())
def test_any_numbers_give_a_sound_drawing(case, data):
    picture, right = case
    with np.errstate(all="ignore"):
        drawn = draw(picture, data.draw(arrays(float, right.shape)), right)
    for element in ElementTree.fromstring(drawn).iter() if drawn else ():
        assert not re.search("nan|inf", "".join(element.attrib.values()))
    assert len(drawn) < 8000
