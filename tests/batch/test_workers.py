"""The loss of a worker or of a sandbox server costs nobody a point."""

from contextlib import suppress
from importlib.metadata import files

import psutil
import pytest
from classroom import scores as scores_in
from pooling import grade_all
from support import grader, write
from tiny import SOLUTION, answer, course, topic

from grader.batch.pool import Dispatcher, open_pool
from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge

WORKS = [Work(f"s{n}", "a.ipynb", answer(f"def double(x): return {2 + n % 2} * x")) for n in range(12)]
SCORES = {f"s{n}": 6 if n % 2 else 10 for n in range(12)}


@pytest.mark.parametrize("victims", ["workers", "servers"])
def test_killing_them_mid_run_changes_no_score(tmp_path, victims):
    before, scores = set(psutil.Process().children(recursive=True)), {}
    with Judge(Course(course(tmp_path)).topic("tiny"), 1) as judge:
        for result in grade_all(judge, WORKS, jobs=2):
            scores[result.student] = result.score
            ours = set(psutil.Process().children(recursive=True)) - before if len(scores) == 3 else ()
            for process in ours:
                with suppress(psutil.Error):
                    if ("grader.sandbox.server" in " ".join(process.cmdline())) == (victims == "servers"):
                        process.kill()
    assert scores == SCORES


def test_workers_that_died_while_idle_cost_the_next_student_nothing(tmp_path):
    before = set(psutil.Process().children())
    with Judge(Course(course(tmp_path)).topic("tiny"), 1) as judge, open_pool(judge, 2) as pool:
        dispatcher = Dispatcher(judge, pool)
        assert len(list(dispatcher.results(WORKS[:2]))) == 2
        started = set(psutil.Process().children()) - before
        workers = [each for each in started if "grader.sandbox.server" not in " ".join(each.cmdline())]
        assert len(workers) == 2
        for each in workers:
            each.kill()
        assert [result.score for result in dispatcher.results(WORKS[:1])] == [10]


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


def test_a_reference_that_has_started_openmp_does_not_hang_the_workers(tmp_path):
    """It uses the library that scikit-learn's KMeans does, without the seconds that importing that takes."""
    [library] = (file.locate() for file in files("scikit-learn") if file.name.startswith("libgomp"))
    solution = f"""
    import ctypes
    def f():
        threads = []
        count = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(threads.append)
        ctypes.CDLL({str(library)!r}).GOMP_parallel(count, None, 2, 0)
        return len(threads)
    """
    tests = "def test_f(student, reference): assert student.f() == reference.f()"
    write(course(tmp_path, topic(solution, tests)), {f"in/{name}.py": "def f(): return 2" for name in "ab"})
    assert (
        grader("grade", "tiny", "in", "--out", "out", "--jobs", 1, cwd=tmp_path, timeout=60).returncode == 0
    )
    assert scores_in(tmp_path / "out") == {"a": 1, "b": 1}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_stuck_worker_ends_itself_and_the_run_goes_on(tmp_path, monkeypatch, jobs):
    tests = """
    import ctypes, grader.batch.worker
    grader.batch.worker._patience = lambda judge: 0.1  # here, since a worker may be a fresh interpreter
    def test_double(student):
        if student.double(1) == 3:
            ctypes.PyDLL(None).sleep(60)  # holds the interpreter's lock, as a deadlock in a library may
    """
    monkeypatch.setattr("grader.batch.worker._patience", None)  # so that it is put back
    with Judge(Course(course(tmp_path, topic(SOLUTION, tests))).topic("tiny"), 1) as judge:
        scores = {result.student: result.score for result in grade_all(judge, WORKS[:3], jobs)}
    assert scores == {"s0": 1, "s1": None, "s2": 1}


def test_trusted_submissions_with_follow_through_leave_no_temporary_folder(tmp_path):
    write(course(tmp_path) / "in", {f"{n}.ipynb": answer("def centre(x): return 0") for n in "ab"})
    (temporary := tmp_path / "temporary").mkdir()
    command = "grade", "tiny", "in", "--out", "out", "--trust-submissions", "--no-lines"
    grader(*command, cwd=tmp_path, env={"TMPDIR": str(temporary)})
    assert scores_in(tmp_path / "out") == {"a": 8, "b": 8}
    assert list(temporary.iterdir()) == []
