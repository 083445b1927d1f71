"""The locally weighted regression references agree with code that we did not write."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from references.solution import load
from scipy import stats
from sklearn.linear_model import LinearRegression
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.regression.linear_model import WLS

ours = load("lwr")


@pytest.fixture(params=[1, 2, 3])
def problem(request):
    rng, d = np.random.default_rng(request.param), request.param
    X = rng.uniform(1, 4, (25, d))
    return X, np.sin(2 * X[:, 0]) + X.sum(axis=1) + rng.normal(0, 0.3, 25), rng.uniform(1, 4, (5, d))


def local_linear(X, y, tau):
    d = X.shape[1]
    return KernelReg(y, X, var_type="c" * d, reg_type="ll", bw=[tau] * d, rng=np.random.default_rng(0))


def cross_validated(X, y, tau):
    model = local_linear(X, y, tau)
    return model.cv_loo(model.bw, model.est["ll"]).item()


@pytest.mark.parametrize("tau", [0.6, 2.5])
def test_weights_are_scipys_normal_density_over_its_peak(problem, tau):
    X, _, (query, *_) = problem
    bell = stats.multivariate_normal(query, tau**2)
    assert_allclose(ours.gaussian_weights(X, query, tau), bell.pdf(X) / bell.pdf(query))


def test_weighted_fit_is_that_of_statsmodels_and_scikit_learn(problem):
    X, y, _ = problem
    weights = np.linspace(0, 3, len(y))
    theta = ours.weighted_least_squares(X, y, weights)
    assert_allclose(theta, WLS(y, X, weights).fit().params)
    assert_allclose(theta, LinearRegression(fit_intercept=False).fit(X, y, weights).coef_)


@pytest.mark.parametrize("tau", [0.6, 2.5])
def test_predictions_and_their_error_are_those_of_statsmodels(problem, tau):
    X, y, queries = problem
    assert_allclose(ours.lwr_predict(X, y, queries, tau), local_linear(X, y, tau).fit(queries)[0])
    assert_allclose(ours.leave_one_out_error(X, y, tau), cross_validated(X, y, tau))


def test_the_chosen_bandwidth_is_the_one_that_statsmodels_scores_best(problem):
    X, y, _ = problem
    taus = np.array([2.0, 0.3, 0.6, 8.0, 1.1])
    assert ours.select_bandwidth(X, y, taus) == taus[np.argmin([cross_validated(X, y, tau) for tau in taus])]


@given(st.floats(-5, 5), st.floats(-5, 5), st.floats(0.5, 50))
def test_a_straight_line_is_reproduced_at_any_bandwidth(intercept, slope, tau):
    X, queries = np.arange(6.0)[:, None], np.array([[-0.5], [2.2], [5.0]])
    predictions = ours.lwr_predict(X, intercept + slope * X[:, 0], queries, tau)
    assert_allclose(predictions, intercept + slope * queries[:, 0], atol=1e-9)


def test_the_lessons_worked_example():
    X, y, tau = np.arange(3.0)[:, None], np.array([1.0, 3.0, 2.0]), 1 / np.sqrt(2 * np.log(2))
    weights = ours.gaussian_weights(X, X[1], tau)
    assert_allclose(weights, [0.5, 1, 0.5])
    assert_allclose(ours.weighted_least_squares(np.insert(X, 0, 1, axis=1), y, weights), [1.75, 0.5])
    assert_allclose(ours.lwr_predict(X, y, X[[1]], tau), [2.25])
    assert_allclose(ours.leave_one_out_error(X, y, tau), 6.75)
