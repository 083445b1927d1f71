"""The self-check agrees with the final grade, holds no solution, and needs only numpy."""

import ast
import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy
import pytest
from support import grader, notebook, write
from tiny import SOLUTION, TESTS, course, judging

from grader.authoring.release.publish import release
from grader.course.topic import Course
from grader.loading.passages import SELF_CHECK
from grader.selfcheck.embed import contents

MORE_TESTS = '''
@pytest.mark.hidden
@pytest.mark.exercise("double")
def test_secret(student):
    """Doubles a secret number."""
    assert student.double(31337.5) == close(62675)

@pytest.mark.exercise("answer")
def test_answer(student, reference):
    assert student.answer == close(reference.answer)
'''
FILES = {"solution.py": f"{SOLUTION}\nanswer = 271828.5\n", "test_tiny.py": TESTS + MORE_TESTS}
ANSWERS = [
    "",
    "def centre(x): return x.sum()",
    "def spread(x): return -np.var(x)",
    "def double(x): print(2 * x)",
    "def double(x):\n    x *= 2\n    return x",
    "def double(x): return x[99]",
    "def double(x): pass",
    "def double(x): raise NotImplementedError",
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = course(tmp_path_factory.mktemp("course"), FILES)
    release(Course(home).topic("tiny"))
    return home


@pytest.fixture(scope="module")
def setup(home):
    cells = json.loads((home / "assignments/tiny/tiny.ipynb").read_bytes())["cells"]
    return next(source for cell in cells if SELF_CHECK in (source := "".join(cell["source"])))


def test_it_gives_the_final_grades_verdicts_and_hints(tmp_path, setup, notebook_names, capsys):
    words = {"passed": "Passed", "wrong": "Wrong", "crashed": "Crashed", "not_attempted": "Not attempted"}
    with judging(tmp_path, FILES) as grade:
        for code in ANSWERS:
            rest = SOLUTION.partition("def double")[0] if "double" in code else SOLUTION
            exec(f"{rest}\n{code}", names := notebook_names(setup))
            for result in list(grade(rest, code).values())[:3]:
                names["check"](result.name)
                shown = capsys.readouterr().out
                assert f"{result.name}: {words[result.verdict]}" in shown, code
                assert (result.hint or "") in shown, code


def test_it_says_what_it_cannot_check(setup, notebook_names, capsys):
    cells = f"{SOLUTION}\nanswer = 1\ncheck()\nanswer = 'one'\ncheck('answer')\ncheck('nope')"
    exec(cells, notebook_names(setup))
    shown = capsys.readouterr().out
    assert "also checks: Doubles a secret number." in shown
    assert shown.index("answer: Not checked here") < shown.index("answer: Wrong") < shown.index("Give one of")


def test_what_a_student_prints_cannot_break_the_output(setup, notebook_names, capsys):
    exec("def double(x): print('\\x1b[2J\\ud800\\u202e')\ncheck('double')", notebook_names(setup))
    assert r"\x1b[2J\ud800\u202e" in capsys.readouterr().out


def test_it_holds_no_solution_hidden_case_or_variable(setup, home):
    everything = b"".join(contents(setup).values())
    for secret in (b"SOLUTION-ONLY", b"TEST-ONLY", b"np.sum(x)", bytes(home)):
        assert secret not in everything
    for number in (31337.5, 271828.5):
        assert numpy.float64(number).tobytes() not in everything


def test_it_runs_with_numpy_alone(tmp_path, setup):
    for folder in Path(numpy.__file__).parent.parent.glob("numpy*"):
        (tmp_path / folder.name).symlink_to(folder)
    write(tmp_path, {"mine.py": f"{setup}\n{SOLUTION}\ndef centre(x): return x.sum()\ncheck()".encode()})
    done = subprocess.run(
        [sys.executable, "-S", "mine.py"], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert "Hint: That is the total." in done.stdout, done.stderr


def test_on_python_3_10_it_says_so_in_one_sentence(setup, monkeypatch, capsys):
    packed = contents(setup)
    for module in ("selfcheck.pending", "loading.names", "i18n"):  # these let "Run all" work there
        ast.parse(packed[f"grader.{module}"], feature_version=(3, 10))
    monkeypatch.setattr(sys, "version_info", (3, 10, 13))
    exec(f"{setup}\ncheck()", {})
    assert capsys.readouterr().out.startswith("The self-check needs Python 3.11 or later.")


def test_the_command_checks_a_saved_notebook_anywhere(tmp_path, setup):
    endless = "def double(x):\n    for _ in range(10**9): pass"
    write(tmp_path, {"mine (1).ipynb": notebook(setup, SOLUTION, "def centre(x): return x.sum()", endless)})
    as_in_background = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    done = grader("check", "mine (1).ipynb", cwd=tmp_path, preexec_fn=as_in_background)
    assert done.returncode == 1
    for line in ("Hint: That is the total.", "spread: Passed", "double: Timed out", "found no answer"):
        assert line in done.stdout


def test_a_file_without_the_cell_is_checked_by_the_stub_nearby(tmp_path, home):
    write(tmp_path, {"mine.py": FILES["solution.py"]})
    assert grader("check", tmp_path / "mine.py", cwd=home).returncode == 0
    done = grader("check", "mine.py", cwd=tmp_path)
    assert (done.returncode, "has no self-check" in done.stderr) == (2, True)
