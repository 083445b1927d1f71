"""Which of the author's known mistakes, if any, the student's code behaves like."""

from dataclasses import dataclass, field
from itertools import combinations, product

import numpy as np

from grader.feedback.arrays import altered, count, is_huge, largest, reals, whole
from grader.feedback.hints.likeness import Likeness, likeness
from grader.feedback.hints.shapes import slip
from grader.feedback.inquiry import THOROUGH, Inquiry, Trial, profile
from grader.feedback.observation import Example, Hint
from grader.i18n import _
from grader.values.close import close
from grader.values.outcome import Outcome


@dataclass
class Suspect:
    """A known mistake, with its outcome and its likeness to the student's on each trial so far."""

    name: str
    seen: dict[Trial, tuple[Outcome, Likeness]] = field(default_factory=dict)

    @property
    def rank(self) -> tuple[Likeness, float]:
        levels = [level for _outcome, level in self.seen.values()]
        return min(levels), sum(levels) / len(levels)

    @property
    def is_vague(self) -> bool:
        """Nothing but errors, nan, None or a few labels has been compared."""
        return not any(_is_telling(outcome) for outcome, _level in self.seen.values())

    @property
    def is_proven(self) -> bool:
        """It agrees throughout and explains a fault, or else shares several unmistakable wrong results."""
        is_exact = self.rank[0] >= Likeness.SAME
        shared = 0
        for trial, (outcome, level) in self.seen.items():
            to_reference = _likeness(trial, trial.example.reference, outcome)
            shared += level >= Likeness.LOOSE > to_reference and _is_telling(outcome)
            if shared >= 2 or (is_exact and level > to_reference):
                return True
        return False


def known_mistake(inquiry: Inquiry) -> Hint | None:
    first = inquiry.first
    if first is None:
        return _by_one_call(inquiry)
    suspects = _narrow(inquiry, [Suspect(name) for name in inquiry.oracle.hints], first)
    suspects = [suspect for suspect in suspects if suspect.seen and suspect.rank[0] >= Likeness.LOOSE]
    for trial in inquiry.sample[1:] if suspects else ():
        suspects = _narrow(inquiry, suspects, trial)
    for position, example in enumerate(inquiry.examples):
        if not suspects or (len(suspects) == 1 and not suspects[0].is_vague):
            break
        is_doubtful = position < THOROUGH and any(suspect.is_vague for suspect in suspects)
        for trial in inquiry.trials([example] if is_doubtful or _parts(inquiry, suspects, example) else []):
            suspects = _narrow(inquiry, suspects, trial)
    for suspect in sorted(suspects, key=lambda suspect: suspect.rank, reverse=True):
        if suspect.is_proven and not (suspect.is_vague and _differs_when_eased(inquiry, first, suspect)):
            advice = slip(reals(first.got.value), reals(suspect.seen[first][0].value), first)
            return _hint(inquiry, suspect.name, advice)
    return None


def scaled_mistake(inquiry: Inquiry) -> Hint | None:
    """Two slips at once: a known mistake, and a sign, a 2 or a mean for a sum on top of it."""
    pairs = inquiry.pairs
    if len(pairs) < 3 or not pairs[0].trial.mismatch or pairs[0].trial.mismatch.path:
        return None
    for name in inquiry.oracle.hints:
        shared, wrong = set(product((1, -1, 2, -2, 0.5, -0.5), (0, 1, -1))), 0
        for pair in pairs:
            outcome = inquiry.oracle.mistake(name, pair.trial.call)
            theirs = reals(outcome.value) if outcome else None
            if theirs is None or theirs.shape != pair.got.shape or not shared:
                shared = set()
                break
            ratio, rows = (
                pair.got.flat[abs(theirs).argmax()] / theirs.flat[abs(theirs).argmax()],
                pair.trial.rows or 1,
            )
            shared = {(c, power) for c, power in shared if abs(ratio / (c * rows**power) - 1) < 1e-5}
            shared = shared if shared and pair.near(pair.got, ratio * theirs) else set()
            wrong += bool(shared and outcome and _is_telling(outcome) and not pair.near(theirs, pair.want))
        if shared and (1, 0) not in shared and wrong >= 3:
            return _hint(inquiry, name, _("Besides that, check your sign and your constant factors."))
    return None


def _hint(inquiry: Inquiry, name: str, advice: str = "") -> Hint:
    return Hint(" ".join(f"{_(inquiry.oracle.hints[name])} {advice}".split()), name)


def _likeness(trial: Trial, one: Outcome, other: Outcome) -> Likeness:
    return likeness(one, other, trial.close, profile(trial.example).draws)


def _narrow(inquiry: Inquiry, suspects: list[Suspect], trial: Trial) -> list[Suspect]:
    """The suspects that `trial` does not rule out."""
    for suspect in suspects:
        if trial not in suspect.seen and (outcome := inquiry.oracle.mistake(suspect.name, trial.call)):
            suspect.seen[trial] = outcome, _likeness(trial, trial.got, outcome)
    return [s for s in suspects if trial not in s.seen or s.seen[trial][1] > Likeness.DIFFERENT]


def _parts(inquiry: Inquiry, suspects: list[Suspect], example: Example) -> bool:
    """Whether two of the suspects do different things for `example`."""
    outcomes = filter(None, (inquiry.oracle.mistake(suspect.name, example.call) for suspect in suspects))
    trial = Trial(example, example.reference)
    return any(_likeness(trial, one, other) < Likeness.SAME for one, other in combinations(outcomes, 2))


def _is_telling(outcome: Outcome) -> bool:
    """Whether other code is unlikely to give this outcome by chance."""
    array = reals(outcome.value)
    if array is None:
        return count(outcome.value, 8) > 2
    finite = array[np.isfinite(array)]
    return not whole(finite * 4) or largest(finite) > 50 or (finite.size > 15 and np.ptp(finite) > 0)


def _differs_when_eased(inquiry: Inquiry, first: Trial, suspect: Suspect) -> bool:
    """Many faults give nan on every example. Small positive inputs tell more of them apart."""
    if first.fault != "finiteness":
        return False
    eased = {
        key: abs(a) / (largest(a) * a.size) for key, a in first.arrays.items() if a.ndim and not whole(a)
    }
    call = altered(first.call, eased)
    theirs = inquiry.oracle.mistake(suspect.name, call)
    got = inquiry.ask(call) if theirs else None
    return bool(got and theirs and _likeness(first, got, theirs) < Likeness.LOOSE)


def _by_one_call(inquiry: Inquiry) -> Hint | None:
    """With no example to go on, the failing call must single out one mistake."""
    call, got, oracle = inquiry.failure.call, inquiry.failure.outcome, inquiry.oracle
    if call is None or got is None or is_huge(got.value):
        return None
    tolerance, right = close(None), oracle.reference(call)
    outcomes = {name: oracle.mistake(name, call) for name in oracle.hints}
    levels = {name: likeness(got, outcome, tolerance) for name, outcome in outcomes.items() if outcome}
    best = max(levels.values(), default=Likeness.DIFFERENT)
    names = [name for name, level in levels.items() if level is best]
    needed = Likeness.SAME if _is_telling(got) else Likeness.IDENTICAL
    if len(names) != 1 or best < needed or (right and likeness(got, right, tolerance) >= best):
        return None
    return _hint(inquiry, names[0])
