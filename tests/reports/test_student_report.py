"""A student's report, read in a browser."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from support import write

from grader import Bars
from grader.feedback.drawing import draw
from grader.gradebook.standing import TOTAL, Mark, Standing
from grader.i18n import catalogue, speaking
from grader.intake.deadlines import Lateness
from grader.reports.student import render_report
from grader.reports.templating import environment, points
from grader.results import Check, Evidence, ExerciseResult, FaultyLine, Place, Result, Shown, Status, Verdict

NOW = datetime(2031, 3, 4, 9, tzinfo=UTC)
PASSED = ExerciseResult(
    "sigmoid", Verdict.PASSED, 2, 2, checks=(Check("Handles arrays.", 2, Verdict.PASSED),)
)
WRONG = ExerciseResult(
    "gradient",
    Verdict.WRONG,
    1,
    3,
    "gradient([1, 2]) gave [1, -2], and should give [1, 2].",
    "Check the sign of `y`.",
    checks=(
        Check("Has the right shape.", 1, Verdict.PASSED),
        Check("Has the right values.", 2, Verdict.WRONG),
    ),
    evidence=Evidence(
        "gradient(theta)",
        (Shown("", "theta", "shape (9,)", (("-0.123456",) * 9,)),),
        Shown("[1, -2]", rows=(("1", "-2"),), marked=((0, 1),)),
        Shown("[1, 2]", rows=(("1", "2"),), marked=((0, 1),)),
        "debugging",
        Place(3, "return h - y", cell=7),
        draw(Bars(()), [1, -2], [1, 2]),
    ),
)
WRITTEN = ExerciseResult("derivation", Verdict.NEEDS_MARKING, 0, 4, answer="Take the logarithm.")


def standing(*exercises, marks=None, **more):
    result = Result("alice", Status.GRADED, sum(e.max_score for e in exercises), exercises)
    markings = Standing.of(result).markings
    marks = {
        item: (Mark("1", by="marker", at=NOW, **{"basis": markings[item].basis, **mark}),)
        for item, mark in (marks or {}).items()
    }
    return replace(Standing.of(result, marks), **more)


@pytest.fixture(scope="module")
def show(browser):
    page = browser.new_page(viewport={"width": 360, "height": 700})

    def show(standing, lang="en", title="Logistic regression"):
        with speaking(catalogue(lang)):
            page.set_content(render_report(standing, title, lang, environment(None)).decode())
        return page

    return show


def test_a_wrong_answer_is_explained_in_full(show):
    page = show(standing(PASSED, WRONG))
    assert page.inner_text(".total") == "3 / 5"
    text = page.inner_text("#item-2")
    for part in (
        "Partly right",
        "1 / 3",
        WRONG.message,
        "Check the sign of y.",
        "Cell 7, line 3",
        "debugging",
    ):
        assert part in text
    assert page.locator("mark").all_inner_texts() == ["-2", "2"]
    assert page.locator("figure > svg").bounding_box()["height"] > 100


LOCATED = replace(
    WRONG,
    listing="def gradient(h, y):\n    return h - y",
    lines=(
        FaultyLine(
            Place(2, "return h - y", 7, cell_start="def gradient(h, y):"),
            1,
            "Check the signs.",
            ("h", "y"),
            (("1", "3"),),
        ),
    ),
    repair="def gradient(h, y):\n    return SECRET",
    repair_summary="`SECRET`",
)


def test_a_faulty_line_is_marked_with_its_values_and_without_its_repair(show):
    page = show(standing(LOCATED))
    assert page.locator(".listing mark").all_inner_texts() == ["    return h - y"]
    assert "Line 2 of the cell that starts with def gradient(h, y):" in page.inner_text(".advice")
    assert page.locator(".advice th, .advice td").all_inner_texts() == ["h", "y", "1", "3"]
    assert "SECRET" not in page.content()


def test_a_written_answer_is_rendered(show):
    page = show(standing(replace(WRITTEN, answer="It is **convex**, as $x^2$ is. [x](javascript:1)")))
    assert page.inner_text("blockquote strong") == "convex"
    assert page.locator("blockquote math msup").count() == 1
    assert page.locator("blockquote a").count() == 0


def test_it_is_dark_on_a_dark_screen_and_prints_in_light_with_its_code(show):
    page = show(standing(replace(WRONG, code="def gradient(): ...")))
    brightness = "+getComputedStyle(document.body).color.match(/\\d+/)[0]"
    page.emulate_media(media="screen", color_scheme="dark")
    assert page.evaluate(brightness) > 200
    page.click("summary")
    page.emulate_media(media="print")
    assert page.evaluate(brightness) < 50
    assert page.locator("details pre").is_visible()
    page.emulate_media(media="screen", color_scheme="light")


def test_it_fits_a_phone(show):
    long = replace(WRONG, name="x" * 80, message="y" * 300, hint="z" * 300)
    page = show(standing(long, name="n" * 80), title="t" * 80)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_students_text_stays_text(show):
    evil = "</pre></title><img src=x onerror=alert(1)><script>1</script>`<b id=in>`{{ 7*7 }}\ud800"
    value = Shown(evil, evil, evil, ((evil,),))
    evidence = Evidence(evil, (value,), value, Shown(evil), evil, Place(1, evil, file=evil))
    checks = (Check(evil, 1, Verdict.WRONG, evil + "."),)
    exercise = replace(WRONG, name=evil, message=evil, hint=evil, code=evil, checks=checks, evidence=evidence)
    marks = {"derivation": {"points": 1, "comment": evil, "rubric": (evil,)}}
    page = show(standing(exercise, replace(WRITTEN, answer=evil), marks=marks, name=evil), title=evil)
    assert page.locator("img, script, #in, link, [src]").count() == 0
    assert "<script>1</script>" in page.inner_text("h1")
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")


def test_an_unreadable_file_is_not_a_zero(show):
    result = Result("alice", Status.UNREADABLE, 10, message="The file is empty.")
    page = show(Standing.of(result))
    assert page.inner_text(".total") == "No score yet"
    assert "The file is empty." in page.inner_text("main")


def test_a_graders_fault_is_not_a_zero_and_quotes_no_test(show):
    page = show(standing(PASSED, ExerciseResult("fit", Verdict.GRADER_ERROR, None, 3, "assert secret")))
    assert page.inner_text(".total") == "No score yet"
    assert "– / 3" in page.inner_text("#item-2") and "not your fault" in page.inner_text("#item-2")
    assert "secret" not in page.content()


def test_a_written_answer_shows_no_points_until_it_is_marked(show):
    text = show(standing(WRITTEN)).inner_text("main")
    assert "– / 4" in text and "not final" in text and "Take the logarithm." in text
    mark = {"points": 2.5, "comment": "Say why.", "rubric": ("takes the log",)}
    text = show(standing(WRITTEN, marks={"derivation": mark})).inner_text("main")
    assert "2.5 / 4" in text and "Say why." in text and "takes the log" in text and "not final" not in text


def test_a_mark_for_an_earlier_answer_says_so(show):
    page = show(standing(WRITTEN, marks={"derivation": {"points": 2, "basis": "old"}}))
    assert "earlier version" in page.inner_text("#item-1")


def test_an_override_shows_its_comment_but_not_its_reason(show):
    mark = {"points": 3, "reason": "private", "comment": "Fair enough."}
    page = show(standing(WRONG, marks={"gradient": mark, TOTAL: {"points": 2, "reason": "private"}}))
    assert "The automatic checks gave 1." in page.inner_text("#item-1")
    assert "Fair enough." in page.content() and "private" not in page.content()
    assert page.inner_text(".total") == "2 / 3"


def test_lateness_shows_its_sum(show):
    page = show(standing(PASSED, lateness=Lateness(NOW, NOW.replace(day=5), 1440, 1, 25)))
    assert page.inner_text(".total") == "1.5 / 2"
    assert "You earned 2 points, and lateness costs 25% of them: 0.5." in page.inner_text("header")


def test_follow_through_is_explained(show):
    page = show(standing(WRONG, replace(PASSED, helped_by=("gradient",))))
    assert "This exercise calls gradient, which did not pass" in page.inner_text("#item-2")


def test_it_speaks_traditional_chinese(show):
    page = show(standing(PASSED, WRONG), "zh-TW")
    assert page.get_attribute("html", "lang") == "zh-TW"
    assert page.locator(".overview .badge").all_inner_texts() == ["通過", "部分正確"]


def test_a_course_overrides_a_template_by_its_name(tmp_path):
    env = environment(write(tmp_path, {"report.css": "h1 { color: teal }"}))
    page = render_report(standing(PASSED), "Title", "en", env).decode()
    assert "h1 { color: teal }" in page and ".overview a" not in page and "Handles arrays." in page


@pytest.mark.parametrize(
    ("score", "text"), [(None, "–"), (8.0, "8"), (2 / 3, "0.67"), (-0.001, "0"), (1250.5, "1250.5")]
)
def test_points_are_short(score, text):
    assert points(score) == text
