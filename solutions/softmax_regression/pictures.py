"""The answers drawn for a small sample of three classes."""

import numpy as np

from grader import Boundary, Table, picture

LABELS = np.repeat([0, 1, 2], [8, 6, 4])
ANGLES = 2.4 * np.arange(18)
POINTS = np.array([[-1.5, -0.5], [1.5, -0.5], [0.3, 1.9]])[LABELS] + np.column_stack(
    [np.cos(ANGLES), 0.8 * np.sin(1.3 * ANGLES)]
)
X = np.column_stack([np.ones(18), POINTS])


@picture(of="softmax")
def probabilities():
    return Table((np.array([[2.0, 1, 0], [0, 0, 0], [-1, 3, 1]]),))


@picture(of="fit_softmax")
def fitted_regions():
    return Boundary((X, LABELS, 3, 0.5, 20), POINTS, LABELS)


@picture(of="predict_class")
def predicted_labels():
    return Boundary((np.array([[0.0, 0, -1], [-1, 1, 0], [0, 0, 1.5]]), X), POINTS, LABELS)
