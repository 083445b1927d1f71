"""Each answer drawn for the lesson's three boxes."""

import numpy as np

from grader import Bars, Table, picture

PRIOR = np.array([0.6, 0.3, 0.1])
LIKELIHOOD = np.array([[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.2, 0.2, 0.6]])


@picture(of="likelihood_from_counts")
def colours_in_each_box():
    return Table(
        (np.array([[6, 3, 1], [4, 10, 6], [1, 1, 3]]),),
        rows=["box A", "box B", "box C"],
        columns=["gold", "teal", "purple"],
    )


@picture(of="evidence")
def colours_overall():
    return Bars((PRIOR, LIKELIHOOD), labels=["gold", "teal", "purple"])


@picture(of="posterior")
def boxes_after_purple():
    return Bars((PRIOR, LIKELIHOOD, 2), labels=["box A", "box B", "box C"])


@picture(of="posterior_after_draws")
def boxes_after_four_draws():
    return Bars((PRIOR, LIKELIHOOD, np.array([2, 1, 2, 0])), labels=["box A", "box B", "box C"])
