"""Hints for a result of the wrong shape."""

from functools import partial
from typing import Any

import numpy as np

from grader.feedback.arrays import whole
from grader.feedback.diagnosis import Diagnosis, ExampleRun, NumberPair
from grader.feedback.hints.patterns import Patterns, first_pattern, holds
from grader.feedback.observation import Hint, general
from grader.i18n import _


def with_axis_advice(hint: Hint, run: ExampleRun, got: np.ndarray | None, meant: np.ndarray | None) -> Hint:
    """`hint`, and a sentence more where the result also has an axis of length 1 too many or too few."""
    if got is None or meant is None or got.shape == meant.shape or run.fault != "shape":
        return hint
    advice = _("Also compare the shapes: an axis of length 1 counts, so (n, 1) is not (n,).")
    return Hint(f"{hint.text} {advice}", hint.cause)


def wrong_shape(diagnosis: Diagnosis) -> Hint | None:
    if not diagnosis.first or diagnosis.first.fault != "shape" or not (pairs := diagnosis.pairs):
        return None
    needed = min(2, sum(pair.run.fault == "shape" for pair in pairs))  # the shape itself is evidence
    return (
        first_pattern(pairs, _right_numbers(), needed)
        or first_pattern(pairs, _part_of_the_work())
        or _wrong_lengths(diagnosis, pairs)
    )


def _right_numbers() -> Patterns:
    text = _(
        "Your numbers are right, but they have an extra axis of length 1: a column (n, 1) or a row "
        "(1, n) is not a flat array (n,). Find the step that adds or keeps that axis."
    )
    yield "extra-axis", text, lambda g, w: (g.squeeze(), w.squeeze()) if g.ndim > w.ndim else None
    text = _("Your result is the transpose of the right one. Check which index runs down the rows.")
    yield "transposed", text, lambda g, w: (g.T, w)
    text = _(
        "Your numbers are right, but laid out in another shape. Check the shape that the exercise asks for."
    )
    yield "layout", text, lambda g, w: (g.ravel(), w.ravel())


def _part_of_the_work() -> Patterns:
    text = _("Your result holds the separate terms. They are right, but still have to be combined.")
    yield "unsummed", text, lambda g, w: (g.sum(), w.sum()) if w.size == 1 else None
    yield "unsummed", text, lambda g, w: (g.mean(), w.mean()) if w.size == 1 else None
    yield "unsummed", text, lambda g, w: (g.sum(0), w) if g.ndim else None
    yield "unsummed", text, lambda g, w: (g.sum(-1), w) if g.ndim else None
    text = _("You combined the right entries into fewer numbers. The exercise asks for each one separately.")
    yield "summed", text, lambda g, w: (g.sum(), w.sum()) if g.size == 1 else None
    yield "summed", text, lambda g, w: (g.mean(), w.mean()) if g.size == 1 else None
    yield "summed", text, lambda g, w: (g, w.sum(0)) if w.ndim else None
    yield "summed", text, lambda g, w: (g, w.sum(-1)) if w.ndim else None
    text = _(
        "The right values are on the diagonal of your result: every entry was paired with every other. "
        "That happens when a column (n, 1) meets a flat array (n,)."
    )
    yield (
        "broadcast",
        text,
        lambda g, w: (g.diagonal(), w) if g.shape == w.shape * 2 and w.ndim == 1 else None,
    )
    text = _(
        "You return only the first or the last part of the right result. "
        "Check that you keep every part, and return only after the loop has ended."
    )
    yield "one-part", text, lambda g, w: (g.squeeze(), w[0].squeeze())
    yield "one-part", text, lambda g, w: (g.squeeze(), w[-1].squeeze())
    short = _("Your result is the right one without its first or last entry. Where does that entry get lost?")
    long = _(
        "Your result holds the right one, and one more at an end. Check where your range starts and ends."
    )
    for ends in (np.s_[..., 1:], np.s_[..., :-1], np.s_[1:], np.s_[:-1]):
        yield "too-short", short, partial(_parts, ..., ends)
        yield "too-long", long, partial(_parts, ends, ...)
    text = _("The last item of your result is the right answer. The exercise asks for that item alone.")
    yield "history", text, lambda g, w: (g[-1], w)
    text = _("You return the scores. The exercise asks which of them is the largest.")
    yield "scores", text, lambda g, w: (g.argmax(-1), w) if g.ndim else None


def _parts(of_got: Any, of_wanted: Any, g: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return g[of_got], w[of_wanted]


def _swaps_axes(key: int | str, pair: NumberPair) -> bool:
    """Whether the result follows one axis of a table among the arguments, and should follow the other."""
    got, want, table = pair.got.shape, pair.want.shape, pair.arrays.get(key, np.empty(0))
    return table.ndim == 2 and table.shape in (got + want, want + got)


def _wrong_lengths(diagnosis: Diagnosis, pairs: list[NumberPair]) -> Hint | None:
    """Say what the result's lengths follow, when its numbers are wrong too."""
    got, want = pairs[0].got, pairs[0].want
    for key, table in pairs[0].arrays.items():
        if got.ndim == want.ndim == 1 and holds(pairs, partial(_swaps_axes, key)):
            if len(got) == len(table):
                text = _("You give one entry for each row of `{name}`, where each column should have one.")
            else:
                text = _("You give one entry for each column of `{name}`, where each row should have one.")
            advice = _("Check which axis you work along.")
            return general("axis", text.format(name=diagnosis.name(key)), advice)
    if want.ndim == 1 and holds(pairs, lambda pair: pair.got.shape == pair.want.shape * 2):
        text = _(
            "Your result is a square table, where a flat array is asked for. "
            "Look for a step where a column (n, 1) meets a flat array (n,), or for a sum that is missing."
        )
        return general("broadcast", text)
    if got.ndim < want.ndim and not whole(want) and holds(pairs, lambda pair: pair.got.size == 1):
        text = _(
            "You return a single number, where an array is asked for. "
            "Look for a step that runs over the whole array when it should run along one axis."
        )
        return general("collapsed", text)
    if holds(pairs, lambda pair: pair.got.shape == pair.want.shape[::-1]):
        return general("axis", _("Your result has its rows and columns swapped. Check which index is which."))
    return None
