"""`grader term`, and one upload for a term."""

import csv
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from books import ASSIGNMENT, make_book, result, submission
from hypothesis import given
from hypothesis import strategies as st
from lms import IDA, LIN, MARA, TOBIN, load, roster_rows, save
from support import write

from grader.batch.classlists import ClassLists
from grader.cli.main import main
from grader.course.settings import read_settings
from grader.gradebook.book import Gradebook
from grader.term.policy import Group
from grader.term.term import Term
from grader.term.totals import TopicScore, TopicStatus, add_up

POLICY = """
    [groups.homework]
    topics = ["a", "b", "c"]
    weight = 60
    drop_lowest = 1

    [groups.exam]
    topics = ["exam"]
    weight = 40
"""
FUTURE = "due = 2999-01-01T00:00:00Z\n"


def due(day):
    return f"due = 2020-03-{day:02}T12:00:00Z\nlate_penalty = 10\n"


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, {f"solutions/{name}/solution.py": "" for name in ("a", "b", "c", "exam")})


@pytest.fixture
def graded(course):
    """Put {student: points out of 10, or a result} in a topic's gradebook. `details` are by student."""

    def fill(topic, points, settings="", details=None, roster=None, extensions=None):
        toml = write(course, {f"solutions/{topic}/topic.toml": settings}) / f"solutions/{topic}/topic.toml"
        results = [
            result(student, 0.0, float(score), "") if isinstance(score, int) else score
            for student, score in points.items()
        ]
        handed = [submission(student, **more) for student, more in (details or {}).items()]
        make_book(
            course / "graded" / topic, results, handed, replace(ASSIGNMENT, topic=topic, title=topic.upper())
        )
        lists = [rows and save(course / f"{n}.csv", rows) for n, rows in enumerate([roster, extensions])]
        with Gradebook(course / "graded" / topic) as book:
            ClassLists(book, read_settings(toml), book.people(), *lists).apply()

    return fill


def sheet(course):
    assert main(["term", "graded"]) == 0
    with (course / "graded/term.csv").open(encoding="utf-8-sig", newline="") as file:
        return {student: cells for student, *cells in csv.reader(file)}


def test_weights_dropped_scores_missing_work_and_open_scores(course, graded, capsys):
    write(course, {"course.toml": POLICY})
    graded("a", {"ann": 10, "bob": 4, "cy": 8})
    graded("b", {"ann": 2, "cy": result("cy")})
    graded("c", {"ann": 8, "cy": 8})
    graded("exam", {"ann": 5, "bob": 10, "cy": 1})
    assert sheet(course) == {
        "student": ["name", "a", "b", "c", "exam", "total"],
        "ann": ["", "10", "2", "8", "5", "74"],
        "bob": ["", "4", "0", "0", "10", "52"],
        "cy": ["", "8", "", "8", "1", ""],
    }
    assert "cy: b: why: needs marking" in capsys.readouterr().out
    with Term("graded") as term:
        bob = term.total(term.find("exam", "bob"))
    assert bob.concerns == ["handed in nothing for c", "total under 60%"]


def test_only_work_that_is_due_for_this_student_counts_as_missing(course, graded):
    write(course, {"course.toml": POLICY.replace("drop_lowest = 1", ""), "solutions/exam/topic.toml": FUTURE})
    roster = [["username"], ["ann"], ["bob"], ["cy"]]
    graded("a", {"ann": 8, "bob": 8}, due(1), roster=roster)
    graded("b", {"ann": 8}, due(8), roster=roster, extensions=[["student", "due"], ["bob", "2999-01-01"]])
    graded("c", {"ann": 2}, FUTURE)
    assert {who: cells[-1] for who, cells in sheet(course).items()} == {
        "student": "total",
        "ann": "60",
        "bob": "80",
        "cy": "0",
    }

    write(course, {"solutions/exam/topic.toml": due(9)})  # due, and not graded yet
    assert sheet(course)["ann"][-1] == ""


