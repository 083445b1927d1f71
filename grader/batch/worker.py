"""A judge in a process of its own, on this machine or on a cluster's.

A judge changes directory, sets alarms and runs the author's code, so it never shares a process with whoever
hands out the work. If it dies or sticks, only its present task is lost.
"""

import gc
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import NoReturn

import psutil

from grader.errors import GradewellError
from grader.judge.judge import Judge
from grader.sandbox import scratch, watchdog
from grader.sandbox.channel import link_to_parent, start_linked

MakeJudge = Callable[[], AbstractContextManager[Judge]]

_CLOSING_SECONDS = 5
# Most of what it allocates is libraries, which stay, so it collects garbage less often.
_BOOT = f"import gc; gc.set_threshold(5000); import {__name__} as worker; worker.main()"


class Worker:
    """A task is a pickled `(function, item)`. Its reply is `function(judge, item)` or an error, pickled."""

    def __init__(self, link: Connection, pid: int, folder: str, cores: set[int], grace: float) -> None:
        """`grace` is the time that it gets to close a judge of its own."""
        self.link, self.cores = link, cores
        self._process, self._folder, self._grace = psutil.Process(pid), folder, grace

    @classmethod
    def fork(cls, judge: Judge, cores: set[int], siblings: Iterable["Worker"]) -> "Worker":
        """It starts with all that `judge` has prepared, and keeps to `cores` if any are given."""
        folder, server, (link, theirs) = _make_folder(), judge.sandbox.branch(cores), Pipe()
        gc.freeze()  # or the collector would copy every page that we share
        if (pid := os.fork()) == 0:
            try:
                os.sched_setaffinity(0, cores or os.sched_getaffinity(0))
                for inherited in (link, *(each.link for each in siblings)):
                    inherited.close()
                judge.sandbox.adopt(server)
                _serve(theirs, lambda: nullcontext(judge), folder, grace=0)
            finally:
                os._exit(1)
        gc.unfreeze()
        theirs.close()
        if server:
            server.control.close()
        return cls(link, pid, folder, cores, grace=0)

    @classmethod
    def launch(cls, make_judge: MakeJudge) -> "Worker":
        """A fresh interpreter, which makes its own judge."""
        child, link = start_linked(
            [sys.executable, "-P", "-c", _BOOT],
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            start_new_session=True,  # so that it outlives a killed parent just long enough to tidy up
        )
        worker = cls(Connection(link.detach()), child.pid, _make_folder(), set(), _CLOSING_SECONDS)
        child.returncode = 0  # `stop` waits for it by its id
        worker.give(pickle.dumps((make_judge, worker._folder)))
        return worker

    def give(self, task: bytes) -> None:
        with suppress(OSError):  # `take` will find that it is dead
            self.link.send_bytes(task)

    def take(self) -> bytes | None:
        """The next reply, or None if the process has died."""
        with suppress(EOFError, OSError):
            return self.link.recv_bytes()
        return None

    def stop(self) -> None:
        """Its sandbox's server sees it go, and tidies up."""
        self.link.close()
        with suppress(psutil.Error):
            self._process.wait(self._grace)
        with suppress(psutil.Error):
            self._process.kill()
            self._process.wait()
        scratch.remove(self._folder)


def can_fork() -> bool:
    """Not if a library has started threads of its own: OpenMP, for one, hangs in a copy that lacks them."""
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return False
    if psutil.Process().num_threads() > threading.active_count():
        if (pid := os.fork()) == 0:  # a library that is ready for forks, like OpenBLAS, now ends its threads
            os._exit(0)
        os.waitpid(pid, 0)
    return psutil.Process().num_threads() <= threading.active_count()


def _make_folder() -> str:
    """For a worker's temporary files, so that none outlasts it. Others may pass through, but not list it."""
    folder = tempfile.mkdtemp(prefix="gradewell-")
    os.chmod(folder, 0o711)
    return folder


def _patience(judge: Judge) -> float:
    """How long, on the clock, the judge may go without a word to a student's process."""
    return 30 + 12 * max(
        (each.baseline.seconds + each.exercise.seconds for each in judge.graders()), default=0
    )


def main() -> NoReturn:
    link = Connection(link_to_parent().detach())
    with open(os.devnull, "r+b") as nothing:  # for a test that reads or prints
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    make_judge, folder = pickle.loads(link.recv_bytes())
    _serve(link, make_judge, folder, _CLOSING_SECONDS)


def _serve(link: Connection, make_judge: MakeJudge, folder: str, grace: float) -> NoReturn:
    """A thread listens, so that the parent never blocks on us, and so that we go soon after it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = folder
    inbox: SimpleQueue[bytes] = SimpleQueue()
    hung_up = threading.Event()

    def leave() -> NoReturn:
        scratch.remove(folder)
        os._exit(0)

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                inbox.put(link.recv_bytes())
        hung_up.set()
        inbox.put(b"")
        time.sleep(grace)
        leave()

    threading.Thread(target=listen, daemon=True).start()
    with ExitStack() as stack:
        judge = None
        while (task := inbox.get()) and not hung_up.is_set():
            try:
                judge = judge or stack.enter_context(make_judge())
                judge.prepare()
                watchdog.start(_patience(judge))
                function, item = pickle.loads(task)
                reply = function(judge, item)
            except (GradewellError, OSError) as error:
                reply = error
            watchdog.stop()
            with suppress(OSError):
                link.send_bytes(pickle.dumps(reply))
    leave()
