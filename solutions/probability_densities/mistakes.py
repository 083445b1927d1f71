"""Known wrong answers. Each docstring is the hint for any answer that behaves the same way."""

import numpy as np
from solution import conditional_density, gaussian_pdf, interval_probability, marginal_density

from grader import mistake

ROOT_TWO_PI = np.sqrt(2 * np.pi)


def step(grid):
    return grid[1] - grid[0]


def area(values, grid):
    return values.sum() * step(grid)


@mistake(of="gaussian_pdf")
def no_half(x, mu, sigma):
    """The peak is right, but your bell is too narrow. The exponent has lost its factor of one half."""
    return np.exp(-(((x - mu) / sigma) ** 2)) / (sigma * ROOT_TWO_PI)


@mistake(of="gaussian_pdf")
def no_constant(x, mu, sigma):
    """Your bell always peaks at 1. It is the area that must be 1, which takes the constant in front."""
    return np.exp(-0.5 * ((x - mu) / sigma) ** 2)


@mistake(of="gaussian_pdf")
def constant_without_sigma(x, mu, sigma):
    """Your bell has the same height whatever sigma is. A wider bell must be lower, to keep its area at 1."""
    return sigma * gaussian_pdf(x, mu, sigma)


@mistake(of="gaussian_pdf")
def sigma_under_the_root(x, mu, sigma):
    """The shape is right, but the constant has the square root of sigma. Under the root it must be sigma
    squared; outside it, plain sigma."""
    return np.sqrt(sigma) * gaussian_pdf(x, mu, sigma)


@mistake(of="gaussian_pdf")
def sigma_as_variance(x, mu, sigma):
    """You treat sigma as the variance. It is the standard deviation, and the variance is its square."""
    return gaussian_pdf(x, mu, np.sqrt(sigma))


@mistake(of="gaussian_pdf")
def exponent_sigma_not_squared(x, mu, sigma):
    """The peak is right, but the width is not. In the exponent, sigma is squared just as the distance is."""
    return np.exp(-((x - mu) ** 2) / (2 * sigma)) / (sigma * ROOT_TWO_PI)


@mistake(of="gaussian_pdf")
def exponent_times_variance(x, mu, sigma):
    """Your exponent is multiplied by the variance, where it should be divided. Check the brackets: Python
    reads a / 2 * b as (a / 2) * b."""
    return np.exp(-((x - mu) ** 2) / 2 * sigma**2) / (sigma * ROOT_TWO_PI)


@mistake(of="gaussian_pdf")
def no_minus(x, mu, sigma):
    """Your curve grows away from the mean, where it should fall. Check the sign of the exponent, and that
    the minus is not inside the square."""
    return np.exp(0.5 * ((x - mu) / sigma) ** 2) / (sigma * ROOT_TWO_PI)


@mistake(of="gaussian_pdf")
def distance_not_squared(x, mu, sigma):
    """Your curve is not symmetric about the mean. The distance from mu should be squared."""
    return np.exp(-(x - mu) / (2 * sigma**2)) / (sigma * ROOT_TWO_PI)


@mistake(of="gaussian_pdf")
def ignores_mu(x, mu, sigma):
    """Your bell is centred on 0, whatever mu is. Measure each x from the mean."""
    return gaussian_pdf(x, 0, sigma)


@mistake(of="gaussian_pdf")
def times_root_two_pi(x, mu, sigma):
    """Your values are 2π times too large: the square root of 2π multiplies where it should divide. Check the
    brackets round the denominator."""
    return 2 * np.pi * gaussian_pdf(x, mu, sigma)


@mistake(of="is_density")
def area_only(values, grid):
    """You accept a function that dips below 0. An area of 1 is only one of the two conditions, and it must
    hold together with the other at every point."""
    return abs(area(values, grid) - 1) <= 0.01


@mistake(of="is_density")
def sign_only(values, grid):
    """You accept any function that is never negative. Its area must also be within 0.01 of 1."""
    return values.min() >= 0


@mistake(of="is_density")
def sums_the_heights(values, grid):
    """You ask whether the heights add up to 1. An area needs widths too: use the spacing of the grid."""
    return values.min() >= 0 and abs(values.sum() - 1) <= 0.01


@mistake(of="is_density")
def never_a_density(values, grid):
    """You say False even for true densities. A value of exactly 0 is allowed, and the area, taken with the
    spacing of the grid, need only be within 0.01 of 1."""
    return values.min() > 0 and abs(area(values, grid) - 1) <= 0.01


@mistake(of="is_density")
def capped_at_one(values, grid):
    """You reject a density for rising above 1. Only its area is limited, so a narrow density is tall."""
    return values.min() >= 0 and values.max() <= 1 and abs(area(values, grid) - 1) <= 0.01


@mistake(of="is_density")
def area_at_most_one(values, grid):
    """You accept an area that is too small. The gap from 1 counts in either direction."""
    return values.min() >= 0 and area(values, grid) - 1 <= 0.01


@mistake(of="is_density")
def area_at_least_one(values, grid):
    """You accept an area that is too large. The gap from 1 counts in either direction."""
    return values.min() >= 0 and 1 - area(values, grid) <= 0.01


@mistake(of="is_density")
def too_strict(values, grid):
    """You reject areas that are within 0.01 of 1. A numerical integral is never exact, so allow that much."""
    return values.min() >= 0 and np.isclose(area(values, grid), 1)


@mistake(of="is_density")
def too_lenient(values, grid):
    """You accept areas that miss 1 by a little more than 0.01. Check your tolerance."""
    return values.min() >= 0 and abs(area(values, grid) - 1) <= 0.1


