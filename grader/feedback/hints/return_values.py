"""Hints for what a function does with its arguments and its result, whatever its formula."""

from collections.abc import Iterable, Sized
from difflib import get_close_matches
from functools import partial
from math import prod
from typing import Any

import numpy as np

from grader.feedback.arrays import count, largest, near, reals, whole
from grader.feedback.diagnosis import LARGE, Diagnosis, ExampleRun, NumberPair
from grader.feedback.display import brief, plain
from grader.feedback.hints.patterns import holds
from grader.feedback.hints.similarity import Similarity, similarity
from grader.feedback.observation import Failure, Hint, general
from grader.i18n import _
from grader.values.close import kind_of
from grader.values.outcome import Handle

EXTREME = 30  # exp(−30) is lost beside 1


def misspelt(name: str, defined: Iterable[str]) -> Hint | None:
    """A hint for a missing `name`, if the student defined one much like it."""
    spellings = {_bare(other): other for other in sorted(defined) if other != name and len(other) < 100}
    for match in get_close_matches(_bare(name), spellings, n=1, cutoff=0.82):
        text = _("You defined `{found}`, but the exercise is looked up as `{name}`. Check the spelling.")
        return general("misspelt", text.format(found=plain(spellings[match]), name=name))
    return None


def _bare(name: str) -> str:
    return name.replace("_", "").casefold()


def changed_argument(diagnosis: Diagnosis) -> Hint | None:
    outcome, first = diagnosis.failure.outcome, diagnosis.first
    allowed = first.example.reference.changed if first else ()
    changed = [key for key in outcome.changed if key not in allowed] if outcome and not outcome.error else []
    if not changed or diagnosis.failure.compared:
        return None
    text = _(
        "Your function changes `{name}`, which belongs to its caller. `+=`, `/=`, sorting in place and "
        "assigning to an entry all change the original, even under another name. Make a new value instead."
    )
    return general("changed", text.format(name=plain(diagnosis.name(changed[0]), 40)))


def no_result(diagnosis: Diagnosis) -> Hint | None:
    first, failure = diagnosis.first, diagnosis.failure
    if first is None and _ends_a_chain(failure):
        text = _("This method returns `None`, and its result is needed. Does it end with a `return`?")
        return general("none", text)
    if not first or first.fault != "kind" or first.got.value is not None or first.example.call.args is None:
        return None
    if any(run.got.value is not None for run in diagnosis.thorough):
        text = _("Your function returns `None` here, but not for every input. Follow this input through it.")
        return general("none", text)
    if first.got.printed.strip():
        text = _(
            "Your function prints, but returns nothing. Printing only shows a value; `return` hands it back."
        )
        return general("printed", text)
    text = _(
        "Your function returns `None`. Does it reach a `return`, and does that get a value? "
        "`print`, `append` and `sort` all give `None`."
    )
    return general("none", text)


def _ends_a_chain(failure: Failure) -> bool:
    """As in `model.fit(X).predict(X)`, where `fit` gave None and so the test could not go on."""
    call, outcome = failure.call, failure.outcome
    if not (call and outcome and call.args is not None and "." in call.name):
        return False
    is_quiet = not (outcome.error or outcome.changed or outcome.printed)
    return outcome.value is None and is_quiet and not (failure.message or failure.compared)


def not_printed(diagnosis: Diagnosis) -> Hint | None:
    """For a function whose job is to print."""
    first = diagnosis.first
    if not first or first.got.error or not _only_prints(first):
        return None
    got, want = first.got.printed, first.example.reference.printed
    if not got and first.got.value is not None:
        text = _("Your function returns its result. The exercise asks you to `print` it.")
        return general("returned", text)
    if got != want and sorted(got.splitlines()) == sorted(want.splitlines()):
        return _out_of_order()
    return _spacing() if got != want and _letters(got) == _letters(want) else None


def _only_prints(run: ExampleRun) -> bool:
    return run.example.reference.value is None and bool(run.example.reference.printed)


def _spacing() -> Hint:
    return general("spacing", _("Your text differs from the right one only in capitals or spaces."))


def _out_of_order() -> Hint:
    return general("order", _("Your entries are right, but in another order. Check where each one belongs."))


