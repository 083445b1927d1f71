"""Grading on a real Dask scheduler and real workers, on loopback."""

import shutil
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import dask.config
import distributed
import psutil
import pytest
from classroom import answers, make_course, results, scores
from inprocess import grader_here
from kernels import without
from pooling import grade_all
from support import ROOT, grader, notebook, write

from benchmarks.loopback import Cluster, wait_until
from grader.batch.pool import open_pool
from grader.course.topic import Course
from grader.errors import GradewellError, NeedsAttention
from grader.intake.submission import Work
from grader.judge.judge import Judge

pytestmark = pytest.mark.usefixtures("warm_sandbox")

IMPATIENT = {"distributed.comm.timeouts.connect": "0.5s"}
SLOW = "__import__('time').sleep(0.05) or sum(xs) / len(xs)"


def set_up_tls(folder):
    """Follow the manual's recipe, and give the file of settings that it makes."""
    manual = (ROOT / "docs" / "cluster.md").read_text(encoding="utf-8")
    recipe = manual.partition("## TLS")[2].split("```")[1].removeprefix("sh")
    subprocess.run(["sh", "-ec", recipe], cwd=folder, check=True, capture_output=True)
    return folder / "tls.yaml"


@contextmanager
def configured(settings):
    dask.config.refresh(paths=[str(settings)])
    try:
        yield
    finally:
        dask.config.refresh()


@pytest.fixture(scope="module")
def tls_cluster(tmp_path_factory):
    settings = set_up_tls(tmp_path_factory.mktemp("staff"))
    with Cluster(tmp_path_factory.mktemp("cluster"), {"DASK_CONFIG": str(settings)}, "tls") as cluster:
        cluster.add_worker(threads=2, nanny=True)
        yield cluster


@pytest.fixture
def shared(tls_cluster):
    """That cluster, with this process holding its key."""
    with configured(tls_cluster.env["DASK_CONFIG"]):
        yield tls_cluster


@pytest.fixture
def course(tmp_path):
    write(tmp_path / "class", {"right.ipynb": answers(), "wrong.ipynb": answers(mean="sum(xs)")})
    return make_course(tmp_path)


@pytest.fixture
def judge(course):
    with Judge(Course(course).topic("averages"), seed=1) as made:
        yield made


def grade(course, *options, out="out", through=grader_here, **process):
    return through("grade", "averages", "class", "--out", out, "--seed", 1, *options, cwd=course, **process)


def traces(cluster):
    """The topics and sandboxes on the workers' disk."""
    return list(cluster.temp.glob("gradewell-*"))


def slow_works(count):
    return (Work(f"s{number}", "averages.ipynb", answers(mean=SLOW)) for number in range(count))


def test_results_and_reports_are_those_of_a_local_run_and_nothing_stays(course, shared):
    topic = {"data/unit.txt": "1", "../shared_helper.py": "SIZE = 5", "../shared_package/__init__.py": ""}
    topic["conftest.py"] = "import shared_helper, shared_package"
    write(course / "solutions" / "averages", topic)
    others = {
        "reads_data.ipynb": answers(mean="sum(xs) / len(xs) * int(open('data/unit.txt').read())"),
        "crash.ipynb": answers(spread="1 / 0", why="One outlier moves it."),
        "corrupt.ipynb": b"{",
    }
    write(course / "class", others)
    grade(course, "--lang", "zh-TW", out="local")
    done = grade(course, "--lang", "zh-TW", "--cluster", shared.address, through=grader, env=shared.env)
    assert done.stderr == ""
    assert scores(course / "out") == {"right": 6, "wrong": 4, "reads_data": 6, "crash": 2, "corrupt": None}
    assert results(course / "out") == results(course / "local")
    for report in (course / "local" / "reports").iterdir():
        assert (course / "out" / "reports" / report.name).read_bytes() == report.read_bytes()
    assert not traces(shared)
    descendants = psutil.Process(shared.workers[0].pid).children(recursive=True)
    assert all("multiprocessing" in " ".join(process.cmdline()) for process in descendants)  # the nanny's


@pytest.fixture(scope="module")
def troubled(tls_cluster, tmp_path_factory):
    """One run, which loses a worker and two judges, then meets a spy, and is broken off after 20 results."""
    cluster, run = tls_cluster, SimpleNamespace(results=[], ahead=0)
    doomed = cluster.add_worker()

    def kill():
        assert psutil.Process(doomed.pid).children()
        doomed.kill()
        family = psutil.Process(cluster.workers[0].pid).children(recursive=True)
        judges = [each for each in family if "grader.batch.worker" in " ".join(each.cmdline())]
        assert judges
        for each in judges:
            each.kill()

    def works():
        for count, work in enumerate(slow_works(100), 1):
            run.ahead = max(run.ahead, count - len(run.results))
            yield work
            if count == 18:
                copies = list(cluster.temp.glob("*/gradewell-topic-*/solutions/averages/solution.py"))
                run.modes = {copy.parents[2].stat().st_mode & 0o777 for copy in copies}
                reads = f"def mean(xs):\n    return open({str(copies[0])!r}).read()"
                yield Work("spy", "spy.ipynb", notebook(reads))

    topic = Course(make_course(tmp_path_factory.mktemp("course"))).topic("averages")
    waiting = {"spy", *(work.student for work in slow_works(20))}
    with (
        configured(cluster.env["DASK_CONFIG"]),
        Judge(topic, seed=1) as judge,
        closing(grade_all(judge, works(), None, cluster.address)) as graded,
    ):
        while waiting:
            run.results.append(next(graded))
            waiting.discard(run.results[-1].student)
            if len(run.results) == 3:
                kill()
    wait_until(lambda: not traces(cluster))
    return run


