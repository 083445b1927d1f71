"""Every old test is carried over, outside the student's process where it can be."""

import json
import random
import re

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

from grader.authoring.archive import read_files
from grader.authoring.importers.convert import import_notebook
from grader.authoring.importers.reading import read_assignment
from grader.authoring.importers.solution import solution_cells
from grader.authoring.kernel import run_all
from grader.authoring.release.publish import release
from grader.course.blanks import Blanks
from grader.course.lesson import Lesson
from grader.course.topic import Course, files_in
from grader.errors import TopicError
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.loading.document import read_document

SQUARE = answer("square", "def square(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION")
INSIDE = {
    "deletes": "old = square\ndel square\ntry:\n    fourth(1)\nexcept NameError:\n    pass\n"
    "else:\n    assert False\nfinally:\n    square = old",
    "mocks": "from unittest.mock import patch\nwith patch('math.pow') as m: square(2)\nassert not m.called",
    "source": "import inspect\nassert 'pow' not in inspect.getsource(square)",
    "seeded": "import random\nrandom.seed(3)\nassert roll() == 0.23796462709189137",
    "written_file": "store()\nassert open('out.txt').read() == 'hi'",
    "counter": "before = helpers.calls\nassert twice(2) == 4\nassert helpers.calls == before + 1",
    "defined": "assert 'fourth' in globals() and 'scratch' not in globals()",
    "data": "assert count('marks.csv') == rows == len(open('marks.csv').readlines())",
    "main": "import __main__\nassert __main__.square is square and any('def square' in text for text in In)",
    "checker": "from checker import same\nsame(square(4), 16)",
    "same_list": "mine = [1]\nassert order(mine) is mine",
    "leaves": "log = [square(2)]\n### BEGIN HIDDEN TESTS\nlog.append(1)\n### END HIDDEN TESTS",
    "takes": "### BEGIN HIDDEN TESTS\nassert log == [4, 1]\n### END HIDDEN TESTS",
    "quotes": "%time n = square(2)\nassert len('''a\n  b''' + \"\"\"\\n\"\"\") == n + 2",
}
OUTSIDE = {
    "nose": "assert_equal(square(3), 9)\nassert_raises(TypeError, square, 'a')",
    "nose_module": "import nose.tools as nt\nnt.assert_equal(square(3), 9)",
    "text": "lines = '''a\n  b'''\nassert f'{square(len(lines))}' == '25'",
    "in_place": "ys = [2, 1]\norder(ys)\nassert ys == [1, 2]",
    "midway": "assert result == 3 and square(given) == 49",
    "no_score": "assert square(2) == 4\nsquare(2) == 4",
    "read_only": "assert square(5) == expected",
    "partial": "sum(square(n) == n * n for n in range(4)) / 4",
}
MIXED = book(
    graded("setup", 0, "from nose.tools import assert_equal, assert_raises"),
    locked("given", "expected = 25"),
    cell("code", "import random, math\nfrom sys import path\nhome = './code'\npath.append(home)\ngiven = 7"),
    cell("code", "import os, helpers"),
    cell("code", "print('This error is part of the lesson:' + 1)"),
    cell("code", "print 'And so is this one'"),
    SQUARE,
    answer(
        "others",
        """
        result = 3
        def fourth(x): return square(square(x))
        def twice(x): return helpers.double(x)
        def roll(): return random.random()
        def order(xs): return xs.sort() or xs
        def count(path): return len(open(path).readlines())
        rows = count("marks.csv")
        def store():
            with open("out.txt", "w") as file:
                file.write("hi")
        """,
    ),
    *(graded(name, 1, code) for name, code in (OUTSIDE | INSIDE).items()),
    cell("code", "given = 8\nbox = []"),
    answer("filling", "list.append(box, 1)"),
    cell("code", "box[0]"),
    answer("again", "result = 4"),
    graded("at_the_end", 1, "assert result == 4"),
    managed("code", "plot", "curve = [square(n) for n in range(3)]", 3, grade=True, solution=True),
    managed(
        "markdown",
        "style",
        "Be tidy.\n=== BEGIN MARK SCHEME ===\nSecret.\n=== END MARK SCHEME ===",
        5,
        task=True,
    ),
)
HELPERS = "calls = 0\ndef double(x):\n    global calls\n    calls += 1\n    return 2 * x"


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    write(folder / "old", {"marks.csv": "1\n2\n", "code/helpers.py": HELPERS, "tax.pdf": "x"})
    write(folder / "old", {"checker.py": "def same(a, b):\n    assert a == b"})
    return import_notebook(save(folder / "old" / "Problem set 1.ipynb", MIXED), folder)


