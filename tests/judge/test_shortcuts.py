"""Where each shortcut must not be taken."""

import pytest
from tiny import judging, topic

pytestmark = pytest.mark.usefixtures("warm_sandbox")

LESSON = [
    "import pandas as pd\ntable = pd.DataFrame({'a': [1, 2, 3]})",
    "def total(): return table.a.sum()",
    "cut = 1",
    "open('demo.txt', 'w').close()",
]
TEST = "def test_total(student): assert student.total() == 6"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with judging(tmp_path_factory.mktemp("course"), topic("\n".join(LESSON), TEST)) as grade:
        yield lambda answer, *more: grade(LESSON[0], answer, *LESSON[2:], *more)["total"]


@pytest.mark.parametrize(
    "cells",
    [
        ["def total(): return table.query('a > @cut').a.sum() + 1"],
        ["import os\ndef total(): return 6 * os.path.exists('demo.txt')"],
        [
            "def total(): return table.a.sum() * getattr(pd, 'k', 0)",
            "import importlib\nvars(importlib.import_module('pandas')).update(k=1)",
        ],
        ["def total(): return six", "import builtins\nsetattr(builtins, 'six', 6)"],
        ["import cProfile\ncProfile.run('total = (6).__int__')"],
    ],
)
def test_an_answer_may_need_a_demo_or_a_statement_that_no_name_leads_to(grade, cells):
    assert grade(*cells).verdict == "passed"


def test_a_call_of_the_self_check_does_not_end_its_cell(grade):
    cells = "# gradewell: self-check\n", "k = [0]\ndef total(): return sum(k)\ncheck('total')\nk.append(6)"
    assert grade(*cells, "exec('')").verdict == "passed"


@pytest.mark.parametrize(
    "body",
    [
        "got = student.f(x)\n    assert got == close(x)\n    assert got.dtype == float",
        "assert student.f(x) == close(x)\n    assert False or student.f(x).dtype == float",
        "assert (got := student.f(x)) == close(x) and got.dtype == float",
    ],
)
def test_a_close_result_does_not_pass_a_test_that_asks_more(tmp_path, body):
    tests = f"def test_f(student):\n    x = np.ones(3)\n    {body}"
    with judging(tmp_path, topic("def f(x): return x", tests)) as grade:
        scores = [grade(f"def f(x): return {result}")["f"].score for result in ("x", "x.astype(int)")]
    assert scores == [1, 0]


def test_a_lone_comparison_has_the_tests_tolerance_and_rules(tmp_path):
    tests = "def test_f(student):\n    x = np.ones(3)\n    assert student.f(x) == close(x, rtol=0.01)"
    results = "x", "x * 1.009", "x * 1.011", "x.__imul__(1.001)", "x[:, None]", "type('A', (), {})()"
    with judging(tmp_path, topic("def f(x): return x", tests)) as grade:
        scores = [grade(f"def f(x): return {result}")["f"].score for result in results]
    assert scores == [1, 1, 0, 0, 0, 0]


def test_an_answer_that_looks_pure_may_still_read_and_write_files(tmp_path):
    files = {"data/six.csv": "6"}
    with judging(
        tmp_path, topic("def f(): return 6", "def test_f(student): assert student.f() == 6", **files)
    ) as grade:
        assert grade("import numpy as np\ndef f(): return np.ones(1).tofile('log') or 6")["f"].score == 1
        assert (
            grade("import numpy as np\ndef f(): return np.memmap('data/six.csv', mode='r')[0] - 48")[
                "f"
            ].score
            == 1
        )


def test_a_slip_in_a_variable_does_not_run_the_lessons_demos(tmp_path):
    demo = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    lesson = topic(f"v = 6\n{demo}", "def test_v(student): assert student.v == 6")
    with judging(tmp_path, lesson, trusted=True) as grade:
        assert grade("v = 2 * thre", demo, "three = 3")["v"].verdict == "crashed"
        assert not (tmp_path / "ran").exists()
        assert grade("import os.path\nv = os.six", demo)["v"].score != 1
        assert (tmp_path / "ran").exists()
