"""A point is lost only to the student's own mistake. What our environment causes works, or has no score."""

import errno
import json
import os
import subprocess
import sys

import psutil
import pytest
from inprocess import grader_here
from support import notebook, write
from tiny import course, judging, topic

from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge

pytestmark = pytest.mark.usefixtures("warm_sandbox")

SOLUTION = "v = 6\ndef f(x):\n    return x + 1"
TESTS = "def test_v(student): assert student.v == 6\ndef test_f(student): assert student.f(1) == 2"
FILES = topic(SOLUTION, TESTS, **{"data/p.csv": "a\n1\n2\n3\n", "topic.toml": "seconds = 2"})
F = "def f(x): return x + 1"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with judging(tmp_path_factory.mktemp("course"), FILES) as grade:
        yield grade


@pytest.mark.parametrize(
    "cells",
    [
        ["import pandas as pd\nv = pd.read_csv('/content/drive/MyDrive/hw/p.csv').a.sum()"],
        ["import numpy as np\nv = np.loadtxt(r'C:\\Users\\me\\p.csv', skiprows=1).sum()"],
        ["import shutil\nshutil.copy('data/p.csv', 'mine.csv')", "v = len(open('mine.csv').read()) - 2"],
        ["open('data/p.csv', 'a').write('6')", "v = int(open('data/p.csv').read()[-1])"],
        ["v = int(open('data/mine.txt').read())"],
        ["from google.colab import drive\ndrive.mount('/content/drive')\nv = 6"],
        ["!mkdir -p out\nopen('out/a', 'w').write('6')\nv = int(open('out/a').read())"],
        ["import psutil\nv = 6 * (psutil.Process().memory_info().rss > 0)"],
        ["import asyncio\nasync def six(): return 6\nv = asyncio.run(six())"],
        ["def same[T](x: T) -> T: return x\nv = same(6)"],
        ['def six(d=None):\n    return 6 if not d else f"{d["k"]}"\nv = six()'],
        ["import inspect\ndef g(): return 6\nv = int(inspect.getsource(g).split()[-1])"],
    ],
)
def test_what_can_be_made_to_work_works(grade, cells):
    result = grade(*cells, F, extras={"data/mine.txt": b"6", "x" * 300: b""})["v"]
    assert (result.verdict, result.message) == ("passed", "")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["import absent\nv = absent.six"], "the module absent is not installed"),
        (["from absent import *\nv = six"], "the module absent is not installed"),
        (["import absent\nv = [0]\nv = absent.fill(v)"], "the module absent is not installed"),
        (
            ["from scipy.integrate import simps\nv = simps([6, 6])"],
            "scipy.integrate that is installed has no simps",
        ),
        (["import numpy as np\nv = np.safe_eval('6')"], "was removed"),
        (["import pandas as pd\nv = pd.Series([1]).append(pd.Series([5])).sum()"], "has no append"),
        (["import subprocess\nv = int(subprocess.getoutput('echo 6'))"], "the sandbox refuses"),
        (["!unzip more.zip", "v = int(open('more.txt').read())"], "a shell command"),
        (["%%bash --out six\necho 6", "v = int(six)"], "the sandbox refuses"),
        (["!test -f data/p.csv", "v = 6 + _exit_code"], "the sandbox refuses"),
        (["!sed -i s/3/6/ data/p.csv", "v = int(open('data/p.csv').read().split()[-1])"], "meant to change"),
        (["%%bash\necho 6 >>data/p.csv\nls", "v = int(open('data/p.csv').read()[-2])"], "meant to change"),
        (["%%writefile mine.py\nimport absent\nsix = 6", "%run mine.py", "v = six"], "the module absent"),
        (["exec('import absent; six = 6')", "v = six"], "the module absent"),
        (["v = int(open('/content/drive/other.txt').read())"], "student's own machine"),
        pytest.param(
            ['d = {"k": 6}\nv = int(f"{d["k"]}")'],
            "newer Python",
            marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="it works here"),
        ),
    ],
)
def test_what_cannot_has_no_score_and_names_its_cause(grade, cells, cause):
    results = grade(*cells, F)
    assert (results["v"].score, results["f"].verdict) == (None, "passed")
    assert cause in results["v"].obstacle


