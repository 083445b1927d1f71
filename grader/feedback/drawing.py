"""The author's picture, with the student's result over the expected one."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from grader.feedback import svg
from grader.feedback.arrays import reals
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.display import number
from grader.feedback.observation import Call
from grader.feedback.pictures import Bars, Boundary, Curve, Picture, Table
from grader.feedback.svg import BLUE, BOTTOM, EXPECTED, GREY, LEFT, ORANGE, RIGHT, TOP, YOURS, Axes
from grader.i18n import _

POINTS = 200  # on a curve, or in a cloud
BARS = 16
ROWS, COLUMNS = 8, 6
CLASSES = (  # a shape and a look for each
    (svg.circle(3), f'fill="{GREY}"'),
    ("m0 -4l4 7h-8z", f'fill="#fff" stroke="{GREY}"'),
    ("m-3 -3l6 6m0 -6l-6 6", f'stroke="{GREY}" stroke-width="1.5"'),
    ("m-3 -3h6v6h-6z", f'fill="#fff" stroke="{GREY}"'),
    ("m0 -4l4 4l-4 4l-4 -4z", f'fill="{GREY}"'),
)


@lru_cache(maxsize=128)
def picture_call(name: str, picture: Picture) -> Call:
    """The call whose result is drawn. It is always the same object, so that its outcome can be cached."""
    return Call(name, tuple(picture.call))


def illustrate(diagnosis: Diagnosis) -> str:
    """The exercise's picture, or "" where it has none or it would not show what is wrong."""
    known, failed = diagnosis.known, diagnosis.failure.outcome
    if known.picture is None or (failed and failed.error):
        return ""
    call = picture_call(known.name, known.picture)
    right = known.reference(call)
    got = diagnosis.ask(call) if right else None
    return draw(known.picture, got.value, right.value) if got and right else ""


def draw(picture: Picture, value: object, right: object) -> str:
    got, want = reals(value), reals(right)
    if got is None or want is None or got.squeeze().shape != want.squeeze().shape:
        return ""
    got = got.reshape(want.shape)
    if not np.isfinite(got).any() or not _differs(got, want).any():
        return ""
    match picture:
        case Curve():
            return _curve(picture, got, want)
        case Boundary():
            return _boundary(picture, got, want)
        case Bars():
            return _bars(picture, got.ravel()[:BARS], want.ravel()[:BARS])
        case Table():
            return _table(picture, np.atleast_2d(got), np.atleast_2d(want)) if want.ndim <= 2 else ""


def _differs(got: np.ndarray, want: np.ndarray) -> np.ndarray:
    """The entries that differ by enough to be seen."""
    return np.asarray(~(np.abs(got - want) <= 1e-3 * np.abs(want) + 1e-9))


