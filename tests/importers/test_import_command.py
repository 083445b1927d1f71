"""`grader import`, and the topic's life afterwards."""

import ast
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from importers.old_tools import DOCTESTS, NBGRADER, answer, book, cell, graded, question, save
from support import grader, write

from grader.authoring.importers.convert import import_notebook
from grader.authoring.importers.otter_tests import share
from grader.authoring.importers.reading import read_assignment
from grader.authoring.importers.solution import solution_cells
from grader.authoring.notebooks import as_notebook
from grader.authoring.release.publish import release
from grader.cli.main import main
from grader.course.blanks import Blanks
from grader.course.lesson import Lesson
from grader.course.topic import Course
from grader.errors import GradewellError

TEST = graded("check_x", 1, "assert x == 1")
OLD_QUESTION = cell("markdown", "```\nBEGIN QUESTION\nname: q\n```")


def test_an_imported_topic_is_released_without_its_secrets(tmp_path):
    extra = graded("no_loops", 2, "import inspect\nassert 'while' not in inspect.getsource(mean)")
    save(tmp_path / "old.ipynb", book(*NBGRADER["cells"], extra))
    done = grader("import", "old.ipynb", "--topic", "warm_up", cwd=tmp_path)
    assert re.search(r"Inside tests: 3 \(points: 4\).*\n  tally_once, tally_again, no_loops\n", done.stdout)
    assert "Grading the solution" in done.stderr
    release(Course(tmp_path).topic("warm_up"))
    stub = (tmp_path / "assignments/warm_up/warm_up.ipynb").read_text(encoding="utf-8")
    assert "def centre(xs)" in stub and "heights = [150" in stub and "no_loops" in stub
    for secret in ("sum(xs)", "x - m", "mean([1, 2, 9])", "outlier", "Your answer (no_loops)"):
        assert secret not in stub


def test_an_imported_topic_with_strong_tests_passes_verify(tmp_path):
    tests = [("triple(4)", "12"), ("# HIDDEN\ntriple(-1)", "-3")]
    save(tmp_path / "hw.ipynb", book(*question("q1", "def triple(n):\n    return 3 * n # SOLUTION", *tests)))
    stub = release(import_notebook(tmp_path / "hw.ipynb", tmp_path).topic).folder / "hw.ipynb"
    assert "# triple(4)  # 12" in stub.read_text(encoding="utf-8")
    assert main(["verify", "--seeds", "2", "--course", str(tmp_path)]) == 0


def test_it_needs_no_network_not_even_loopback(tmp_path):
    offline = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"]).returncode:
        pytest.skip("this system cannot take the network away")
    save(tmp_path / "hw.ipynb", book(answer("x", "x = 1"), TEST))
    command = [*offline, sys.executable, "-m", "grader", "import", "hw.ipynb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "Tests: 1 (points: 1)\nManual questions: 0 (points: 0)\nNext:" in done.stdout, done.stderr


def test_an_existing_topic_is_never_overwritten(tmp_path):
    mine = save(tmp_path / "solutions" / "HW" / "solution.ipynb", {"mine": 1})
    with pytest.raises(GradewellError, match="exists already"):
        import_notebook(save(tmp_path / "hw.ipynb", DOCTESTS), tmp_path)
    assert list((tmp_path / "solutions").rglob("*.*")) == [mine]


@pytest.mark.parametrize(
    ("notebook", "message"),
    [
        ([], "not a notebook"),
        (book(cell("code", "x = 1")), "neither nbgrader's"),
        (book(OLD_QUESTION), "nothing to grade"),
        (
            book(OLD_QUESTION, *(cell("code", code) for code in ("x = 1", "x", "# HIDDEN TEST"))),
            "cell 4.*outside",
        ),
        (book(answer("x", "### BEGIN SOLUTION\nx = 1"), TEST), "cell 1, line 1: BEGIN SOLUTION has no END"),
        (book(answer("x", "x = 1"), graded("t", "two", "assert x")), "cell 2, line 1: points must be"),
        (book(*question("q", "x = 1", "x")[:-1]), "no '# END QUESTION'"),
        (book(*question("q", "x = 1", "x")[1:]), "outside a question"),
        (book(*question("", "x = 1", "x")), "has no name"),
        (book(*question("q", "x = 1", "x", settings="points: [1")), "not valid YAML"),
        (book(*question("q", "x = 1", "x", settings="points: [1, 2]")), "2 tests, but has 1"),
    ],
)
def test_a_faulty_notebook_gets_one_error_and_leaves_nothing(tmp_path, notebook, message):
    with pytest.raises(GradewellError, match=message):
        import_notebook(save(tmp_path / "hw.ipynb", notebook), tmp_path)
    assert not (tmp_path / "solutions").exists()


@pytest.mark.parametrize(
    ("total", "own", "shares"),
    [
        (4, [None, 1, None], [1.5, 1, 1.5]),
        (None, [None, 2], [0, 2]),
        (None, [None, 0, None], [0.5, 0, 0.5]),
        (5, [1, 1], [1, 1]),
    ],
)
def test_points_are_shared_as_otter_shares_them(total, own, shares):
    assert share(total, own) == shares


LINES = [
    "def f(xs):",
    "    # secret_1",
    "    total = secret_2(",
    "        secret_3,",
    "    )",
    "    for x in secret_5:",
    "        if secret_6:",
    "            total += secret_7",
    "        else:",
    "            total -= secret_9",
    "    return secret_10",
    "",
    "y = [secret_12,",
    "     secret_13]",
]


@given(st.sets(st.integers(0, len(LINES) - 1), min_size=1))
def test_whichever_lines_were_the_solution_none_reaches_the_stub(tmp_path_factory, solved):
    marked = (f"{line} # SOLUTION" if number in solved else line for number, line in enumerate(LINES))
    folder = tmp_path_factory.mktemp("lines")
    master = save(folder / "hw.ipynb", book(cell("code", "\n".join(marked)), *question("why", "Because.")))
    write(folder, {"solutions/t/solution.ipynb": as_notebook(solution_cells(read_assignment(master), set()))})
    topic = Course(folder).topic("t")
    solution = topic.document.cells[0]
    assert ast.dump(ast.parse(solution.source)) == ast.dump(ast.parse("\n".join(LINES)))
    stub = Blanks(Lesson(topic), ()).source(solution)
    assert not {f"secret_{number}" for number in solved} & set(re.findall(r"\w+", stub))
