"""Other right answers, in the styles that students write. The grader must pass them all."""

import math

import numpy as np
from solution import gaussian_weights, leave_one_out_error, lwr_predict, weighted_least_squares

from grader import alternative


@alternative(of="gaussian_weights")
def weights_in_a_list(X, x_query, tau):
    return [math.exp(-(math.dist(row, x_query) ** 2) / (2 * tau * tau)) for row in X]


@alternative(of="gaussian_weights")
def through_the_norm(X, x_query, tau):
    return np.exp(-0.5 * (np.linalg.norm(X - x_query, axis=1) / tau) ** 2)


@alternative(of="gaussian_weights")
def product_of_bells(X, x_query, tau):
    return np.prod(np.exp(-np.square(X - x_query) / 2 / tau**2), axis=1)


@alternative(of="weighted_least_squares")
def diagonal_matrix(X, y, weights):
    W = np.diag(weights)
    return np.linalg.inv(X.T @ W @ X) @ X.T @ W @ y


@alternative(of="weighted_least_squares")
def with_matrices(X, y, weights):
    A, W = np.matrix(X), np.matrix(np.diag(weights))
    return ((A.T * W * A).I * A.T * W * np.matrix(y).T).A1


@alternative(of="weighted_least_squares")
def sums_of_outer_products(X, y, weights):
    left = sum(w * np.outer(row, row) for row, w in zip(X, weights, strict=True))
    return np.linalg.solve(left, (weights * y) @ X).tolist()


@alternative(of="weighted_least_squares")
def normalised_pseudoinverse(X, y, weights):
    weighted = X.T * weights / weights.sum()
    return np.linalg.pinv(weighted @ X) @ weighted @ y


@alternative(of="weighted_least_squares")
def scaled_rows(X, y, weights):
    roots = np.sqrt(weights)
    return np.linalg.lstsq(X * roots[:, None], y * roots, rcond=None)[0]


@alternative(of="lwr_predict")
def ones_at_the_end(X, y, X_query, tau):
    A = np.c_[X, np.ones(len(X))]
    return [
        np.append(query, 1) @ weighted_least_squares(A, y, gaussian_weights(X, query, tau))
        for query in X_query
    ]


@alternative(of="lwr_predict")
def textbook_with_a_guard(X, y, X_query, tau):
    A, predictions = np.insert(X, 0, 1, axis=1), np.zeros(len(X_query))
    for k, query in enumerate(np.insert(X_query, 0, 1, axis=1)):
        W = np.diag(gaussian_weights(A, query, tau))
        predictions[k] = query @ np.linalg.inv(A.T @ W @ A + 1e-8 * np.eye(len(query))) @ A.T @ W @ y
    return predictions


@alternative(of="lwr_predict")
def all_queries_at_once(X, y, X_query, tau):
    A, queries = np.insert(X, 0, 1, axis=1), np.insert(X_query, 0, 1, axis=1)
    weights = np.exp(-np.sum((X_query[:, None] - X) ** 2, axis=2) / (2 * tau**2))
    inverses = np.linalg.pinv(np.einsum("qn,ni,nj->qij", weights, A, A))
    return np.einsum("qi,qij,qj->q", queries, inverses, weights * y @ A)


@alternative(of="leave_one_out_error")
def running_total(X, y, tau):
    total = 0
    for i in range(len(y)):
        others = np.arange(len(y)) != i
        total += (lwr_predict(X[others], y[others], X[i : i + 1], tau) - y[i]) ** 2
    return total / len(y)


@alternative(of="leave_one_out_error")
def own_weight_set_to_zero(X, y, tau):
    A, errors = np.insert(X, 0, 1, axis=1), []
    for i, row in enumerate(A):
        W = np.diag(gaussian_weights(X, X[i], tau))
        W[i, i] = 0
        errors.append((y[i] - row @ np.linalg.inv(A.T @ W @ A + 1e-8 * np.eye(len(row))) @ A.T @ W @ y) ** 2)
    return sum(errors) / len(errors)


@alternative(of="leave_one_out_error")
def through_the_hat_matrix(X, y, tau):
    A = np.insert(X, 0, 1, axis=1)
    weighted = [A.T * gaussian_weights(X, row, tau) for row in X]
    hat = np.array([row @ np.linalg.solve(B @ A, B) for row, B in zip(A, weighted, strict=True)])
    return np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)


@alternative(of="select_bandwidth")
def by_argmin(X, y, taus):
    return taus[np.argmin([leave_one_out_error(X, y, tau) for tau in taus])]


@alternative(of="select_bandwidth")
def best_so_far(X, y, taus):
    best, least = None, math.inf
    for tau in taus:
        error = leave_one_out_error(X, y, tau)
        if error <= least:
            best, least = tau, error
    return best


@alternative(of="select_bandwidth")
def by_mask(X, y, taus):
    errors = np.array([leave_one_out_error(X, y, tau) for tau in taus])
    return taus[errors == errors.min()]
