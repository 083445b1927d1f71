"""Every test has a table that is not square, so that no answer earns points along the wrong axis."""

import numpy as np
import pytest

from grader import close

SHAPES = [(3, 3), (4, 2), (3, 5)]
SPARSE_SHAPES = [(2, 3), (4, 4), (6, 3)]


def round_counts(rng):
    """Two rows and two columns of different counts, 20 in all, whose row and column sums all differ."""
    cells = rng.choice([[1, 3, 6, 10], [2, 3, 4, 11], [1, 2, 5, 12], [3, 4, 5, 8]])
    return rng.permutation(cells).reshape(2, 2)


def random_counts(rng, shape):
    return rng.choice(np.arange(1, 400), shape, replace=False)


def sparse_counts(rng, shape):
    """Counts with an empty column and one more empty cell. Every row keeps some mass."""
    counts = random_counts(rng, shape)
    counts[:, 0] = 0
    counts[rng.integers(shape[0]), 1] = 0
    return rng.permutation(counts, axis=1)


def table(rng, shape):
    """Counts of the given shape; the 2 × 2 ones can be worked by hand."""
    return round_counts(rng) if shape == (2, 2) else random_counts(rng, shape)


def normalised(weights):
    return weights / weights.sum()


@pytest.mark.exercise("joint_from_counts", points=1)
@pytest.mark.parametrize("shape", [(2, 2), *SHAPES])
def test_joint(student, reference, rng, shape):
    """Gives each count as a fraction of all the trials."""
    counts = table(rng, shape)
    assert student.joint_from_counts(counts) == close(reference.joint_from_counts(counts))


@pytest.mark.exercise("joint_from_counts", points=1)
@pytest.mark.parametrize("shape", SPARSE_SHAPES)
def test_joint_with_zeros(student, reference, rng, shape):
    """Gives probability 0 to what never happened."""
    counts = sparse_counts(rng, shape)
    assert student.joint_from_counts(counts) == close(reference.joint_from_counts(counts))


@pytest.mark.exercise("marginal_x", points=1)
@pytest.mark.parametrize("shape", [(2, 2), *SHAPES])
def test_marginal_x(student, reference, rng, shape):
    """Gives one probability for each row."""
    joint = normalised(table(rng, shape))
    assert student.marginal_x(joint) == close(reference.marginal_x(joint))


@pytest.mark.exercise("marginal_x", points=1)
@pytest.mark.parametrize("shape", SPARSE_SHAPES)
def test_marginal_x_with_zeros(student, reference, rng, shape):
    """Works when some cells are 0."""
    joint = normalised(sparse_counts(rng, shape))
    assert student.marginal_x(joint) == close(reference.marginal_x(joint))


@pytest.mark.exercise("marginal_y", points=1)
@pytest.mark.parametrize("shape", [(2, 2), *SHAPES])
def test_marginal_y(student, reference, rng, shape):
    """Gives one probability for each column."""
    joint = normalised(table(rng, shape))
    assert student.marginal_y(joint) == close(reference.marginal_y(joint))


@pytest.mark.exercise("marginal_y", points=1)
@pytest.mark.parametrize("shape", SPARSE_SHAPES)
def test_marginal_y_with_zeros(student, reference, rng, shape):
    """Keeps a value of y that never happens, with probability 0."""
    joint = normalised(sparse_counts(rng, shape))
    assert student.marginal_y(joint) == close(reference.marginal_y(joint))


@pytest.mark.exercise("conditional_y_given_x", points=2)
@pytest.mark.parametrize("shape", [(2, 2), *SHAPES])
def test_conditional(student, reference, rng, shape):
    """Turns each row into a distribution over y."""
    joint = normalised(table(rng, shape))
    assert student.conditional_y_given_x(joint) == close(reference.conditional_y_given_x(joint))


@pytest.mark.exercise("conditional_y_given_x", points=1)
@pytest.mark.parametrize("shape", SPARSE_SHAPES)
def test_conditional_with_zeros(student, reference, rng, shape):
    """Works when some cells are 0."""
    joint = normalised(sparse_counts(rng, shape))
    assert student.conditional_y_given_x(joint) == close(reference.conditional_y_given_x(joint))


