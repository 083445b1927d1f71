"""Limits on the judge's own work, since tests and function arguments are run on hostile values."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from grader.sandbox.limits import mapped_bytes

_SLOWDOWN = 5  # on a busy machine
_AGAIN = 0.2  # a bare `except` may swallow the first interruption


class Overtime(BaseException):
    """The judge has spent too long on one exercise."""


def _interrupt(*_: object) -> None:
    raise Overtime


@contextmanager
def _by_signal(number: int, timer: int, seconds: float) -> Iterator[None]:
    previous = signal.signal(number, _interrupt)
    pending = signal.setitimer(timer, seconds, _AGAIN)
    try:
        yield
    finally:
        signal.setitimer(timer, *pending)
        signal.signal(number, previous)


@contextmanager
def _by_thread(seconds: float) -> Iterator[None]:
    """For where signals cannot be used. It cannot interrupt a long call into C."""
    target, done, limit = threading.get_ident(), threading.Event(), time.process_time() + seconds

    def watch() -> None:
        while not done.wait(_AGAIN):
            if time.process_time() > limit:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(target), ctypes.py_object(Overtime))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def time_limit(seconds: float, also_asleep: bool = False) -> Iterator[None]:
    """Raise `Overtime` in the block once it has used this much CPU time.

    With `also_asleep`, do so as well after several times as long on the clock.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        with _by_thread(seconds):
            yield
        return
    clock = (
        _by_signal(signal.SIGALRM, signal.ITIMER_REAL, _SLOWDOWN * seconds) if also_asleep else nullcontext()
    )
    with clock, _by_signal(signal.SIGPROF, signal.ITIMER_PROF, seconds):
        yield


@contextmanager
def memory_limit(megabytes: int) -> Iterator[None]:
    """Let this process grow by only so much in the block, where the system can enforce that."""
    with ExitStack() as undo:
        if sys.platform == "linux":
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_AS)
            limit = mapped_bytes() + megabytes * 2**20
            if soft == resource.RLIM_INFINITY or limit < soft:
                resource.setrlimit(resource.RLIMIT_AS, (limit, hard))
                undo.callback(resource.setrlimit, resource.RLIMIT_AS, (soft, hard))
        yield
