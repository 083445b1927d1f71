"""Faulty lines for the self-check: small edits, tried on the recorded examples in the student's kernel."""

import inspect
import linecache
import sys
import warnings
from collections.abc import Mapping
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from grader.feedback.observation import KnownAnswers
from grader.repair.advice import faulty_lines
from grader.repair.listing import Listing, tokens
from grader.repair.ranking import Guidance
from grader.repair.screen import Screen
from grader.repair.search import Search
from grader.repair.trace import trace
from grader.results import ExerciseResult, Place
from grader.values.close import is_frame

BUDGET = 700_000  # of the screen's steps; less than in grading, since the student is waiting
OUTSIDE = ("os.", "shutil.", "subprocess.", "socket.", "builtins.input")  # audit events
_searching = ContextVar("searching", default=False)


def with_lines(
    result: ExerciseResult, known: KnownAnswers, names: Mapping[str, Any], mutates: bool
) -> ExerciseResult:
    """`result` with its code and faulty lines, if the exercise is a function and a repair is found."""
    try:
        function = names[known.name].__code__
        rows, first = inspect.getsourcelines(function)
        listing = Listing(code := "".join(rows).rstrip())
    except (AttributeError, KeyError, OSError, SyntaxError):
        return result
    used = set(tokens(code))
    if code[0].isspace() or "plt" in used:  # it would draw a figure for every edit
        return result
    copy = {**names, **{name: deepcopy(names[name]) for name in used if _is_data(names.get(name))}}
    _keep_edits_inside()
    token = _searching.set(True)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            values = trace(listing, copy, result.evidence.encoded_call if result.evidence else "")
            search = Search(listing, Screen(copy, known.examples, mutates), BUDGET, Guidance())
            program = None if search.is_blind else next(search.repairs(), None)
    finally:
        _searching.reset(token)
    if program is None:
        return result
    cell = (row.strip() for row in linecache.getlines(function.co_filename))
    start = Place(first, "", cell_start=next(filter(None, cell), "")[:60])
    return replace(result, code=code, listing=code, lines=faulty_lines(listing, program, {0: start}, values))


def _is_data(value: Any) -> bool:
    """An edit could change it in place, so the search works on a copy."""
    return isinstance(value, list | dict | set | np.ndarray) or is_frame(value)


@cache
def _keep_edits_inside() -> None:
    """There is no sandbox here, and an edit must not write or delete the student's files."""

    def refuse(event: str, args: tuple[Any, ...]) -> None:
        is_writing = event == "open" and args[2] & 3  # O_WRONLY or O_RDWR
        if _searching.get() and (is_writing or event.startswith(OUTSIDE)) and event != "os.listdir":
            raise PermissionError(event)

    sys.addaudithook(refuse)
