"""Grade through a pool, without a gradebook."""

from grader.batch.pool import Dispatcher, open_pool


def grade_all(judge, works, jobs=None, cluster=None):
    with open_pool(judge, jobs, cluster) as pool:
        yield from Dispatcher(judge, pool).results(works)
