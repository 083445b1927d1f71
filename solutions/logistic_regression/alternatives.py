"""Other right answers, in the styles that students write. The grader must pass them all."""

import math

import numpy as np
from solution import gradient, predict_proba, sigmoid

from grader import alternative


@alternative(of="sigmoid")
def textbook(z):
    return 1 / (1 + np.exp(-z))


@alternative(of="sigmoid")
def through_tanh(z):
    return 0.5 + 0.5 * np.tanh(z / 2)


@alternative(of="sigmoid")
def clipped_far_out(z):
    return np.clip(1 / (1 + np.exp(-np.clip(z, -500, 500))), 1e-15, 1 - 1e-15)


@alternative(of="sigmoid")
def entry_by_entry(z):
    def one(t):
        return 1 / (1 + math.exp(-t)) if t >= 0 else math.exp(t) / (1 + math.exp(t))

    return np.vectorize(one)(z)


@alternative(of="predict_proba")
def list_of_probabilities(theta, X):
    return [1 / (1 + math.exp(-sum(t * x for t, x in zip(theta, row, strict=True)))) for row in X]


@alternative(of="predict_proba")
def probabilities_by_matrix(theta, X):
    return sigmoid((np.matrix(X) * np.matrix(theta).T).A1)


@alternative(of="predict_proba")
def clipped_probabilities(theta, X):
    return np.clip(sigmoid(np.sum(X * theta, axis=1)), 1e-15, 1 - 1e-15)


@alternative(of="log_likelihood")
def signed_margins(theta, X, y):
    return -np.logaddexp(0, (1 - 2 * y) * (X @ theta)).sum()


@alternative(of="log_likelihood")
def softplus_in_a_loop(theta, X, y):
    total = 0
    for row, label in zip(X, y, strict=True):
        t = -(row @ theta) if label == 1 else row @ theta
        total -= max(t, 0) + math.log(1 + math.exp(-abs(t)))
    return total


@alternative(of="log_likelihood")
def one_by_one_matrix(theta, X, y):
    z, ones = np.matrix(X) * np.matrix(theta).T, np.matrix(y)
    return -ones * np.logaddexp(0, -z) - (1 - ones) * np.logaddexp(0, z)


@alternative(of="log_likelihood")
def linear_beyond_thirty(theta, X, y):
    z = X @ theta
    return np.array(np.sum(y * z - np.where(z > 30, z, np.log1p(np.exp(np.minimum(z, 30))))))


@alternative(of="gradient")
def gradient_in_loops(theta, X, y):
    h = predict_proba(theta, X)
    return [sum((y[i] - h[i]) * X[i, j] for i in range(len(y))) for j in range(len(theta))]


@alternative(of="gradient")
def chain_rule_not_simplified(theta, X, y):
    h = np.clip(predict_proba(theta, X), 1e-15, 1 - 1e-15)
    return ((y / h - (1 - y) / (1 - h)) * h * (1 - h)) @ X


@alternative(of="gradient")
def gradient_by_columns(theta, X, y):
    return (X.T @ (y.reshape(-1, 1) - sigmoid(X @ theta.reshape(-1, 1)))).ravel()


@alternative(of="fit_logistic")
def updates_in_place(X, y, learning_rate, steps):
    theta = np.zeros_like(X[0])
    while steps > 0:
        theta += learning_rate * gradient(theta, X, y)
        steps -= 1
    return theta


@alternative(of="fit_logistic")
def descends_the_loss(X, y, learning_rate, steps):
    theta = np.zeros((X.shape[1], 1))
    for _ in range(steps):
        theta -= learning_rate * X.T @ (1 / (1 + np.exp(-X @ theta)) - y[:, None])
    return theta[:, 0]


@alternative(of="fit_logistic")
def theta_as_a_list(X, y, learning_rate, steps):
    theta = [0] * len(X[0])
    for _ in range(steps):
        slopes = gradient(np.array(theta), X, y)
        theta = [t + learning_rate * slope for t, slope in zip(theta, slopes, strict=True)]
    return theta


@alternative(of="predict")
def booleans(theta, X):
    return predict_proba(theta, X) >= 0.5


@alternative(of="predict")
def rounded_probabilities(theta, X):
    return np.round(predict_proba(theta, X))


@alternative(of="predict")
def list_of_classes(theta, X):
    return [1 if np.dot(row, theta) >= 0 else 0 for row in X]
