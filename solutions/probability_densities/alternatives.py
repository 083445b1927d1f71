"""Other right answers, all of which must earn full points."""

import math
from statistics import NormalDist

import numpy as np

from grader import alternative, equivalent


def simpson(values, step):
    """Simpson's rule along the last axis, for an odd number of samples."""
    return step / 3 * (values[..., :-2:2] + 4 * values[..., 1::2] + values[..., 2::2]).sum(axis=-1)


@alternative(of="gaussian_pdf")
def gaussian_from_the_standard_library(x, mu, sigma):
    return np.vectorize(NormalDist(mu, sigma).pdf)(x)


@alternative(of="gaussian_pdf")
def gaussian_by_logarithms(x, mu, sigma):
    variance = sigma * sigma
    return np.exp(-0.5 * (math.log(2 * math.pi * variance) + np.square(x - mu) / variance)).tolist()


@alternative(of="is_density")
def density_by_rectangles(values, grid):
    return np.all(values >= 0) & np.isclose(np.sum(values) * (grid[1] - grid[0]), 1, atol=0.01)


@alternative(of="is_density")
def density_by_a_loop(values, grid):
    if any(value < -1e-12 for value in values):
        return 0
    return int(0.99 < sum(values[k] * (grid[k + 1] - grid[k]) for k in range(len(grid) - 1)) < 1.01)


@alternative(of="is_density")
def density_by_simpson(values, grid):
    return min(values) >= 0 and abs(simpson(values, grid[1] - grid[0]) - 1) < 0.01


@alternative(of="interval_probability")
def ten_thousand_scalar_rectangles(pdf, a, b):
    width = (b - a) / 10_000
    return sum(pdf(a + k * width) for k in range(10_000)) * width


@alternative(of="interval_probability")
def every_sample_a_rectangle(pdf, a, b):
    x, width = np.linspace(a, b, 10_000, retstep=True)
    return pdf(x).sum() * width


@alternative(of="interval_probability")
def interval_by_simpson(pdf, a, b):
    x, width = np.linspace(a, b, 101, retstep=True)
    return np.array([simpson(pdf(x), width)])


@alternative(of="interval_probability")
def gauss_legendre(pdf, a, b):
    nodes, weights = np.polynomial.legendre.leggauss(20)
    return (b - a) / 2 * weights @ pdf((a + b) / 2 + (b - a) / 2 * nodes)


@alternative(of="marginal_density")
def marginal_by_rectangles(joint, y_grid):
    return [sum(row) * (y_grid[1] - y_grid[0]) for row in joint.tolist()]


@alternative(of="marginal_density")
def marginal_by_mean_height(joint, y_grid):
    return joint.mean(axis=1) * np.ptp(y_grid)


@alternative(of="marginal_density")
def marginal_by_simpson(joint, y_grid):
    return simpson(joint, y_grid[1] - y_grid[0])


@alternative(of="conditional_density")
def conditional_by_rows(joint, y_grid):
    return [row / (row.sum() * (y_grid[1] - y_grid[0]) + 1e-15) for row in joint]


@alternative(of="conditional_density")
def conditional_by_mean_height(joint, y_grid):
    table = np.matrix(joint)
    return table / (table.mean(axis=1) * np.ptp(y_grid))


equivalent(
    of="interval_probability",
    mutant="np.linspace(a, b, 2001) -> np.linspace(a, b, 2002)",
    reason="One more strip is as good a grid: any rule that comes within 1e-4 is right.",
)
