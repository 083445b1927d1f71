"""It never says "passed" for what it did not run, and keeps fixed answers secret."""

import json
import re
import shutil
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, notebook, write
from tiny import SOLUTION, course, judging, topic

import grader as gradewell
from grader.authoring.release.publish import edition_of, release
from grader.course.modules import imported_modules
from grader.course.topic import Course
from grader.i18n import catalogue
from grader.selfcheck import package
from grader.selfcheck.embed import contents, setup_cell
from grader.selfcheck.file import check_file
from grader.selfcheck.recording import loads

LIBRARY_READERS = ("libraries", "figures")  # they import a library only to read its values
LESSON = """
# %%
import numpy as np

def norm(x):
    return float(np.sqrt((x**2).sum()))

def unit(x):
    return x / norm(x)

def length(x):
    return norm(x)

def best():
    return 271828.5

chance = 0.3125
rate = 0.5

# %% [markdown]
# **Written answer: why** (1 point)
# Why?
"""
TESTS = """
def test_norm(student, reference, rng):
    x = rng.normal(size=3)
    assert student.norm(x) == close(reference.norm(x))

@pytest.mark.parametrize("n", [1, 3])
def test_unit(student, reference, rng, n):
    x = rng.normal(size=n)
    assert student.unit(x) == close(reference.unit(x))

def test_length(student, reference, rng):
    x = rng.normal(size=3)
    assert student.length(x) == close(reference.length(x))

def test_best(student, reference):
    assert student.best() == close(reference.best())

def test_chance(student, reference):
    assert student.chance == close(reference.chance)

def test_rate(student):
    assert student.rate > 0
"""


@pytest.fixture(scope="module")
def setup(released):
    return released(topic(LESSON, TESTS))[1][0]


@pytest.fixture
def check(setup, notebook_names, capsys):
    def check(code, name=None):
        exec(f"{LESSON}\n{code}\ncheck({name!r})", notebook_names(setup))
        return capsys.readouterr().out

    return check


def test_unchecked_exercises_and_written_answers_are_counted_and_named(check):
    assert check("").splitlines()[-3:] == [
        "3 of 6 exercises pass the self-check.",
        "Not checked here: best, chance, rate.",
        "A person will mark your written answers: why.",
    ]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("chance = 55", "chance: Wrong"),
        ("chance = float('nan')", "chance: Wrong"),
        ("chance = [0.1, 0.2]", "chance: Wrong"),
        ("chance = 0.9", "chance: Not checked here"),
        ("rate = 55", "rate: Not checked here"),
        ("def best(): return 'high'", "best: Wrong"),
        ("def best(): return 1", "best: Not checked here"),
    ],
)
def test_a_fixed_answer_is_checked_only_for_plain_nonsense(check, setup, code, said):
    assert said in check(code)
    assert np.float64(271828.5).tobytes() not in contents(setup)["recording"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("", "unit: Passed"),
        ("def unit(x): return x / norm(x[:1])", "unit: Only partly checked"),
        ("def unit(x): return x / norm(2 * x)", "unit: Not checked here"),
        ("def unit(x): return -x / norm(x)", "unit: Wrong"),
    ],
)
def test_an_answer_on_a_wrong_helper_passes_only_if_every_case_ran(check, code, said):
    shown = check(f"def norm(x): return 7.0\n{code}", "unit")
    assert said in shown
    assert "This calls norm, which does not pass yet" in shown


def test_an_unwritten_helper_is_not_lent_to_an_answer_that_hands_over_to_it(check):
    shown = check("def norm(x): raise NotImplementedError")
    assert "unit: Passed" in shown
    assert "length: Passed" not in shown


def test_an_argument_keeps_all_its_digits_where_the_result_depends_on_them(released, notebook_names, capsys):
    lesson = "def tail(x):\n    return x * 1e12 % 1\n\ndef half(x):\n    return x / 2\n"
    test = "def test_{0}(student, reference, rng):\n    x = rng.normal(5, size=3)\n"
    test += "    assert student.{0}(x) == close(reference.{0}(x))\n"
    setup = released(topic(lesson, test.format("tail") + test.format("half")))[1][0]
    exec(f"{lesson}\ncheck()", notebook_names(setup))
    assert "2 of 2" in capsys.readouterr().out
    tail, half = (each.examples[0].call.args[0] for each in loads(contents(setup)["recording"]).exercises)
    assert (np.frexp(tail)[0] * 2**29 % 1).all() and not (np.frexp(half)[0] * 2**29 % 1).any()


