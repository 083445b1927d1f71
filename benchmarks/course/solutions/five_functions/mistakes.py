"""Known wrong answers."""

import numpy as np

from grader import mistake


@mistake(of="sigmoid")
def sign_lost(z):
    """Your curve falls where it should rise. Check the sign in the exponent."""
    return 1 / (1 + np.exp(z))


@mistake(of="sigmoid")
def brackets_lost(z):
    """Only the 1 is divided. The whole denominator needs brackets."""
    return 1 / 1 + np.exp(-z)


@mistake(of="sigmoid")
def minus_below(z):
    """Your values leave the range from 0 to 1. Check the sign between the terms below the line."""
    return 1 / (1 - np.exp(-z))


@mistake(of="sigmoid")
def base_two(z):
    """Your curve is too flat. The base of the power is e."""
    return 1 / (1 + 2.0**-z)


@mistake(of="standardise")
def by_the_variance(x):
    """You divide by the variance. The standard deviation is its square root."""
    return (x - np.mean(x)) / np.var(x)


@mistake(of="standardise")
def sample_deviation(x):
    """Your variance divides by n - 1. Here it divides by n."""
    return (x - np.mean(x)) / np.std(x, ddof=1)


@mistake(of="standardise")
def not_centred(x):
    """Your scores do not have mean 0. Shift before you scale."""
    return x / np.std(x)


@mistake(of="standardise")
def to_unit_range(x):
    """You scale to the range from 0 to 1, not to variance 1."""
    return (x - x.min()) / (x.max() - x.min())


@mistake(of="mean_squared_error")
def summed(y, predicted):
    """You add the squared errors up. Take their mean."""
    return np.sum((y - predicted) ** 2)


@mistake(of="mean_squared_error")
def rooted(y, predicted):
    """This is the root of the mean squared error. Leave the root out."""
    return np.sqrt(np.mean((y - predicted) ** 2))


@mistake(of="mean_squared_error")
def absolute(y, predicted):
    """You average the sizes of the errors. Square them."""
    return np.mean(np.abs(y - predicted))


@mistake(of="mean_squared_error")
def squared_last(y, predicted):
    """You square the mean, so errors cancel. Square each one first."""
    return np.mean(y - predicted) ** 2


@mistake(of="fit_line")
def slope_first(x, y):
    """Your two numbers are in the wrong order."""
    return np.polyfit(x, y, 1)


@mistake(of="fit_line")
def through_the_origin(x, y):
    """Your line always passes through the origin. It needs an intercept."""
    return np.array([0.0, x @ y / (x @ x)])


@mistake(of="fit_line")
def axes_swapped(x, y):
    """You predict x from y. Predict y from x."""
    return np.polyfit(y, x, 1)[::-1]


@mistake(of="fit_line")
def mixed_divisors(x, y):
    """Your slope is too steep by n / (n - 1). `np.cov` and `np.var` divide differently."""
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return np.array([y.mean() - slope * x.mean(), slope])


@mistake(of="softmax")
def whole_matrix(scores):
    """Your whole table adds up to 1. Each row should."""
    return np.exp(scores) / np.exp(scores).sum()


@mistake(of="softmax")
def by_columns(scores):
    """Your columns add up to 1. The rows should."""
    return np.exp(scores) / np.exp(scores).sum(axis=0)


@mistake(of="softmax")
def no_exponential(scores):
    """You divide the scores themselves by their total. Exponentiate them first."""
    return scores / scores.sum(axis=1, keepdims=True)


@mistake(of="softmax")
def least_wins(scores):
    """Your highest score gets the least probability. Check the sign in the exponent."""
    return np.exp(-scores) / np.exp(-scores).sum(axis=1, keepdims=True)