def factors(rng, counts):
    """A conditional table with the proportions of `counts`, and an uneven P(x) to go with it."""
    if counts.shape == (2, 2):
        chances = rng.choice([1, 2, 3, 4], 3, replace=False)
        rows = np.column_stack([chances, 10 - chances]) / 10
        return rows[:2], rng.permutation(rows[2])
    return counts / counts.sum(axis=1, keepdims=True), normalised(random_counts(rng, len(counts)))


@pytest.mark.exercise("joint_from_conditional", points=2)
@pytest.mark.parametrize("shape", [(2, 2), *SHAPES])
def test_product_rule(student, reference, rng, shape):
    """Weights each row by the probability of its x."""
    parts = factors(rng, table(rng, shape))
    assert student.joint_from_conditional(*parts) == close(reference.joint_from_conditional(*parts))


@pytest.mark.exercise("joint_from_conditional", points=1)
@pytest.mark.parametrize("shape", SPARSE_SHAPES)
def test_product_rule_with_zeros(student, reference, rng, shape):
    """Works when some cells are 0."""
    parts = factors(rng, sparse_counts(rng, shape))
    assert student.joint_from_conditional(*parts) == close(reference.joint_from_conditional(*parts))


def independent(rng, shape):
    """A product of uneven marginals. Up to 4 × 5, every cell holds more than 0.01."""
    p_x, p_y = (normalised(rng.permutation(size) + rng.uniform(4, 4.5, size)) for size in shape)
    return np.outer(p_x, p_y)


def disturbed(joint, gap, rows, columns):
    """Move mass within `rows` and `columns`, keeping both marginals.

    The first row and column meet in a cell that moves by `gap`. With three of each, no other cell moves by
    more than half as much, so that one cell decides.
    """
    down, across = np.zeros(joint.shape[0]), np.zeros(joint.shape[1])
    for pattern, (first, *others) in [(down, rows), (across, columns)]:
        pattern[first] = 1
        pattern[others] = -1 / len(others)
    return joint + gap * np.outer(down, across)


@pytest.mark.exercise("are_independent", points=2)
@pytest.mark.parametrize(
    ("shape", "gap", "rows", "columns"),
    [
        ((2, 2), 0, (0, 1), (0, 1)),
        ((2, 2), 0.02, (0, 1), (0, 1)),
        ((3, 3), 0, (0, 1), (0, 1)),
        ((4, 5), 0, (0, 1), (0, 1)),
        ((4, 5), 0.01, (2, 1), (4, 3)),  # the first row, the first columns and the diagonal still fit
        ((4, 5), 0.01, (0, 1), (2, 3)),  # so do the last rows and the last column
        ((5, 3), 0.01, (4, 3), (1, 2)),  # so does the leading square
    ],
)
def test_independence(student, reference, rng, shape, gap, rows, columns):
    """Tells independent tables from dependent ones, even when most cells fit."""
    if shape == (2, 2):
        row, column = rng.choice([2, 3, 4], 2, replace=False)
        joint = disturbed(np.outer([row, 10 - row], [column, 10 - column]) / 100, gap, rows, columns).round(2)
    else:
        joint = disturbed(independent(rng, shape), gap, rows, columns)
    assert student.are_independent(joint) == close(reference.are_independent(joint))


@pytest.mark.exercise("are_independent", points=1)
@pytest.mark.parametrize(
    ("gap", "tol"),
    [(0.008, 0.01), (0.008, 0.006), (-0.008, 0.006), (-8e-10, None), (1e-5, None)],
)
def test_tolerance(student, reference, rng, gap, tol):
    """Allows each cell to miss by tol, above or below, and by no more."""
    # No gap is within 1e-6 above tol, where np.allclose's own relative tolerance would decide.
    joint = disturbed(independent(rng, (3, 4)), gap, (1, 0, 2), (2, 1, 3))
    arguments = (joint,) if tol is None else (joint, tol)
    assert student.are_independent(*arguments) == close(reference.are_independent(*arguments))
