"""Somebody else's course goes through release, verify, a student's kernel and grade."""

import nbformat
import pytest
from nbconvert.preprocessors import ExecutePreprocessor
from support import grader

from grader.authoring.release.publish import release
from grader.course.topic import Course
from grader.intake.submission import Work

ANSWER = "def by_station(trips):\n    return trips.groupby('station').minutes.agg(trips='size', typical='{}')"


@pytest.fixture(scope="module")
def released(course):
    for name in Course(course).names():
        release(Course(course).topic(name))
    return course


def test_both_topics_pass_verify(released):
    done = grader("verify", "--seeds", 1, cwd=released)
    assert (done.returncode, done.stdout.count(": verified")) == (0, 2), done.stdout
    assert "ok    every name in forbid exists" in done.stdout


def test_a_student_checks_mends_and_hands_in_a_frame(released, judge):
    folder = released / "assignments" / "bike_hire"
    book = nbformat.read(folder / "bike_hire.ipynb", 4)
    for average in ("mean", "median"):
        book.cells.append(nbformat.v4.new_code_cell(f"{ANSWER.format(average)}\ncheck('by_station')"))
    ExecutePreprocessor(timeout=120).preprocess(book, {"metadata": {"path": folder}})
    wrong, right = (str(cell.outputs) for cell in book.cells[-2:])
    assert ("pulls your typical time up" in wrong, "pulls your typical time up" in right) == (True, False)

    result = judge("bike_hire").grade(Work("ann", "ann.ipynb", nbformat.writes(book).encode(), {}))
    verdicts = {exercise.name: exercise.verdict for exercise in result.exercises}
    assert (verdicts.pop("by_station"), set(verdicts.values())) == ("passed", {"not_attempted"})


def test_an_untouched_class_is_not_attempted(released, judge):
    stub = released / "assignments" / "k_means" / "k_means.ipynb"
    result = judge("k_means").grade(Work("ann", stub.name, stub.read_bytes(), {}))
    assert [exercise.verdict for exercise in result.exercises] == ["not_attempted"] * 2
