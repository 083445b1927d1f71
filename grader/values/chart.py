"""What was drawn on one matplotlib axes, as data."""

from dataclasses import dataclass

import numpy as np

DRAWN = ("bars", "lines", "points", "images")  # what `close` compares; the wording is left to each test


@dataclass(frozen=True, eq=False)
class Chart:
    bars: np.ndarray  # their lengths, in the order in which they stand
    lines: list[np.ndarray]  # each (n, 2)
    points: list[np.ndarray]
    images: list[np.ndarray]
    hlines: list[float]
    vlines: list[float]
    title: str
    xlabel: str
    ylabel: str
    xticks: list[str]
    yticks: list[str]
    xscale: str
    yscale: str
    legend: list[str]