@pytest.mark.parametrize(
    "cells",
    [
        ["import absent\nabsent.show()", "v = 7"],
        ["import math\nv = math.sqr(36)"],
        ["!curl http://example.invalid/p.csv > p.csv\n!rm old.zip", "v = len(open('p.csv').read())"],
        ["!unzip more.zip", "v = six"],
        ["from math import sqr\nv = sqr(36)"],
        ["import numpy as np\nv = np.six"],
        ["v = int(open('never_made.txt').read())"],
        ["raise PermissionError('mine')\nv = 6 +"],
        ["v = f'{1 +}'"],
    ],
)
def test_the_students_own_slip_still_costs_its_points(grade, cells):
    assert grade(*cells, F)["v"].score == 0


@pytest.mark.parametrize(
    "old_call",
    [
        "import pandas as pd\nv = pd.DataFrame({'a': [1, 5]}).sort('a').a.sum()",
        "import pandas as pd\nv = pd.DataFrame({'a': [6], 'b': [0]}).drop('b', 1).a.sum()",
        "from sklearn.tree import DecisionTreeRegressor as Tree\nv = Tree(criterion='mse').fit([[0]], [6])",
    ],
)
def test_a_saved_notebook_can_show_that_a_call_worked_for_the_student(tmp_path, old_call):
    saved = json.loads(notebook(old_call))
    with Judge(Course(course(tmp_path, FILES)).topic("tiny"), 1) as judge:
        for count, score in [(1, None), (None, 0)]:
            saved["cells"][0]["execution_count"] = count
            work = Work("s", "s.ipynb", json.dumps(saved).encode(), {})
            assert judge.grade(work).exercises[0].score == score


def test_a_function_that_the_student_changed_after_running_it_is_not_taken_for_a_librarys(tmp_path):
    saved = json.loads(notebook("def twice(x, y): return x + y", "v = twice(3)"))
    saved["cells"][1]["execution_count"] = 2
    with Judge(Course(course(tmp_path, FILES)).topic("tiny"), 1) as judge:
        assert judge.grade(Work("s", "s.ipynb", json.dumps(saved).encode(), {})).exercises[0].score == 0


@pytest.mark.parametrize(("number", "verdict"), [(3, "passed"), (2, "wrong")])
def test_a_module_of_the_students_finds_a_running_shell(grade, number, verdict):
    module = b"from IPython import get_ipython\nget_ipython().run_line_magic('matplotlib', 'inline')\nK = 2"
    results = grade("import visuals", f"v = visuals.K * {number}", F, extras={"visuals.py": module})
    assert (results["v"].verdict, results["f"].verdict) == (verdict, "passed")


def test_a_needed_statement_that_overruns_is_timed_out(tmp_path):
    with judging(tmp_path, FILES | {"topic.toml": "seconds = 0.2"}) as grade:
        result = grade("w = [0]", "for _ in range(10**9): w[0] = 6", "v = w[0]")["v"]
    assert (result.verdict, result.evidence.place.cell) == ("timed_out", 2)


def test_an_error_that_cannot_be_put_into_words_is_still_named(grade):
    mute = "class Mute(ValueError):\n    def __str__(self): return 1 / 0\ndef f(x): raise Mute"
    assert "Mute" in grade("v = 6", mute)["f"].message


def test_a_full_width_semicolon_is_named(grade):
    result = grade("import numpy as np；", "v = np.sum([6])", "def f(x): return np.add(x, 1)")
    assert all("；" in each.message for each in result.values())


def test_many_data_files_are_not_counted_against_the_student(tmp_path):
    many = {f"data/{n}.txt": "x" for n in range(2010)}
    with judging(tmp_path, FILES | many) as grade:
        assert (
            grade("import time\ntime.sleep(0.3)\nv = len(open('data/2009.txt').read()) * 6")["v"].score == 1
        )


def test_counters_that_psutil_cannot_read_stop_nothing(grade, monkeypatch):
    monkeypatch.setattr(psutil.Process, "io_counters", lambda self: int("not a number"))
    assert grade("import time\ntime.sleep(0.2)\nv = 6")["v"].score == 1


