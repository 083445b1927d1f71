"""One topic with many faults is proved once, and each test looks for its own fault in the report."""

import io
import re
import zipfile

import pytest
from support import grader, notebook, write

from grader.authoring.release.publish import edition_of, release
from grader.authoring.verify.proof import prove
from grader.authoring.verify.survivors import mutants_are_caught
from grader.cli.main import main
from grader.course.topic import Course

SOLUTION = '''
# %%
def double(x):
    ### BEGIN SOLUTION
    twice_as_much = 2 * x
    return twice_as_much
    ### END SOLUTION

def distance(a, b):
    ### BEGIN SOLUTION
    return abs(a - b) ** 2
    ### END SOLUTION

def count_down(n):
    ### BEGIN SOLUTION
    while n > 0:
        n -= 1
    return n
    ### END SOLUTION

def identity(x):
    """Its work is done before the markers."""
    return x
    ### BEGIN SOLUTION
    return x
    ### END SOLUTION

def forgotten(x):
    ### BEGIN SOLUTION
    return x
    ### END SOLUTION

# %%
print(undefined_name)
'''
TESTS = """
import pytest
from grader import close

@pytest.mark.exercise("double", points=1)
def test_double(student):
    assert student.double(0) == 0

@pytest.mark.exercise("distance", points=1)
def test_distance(student, reference, rng):
    a, b = rng.normal(size=2)
    assert student.distance(a, b) == close(reference.distance(a, b))

@pytest.mark.exercise("count_down", points=1)
def test_count_down(student):
    assert student.count_down(3) == close(0)

@pytest.mark.hidden
@pytest.mark.exercise("count_down", points=1)
def test_count_down_from_four(student):
    assert student.count_down(4) == close(0)

@pytest.mark.exercise("identity", points=1)
def test_identity(student):
    assert student.identity(3) == close(3)
"""
MISTAKES = '''
from grader import mistake

@mistake(of="double")
def squares(x):
    """Do not square."""
    return x * x

@mistake(of="distance")
def adds(a, b):
    """Subtract."""
    return (a + b) ** 2

@mistake(of="distance")
def adds_again(a, b):
    """Do not add."""
    return (b + a) ** 2

@mistake(of="count_down")
def unchanged(n):
    """Count down."""
    return n

@mistake(of="count_down")
def always_three(n):
    """Only the hidden test tells this from `unchanged`."""
    return 3
'''
ALTERNATIVES = """
from grader import alternative, equivalent

@alternative(of="double")
def as_text(x):
    return str(2 * x)

equivalent(of="distance", mutant="abs(a - b) -> a - b", reason="It is squared next.")
equivalent(of="distance", mutant="a - b -> a + b", reason="Wrongly excused.")
equivalent(of="distance", mutant="a * b -> a / b", reason="From an older solution.")
"""


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    files = {
        "solution.py": SOLUTION,
        "test_t.py": TESTS,
        "mistakes.py": MISTAKES,
        "alternatives.py": ALTERNATIVES,
    }
    write(root / "solutions/t", files)
    release(Course(root).topic("t"))
    write(root, {"solutions/t/solution.py": SOLUTION + "# edited since the release\n"})
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("old.py", "# twice_as_much = 2*x\n# return twice_as_much")
    answer = notebook("def distance(a, b):\n  return abs(a-b)**2  # oops")
    write(root / "assignments", {"t/backup.zip": packed.getvalue(), "answers.ipynb": answer})
    return str(next(prove([Course(root).topic("t")], seeds=3, mutant_seconds=120, jobs=2)))


