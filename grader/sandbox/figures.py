"""The data in matplotlib figures."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def drawn_by(function: Callable[..., Any]) -> Callable[..., list[dict[str, Any]]]:
    """A function that calls `function`, and returns the data on each of the axes that it drew.

    It makes no difference whether a figure is returned, shown, saved or closed.
    """

    def draw(*args: Any, **kwargs: Any) -> list[dict[str, Any]]:
        from matplotlib.figure import Figure

        figures: list[Figure] = []
        construct = Figure.__init__

        def note(figure: Figure, *args: Any, **kwargs: Any) -> None:
            construct(figure, *args, **kwargs)
            figures.append(figure)

        _close_all()
        Figure.__init__ = note  # type: ignore[method-assign, assignment]
        try:
            function(*args, **kwargs)
            return [_data(axes) for figure in figures for axes in figure.axes if _is_chart(axes)]
        finally:
            Figure.__init__ = construct  # type: ignore[method-assign]
            _close_all()

    return draw


def _close_all() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _is_chart(axes: Any) -> bool:
    return bool(axes.has_data() and axes.get_label() != "<colorbar>")


def _data(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer

    dotted = [line for line in axes.lines if line.get_linestyle() == "None"]
    clouds = [cloud.get_offsets() for cloud in axes.collections if isinstance(cloud, PathCollection)]
    legend = axes.get_legend()
    return {
        "title": " ".join(filter(None, map(axes.get_title, ("left", "center", "right")))),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xticks": [label.get_text() for label in axes.get_xticklabels()],
        "yticks": [label.get_text() for label in axes.get_yticklabels()],
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [line.get_xydata() for line in axes.lines if line not in dotted],
        "points": [*map(np.asarray, clouds), *(line.get_xydata() for line in dotted)],
        "bars": [np.asarray(bars.datavalues) for bars in axes.containers if isinstance(bars, BarContainer)],
        "images": [np.asarray(image.get_array()) for image in axes.images],
    }
