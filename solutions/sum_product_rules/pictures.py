"""Each answer drawn for the lesson's class of 100 students."""

import numpy as np

from grader import Bars, Table, picture

COUNTS = np.array([[18, 18, 4], [12, 24, 24]])


@picture(of="joint_from_counts")
def joint():
    return Table((COUNTS,), rows=["walk", "bus"], columns=["early", "on time", "late"])


@picture(of="marginal_x")
def ways():
    return Bars((COUNTS / 100,), labels=["walk", "bus"])


@picture(of="marginal_y")
def arrivals():
    return Bars((COUNTS / 100,), labels=["early", "on time", "late"])


@picture(of="conditional_y_given_x")
def arrivals_given_way():
    return Table((COUNTS / 100,), rows=["walk", "bus"], columns=["early", "on time", "late"])


@picture(of="joint_from_conditional")
def rebuilt_joint():
    conditional = np.array([[0.45, 0.45, 0.1], [0.2, 0.4, 0.4]])
    return Table(
        (conditional, np.array([0.4, 0.6])), rows=["walk", "bus"], columns=["early", "on time", "late"]
    )
