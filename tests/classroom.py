"""A small course and a class for it, for tests that grade end to end."""

import json

from support import Markdown, notebook, write

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
SOLUTION = '''
# %% [markdown]
# # Averages

# %%
def mean(xs):
    """The mean."""
    ### BEGIN SOLUTION
    return sum(xs) / len(xs)
    ### END SOLUTION


def spread(xs):
    """The largest value less the smallest."""
    ### BEGIN SOLUTION
    return max(xs) - min(xs)
    ### END SOLUTION

# %% [markdown]
# **Written answer: why** (4 points)
# Why is the mean not robust?
'''
TESTS = '''
import pytest
from grader import close


@pytest.mark.exercise("mean", points=2)
def test_mean(student, reference, rng):
    """Gives the mean."""
    xs = rng.uniform(1, 9, 5).tolist()
    assert student.mean(xs) == close(reference.mean(xs))


@pytest.mark.exercise("spread", points=4)
def test_spread(student, reference, rng):
    """Gives the spread."""
    xs = rng.uniform(1, 9, 5).tolist()
    assert student.spread(xs) == close(reference.spread(xs))
'''


def make_course(folder, settings=""):
    """A course with the topic `averages`: mean (2 points), spread (4), and a written answer (4)."""
    topic = {"solution.py": SOLUTION, "test_averages.py": TESTS, "topic.toml": settings}
    write(folder / "solutions" / "averages", topic)
    return folder


def answers(mean="sum(xs) / len(xs)", spread="max(xs) - min(xs)", why="", padding=""):
    """A notebook whose functions return these expressions."""
    return notebook(
        Markdown(f"# Averages\n{padding}"),
        f"def mean(xs):\n    return {mean}",
        f"def spread(xs):\n    return {spread}",
        Markdown(f"**Your answer (why):**\n\n{why}"),
    )


def results(out):
    return json.loads((out / "results.json").read_text(encoding="utf-8"))


def scores(out):
    return {entry["student"]: entry["score"] for entry in results(out)["submissions"]}
