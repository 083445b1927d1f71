"""The softmax regression references agree with code that we did not write."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from references.solution import load
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

ours = load("softmax_regression")


@pytest.fixture(params=[(2, 3), (3, 3), (4, 5)], ids=str)
def problem(request):
    """Weights, and overlapping classes drawn from them, so that the best fit is finite."""
    d, k = request.param
    rng = np.random.default_rng(d)
    Theta, X = rng.normal(0, 0.7, (d, k)), np.column_stack([np.ones(150), rng.normal(size=(150, d - 1))])
    return Theta, X, rng.multinomial(1, special.softmax(X @ Theta, axis=1)).argmax(axis=1)


def their_loss(Theta, X, y):
    return log_loss(y, special.softmax(X @ Theta, axis=1))


def their_slopes(Theta, X, y):
    slopes = optimize.approx_fprime(Theta.ravel(), lambda flat: their_loss(flat.reshape(Theta.shape), X, y))
    return slopes.reshape(Theta.shape)


@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-1000, 1000)))
def test_softmax_is_scipys(Z):
    assert_allclose(ours.softmax(Z), special.softmax(Z, axis=1), atol=1e-15)


def test_cross_entropy_is_scikit_learns_log_loss(problem):
    assert ours.cross_entropy(*problem) == pytest.approx(their_loss(*problem))


def test_the_gradient_matches_finite_differences(problem):
    assert_allclose(ours.softmax_gradient(*problem), their_slopes(*problem), atol=1e-6)


def test_each_step_goes_down_the_measured_slope_from_zeros(problem):
    Theta, X, y = problem
    expected = np.zeros_like(Theta)
    for steps in range(3):
        assert_allclose(ours.fit_softmax(X, y, Theta.shape[1], 0.3, steps), expected, atol=1e-6)
        expected -= 0.3 * their_slopes(expected, X, y)


def test_a_long_fit_reaches_scikit_learns_unpenalised_model(problem):
    Theta, X, y = problem
    model = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10, max_iter=1000).fit(X, y)
    fitted = ours.fit_softmax(X, y, Theta.shape[1], 1.0, 2000)
    assert_allclose(fitted, model.coef_.T, atol=1e-4)
    assert_array_equal(ours.predict_class(fitted, X), model.predict(X))
