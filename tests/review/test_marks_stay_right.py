"""What could make a mark wrong, or show a marker too little or too much. All in a browser."""

import base64
import json
from dataclasses import replace

import pytest
from books import ASSIGNMENT, WHY, make_book, result, submission
from marking import at, marking, press, start_marking
from playwright.sync_api import expect
from support import Markdown, notebook

from grader.course.questions import RubricItem
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import set_names, set_roster_ids
from grader.gradebook.marking import mark

CODE = "def median(xs):\n    return xs[len(xs) // 2]"
PASTED = "See ![image.png](attachment:image.png)"


@pytest.fixture
def folder(tmp_path):
    names = ["ann", "bob", "cat", "dan", "eve"]
    return make_book(tmp_path / "out", [result(name, why=f"Answer {n}.") for n, name in enumerate(names)])


def give(folder, student, points, by="Kim", version=None, **details):
    with Gradebook(folder) as book:
        mark(
            book,
            student,
            "why",
            points,
            by=by,
            version=version or marking(folder, student).version,
            **details,
        )


def failing(student, **details):
    """A result whose `median` has failed, with these details."""
    mean, median, why = (made := result(student, median=details.get("score", 0.0), why="")).exercises
    return replace(made, exercises=(mean, replace(median, **details), why))


def with_picture(student, width):
    """A notebook whose answer is a pasted image of this width. The lesson has another of the same name."""
    cells = json.loads(notebook(Markdown(PASTED), Markdown("**Your answer (why):**"), Markdown(PASTED)))
    for cell, size in zip(cells["cells"][::2], (5, width), strict=True):
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="9"/>'
        cell["attachments"] = {"image.png": {"image/svg+xml": base64.b64encode(svg.encode()).decode()}}
    return submission(student, json.dumps(cells).encode(), "work.ipynb")


def scores(folder):
    with Gradebook(folder) as book:
        return {each.student: each.score for each in book.standings()}


def open_student(page, name):
    page.locator("#students").get_by_role("link", name=name).click()
    at(page, name)
    return page


def test_marks_follow_their_ticks_and_a_page_with_the_old_rubric_cannot_save(folder, address, visit):
    url = address(folder)
    page = start_marking(visit(url))
    press(page, "1", "Enter")
    at(page, "bob")
    rubric = (RubricItem(2.0, "gives an example"), RubricItem(2.0, "names the outliers' pull"))
    make_book(folder, [], assignment=replace(ASSIGNMENT, questions=(replace(WHY, rubric=rubric),)))
    press(page, "1", "Enter")
    expect(page.locator("#problem")).to_contain_text("The rubric has changed")
    page.reload()
    expect(page.locator("[name=rubric]:checked")).to_have_count(0)
    press(page, "k")
    at(page, "ann")
    expect(page.locator(".choice:has(:checked)")).to_contain_text("outliers' pull")
    expect(page.locator("[name=points]")).to_have_value("2")
    assert marking(folder, "bob").marks == ()


def test_a_replaced_image_is_flagged_and_both_are_shown(tmp_path, address, visit):
    give(make_book(tmp_path, [result("ann", why=PASTED)], [with_picture("ann", 20)]), "ann", 4)
    make_book(tmp_path, [result("ann", why=PASTED)], [with_picture("ann", 30)])
    page = start_marking(visit(address(tmp_path)))
    expect(page.locator(".changed")).to_contain_text("The answer has changed")
    expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 30)
    expect(page.locator(".difference img")).to_have_js_property("naturalWidth", 20)


@pytest.mark.parametrize("twice", ["click", "Enter"])
@pytest.mark.parametrize("pause", ["none", "until the page has turned"])
def test_saving_twice_in_a_row_saves_once(folder, address, visit, twice, pause):
    unseen = marking(folder, "bob").version
    give(folder, "bob", 1, version=unseen)
    give(folder, "bob", 3, by="Lee", version=unseen)
    page = start_marking(visit(address(folder)))
    page.evaluate("performance.now = () => 0")  # however slow this machine is, the two come close together
    press(page, "f")
    for count in (1, 2):
        if twice == "Enter":
            press(page, "Enter")
        else:
            page.get_by_role("button", name="Save and next").dispatch_event("click", {"detail": count})
        if pause != "none":
            at(page, "bob")
    at(page, "bob")
    page.evaluate("performance.now = () => 900; fetch(location.href).then(() => 0)")
    assert [[each.points for each in marking(folder, name).marks] for name in ("ann", "bob")] == [[4], [1, 3]]
    press(page, "Enter")
    at(page, "cat")


