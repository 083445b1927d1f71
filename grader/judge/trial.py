"""Run one case, and say what happened in it."""

from collections.abc import Callable, Collection
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_tb
from typing import Any

import pytest

from grader.judge.fixtures import Stage
from grader.judge.remote import Event, Peer
from grader.judge.verdicts import FATAL
from grader.sandbox.process import Stopped
from grader.values.calling import Printed
from grader.values.close import Close, watcher
from grader.values.outcome import Raised

_HARMLESS = {"iter", "next", "len", "bool", "getitem"}  # a generator may stand for a list, say
_UNFINISHED = ("NameError", "NotImplementedError")


@dataclass(frozen=True, eq=False)
class Trial:
    student: Peer
    error: BaseException | None  # what ended the test
    compared: tuple[Any, Close] | None  # the last comparison, if it failed

    @property
    def skipped(self) -> bool:
        return isinstance(self.error, pytest.skip.Exception | pytest.xfail.Exception)


@dataclass(frozen=True, eq=False)
class Finding:
    """Why a case failed."""

    events: tuple[Event, ...]
    event: Event | None  # the one at fault
    functions: tuple[Callable[..., Any], ...]  # what the events' requests refer to
    error: Raised | Stopped | None = None  # what ended the test, if not a failed check
    compared: tuple[Any, Close] | None = None
    message: str = ""  # the assertion's own
    is_light: bool = False  # it holds only a little data, and no object, so it may be kept


def run(test: Callable[[], None], stage: Stage) -> Trial:
    compared = None

    def watch(got: Any, close: Close, equal: bool) -> None:
        nonlocal compared
        compared = None if equal else (got, close)
        for event in stage.student.events:
            if (
                event.close is None
                and event.outcome
                and event.outcome.value is got
                and not event.outcome.error
            ):
                event.close = close
                break

    token, error = watcher.set(watch), None
    try:
        with redirect_stdout(Printed()):
            test()
    except (Exception, SystemExit, Stopped, pytest.fail.Exception, pytest.skip.Exception) as raised:
        error = raised
    finally:
        watcher.reset(token)
    return Trial(stage.student, error, compared)


def changed(peer: Peer) -> Event | None:
    """The first call that changed its arguments."""
    return next((event for event in peer.events if event.outcome and event.outcome.changed), None)


def fatal(peer: Peer) -> tuple[Event | None, Raised | Stopped] | None:
    """What fails a case even if the test caught it and went on."""
    if peer.stopped:
        return (peer.events[-1] if peer.events else None), peer.stopped
    errors = ((event, event.outcome and event.outcome.error) for event in peer.events)
    return next(((event, error) for event, error in errors if error and error.kinds[0] in FATAL), None)


def _unmeant(peer: Peer, names: Collection[str]) -> dict[str, tuple[Event, Raised]]:
    """The errors of code that is missing or unfinished, which `pytest.raises(Exception)` would accept."""
    errors = ((event, event.outcome and event.outcome.error) for event in peer.events)
    return {
        error.kinds[0]: (event, error)
        for event, error in errors
        if error and error.kinds[0] in _UNFINISHED and (error.frames or event.label in names)
    }


def find_fault(trial: Trial, rehearsal: Trial, names: Collection[str], folder: Path) -> Finding | None:
    """Judge a trial, given that the case passes with the reference in the student's place."""
    peer, error = trial.student, trial.error
    last = peer.events[-1] if peer.events else None

    def finding(event: Event | None, **facts: Any) -> Finding:
        return Finding(tuple(peer.events), event, tuple(peer.functions), **facts, is_light=peer.is_light)

    if ended := fatal(peer):
        return finding(ended[0], error=ended[1])
    for kind, (failed, raised) in _unmeant(peer, names).items():
        if kind not in _unmeant(rehearsal.student, names):
            return finding(failed, error=raised)
    if peer.operations - rehearsal.student.operations - _HARMLESS:
        return finding(peer.events[0])  # an object posed as data, and would do the test's sums itself
    if error is None:
        event = None if peer.in_place or changed(rehearsal.student) else changed(peer)
        return finding(event) if event else None
    for event in peer.events:
        if event.outcome and event.outcome.error and event.outcome.error is getattr(error, "raised", None):
            return finding(event, error=event.outcome.error)
    compared = trial.compared if isinstance(error, AssertionError) else None
    at_fault = next((event for event in peer.events if compared and event.close is compared[1]), last)
    return finding(at_fault, compared=compared, message=_own_message(error, folder))


def _own_message(error: BaseException, folder: Path) -> str:
    """The author's words, never pytest's or a library's, which could quote the test."""
    files = [Path(frame.f_code.co_filename) for frame, _ in walk_tb(error.__traceback__)]
    if isinstance(error, pytest.fail.Exception):
        files.pop()  # pytest.fail itself
    elif type(error) is not AssertionError:
        return ""
    return str(error)[:1000] if files[-1].is_relative_to(folder.parent) else ""
