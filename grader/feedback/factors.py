"""Hints for a result that is off by a factor or an offset, naming it where a size or an argument fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from grader.feedback.arrays import near, whole
from grader.feedback.inquiry import Inquiry, Pair, general
from grader.feedback.observation import Hint
from grader.feedback.patterns import holds
from grader.i18n import _

POWERS = {1.0: "{}", 2.0: "{}²", 0.5: "√{}", 3.0: "{}³", 4.0: "{}⁴"}
EXPONENTS = np.array([sign * power for power in POWERS for sign in (1, -1)])
CONSTANTS = {
    "1": 1.0,
    "2": 2.0,
    "4": 4.0,
    "√2": 2**0.5,
    "π": np.pi,
    "2π": 2 * np.pi,
    "√(2π)": (2 * np.pi) ** 0.5,
}
QUANTITIES = 10  # that are searched, singly and in pairs


@dataclass(frozen=True, eq=False)
class Quantity:
    """A positive number that each example has: an argument, or the size of one."""

    symbol: str
    values: np.ndarray
    meaning: str = ""  # of a size


def factor(inquiry: Inquiry, pairs: list[Pair]) -> Hint | None:
    if not holds(pairs, _is_scaled):
        return None
    pairs = [pair for pair in pairs if _is_scaled(pair) and abs(pair.want).max() > 1e-6]
    ratios = np.array([_ratio(pair) for pair in pairs])
    if len(pairs) < 2 or not (np.sign(ratios) == np.sign(ratios[0])).all():
        return None
    slack = 3 * max(1e-5, *(p.trial.close.rtol + p.trial.close.atol / abs(p.want).max() for p in pairs))
    is_constant = np.ptp(ratios) <= slack * abs(ratios[0])
    if is_constant and abs(ratios[0] - 1) < 10 * slack:
        return None
    if is_constant and (text := _familiar(float(ratios[0]), slack)):
        return general("factor", text)
    for terms, constant in _products(_quantities(inquiry, pairs), abs(ratios), slack):
        if (len(pairs) > len(terms) + 1 and len(set(ratios.round(6))) > len(terms)) or len(terms) == 1:
            return general("factor", _named(terms, constant, bool(ratios[0] < 0)))
    if is_constant and not all(whole(pair.want) and pair.want.size == 1 for pair in pairs[:3]):
        return general("factor", _times(f"{ratios[0]:.4g}"))
    counts = np.maximum(ratios, 1 / ratios)
    is_count = slack < 1e-3 and ((counts < 200) & (abs(counts - counts.round()) < 1e-6 * counts)).all()
    if (
        is_count
        and sum(count > 1.5 and not whole(pair.want * 4) for count, pair in zip(counts, pairs, strict=True))
        > 2
    ):
        seen = _("Your result and the right one differ by a factor that is a whole number, such as a count.")
        return general("factor", f"{seen} {_sum_or_mean()}")
    return None


def _sum_or_mean() -> str:
    return _("Check whether a sum or a mean is asked for, and over how many terms.")


def proportional(pairs: list[Pair]) -> Hint | None:
    """Each result has the right proportions, at a scale that nothing else explains."""
    pairs = [pair for pair in pairs if np.count_nonzero(abs(pair.want) > 1e-3) > 1 and np.ptp(pair.want) > 0]
    if not holds(pairs, _is_scaled):
        return None
    seen = _("Your entries are in the right proportions, but all scaled by one wrong factor.")
    if all(pair.near(pair.got.sum(), 1) for pair in pairs):
        return general("normalised", f"{seen} " + _("Yours sum to 1, and the right ones need not."))
    return general("scaled", f"{seen} " + _("Check what you multiply or divide the whole result by."))


def _ratio(pair: Pair) -> float:
    at = abs(pair.want).argmax()
    return float(pair.got.flat[at] / pair.want.flat[at]) if pair.want.flat[at] else 1.0


def _is_scaled(pair: Pair) -> bool:
    return _ratio(pair) != 0 and pair.near(pair.got / _ratio(pair), pair.want)


def _times(amount: str, advice: str = "") -> str:
    seen = _("Your result is the right one multiplied by {factor}.").format(factor=amount)
    return f"{seen} " + (advice or _("Check the constant factors in your formula."))


def _familiar(ratio: float, slack: float) -> str:
    """The hint for a constant factor that has a usual cause."""
    sign = "−" if ratio < 0 else ""
    if any(abs(abs(ratio) * np.log(base) - 1) < slack for base in (2, 10)):
        return _times(f"{ratio:.4g}", _("That is what a logarithm to another base gives."))
    if abs(abs(np.log(abs(ratio))) - np.log(180 / np.pi)) < slack:
        return _times(f"{ratio:.4g}", _("That is the factor between degrees and radians."))
    for symbol, value in CONSTANTS.items():
        if abs(abs(ratio) / value - 1) < slack:
            return _times(sign + symbol)
        if abs(abs(ratio) * value - 1) < slack:
            return _times(sign + _fraction([], [symbol]))
    return ""


def _quantities(inquiry: Inquiry, pairs: Sequence[Pair]) -> list[Quantity]:
    found: list[Quantity] = []
    for key, own in pairs[0].trial.arrays.items():
        arrays, name = [pair.trial.arrays.get(key) for pair in pairs], inquiry.name(key)
        known = [array for array in arrays if array is not None and array.ndim == own.ndim]
        if len(known) < len(pairs):
            continue
        if own.ndim == 0:
            found.append(Quantity(f"`{name}`", np.array(known)))
            continue
        if own.ndim == 2:
            rows, columns = np.array([array.shape for array in known], float).T
            found.append(Quantity("n", rows, _("n is the number of rows of `{name}`.").format(name=name)))
            found.append(
                Quantity("d", columns, _("d is the number of columns of `{name}`.").format(name=name))
            )
        sizes = np.array([array.size for array in known], float)
        found.append(Quantity("N", sizes, _("N is the number of entries in `{name}`.").format(name=name)))
    found.sort(
        key=lambda quantity: quantity.symbol == "N"
    )  # where a length is also a number of rows, say rows
    longest = max((q for q in found if q.meaning and q.symbol != "N"), key=_total, default=None)
    longest = longest or max((q for q in found if q.meaning), key=_total, default=None)
    if longest:
        found.append(Quantity(f"({longest.symbol} − 1)", longest.values - 1, longest.meaning))
    distinct = {
        q.values.tobytes(): q for q in reversed(found) if (q.values > 0).all() and (q.values != 1).any()
    }
    return [quantity for quantity in found if quantity in distinct.values()][:QUANTITIES]


def _total(quantity: Quantity) -> float:
    return float(quantity.values.sum())


def _products(
    quantities: list[Quantity], ratios: np.ndarray, slack: float
) -> Iterator[tuple[list[tuple[Quantity, float]], tuple[str, float]]]:
    """Powers of one or two quantities that, with a familiar constant, make up `ratios`. Simplest first."""
    terms = [(quantity, float(exponent)) for exponent in EXPONENTS for quantity in quantities]
    logs = np.array([exponent * np.log(quantity.values) for quantity, exponent in terms])
    if not terms or slack > 0.01:
        return
    rest = np.log(ratios) - logs
    fits = [([terms[i]], rest[i, 0]) for i in np.flatnonzero(np.ptp(rest, axis=1) < slack)]
    simple = np.flatnonzero([abs(exponent) in (1, 2) and np.ptp(q.values) > 0 for q, exponent in terms])
    both = rest[simple, None] - logs[simple]
    for i, j in np.argwhere(np.ptp(both, axis=2) < slack):
        one, other = terms[simple[i]], terms[simple[j]]
        if i < j and one[0].symbol != other[0].symbol:
            fits.append(([one, other], both[i, j, 0]))
    for symbol, value in CONSTANTS.items():
        for chosen, left in fits:
            is_varied = np.ptp(chosen[0][0].values) > 0 or (symbol == "1" and abs(chosen[0][1]) in (1, 2))
            if is_varied and abs(abs(left) - np.log(value)) < slack:
                yield chosen, (symbol, left)


def _named(terms: list[tuple[Quantity, float]], constant: tuple[str, float], is_negative: bool) -> str:
    parts = [constant] if constant[0] != "1" else []
    parts += [(POWERS[abs(exponent)].format(quantity.symbol), exponent) for quantity, exponent in terms]
    amount = _fraction([text for text, up in parts if up > 0], [text for text, up in parts if up < 0])
    advice = dict.fromkeys(quantity.meaning for quantity, _exponent in terms if quantity.meaning)
    if advice:
        advice[_sum_or_mean()] = None
    for quantity in (quantity for quantity, _exponent in terms if not quantity.meaning):
        advice[
            _("Check where {name} enters the formula, and to what power.").format(name=quantity.symbol)
        ] = None
    return _times("−" * is_negative + amount, " ".join(advice))


def _fraction(above: list[str], below: list[str]) -> str:
    top, bottom = " × ".join(above) or "1", " × ".join(below)
    return f"{top}/({bottom})" if len(below) > 1 or bottom == "2π" else f"{top}/{bottom}".rstrip("/")


def offset(inquiry: Inquiry, pairs: list[Pair]) -> Hint | None:
    def gap(pair: Pair) -> float:
        return float(pair.got.flat[0] - pair.want.flat[0])

    if abs(gap(pairs[0])) < 10 * pairs[0].trial.close.atol:
        return None
    if holds(pairs, lambda p: bool(p.trial.mismatch) and p.near(p.got - gap(pairs[0]), p.want)):
        if abs(gap(pairs[0])) == 1 and whole(pairs[0].want):
            return general(
                "offset", _("Your result is off by one. Check where your counting starts and ends.")
            )
        text = _("Your result differs from the right one by a constant, {gap}. A term is missing or extra.")
        return general("offset", text.format(gap=f"{gap(pairs[0]):+.4g}")) if _steady(pairs) else None
    if len(pairs) < 3 or not all(pair.near(pair.got - gap(pair), pair.want) for pair in pairs):
        return None
    gaps = np.array([gap(pair) for pair in pairs])
    quantities = _quantities(inquiry, pairs)
    sizes = [quantity for quantity in quantities if quantity.meaning]
    for size, argument in product(sizes, [None, *(q for q in quantities if not q.meaning)]):
        logs = [] if argument is None else [np.log(argument.values), size.values * np.log(argument.values)]
        terms = np.column_stack([np.ones(len(gaps)), size.values, *logs])
        weights, _residual, rank, _singular = np.linalg.lstsq(terms, gaps, rcond=None)
        if len(set(gaps.round(6))) > rank + 1 and near(terms @ weights, gaps, 1e-6, 1e-7):
            text = _(
                "The gap between your result and the right one depends only on {causes}, not on the data. "
                "Check the constant term, and how many times it is counted."
            )
            causes = ", ".join(quantity.symbol for quantity in (size, argument) if quantity)
            return general("offset", f"{text.format(causes=causes)} {size.meaning}")
    if (
        sum(pair.want.size > 2 and np.ptp(pair.want) > 1e-6 and bool(pair.trial.mismatch) for pair in pairs)
        > 1
    ):
        return general(
            "offset", _("All your entries are off by one and the same amount. A term is missing or extra.")
        )
    return None


def _steady(pairs: list[Pair]) -> bool:
    """A gap no larger than the comparison's slack fits any answer that is nearly right."""
    return not pairs[0].near(pairs[0].got, pairs[0].want)
