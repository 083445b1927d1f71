"""A small chart in SVG, styled by attributes so that it looks the same in a report and in a notebook.

The student's result is solid orange and the expected one dashed or hollow blue: they differ in print, and
for the colour-blind.
"""

from collections.abc import Sequence
from html import escape
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from grader.i18n import _

WIDTH, HEIGHT = 440, 270
LEFT, RIGHT, TOP, BOTTOM = 52, WIDTH - 12, 30, HEIGHT - 40
ORANGE, BLUE, GREY, RULE = "#c2500a", "#0b63a8", "#566173", "#e3e7ed"
YOURS = f'stroke="{ORANGE}" stroke-width="2"'
EXPECTED = f'stroke="{BLUE}" stroke-width="3" stroke-dasharray="6 4"'
Span = tuple[float, float]


def text(x: float, y: float, words: object, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {style}>{escape(str(words))}</text>'


def document(body: str, height: int = HEIGHT) -> str:
    label = escape(_("Your result and the expected one"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'role="img" aria-label="{label}" font-family="sans-serif" font-size="12" '
        f'fill="{GREY}" style="max-width:100%;background:#fff">{body}</svg>'
    )


def key(x: int, sample: str, words: str) -> str:
    """One item of the legend. `sample` is drawn round the origin."""
    return f'<g transform="translate({x} 13)">{sample}{text(18, 4, words, "start")}</g>'


def line_keys() -> str:
    yours = key(LEFT + 12, f'<path d="M-12 0h24" {YOURS}/>', _("yours"))
    return yours + key(LEFT + 100, f'<path d="M-12 0h24" {EXPECTED}/>', _("expected"))


def span(values: np.ndarray, also: np.ndarray | None = None) -> Span:
    """A range for `values`, widened for `also` only so far that `values` stay legible."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    width = high - low if high - low > 1e-9 * max(abs(high), 1e-100) else abs(high) or 1.0
    if also is not None:
        seen = also[np.isfinite(also)]
        low = max(float(seen.min(initial=low)), low - 1.5 * width)
        high = min(float(seen.max(initial=high)), high + 1.5 * width)
    margin = 0.05 * max(high - low, width)
    return low - margin, high + margin


def _ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** floor(log10((high - low) / 6))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if (high - low) / (unit * times) <= 6.5)
    return [step * i for i in range(ceil(low / step), floor(high / step) + 1)]


class Axes(NamedTuple):
    """Turns data into positions on the chart."""

    across: Span
    up: Span

    def x(self, values: np.ndarray | float) -> np.ndarray:
        return _scaled(values, self.across, LEFT, RIGHT)

    def y(self, values: np.ndarray | float) -> np.ndarray:
        return _scaled(values, self.up, BOTTOM, TOP)

    def frame(self, xlabel: str = "", ylabel: str = "", names: Sequence[str] | None = None) -> str:
        """Grid lines, numbers and labels. `names` stand at 0, 1, 2… in place of numbers along the bottom."""
        levels = _ticks(*self.up)
        heights = self.y(np.array(levels)).tolist()
        places = _ticks(*self.across) if names is None else range(len(names))
        rules = "".join(f"M{LEFT} {y:.0f}H{RIGHT}" for y in heights)
        body = f'<path d="{rules}" stroke="{RULE}"/>'
        body += f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="{GREY}"/>'
        for level, y in zip(levels, heights, strict=True):
            body += text(LEFT - 5, y + 4, f"{level:.6g}", "end")
        for i, x in enumerate(self.x(np.array(places)).tolist()):
            body += text(x, BOTTOM + 15, names[i] if names else f"{places[i]:.6g}")
        body += text((LEFT + RIGHT) / 2, HEIGHT - 6, xlabel)
        return body + text(-(TOP + BOTTOM) / 2, 12, ylabel, style='transform="rotate(-90)"')

    def line(self, xs: np.ndarray, ys: np.ndarray, style: str) -> str:
        """A line through the points, broken where one is not finite."""
        finite = np.isfinite(ys)
        moves = np.where(np.append(False, finite[:-1])[finite], "L", "M").tolist()
        steps = map("{}{:.1f} {:.1f}".format, moves, self.x(xs[finite]).tolist(), self.y(ys[finite]).tolist())
        return f'<path d="{"".join(steps)}" fill="none" stroke-linejoin="round" {style}/>'

    def marks(self, xs: np.ndarray, ys: np.ndarray, shape: str, style: str) -> str:
        """`shape`, a path relative to its centre, at each point."""
        steps = map(f"M{{:.0f}} {{:.0f}}{shape}".format, self.x(xs).tolist(), self.y(ys).tolist())
        return f'<path d="{"".join(steps)}" {style}/>'


def _scaled(values: np.ndarray | float, source: Span, start: int, end: int) -> np.ndarray:
    share = (np.asarray(values) - source[0]) / (source[1] - source[0])
    return np.asarray(start + (end - start) * np.minimum(np.maximum(share, -20), 20))


def clipped(body: str) -> str:
    """A nested viewport hides what leaves the axes, and needs no id that could clash on a page."""
    width, height = RIGHT - LEFT, BOTTOM - TOP
    box = f'x="{LEFT}" y="{TOP}" width="{width}" height="{height}" viewBox="{LEFT} {TOP} {width} {height}"'
    return f"<svg {box}>{body}</svg>"


def circle(radius: float) -> str:
    arc = f"a{radius} {radius} 0 1 0"
    return f"m-{radius} 0{arc} {2 * radius} 0{arc} -{2 * radius} 0"
