"""Public tests, placed tests, modules and renamed exercises, in a kernel and in `grader check`."""

import shutil
from contextlib import contextmanager

import pytest
from jupyter_client.manager import start_new_kernel
from support import notebook, write
from tiny import SOLUTION

from grader.selfcheck.embed import contents
from grader.selfcheck.file import check_file

LAYERS = """
def affine(x):
    ### BEGIN SOLUTION
    return 3 * x + 1
    ### END SOLUTION

def network(x):
    ### BEGIN SOLUTION
    return affine(x) ** 2
    ### END SOLUTION
"""
LESSON = """
# %%
import layers
from layers import affine

# %%
def sq(x):
    ### BEGIN SOLUTION
    return abs(x) * abs(x)
    ### END SOLUTION

# %%
### BEGIN SOLUTION
ans = 1
### END SOLUTION

# %%
# Tests for q1 run here.

# %%
### BEGIN SOLUTION
ans = 2
### END SOLUTION

# %%
# Tests for q2 run here.
"""
TESTS = '''
import pytest
from grader import award, close

def run_cell(student, code):
    exec(code, vars(student))

@pytest.mark.exercise("affine")
def test_affine(student, reference, rng):
    x = rng.normal()
    assert student.affine(x) == close(reference.affine(x))

@pytest.mark.exercise("network")
def test_network(student, reference, rng):
    x = rng.normal()
    assert student.network(x) == close(reference.network(x))

@pytest.mark.public
@pytest.mark.exercise("sq", formerly="square")
@pytest.mark.parametrize(("x", "y"), [(3, 9), (-0.1, 0.01)])
def test_sq(student, x, y):
    assert student.sq(x) == pytest.approx(y, rel=1e-9)
    with pytest.raises(TypeError):
        student.sq("a")

@pytest.mark.public
@pytest.mark.exercise("q1")
def test_q1(student):
    if student.ans == -1:
        award(0.5)
    assert student.ans == close(1), "Count again."

@pytest.mark.public
@pytest.mark.inside
@pytest.mark.exercise("q2")
def test_q2(student):
    run_cell(student, """check = ans > 0
assert check and ans == 2""")

LEAST = -1

@pytest.mark.public
@pytest.mark.exercise("sq", points=0)
def test_sq_of_nothing(student):
    """Squares zero."""
    assert student.sq(0) > LEAST

@pytest.mark.hidden
@pytest.mark.exercise("q2")
def test_q2_secretly(student):
    assert student.ans != 31337
'''
RIGHT = "def sq(x): return x * x"


@pytest.fixture(scope="module")
def stub(released):
    return released({"solution.py": LESSON, "layers.py": LAYERS, "test_tiny.py": TESTS, "mistakes.py": None})


@pytest.fixture
def home(stub, tmp_path):
    shutil.copy(stub[0] / "layers.py", tmp_path)
    return tmp_path


def answered(stub, sq=RIGHT, first="ans = 1", second="ans = 2"):
    answers = iter([sq, first, second])
    return [next(answers) if "YOUR CODE HERE" in cell else cell for cell in stub[1]]


@contextmanager
def kernel(folder):
    """One without pytest, and with no Gradewell."""
    manager, client = start_new_kernel(cwd=folder)

    def run(*cells, kind="text/plain"):
        for cell in cells:
            messages = []
            reply = client.execute_interactive(cell, output_hook=messages.append, timeout=120)
            assert reply["content"]["status"] == "ok", cell[:200]
        return "".join(each["content"].get("data", {}).get(kind, "") for each in messages)

    try:
        run("import sys; sys.modules.update(pytest=None, grader=None)")
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_the_stub_shows_public_tests_at_their_place_and_nothing_secret(stub):
    folder, cells = stub
    assert '# Tests for q2 run here.\ncheck("q2")\n# check = ans > 0\n# assert check and ans == 2' in cells
    assert any(cell.startswith('check("sq")\n# assert sq(x) == pytest.approx(y, ') for cell in cells)
    assert any(cell.endswith("\n# Squares zero.") for cell in cells)  # its code needs the test file's LEAST
    assert "import layers\nfrom layers import affine" in cells
    assert "3 * x" not in (folder / "layers.py").read_text()
    assert b"31337" not in contents(cells[0])["recording"]


def test_a_student_works_through_it_in_a_kernel(stub, home):
    with kernel(home) as run:
        shown = run(*stub[1])
        assert shown.count("Not attempted") == 5, shown
        shown = run(*answered(stub, "def sq(x): return -1", "ans = -1", "ans = 5"))
        for text in ("sq: Wrong", "It earns 50%", "This test fails: `assert check and ans == 2`"):
            assert text in shown
        assert "The left side is 7, and the right side is 1.\n    Count again." in run('ans = 7; check("q1")')

        write(home, {"layers.py": LAYERS.replace("3 * x", "4 * x")})
        shown = run(*answered(stub))
        for text in ("affine: Wrong", "network: Passed", "q1: Passed", "q2: Passed the tests that", "4 of 5"):
            assert text in shown
        write(home, {"layers.py": LAYERS})
        assert "5 of 5" in run("check()")
        write(home, {"layers.py": f"{LAYERS}\n("})
        assert "layers.py now has a syntax error" in run("check()")
        assert "sq: Passed" in run("del sq\ndef square(x): return x * x", 'check("square")')

        html = run(
            "def sq(x): raise ValueError('<script>alert(1)</script>')", 'check("sq")', kind="text/html"
        )
        assert "&lt;script&gt;" in html and "<script>" not in html
        html = run("layers.affine = affine = lambda x: '<script>'", 'check("affine")', kind="text/html")
        assert "&lt;script&gt;" in html and "<script>" not in html


def test_a_lesson_may_have_its_own_check(released, capsys):
    cells = released({"solution.py": f"def check(x): return 'ours'\nprint(check(1))\n{SOLUTION}"})[1]
    exec("\n".join([*cells[:-1], SOLUTION, cells[-1], "print(check(1))"]), {})
    assert capsys.readouterr().out.endswith("3 of 3 exercises pass the self-check.\nours\n")


@pytest.mark.parametrize(
    ("answers", "failed"),
    [
        ({}, ""),
        ({"sq": "def sq(x): return -1"}, "sq"),
        ({"first": "ans = 2"}, "q1"),
        ({"second": "ans = 1"}, "q2"),
    ],
)
def test_the_command_runs_them_at_their_place(stub, home, answers, failed):
    write(home, {"layers.py": LAYERS, "mine.ipynb": notebook(*answered(stub, **answers))})
    shown, passed = check_file(home / "mine.ipynb", home)
    assert [line for line in shown.splitlines() if line[0] in "✗–"] == [f"✗ {failed}: Wrong"] * bool(failed)
    assert passed == (not failed)
