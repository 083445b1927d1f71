"""The data in matplotlib figures."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

DRAWN = ("bars", "lines", "points", "images")  # what `close` compares; the wording is left to each test


@dataclass(frozen=True, eq=False)
class Chart:
    """What was drawn on one axes."""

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


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def drawn_by(function: Callable[..., Any]) -> Callable[..., list[Chart]]:
    """A function that calls `function`, and returns the data on each of the axes that it drew.

    It makes no difference whether a figure is returned, shown, saved or closed.
    """

    def draw(*args: Any, **kwargs: Any) -> list[Chart]:
        from matplotlib.figure import Figure

        figures: list[Figure] = []
        construct = Figure.__init__

        def note(figure: Figure, *args: Any, **kwargs: Any) -> None:
            construct(figure, *args, **kwargs)
            figures.append(figure)

        close_figures()
        Figure.__init__ = note  # type: ignore[method-assign, assignment]
        try:
            function(*args, **kwargs)
            return [_chart(axes) for figure in figures for axes in figure.axes if _is_chart(axes)]
        finally:
            Figure.__init__ = construct  # type: ignore[method-assign]
            close_figures()

    return draw


def _is_chart(axes: Any) -> bool:
    return bool(axes.has_data() and axes.get_label() != "<colorbar>")


def _chart(axes: Any) -> Chart:
    from matplotlib.collections import PathCollection

    def drawn_in(transform: Any) -> list[Any]:
        return [line for line in axes.lines if line.get_transform() == transform and len(line.get_xydata())]

    plotted = drawn_in(axes.transData)
    dotted = [line for line in plotted if line.get_linestyle() == "None"]
    clouds = [
        np.asarray(cloud.get_offsets()) for cloud in axes.collections if isinstance(cloud, PathCollection)
    ]
    titles = filter(None, map(axes.get_title, ("left", "center", "right")))
    legend = axes.get_legend()
    return Chart(
        bars=_bar_lengths(axes),
        lines=[line.get_xydata() for line in plotted if line not in dotted],
        points=[
            *(cloud for cloud in clouds if len(cloud)),
            *(line.get_xydata() for line in dotted),
        ],
        images=[np.asarray(image.get_array()) for image in axes.images],
        hlines=[float(line.get_xydata()[0, 1]) for line in drawn_in(axes.get_yaxis_transform())],
        vlines=[float(line.get_xydata()[0, 0]) for line in drawn_in(axes.get_xaxis_transform())],
        title=" ".join(titles) or axes.figure.get_suptitle(),
        xlabel=axes.get_xlabel(),
        ylabel=axes.get_ylabel(),
        xticks=[label.get_text() for label in axes.get_xticklabels()],
        yticks=[label.get_text() for label in axes.get_yticklabels()],
        xscale=axes.get_xscale(),
        yscale=axes.get_yscale(),
        legend=[text.get_text() for text in legend.get_texts()] if legend else [],
    )


def _bar_lengths(axes: Any) -> np.ndarray:
    """By place along the axis, so that it makes no difference how many calls drew them."""
    from matplotlib.container import BarContainer

    placed = [
        (round(bar.get_center()[int(bars.orientation == "horizontal")], 9), length)
        for bars in axes.containers
        if isinstance(bars, BarContainer)
        for bar, length in zip(bars, np.asarray(bars.datavalues), strict=True)
    ]
    return np.array([length for _place, length in sorted(placed, key=lambda bar: bar[0])])
