"""Limits on the judge's own work, since tests and function arguments are run on hostile values."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psutil

_AGAIN = 0.2  # a bare `except` may swallow the first interruption


class Overtime(BaseException):
    """The judge has spent too long on one exercise."""


def _interrupt(*_: object) -> None:
    raise Overtime


@contextmanager
def _by_signal(seconds: float) -> Iterator[None]:
    previous = signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, _AGAIN)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@contextmanager
def _by_thread(seconds: float) -> Iterator[None]:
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
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `Overtime` in the block once it has used this much CPU time."""
    has_signals = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    with _by_signal(seconds) if has_signals else _by_thread(seconds):
        yield


@contextmanager
def memory_limit(megabytes: int) -> Iterator[None]:
    """Let this process grow by only so much in the block, where the system can enforce that."""
    with ExitStack() as undo:
        if sys.platform == "linux":
            process = psutil.Process()
            soft, hard = process.rlimit(psutil.RLIMIT_AS)
            limit = process.memory_info().vms + megabytes * 2**20
            if soft == psutil.RLIM_INFINITY or limit < soft:
                process.rlimit(psutil.RLIMIT_AS, (limit, hard))
                undo.callback(process.rlimit, psutil.RLIMIT_AS, (soft, hard))
        yield
