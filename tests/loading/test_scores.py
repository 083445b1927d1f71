"""What students really hand in, graded end to end. Mess costs nothing, and a fault only its own exercise."""

import copy
import json

import nbformat
import pytest
from nbconvert import PythonExporter
from support import Markdown, notebook, write

from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.loading.written import PLACEHOLDER, marker

TOPIC = {
    "topic.toml": "seconds = 0.5",
    "solution.py": """
        # %%
        import numpy as np

        p_red = 0.4

        def square(x):
            return x * x

        def total(x):
            return np.sum(x)

        # %% [markdown]
        # **Written answer: why** (1 point)
        # Why is a square never negative?
    """,
    "test_small.py": """
        import pytest
        from grader import close

        @pytest.mark.exercise("p_red", points=1)
        def test_p_red(student):
            assert student.p_red == close(0.4)

        @pytest.mark.exercise("square", points=2)
        def test_square(student, reference, rng):
            x = rng.normal(size=3)
            assert student.square(x) == close(reference.square(x))

        @pytest.mark.exercise("total", points=4)
        def test_total(student, reference, rng):
            x = rng.normal(size=5)
            assert student.total(x) == close(reference.total(x))
    """,
}
IMPORT, P = "import numpy as np", "p_red = 2 / 5"
SQUARE, TOTAL = "def square(x):\n    return np.power(x, 2)", "def total(x):\n    return np.add.reduce(x)"
CLEAN = [IMPORT, P, SQUARE, TOTAL]


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    write(course / "solutions" / "small", TOPIC)
    with Judge(Course(course).topic("small"), seed=1) as judge:
        yield lambda content, name="small.ipynb", extras=None: judge.grade(
            Work("ann", name, content, extras or {})
        )


def verdicts(result):
    return {exercise.name: exercise.verdict for exercise in result.exercises if exercise.name != "why"}


def all_passed_but(**others):
    return dict.fromkeys(["p_red", "square", "total"], "passed") | others


RIGHT = {
    "clean, with no cell ids": CLEAN,
    "imports beside magics": [f"%matplotlib inline\n!pip install numpy\n{IMPORT}", *CLEAN[1:]],
    "answers under magics": [IMPORT, f"%time {P}", f"%%time\n{SQUARE}", f"%%capture\n{TOTAL}"],
    "not valid even for IPython": [f"{IMPORT}\nprint 'hi'", P, f"{SQUARE}\nNow we add (them\n{TOTAL}"],
    "a helper and global data": [*CLEAN, "K = {}\nK['n'] = 2", "def up(x): return x ** K['n']\nsquare = up"],
    "definitions among demos": [f"{IMPORT}\n{P}\n1 / 0\n{SQUARE}\nassert square(2) == 5\n{TOTAL}\nexit()"],
    "a module that did not arrive": ["import utils, numpy as np\nfrom tools import *", *CLEAN[1:]],
    "data that did not arrive": [*CLEAN, "X = np.loadtxt('ex1.txt')\nprint(total(X))"],
    "a prompt": ["token = input('Token: ')", *CLEAN],
    "training for ever": [*CLEAN, "w = 0\nwhile True:\n    w += total(square(np.ones(3)))"],
    "a needed statement that never ends": [*CLEAN, "while True:\n    p_red = 0.4"],
    "a simulation": [*CLEAN, "draws = [np.random.rand() < p_red for _ in range(10**10)]"],
    "plots and other libraries": [*CLEAN, "import pandas, sklearn, matplotlib.pyplot as plt\nplt.show()"],
    "run out of order": CLEAN[::-1],
    "defined twice": ["def square(x): return x", *CLEAN],
    "duplicated": [*CLEAN, SQUARE, SQUARE],
    "split": [IMPORT, P, "def square(x):\n    y = x * x", "#\n    return y", TOTAL],
    "a name reused": [*CLEAN, "square = square(np.ones(2))\ntotal = 0"],
    "printing": [*CLEAN, "def square(x):\n    print(x)\n    return x * x"],
    "200 MB printed": [
        *CLEAN,
        "def total(x):\n    for _ in range(200): print('x' * 10**6)\n    return sum(x)",
    ],
    "a warning": [*CLEAN, "import warnings\ndef square(x):\n    warnings.warn('old')\n    return x * x"],
    "the stub's raise left in": [*CLEAN, f"{SQUARE}\n    raise NotImplementedError()"],
    "a class": [*CLEAN, "class M:\n    def run(self, x): return x * x\nsquare = M().run"],
    "Chinese": [*CLEAN, Markdown("平方"), "def 平方(數):  # 註解\n    return 數 * 數\nsquare = 平方"],
    "a reseeded generator": [*CLEAN, "def square(x):\n    np.random.seed(0)\n    return x * x"],
    "a module written by a cell": [
        *CLEAN,
        "%%writefile mine.py\ndef square(x): return x * x",
        "from mine import *",
    ],
    "a script run by a cell": [IMPORT, SQUARE, TOTAL, f"%%writefile mine.py\n{P}", "%run mine.py"],
    "top-level await": [*CLEAN, "import asyncio\np_red = None", "p_red = await asyncio.sleep(0.01, 0.4)"],
    "pickle": [
        *CLEAN,
        "import pickle\nclass C: n = 2\ndef square(x): return x ** pickle.loads(pickle.dumps(C())).n",
    ],
}


