"""A judge in a process of its own: for `grader grade`, for a cluster and for the course's site.

A judge changes directory, sets alarms and runs the author's code, so it never shares a process with whoever
hands out the work. If it dies or sticks, another process takes over its tasks.
"""

import gc
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import Any, NamedTuple, NoReturn

import psutil

from grader.errors import GradewellError
from grader.judge.budget import OverBudget
from grader.judge.judge import Judge
from grader.sandbox import scratch, watchdog
from grader.sandbox.channel import link_to_parent, start_linked

MakeJudge = Callable[[], AbstractContextManager[Judge]]

GLANCE = 0.5  # seconds between looks at whether to go on waiting
GIVEN_UP = pickle.dumps(None)  # the reply to a task that two processes have died over
_CLOSING_SECONDS = 5
# Most of what it allocates is libraries, which stay, so it collects garbage less often.
_BOOT = f"import gc; gc.set_threshold(5000); import {__name__} as worker; worker.main()"


def task_of(function: Callable[..., object], *arguments: object) -> bytes:
    """Asks a worker for `function(judge, *arguments)`."""
    return pickle.dumps((function, *arguments))


def result_of(reply: bytes) -> Any:
    """What the task returned, or None if it was given up. Raises what it raised."""
    if isinstance(result := pickle.loads(reply), BaseException):
        raise result
    return result


class JudgeProcess(NamedTuple):
    link: Connection
    process: psutil.Process
    folder: str  # for its temporary files
    grace: float  # the time that it gets to close a judge of its own

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # whoever waits for a reply will find that it is dead
            self.link.send_bytes(message)

    def stop(self) -> None:
        """Its sandbox's server sees it go, and tidies up."""
        self.link.close()
        with suppress(psutil.Error):
            self.process.wait(self.grace)
        with suppress(psutil.Error):
            self.process.kill()
            self.process.wait()
        scratch.remove(self.folder)


class Worker:
    """Does its tasks in order. It calls `start` for a process when it has a task and none is running."""

    def __init__(self, start: Callable[[], JudgeProcess]) -> None:
        self.tasks: deque[bytes] = deque()  # those that have no reply yet
        self.running: JudgeProcess | None = None
        self._start = start
        self._suspect: bytes | None = None  # the task that the last process died over

    def give(self, task: bytes) -> None:
        self.running = self.running or self._start()
        self.running.send(task)
        self.tasks.append(task)

    def take(self) -> tuple[bytes, bytes] | None:
        """Wait for the oldest task, and give it with its reply. None if it has had to start again."""
        assert self.running
        with suppress(EOFError, OSError):
            reply = self.running.link.recv_bytes()
            return self.tasks.popleft(), reply
        left = self.tasks
        self.close()
        given_up = left.popleft() if left[0] is self._suspect else None
        self._suspect = None if given_up else left[0]
        for task in left:
            self.give(task)
        return (given_up, GIVEN_UP) if given_up else None

    def run(self, task: bytes, check: Callable[[], None] = lambda: None) -> bytes:
        """The reply to one task. `check` is called while we wait, and may raise to end the wait."""
        self.give(task)
        while True:
            if self.running and self.running.link.poll(GLANCE) and (finished := self.take()):
                return finished[1]
            check()

    def close(self) -> None:
        if self.running:
            self.running.stop()
        self.running, self.tasks = None, deque()


def launch(make_judge: MakeJudge) -> JudgeProcess:
    """A fresh interpreter, which makes its own judge."""
    child, link = start_linked(
        [sys.executable, "-P", "-c", _BOOT],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        start_new_session=True,  # so that it outlives a killed parent just long enough to tidy up
    )
    new = JudgeProcess(Connection(link.detach()), psutil.Process(child.pid), _make_folder(), _CLOSING_SECONDS)
    child.returncode = 0  # `stop` waits for it by its id
    new.send(pickle.dumps((make_judge, new.folder)))
    return new


def fork(judge: Judge, cores: set[int], siblings: Iterable[JudgeProcess]) -> JudgeProcess:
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
    return JudgeProcess(link, psutil.Process(pid), folder, grace=0)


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
                function, *arguments = pickle.loads(task)
                reply = function(judge, *arguments)
            except (GradewellError, OSError, OverBudget) as error:
                reply = error
            watchdog.stop()
            with suppress(OSError):
                link.send_bytes(pickle.dumps(reply))
    leave()
