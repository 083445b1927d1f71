"""Other right answers, which round differently."""

import math

import numpy as np

from grader import alternative


@alternative(of="sigmoid")
def exponential_on_top(z):
    power = np.exp(z)
    return power / (power + 1)


@alternative(of="sigmoid")
def through_tanh(z):
    return 0.5 * (1 + np.tanh(z / 2))


@alternative(of="sigmoid")
def in_a_list(z):
    return [1 / (1 + math.exp(-entry)) for entry in z]


@alternative(of="sigmoid")
def through_softplus(z):
    return np.exp(-np.logaddexp(0, -z))


@alternative(of="standardise")
def by_hand(x):
    mean = sum(x) / len(x)
    variance = sum((entry - mean) ** 2 for entry in x) / len(x)
    return (x - mean) / math.sqrt(variance)


@alternative(of="standardise")
def scaled_first(x):
    scaled = x / x.std()
    return scaled - scaled.mean()


@alternative(of="standardise")
def by_the_norm(x):
    centred = x - x.mean()
    return np.sqrt(len(x)) * centred / np.linalg.norm(centred)


@alternative(of="standardise")
def by_moments(x):
    return (x - x.mean()) / np.sqrt(np.mean(x**2) - x.mean() ** 2)


@alternative(of="mean_squared_error")
def in_a_loop(y, predicted):
    total = 0
    for i in range(len(y)):
        total += (y[i] - predicted[i]) ** 2
    return total / len(y)


@alternative(of="mean_squared_error")
def dot_product(y, predicted):
    misses = predicted - y
    return misses @ misses / len(y)


@alternative(of="mean_squared_error")
def through_the_norm(y, predicted):
    return np.linalg.norm(y - predicted) ** 2 / y.size


@alternative(of="mean_squared_error")
def divided_first(y, predicted):
    return float(np.sum(np.square(y - predicted) / len(y)))


@alternative(of="fit_line")
def polynomial_fit(x, y):
    return np.polyfit(x, y, 1)[::-1]


@alternative(of="fit_line")
def normal_equations(x, y):
    X = np.column_stack([np.ones(len(x)), x])
    return np.linalg.inv(X.T @ X) @ X.T @ y


@alternative(of="fit_line")
def pseudoinverse(x, y):
    return np.linalg.pinv(np.vander(x, 2, increasing=True)) @ y


@alternative(of="fit_line")
def from_sums(x, y):
    n = len(x)
    slope = (n * sum(x * y) - sum(x) * sum(y)) / (n * sum(x * x) - sum(x) ** 2)
    return [(sum(y) - slope * sum(x)) / n, slope]


@alternative(of="softmax")
def shifted(scores):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1)[:, None]


@alternative(of="softmax")
def row_by_row(scores):
    rows = []
    for row in scores:
        rows.append(np.exp(row) / np.exp(row).sum())
    return np.array(rows)


@alternative(of="softmax")
def in_logarithms(scores):
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


@alternative(of="softmax")
def one_shift(scores):
    powers = np.exp(scores - scores.max())
    return (powers.T / powers.sum(axis=1)).T