def test_late_days_are_spent_in_the_order_of_the_deadlines(course, graded):
    write(course, {"course.toml": "late_days = 3"})
    for topic, day in {"c": 1, "a": 8, "b": 15}.items():
        graded(
            topic, {"ann": 10}, due(day), {"ann": {"submitted": datetime(2020, 3, day + 1, 13, tzinfo=UTC)}}
        )
    assert list(sheet(course).values()) == [["name", "c", "a", "b", "total"], ["", "10", "9", "8", "90"]]


def moodle(*students):
    return {
        one: {"lms": "moodle", "name": one.split("_")[0], "ids": {"id": one.split("_")[1]}}
        for one in students
    }


def test_moodles_new_numbers_and_groups_still_give_one_row_each(course, graded):
    graded("a", {"Mara Quill_5": 10, "Ida Renn_6": 4}, details=moodle("Mara Quill_5", "Ida Renn_6"))
    graded("b", {"Quill Mara_6": 6}, details=moodle("Quill Mara_6"))
    rows = [
        [*row, group]
        for row, group in zip(roster_rows("moodle", [MARA, IDA]), ["Group", "Red", "Red"], strict=True)
    ]
    graded("c", {"Red_1": 8}, details=moodle("Red_1"), roster=rows)
    assert list(sheet(course).values())[1:] == [
        ["Ida Renn", "4", "0", "8", "40"],
        ["Mara Quill", "10", "6", "8", "80"],
    ]


def test_namesakes_are_told_apart_by_the_roster_or_get_no_total(course, graded):
    twins = {"a": ("Mara Quill_1", "Mara Quill_2"), "b": ("Mara Quill_4", "Mara Quill_3")}
    for with_roster, totals in [(False, {""}), (True, {"100", "20"})]:
        for topic, (first, second) in twins.items():
            people = [MARA._replace(id=first[-1]), MARA._replace(id=second[-1], username="mq2")]
            roster = roster_rows("moodle", people) if with_roster else None
            graded(topic, {first: 10, second: 2}, details=moodle(first, second), roster=roster)
        assert {cells[-1] for cells in sheet(course).values()} == {"total", *totals}


@pytest.mark.parametrize("handed", [["Red_1"], ["Participant_7", "Participant_8"]])
def test_nobody_gets_a_zero_for_a_topic_in_which_nobody_is_recognised(course, graded, handed):
    graded("a", {"Mara Quill_5": 10}, details=moodle("Mara Quill_5"))
    graded("b", {"Mara Quill_6": 10}, details=moodle("Mara Quill_6"))
    graded("c", dict.fromkeys(handed, 8), details=moodle(*handed))
    assert sheet(course)["Mara Quill"] == ["Mara Quill", "10", "10", "", ""]


def canvas(*people):
    return {
        f"{who.last}{who.first}_{who.id}".lower(): {
            "lms": "canvas",
            "name": who.last + who.first,
            "ids": {"id": str(who.id)},
        }
        for who in people
    }


def test_the_rest_of_a_canvas_group_is_not_taken_for_missing(course, graded):
    team = canvas(MARA._replace(last="team", first="red"))
    graded("a", dict.fromkeys(team, 9), details=team, roster=roster_rows("canvas", [MARA, IDA]))
    assert [(cells[0], cells[-1]) for cells in sheet(course).values()][1:] == [
        ("Renn, Ida", ""),
        ("Quill, Mara", "90"),
    ]


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (POLICY.replace('"b"', '"exams"'), "Did you mean 'exam'"),
        (POLICY.replace('"b"', '"exam"'), "listed twice"),
        (POLICY.replace("= 1", "= 3"), "every topic of homework"),
        (POLICY.replace("= 60", "= -1"), "[groups.homework]"),
        (POLICY.replace("= 60", "= nan"), "weight"),
        (POLICY.replace("= 60", "= 60%"), "line 3"),
        (POLICY.replace("drop_lowest", "drop"), "unknown field `drop`"),
    ],
)
def test_a_faulty_policy_is_explained(course, graded, capsys, policy, message):
    graded("a", {"ann": 1})
    write(course, {"course.toml": policy})
    assert (main(["term", "graded"]), message in capsys.readouterr().err) == (2, True)


