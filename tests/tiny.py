"""A small course that has nothing to do with ours, and ways to grade code on it."""

from contextlib import contextmanager
from textwrap import dedent

from support import notebook, write

from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge

SOLUTION = '''
import numpy as np

def centre(x):
    """The mean."""
    return float(np.sum(x) / len(x))

def spread(x):
    """The mean squared distance from the centre."""
    return float(np.mean((x - centre(x)) ** 2))

def double(x):
    """Twice each entry."""
    return 2 * x  # SOLUTION-ONLY
'''
TESTS = '''
import pytest
from grader import close

@pytest.mark.exercise("centre", points=2)
@pytest.mark.parametrize("n", [9, 3])
def test_centre(student, reference, rng, n):
    """Finds the centre."""
    x = rng.normal(5, 2, n)
    assert student.centre(x) == close(reference.centre(x))

@pytest.mark.exercise("spread", points=3)
@pytest.mark.parametrize("n", [9, 3])
def test_spread(student, reference, rng, n):
    x = rng.normal(5, 2, n)
    assert student.spread(x) == close(reference.spread(x))

@pytest.mark.exercise("double", points=4)
def test_double(student, reference, rng):
    x = rng.normal(size=4)  # TEST-ONLY
    assert student.double(x) == close(reference.double(x))

@pytest.mark.exercise("double", points=1)
def test_double_nothing(student, rng):
    assert student.double(rng.normal(size=0)) == close([])
'''
MISTAKES = '''
import numpy as np
from grader import mistake

@mistake(of="centre")
def total(x):
    """That is the total. How many entries share it?"""
    return np.sum(x)
'''


def course(folder, files=None):
    """Write the topic `tiny`, with `files` added to its own or replacing them."""
    own = {
        "solution.py": SOLUTION,
        "test_tiny.py": TESTS,
        "mistakes.py": MISTAKES,
        "topic.toml": "seconds = 1",
    }
    chosen = {name: text for name, text in (own | (files or {})).items() if text is not None}
    write(folder / "solutions" / "tiny", chosen)
    return folder


def answer(*cells):
    """A notebook that is right, until these cells redefine something."""
    return notebook(SOLUTION, *cells)


@contextmanager
def judging(folder, files=None, **options):
    """Gives a function from cells to each exercise's result, by name."""
    with Judge(Course(course(folder, files)).topic("tiny"), 7, **options) as judge:

        def grade(*cells, extras=None):
            work = Work("s", "s.ipynb", notebook(*map(dedent, cells)), extras or {})
            return {exercise.name: exercise for exercise in judge.grade(work).exercises}

        yield grade


def topic(solution, tests, **files):
    """The files of another topic. Each test's decorator may be left out: `test_f` grades `f`."""
    header = "import numpy as np\nimport pytest\nfrom grader import close, plotted, printed\n"
    lines = []
    for line in dedent(tests).splitlines():
        if line.startswith("def test_") and "mark.exercise" not in "".join(lines[-1:]):
            lines.append(f"@pytest.mark.exercise({line[9 : line.index('(')].partition('__')[0]!r})")
        lines.append(line)
    tests = header + "\n".join(lines)
    return {"solution.py": dedent(solution), "test_tiny.py": tests, "mistakes.py": None, **files}


def verdicts(results):
    return {name: str(result.verdict) for name, result in results.items()}
