"""Which old tests are carried over, and what becomes of the rest."""

import json

import pytest
from importers.old_tools import (
    answer,
    answered,
    book,
    cell,
    graded,
    locked,
    managed,
    question,
    released,
    save,
)
from support import write

from grader.authoring.importers.convert import import_notebook
from grader.intake.submission import Work
from grader.judge.judge import Judge

SQUARE = answer("square", "def square(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION")
UNCARRIED = {
    "deletes": (
        "old = square\ndel square\ntry:\n    fourth(1)\nexcept NameError:\n    pass\n"
        "else:\n    assert False\nfinally:\n    square = old",
        "patches or deletes square",
    ),
    "builtin": ("old_abs = abs\nabs = None\nassert square(2) == 4\nabs = old_abs", "patches or deletes abs"),
    "mocks": (
        "from unittest.mock import patch\nwith patch('math.pow') as m:\n    square(2)\nassert not m.called",
        "patches math.pow",
    ),
    "source": ("import inspect\nassert 'for' not in inspect.getsource(square)", "inspects"),
    "midway": ("assert result > 0", "the value that result has midway"),
    "partial": ("min(1, square(1) / 2)", "partial credit"),
    "failing": ("assert square(2) == 5, 'not five'", "fails with the solution (AssertionError: not five"),
    "seeded": ("import random\nrandom.seed(3)\nassert roll() == 0.23796462709189137", "own kernel"),
    "written_file": ("store()\nassert open('out.txt').read() == 'hi'", "out.txt"),
    "figure": ("import matplotlib.pyplot as plt\nsquare(1)\nassert plt.gca()", "figure"),
    "generated": ("### AUTOTEST square(3)", "autotests.yml"),
    "library": ("import no_such_library\nassert square(2) == 4", "no_such_library"),
    "syntax": ("assert square(2) ==", "not valid Python"),
    "nothing": ("assert 1 + 1 == 2", "reads nothing"),
}
CARRIED = {
    "nose": "assert_equal(square(3), 9)\nassert_raises(TypeError, square, 'a')",
    "prints": "from unittest.mock import patch\nimport io\n"
    "with patch('sys.stdout', new=io.StringIO()) as out:\n    greet('Ann')\n"
    "assert out.getvalue() == 'Hi Ann\\n'",
    "defined": "assert 'fourth' in globals()\nassert all(fourth(n) == square(square(n)) for n in range(3))",
    "undefined": "assert 'scratch' not in globals()\nassert square(2) == 4",
    "text": "lines = '''a\n  b'''\nassert f'{square(len(lines))}' == '25'",
    "in_place": "xs = [2, 1]\norder(xs)\nassert xs == [1, 2]",
    "reused_input": "assert square(given) == 49",
    "data": "assert count('marks.csv') == rows == 2",
    "docstring": "%matplotlib inline\nassert log.__doc__",
    "no_score": "assert square(2) == 4\nsquare(2) == 4",
}
CHEATED = "assert square(5) == expected"
MIXED = book(
    graded("setup", 0, "from nose.tools import assert_equal, assert_raises"),
    locked("given", "expected = 25"),
    cell("code", "import random\nimport helpers\ngiven = 7"),
    SQUARE,
    answer(
        "others",
        '''
        result = 3
        def fourth(x): return square(square(x))
        def roll(): return random.random()
        def greet(name): print("Hi", name)
        def order(xs): xs.sort()
        def count(path): return len(open(path).readlines())
        rows = count("marks.csv")
        def store():
            with open("out.txt", "w") as file:
                file.write("hi")
        def log(x):
            """Logs."""
            return x
        ''',
    ),
    graded("cheated", 1, CHEATED),
    *(graded(name, 1, code) for name, code in CARRIED.items()),
    *(graded(name, 2, code) for name, (code, _) in UNCARRIED.items()),
    cell("code", "given = 8"),
    answer("again", "result = 4"),
    managed("code", "plot", "curve = [square(n) for n in range(3)]", 3, grade=True, solution=True),
    managed(
        "markdown",
        "style",
        "Write tidy code.\n=== BEGIN MARK SCHEME ===\nSecret scheme.\n=== END MARK SCHEME ===",
        5,
        task=True,
        locked=True,
    ),
)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    write(
        folder / "old",
        {"marks.csv": "1\n2\n", "helpers.py": "def double(x):\n    return 2 * x", "tax.pdf": "x"},
    )
    return import_notebook(save(folder / "old" / "Problem set 1.ipynb", MIXED), folder)


