"""Grids and intervals are chosen so that every honest rule of integration, rectangles included, passes."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial

from grader import close


def bell(x, mu, sigma):
    return np.exp(-0.5 * ((x - mu) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))


@pytest.mark.exercise("gaussian_pdf", points=2)
@pytest.mark.parametrize("width", ["round", "narrow", "wide"])
def test_gaussian(student, reference, rng, width):
    """Gives the density of narrow and wide Gaussians."""
    if width == "round":
        mu, sigma = float(rng.integers(1, 6)), float(rng.integers(3, 6))
        x = np.array([mu, mu + sigma])
    else:
        mu, sigma = rng.uniform(-5, -1), rng.uniform(0.15, 0.35) if width == "narrow" else rng.uniform(2.5, 4)
        x = mu + sigma * rng.permutation(np.arange(-3, 3) + rng.uniform(0.1, 0.9, 6))
    assert student.gaussian_pdf(x, mu, sigma) == close(reference.gaussian_pdf(x, mu, sigma))


@pytest.mark.exercise("gaussian_pdf", points=1)
@pytest.mark.parametrize("shape", [(), (2, 2), (3, 4)])
def test_gaussian_shapes(student, reference, rng, shape):
    """Keeps the shape of x, be it a single number or a table."""
    mu, sigma = rng.uniform(1, 4), rng.uniform(1.3, 1.8)
    x = mu + sigma * rng.uniform(-2.5, 2.5, shape)
    assert student.gaussian_pdf(x, mu, sigma) == close(reference.gaussian_pdf(x, mu, sigma))


def five_samples(rng, *, negative=False):
    """Samples with area 1 when 1 apart, on which rectangles, trapezoids and Simpson's rule all agree."""
    left = rng.choice([0.1, 0.2, 0.3, 0.4]) * (-1 if negative else 1)
    return np.array([0, left, 0.5, 0.5 - left, 0]).round(1)


def hump(rng, width, area):
    """A smooth hump on a fine grid that does not start at 0, with exact zeros on both sides of it."""
    grid = rng.uniform(1, 3) * rng.choice([-1, 1]) + np.linspace(0, width * rng.uniform(0.9, 1.1), 301)
    values = np.clip(1 - np.linspace(-rng.uniform(1.3, 1.6), rng.uniform(1.1, 1.2), 301) ** 2, 0, None) ** 2
    return values * area / (values.sum() * (grid[1] - grid[0])), grid


@pytest.mark.exercise("is_density", points=2)
@pytest.mark.parametrize("kind", ["sums to 1", "too large", "negative", "tall", "flat"])
def test_is_density(student, reference, rng, kind):
    """Accepts densities, however tall, and rejects a wrong area or a negative value."""
    if kind in ("tall", "flat"):
        values, grid = hump(rng, 0.4 if kind == "tall" else 20, area=1)
    else:  # five points are too few for every rule to find an area of 1, so none of these is a density
        values = five_samples(rng, negative=kind == "negative") * {"too large": 4, "sums to 1": 1}.get(
            kind, 2
        )
        grid = rng.integers(1, 4) + 0.5 * np.arange(5)
    assert student.is_density(values, grid) == close(reference.is_density(values, grid))


@pytest.mark.exercise("is_density", points=1)
@pytest.mark.parametrize(
    ("area", "dip"), [(0.994, 0), (1.006, 0), (0.986, 0), (1.014, 0), (1, 1e-4)], ids=str
)
def test_is_density_at_the_limits(student, reference, rng, area, dip):
    """Allows the area to miss 1 by 0.01, but no value to fall below 0."""
    values, grid = hump(rng, 1.5, area)
    values[rng.integers(5, 30)] -= dip
    assert student.is_density(values, grid) == close(reference.is_density(values, grid))


def polynomial_interval(rng, powers):
    """A density that rises and falls as these powers, and an interval inside its support.

    On such an interval the width times the height at either end is under 1, so that 10,000 rectangles come
    within 1e-4.
    """
    low = float(rng.integers(-3, 0))
    shape = Polynomial([-low, 1]) ** powers[0] * Polynomial([low + 5, -1]) ** powers[1]
    pdf = shape / shape.integ(lbnd=low)(low + 5)
    return pdf, round(low + rng.uniform(0.4, 0.9), 2), round(low + rng.uniform(3.1, 3.4), 2)