def test_a_decimal_comma_is_read_and_a_lifted_override_takes_its_comment(tmp_path, address, visit):
    url = address(make_book(tmp_path, [result("ann")]))
    page = open_student(visit(url), "ann")
    total = page.locator("#total")
    total.locator("summary").click()
    total.get_by_label("Points").press_sequentially("2,5")
    total.get_by_label("Comment").fill("Seen in the oral exam.")
    total.get_by_label("Reason").fill("Oral exam")
    total.get_by_role("button", name="Save").click()
    expect(total).to_contain_text("Total: 2.5 / 10")
    report = page.url + "/report"
    assert "Seen in the oral exam." in page.evaluate("url => fetch(url).then(r => r.text())", report)
    total.locator("summary").click()
    total.get_by_role("button", name="Lift").click()
    expect(total).to_contain_text("Total: 6 / 10")
    assert "oral exam" not in page.evaluate("url => fetch(url).then(r => r.text())", report)


def test_the_markers_name_and_the_anonymous_tick_outlive_a_restart(folder, review, visit):
    server = review(folder)
    page = visit(server.url)
    page.get_by_label("Marker").fill("王老師; Jr.")
    page.get_by_label("Anonymous").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#students")).not_to_contain_text("ann")
    server.stop()
    page.goto(review(folder).url)
    expect(page.get_by_label("Marker")).to_have_value("王老師; Jr.")
    expect(page.get_by_label("Anonymous")).to_be_checked()


def test_anonymous_marking_hides_every_form_of_a_name_and_harms_no_answer(tmp_path, address, visit):
    answer = "It will be low. Low bias will do. See HW4-WillLow.pdf, by 王 小明, b11901001."
    folder = make_book(
        tmp_path, [result("s1", why=answer), result("s2")], [submission("s1", name="Will Low")]
    )
    with Gradebook(folder) as book:
        set_roster_ids(book, {"s1": ["王小明", "B11901001"]})
    give(folder, "s1", 1, comment="Well done, Will.")
    give(folder, "s2", 1, comment="Be brief.")
    make_book(folder, [result("s1", why=f"{answer} More.")], [submission("s1", b"y = 2", name="Will Low")])
    page = visit(address(folder, anonymous=True))
    press(page, "1")
    expect(page.locator("#answer")).to_have_text(
        "It will be low. Low bias will do. See HW4-███.pdf, by ███, ███. More."
    )
    expect(page.locator(".comments button")).to_have_count(1)
    seen, marking_page = page.content(), page.url
    press(page, "o")
    expect(page.locator("#total")).not_to_contain_text("Report")
    assert not [name for name in ("Will", "小明", "11901001") if name in seen + page.content()]
    assert page.evaluate("fetch(location.href + '/report').then(r => r.status)") == 403

    page.goto(marking_page)
    page.fill("[name=comment]", page.input_value("[name=comment]") + " Better.")
    press(page, "Control+Enter")
    expect(page.locator("#questions")).to_contain_text("2 of 2 marked")
    assert marking(folder, "s1").comment == "Well done, Will. Better."


def test_a_student_is_found_by_name_in_any_order_and_by_number(folder, address, visit):
    with Gradebook(folder) as book:
        set_names(book, {"ann": "Quill, Mára", "bob": "王小明"})
        set_roster_ids(book, {"ann": ["S0040117"]})
    page = visit(address(folder))
    for query, name in {"Mara Quill": "Quill, Mára", "王 小明": "王小明", "s0040117": "Quill, Mára"}.items():
        page.get_by_label("Find a student").fill(query)
        page.get_by_label("Find a student").press("Enter")
        expect(page.locator("#students td a")).to_have_text([name])


def test_a_students_page_has_the_code_the_image_the_difference_and_the_report(tmp_path, address, visit):
    def graded(answer, width):
        made = failing("ann", code=CODE, hint="Sort first.")
        made = replace(made, exercises=(*made.exercises[:2], result("ann", why=answer).exercises[2]))
        return make_book(tmp_path, [made], [with_picture("ann", width)])

    give(graded("The mean is robust.", 20), "ann", 1)
    page = open_student(visit(address(graded(f"The mean is fragile. {PASTED}", 30))), "ann")
    expect(page.locator("[data-item=median]")).to_contain_text("return xs[len(xs) // 2]")
    expect(page.locator("[data-item=why] img")).to_have_js_property("naturalWidth", 30)
    expect(page.locator(".difference del")).to_have_text("robust")
    expect(page.locator(".difference ins").first).to_have_text("fragile")
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.goto(page.get_by_role("link", name="Report").evaluate("link => link.href"))
    assert "Sort first." in page.content()


