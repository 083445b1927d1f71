"""The least-squares references agree with code that we did not write."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from references.solution import load
from scipy import differentiate, stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import PolynomialFeatures
from statsmodels.regression.linear_model import OLS

ours = load("mle_least_squares")


@pytest.fixture(params=[(7, 1), (12, 2), (23, 5)], ids=str)
def problem(request):
    rng, (n, d) = np.random.default_rng(request.param), request.param
    theta, X = rng.normal(size=d), rng.normal(1, 2, (n, d))
    return theta, X, X @ theta + rng.normal(0.5, 2, n)


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=6), st.integers(0, 6))
def test_design_matrix_is_scikit_learns_polynomial_features(tenths, degree):
    x = np.array(tenths) / 10
    assert_allclose(
        ours.design_matrix(x, degree), PolynomialFeatures(degree).fit_transform(x[:, None]), strict=True
    )


@pytest.mark.parametrize("sigma", [0.3, 2.5])
def test_log_likelihood_and_loss_follow_from_scipys_normal(problem, sigma):
    theta, X, y = problem
    log_likelihood = stats.norm.logpdf(y, X @ theta, sigma).sum()
    of_a_perfect_fit = stats.norm.logpdf(y, y, sigma).sum()
    assert_allclose(ours.gaussian_log_likelihood(theta, X, y, sigma), log_likelihood)
    assert_allclose(ours.squared_error_loss(theta, X, y, sigma), of_a_perfect_fit - log_likelihood)


def test_gradient_matches_finite_differences(problem):
    theta, X, y = problem
    slopes = differentiate.jacobian(
        lambda at: np.apply_along_axis(ours.squared_error_loss, 0, at, X, y, 1.7), theta
    )
    assert_allclose(ours.loss_gradient(theta, X, y, 1.7), slopes.df, rtol=1e-6)


def test_fit_is_scikit_learns_linear_regression(problem):
    _, X, y = problem
    assert_allclose(ours.fit_least_squares(X, y), LinearRegression(fit_intercept=False).fit(X, y).coef_)


def test_noise_variance_is_scipys_maximum_likelihood_scale(problem):
    theta, X, y = problem
    _, scale = stats.norm.fit(y - X @ theta, floc=0)
    assert_allclose(ours.noise_variance(theta, X, y), scale**2)


def test_the_fitted_parameters_reach_statsmodels_maximum_likelihood(problem):
    _, X, y = problem
    theta = ours.fit_least_squares(X, y)
    sigma = np.sqrt(ours.noise_variance(theta, X, y))
    assert_allclose(ours.gaussian_log_likelihood(theta, X, y, sigma), OLS(y, X).fit().llf)


@pytest.mark.parametrize("rows", [3, None])
def test_map_is_scikit_learns_ridge(problem, rows):
    X, y = problem[1][:rows], problem[2][:rows]
    assert_allclose(ours.fit_map(X, y, 1.5, 0.5), Ridge(alpha=9, fit_intercept=False).fit(X, y).coef_)


@pytest.mark.parametrize("fraction", [0.5, 0.8])
def test_holdout_error_matches_scikit_learns_split(problem, fraction):
    _, X, y = problem
    X_train, X_rest, y_train, y_rest = train_test_split(X, y, train_size=fraction, shuffle=False)
    misses = LinearRegression(fit_intercept=False).fit(X_train, y_train).predict(X_rest) - y_rest
    assert_allclose(ours.holdout_error(X, y, fraction), misses @ misses)


def test_the_lessons_worked_example():
    X, y, line = ours.design_matrix(np.arange(3.0), 1), np.array([1.0, 3.0, 2.0]), np.ones(2)
    assert_allclose(ours.gaussian_log_likelihood(line, X, y, 2), -5.086, atol=5e-4)
    assert_allclose(ours.squared_error_loss(line, X, y, 2), 0.25)
    assert_allclose(ours.loss_gradient(line, X, y, 2), [0, 0.25])
    assert_allclose(ours.fit_least_squares(X, y), [1.5, 0.5])
    assert_allclose(ours.noise_variance(np.array([1.5, 0.5]), X, y), 0.5)
    assert_allclose(ours.fit_map(X, y, 2, 1), [33 / 54, 31 / 54])
    assert_allclose(ours.holdout_error(X, y, 0.7), 9)
