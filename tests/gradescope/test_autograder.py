"""The zip's two scripts, run in Gradescope's layout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from classroom import TESTS, answers, make_course
from kernels import without
from support import grader, notebook, write

pytestmark = pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="Gradescope starts as root")

MORE_TESTS = '''

@pytest.mark.exercise("spread", points=1)
@pytest.mark.hidden
def test_negative(student):
    """Handles negative numbers."""
    assert student.spread([-31337, 2]) == close(31339)


@pytest.mark.exercise("mean", points=0)
def test_fixed(student):
    """Handles a fixed list."""
    import os

    assert not os.path.exists("broken")
    assert student.mean([4241, 4243]) == close(4242)
'''


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """An image that is built, under folders that anyone may enter, as /autograder is."""
    course = make_course(tmp_path_factory.mktemp("course"))
    write(course, {"solutions/averages/test_averages.py": TESTS + MORE_TESTS})
    assert grader("gradescope", "averages", "--out", "hw.zip", cwd=course).returncode == 0
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        with zipfile.ZipFile(course / "hw.zip") as archive:
            archive.extractall(root / "source")
        shutil.copy(root / "source" / "run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        built = script(root, "bash", "source/setup.sh")
        assert built.returncode == 0, built.stderr
        yield root


def script(root, *command):
    environment = os.environ | {"AUTOGRADER_ROOT": str(root), "UV_COMPILE_BYTECODE": "0", "LC_ALL": "C"}
    return subprocess.run(
        [*without("landlock"), *command],
        cwd=root,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )


def submit(root, files, status=0):
    """Each run starts with the loosest modes that the service might give."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    write(root, {f"submission/{name}": content for name, content in files.items()})
    write(root, {"submission_metadata.json": "{}", "results/stdout": ""})
    for folder in ("source", "results"):
        (root / folder).chmod(0o777)
    done = script(root, "./run_autograder")
    assert done.returncode == status, done.stderr
    return json.loads((root / "results" / "results.json").read_bytes())


def test_a_right_answer_earns_the_code_points_and_leaves_the_written_ones(root):
    results = submit(root, {"my work.ipynb": answers(why="Outliers.")})
    assert results["score"] == 7
    assert [
        (t["name"], t["score"], t["max_score"], t["status"], t["visibility"]) for t in results["tests"]
    ] == [
        ("mean: Gives the mean.", 2, 2, "passed", "visible"),
        ("mean: Handles a fixed list.", 0, 0, "passed", "visible"),
        ("spread: Gives the spread.", 4, 4, "passed", "visible"),
        ("spread: Handles negative numbers.", 1, 1, "passed", "after_published"),
    ]
    assert "<code>why</code> (4)" in results["output"]


def test_a_wrong_answer_sees_fresh_random_values_only_and_its_text_stays_text(root):
    work = {"hw.ipynb": answers(mean="print('<script>x</script>') or xs[0]", spread="max(xs) - abs(min(xs))")}
    first, second = submit(root, work), submit(root, work)
    assert first["score"] == second["score"] == 4
    assert "Expected" in first["tests"][0]["output"]
    assert "&lt;script&gt;" in first["tests"][0]["output"] and "<script>" not in json.dumps(first)
    assert first["tests"][0]["output"] != second["tests"][0]["output"]
    assert first["tests"][3]["status"] == "failed"
    assert "31337" not in json.dumps(first)


def test_the_values_of_a_fixed_case_are_not_shown(root):
    results = submit(root, {"hw.ipynb": answers(mean="print(xs) or min(sum(xs) / len(xs), 99)")})
    assert results["tests"][1]["status"] == "failed"
    assert not any(value in json.dumps(results) for value in ("4241", "4242"))


def test_a_student_can_neither_read_the_solution_nor_write_the_results(root):
    """The answer is right only if it is not root, may read the libraries, and is refused everything else."""
    solution, forged = root / "source/solutions/averages/solution.py", root / "results/forged.json"
    code = f"""
        import os
        import numpy

        def is_refused(action, *arguments):
            try:
                action(*arguments)
            except PermissionError:
                return True
            return False

        def mean(xs):
            refusals = [
                is_refused(open, "{solution}"),
                is_refused(open, f"/proc/{{os.getppid()}}/root{solution}"),
                is_refused(os.listdir, "{root}/source"),
                is_refused(open, "{root}/submission_metadata.json"),
                is_refused(open, "{root}/results/results.json", "w"),
                is_refused(open, "{forged}", "w"),
                is_refused(os.rename, "{root}/results", "{root}/moved"),
                is_refused(open, "{root}/run_autograder", "a"),
                is_refused(open, numpy.__file__, "a"),
                not is_refused(open, numpy.__file__),
                os.geteuid() != 0,
            ]
            return sum(xs) / len(xs) if all(refusals) else refusals
        """
    results = submit(root, {"hw.ipynb": notebook(code)})
    assert results["score"] == 2, results["tests"][0]["output"]
    assert solution.is_file() and not forged.exists()


def test_an_answer_that_outgrows_the_container_loses_only_its_own_points(root):
    results = submit(root, {"hw.ipynb": answers(mean="len(bytearray(700 * 2**20)) and sum(xs) / len(xs)")})
    assert results["score"] == 5
    assert "448 MB" in results["tests"][0]["output"]


def test_an_unreadable_file_is_told_so(root):
    results = submit(root, {"<b>.pdf": b"%PDF-1.7"})
    assert (results["score"], results["extra_data"]["status"]) == (0, "unreadable")
    assert "not a grade" in results["output"] and "&lt;b&gt;.pdf" in results["output"]


def test_a_fault_of_the_grader_gives_no_score(root):
    broken = root / "source/solutions/averages/broken"
    broken.touch()
    try:
        results = submit(root, {"hw.ipynb": answers()}, status=1)
        proof = (root / "source/setup.sh").read_text().splitlines()[-1]  # it gives the build's status
        built = script(root, "bash", "-c", f"root={root}; runtime={root}/runtime; {proof}")
        assert (built.returncode, "The solution fails mean here" in built.stderr) == (1, True)
    finally:
        broken.unlink()
    assert "score" not in results and "tests" not in results


def test_the_installed_wheel_makes_the_same_wheel_without_a_checkout(root, tmp_path):
    command = ["gradescope", "averages", "--course", root / "source", "--out", tmp_path / "again.zip"]
    subprocess.run(
        [root / "runtime/venv/bin/grader", *command], cwd=tmp_path, check=True, capture_output=True
    )
    [wheel] = (root / "source").glob("*.whl")
    with zipfile.ZipFile(tmp_path / "again.zip") as archive, zipfile.ZipFile(wheel) as first:
        again = zipfile.ZipFile(archive.open(wheel.name))
        assert sorted(again.namelist()) == sorted(first.namelist())
