"""The part of the search that runs in the sandbox, beside the student's code."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from grader.feedback.observation import Call, Example
from grader.repair.advice import Trace
from grader.repair.borrowing import Borrowing
from grader.repair.extras import extra_examples, holds_up
from grader.repair.listing import Listing, Program
from grader.repair.outline import Outline
from grader.repair.ranking import Guidance
from grader.repair.scope import Terms
from grader.repair.screen import Screen
from grader.repair.search import Search
from grader.repair.trace import trace
from grader.values.close import Close
from grader.values.outcome import Outcome

BUDGET = 1_400_000  # of the screen's steps
VARIABLE_BUDGET = 200_000  # with one value to match, a longer search finds mostly coincidences
SOURCE = f"from {__name__} import serve as _serve; _serve(globals())"

PlainExample = tuple[str, Any, dict[str, Any], Outcome, tuple[Any, float, float] | None]


def plain(example: Example) -> PlainExample:
    """As data, which can be sent to the sandbox."""
    call, close = example.call, example.close
    tolerance = None if close is None else (close.expected, close.rtol, close.atol)
    return call.name, call.args, dict(call.kwargs), example.reference, tolerance


def repairs(listing: Listing, screen: Screen, answers: Sequence[Outline]) -> tuple[Search, Iterator[Program]]:
    """The search, and the programs that it finds. `answers` are right ones, nearest first."""
    borrowing, right = Borrowing(listing, answers), [answer.program for answer in answers]
    if right and not screen.numeric:
        screen.allow_for(right[0])
    guidance = Guidance(borrowing.edits, borrowing.terms() if screen.numeric else Terms(), borrowing.oddity)
    is_variable = screen.numeric and all(example.call.args is None for example in screen.examples)
    search = Search(listing, screen, VARIABLE_BUDGET if is_variable else BUDGET, guidance)
    found = chain(search.repairs(), filter(search.passes, borrowing.replacements()))
    if screen.numeric or not right:  # floats do not come out right by luck
        return search, found
    extras = cache(lambda: extra_examples(screen, right))
    return search, (program for program in found if holds_up(screen, program, listing.program, extras()))


def serve(names: dict[str, Any]) -> None:
    """Add the functions that the judge calls to the student's `names`."""
    found: Iterator[Program] = iter(())

    def _trace(code: str, encoded_call: str) -> Trace:
        return trace(Listing(code), names, encoded_call)

    def _begin(code: str, examples: list[PlainExample], mutates: bool, right: list[Any], lent: str) -> bool:
        """Whether the examples show the fault. `lent` is the reference's code for helpers that failed."""
        nonlocal found
        warnings.simplefilter("ignore")
        np.seterr(all="ignore")
        names.setdefault("np", np)
        exec(lent, names)
        made = [Example(Call(*each[:3]), each[3], each[4] and Close(*each[4])) for each in examples]
        search, found = repairs(
            Listing(code), Screen(names, made, mutates), [Outline(*each) for each in right]
        )
        return not search.is_blind

    names.update(_trace=_trace, _begin=_begin, _next=lambda: next(found, None))
