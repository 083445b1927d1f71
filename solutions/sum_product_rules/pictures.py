"""Each answer drawn for the lesson's class of 100 students."""

import numpy as np

from grader import Bars, Table, picture

WAYS = ["walk", "bus"]
ARRIVALS = ["early", "on time", "late"]
COUNTS = np.array([[18, 18, 4], [12, 24, 24]])


@picture(of="joint_from_counts")
def joint():
    return Table((COUNTS,), rows=WAYS, columns=ARRIVALS)


@picture(of="marginal_x")
def ways():
    return Bars((COUNTS / 100,), labels=WAYS)


@picture(of="marginal_y")
def arrivals():
    return Bars((COUNTS / 100,), labels=ARRIVALS)


@picture(of="conditional_y_given_x")
def arrivals_given_way():
    return Table((COUNTS / 100,), rows=WAYS, columns=ARRIVALS)


@picture(of="joint_from_conditional")
def rebuilt_joint():
    conditional = np.array([[0.45, 0.45, 0.1], [0.2, 0.4, 0.4]])
    return Table((conditional, np.array([0.4, 0.6])), rows=WAYS, columns=ARRIVALS)