def test_markers_who_save_at_once_are_dealt_different_answers_even_under_one_name(folder, address, visit):
    url = address(folder)
    first, second = start_marking(visit(url), "ann"), start_marking(visit(url), "bob")
    save = """points => {
        const body = new URLSearchParams(new FormData(document.forms.mark));
        body.set("points", points);
        return fetch(location.href, { method: "POST", body, redirect: "manual" }).then(() => 0);
    }"""
    first.evaluate(save, 4)  # saved and dealt the next answer, whose page has not been fetched yet
    press(second, "f", "Enter")
    at(second, "dan")
    press(first, "j", "j", "j")
    expect(first.locator("#colleague")).to_contain_text("has this answer open too")


def test_equal_marks_do_not_disagree_and_the_history_has_a_rivals_points(folder, address, visit):
    page = start_marking(visit(address(folder, "Grace")))
    give(folder, "ann", 4, comment="Good.")
    press(page, "f", "c", *"Clear.", "Control+Enter")
    at(page, "bob")
    assert (marking(folder, "ann").state, marking(folder, "ann").comment) == ("marked", "Good.\nClear.")
    give(folder, "bob", 4)
    press(page, "1", "Enter")
    expect(page.locator(".conflict")).to_be_visible()
    press(page, "o", "y")
    expect(page.locator("#history tr", has_text="Grace")).to_contain_text("gave 3 without seeing")


def test_equal_answers_are_marked_together_unless_the_marker_declines(tmp_path, address, visit):
    answers = {"ann": "One outlier.", "bob": "See above.", "cat": "One\noutlier. ", "dan": "See above."}
    url = address(make_book(tmp_path, [result(name, why=text) for name, text in answers.items()]))
    page = start_marking(visit(url))
    expect(page.locator("#mark")).to_contain_text("Give the same to 1 other")
    press(page, "f", "Enter")
    at(page, "bob")
    press(page, "e", "2", "Enter")
    at(page, "dan")
    assert scores(tmp_path) == {"ann": 10, "bob": 7, "cat": 10, "dan": 6}


def test_all_whom_one_cause_stopped_are_scored_in_one_save(tmp_path, address, visit):
    causes = {"ann": "torch is not installed.", "bob": "torch is not installed.", "cat": "The disk was full."}
    url = address(
        make_book(tmp_path, [failing(name, score=None, obstacle=text) for name, text in causes.items()])
    )
    page = visit(url)
    page.get_by_role("link", name="2 students could not be graded").click()
    expect(page.locator("#cause")).to_have_text("torch is not installed.")
    page.get_by_label("median").fill("3,5")
    page.get_by_label("Reason").fill("Read by eye")
    page.get_by_role("button", name="Save for all").click()
    expect(page.locator("#doubts p")).to_have_text(
        ["1 student could not be graded on median: The disk was full."]
    )
    assert scores(tmp_path) == {"ann": 5.5, "bob": 5.5, "cat": None}


def test_a_comment_on_a_line_is_at_that_line_in_the_report(tmp_path, address, visit):
    handed = submission("ann", notebook("import math", CODE), "work.ipynb", {"tools.py": b"LIMIT = 3\n"})
    page = open_student(visit(address(make_book(tmp_path, [result("ann")], [handed]))), "ann")
    report = page.url + "/report"
    press(page, "l")
    for code, text in {"return xs": "Sort <b>first</b>.", "LIMIT": "Unused."}.items():
        page.locator(".line", has_text=code).get_by_role("link").click()
        page.locator("textarea[autofocus]").fill(text)
        press(page, "Control+Enter")
        expect(page.locator(f".line:has-text('{code}') + details summary")).to_contain_text(text)
    page.get_by_text("Unused.").first.click()
    page.locator("details[open]").get_by_role("button", name="Delete").click()
    expect(page.locator(".comment")).to_have_count(1)

    make_book(
        tmp_path,
        [result("ann")],
        [submission("ann", notebook("x = 1", "y = 2", f"\n# new\n{CODE}"), "w.ipynb")],
    )
    page.reload()
    expect(page.locator(".line:has(+ .comment)")).to_contain_text("return xs")
    page.goto(report)
    expect(page.locator("#line-comments mark")).to_have_text(["return xs[len(xs) // 2]"])
    expect(page.locator("#line-comments pre:has(mark) + .advice")).to_have_text("Sort <b>first</b>.")
