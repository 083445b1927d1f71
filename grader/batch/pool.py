"""Whatever grades submissions for a run: this process, one for each core, or a cluster."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Protocol

from grader.batch.workers import Workers, cores, grade_one
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.results import Result

TRIES = 2  # how many processes may die over one submission before it is set aside as our fault


class Pool(Protocol):
    @property
    def is_busy(self) -> bool:
        """Whether it holds any work."""

    @property
    def has_room(self) -> bool: ...

    @property
    def has_result(self) -> bool:
        """Whether `take` would return at once."""

    def give(self, work: Work) -> None: ...

    def take(self) -> tuple[Work, Result | None]:
        """The next result, which is None where the process died over that work."""


def open_pool(judge: Judge, jobs: int | None, cluster: str | None = None) -> AbstractContextManager[Pool]:
    if cluster:
        from grader.batch.cluster import session

        return session(judge, cluster)
    jobs = jobs or cores()
    return closing(Workers(judge, jobs)) if jobs > 1 else nullcontext(_Alone(judge))


class Dispatcher:
    """Keeps a pool full, and gives work a second try if its process died."""

    def __init__(self, judge: Judge, pool: Pool) -> None:
        self._judge, self._pool = judge, pool
        self._deaths: Counter[str] = Counter()
        self._again: deque[Work] = deque()

    def results(self, works: Iterable[Work], *, wait: bool = True) -> Iterator[Result]:
        """`works` is read only a little ahead. Without `wait`, it ends as soon as no result is ready."""
        pool, again, works = self._pool, self._again, iter(works)
        while True:
            while pool.has_room and (work := again.popleft() if again else next(works, None)):
                pool.give(work)
            if not (pool.is_busy if wait else pool.has_result):
                return
            work, result = pool.take()
            if result is None:
                self._deaths[work.student] += 1
            if result or self._deaths[work.student] >= TRIES:
                yield result or self._judge.failed(work, "The grading process died over this file.")
            else:
                again.append(work)


class _Alone:
    has_result = False

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._holding: list[Work] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._holding)

    @property
    def has_room(self) -> bool:
        return not self._holding

    def give(self, work: Work) -> None:
        self._holding.append(work)

    def take(self) -> tuple[Work, Result]:
        work = self._holding.pop()
        return work, grade_one(self._judge, work)