@pytest.mark.parametrize(
    "finding",
    [
        r"solution\.py:27: no test grades forgotten",
        r"as_text \(of double\), on seed 1 and 2 more, fails test_double",
        r"mistakes\.py:3: squares \(of double\), on seed 1 and 2 more, passes every test",
        r"adds_again \(of distance\).* gets the hint of adds",
        r'solution\.py:4: survives: of="double", mutant="2 \* x -> 3 \* x"',
        r"alternatives\.py:8: .*a - b -> a \+ b.* caught",
        r"alternatives\.py:9: .*no mutant",
        r"solution\.py:33: this cell stops it: NameError",
        r"t\.ipynb: cell \d+ stops it: NameError",
        r"identity counts as answered",
        r"t\.ipynb is missing, edited or out of date",
        r"assignments/t/backup\.zip: old\.py holds the solution of double",
        r"assignments/answers\.ipynb holds the solution of distance",
        r"always_three .*always_three in the grade, and \w+ in the self-check",
        r"ok +the reference scores full marks on 3 seeds",
    ],
)
def test_each_fault_is_named(faulty, finding):
    assert re.search(finding, faulty), faulty


def test_excused_and_endless_mutants_are_not_survivors(faulty):
    assert "abs(a - b) -> a - b" not in faulty
    assert "n -= 1 -> n += 1" not in faulty


def test_skipped_and_flaky_tests_and_a_dying_process_fail_only_their_own_topics(tmp_path, capsys):
    unsound = """
@pytest.mark.exercise("double", points=1)
@pytest.mark.skip
def test_skipped(student):
    assert student.double(1) == 2

@pytest.mark.exercise("double", points=1)
def test_flaky(student, rng):
    assert student.double(rng.random()) < 1
"""
    double = "def double(x):\n    return 2 * x"
    files = {
        "dying/solution.py": double,
        "dying/test_t.py": "import os\nos._exit(0)",
        "unsound/solution.py": double,
        "absent/solution.py": double,
        "absent/test_more.py": "import pytest\npytest.importorskip('absent')\n" + unsound,
        "unsound/test_t.py": "import pytest\n" + unsound,
    }
    assert main(["verify", "--course", str(write(tmp_path / "solutions", files).parent)]) == 1
    said = capsys.readouterr().out
    for finding in ("ended its process", "test_skipped is skipped", "test_flaky, on seed", "test_more.py"):
        assert finding in said


def test_a_mistyped_topic_is_a_wrong_call(tmp_path):
    done = grader("verify", "lwq", "--course", write(tmp_path, {"solutions/lwr/solution.py": "x = 1"}))
    assert (done.returncode, done.stderr) == (2, "grader: There is no topic 'lwq'. Did you mean 'lwr'?\n")


def test_modules_shortcuts_and_fixed_answers_are_examined_and_mutants_are_bounded(tmp_path):
    dot = "def dot_{}(a, b):\n    ### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION\n"
    files = {
        "solution.py": "from dots import dot_loop, dot_fast\n\n# You should get 1.414.\n"
        "def root():\n    ### BEGIN SOLUTION\n    return 2**0.5\n    ### END SOLUTION\n",
        "dots.py": dot.format("loop", "sum(x * y for x, y in zip(a, b))") + dot.format("fast", "a @ b + 0"),
        "data/spare.py": "def dot(a, b):\n    return sum(x * y for x, y in zip(a, b))\n",
        "test_t.py": """
            import numpy as np, pytest
            from grader import close

            @pytest.mark.exercise("dot_loop")
            def test_loop(student):
                assert student.dot_loop(np.ones(2), np.ones(2)) == close(2)

            @pytest.mark.exercise("dot_fast")
            def test_fast(student):
                assert student.dot_fast(np.ones(2), np.ones(2)) == close(2)

            @pytest.mark.exercise("root")
            def test_root(student):
                assert student.root() == close(2**0.5)
        """,
    }
    write(tmp_path / "solutions/t", files)
    done = grader("verify", "--course", tmp_path, "--seeds", 1)
    for finding in (
        r"note: dot_fast passes if it only calls dot_loop",
        r'dots\.py:3: survives: of="dot_loop", mutant="x \* y -> x / y"',
        r"assignments/t/data/spare\.py holds the solution of dot_loop",
        r"note: t\.ipynb shows 1\.414, which is the answer to root",
    ):
        assert re.search(finding, done.stdout), done.stdout
    assert "t: trying mutant 1 of" in done.stderr and "Only" not in done.stdout
    with edition_of(Course(tmp_path).topic("t")) as edition:
        assert "Only 1 were tried in 0 s" in mutants_are_caught(edition, 0).notes[-1]
