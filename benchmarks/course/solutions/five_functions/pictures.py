"""What a report draws for a wrong answer."""

import numpy as np

from grader import Bars, Curve, Table, picture

GRID = np.linspace(-4, 4, 33)
HOURS = np.arange(1.0, 8.0)
MARKS = np.array([41.0, 50.0, 49.0, 62.0, 63.0, 75.0, 74.0])


@picture(of="sigmoid")
def s_curve():
    return Curve((GRID,), GRID, xlabel="z", ylabel="probability")


@picture(of="standardise")
def standard_scores():
    return Bars((MARKS,))


@picture(of="fit_line")
def line():
    return Curve((HOURS, MARKS), HOURS, points=(HOURS, MARKS), basis=np.vander(HOURS, 2, increasing=True))


@picture(of="softmax")
def distributions():
    return Table((np.array([[1.0, 2.0, 3.0], [0.5, 0.5, 2.0]]),))