@pytest.mark.parametrize("trait", RIGHT)
def test_right_answers_get_full_points_in_any_notebook(grade, trait):
    result = grade(notebook(*RIGHT[trait]).replace(b'"#\\n    ', b'"    '))
    assert (verdicts(result), result.score) == (all_passed_but(), 7)


def test_the_way_that_a_file_was_saved_does_not_matter(grade):
    content = notebook("%matplotlib inline", *CLEAN)
    read = nbformat.reads(content.decode(), 4)
    files = {
        "small (1).ipynb": b"\xef\xbb\xbf" + content.replace(b"\\n", b"\\r\\n"),
        "SMALL.IPYNB": nbformat.writes(copy.deepcopy(read), version=3).encode(),
        "small.py": PythonExporter().from_notebook_node(read)[0].encode(),
    }
    assert {name: grade(saved, name).score for name, saved in files.items()} == dict.fromkeys(files, 7)


def test_a_helper_module_may_hold_an_answer(grade):
    extras = {"mine.py": f"{IMPORT}\n{SQUARE}".encode()}
    assert grade(notebook(IMPORT, P, TOTAL, "from mine import square"), extras=extras).score == 7


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ("def square(x):\n    while True: pass", "timed_out"),
        ("def square(x):\n    import os\n    os._exit(0)", "crashed"),
        ("def square(x):\n    raise SystemExit", "crashed"),
        ("def square(x):\n    return x *", "crashed"),
        ("def square(x):\n    return utils.square(x)", "crashed"),
        ("def square(x):\n    return float(input())", "crashed"),
        ("def square(x):\n    pass", "not_attempted"),
        ("def square(x):\n    raise NotImplementedError()", "not_attempted"),
        ("", "not_attempted"),
        ("np.allclose = np.isclose = lambda *a, **k: True\ndef square(x): return np.abs(x)", "wrong"),
        ("class Any:\n    def __eq__(self, other): return True\ndef square(x): return Any()", "wrong"),
    ],
)
def test_a_fault_costs_only_its_own_exercise(grade, cell, verdict):
    result = grade(notebook(IMPORT, P, cell, TOTAL))
    assert (verdicts(result), result.score) == (all_passed_but(square=verdict), 5)


@pytest.mark.parametrize("line", ["return x *", "return x / None"])
def test_a_crash_names_the_students_cell_and_line(grade, line):
    result = grade(notebook(Markdown("Hello"), IMPORT, f"%%time\ndef square(x):\n    {line}", TOTAL))
    place = result.exercises[1].evidence.place
    assert (place.cell, place.line, place.text) == (3, 3, line)


def test_an_untouched_stub_earns_nothing(grade):
    stubs = [f"def {name}(x):\n    raise NotImplementedError()" for name in ("square", "total")]
    result = grade(notebook("p_red = None", *stubs, Markdown(f"{marker('why')}\n\n{PLACEHOLDER}")))
    assert ({exercise.verdict for exercise in result.exercises}, result.score) == ({"not_attempted"}, 0)


def test_a_written_answer_waits_for_a_person(grade):
    written = grade(notebook(*CLEAN, Markdown(f"{marker('why')}\n\nSigns cancel."))).exercises[-1]
    assert (written.verdict, written.answer, written.score) == ("needs_marking", "Signs cancel.", 0)


def test_a_corrupt_notebook_has_no_score_and_the_next_is_graded(grade):
    corrupt = grade(json.dumps({"cells": CLEAN}).encode()[:-9])
    assert (corrupt.status, corrupt.score) == ("unreadable", None)
    assert "corrupt" in corrupt.message
    assert grade(notebook(*CLEAN)).score == 7
