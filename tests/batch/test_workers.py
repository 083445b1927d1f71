"""The loss of a worker or of a sandbox server costs nobody a point."""

from contextlib import suppress

import psutil
import pytest
from pooling import grade_all
from tiny import answer, course

from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge

WORKS = [Work(f"s{n}", "a.ipynb", answer(f"def double(x): return {2 + n % 2} * x")) for n in range(24)]
SCORES = {f"s{n}": 6 if n % 2 else 10 for n in range(24)}


@pytest.mark.parametrize("victims", ["workers", "servers"])
def test_killing_them_mid_run_changes_no_score(tmp_path, victims):
    before, scores = set(psutil.Process().children(recursive=True)), {}
    with Judge(Course(course(tmp_path)).topic("tiny"), 1) as judge:
        for result in grade_all(judge, WORKS, jobs=2):
            scores[result.student] = result.score
            ours = set(psutil.Process().children(recursive=True)) - before if len(scores) == 5 else ()
            for process in ours:
                with suppress(psutil.Error):
                    if ("grader.sandbox.server" in " ".join(process.cmdline())) == (victims == "servers"):
                        process.kill()
    assert scores == SCORES


def test_a_file_that_kills_every_worker_gets_no_score_and_the_rest_go_on(tmp_path):
    tests = """
    import os, pytest
    @pytest.mark.exercise("double")
    def test_double(student):
        if student.double(1) == 3:
            os._exit(1)
    """
    with Judge(
        Course(course(tmp_path, {"test_tiny.py": tests, "mistakes.py": None})).topic("tiny"), 1
    ) as judge:
        scores = {result.student: result.score for result in grade_all(judge, WORKS[:3], jobs=2)}
    assert scores == {"s0": 1, "s1": None, "s2": 1}


@pytest.mark.parametrize("jobs", [1, 2])
def test_slow_libraries_are_loaded_before_the_answer_however_it_imports_them(tmp_path, jobs):
    """Loading one in the child opens its files there."""
    spellings = [
        "from scipy.stats import norm as it",
        "import pandas as it",
        "from scipy import special as it",
    ]
    code = """
import sys
def double(x):
    opened = []
    sys.addaudithook(lambda event, args: event == "open" and opened.append(args[0]))
    {}
    return 2 * x + len(opened)
"""
    lines = [*spellings, *spellings, "import colorsys"]
    works = [Work(str(n), "a.ipynb", answer(code.format(line))) for n, line in enumerate(lines)]
    before = set(psutil.Process().children(recursive=True))
    with Judge(Course(course(tmp_path)).topic("tiny"), 1) as judge:
        scores = {result.student: result.score for result in grade_all(judge, works, jobs)}
    assert [scores[work.student] == 10 for work in works] == [True] * 6 + [False]
    assert set(psutil.Process().children(recursive=True)) <= before
