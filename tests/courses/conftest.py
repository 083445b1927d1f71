"""`visitor/` and `workshop/` are other people's kinds of course. Their tests are for the judge to run."""

import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from support import notebook

from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge

collect_ignore = ["visitor", "workshop"]


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return shutil.copytree(Path(__file__).parent / "visitor", tmp_path_factory.mktemp("courses") / "visitor")


@pytest.fixture(scope="module")
def judge(course):
    """`judge(topic)`, which is made once."""
    with ExitStack() as judges:
        yield cache(lambda name: judges.enter_context(Judge(Course(course).topic(name), 1)))


@pytest.fixture(scope="module")
def failures(judge):
    """`failures(topic, *cells)`: the exercises that are not passed once `cells` follow a right notebook."""

    def failures(name, *cells):
        right = [cell.source for cell in judge(name).topic.document.cells if cell.kind == "code"]
        result = judge(name).grade(Work("s", "s.ipynb", notebook(*right, *cells), {}))
        assert result.notes == ()
        return {exercise.name: exercise for exercise in result.exercises if exercise.verdict != "passed"}

    return failures
