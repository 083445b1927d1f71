"""Run the two halves of each topic's proof side by side, each in a process of its own.

Mistakes are wrong code run in process: if one brings its process down, the rest of the run goes on.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor

from grader.authoring.verify.claim import Claim, Proof
from grader.course.topic import Topic
from grader.errors import GradewellError

_PRELOADED = [  # on Linux, the processes are forked from one that has loaded these
    "grader.authoring.verify.quiet_start",
    "grader.cli.main",  # makes nbformat load faster
    "grader.authoring.verify.notebooks",
    "grader.authoring.verify.answers",
]
_PROCESSES = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


def prove(topics: Sequence[Topic], seeds: int, mutant_seconds: float, jobs: int | None) -> Iterator[Proof]:
    """Each topic's proof, in order, as soon as it is ready."""
    _PROCESSES.set_forkserver_preload(_PRELOADED)
    pool, halves = ThreadPoolExecutor(jobs or os.cpu_count()), ("tests", "notebooks")
    try:
        running = [[pool.submit(_apart, half, t, seeds, mutant_seconds) for half in halves] for t in topics]
        for topic, parts in zip(topics, running, strict=True):
            claims = {claim.text: claim for part in parts for claim in part.result()}
            yield Proof(topic.name, list(claims.values()))
    finally:
        pool.shutdown(cancel_futures=True)


def _apart(half: str, topic: Topic, seeds: int, mutant_seconds: float) -> list[Claim]:
    try:
        with ProcessPoolExecutor(1, _PROCESSES) as process:
            return process.submit(_claims, half, topic, seeds, mutant_seconds).result()
    except GradewellError as error:
        return [Claim("the topic loads", [str(error)])]
    except BrokenExecutor:
        cause = "The reference, a test or a mistake ended its process, or ran out of memory."
    except Exception as error:  # raised by the author's own code, such as a variable's mistake
        cause = f"{type(error).__name__}: {error}"
    return [Claim("the proof runs to its end", [cause])]


def _claims(half: str, topic: Topic, seeds: int, mutant_seconds: float) -> list[Claim]:
    from grader.authoring.verify.answers import claims_on_tests
    from grader.authoring.verify.notebooks import claims_on_notebooks

    signal.signal(signal.SIGINT, signal.default_int_handler)  # so that kernels and folders are cleared away
    return claims_on_tests(topic, seeds, mutant_seconds) if half == "tests" else claims_on_notebooks(topic)
