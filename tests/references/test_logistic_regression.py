"""The logistic regression references agree with code that we did not write."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from references.solution import load
from scipy import differentiate, special, stats
from sklearn.linear_model import LogisticRegression
from statsmodels.discrete.discrete_model import Logit

ours = load("logistic_regression")


@pytest.fixture(params=[1, 2, 4])
def problem(request):
    """Classes that overlap, so that the likelihood has a maximum."""
    rng, d = np.random.default_rng(request.param), request.param
    theta, X = rng.normal(size=d), rng.normal(0.3, 1, (80, d))
    return theta, X, rng.binomial(1, special.expit(X @ theta)).astype(float)


@given(st.floats(-1000, 1000))
def test_sigmoid_is_scipys_expit(z):
    assert_allclose(ours.sigmoid(z), special.expit(z), rtol=1e-12, atol=1e-300)


def test_log_likelihood_is_the_bernoulli_log_probability(problem):
    theta, X, y = problem
    assert_allclose(
        ours.log_likelihood(theta, X, y), stats.bernoulli.logpmf(y, special.expit(X @ theta)).sum()
    )


@given(st.floats(-800, 800), st.sampled_from([0.0, 1.0]))
def test_log_likelihood_stays_accurate_for_huge_scores(score, label):
    got = ours.log_likelihood(np.array([score]), np.ones((1, 1)), np.array([label]))
    assert_allclose(got, special.log_expit(score if label else -score), atol=1e-12)


def test_gradient_matches_finite_differences_and_statsmodels(problem):
    theta, X, y = problem
    slopes = differentiate.jacobian(
        lambda thetas: np.apply_along_axis(ours.log_likelihood, 0, thetas, X, y), theta
    )
    assert_allclose(ours.gradient(theta, X, y), slopes.df, rtol=1e-6)
    assert_allclose(ours.gradient(theta, X, y), Logit(y, X).score(theta))


def test_a_long_climb_ends_at_the_model_that_scikit_learn_fits(problem):
    _, X, y = problem
    theirs = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-12).fit(X, y)
    theta = ours.fit_logistic(X, y, 0.03, 2000)
    assert_allclose(theta, theirs.coef_[0], rtol=1e-6)
    assert_allclose(ours.predict_proba(theta, X), theirs.predict_proba(X)[:, 1], rtol=1e-6)
    assert_array_equal(ours.predict(theta, X), theirs.predict(X))


def test_the_lessons_worked_example():
    X, y = np.array([[1.0, -1.0], [1.0, 1.0], [1.0, 2.0]]), np.array([0.0, 1.0, 1.0])
    theta = ours.fit_logistic(X, y, 0.5, 1)
    assert_allclose(theta, [0.25, 1])
    assert_allclose(ours.predict_proba(theta, X), [0.321, 0.777, 0.905], atol=5e-4)
    assert_allclose(ours.log_likelihood(theta, X, y), -0.739, atol=5e-4)
