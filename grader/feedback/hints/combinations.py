"""Answers that make several known mistakes at once, or one of them the other way round.

A mistake's effect is how its results differ from the right ones: by an added term, by a factor, or by a
factor in an exponent. Where the student's difference is made up of such effects, each mistake is named.
"""

from functools import lru_cache
from itertools import combinations

import numpy as np

from grader.feedback.arrays import near, reals, whole
from grader.feedback.diagnosis import Diagnosis, NumberPair
from grader.feedback.observation import Hint
from grader.i18n import _

MOST = 3  # mistakes in one answer
EXAMPLES = 3  # on which the student's result must be wrong, and as the mistakes predict
FACTORS = np.array([[1], [-1], [2], [-2], [0.5], [-0.5]])  # of a second slip


def several_mistakes(diagnosis: Diagnosis) -> Hint | None:
    names, table, _pairs = _results(diagnosis)
    if len(names) < 2:
        return None
    logs = np.log(table + 0j)  # a minus sign becomes an added πi
    scales = np.array([logs, table, np.log(logs)])  # on one of these, effects add up
    own, effects = scales[:, 0] - scales[:, 1], (scales[:, 2:] - scales[:, 1:2]).swapaxes(0, 1)
    at = np.nan_to_num(abs(own[0]), posinf=0).argmax()  # this entry alone rules out nearly every group
    for size in range(2, min(MOST, len(names)) + 1):
        groups = np.array([*combinations(range(len(names)), size)])
        is_left = _is_left(own[:, at] - effects[..., at][groups].sum(1), own[:, at])
        for index, scale in np.argwhere(~is_left):
            if _cancels(own[scale] - effects[groups[index], scale].sum(0), own[scale]):
                found = [names[each] for each in groups[index]]
                return Hint(" ".join(_(diagnosis.known.hints[name]) for name in found), "+".join(found))
    return None


def _is_left(rest: np.ndarray, effect: np.ndarray) -> np.ndarray:
    """The entries where the mistakes leave some of the student's `effect` unexplained."""
    left = abs(rest.real) + abs(np.sin(rest.imag / 2))
    return np.asarray(np.isfinite(rest) & (left > 1e-5 * (abs(effect) + 1e-3)))


def _cancels(rest: np.ndarray, effect: np.ndarray) -> bool:
    usable = np.isfinite(rest)  # an entry that is 0 has no logarithm, and tells nothing
    is_telling = usable.mean() > 0.6 and np.count_nonzero(abs(effect[usable]) > 1e-3) >= EXAMPLES
    return bool(is_telling and not _is_left(rest, effect).any())


def varied_mistake(diagnosis: Diagnosis) -> Hint | None:
    """One known mistake, mirrored, or with a slip of sign or of a plain factor on top."""
    names, table, pairs = _results(diagnosis)
    if not names:
        return None
    lengths = [max((len(a) for a in pair.arrays.values() if a.ndim), default=0) or 1.0 for pair in pairs]
    rows = np.repeat(lengths, [pair.want.size for pair in pairs])  # as a rule, the number of data points
    factors = np.vstack([FACTORS * np.ones(len(rows)), FACTORS * rows, FACTORS / rows])
    factors = factors[(factors != 1).any(1)]
    got, want, *results = table
    for name, theirs in zip(names, results, strict=True):
        if _is_among(got, theirs * factors):
            text = _("{hint} Besides that, check your sign and your constant factors.")
        elif near(got, 1 - theirs):
            text = _("{hint} Besides that, your result belongs to the opposite case.")
        elif near(got, 2 * want - theirs) or near(got, np.where(theirs == 0, 0, want * want / theirs)):
            text = _("Your mistake is the mirror image of a common one, for which the hint is: {hint}")
        else:
            continue
        return Hint(text.format(hint=_(diagnosis.known.hints[name])), name)
    return None


def _is_among(got: np.ndarray, rows: np.ndarray) -> bool:
    return bool((abs(got - rows) - 1e-5 * abs(rows) <= 1e-9).all(1).any())


@lru_cache(maxsize=1)  # both diagnoses ask for it
def _results(diagnosis: Diagnosis) -> tuple[list[str], np.ndarray, list[NumberPair]]:
    """The mistakes that can be compared, a table of numbers, and the pairs that these come from.

    Each row has all the pairs' numbers end to end: the student's, the right ones, then each mistake's.
    """
    pairs = [pair for pair in diagnosis.pairs if pair.got.shape == pair.want.shape]
    wrong = [pair for pair in pairs if pair.run.mismatch]
    is_in_parts = any(pair.run.mismatch and pair.run.mismatch.path for pair in wrong)
    if not diagnosis.known.hints or is_in_parts or sum(not whole(pair.got * 4) for pair in wrong) < EXAMPLES:
        return [], np.empty(0), []
    got = np.concatenate([pair.got for pair in pairs], axis=None)
    want = np.concatenate([pair.want for pair in pairs], axis=None)
    results = {}
    for name in diagnosis.known.hints:
        parts = []
        for pair in pairs:
            outcome = diagnosis.known.mistake(name, pair.run.example.call)
            part = reals(outcome.value) if outcome else None
            if part is None or part.shape != pair.want.shape:
                break
            parts.append(part)
        else:
            finite = np.isfinite(theirs := np.concatenate(parts, axis=None))
            if not near(theirs[finite], want[finite], 1e-3):  # a mere overflow would fit any combination
                results[name] = theirs
    return list(results), np.array([got, want, *results.values()]), pairs