def _thinned(*arrays: object) -> list[np.ndarray]:
    flat = [np.asarray(array, float).ravel() for array in arrays]
    return [array[:: len(array) // POINTS + 1] for array in flat]


def _names(names: Sequence[str] | None, count: int) -> list[str]:
    return [str(i) for i in range(count)] if names is None else [_(str(name)) for name in names[:count]]


def _curve(picture: Curve, got: np.ndarray, want: np.ndarray) -> str:
    if picture.basis is not None:
        basis = np.asarray(picture.basis, float)
        if basis.shape[1:] != want.shape:
            return ""
        got, want = basis @ got, basis @ want
    if np.size(picture.x) != want.size:
        return ""
    x, got, want = _thinned(picture.x, got, want)
    xs, ys = _thinned(*(picture.points or ((), ())))
    axes, order = Axes(svg.span(np.append(x, xs)), svg.span(np.append(want, ys), got)), x.argsort()
    body = axes.marks(xs, ys, svg.circle(2.3), 'fill="#98a2b1"')
    body += axes.line(x[order], want[order], EXPECTED) + axes.line(x[order], got[order], YOURS)
    is_outside = not ((got >= axes.up[0]) & (got <= axes.up[1])).all()
    note = svg.text(RIGHT, 17, _("yours leaves the chart"), "end", f'fill="{ORANGE}"') * is_outside
    frame = axes.frame(_(picture.xlabel), _(picture.ylabel))
    return svg.document(frame + svg.clipped(body) + svg.line_keys() + note)


def _boundary(picture: Boundary, got: np.ndarray, want: np.ndarray) -> str:
    points, labels = np.asarray(picture.points, float), np.asarray(picture.labels).ravel()
    if points.shape != (len(labels), 2) or not np.isfinite(got).all():
        return ""
    x, y = points.T
    axes = Axes(svg.span(x), svg.span(y))
    body = "".join(
        axes.marks(x[labels == label], y[labels == label], *CLASSES[index % len(CLASSES)])
        for index, label in enumerate(np.unique(labels))
    )
    if want.shape == labels.shape:
        disputed, keys = got != want, ""
    elif want.ndim in (1, 2) and len(want) == 3:
        got, want = (np.column_stack([np.zeros(3), w]) if w.ndim == 1 else w for w in (got, want))
        if np.vdot(got, want) > 0.9999 * np.linalg.norm(got) * np.linalg.norm(want):
            return ""  # weights that differ only in scale draw the same lines
        features = np.column_stack([np.ones(len(x)), points])
        disputed, keys = (features @ got).argmax(1) != (features @ want).argmax(1), svg.line_keys()
        for weights, style in ((want, EXPECTED), (got, YOURS)):
            body += "".join(axes.line(xs, ys, style) for xs, ys in _borders(weights, axes))
    else:
        return ""
    if disputed.any():
        ring = f'fill="none" stroke="{ORANGE}" stroke-width="1.4"'
        body += axes.marks(x[disputed], y[disputed], svg.circle(7), ring)
        keys += svg.key(LEFT + (200 if keys else 12), f'<circle r="7" {ring}/>', _("classified differently"))
    return svg.document(axes.frame("x₁", "x₂") + svg.clipped(body) + keys)


def _borders(weights: np.ndarray, axes: Axes) -> Iterator[np.ndarray]:
    """For each two classes, the ends of the stretch where their scores are equal and the highest."""
    scores = weights.T[: len(CLASSES) * 2]
    (left, right), (bottom, top) = axes.across, axes.up
    box = np.array([[-left, 1, 0], [right, -1, 0], [-bottom, 0, 1], [top, 0, -1]])
    for i, j in combinations(range(len(scores)), 2):
        level, a, b = scores[i] - scores[j]
        start = np.array([a * a + b * b, -level * a, -level * b]) / (a * a + b * b)
        along = np.array([0, -b, a])
        limits = np.vstack([box, scores[i] - np.delete(scores, [i, j], axis=0)])  # each must stay positive
        room, rate = limits @ start, limits @ along
        first = (-room[rate > 0] / rate[rate > 0]).max(initial=-np.inf)
        last = (-room[rate < 0] / rate[rate < 0]).min(initial=np.inf)
        ends = np.column_stack([start + first * along, start + last * along])[1:]
        if first < last and np.isfinite(ends).all() and (room[rate == 0] >= 0).all():
            yield ends


def _bars(picture: Bars, got: np.ndarray, want: np.ndarray) -> str:
    axes = Axes((-0.6, len(want) - 0.4), svg.span(np.append(want, 0), got))
    width, floor = min(34.0, 0.38 * (RIGHT - LEFT) / (len(want) + 0.2)), float(axes.y(0))
    looks = f'fill="{ORANGE}"', f'fill="#dcebf7" stroke="{BLUE}" stroke-width="1.5" stroke-dasharray="4 2"'
    bars = figures = ""
    for values, shift, look in ((got, -width - 1, looks[0]), (want, 1, looks[1])):
        lefts, tops = axes.x(np.arange(len(values))) + shift, axes.y(np.nan_to_num(values))
        for x, y, value in zip(lefts.tolist(), tops.tolist(), values.tolist(), strict=True):
            bars += f'<path d="M{x:.1f} {floor:.1f}V{y:.1f}h{width:.1f}V{floor:.1f}z" {look}/>'
            above = min(max(min(y, floor), TOP + 2), BOTTOM) - 4
            figures += svg.text(x + width / 2, above, f"{value:.3g}", style='font-size="10"') * (width > 28)
    keys = svg.key(LEFT + 2, f'<path d="M-2 -6h14v12h-14z" {looks[0]}/>', _("yours"))
    keys += svg.key(LEFT + 90, f'<path d="M-2 -6h14v12h-14z" {looks[1]}/>', _("expected"))
    frame = axes.frame(names=_names(picture.labels, len(want)))
    return svg.document(frame + svg.clipped(bars) + figures + keys)


def _table(picture: Table, got: np.ndarray, want: np.ndarray) -> str:
    """Each cell has the student's entry and, where that is wrong, the expected one under it."""
    got, want = got[:ROWS, :COLUMNS], want[:ROWS, :COLUMNS]
    left, top, height = 96, 48, 40
    width = min(96, (RIGHT - left) // want.shape[1])
    mine, theirs = f'fill="{ORANGE}" font-weight="bold"', f'fill="{BLUE}" font-style="italic"'
    body = svg.text(left, 17, _("yours"), "start", mine)
    body += svg.text(left + 70, 17, _("expected"), "start", theirs)
    for j, name in enumerate(_names(picture.columns, want.shape[1])):
        body += svg.text(left + (j + 0.5) * width, top - 7, name)
    for i, name in enumerate(_names(picture.rows, len(want))):
        body += svg.text(left - 8, top + (i + 0.6) * height, name, "end")
    for (i, j), is_wrong in np.ndenumerate(_differs(got, want)):
        x, y, fill = left + j * width, top + i * height, "#fdf0e6" if is_wrong else "#fff"
        body += f'<path d="M{x} {y}h{width}v{height}h-{width}z" fill="{fill}" stroke="#c5ccd6"/>'
        if is_wrong:
            body += svg.text(x + width / 2, y + 17, number(got.item(i, j), 3), style=mine)
            body += svg.text(x + width / 2, y + 33, number(want.item(i, j), 3), style=theirs)
        else:
            body += svg.text(x + width / 2, y + 24, number(got.item(i, j), 3))
    return svg.document(body, top + len(want) * height + 4)
