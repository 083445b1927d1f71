"""Exercises that the feedback tests share."""

import numpy as np
from feedback.tutor import Exercise

rng = np.random.default_rng(11)
SHAPES = [(4, 1), (5, 1), (4, 2), (3, 3), (6, 2), (7, 3), (5, 5), (9, 4), (12, 3)]
FITS = [
    (rng.normal(size=d), rng.normal(size=(n, d)), rng.normal(size=n), rng.uniform(1.3, 3)) for n, d in SHAPES
]
TABLES = [
    (rng.dirichlet(np.full(m * n, 5)).reshape(m, n),)
    for m, n in [(2, 2), (2, 3), (3, 2), (3, 3), (4, 6), (7, 5)]
]
SCORES = [(rng.normal(0, 2, n),) for n in (2, 3, 3, 4, 5, 6, 8)] + [(np.array([-900.0, 1.5, 900.0] * 3),)]


def loss(theta, X, y, sigma):
    return np.sum((y - X @ theta) ** 2) / (2 * sigma**2)


def gradient(theta, X, y, sigma):
    return X.T @ (X @ theta - y) / sigma**2


def weights(query, X, y, tau):
    return np.exp(-((X - query) ** 2).sum(axis=1) / (2 * tau**2))


def conditional(joint):
    return joint / joint.sum(axis=1, keepdims=True)


def marginal(joint):
    return joint.sum(axis=1)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def is_sorted(xs):
    return bool(np.all(np.diff(xs) >= 0))


LISTS = [
    (np.array(xs),)
    for xs in ([1], [1, 2], [2, 1], [1, 1], [1, 2, 3], [1, 3, 2], [3, 1, 2], [2, 1, 3], [2, 2, 3], [3, 2, 1])
]
CASES = {
    loss: FITS,
    gradient: FITS,
    weights: FITS,
    conditional: TABLES,
    marginal: TABLES,
    sigmoid: SCORES,
    is_sorted: LISTS,
}


def exercise(right, *mistakes, **options):
    return Exercise(right, CASES[right], mistakes, **options)
