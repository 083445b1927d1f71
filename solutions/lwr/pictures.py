"""What a report draws for a wrong answer: the student's result over the expected one."""

import numpy as np

from grader import Curve, picture

INPUTS = np.linspace(0, 6, 13)
TARGETS = np.array([2.1, 2.9, 3.4, 3.0, 2.7, 1.9, 1.8, 2.0, 2.9, 3.7, 4.5, 4.6, 4.1])
GRID = np.linspace(0, 6, 31)


@picture(of="gaussian_weights")
def bell():
    return Curve((GRID[:, None], np.array([2.0]), 0.7), GRID, xlabel="x", ylabel="weight")


@picture(of="weighted_least_squares")
def weighted_line():
    call = np.vander(INPUTS, 2, increasing=True), TARGETS, np.geomspace(2, 0.002, len(INPUTS))
    basis = np.vander(GRID, 2, increasing=True)
    return Curve(call, GRID, points=(INPUTS, TARGETS), basis=basis, xlabel="x", ylabel="y")


@picture(of="lwr_predict")
def local_fit():
    call = INPUTS[:, None], TARGETS, GRID[:, None], 0.45
    return Curve(call, GRID, points=(INPUTS, TARGETS), xlabel="x", ylabel="y")
