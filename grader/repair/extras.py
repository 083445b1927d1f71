"""Inputs beyond the tests', to catch a repair that passes a few fixed cases by luck.

They are made by mixing the tests' own arguments and changing them a little. One is kept only if several right
answers agree on it, since nothing else says whether it is a valid input.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from grader.feedback.observation import Call, Example
from grader.repair.listing import Program
from grader.repair.screen import Screen
from grader.values.outcome import Outcome

INPUTS = 40
WITNESSES = 3  # right answers that must agree
TOLERATED = 0.1  # the share that a repair may fail, since the answer may have a rare fault that no test finds


def extra_examples(screen: Screen, right_answers: Sequence[Program]) -> list[Example]:
    first, *others = map(screen.load, right_answers[:WITNESSES])
    found = []
    for call in _calls([example.call for example in screen.examples if not example.reference.error]):
        ending = first(Example(call, Outcome(), None)).ending if first else None
        if ending and ending.nearness:
            example = Example(call, ending.got, None)
            found += [example] * all(run and not run(example).ending.fault for run in others)
    return found


def holds_up(screen: Screen, program: Program, original: Program, examples: Sequence[Example]) -> bool:
    """Whether it is right on nearly all of them, and on each one that the `original` had right."""
    run, before = screen.load(program), screen.load(original)
    failed = [each for each in examples if run and run(each).ending.fault]
    is_few = len(failed) <= TOLERATED * len(examples)
    return is_few and all(not before or before(each).ending.fault for each in failed)


def _calls(calls: list[Call]) -> Iterator[Call]:
    random = Random(0)
    alike = [call.args for call in calls if call.args and len(call.args) == len(calls[0].args or ())]
    for _ in range(INPUTS if alike else 0):
        yield Call(calls[0].name, tuple(_varied(given, random) for given in zip(*alike, strict=True)))


def _varied(given: tuple[Any, ...], random: Random) -> Any:
    """One of the values, with its items shuffled or one of them replaced. Sorted values stay sorted."""
    value = random.choice(given)
    if all(type(each) is int for each in given):
        return max(min(given), min(value + random.choice((-1, 0, 0, 1)), max(given)))
    if type(value) not in (list, tuple, str) or not 1 < len(value) < 30:
        return value
    items = random.sample(value, len(value) - random.randrange(2))
    if random.randrange(2):  # a near miss, such as a word that is almost a palindrome
        items = list(value)
        items[random.randrange(len(items))] = random.choice(value)
    with suppress(TypeError, ValueError):
        if all(list(each) == sorted(each) for each in given):
            items.sort()
    return "".join(items) if type(value) is str else type(value)(items)