def test_the_workers_copy_of_the_topic_is_closed_to_other_users_and_to_students(troubled):
    [spy] = (result for result in troubled.results if result.student == "spy")
    assert troubled.modes == {0o700}
    assert "the sandbox refuses" in spy.exercises[0].obstacle


def test_submissions_are_read_only_a_little_ahead(troubled):
    assert troubled.ahead <= 10


def test_what_a_killed_worker_or_judge_held_is_graded_again(troubled):
    found = [(result.student, result.score) for result in troubled.results if result.student != "spy"]
    assert len(found) == len(set(found))
    assert set(found) >= {(f"s{number}", 6) for number in range(20)}


def test_a_killed_command_leaves_no_topic_on_the_cluster(course, shared):
    write(course / "class", {f"{work.student}.ipynb": work.content for work in slow_works(60)})
    command = [sys.executable, "-m", "grader", "grade", "averages", "class", "--out", "out"]
    with subprocess.Popen([*command, "--cluster", shared.address], cwd=course, env=shared.env) as running:
        wait_until(lambda: list(shared.temp.glob("*/gradewell-topic-*/solutions")))
        running.kill()
    wait_until(lambda: not traces(shared))
    with distributed.Client(shared.address, set_as_default=False) as client:
        kept = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
    assert not [name for name in kept if "gradewell" in name]


def test_a_cluster_that_cannot_grade_says_why_and_gives_no_scores(course, judge, tmp_path, monkeypatch):
    other = write(tmp_path / "other", {"numpy-0.1.dist-info/METADATA": "Name: numpy\nVersion: 0.1\n"})
    with Cluster(tmp_path / "cluster") as cluster:
        with monkeypatch.context() as patch:
            patch.setattr("grader.batch.cluster.parse_timedelta", lambda _time_to_wait: 0)
            empty = grade(course, "--cluster", cluster.address)
        assert (empty.returncode, empty.stderr.count("\n")) == (1, 1)
        assert "no workers" in empty.stderr

        cluster.add_worker(env={"PYTHONPATH": str(other)}, prefix=without("seccomp"))
        unlike = grade(course, "--cluster", cluster.address)
        assert (unlike.returncode, unlike.stderr.count("\n")) == (2, 1)
        assert "numpy is 0.1 there" in unlike.stderr

        shutil.rmtree(other)
        refused = grade(course, "--cluster", cluster.address)
        assert refused.returncode == 2
        assert "cannot be isolated" in refused.stderr
        assert not list(course.glob("out/reports/*"))
        wait_until(lambda: not traces(cluster))

        judge.trusted = True  # which that worker can do
        graded = grade_all(judge, slow_works(30), None, cluster.address)
        next(graded)
        cluster.scheduler.kill()
        with pytest.raises(NeedsAttention, match="scheduler was lost"):
            list(graded)
        wait_until(lambda: not traces(cluster))


def test_an_address_with_no_scheduler_gets_one_line(course):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.1s"}
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = grade(course, "--cluster", address, through=grader, env=impatient)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No Dask scheduler could be reached" in done.stderr


def test_faulty_settings_for_tls_get_one_line(course):
    with dask.config.set({"distributed.comm.tls.min-version": "soon"}):
        done = grade(course, "--cluster", "tls://127.0.0.1:0")
    assert (done.returncode, done.stderr.count("\n"), "soon" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    ("address", "allowed", "is_refused"),
    [
        ("tcp://scheduler.invalid:8786", False, True),
        ("scheduler.invalid:8786", False, True),
        ("tcp://scheduler.invalid:8786", True, False),
        ("tls://scheduler.invalid:8786", False, False),
        ("tcp://[::1]:8786", False, False),
    ],
)
def test_nothing_leaves_the_machine_in_the_clear_unless_asked(
    judge, monkeypatch, address, allowed, is_refused
):
    def connect(_address):
        raise GradewellError("would connect")

    monkeypatch.setattr("grader.batch.cluster._connect", connect)
    expected = "--allow-plaintext" if is_refused else "would connect"
    with pytest.raises(GradewellError, match=expected), open_pool(judge, None, address, allowed):
        pass


@pytest.mark.parametrize("scheduler", ["127.0.0.1", "scheduler.invalid"])
def test_a_local_scheduler_must_not_be_open_to_other_machines(judge, monkeypatch, scheduler):
    workers = {"tcp://worker.invalid:1": 1} if scheduler == "127.0.0.1" else {}
    client = SimpleNamespace(
        scheduler_info=lambda: {"address": f"tcp://{scheduler}:1"}, nthreads=lambda: workers
    )
    monkeypatch.setattr("grader.batch.cluster._connect", lambda _address: nullcontext(client))
    with (
        pytest.raises(GradewellError, match=r"invalid:1 .*--allow-plaintext"),
        open_pool(judge, None, "127.0.0.1:1"),
    ):
        pass


def test_without_dask_one_line_says_what_to_install(course, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "grader.batch.cluster", raising=False)
    done = grade(course, "--cluster", "127.0.0.1:0")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert ".[cluster]" in done.stderr


def test_tls_as_the_manual_sets_it_up_admits_only_those_with_the_key(course, tls_cluster, tmp_path_factory):
    stranger = set_up_tls(tmp_path_factory.mktemp("stranger"))
    staff = Path(tls_cluster.env["DASK_CONFIG"]).parent
    text = stranger.read_text(encoding="utf-8")  # knows the public certificate, but has a key of its own
    stranger.write_text(text.replace(f"ca-file: {stranger.parent}", f"ca-file: {staff}"), encoding="utf-8")
    for settings in (nullcontext, partial(configured, stranger)):
        with settings(), dask.config.set(IMPATIENT):
            refused = grade(course, "--cluster", tls_cluster.address)
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