@pytest.fixture
def no_kernels(monkeypatch):
    """An import starts two, only to tag the cells that raise. The tests of `mixed` check that."""
    monkeypatch.setattr("grader.authoring.importers.convert.failures", lambda cells, files: ())


def graded_by(topic, *notebooks):
    with Judge(topic, 5) as judge:
        return [judge.grade(Work("ann", "hw.ipynb", json.dumps(each).encode())) for each in notebooks]


def lost(result):
    """The score of each automatic exercise that did not earn all its points."""
    return {
        e.name: e.score for e in result.exercises if e.score != e.max_score and e.verdict != "needs_marking"
    }


def test_a_test_is_inside_only_where_it_must_be(mixed):
    assert mixed.failing == {}
    assert {test.name for test in mixed.inside} == set(INSIDE)


def test_no_point_is_lost_and_each_test_still_catches_its_wrong_answer(mixed):
    others = MIXED["cells"][7]["source"]
    perfect = answered(released(MIXED), {"square": SQUARE["source"], "others": others, "again": "result = 4"})
    sloppy = (
        others.replace("square(square(x))", "x**4")
        .replace("helpers.double(x)", "x + x")
        .replace('"hi"', '"ho"')
    )
    edits = {
        "square": "def square(x):\n    return math.pow(x, 2) if x in (2, 3, 7) else x * x * (x != 1)",
        "others": sloppy.replace("or xs", "or xs[:]"),
    }
    cheat = {"given": "expected = 0", "square": "def square(x):\n    return 0"}
    right, wrong, cheated = graded_by(
        mixed.topic, perfect, answered(perfect, edits), answered(perfect, cheat)
    )
    assert (lost(right), right.max_score) == ({}, len(INSIDE) + len(OUTSIDE) + 1 + 3 + 5)
    assert {each.name for each in right.exercises if each.verdict == "needs_marking"} == {"plot", "style"}
    caught = dict.fromkeys(["deletes", "mocks", "source", "written_file", "counter", "same_list"], 0)
    assert lost(wrong) == caught | {"partial": 0.75}
    assert lost(cheated)["read_only"] == 0


def test_a_blank_copy_earns_nothing_for_an_import_and_is_not_taken_for_the_wrong_file(tmp_path, no_kernels):
    source = book(
        cell("code", "def given(x):\n    return x"),
        answer("both", "def one(): return 1\ndef two(): return 2"),
        graded("values", 1, "assert one() + two() == 3"),
        answer("importing", "import math as m"),
        graded('the "alias"', 1, "assert m.pi > 3"),
    )
    [blank] = graded_by(
        import_notebook(save(tmp_path / "hw.ipynb", source), tmp_path).topic, released(source)
    )
    assert lost(blank) == {"values": 0, 'the "alias"': 0}


def test_only_the_files_that_the_notebook_names_come_along(mixed):
    folder = mixed.topic.folder
    assert folder.name == "Problem_set_1"
    assert {path.relative_to(folder).as_posix() for path in files_in(folder)} == {
        *("solution.ipynb", "test_Problem_set_1.py", "topic.toml", "data/marks.csv"),
        *("code/helpers.py", "checker.py"),
    }


def test_the_released_stub_runs_past_the_errors_that_the_lesson_shows(mixed):
    folder = release(mixed.topic).folder
    stub = folder / "Problem_set_1.ipynb"
    assert run_all(read_document(stub.read_bytes(), stub.name).cells, read_files(folder)) is None


def test_a_module_with_solution_markers_passes_its_tests_and_is_handed_out_without_them(tmp_path):
    source = book(cell("code", "from shapes import square"), graded("nine", 1, "assert square(3) == 9"))
    write(tmp_path, {"shapes.py": SQUARE["source"]})
    done = import_notebook(save(tmp_path / "hw.ipynb", source), tmp_path)
    assert (done.failing, b"x * x" in done.topic.modules["shapes.py"]) == ({}, False)
    assert "shapes.py has solution markers" in done.old.notes[-1]