def test_names_stay_text_and_other_files_stay_whole(course, graded):
    graded("a", {"=1+1": 1}, details={"=1+1": {"name": "<script>x</script>"}})
    assert "'=1+1" in sheet(course)
    assert "<script>" not in (course / "graded/index.html").read_text("utf-8")
    write(course, {"graded/index.html": "mine"})
    assert (main(["term", "graded"]), (course / "graded/index.html").read_text()) == (2, "mine")


@given(st.lists(st.integers(0, 10), min_size=3, max_size=3), st.integers(0, 2), st.integers(0, 2))
def test_a_point_more_or_a_score_dropped_never_lowers_the_total(points, index, drop):
    def total(points, drop):
        scores = [
            TopicScore(name, TopicStatus.FINAL, one, 11) for name, one in zip("abc", points, strict=True)
        ]
        return add_up("s", "", scores, {"g": Group(("a", "b", "c"), 7, drop)}).total

    more = [one + (at == index) for at, one in enumerate(points)]
    assert total(more, drop) >= total(points, drop) >= total(points, 0) == pytest.approx(sum(points) / 0.33)


@pytest.fixture
def upload(course, graded, capsys):
    everyone = canvas(MARA, TOBIN, LIN)
    mara, tobin, lin = everyone
    roster = roster_rows("canvas", [MARA, TOBIN, LIN])
    graded("a", {mara: 10, tobin: 5, lin: result(lin)}, details=everyone, roster=roster)
    graded("b", {mara: 6}, FUTURE, details=everyone, roster=roster)

    def run(lms, rows, *options):
        status = main(
            [
                "export",
                lms,
                "graded",
                "--roster",
                str(save(course / "r.csv", rows)),
                "--out",
                "up.csv",
                *options,
            ]
        )
        return status, "".join(capsys.readouterr()), load(course / "up.csv") if status < 2 else None

    return run


def test_canvas_gets_every_topic_and_the_total_in_one_file(upload):
    rows = roster_rows("canvas", [MARA, TOBIN, LIN], maximum=20, grades={TOBIN: "3"})
    rows[0][5] = "B (7731)"
    status, said, (header, maxima, *lines) = upload("canvas", rows)
    assert (status, header[5:], maxima[5:]) == (1, ["B (7731)", "a", "Term total"], ["20.00", "10", "100"])
    assert [line[5:] for line in lines] == [["12", "10", "80"], ["3", "5", "50"]]  # a blank would erase the 3
    assert "needs marking" in said


def test_moodle_gets_a_file_for_its_gradebook(upload):
    _status, _said, lines = upload("moodle", roster_rows("moodle", [MARA]))
    assert lines == [["Email address", "b", "a", "Term total"], ["mquill@example.edu", "6", "10", "80"]]


@pytest.mark.parametrize("lms", ["blackboard", "brightspace"])
def test_the_total_goes_only_into_a_column_that_is_named(upload, lms):
    rows = roster_rows(lms, [MARA], maximum=50)
    assert upload(lms, rows)[0] == 2
    assert "40" in upload(lms, rows, "--column", "HW 1")[2][1]


def test_the_page_fits_a_phone(course, graded, browser):
    for topic in ("a", "b", "c", "exam"):
        graded(topic, {"ann": 9, "a_very_long_name_with_no_spaces_in_it_at_all": 2})
    sheet(course)
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((course / "graded/index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#behind li").count() == 1
    assert page.locator("#weeks td a").last.get_attribute("href") == "exam/reports/ann.html"