@pytest.mark.exercise("interval_probability", points=2)
@pytest.mark.parametrize("powers", [None, (1, 3), (3, 4)], ids=str)
def test_interval(student, reference, rng, powers):
    """Gives the area under the density between a and b, to within 1e-4."""
    if powers is None:  # p(x) = 0.08 x between 0 and 5
        a = float(rng.integers(1, 3))
        arguments = (Polynomial([0, 0.08]), a, a + 2)
    else:
        arguments = polynomial_interval(rng, powers)
    expected = reference.interval_probability(*arguments)
    assert student.interval_probability(*arguments) == close(expected, rtol=0, atol=1e-4)


@pytest.mark.exercise("interval_probability", points=1)
@pytest.mark.parametrize("peaks", [1, 2])
def test_interval_of_any_density(student, reference, rng, peaks):
    """Works for a density of any shape."""
    mu = rng.uniform(2, 4)

    def two_peaks(x):
        x = np.asarray(x, dtype=float)
        return 0.6 * bell(x, mu, 0.5) + 0.4 * bell(x, mu + 1.6, 0.3)

    # A polynomial is data, and is evaluated in the student's process. Only two_peaks costs a message a call.
    pdf, a, b = (
        (two_peaks, round(mu - 0.9, 2), round(mu + 2.1, 2))
        if peaks == 2
        else polynomial_interval(rng, (2, 4))
    )
    expected = reference.interval_probability(pdf, a, b)
    assert student.interval_probability(pdf, a, b) == close(expected, rtol=0, atol=1e-4)


def sampled_joint(rng, shape, start):
    """Rows of a joint density that vanishes at both ends of an even grid, and that grid."""
    rows, points = shape
    if points == 5:
        samples = [five_samples(rng) * scale for scale in rng.choice([1, 3, 5, 7, 9], rows, replace=False)]
        return np.array(samples).round(1), start + 0.25 * np.arange(5)
    width = rng.uniform(8, 11)
    y_grid = start + np.linspace(0, width, points)
    centres = start + width * rng.uniform(0.4, 0.6, (rows, 1))
    p_x = rng.permutation(np.linspace(0.1, 0.4, rows)) + rng.uniform(0, 0.05, rows)
    return p_x[:, None] * bell(y_grid, centres, rng.uniform(0.5, 0.7, (rows, 1))), y_grid


def allowance(y_grid):
    """Tolerances for any rule. The roughest, mean height times width, is off by one part in len(y_grid)."""
    return {"rtol": 1.3 / len(y_grid), "atol": 1e-3}


@pytest.mark.exercise("marginal_density", points=2)
@pytest.mark.parametrize("shape", [(2, 5), (3, 601)])
def test_marginal(student, reference, rng, shape):
    """Integrates each row over y."""
    joint, y_grid = sampled_joint(rng, shape, start=0)
    expected = reference.marginal_density(joint, y_grid)
    assert student.marginal_density(joint, y_grid) == close(expected, **allowance(y_grid))


@pytest.mark.exercise("marginal_density", points=1)
@pytest.mark.parametrize("shape", [(5, 5), (2, 641)])
def test_marginal_on_other_grids(student, reference, rng, shape):
    """Works wherever the grid starts, and on a square table."""
    joint, y_grid = sampled_joint(rng, shape, start=-int(rng.integers(2, 5)))
    expected = reference.marginal_density(joint, y_grid)
    assert student.marginal_density(joint, y_grid) == close(expected, **allowance(y_grid))


@pytest.mark.exercise("conditional_density", points=2)
@pytest.mark.parametrize("shape", [(2, 5), (3, 101)])
def test_conditional(student, reference, rng, shape):
    """Rescales each row to have area 1."""
    joint, y_grid = sampled_joint(rng, shape, start=0)
    expected = reference.conditional_density(joint, y_grid)
    assert student.conditional_density(joint, y_grid) == close(expected, **allowance(y_grid))


@pytest.mark.exercise("conditional_density", points=1)
@pytest.mark.parametrize("shape", [(5, 5), (2, 121)])
def test_conditional_on_other_grids(student, reference, rng, shape):
    """Works wherever the grid starts, and on a square table."""
    joint, y_grid = sampled_joint(rng, shape, start=-int(rng.integers(2, 5)))
    expected = reference.conditional_density(joint, y_grid)
    assert student.conditional_density(joint, y_grid) == close(expected, **allowance(y_grid))