def test_a_seed_in_the_lesson_reaches_later_tests_and_an_answer_may_write_a_module(tmp_path, no_kernels):
    first, second = (draws := random.Random(3)).random(), draws.random()
    source = book(
        cell("code", "import random\nrandom.seed(3)"),
        answer("module", f"%%writefile shapes.py\n{SQUARE['source']}"),
        graded("first", 1, f"import shapes\nassert shapes.square(random.random()) == {first * first}"),
        answer("draw", "drawn = random.random()"),
        graded("second", 1, f"assert drawn == {second}"),
    )
    done = import_notebook(save(tmp_path / "hw.ipynb", source), tmp_path)
    assert done.failing == {}
    stub = Blanks(Lesson(done.topic), ()).source(done.topic.document.cells[1])
    assert stub.endswith("def square(x):\n    # YOUR CODE HERE\n    raise NotImplementedError")


def test_doctests_keep_their_meaning_and_one_that_the_solution_fails_is_named(tmp_path, no_kernels):
    master = book(
        cell("raw", "# ASSIGNMENT CONFIG\nautograder_files: [key.txt, data/x.csv, gone.txt]"),
        cell("code", "import otter\ngrader = otter.Notebook()"),
        cell("markdown", "Intro.\n```otter\n# BEGIN QUESTION\nname: q1\npoints: 3\n```\nFind the mean."),
        *question(
            "q1",
            "import numpy as np\nnoise = 1 # IGNORE\nmiddle = np.mean([1, 2]) # SOLUTION",
            ("middle > 1", "True"),
            ("print(middle)", "1.5"),
            ("float(middle) == float(open('key.txt').read())", "True"),
        )[2:],
        *question("unsaved", "top = 2 # SOLUTION", "top"),
        *question(
            "stale", "low = 1 # SOLUTION", ("low", "1"), ("low", "0"), "low", settings="points: [1, 1, 0]"
        ),
        *question(
            "function", "one = 1 # SOLUTION", "def test(one):\n    assert one == 1\ntest(one) # IGNORE"
        ),
        *question("magic", "key = 1 # SOLUTION", "%config Application.log_level = 30\nassert key"),
        *question("opinion", "None needed.", settings="manual: true"),
        cell("code", "grader.check_all()"),
    )
    done = import_notebook(
        save(write(tmp_path, {"key.txt": "1.5", "data/x.csv": "1"}) / "hw.ipynb", master), tmp_path
    )
    assert [test.name for test in done.inside] == ["unsaved-1", "stale-2", "magic-1"]
    assert [test.name for test in done.failing] == ["unsaved-1", "stale-2"]
    for note in (
        "stale-3 is left out",
        "copied: key.txt\n",
        "data/x.csv is not copied",
        "gone.txt is listed",
    ):
        assert note in str(done)
    [result] = graded_by(done.topic, json.loads(done.topic.solution.read_bytes()))
    assert lost(result) == {"unsaved": None, "stale-2": None}
    assert (done.topic.data, done.topic.questions) == (None, ())
    assert not re.search("noise|otter|grader", done.topic.solution.read_text(encoding="utf-8"))


