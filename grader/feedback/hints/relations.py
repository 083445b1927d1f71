"""Hints for numbers that are a simple function of the right ones."""

from functools import partial
from itertools import chain

import numpy as np

from grader.feedback.arrays import largest, near, whole
from grader.feedback.diagnosis import Diagnosis, NumberPair
from grader.feedback.hints.patterns import Patterns, aligned, first_pattern, holds
from grader.feedback.hints.shapes import with_axis_advice
from grader.feedback.observation import Hint, general
from grader.i18n import _


def related_values(diagnosis: Diagnosis) -> Hint | None:
    if not (pairs := aligned(diagnosis)):
        return None
    if len(diagnosis.examples) < 2:  # as for a plain variable; 0, 1 and other small counts fit by chance
        is_telling = not whole(pairs[0].want) or largest(pairs[0].want) > 4
        return first_pattern(pairs, _evident(), needed=1) if is_telling else None
    patterns = chain(_evident(), _discrete(), _functions(), _orders())
    hint = first_pattern(pairs, patterns) or _offset(pairs) or _wrong_axis(pairs)
    return hint and with_axis_advice(hint, pairs[0].run, diagnosis.pairs[0].got, pairs[0].want)


def _evident() -> Patterns:
    """Relations that one value is enough to show."""
    text = _(
        "Your result has the right size but the opposite sign. "
        "Look for a lost minus, or a reversed difference."
    )
    yield "sign", text, lambda g, w: (g, -w)
    text = _(
        "Your result is 1 minus the right one: it belongs to the opposite case. "
        "Check which case is asked for."
    )
    yield "complement", text, lambda g, w: (g, 1 - w)
    text = _(
        "Your result is 100 times the right one. Did you give a percentage where a fraction is asked for?"
    )
    yield "percent", text, lambda g, w: (g / 100, w)
    text = _("Your result is 1 divided by the right one. Check what goes above the line and what goes below.")
    yield "reciprocal", text, lambda g, w: (1 / g, w)
    yield from _rounded(2, 3, 4, 5, 6)


def _rounded(*decimals: int) -> Patterns:
    def pattern(places: int, g: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        return (g, w.round(places)) if near(g, g.round(places), 1e-12, 0) else None

    text = _("Your result is the right one, rounded. Keep all the digits, and round only when you print.")
    return (("rounded", text, partial(pattern, places)) for places in decimals)


def _discrete() -> Patterns:
    text = _(
        "Your result is the right one with its fractions cut off. "
        "Look for `//`, `int`, or an array of integers that you store the results in."
    )
    yield "truncated", text, lambda g, w: (g, np.trunc(w)) if whole(g) else None
    yield "truncated", text, lambda g, w: (g, np.floor(w)) if whole(g) else None
    yield from _rounded(0, 1)
    text = _("You return the scores or probabilities. The exercise asks for the decision that they lead to.")
    yield "undecided", text, lambda g, w: None if whole(g) else ((g > 0.5) * 1.0, w)
    yield "undecided", text, lambda g, w: None if whole(g) else ((g > 0) * 1.0, w)
    text = _("Your decisions are right, but written as −1 and 1. Check which labels the exercise asks for.")
    yield "labels", text, lambda g, w: (g, 2 * w - 1) if whole(w) else None


def _functions() -> Patterns:
    text = _("Your result is the absolute value of the right one. The sign matters here.")
    yield "absolute", text, lambda g, w: (g, abs(w))
    text = _(
        "Your result is the square of the right one. "
        "Look for a missing square root, a factor used twice, or a missing ½ in an exponent."
    )
    yield "square", text, lambda g, w: (g, w * w)
    text = _(
        "Your result is the square root of the right one. "
        "Check whether the squared quantity is asked for, or whether an exponent is halved."
    )
    yield "root", text, lambda g, w: (g, np.sqrt(w))
    text = _("Your result is the logarithm of the right one. The exercise asks for the quantity itself.")
    yield "log", text, lambda g, w: (g, np.log(w))
    text = _("The right result is the logarithm of yours. Check where the formula takes a logarithm.")
    yield "exp", text, lambda g, w: (np.log(g), w)
    text = _("Your result is the score before it is squashed to between 0 and 1. The last step is missing.")
    yield "logit", text, lambda g, w: (1 / (1 + np.exp(-g)), w)
    text = _("Your entries are running totals of the right ones. Does a sum start afresh for each entry?")
    yield "cumulative", text, lambda g, w: (g, w.cumsum(-1))


def _orders() -> Patterns:
    text = _("Your result is the transpose of the right one. Check which index runs down the rows.")
    yield "transposed", text, lambda g, w: (g.T, w)
    text = _("Your entries are right, but in reverse order. Check which one should come first.")
    yield "reversed", text, lambda g, w: (g[..., ::-1], w)
    yield "reversed", text, lambda g, w: (g[::-1], w)
    text = _("Your entries are right, but in another order. Check where each one belongs.")
    yield "order", text, lambda g, w: (np.sort(g, axis=None), np.sort(w, axis=None))


def _offset(pairs: list[NumberPair]) -> Hint | None:
    own = pairs[0]
    gap = float(own.got.flat[0] - own.want.flat[0])
    if own.near(own.got, own.want) or not holds(pairs, lambda pair: pair.near(pair.got - gap, pair.want)):
        return None
    if abs(gap) == 1 and whole(own.want):
        return general("offset", _("Your result is off by one. Check where your counting starts and ends."))
    text = _("Your result differs from the right one by a constant, {gap}. A term is missing or extra.")
    return general("offset", text.format(gap=f"{gap:+.4g}"))


def _wrong_axis(pairs: list[NumberPair]) -> Hint | None:
    if len(pairs) < 3 or any(pair.want.ndim != 2 for pair in pairs):
        return None
    for axis, text in (
        (1, _("Each row of the right result sums to 1, and in yours each column does.")),
        (0, _("Each column of the right result sums to 1, and in yours each row does.")),
    ):
        if all(near(pair.want.sum(axis), 1) and near(pair.got.sum(1 - axis), 1) for pair in pairs):
            return general("axis", text, _("Check which axis you work along."))
    return None


def proportional(diagnosis: Diagnosis) -> Hint | None:
    """Entries that are right relative to each other, as a whole, row by row or column by column."""

    def fits(axis: int | None, pair: NumberPair) -> bool:
        if axis is not None and (pair.want.ndim != 2 or pair.want.shape[axis] < 2):
            return False
        got, want = (abs(side).sum(axis, keepdims=True) for side in (pair.got, pair.want))
        return pair.near(pair.got * want / got, pair.want)

    pairs = [p for p in aligned(diagnosis) if np.count_nonzero(abs(p.want) > 1e-3) > 1 and np.ptp(p.want) > 0]
    for axis, text in (
        (None, _("Your entries are in the right proportions, but all scaled by one wrong factor.")),
        (1, _("Each of your rows has the right proportions, at a wrong scale.")),
        (0, _("Each of your columns has the right proportions, at a wrong scale.")),
    ):
        if holds(pairs, partial(fits, axis)):
            return general("scaled", text, _("Check what you multiply or divide by."))
    return None


def nearly_right(diagnosis: Diagnosis) -> Hint | None:
    pairs = aligned(diagnosis)
    is_near = all(largest(p.got - p.want) < 1e-3 * largest(p.want) and not whole(p.want) for p in pairs)
    text = _(
        "Your result is very near the right one, but not near enough. Look for a rounded constant, "
        "a small number added for safety, or an approximation that stops too soon."
    )
    return general("imprecise", text) if is_near and holds(pairs, lambda _pair: True) else None
