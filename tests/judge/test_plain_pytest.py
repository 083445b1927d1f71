"""A topic's tests run under plain pytest, and other projects do not notice the plugin."""

import subprocess
import sys

from support import write
from tiny import answer, course


def pytest_in(folder, *args):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=120)


def test_without_the_option_it_tests_the_reference(tmp_path):
    done = pytest_in(course(tmp_path), "--strict-markers", "solutions/tiny")
    assert (done.returncode, "6 passed" in done.stdout) == (0, True), done.stdout


def test_with_the_option_it_grades_one_file(tmp_path):
    cells = "def double(x): return x[:, None]", "def spread(x):\n    for _ in range(10**9): pass"
    write(course(tmp_path, {"topic.toml": "seconds = 0.2"}), {"a.ipynb": answer(*cells)})
    done = pytest_in(tmp_path, "solutions/tiny", "--grader-submission", "a.ipynb")
    assert "4 failed, 2 passed" in done.stdout
    assert "shape: The shape is (4, 1), and should be (4,)" in done.stdout
    assert "stopped after 0.2 s" in done.stdout


def test_an_unreadable_file_is_one_clear_error(tmp_path):
    write(course(tmp_path), {"a.ipynb": "{"})
    done = pytest_in(tmp_path, "solutions/tiny", "--grader-submission", "a.ipynb")
    assert (done.returncode, "Traceback" in done.stdout + done.stderr) == (4, False), done.stdout


def test_it_is_inert_elsewhere(tmp_path):
    test = """
    import sys, pytest
    def test_it(request):
        assert "numpy" not in sys.modules
        with pytest.raises(pytest.FixtureLookupError):
            request.getfixturevalue("rng")
    """
    write(tmp_path, {"solutions/puzzle/solution.py": "", "solutions/puzzle/test_it.py": test})
    assert "1 passed" in pytest_in(tmp_path).stdout
