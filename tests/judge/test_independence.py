"""No grade depends on another student, on the order of the class, on `--jobs` or on a shortcut."""

import random
from dataclasses import fields

import pytest
from pooling import grade_all
from support import notebook
from tiny import SOLUTION, TESTS, course, judging, topic

from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.judge.shortcuts import Shortcuts

pytestmark = pytest.mark.usefixtures("warm_sandbox")

SORT = "def f(xs):\n    xs.sort()"
SORTS = "@pytest.mark.exercise('f', mutates=True)\n{}\n    student.f({data})\n    assert {data} == [1, 2, 3]"
SHARED_LISTS = {
    "class": {
        "tests": "class TestSort:\n  data = [3, 1, 2]\n  "
        + SORTS.format("  def test_it(self, student):", data="self.data")
    },
    "instance": {
        "tests": "class TestSort:\n  "
        + SORTS.format(
            "  def test_it(self, student):\n    vars(self).setdefault('d', [3, 1, 2])", data="self.d"
        )
    },
    "default": {"tests": SORTS.format("def test_f(student, xs=[3, 1, 2]):", data="xs")},
    "conftest": {
        "tests": SORTS.format("def test_f(student, xs):", data="xs"),
        "conftest.py": "import pytest\nDATA = [3, 1, 2]\n@pytest.fixture\ndef xs(): return DATA",
    },
    "module": {
        "tests": "import common\n" + SORTS.format("def test_f(student):", data="common.DATA"),
        "common.py": "DATA = [3, 1, 2]",
    },
    "closure": {
        "tests": "get = (lambda xs: lambda: xs)([3, 1, 2])\n"
        + SORTS.format("def test_f(student):", data="get()")
    },
    "object": {
        "tests": "import types\nbox = types.SimpleNamespace(xs=[3, 1, 2])\n"
        + SORTS.format("def test_f(student):", data="box.xs")
    },
    "function": {
        "tests": "def get(): return [3, 1, 2]\n"
        + SORTS.format(
            "def test_f(student):\n    global get\n    xs = get()\n    get = lambda: xs", data="xs"
        )
    },
    "solution": {"tests": "from solution import DATA\n" + SORTS.format("def test_f(student):", data="DATA")},
}


@pytest.mark.parametrize("place", SHARED_LISTS)
def test_no_list_carries_one_students_work_to_the_next(tmp_path, place):
    files = dict(SHARED_LISTS[place])
    with judging(tmp_path, topic(f"DATA = [3, 1, 2]\n{SORT}", files.pop("tests"), **files)) as grade:
        answers = (
            "def f(xs): len(xs)",
            SORT,
            "def f(xs): len(xs)",
            "def f(xs): xs.append(7171)",
            "def f(xs): xs.reverse()",
            SORT,
        )
        results = [grade(answer)["f"] for answer in answers]
    assert [each.score for each in results] == [0, 1, 0, 0, 0, 1]
    assert "7171" not in repr(results[4])


@pytest.mark.parametrize(
    "source",
    [
        "import itertools\ndraw = itertools.count(1).__next__",
        "numbers = (n for n in range(1, 999))\ndef draw(): return next(numbers)",
        "import random\nstream = random.Random(4)\ndef draw(): return stream.randint(1, 10**6)",
        "def make():\n    if False: unset = 0\n    return lambda: 1 or unset\ndraw = make()",
        "n = 0\ndef draw():\n    global n\n    n += 1\n    return n",
    ],
)
def test_every_student_is_asked_the_same(tmp_path, source):
    conftest = f"import pytest\n{source}\n@pytest.fixture\ndef x(): return draw()"
    tests = "def test_f(student, x): assert student.f(x) == close(x + 1)"
    with judging(tmp_path, topic("def f(x): return x + 1", tests, **{"conftest.py": conftest})) as grade:
        assert len({grade("def f(x): return x")["f"].evidence.call for _ in range(3)}) == 1


@pytest.mark.parametrize("how", ["from conftest_clock import now", "now = __import__('time').monotonic"])
def test_a_slow_answer_does_not_inherit_a_fast_ones_pass(tmp_path, how):
    tests = f"{how}\ndef test_f(student):\n    student.f(0)\n    start = now()\n"
    tests += "    assert student.f(1) == 1 and now() - start < 1"
    files = {"conftest_clock.py": "from time import monotonic as now", "topic.toml": "seconds = 9"}
    with judging(tmp_path, topic("def f(x): return x", tests, **files)) as grade:
        assert grade("def f(x): return x")["f"].score == 1
        assert grade("import time\ndef f(x): return time.sleep(1.1 * x) or x")["f"].score == 0


VERSIONS = {
    "centre": [
        "x.mean()",
        "x.mean()",
        "x.sum()",
        "np.median(x)",
        "x[99]",
        "K * x.mean()",
        "table['k'] * x.mean()",
    ],
    "spread": ["np.mean((x - centre(x)) ** 2)", "x.var()", "x.std()", "np.sum((x - centre(x)) ** 2)", "None"],
    "double": [
        "2 * x",
        "2 * x",
        "x + x[:1]",
        "x.__imul__(2)",
        "(1 + K) * x",
        "calls.append(0) or 2 * x",
        "absent(x)",
    ],
}
EXTRAS = [
    "K = 2",
    "table['k'] = 3",
    "print(centre(np.ones(3)))",
    "1 / 0",
    "np.seterr(all='raise')",
    "exec('K = 3')",
]


def make_class(size):
    rng = random.Random(10)
    for n in range(size):
        cells = ["import numpy as np\nK = 1\ntable = {'k': 1}\ncalls = []\ntotal = centre = None"]
        cells += [f"def {name}(x):\n    return {rng.choice(bodies)}" for name, bodies in VERSIONS.items()]
        cells += [
            *rng.sample(EXTRAS, rng.randrange(3)),
            rng.choice(["total = K + 2", "total = centre(np.full(2, 3))"]),
        ]
        yield Work(str(n), "a.ipynb", notebook(*cells), {})


def test_grades_are_equal_with_each_shortcut_off_in_reverse_and_for_any_jobs(tmp_path):
    tests = TESTS + "\n@pytest.mark.exercise('total')\ndef test_total(student): assert student.total == 3"
    files = {"solution.py": f"{SOLUTION}\ntotal = 3", "test_tiny.py": tests.replace("[9, 3]", "[9, 3, 4, 5]")}
    lesson, works = Course(course(tmp_path, files)).topic("tiny"), list(make_class(30))

    def grades(works=works, jobs=1, **off):
        with Judge(lesson, 5, shortcuts=Shortcuts(**off)) as judge:
            return {
                result.student: [(each.verdict, each.score, each.helped_by) for each in result.exercises]
                for result in grade_all(judge, works, jobs)
            }

    expected = grades()
    assert {verdict for found in expected.values() for verdict, *_ in found} >= {"passed", "wrong", "crashed"}
    names = [each.name for each in fields(Shortcuts)]
    assert grades(works[::-1]) == grades(jobs=3) == expected
    assert grades(jobs=2, **dict.fromkeys(names, False)) == expected
    for name in names:
        assert grades(jobs=2, **{name: False}) == expected, name
