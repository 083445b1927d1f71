"""What a report draws for a wrong answer: the student's result over the expected one."""

import numpy as np

from grader import Bars, Boundary, Curve, picture

LABELS = np.repeat([0.0, 1.0], [14, 10])
POINTS = np.random.default_rng(5).normal(LABELS[:, None] * [2.0, 1.5], 0.9).round(2)
TABLE = np.column_stack([np.ones(len(POINTS)), POINTS])
THETA = np.array([-1.2, 0.7, 0.6])


@picture(of="sigmoid")
def sigmoid_curve():
    z = np.linspace(-6, 6, 49)
    return Curve((z,), z, xlabel="z", ylabel="g(z)")


@picture(of="predict_proba")
def probability_curve():
    x = np.linspace(0, 6, 49)
    X = np.column_stack([np.ones_like(x), x])
    return Curve((np.array([-4.0, 1.5]), X), x, xlabel="x", ylabel="probability of class 1")


@picture(of="gradient")
def gradient_entries():
    return Bars((THETA, TABLE, LABELS), labels=("θ₀", "θ₁", "θ₂"))


@picture(of="fit_logistic")
def fitted_boundary():
    return Boundary((TABLE, LABELS, 0.05, 25), POINTS, LABELS)


@picture(of="predict")
def predicted_classes():
    return Boundary((THETA, TABLE), POINTS, LABELS)