def test_a_full_temporary_folder_is_our_fault_and_is_graded_again(tmp_path):
    write(
        course(tmp_path, FILES),
        {"in/a/a.py": f"v = len(open('big').read(6))\n{F}", "in/a/big": b"x" * 3_000_000},
    )
    (small := tmp_path / "small").mkdir()
    script = f"mount -t tmpfs -o size=2m none {small} && "
    script += f"TMPDIR={small} {sys.executable} -m grader grade tiny in --out out"
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, os.strerror(errno.ENOSPC) in done.stdout) == (1, True), done
    assert grader_here("grade", "tiny", "in", "--out", "out", cwd=tmp_path).returncode == 0
    assert json.loads((tmp_path / "out/results.json").read_text())["submissions"][0]["score"] == 2


def test_a_solution_that_needs_the_whole_lesson_gets_it_and_leaves_the_course_alone(tmp_path):
    solution = """
    import pandas as pd
    cut = 0
    pd.read_csv("data/p.csv").query("a > @cut").to_csv("data/clean.csv")
    v = pd.read_csv("data/clean.csv").a.sum()
    """
    tests = "def test_v(student, reference): assert student.v == reference.v == 6"
    with judging(tmp_path, topic(solution, tests, **{"data/p.csv": "a\n0\n6\n"})) as grade:
        assert [grade(each)["v"].verdict for each in (solution, solution.replace("= 0", "= 9"))] == [
            "passed",
            "wrong",
        ]
    assert os.listdir(tmp_path / "solutions/tiny/data") == ["p.csv"]


@pytest.mark.parametrize("helper", ["", "def slow(a, b): pass"])
@pytest.mark.parametrize("body", ["return slow(a, b)", "total = slow(list(b), a)\n    return float(total)"])
def test_an_unwritten_helper_is_not_lent_to_an_answer_that_hands_over_to_it(tmp_path, helper, body):
    solution = "def slow(a, b): return a[0] * b[0]\ndef fast(a, b): return b[0] * a[0]\n"
    solution += "def twice(a): return 2 * slow(a, a)"
    tests = """
    def test_slow(student): assert student.slow([2], [3]) == 6
    def test_fast(student): assert student.fast([2], [3]) == 6
    def test_twice(student): assert student.twice([3]) == 18
    """
    with judging(tmp_path, topic(solution, tests)) as grade:
        results = grade(helper, f"def fast(a, b):\n    {body}", "def twice(a): return 2 * slow(a, a)")
    assert [each.score for each in results.values()] == [0, 0, 1]


def test_a_notebook_for_another_release_has_no_score_where_it_would_lose(tmp_path):
    with judging(tmp_path, FILES) as grade:
        results = grade("# Gradewell release 0123abcd of tiny\nv = 6\ndef old_name(x): return x + 1")
    assert (results["v"].score, results["f"].score, "release" in results["f"].obstacle) == (1, None, True)


def test_a_failed_star_import_does_not_excuse_a_syntax_error(grade):
    assert grade("from absent import *", "def f(x):\n      y = x\n    return y + 1")["f"].verdict == "crashed"


def test_a_variable_that_holds_an_object_is_not_lent(tmp_path):
    solution = "import io\nlog = io.StringIO('a')\nsize = len(log.getvalue())"
    tests = "def test_log(student): assert student.log.getvalue() == 'a'\n"
    tests += "def test_size(student): assert student.size == 1"
    with judging(tmp_path, topic(solution, tests)) as grade:
        size = grade(solution.replace("'a'", "'ab'"))["size"]
    assert (size.verdict, size.helped_by) == ("wrong", ())


def test_a_statement_that_only_starts_like_the_lessons_keeps_its_obstacle(tmp_path):
    lesson = "import os\nv = [6]\nif v:\n    v.sort(), os.system('true') and 1 / 0"
    with judging(tmp_path, topic(lesson, "def test_v(student): assert student.v == [6]")) as grade:
        result = grade("v = [0]\nif v:\n    import absent\n    v[0] = absent.six")["v"]
    assert (result.score, "absent is not installed" in result.obstacle) == (None, True)
