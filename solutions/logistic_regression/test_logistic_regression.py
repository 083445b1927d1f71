"""The grader for logistic regression.

Scores stay within ±4 outside the two tests of extremes, so an answer that overflows or clips loses points
only there. Every test has a case in general position, so a wrong formula passes none of them.
"""

import numpy as np
import pytest

from grader import close

BY_HAND = (3, 2)
ONE_FEATURE = [BY_HAND, (5, 2), (9, 2)]
ANY_TABLE = [(1, 7), (9, 1), (4, 4), (3, 5), (11, 4)]


def signs(rng, size):
    return rng.choice([-1.0, 1.0], size)


def labels(rng, n):
    """Both classes where n allows, and never in equal numbers."""
    rare = np.arange(n) < max(1, (n - 1) // 2)
    return rng.permutation(rare != rng.choice([False, True])).astype(float)


def table(rng, n, d):
    """Features, after a column of ones if d is even: an answer must cope with and without."""
    if (n, d) == BY_HAND:
        return np.column_stack([np.ones(n), rng.choice([-2.0, -1.0, 1.0, 2.0], n, replace=False)])
    X = signs(rng, (n, d)) * rng.uniform(0.3, 1.8, (n, d))
    if d % 2 == 0:
        X[:, 0] = 1
    return X


def model_with(scores, rng, d):
    """A theta and an X whose product is `scores`."""
    theta = signs(rng, d) * rng.uniform(0.6, 1.4, d)
    X = table(rng, len(scores), d)
    X[:, -1] = (scores - X[:, :-1] @ theta[:-1]) / theta[-1]
    return theta, X


def model(rng, n, d):
    """A theta and an X with scores on both sides of 0, near and far, but never on it."""
    if (n, d) == BY_HAND:
        return signs(rng, d) * [0.5, 1.0], table(rng, n, d)
    ladder = np.resize([0.1, -0.1, 2.5, 0.35, -1.2, 0.8, -3.0], n)
    return model_with(rng.permutation(ladder * rng.uniform(0.7, 1.3, n)), rng, d)


@pytest.mark.exercise("sigmoid", points=1)
@pytest.mark.parametrize("case", ["whole", "positive", "negative"])
def test_sigmoid_of_a_number(student, reference, rng, case):
    """Gives the right value for a single number."""
    z = {
        "whole": float(rng.integers(1, 4)),
        "positive": rng.uniform(0.2, 4),
        "negative": -rng.uniform(0.2, 4),
    }[case]
    assert student.sigmoid(z) == close(reference.sigmoid(z))


@pytest.mark.exercise("sigmoid", points=1)
@pytest.mark.parametrize("shape", [(4,), (3, 1), (3, 3), (2, 5), (2, 3, 2)])
def test_sigmoid_of_an_array(student, reference, rng, shape):
    """Works entry by entry on an array of any shape."""
    z = np.resize([1.0, -1.0], shape) * rng.uniform(0.2, 4, shape)
    assert student.sigmoid(z) == close(reference.sigmoid(z))


@pytest.mark.exercise("sigmoid", points=1)
@pytest.mark.parametrize("sign", [1, -1])
def test_sigmoid_of_extremes(student, reference, rng, sign):
    """Stays right from z = 0 out to z = ±1000."""
    z = sign * np.array([0, rng.uniform(1, 3), rng.uniform(11, 12), rng.uniform(750, 950), 1000])
    assert student.sigmoid(z) == close(reference.sigmoid(z), atol=1e-8)


@pytest.mark.exercise("predict_proba", points=2)
@pytest.mark.parametrize(("n", "d"), ONE_FEATURE)
def test_probabilities_for_one_feature(student, reference, rng, n, d):
    """Gives the probability of class 1, for an intercept and one feature."""
    theta, X = model(rng, n, d)
    assert student.predict_proba(theta, X) == close(reference.predict_proba(theta, X))


@pytest.mark.exercise("predict_proba", points=1)
@pytest.mark.parametrize(("n", "d"), ANY_TABLE)
def test_probabilities_for_any_table(student, reference, rng, n, d):
    """Gives the probabilities for any number of examples and features."""
    theta, X = model(rng, n, d)
    assert student.predict_proba(theta, X) == close(reference.predict_proba(theta, X))


@pytest.mark.exercise("log_likelihood", points=2)
@pytest.mark.parametrize(("n", "d"), ONE_FEATURE)
def test_log_likelihood_for_one_feature(student, reference, rng, n, d):
    """Adds up the log-probabilities of the labels, for an intercept and one feature."""
    (theta, X), y = model(rng, n, d), labels(rng, n)
    assert student.log_likelihood(theta, X, y) == close(reference.log_likelihood(theta, X, y))


@pytest.mark.exercise("log_likelihood", points=1)
@pytest.mark.parametrize(("n", "d"), ANY_TABLE)
def test_log_likelihood_for_any_table(student, reference, rng, n, d):
    """Gives the log-likelihood for any number of examples and features."""
    (theta, X), y = model(rng, n, d), labels(rng, n)
    assert student.log_likelihood(theta, X, y) == close(reference.log_likelihood(theta, X, y))


@pytest.mark.exercise("log_likelihood", points=1)
@pytest.mark.parametrize(("size", "right"), [(50, False), (800, True), (800, False)])
def test_log_likelihood_of_extremes(student, reference, rng, size, right):
    """Stays finite and accurate for scores as large as ±800."""
    scores = np.array([size, -size, 2, -1]) * rng.uniform(0.92, 1, 4)
    theta, X = model_with(scores, rng, d=2)
    y = np.array([right, not right, 1, 1], dtype=float)
    assert student.log_likelihood(theta, X, y) == close(reference.log_likelihood(theta, X, y))


@pytest.mark.exercise("gradient", points=2)
@pytest.mark.parametrize(("n", "d"), ONE_FEATURE)
def test_gradient_for_one_feature(student, reference, rng, n, d):
    """Gives the gradient of the log-likelihood, for an intercept and one feature."""
    (theta, X), y = model(rng, n, d), labels(rng, n)
    assert student.gradient(theta, X, y) == close(reference.gradient(theta, X, y))


@pytest.mark.exercise("gradient", points=2)
@pytest.mark.parametrize(("n", "d"), ANY_TABLE)
def test_gradient_for_any_table(student, reference, rng, n, d):
    """Gives the gradient for any number of examples and features."""
    (theta, X), y = model(rng, n, d), labels(rng, n)
    assert student.gradient(theta, X, y) == close(reference.gradient(theta, X, y))


@pytest.mark.exercise("fit_logistic", points=2)
@pytest.mark.parametrize(("n", "d", "steps"), [(*BY_HAND, 1), (5, 2, 2), (9, 2, 12)])
def test_fit_for_one_feature(student, reference, rng, n, d, steps):
    """Climbs from zeros by the given steps, for an intercept and one feature."""
    X, y = table(rng, n, d), labels(rng, n)
    rate = float(rng.choice([0.2, 0.4])) if (n, d) == BY_HAND else rng.uniform(0.03, 0.08)
    assert student.fit_logistic(X, y, rate, steps) == close(reference.fit_logistic(X, y, rate, steps))


@pytest.mark.exercise("fit_logistic", points=2)
@pytest.mark.parametrize(
    ("n", "d", "scale", "steps"),
    [(7, 1, 0.1, 3), (4, 4, 0.1, 0), (4, 4, 0.1, 5), (7, 3, 1e-5, 6), (11, 4, 0.05, 25)],
)
def test_fit_for_any_table(student, reference, rng, n, d, scale, steps):
    """Takes exactly the steps asked for, with any table and any learning rate."""
    X, y, rate = table(rng, n, d), labels(rng, n), scale * rng.uniform(0.5, 0.9)
    assert student.fit_logistic(X, y, rate, steps) == close(reference.fit_logistic(X, y, rate, steps))


@pytest.mark.exercise("predict", points=1)
@pytest.mark.parametrize(("n", "d"), ONE_FEATURE)
def test_classes_for_one_feature(student, reference, rng, n, d):
    """Names the more probable class, for an intercept and one feature."""
    theta, X = model(rng, n, d)
    assert student.predict(theta, X) == close(reference.predict(theta, X))


@pytest.mark.exercise("predict", points=1)
@pytest.mark.parametrize(("n", "d"), ANY_TABLE)
def test_classes_for_any_table(student, reference, rng, n, d):
    """Names the class for any number of examples and features."""
    theta, X = model(rng, n, d)
    assert student.predict(theta, X) == close(reference.predict(theta, X))
