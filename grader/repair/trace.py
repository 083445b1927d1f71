"""The values of a student's variables, line by line, as their own unchanged code runs the failing case."""

from base64 import b64decode
from collections.abc import Mapping
from itertools import count
from types import FrameType
from typing import Any

from grader.feedback.display import GAP, brief, plain
from grader.feedback.observation import Call, Example
from grader.repair.advice import Trace
from grader.repair.listing import Listing, tokens
from grader.repair.screen import Screen
from grader.values.outcome import Outcome
from grader.values.wire import decode

VISITS = 5  # to one line that are shown: the first few, and the last
VARIABLES = 5
WIDTH = 60  # characters in a value
WATCHED = 400  # lines executed, after which no more values are taken


def trace(listing: Listing, names: Mapping[str, Any], encoded_call: str) -> Trace:
    if not encoded_call:
        return {}
    visits: dict[int, list[dict[str, str]]] = {}
    running, steps = dict[FrameType, int](), count()

    def watch(frame: FrameType, now: int) -> None:
        """A line's values are taken when its frame moves on, so that they include what it has done."""
        at, running[frame] = running.get(frame), now
        if at is None or next(steps) > WATCHED or frame.f_code.co_name.startswith("<"):
            return
        own = frame.f_locals
        used = [name for name in dict.fromkeys(tokens(listing.program[at][0])) if name in own]
        values = {name: plain(brief(own[name]), WIDTH) for name in used[:VARIABLES]}
        if values and values not in visits.get(at, [])[-1:]:
            visits.setdefault(at, []).append(values)

    example = Example(Call(*decode(b64decode(encoded_call))), Outcome(), None)
    screen = Screen(names, [example], True)
    screen.watch = watch
    if run := screen.load(listing.program):
        run(example)
    return {at: _table(rows) for at, rows in visits.items()}


def _table(rows: list[dict[str, str]]) -> tuple[tuple[str, ...], ...]:
    names = tuple(dict.fromkeys(name for row in rows for name in row))
    shown = rows if len(rows) <= VISITS else [*rows[: VISITS - 2], dict.fromkeys(names, GAP), rows[-1]]
    return (names, *(tuple(row.get(name, "") for name in names) for row in shown))
