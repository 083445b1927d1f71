"""Hints for a result that is off by a factor, naming it where a size or an argument fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log, pi, sqrt

import numpy as np

from grader.feedback.arrays import largest, whole
from grader.feedback.diagnosis import Diagnosis, NumberPair
from grader.feedback.hints.patterns import aligned, holds
from grader.feedback.observation import Hint, general
from grader.i18n import _

POWERS = {1.0: "{}", 2.0: "{}²", 0.5: "√{}", 3.0: "{}³", 4.0: "{}⁴"}
EXPONENTS = [sign * power for power in POWERS for sign in (1, -1)]
CONSTANTS = {"1": 1, "2": 2, "4": 4, "√2": sqrt(2), "π": pi, "2π": 2 * pi, "√(2π)": sqrt(2 * pi)}
QUANTITIES = 10  # that are searched, singly and in pairs


@dataclass(frozen=True, eq=False)
class Quantity:
    """A positive number that each example has: an argument, or the size of one."""

    symbol: str
    values: np.ndarray
    is_size: bool = False


def factor(diagnosis: Diagnosis) -> Hint | None:
    pairs = aligned(diagnosis)
    if len(diagnosis.examples) < 2 or not holds(pairs, _is_scaled):
        return None
    pairs = [pair for pair in pairs if _is_scaled(pair) and largest(pair.want) > 1e-6]
    ratios = np.array([_ratio(pair) for pair in pairs])
    if len(pairs) < 2 or ratios.min() < 0 < ratios.max():
        return None
    tolerances = [(pair.run.example.tolerance, largest(pair.want)) for pair in pairs]
    slack = 3 * max(1e-5, *(tolerance.rtol + tolerance.atol / size for tolerance, size in tolerances))
    is_constant = np.ptp(ratios) <= slack * abs(ratios[0])
    if is_constant and abs(ratios[0] - 1) < 10 * slack:
        return None
    if is_constant and (text := _familiar(float(ratios[0]), slack)):
        return general("factor", text)
    for terms, constant in _products(_quantities(diagnosis, pairs), abs(ratios), slack):
        if (len(pairs) > len(terms) + 1 and len(set(ratios.round(6))) > len(terms)) or len(terms) == 1:
            return general("factor", _named(terms, constant, bool(ratios[0] < 0)))
    if is_constant and not all(whole(pair.want) and pair.want.size == 1 for pair in pairs[:3]):
        return general("factor", _times(f"{ratios[0]:.4g}"))
    counts = np.maximum(ratios, 1 / ratios)
    is_count = slack < 1e-3 and ((counts < 200) & (abs(counts - counts.round()) < 1e-6 * counts)).all()
    telling = (counts > 1.5) & [not whole(pair.want * 4) for pair in pairs]
    if is_count and telling.sum() > 2:
        seen = _("Your result and the right one differ by a factor that is a whole number, such as a count.")
        return general("factor", seen, _sum_or_mean())
    return None


def _sum_or_mean() -> str:
    return _("Check whether a sum or a mean is asked for, and over how many terms.")


def _ratio(pair: NumberPair) -> float:
    at = abs(pair.want).argmax()
    return float(pair.got.flat[at] / pair.want.flat[at]) if pair.want.flat[at] else 1.0


def _is_scaled(pair: NumberPair) -> bool:
    return (ratio := _ratio(pair)) != 0 and pair.near(pair.got / ratio, pair.want)


def _times(amount: str, advice: str = "") -> str:
    seen = _("Your result is the right one multiplied by {factor}.").format(factor=amount)
    return f"{seen} " + (advice or _("Check the constant factors in your formula."))


def _familiar(ratio: float, slack: float) -> str:
    """The hint for a constant factor that has a usual cause."""
    sign = "−" if ratio < 0 else ""
    if any(abs(abs(ratio) * log(base) - 1) < slack for base in (2, 10)):
        return _times(f"{ratio:.4g}", _("That is what a logarithm to another base gives."))
    if abs(abs(log(abs(ratio))) - log(180 / pi)) < slack:
        return _times(f"{ratio:.4g}", _("That is the factor between degrees and radians."))
    for symbol, value in CONSTANTS.items():
        if abs(abs(ratio) / value - 1) < slack:
            return _times(sign + symbol)
        if abs(abs(ratio) * value - 1) < slack:
            return _times(sign + _fraction([], [symbol]))
    return ""


def _quantities(diagnosis: Diagnosis, pairs: Sequence[NumberPair]) -> list[Quantity]:
    """The numbers that a factor may be made of. If `len(X)` always equals `len(y)`, only one is kept."""
    found: list[Quantity] = []
    for key, own in sorted(pairs[0].arrays.items(), key=lambda item: (-item[1].ndim, -item[1].size)):
        arrays, name = [pair.arrays.get(key) for pair in pairs], diagnosis.name(key)
        known = [array for array in arrays if array is not None and array.ndim == own.ndim]
        if len(known) < len(pairs):
            continue
        if own.ndim == 0:
            found.append(Quantity(f"`{name}`", np.array(known)))
            continue
        shapes = np.array([array.shape for array in known], float).T
        found.append(Quantity(f"`len({name})`", shapes[0], is_size=True))
        if own.ndim == 2:
            found.append(Quantity(f"`{name}.shape[1]`", shapes[1], is_size=True))
            found.append(Quantity(f"`{name}.size`", shapes.prod(0), is_size=True))
    lengths = [quantity for quantity in found if quantity.symbol.startswith("`len(")]
    if longest := max(lengths, key=lambda quantity: float(quantity.values.sum()), default=None):
        found.append(Quantity(f"({longest.symbol} − 1)", longest.values - 1, is_size=True))
    distinct: dict[bytes, Quantity] = {}
    for quantity in found:
        if (quantity.values > 0).all() and (quantity.values != 1).any():
            distinct.setdefault(quantity.values.tobytes(), quantity)
    return list(distinct.values())[:QUANTITIES]


def _products(
    quantities: list[Quantity], ratios: np.ndarray, slack: float
) -> Iterator[tuple[list[tuple[Quantity, float]], tuple[str, float]]]:
    """Powers of one or two quantities that, with a familiar constant, make up `ratios`. Simplest first."""
    terms = [(quantity, exponent) for exponent in EXPONENTS for quantity in quantities]
    if not terms or slack > 0.01:
        return
    logs = np.multiply.outer(EXPONENTS, np.log([each.values for each in quantities])).reshape(len(terms), -1)
    varied = {quantity for quantity in quantities if np.ptp(quantity.values) > 0}
    rest = np.log(ratios) - logs
    fits = [([terms[i]], rest[i, 0]) for i in np.flatnonzero(np.ptp(rest, axis=1) < slack)]
    simple = np.flatnonzero([abs(exponent) <= 2 and q in varied for q, exponent in terms])
    both = rest[simple, None] - logs[simple]
    for i, j in np.argwhere(np.ptp(both, axis=2) < slack):
        one, other = terms[simple[i]], terms[simple[j]]
        if i < j and one[0].symbol != other[0].symbol:
            fits.append(([one, other], both[i, j, 0]))
    fits.sort(key=lambda fit: (len(fit[0]), sum(abs(exponent) for _quantity, exponent in fit[0])))
    for symbol, value in CONSTANTS.items():
        for chosen, left in fits:
            is_varied = chosen[0][0] in varied or (symbol == "1" and abs(chosen[0][1]) in (1, 2))
            if is_varied and abs(abs(left) - log(value)) < slack:
                yield chosen, (symbol, left)


def _named(terms: list[tuple[Quantity, float]], constant: tuple[str, float], is_negative: bool) -> str:
    parts = [constant] if constant[0] != "1" else []
    parts += [(POWERS[abs(exponent)].format(quantity.symbol), exponent) for quantity, exponent in terms]
    amount = _fraction([text for text, up in parts if up > 0], [text for text, up in parts if up < 0])
    check = _("Check where {name} enters the formula, and to what power.")
    advice = (_sum_or_mean() if q.is_size else check.format(name=q.symbol) for q, _exponent in terms)
    return _times("−" * is_negative + amount, " ".join(dict.fromkeys(advice)))


def _fraction(above: list[str], below: list[str]) -> str:
    top, bottom = " × ".join(above) or "1", " × ".join(below)
    return f"{top}/({bottom})" if len(below) > 1 or bottom == "2π" else f"{top}/{bottom}".rstrip("/")