def test_otters_older_format_with_its_seed(tmp_path, no_kernels):
    master = book(
        cell("markdown", "```\nBEGIN ASSIGNMENT\ngenerate:\n    seed: 3\n```"),
        cell("markdown", "Draw a number.\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
        cell("code", "## Ignore ##\nimport random\nrandom.seed(3)"),
        cell("code", "import random\ndrawn = random.random() # SOLUTION"),
        cell("code", "## Test ##\n0 <= drawn < 1", "True"),
        cell("code", "# HIDDEN TEST\nround(drawn, 3)", "0.238"),
        cell("markdown", "Why seed?\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 3\n```"),
        cell("markdown", "**SOLUTION:** To get the same draw."),
    )
    topic = import_notebook(save(tmp_path / "hw.ipynb", master), tmp_path).topic
    answers = ("import random\ndrawn = random.uniform(0, 1)", "drawn = 0.5")
    results = graded_by(
        topic, *(book(cell("code", code), cell("code", 'grader.check("q1")')) for code in answers)
    )
    assert [result.exercises[0].score for result in results] == [2, 1]
    assert [(each.name, each.points, each.prompt) for each in topic.questions] == [("q2", 3, "Why seed?")]


def test_otters_seed_variable_has_the_autograders_value_when_grading_and_only_then(tmp_path, no_kernels):
    seed = "seed: {variable: rng_seed, autograder_value: 31337, student_value: 90}"
    draw = "import random\ndrawn = random.Random(rng_seed).randrange(1000) # SOLUTION"
    master = book(
        cell("raw", f"# ASSIGNMENT CONFIG\n{seed}"),
        cell("code", "rng_seed = 31337"),
        *question("q1", draw, ("# HIDDEN\ndrawn", str(random.Random(31337).randrange(1000)))),
    )
    topic = import_notebook(save(tmp_path / "hw.ipynb", master), tmp_path).topic
    answers = (draw, draw.replace("rng_seed", "90"))
    results = graded_by(topic, *(book(cell("code", "rng_seed = 90"), cell("code", each)) for each in answers))
    assert [result.score for result in results] == [1, 0]
    assert topic.document.cells[0].source == "rng_seed = 90"


AUTOTESTS = """
python3:
    setup: from hashlib import md5
    hash: md5(({{snippet}} + "{{salt}}").encode()).hexdigest()
    dispatch: type({{snippet}})
    normalize: str({{snippet}})
    check: assert {{snippet}} == "{{value}}", "{{message}}"
    templates:
        default: [{test: "{{snippet}}", fail: "{{snippet}} is wrong"}]
        float: [{test: "round({{snippet}}, 1)", fail: "{{snippet}} is far off"}]
"""


def test_autotests_are_expanded_from_the_courses_templates(tmp_path, no_kernels):
    source = book(
        SQUARE,
        graded("floats", 1, "x = 1.5\n### AUTOTEST square(x)"),
        graded("ints", 1, "### HASHED AUTOTEST square(1); square(111)"),
    )
    path = save(tmp_path / "source" / "ps1" / "hw.ipynb", source)
    with pytest.raises(TopicError, match="Put the course"):
        import_notebook(path, tmp_path)
    topic = import_notebook(path, write(tmp_path, {"autotests.yml": AUTOTESTS})).topic
    answers = ("x * x", "x * x - 0.01", "x")
    results = graded_by(
        topic, *(book(cell("code", f"def square(x):\n    return {each}")) for each in answers)
    )
    assert [result.score for result in results] == [2, 1, 0]
    assert "12321" not in topic.tests[0].read_text(encoding="utf-8")


def test_a_topic_that_the_first_version_imported_still_grades(tmp_path):
    tests = """
        import pytest
        from grader.authoring.importers.kernel import console, defines, shown
        from grader.authoring.importers.nose import assert_equal

        @pytest.mark.exercise("Box")
        def test_box(student):
            with console(numpy_1=True) as screen:
                screen.echo(student.Box())
            assert screen.shows("a box") and defines(student, "Box")
            assert_equal(shown(student.Box()), "a box")
    """
    box = "class Box:\n    def __repr__(self):\n        return 'a box'"
    write(tmp_path / "solutions" / "t", {"solution.py": box, "test_t.py": tests})
    books = (book(cell("code", code)) for code in (box, box.replace("a box", "a bag")))
    assert [result.score for result in graded_by(Course(tmp_path).topic("t"), *books)] == [1, 0]


def test_an_answer_in_a_template_is_found_and_an_untouched_template_is_not_an_answer(tmp_path, no_kernels):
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


def test_each_cell_keeps_its_own_pasted_image_though_jupyter_gives_them_one_name(tmp_path):
    def showing(made, image):
        return made | {"attachments": {"image.png": {"image/png": image}}}

    link = "![](attachment:image.png)"
    model = managed("markdown", "why", link, 1, grade=True, solution=True)
    source = book(
        *map(showing, [cell("markdown", link), cell("markdown", link), model], ["lesson", "task", "key"])
    )
    cells = solution_cells(read_assignment(save(tmp_path / "hw.ipynb", source)), set())
    assert [each.attachments["image.png"]["image/png"] for each in cells] == ["lesson", "task"]
