"""The grader for locally weighted regression.

Points are spread in units of the bandwidth, so every local fit has enough neighbours, and every way of
solving agrees, even with a tiny guard added to the diagonal.
Every test has a case in general position, so a wrong formula passes none of them.
"""

import numpy as np
import pytest

from grader import close

BY_HAND = 3

# Heights at evenly spaced points. Each has a clear best among its bandwidths, given in spacings.
BEND = [0, 1, 4, 9]
ARCH = [0, 7, 12, 15, 16, 15, 12, 7, 0]
OUTLIER = [9, 0, 5, 8, 9, 8, 8, 4, 0]  # absolute errors would choose differently
RIDGE = [[0, 6, 6, 0]] * 3  # the first feature alone would choose differently
ROUGH_ARCH = [2, 2, 15, 10, 19, 10, 15, 2, 2]


def bandwidth(rng, n):
    """Well away from 1, and from the values at which τ, 2τ and τ² can be confused."""
    if n == BY_HAND:
        return float(rng.choice([3, 5]))
    return rng.uniform(0.55, 0.65) if n % 2 else rng.uniform(2.4, 2.9)


def spread(rng, n, d, tau):
    """Points that fill a cube three bandwidths wide, beside the origin, and never near one plane."""
    if n == BY_HAND:
        return tau * (np.arange(n) + rng.integers(0, 2))[:, None]
    while True:
        cells = rng.permuted(np.tile(np.arange(n), (d, 1)), axis=1).T + rng.uniform(0.2, 0.8, (n, d))
        if np.linalg.cond(cells - cells.mean(axis=0)) < 3:
            return tau * 3 * cells / n


def between(rng, X, q):
    """Queries among the points."""
    if len(X) == BY_HAND:
        return X[[1]]
    return rng.uniform(X.min(axis=0), X.max(axis=0), (q, X.shape[1]))


def wave(rng, n, d):
    """X, y and tau, with targets that no line fits."""
    tau = bandwidth(rng, n)
    X = spread(rng, n, d, tau)
    if n == BY_HAND:
        return X, rng.integers([1, 6, 3], [3, 10, 5]).astype(float), tau
    return X, 4 + 2 * np.sin(2 * X.sum(axis=1) / tau) + rng.uniform(-1, 1, n), tau


def weighted_table(rng, n, d):
    """X (with a column of ones if d is even), y, and weights that all differ."""
    if n == BY_HAND:
        y = rng.integers([1, 6, 3], [3, 10, 5]).astype(float)
        return np.column_stack([np.ones(n), np.arange(n)]), y, rng.permutation([1.0, 2.0, 4.0])
    while True:
        X = rng.uniform(-2, 3, (n, d))
        if d % 2 == 0:
            X[:, 0] = 1
        if np.linalg.cond(X) < 15:
            weights = rng.permutation(np.geomspace(0.3, 3, n)) * rng.uniform(0.9, 1.1, n)
            return X, X @ rng.uniform(1, 3, d) + rng.uniform(-3, 3, n), weights


def disguised(rng, heights, taus):
    """X, y and taus, stretched, tilted and shuffled. None of that changes which bandwidth is best."""
    X, y = np.argwhere(np.ones_like(heights)), np.ravel(heights)
    if heights == BEND:
        spacing = float(rng.choice([3, 4, 5, 7]))
        return spacing * X, y + float(rng.integers(1, 6)), spacing * np.array(taus)
    y = rng.uniform(0.3, 1) * (y + X @ rng.uniform(8, 12, X.shape[1])) + rng.uniform(1, 5)
    spacing, order = rng.uniform(0.15, 2.5), rng.permutation(len(y))
    return spacing * (X[order] + rng.uniform(1, 3)), y[order], spacing * np.array(taus)


@pytest.mark.exercise("gaussian_weights", points=2)
@pytest.mark.parametrize("n", [BY_HAND, 5, 8])
def test_weights_for_one_feature(student, reference, rng, n):
    """Gives the right weights for one feature."""
    X, _, tau = wave(rng, n, 1)
    query = X[0] if n == BY_HAND else between(rng, X, 1)[0]
    assert student.gaussian_weights(X, query, tau) == close(reference.gaussian_weights(X, query, tau))


@pytest.mark.exercise("gaussian_weights", points=2)
@pytest.mark.parametrize(("n", "d"), [(1, 3), (2, 2), (4, 4), (7, 3)])
def test_weights_for_several_features(student, reference, rng, n, d):
    """Measures the distance over all the features."""
    tau = bandwidth(rng, n)
    X, query = tau * rng.uniform(1, 3, (n, d)), tau * rng.uniform(1, 3, d)
    assert student.gaussian_weights(X, query, tau) == close(reference.gaussian_weights(X, query, tau))


