"""Twenty random cases for each function."""

import pytest

from grader import close

twenty_sizes = pytest.mark.parametrize("n", range(3, 23))


@pytest.mark.exercise("sigmoid", points=2)
@twenty_sizes
def test_sigmoid(student, reference, rng, n):
    """Gives the logistic function of each entry."""
    z = rng.normal(0, 2, n)
    assert student.sigmoid(z) == close(reference.sigmoid(z))


@pytest.mark.exercise("standardise", points=2)
@twenty_sizes
def test_standardise(student, reference, rng, n):
    """Shifts and scales to mean 0 and variance 1."""
    x = rng.normal(5, 3, n)
    assert student.standardise(x) == close(reference.standardise(x))


@pytest.mark.exercise("mean_squared_error", points=2)
@twenty_sizes
def test_mean_squared_error(student, reference, rng, n):
    """Averages the squared differences."""
    y, predicted = rng.normal(0, 3, (2, n))
    assert student.mean_squared_error(y, predicted) == close(reference.mean_squared_error(y, predicted))


@pytest.mark.exercise("fit_line", points=2)
@twenty_sizes
def test_fit_line(student, reference, rng, n):
    """Finds the intercept and the slope."""
    x = rng.permutation(n) + rng.uniform(0, 0.5, n)
    y = rng.uniform(2, 5) + rng.uniform(1, 2) * x + rng.normal(0, 1, n)
    assert student.fit_line(x, y) == close(reference.fit_line(x, y))


@pytest.mark.exercise("softmax", points=2)
@twenty_sizes
def test_softmax(student, reference, rng, n):
    """Turns each row into a distribution."""
    scores = rng.normal(0, 2, (n - 1, 3 + n % 3))
    assert student.softmax(scores) == close(reference.softmax(scores))
