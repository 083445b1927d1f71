"""Curves that show where an answer goes astray."""

import numpy as np

from grader import Curve, picture


@picture(of="gaussian_pdf")
def bell():
    x = np.linspace(-5, 7, 61)
    return Curve((x, 1.0, 1.5), x, xlabel="x", ylabel="p(x)")


@picture(of="marginal_density")
def marginal():
    x, y = np.linspace(-3, 3, 25), np.linspace(-6, 6, 49)
    joint = np.exp(-(x[:, None] ** 2 + (y - x[:, None] / 2) ** 2) / 2) / (2 * np.pi)
    return Curve((joint, y), x, xlabel="x", ylabel="p(x)")
