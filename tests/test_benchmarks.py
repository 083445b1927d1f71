"""The benchmarks' made-up class is what their figures say it is."""

from statistics import median

import pytest

from benchmarks.classes import HEADLINE, class_of, is_self_check, topic_named
from benchmarks.measure import grade, results, scores

STUDENTS = 16


@pytest.fixture(scope="module")
def made():
    with class_of(topic_named(HEADLINE)) as made:
        yield made


def test_the_headline_assignment_is_five_functions_with_twenty_cases_each(made):
    exercises = made.edition.judge.exercises
    assert [sum(len(test.cases) for test in exercise.tests) for exercise in exercises] == [20] * 5


def test_notebooks_differ_in_their_code_are_of_a_real_size_and_can_be_made_again(made):
    class_cells = [made.cells(number) for number in range(100)]
    assert len({"".join(cell["source"] for cell in cells) for cells in class_cells}) == 100
    own = ([cell for cell in cells if not is_self_check(cell)] for cells in class_cells)
    assert 110_000 < median(len(made.notebook(cells)) for cells in own) < 200_000
    assert made.cells(7) == class_cells[7]


def test_about_half_the_answers_are_wrong_and_the_worst_case_changes_no_score(made, tmp_path):
    grade(made.topic, made.write(tmp_path / "class", STUDENTS), tmp_path / "out")
    grade(made.topic, made.write(tmp_path / "unique", STUDENTS, unique=True), tmp_path / "worst")
    answers = [answer for row in results(tmp_path / "out") for answer in row["exercises"]]
    wrong = [answer for answer in answers if answer["verdict"] != "passed"]
    assert 0.35 < len(wrong) / (5 * STUDENTS) < 0.65
    assert scores(tmp_path / "worst") == scores(tmp_path / "out")
    reports = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("out/reports/*"))
    assert "<svg" in reports
    assert any(mistake.hint in reports for mistake in made.edition.judge.catalogue.mistakes)
