"""The references for densities agree with scipy's distributions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from references.solution import load
from scipy import integrate, stats

ours = load("probability_densities")
DISTRIBUTIONS = [stats.norm(1, 0.2), stats.gamma(3), stats.beta(2, 5), stats.logistic(-2, 1.5)]


@given(st.floats(-5, 5), st.floats(0.1, 5), st.sampled_from([(), (6,), (2, 3)]))
def test_the_gaussian_is_scipys(mu, sigma, shape):
    x = np.random.default_rng(0).normal(mu, 2 * sigma, shape)
    assert_allclose(ours.gaussian_pdf(x, mu, sigma), stats.norm.pdf(x, mu, sigma), strict=True)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize(
    ("scale", "is_one"), [(1, True), (0.991, True), (1.009, True), (0.989, False), (1.011, False)]
)
def test_scipys_densities_are_densities_until_scaled_too_far(distribution, scale, is_one):
    grid = np.linspace(*distribution.interval(1 - 1e-6), 2001)
    assert ours.is_density(scale * distribution.pdf(grid), grid) is is_one


def test_unit_area_does_not_excuse_a_negative_value():
    grid = np.linspace(-12, 12, 2001)
    values = 2 * stats.norm.pdf(grid, scale=2) - stats.norm.pdf(grid, scale=0.5)
    assert integrate.simpson(values, x=grid) == pytest.approx(1)
    assert not ours.is_density(values, grid)


@given(st.sampled_from(DISTRIBUTIONS), st.floats(0.001, 0.5), st.floats(0.501, 0.999))
def test_an_interval_between_quantiles_holds_their_difference(distribution, low, high):
    a, b = distribution.ppf([low, high])
    assert ours.interval_probability(distribution.pdf, a, b) == pytest.approx(high - low, abs=1e-6)


@given(st.floats(-0.9, 0.9))
def test_a_bivariate_normal_has_its_known_marginal_and_conditionals(correlation):
    x, y = np.linspace(-2, 2, 7), np.linspace(-14, 16, 301)
    covariance = [[1, 2 * correlation], [2 * correlation, 4]]
    joint = stats.multivariate_normal([0, 1], covariance).pdf(np.dstack(np.meshgrid(x, y, indexing="ij")))
    given_x = stats.norm(1 + 2 * correlation * x[:, None], 2 * np.sqrt(1 - correlation**2))
    assert_allclose(ours.marginal_density(joint, y), stats.norm.pdf(x))
    assert_allclose(ours.conditional_density(joint, y), given_x.pdf(y), atol=1e-9)