@mistake(of="interval_probability")
def difference_of_heights(pdf, a, b):
    """You subtract the density's heights at the two ends. That works for a cumulative distribution, but for a
    density you need the area in between."""
    return pdf(b) - pdf(a)


@mistake(of="interval_probability")
def one_trapezoid(pdf, a, b):
    """One trapezoid is exact only for a straight line. Cut the interval into many narrow strips."""
    return (b - a) * (pdf(a) + pdf(b)) / 2


@mistake(of="interval_probability")
def one_rectangle(pdf, a, b):
    """The height at the middle does not stand for a whole curve. Cut the interval into many narrow strips."""
    return (b - a) * pdf((a + b) / 2)


@mistake(of="interval_probability")
def mean_height(pdf, a, b):
    """This is the density's average height on the interval. An area also depends on the interval's width."""
    return interval_probability(pdf, a, b) / (b - a)


@mistake(of="interval_probability")
def heights_without_widths(pdf, a, b):
    """You add up heights, so more points give a larger result. Each needs the width of its strip."""
    return pdf(np.linspace(a, b, 1000)).sum()


@mistake(of="interval_probability")
def too_few_rectangles(pdf, a, b):
    """The idea is right, but the strips are too coarse for 1e-4. Use many more, or a better rule than
    rectangles."""
    return (b - a) * pdf(np.linspace(a, b, 100, endpoint=False)).mean()


@mistake(of="interval_probability")
def backwards(pdf, a, b):
    """Your result has the wrong sign. The strips run from a up to b, and their widths are positive."""
    return -interval_probability(pdf, a, b)


@mistake(of="interval_probability")
def trapezoids_not_halved(pdf, a, b):
    """Your area is twice too large. A trapezoid's height is the average of its two sides."""
    return 2 * interval_probability(pdf, a, b)


@mistake(of="interval_probability")
def always_the_standard_bell(pdf, a, b):
    """You integrate the standard Gaussian, whatever pdf is. Call the function that you are given."""
    return interval_probability(lambda x: gaussian_pdf(x, 0, 1), a, b)


@mistake(of="marginal_density")
def row_sums(joint, y_grid):
    """You add up each row as if it held probabilities. These are densities, so each needs the width of its
    step in y."""
    return joint.sum(axis=1)


@mistake(of="marginal_density")
def integrates_over_x(joint, y_grid):
    """You integrate down the columns, which removes x. To keep x, integrate along each row."""
    return joint.sum(axis=0) * step(y_grid)


@mistake(of="marginal_density")
def row_means(joint, y_grid):
    """This is each row's average height. An integral also depends on how wide the grid is."""
    return joint.mean(axis=1)


@mistake(of="marginal_density")
def rescaled_to_sum_to_one(joint, y_grid):
    """Your values add up to 1. They are samples of a density, which need not, so do not rescale them."""
    return joint.sum(axis=1) / joint.sum()


@mistake(of="marginal_density")
def whole_width_for_a_step(joint, y_grid):
    """You multiply each sample by the width of the whole grid. It stands for just one step."""
    return joint.sum(axis=1) * np.ptp(y_grid)


@mistake(of="marginal_density")
def second_point_for_a_step(joint, y_grid):
    """You take a point of the grid for its spacing, which works only if it starts at 0. The spacing is the
    difference between neighbours."""
    return joint.sum(axis=1) * y_grid[1]


@mistake(of="marginal_density")
def weighted_by_y(joint, y_grid):
    """You multiply the density by the values of y. The dy in the integral is the spacing between them."""
    return joint @ y_grid


@mistake(of="marginal_density")
def marginal_as_a_column(joint, y_grid):
    """The numbers are right, but they form an (m, 1) column. Return a flat array of shape (m,)."""
    return marginal_density(joint, y_grid)[:, None]


@mistake(of="conditional_density")
def rows_sum_to_one(joint, y_grid):
    """Your rows add up to 1, as in a table of probabilities. A density must integrate to 1, so the spacing of
    the grid matters."""
    return joint / joint.sum(axis=1, keepdims=True)


@mistake(of="conditional_density")
def divides_along_columns(joint, y_grid):
    """p(x) is being matched with the columns: entry [i, j] is divided by the area of row j. Check how the two
    shapes line up."""
    return joint / marginal_density(joint, y_grid)


@mistake(of="conditional_density")
def x_given_y(joint, y_grid):
    """You rescale each column, which conditions on y. When x is given, it is a row that needs area 1."""
    return joint / (joint.sum(axis=0) * step(y_grid))


@mistake(of="conditional_density")
def one_constant_for_all(joint, y_grid):
    """You divide the whole table by one number. Each row needs its own p(x)."""
    return joint / area(joint, y_grid)


@mistake(of="conditional_density")
def multiplies_by_p_x(joint, y_grid):
    """You multiply by p(x). That leads from the conditional to the joint, and this is the way back."""
    return joint * marginal_density(joint, y_grid)[:, None]


@mistake(of="conditional_density")
def peaks_at_one(joint, y_grid):
    """Each of your rows peaks at 1. It is the area under the row that should be 1."""
    return joint / joint.max(axis=1, keepdims=True)


@mistake(of="conditional_density")
def step_on_the_wrong_side(joint, y_grid):
    """The spacing of the grid multiplies your result, where it should divide it. It is part of p(x), in the
    denominator: check the brackets."""
    return joint / joint.sum(axis=1, keepdims=True) * step(y_grid)


@mistake(of="conditional_density")
def overwrites_the_joint(joint, y_grid):
    """The result is right, but the caller's joint density has been overwritten. Build a new array: /= and
    assigning to rows both change the original."""
    joint[:] = conditional_density(joint, y_grid)
    return joint
