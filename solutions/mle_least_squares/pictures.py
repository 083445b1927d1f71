"""What a report draws for a wrong answer: the student's result over the expected one."""

import numpy as np

from grader import Bars, Curve, Table, picture

INPUTS = np.linspace(0, 3, 9)
TARGETS = np.array([3.3, 2.0, 1.7, 0.8, 1.2, 1.3, 2.6, 3.3, 5.2])
TABLE = np.vander(INPUTS, 3, increasing=True)
GRID = np.linspace(0, 3, 40)


def parabola(*call):
    basis = np.vander(GRID, 3, increasing=True)
    return Curve(call, GRID, points=(INPUTS, TARGETS), basis=basis, xlabel="x", ylabel="y")


@picture(of="design_matrix")
def powers():
    return Table(
        (np.array([2.0, 3.0, 5.0]), 3), rows=("x = 2", "x = 3", "x = 5"), columns=("1", "x", "x²", "x³")
    )


@picture(of="loss_gradient")
def gradient_entries():
    return Bars((np.array([1.0, -0.5, 0.6]), TABLE, TARGETS, 1.5), labels=("θ₀", "θ₁", "θ₂"))


@picture(of="fit_least_squares")
def least_squares_fit():
    return parabola(TABLE, TARGETS)


@picture(of="fit_map")
def map_fit():
    return parabola(TABLE, TARGETS, 0.8, 1.5)