@pytest.mark.exercise("weighted_least_squares", points=2)
@pytest.mark.parametrize("n", [BY_HAND, 5, 8])
def test_weighted_line(student, reference, rng, n):
    """Fits a line to points with different weights."""
    args = weighted_table(rng, n, 2)
    assert student.weighted_least_squares(*args) == close(reference.weighted_least_squares(*args), atol=1e-6)


@pytest.mark.exercise("weighted_least_squares", points=1)
@pytest.mark.parametrize(("n", "d"), [(5, 1), (4, 4), (7, 3), (10, 4)])
def test_weighted_table(student, reference, rng, n, d):
    """Fits any number of features, with X as given."""
    args = weighted_table(rng, n, d)
    assert student.weighted_least_squares(*args) == close(reference.weighted_least_squares(*args), atol=1e-6)


@pytest.mark.exercise("weighted_least_squares", points=1)
@pytest.mark.parametrize(("n", "d"), [(5, 2), (7, 3)])
def test_zero_weight(student, reference, rng, n, d):
    """Ignores a point whose weight is zero."""
    X, y, weights = weighted_table(rng, n, d)
    args = np.vstack([X, X.mean(axis=0)]), np.append(y, 50), np.append(weights, 0)
    assert student.weighted_least_squares(*args) == close(reference.weighted_least_squares(*args), atol=1e-6)


@pytest.mark.exercise("lwr_predict", points=3)
@pytest.mark.parametrize(("n", "q"), [(BY_HAND, 1), (6, 2), (5, 5), (11, 4)])
def test_prediction_for_one_feature(student, reference, rng, n, q):
    """Predicts from a local line at each query."""
    X, y, tau = wave(rng, n, 1)
    args = X, y, between(rng, X, q), tau
    assert student.lwr_predict(*args) == close(reference.lwr_predict(*args), rtol=1e-4, atol=1e-4)


@pytest.mark.exercise("lwr_predict", points=2)
@pytest.mark.parametrize(("n", "d", "q"), [(8, 2, 1), (9, 2, 2), (12, 3, 4)])
def test_prediction_for_several_features(student, reference, rng, n, d, q):
    """Predicts from a local plane when there are several features."""
    X, y, tau = wave(rng, n, d)
    args = X, y, between(rng, X, q), tau
    assert student.lwr_predict(*args) == close(reference.lwr_predict(*args), rtol=1e-4, atol=1e-4)


@pytest.mark.exercise("leave_one_out_error", points=3)
@pytest.mark.parametrize("n", [BY_HAND, 6, 7])
def test_leave_one_out_for_one_feature(student, reference, rng, n):
    """Averages the squared errors of predicting each point from the others."""
    args = wave(rng, n, 1)
    assert student.leave_one_out_error(*args) == close(reference.leave_one_out_error(*args), rtol=1e-4)


@pytest.mark.exercise("leave_one_out_error", points=1)
@pytest.mark.parametrize(("n", "d"), [(9, 2), (12, 3)])
def test_leave_one_out_for_several_features(student, reference, rng, n, d):
    """Leaves out a whole row when there are several features."""
    args = wave(rng, n, d)
    assert student.leave_one_out_error(*args) == close(reference.leave_one_out_error(*args), rtol=1e-4)


@pytest.mark.exercise("select_bandwidth", points=2)
@pytest.mark.parametrize(
    ("heights", "taus"),
    [(BEND, [1.0, 10.0]), (OUTLIER, [0.8, 9.0]), (ROUGH_ARCH, [0.7, 1.5, 4.0, 9.0])],
    ids=["bend", "outlier", "rough arch"],
)
def test_best_bandwidth(student, reference, rng, heights, taus):
    """Picks the bandwidth with the least leave-one-out error."""
    args = disguised(rng, heights, taus)
    assert student.select_bandwidth(*args) == close(reference.select_bandwidth(*args))


@pytest.mark.exercise("select_bandwidth", points=1)
@pytest.mark.parametrize(
    ("heights", "taus"),
    [(ARCH, [2.5]), (ARCH, [2.5, 9.0, 0.8]), (ROUGH_ARCH, [1.5, 9.0, 0.7]), (RIDGE, [9.0, 0.8])],
    ids=["one candidate", "arch", "rough arch", "ridge"],
)
def test_bandwidths_in_any_order(student, reference, rng, heights, taus):
    """Copes with one candidate, candidates in any order, and several features."""
    args = disguised(rng, heights, taus)
    assert student.select_bandwidth(*args) == close(reference.select_bandwidth(*args))
