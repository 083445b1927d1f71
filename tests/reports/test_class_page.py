"""The class page says what needs a person, and what to teach next."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from books import make_book, result, submission, unreadable
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from grader.batch.summary import Summary
from grader.gradebook.book import Gradebook
from grader.gradebook.marking import mark
from grader.gradebook.records import Attendance
from grader.gradebook.standing import Standing
from grader.intake.deadlines import Policy, lateness
from grader.reports.overview import Overview
from grader.reports.publish import publish
from grader.results import Evidence, Shown, Verdict


def wrong(student, **details):
    made = result(student, median=0.0, why="")
    mean, median, why = made.exercises
    return replace(made, exercises=(mean, replace(median, **details), why))


def page_of(folder):
    with Gradebook(folder) as book:
        publish(book)
    return BeautifulSoup((folder / "index.html").read_text(encoding="utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def test_whatever_needs_a_person_comes_first(tmp_path):
    results = [unreadable("ann"), result("bob", mean=None, why=""), *map(result, ["cat", "dan", "eve"])]
    with Gradebook(make_book(tmp_path, results)) as book:
        for student, marks in {"cat": {"Ada": 1, "Grace": 2}, "dan": {"Ada": 1}}.items():
            version = book.standing(student).markings["why"].version
            for marker, points in marks.items():
                mark(book, student, "why", points, by=marker, version=version)
        book.remember("attendance", Attendance(("Fay Lund (17)",), ("eve",), ("Two rows fit dan.",)))
    first = page_of(make_book(tmp_path, [result("dan", why="New.")])).section
    assert [(words(need.b), words(need.ul)) for need in first("details")] == [
        ("Could not be graded: mean", "bob"),
        ("Unreadable", "ann — work.py: The file is empty."),
        ("Markers disagree: why", "cat — Ada against Grace"),
        ("Changed since it was marked: why", "dan"),
        ("To mark: why", "eve"),
        ("Roster problems", "Two rows fit dan."),
        ("Handed in nothing", "Fay Lund (17)"),
        ("Not on the roster", "eve"),
    ]


def test_unknown_lateness_is_noted():
    policy = Policy(datetime(2031, 3, 4, tzinfo=UTC))
    times = {"ann": None, "bob": policy.due}
    overview = Overview(
        10, (replace(Standing.of(result(who)), lateness=lateness(policy, times[who])) for who in times)
    )
    assert [row.student for row in overview.untimed] == ["ann"]


def test_our_faults_count_in_no_rate_or_mean(tmp_path):
    results = [result("a", why=""), wrong("b"), result("c", median=None, why=""), unreadable("d")]
    page = page_of(make_book(tmp_path, results))
    assert words(page.select_one(".figures")) == "4 mean 4 median 2 with a score"
    assert [words(row) for row in page.select(".rates tr")[1:3]] == ["mean 100% 2 / 2", "median 50% 2 / 4"]
    assert "Teach next: median , which 1 of 2 passed" in words(page.select_one("#mistakes"))


def test_mistakes_are_ranked_and_the_rest_grouped_by_behaviour_with_a_sample(tmp_path):
    evidence = Evidence("median([9, 1, 4])", got=Shown("9"), expected=Shown("4"))
    results = [
        wrong("a", cause="general:sign", hint="Check the sign."),
        *(wrong(name, cause="unsorted", hint="Sort first.", behaviour=name) for name in "bc"),
        wrong("d", behaviour="last", code="return xs[-1]"),
        *(wrong(name, behaviour="first", code=f"return {name}[0]", evidence=evidence) for name in "efg"),
        wrong("h", verdict=Verdict.NOT_ATTEMPTED),
    ]
    page = page_of(make_book(tmp_path, results))
    assert [words(row) for row in page.select("#mistakes tr")[1:]] == [
        "2 median unsorted Sort first. Who b · c",
        "1 median general diagnosis: sign Check the sign. Who a",
    ]
    assert [words(group) for group in page.select("#unexplained .group")] == [
        "3 students return e[0] Call median([9, 1, 4]) Gave 9 Expected 4 Sample by e . Also: f · g",
        "1 student return xs[-1] Sample by d",
    ]


@pytest.mark.parametrize("results", [[], [unreadable("ann")]])
def test_a_class_with_no_scores_shows_no_zero(tmp_path, results):
    assert words(page_of(make_book(tmp_path, results)).select_one(".figures")).startswith("– mean – median")


def test_a_large_class_lists_everyone_once(tmp_path):
    names = [f"s{number:04}" for number in range(450)]
    page = page_of(make_book(tmp_path, [wrong(name, behaviour=name) for name in names]))
    assert [link.string for link in page.select("#students a")] == names
    assert "400 smaller groups" in words(page.select_one("#unexplained"))


def test_students_text_stays_text_and_their_links_work(tmp_path, browser):
    text = "<img src=x onerror=\"document.title='ran'\"></pre></table> 林#?%41"
    made = wrong(text, message=text, code=text, evidence=Evidence(text, got=Shown(text)))
    page_of(make_book(tmp_path, [made], [submission(text, notes=(text,))]))
    with Gradebook(tmp_path) as book:
        report = tmp_path / "reports" / book.standing(text).report
    report.write_text("The report", encoding="utf-8")
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator("img, script, link").count() == 0
    assert page.inner_text("#unexplained pre") == text
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.click("#students a")
    assert page.inner_text("body") == "The report"


@given(st.lists(st.integers(0, 40)))
def test_each_score_is_in_the_bar_that_spans_it(tenths):
    overview = Overview(6, (Standing.of(result("ann", median=each / 10)) for each in tenths))
    bars = [min((20 + each) // 6, 9) for each in tenths]
    assert overview.histogram == [bars.count(bar) for bar in range(10)]


def test_all_whom_one_cause_stopped_are_listed_with_it_here_and_in_the_summary(tmp_path):
    stopped = {"score": None, "verdict": Verdict.GRADER_ERROR}
    causes = {"ann": "No torch.", "bob": "No jax.", "cat": "No torch."}
    page = page_of(
        make_book(tmp_path, [wrong(name, obstacle=text, **stopped) for name, text in causes.items()])
    )
    assert [(words(need.summary), words(need.ul)) for need in page.section("details")] == [
        ("Could not be graded: median 2 No torch.", "ann · cat"),
        ("Could not be graded: median 1 No jax.", "bob"),
    ]
    with Gradebook(tmp_path) as book:
        assert "ann, cat could not be graded: No torch. (median)\n" in str(Summary(book, {}, 3, ()))


def test_on_a_phone_the_page_is_true_and_whole(tmp_path, browser):
    hint = "Use `np.linalg.solve(design_matrix.T@weights@design_matrix,targets)`, and sort the values first."
    mistaken = [
        wrong(f"s{number:03}", cause="forgets_to_sort_the_values", hint=hint) for number in range(120)
    ]
    page_of(make_book(tmp_path, [*mistaken, result("writer")]))
    page = browser.new_page(viewport={"width": 390, "height": 700})
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator(".rates tr").last.inner_text().split() == ["why", "written", "1", "to", "mark"]
    page.get_by_text("Who", exact=True).click()
    assert page.locator("#mistakes .who a").count() == 120
    assert page.evaluate(
        "[...document.querySelectorAll('td')].every(td => td.getBoundingClientRect().right < 390)"
    )