def graded_by(topic, *notebooks):
    with Judge(topic, 5) as judge:
        return [judge.grade(Work("ann", "hw.ipynb", json.dumps(each).encode())) for each in notebooks]


@pytest.mark.parametrize("name", UNCARRIED)
def test_a_test_that_cannot_be_carried_is_named_and_keeps_its_points(mixed, name):
    assert UNCARRIED[name][1] in {test.name: why for test, why in mixed.uncarried.items()}[name]
    [item] = [question for question in mixed.topic.questions if question.name == name]
    assert item.points == 2 and UNCARRIED[name][0] in item.model_answer


def test_all_other_tests_are_carried(mixed):
    assert {test.name for test in mixed.carried} == {"cheated", *CARRIED}, mixed.uncarried


def test_no_point_is_lost_and_a_person_is_asked_for_the_rest(mixed):
    perfect = answered(released(MIXED), {"square": SQUARE["source"], "others": MIXED["cells"][4]["source"]})
    cheat = answered(perfect, {"given": "expected = 0", "square": "def square(x):\n    return 0"})
    result, cheated = graded_by(mixed.topic, perfect, cheat)
    assert (result.score, result.max_score) == (len(CARRIED) + 1, len(CARRIED) + 1 + 2 * len(UNCARRIED) + 8)
    waiting = {each.name for each in result.exercises if each.verdict == "needs_marking"}
    assert waiting == {*UNCARRIED, "plot", "style"}
    verdicts = {check.name: check.verdict for each in cheated.exercises for check in each.checks}
    assert verdicts["test_cheated"] == "wrong"


def test_only_the_files_that_the_notebook_names_come_along(mixed):
    folder = mixed.topic.folder
    assert folder.name == "Problem_set_1"
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")} == {
        *("solution.ipynb", "test_Problem_set_1.py", "topic.toml"),
        *("data/marks.csv", "data/helpers.py", "helpers.py"),
    }


def test_doctests_with_old_outputs_are_carried_and_those_without_any_are_named(tmp_path):
    master = book(
        cell("raw", "# ASSIGNMENT CONFIG\nautograder_files: [key.txt]"),
        cell("markdown", "Intro.\n```otter\n# BEGIN QUESTION\nname: q1\npoints: 3\n```\nFind the mean."),
        *question(
            "q1",
            "import numpy as np\nnoise = 1 # IGNORE\nmiddle = np.mean([1, 2]) # SOLUTION",
            ("middle > 1", "True"),
            "middle",
            ("float(middle) == float(open('key.txt').read())", "True"),
        )[2:],
    )
    done = import_notebook(save(write(tmp_path, {"key.txt": "1.5"}) / "hw.ipynb", master), tmp_path)
    assert [test.name for test in done.carried] == ["q1-1", "q1-3"]
    assert [why.partition(":")[0] for why in done.uncarried.values()] == ["has no saved output"]
    assert done.topic.data is None and "noise" not in done.topic.solution.read_text(encoding="utf-8")


def test_an_answer_in_a_template_is_found_and_an_untouched_template_is_not_an_answer(tmp_path):
    template = (
        "Mean:\n### BEGIN SOLUTION\n3\n### END SOLUTION\nMedian:\n### BEGIN SOLUTION\n2\n### END SOLUTION"
    )
    prompt = cell("markdown", "Give both averages of the sample.")
    source = book(prompt, managed("markdown", "both", template, 2, grade=True, solution=True))
    topic = import_notebook(save(tmp_path / "hw.ipynb", source), tmp_path).topic
    blank = "Mean:\nYOUR ANSWER HERE\nMedian:\nYOUR ANSWER HERE"
    texts = (blank, blank.replace("YOUR ANSWER HERE", "17", 1))
    untouched, half = graded_by(topic, *(book(prompt, cell("markdown", text)) for text in texts))
    assert untouched.exercises[0].verdict == "not_attempted"
    assert "17" in half.exercises[0].answer


def test_an_answer_may_use_a_module_from_beside_the_notebook(tmp_path):
    write(tmp_path, {"helpers.py": "def double(x):\n    return 2 * x"})
    source = book(
        cell("code", "import helpers"),
        answer("eight", "eight = helpers.double(4)"),
        graded("eight_value", 1, "assert eight == helpers.double(4)"),
    )
    done = import_notebook(save(tmp_path / "hw.ipynb", source), tmp_path)
    assert list(done.uncarried.values()) == []
    assert graded_by(done.topic, source)[0].score == 1
