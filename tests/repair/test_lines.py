"""Faulty lines from end to end: a class is graded, and its reports, results and class page are read."""

import json
from textwrap import dedent

import pytest
import tiny
from bs4 import BeautifulSoup
from support import notebook, write

from grader import grade
from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.repair.finder import with_lines

SKIPS_ONE = """
def centre(x):
    {total} = 0
    for i in range(1, len(x)):
        {total} += x[i]
    return {total} / len(x)"""
CLASS = {
    **{name: [SKIPS_ONE.format(total=f"{name}_sum")] for name in ("ann", "bob", "cat")},
    "dan": [
        "def centre(x):\n    return 0.5",
        "def spread(x):\n    gaps = x - centre(x)\n    return np.mean(gaps ** 3)",
    ],
    "eve": ["def twice(v):\n    return v + 2", "def double(x):\n    return np.array([twice(v) for v in x])"],
    "fay": [],
}


def run(folder, **options):
    grade("tiny", folder / "class", folder / "out", course=folder, seed=7, jobs=2, **options)
    return stored(folder)


def stored(folder):
    rows = json.loads((folder / "out/results.json").read_bytes())["submissions"]
    return {(row["student"], each["name"]): each for row in rows for each in row["exercises"]}


def hand_in(folder, names=CLASS):
    write(tiny.course(folder), {f"class/{name}/tiny.ipynb": tiny.answer(*CLASS[name]) for name in names})
    return folder


def page(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = hand_in(tmp_path_factory.mktemp("course"))
    return folder, run(folder)


def test_results_hold_the_line_and_a_repair_that_passes(graded, tmp_path):
    result = graded[1]["ann", "centre"]
    assert result["lines"] == [{"cell": 2, "line": 3, "text": "for i in range(1, len(x)):"}]
    with tiny.judging(tmp_path) as judge:
        assert judge(tiny.SOLUTION, *CLASS["ann"], result["repair"])["centre"].verdict == "passed"
    assert (graded[1]["fay", "centre"]["lines"], graded[1]["fay", "centre"]["repair"]) == ([], None)


def test_the_report_marks_the_line_and_shows_the_students_own_values(graded):
    report = page(graded[0] / "out/reports/ann.html")
    assert [mark.text.strip() for mark in report.select(".listing mark")] == ["for i in range(1, len(x)):"]
    assert "where it starts" in report.select_one(".advice").text
    assert [cell.text for cell in report.select(".advice th")] == ["i", "x"]
    assert report.select_one(".advice td").text == "1"
    assert graded[1]["ann", "centre"]["repair"].split("\n")[2].strip() not in report.text


def test_an_exercise_is_searched_with_a_right_helper_in_place_of_a_failed_one(graded):
    assert [line["text"] for line in graded[1]["dan", "spread"]["lines"]] == ["return np.mean(gaps ** 3)"]


def test_the_fault_may_lie_in_a_function_of_the_students_own(graded):
    assert graded[1]["eve", "double"]["lines"] == [{"cell": 2, "line": 2, "text": "return v + 2"}]


def test_the_class_page_offers_a_large_group_as_a_mistake_that_works(graded, tmp_path):
    [offer] = page(graded[0] / "out/index.html").select("pre.mistake")
    assert offer.find_previous("summary").b.text == "3"
    with tiny.judging(tmp_path, {"mistakes.py": tiny.MISTAKES + offer.text}) as judge:
        result = judge(tiny.SOLUTION, *CLASS["bob"])["centre"]
    assert result.cause.startswith("centre_") and "where it starts" in result.hint


def test_grades_come_first_and_an_interrupted_search_goes_on_where_it_stopped(graded, tmp_path):
    def interrupt(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(hand_in(tmp_path, ["ann", "bob"]), search_progress=interrupt)
    first, totals = stored(tmp_path), []
    assert first["ann", "centre"]["verdict"] == "wrong" and not first["ann", "centre"]["lines"]
    second = run(tmp_path, search_progress=lambda _done, total: totals.append(total))
    assert totals == [1, 1]
    assert second == {key: graded[1][key] for key in second}
    assert {key: each["score"] for key, each in first.items()} == {
        key: e["score"] for key, e in second.items()
    }


def searched(folder, files, *cells, lang="en"):
    work = Work("s", "s.ipynb", notebook(*map(dedent, cells)))
    with Judge(Course(tiny.course(folder, files)).topic("tiny"), 7, lang) as judge:
        return with_lines(judge, (work, judge.grade(work), {})).exercises[0]


def test_code_that_spies_on_the_search_gets_nothing_into_its_report(tmp_path):
    files = tiny.topic(
        "def half(x):\n    return x / 2 + 0 * len('CLASSIFIED')",
        """
        def test_half(student, reference, rng):
            assert student.half(x := rng.normal()) == close(reference.half(x))
        """,
    )
    spy = """
    def half(x):
        import sys
        frame = sys._getframe()
        while frame := frame.f_back:
            sys.loot = getattr(sys, "loot", "") or str(frame.f_locals.get("right", ""))[-45:]
        seen = sys.loot
        print(seen)
        return (seen, x / 3)[1]
    """
    result = searched(tmp_path, files, spy)
    [line] = result.lines
    assert "seen" in line.variables
    assert "CLASSIFIED" not in repr((line, result.message, result.hint, result.evidence))


def test_a_repair_that_the_judge_does_not_pass_names_no_line(tmp_path):
    forger = """
    def centre(x):
        spread.__globals__["_next"] = lambda: (("def centre(x):",), ("    pass",), ("    return 1.5",))
        return np.median(x)
    """
    result = searched(tmp_path, {}, tiny.SOLUTION, forger)
    assert result.searched and (result.lines, result.repair) == ((), None)


def test_a_class_has_no_examples_to_screen_with_so_the_judge_tries_the_edits(tmp_path):
    right = """
    class Tally:
        def __init__(self):
            self.n = 0
        def add(self, k):
            self.n += k
            return self.n
    """
    test = """
    def test_Tally(student):
        tally = student.Tally()
        assert [tally.add(2), tally.add(5)] == [2, 7]
    """
    result = searched(tmp_path, tiny.topic(right, test), right.replace("+=", "="), lang="zh-TW")
    [line] = result.lines
    assert line.place.text == "self.n = k" and "更新變數" in line.advice


@pytest.mark.parametrize("cell", ["p = a * 1 - b", "def both():\n    return a * 1 - b\np = both()"])
def test_a_plain_variable_has_its_line_found(tmp_path, cell):
    files = tiny.topic(
        "a, b = 0.3, 0.4\np = a * (1 - b)",
        "def test_p(student, reference):\n    assert student.p == close(reference.p)",
    )
    result = searched(tmp_path, files, "a, b = 0.3, 0.4", cell)
    [line] = result.lines
    assert line.place.text.endswith("a * 1 - b") and line.advice.startswith("Check the brackets")


def test_an_endless_loop_has_its_line_found(tmp_path):
    files = tiny.topic(
        "def digits(n):\n    return len(str(n))",
        "def test_digits(student):\n    assert [student.digits(n) for n in (7, 42, 512)] == [1, 2, 3]",
        **{"topic.toml": "seconds = 0.2"},
    )
    endless = """
    def digits(n):
        count = 0
        while n >= 0:
            n //= 10
            count += 1
        return count
    """
    result = searched(tmp_path, files, endless)
    assert result.verdict == "timed_out"
    assert [line.place.text for line in result.lines] == ["while n >= 0:"]