def test_grader_check_outlives_code_that_ends_python(setup, tmp_path):
    cells = ["import os\nos._exit(0)", LESSON, "def unit(x): os._exit(0)"]
    write(tmp_path, {"mine.ipynb": notebook(setup, "import os", *cells)})
    shown, passed = check_file(tmp_path / "mine.ipynb", tmp_path)
    assert not passed
    assert "unit: Crashed" in shown
    assert "length: Passed" in shown


def test_a_stub_from_version_0_1_is_still_checked_and_graded(tmp_path):
    shutil.copy(Path(__file__).with_name("stub_0_1.json"), tmp_path / "tiny.ipynb")
    cells = json.loads((tmp_path / "tiny.ipynb").read_bytes())["cells"]
    stub = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    mine = [*stub, SOLUTION, "def centre(x): return x.sum()"]
    write(tmp_path, {"tiny.ipynb": notebook(*mine)})
    shown, _passed = check_file(tmp_path / "tiny.ipynb", tmp_path)
    for line in ("Hint: That is the total.", "spread: Passed", "double: Passed"):
        assert line in shown
    with judging(tmp_path) as grade:
        assert [result.score for result in grade(*mine).values()] == [0, 3, 5]


def test_editing_a_comment_makes_no_stub_stale(tmp_path, monkeypatch):
    assert release(Course(course(tmp_path)).topic("tiny")).written
    copy = shutil.copytree(Path(gradewell.__file__).parent, tmp_path / "copy/grader")
    for path in (
        copy / "selfcheck/live.py",
        copy / "values/close.py",
        tmp_path / "solutions/tiny/mistakes.py",
    ):
        path.write_text(path.read_text("utf-8").replace("\n\n\n", "\n\n\n# Reworded.\n"), "utf-8")
    monkeypatch.setattr(gradewell, "__file__", str(copy / "__init__.py"))
    monkeypatch.setattr(package, "sources", cache(package.sources.__wrapped__))
    assert not release(Course(tmp_path).topic("tiny")).written


def test_the_largest_setup_cell_is_under_86_kb_and_speaks_chinese(tmp_path, capsys):
    with edition_of(Course(ROOT).topic("mle_least_squares")) as edition:
        setup = setup_cell(edition.judge, "zh-TW")
    assert len(setup.encode()) < 86_000
    code = "def squared_error_loss(*given): return 'high'"
    exec(f"{setup}\n{code}\ncheck()", {})
    write(tmp_path, {"mine.ipynb": notebook(setup, code)})
    for shown in (capsys.readouterr().out, check_file(tmp_path / "mine.ipynb", tmp_path)[0]):
        assert not re.findall("[a-z]+ [a-z]+ [a-z]+", shown.replace(code, ""))
        assert catalogue("zh-TW")["Hint"] in shown


def test_the_package_imports_only_itself_numpy_and_the_standard_library():
    packed = package.sources(package.ALWAYS + package.FOR_PUBLIC_TESTS)
    for name, code in packed.items():
        for module in imported_modules(code):
            is_packed = module in packed or module.rpartition(".")[0] in packed
            is_optional = name in (
                "grader.i18n",
                *(f"grader.values.{m}" for m in LIBRARY_READERS),
            )
            assert is_packed or is_optional or module.split(".")[0] in {"numpy", *sys.stdlib_module_names}, (
                name
            )


def test_it_names_the_faulty_line_and_blames_no_helper_that_passes(setup, tmp_path):
    wrong = "def norm(x):\n    total = (x**3).sum()\n    return float(np.sqrt(abs(total)))"
    for code, line in (
        (wrong, ": total = (x**3).sum()"),
        ("def unit(x):\n    return x / norm(list(x))", "norm(list(x))"),
    ):
        write(tmp_path, {"mine.ipynb": notebook(setup, LESSON, code)})
        shown = check_file(tmp_path / "mine.ipynb", tmp_path)[0]
        assert line in shown and "(x**2)" not in shown