def wrong_kind(diagnosis: Diagnosis) -> Hint | None:
    first = diagnosis.first
    if not first or not first.mismatch or _only_prints(first):
        return None
    value, right = first.got.value, first.example.tolerance
    if isinstance(value, Handle) and value.kind.endswith(("function", "method")):
        text = _("Your result is a function, not its value. Are the brackets of a call missing?")
        return general("uncalled", text)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ()
    if 1 <= len(parts) <= 4 and first.fault != "values" and any(not right.mismatch(part) for part in parts):
        text = _("The right answer is one part of what you return. Return that part alone.")
        return general("wrapped", text)
    if isinstance(value, str) and reals(right.expected) is not None:
        return general("text", _("Your result is text. Give the value itself, without formatting it."))
    got, want = first.mismatch.got, first.mismatch.expected
    if isinstance(got, str) and isinstance(want, str) and _letters(got) == _letters(want):
        return _spacing()
    if first.fault == "kind" and value is not None and not first.mismatch.path:
        text = _("Your result is {got}, which is not the kind of value that the exercise asks for.")
        return general("kind", text.format(got=plain(kind_of(value))))
    are_texts = _are_texts(value) and _are_texts(right.expected)  # numbers can be a reordering by chance
    return _out_of_order() if are_texts and sorted(value) == sorted(right.expected) else None


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def _are_texts(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def missing_error(diagnosis: Diagnosis) -> Hint | None:
    text = _("This input is not valid, and the exercise asks you to refuse it with an exception.")
    return general("no-error", text) if diagnosis.first and diagnosis.first.fault == "no error" else None


def overflow(diagnosis: Diagnosis) -> Hint | None:
    if not diagnosis.first or diagnosis.first.fault != "finiteness":
        return None
    arrays = diagnosis.first.example.arrays.values()
    is_extreme = prod(max(largest(a), 1) for a in arrays) >= EXTREME or any(a.size >= 200 for a in arrays)
    text = _(
        "Your code is right for moderate inputs, but gives nan or inf for this extreme one: a step "
        "overflows, or underflows to 0. Rearrange the formula so that no step makes a huge or tiny value."
    )
    is_right_elsewhere = is_extreme and not all(run.fault for run in diagnosis.sample)
    return general("overflow", text) if is_right_elsewhere else None


def fixed_result(diagnosis: Diagnosis) -> Hint | None:
    first = diagnosis.first
    if not first or not first.mismatch or first.fault not in ("values", "shape"):
        return None
    value, tolerance = first.got.value, first.example.tolerance

    def is_same(run: ExampleRun) -> bool:
        is_near = similarity(run.got, first.got, tolerance) >= Similarity.SAME
        return is_near and brief(run.got.value) == brief(value)

    if not all(map(is_same, diagnosis.sample[1:])):
        return None
    others, right = diagnosis.thorough[1:], first.example.reference
    should_vary = not all(similarity(run.example.reference, right, tolerance) for run in others)
    if len(others) < 2 or not should_vary or not all(map(is_same, others)):
        return None
    if isinstance(value, bool | np.bool_):
        text = _(
            "Your function gave {answer} for every input that we tried. When would it give the other answer?"
        ).format(answer=bool(value))
    elif isinstance(value, Sized) and not count(value):
        text = _("Your function gave an empty result for every input that we tried. What should fill it?")
    else:
        text = _(
            "Your function gave the same result for every input that we tried. "
            "Follow one input through it: why do the parameters make no difference?"
        )
    return general("fixed", text)


def handed_back(diagnosis: Diagnosis) -> Hint | None:
    """The result is an argument as it came, or a position in one."""
    for key, own in diagnosis.first.example.arrays.items() if diagnosis.first else ():
        if holds(diagnosis.pairs, partial(_is_argument, key)):
            text = _(
                "Your result is just `{name}`, as it came in. "
                "Check what you return, and that you keep your work."
            )
            return general("unchanged", text.format(name=diagnosis.name(key)))
        if own.ndim == 1 and holds(diagnosis.pairs, partial(_is_position, key)):
            text = _("You return a position in `{name}`. The exercise asks for the value at that position.")
            return general("position", text.format(name=diagnosis.name(key)))
    return None


def _is_argument(key: int | str, pair: NumberPair) -> bool:
    return key in pair.arrays and near(pair.got, pair.arrays[key])


def _is_position(key: int | str, pair: NumberPair) -> bool:
    if key not in pair.arrays or not pair.got.size == pair.want.size == 1 or not whole(pair.got):
        return False
    at, choices = round(pair.got.item()), pair.arrays[key].ravel()
    return 0 <= at < len(choices) and bool(choices[at] == pair.want.item())


def unrepeatable(diagnosis: Diagnosis) -> Hint | None:
    first = diagnosis.first
    if not first or not first.example.call.args or not diagnosis.pairs or first.example.size > LARGE:
        return None
    again, before = diagnosis.ask(first.example.call), reals(first.got.value)
    after = reals(again.value) if again else None
    if before is None or after is None or near(np.nan_to_num(after), np.nan_to_num(before)):
        return None
    if first.example.draws:
        text = _(
            "The same generator gave different results. Take all randomness from the one that you are given."
        )
    else:
        text = _(
            "The same call gave two different results. "
            "Look for random numbers, or a value kept between calls."
        )
    return general("unrepeatable", text)
