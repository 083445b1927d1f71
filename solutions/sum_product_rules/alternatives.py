"""Other right answers, all of which must earn full points."""

import numpy as np

from grader import alternative


@alternative(of="joint_from_counts")
def joint_by_lists(counts):
    total = sum(sum(row) for row in counts)
    return [[count / total for count in row] for row in counts]


@alternative(of="joint_from_counts")
def joint_in_a_copy(counts):
    joint = np.matrix(counts, dtype=float)
    joint /= joint.sum()
    return joint


@alternative(of="marginal_x")
def x_by_lists(joint):
    return [sum(row) for row in joint]


@alternative(of="marginal_x")
def x_by_matrix_product(joint):
    return joint @ np.ones(joint.shape[1])


@alternative(of="marginal_y")
def y_by_builtin_sum(joint):
    return sum(joint)


@alternative(of="marginal_y")
def y_as_a_tuple(joint):
    return tuple(float(sum(column)) for column in joint.T)


@alternative(of="conditional_y_given_x")
def conditional_by_rows(joint):
    return [row / row.sum() for row in joint]


@alternative(of="conditional_y_given_x")
def conditional_by_solving(joint):
    return np.linalg.solve(np.diag(joint.sum(axis=1)), joint)


@alternative(of="conditional_y_given_x")
def conditional_with_a_guard(joint):
    return joint / (joint.sum(axis=1, keepdims=True) + 1e-15)


@alternative(of="joint_from_conditional")
def product_by_matrices(p_y_given_x, p_x):
    return np.matrix(np.diag(p_x)) * np.matrix(p_y_given_x)


@alternative(of="joint_from_conditional")
def product_by_lists(p_y_given_x, p_x):
    return [[p * weight for p in row] for row, weight in zip(p_y_given_x, p_x, strict=True)]


@alternative(of="are_independent")
def independent_by_allclose(joint, tol=1e-9):
    return np.allclose(joint, joint.sum(axis=1, keepdims=True) * joint.sum(axis=0), atol=tol)


@alternative(of="are_independent")
def independent_by_loops(joint, tol=1e-9):
    for (i, j), cell in np.ndenumerate(joint):
        if abs(cell - sum(joint[i]) * sum(joint[:, j])) >= tol:
            return 0
    return 1
