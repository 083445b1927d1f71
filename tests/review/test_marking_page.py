"""Marking in a browser, against a real server."""

import json
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from books import make_book, result, submission, unreadable
from marking import at, marking, press, published, start_marking
from playwright.sync_api import expect
from support import Markdown, grader, notebook


@pytest.fixture
def folder(tmp_path):
    answers = {"ann": r"One $x_i \to \infty$ is enough.", "bob": "Outliers.", "cat": "", "dan": "No idea."}
    return make_book(tmp_path / "out", [result(student, why=text) for student, text in answers.items()])


def test_a_question_is_marked_from_the_keyboard_and_every_file_follows(folder, review, visit):
    page = start_marking(visit(review(folder, "--marker", "Ada").url))
    assert "token" not in page.url
    expect(page.locator("#answer math msub")).to_be_visible()
    press(page, "1", "c")
    page.keyboard.type("Just 1 <b>example</b>, for full marks.")
    press(page, "Control+Enter")
    at(page, "bob")
    press(page, "p", "2", ".", "5", "Alt+1", "Enter")
    at(page, "dan")  # cat wrote nothing
    press(page, "j", "k", "z", "Enter")  # with no pause for the pages to turn
    expect(page.locator("#questions")).to_contain_text("3 of 3 marked, 1 blank")

    first, second = marking(folder, "ann").mark, marking(folder, "bob").mark
    assert (first.points, first.by, first.rubric) == (3, "Ada", ("names outliers",))
    assert first.comment == second.comment == "Just 1 <b>example</b>, for full marks."
    deadline = time.monotonic() + 60
    class_page = folder / "index.html"
    while not class_page.exists() or "Every score is final" not in class_page.read_text(encoding="utf-8"):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert published(folder) == {"ann": 9, "bob": 8.5, "cat": 6, "dan": 6}
    assert "8.5" in (folder / "grades.csv").read_text(encoding="utf-8")
    assert "&lt;b&gt;example" in (folder / "reports/bob.html").read_text(encoding="utf-8")


def test_keys_pressed_while_a_page_turns_go_to_the_next_page(folder, address, visit):
    page = start_marking(visit(address(folder)))
    held = []
    page.route("**/questions/**", lambda route: held.append(route), times=1)
    press(page, "j", "2", "c", *"fizz 1", "Escape", "p", "3")
    page.evaluate("0")
    held[0].continue_()
    at(page, "bob")
    expect(page.locator("[name=comment]")).to_have_value("fizz 1")
    expect(page.locator("[name=points]")).to_have_value("3")


def test_an_override_needs_a_reason_is_in_the_history_and_can_be_lifted(tmp_path, review, visit):
    folder = make_book(tmp_path, [result("ann", median=0.0), unreadable("bob")])
    server = review(folder)
    page = visit(server.url)
    page.get_by_label("Marker").fill("Grace")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="ann").click()

    def override(row, points, reason):
        row.locator(".override").evaluate("details => details.open = true")
        row.get_by_label("Points").fill(points)
        row.get_by_label("Reason").fill(reason)
        row.get_by_label("Reason").press("Enter")

    median = page.locator("[data-item=median]")
    override(median, "3", "  ")
    expect(page.locator("#problem")).to_contain_text("Not saved: Give a reason")
    override(median, "3", "The test was too strict")
    expect(page.locator("#total")).to_contain_text("5 / 10")
    expect(page.locator("#history tr", has_text="too strict").first).to_contain_text("Grace")
    median.locator("summary").click()
    median.get_by_label("Reason").fill("It was not")
    median.get_by_role("button", name="Lift").click()
    expect(page.locator("#total")).to_contain_text("2 / 10")
    press(page, "j")
    at(page, "bob")
    override(page.locator("#total"), "7", "Read on paper")
    expect(page.locator("#total")).to_contain_text("7 / 10")
    assert server.stop() == 0
    assert published(folder) == {"ann": 2, "bob": 7}


def test_two_markers_at_once_see_their_conflict_and_neither_is_overwritten(folder, address, visit):
    ada = start_marking(visit(address(folder, "Ada")))
    grace = start_marking(visit(address(folder, "Grace")))
    press(ada, "f", "Enter")
    at(ada, "bob")
    grace.fill("[name=comment]", "Too short.")
    press(grace, "Escape", "2", "Enter")
    for text in ("4 by Ada", "1 by Grace", "Too short."):
        expect(grace.locator(".conflict")).to_contain_text(text)
    assert [mark.points for mark in marking(folder, "ann").marks] == [4, 1]
    press(ada, "h")
    expect(ada.locator("#doubts")).to_contain_text("markers disagree")

    press(grace, "2", "Enter")
    at(grace, "bob")
    assert [mark.points for mark in marking(folder, "ann").marks] == [3]


def test_marks_made_apart_are_merged_and_a_conflict_is_kept(folder, tmp_path, address, visit):
    copy = shutil.copytree(folder, tmp_path / "copy")
    there = start_marking(visit(address(copy, "Grace")))
    press(there, "z", "Enter", "f", "Enter")
    at(there, "dan")
    here = start_marking(visit(address(folder, "Ada")))
    press(here, "f", "Enter")
    at(here, "bob")

    done = grader("review", folder, "--merge", copy)
    assert done.returncode == 1
    assert "disagree on why of 'ann'" in done.stdout
    assert published(folder) == {"ann": 10, "bob": 10, "cat": 6, "dan": 6}
    press(here, "k")
    expect(here.locator(".conflict")).to_contain_text("0 by Grace")


def test_typed_text_outlives_a_page_turn_a_reload_and_a_killed_server(folder, review, visit):
    server = review(folder)
    page = start_marking(visit(server.url))
    page.fill("[name=comment]", "第一行\nSecond line")
    press(page, "Escape", "1", "j")
    at(page, "bob")
    expect(page.locator("[name=comment]")).to_have_value("")
    press(page, "k")
    at(page, "ann")
    page.reload()
    server.process.kill()
    server.process.communicate()
    press(page, "Enter")
    expect(page.locator("#problem")).to_contain_text("Not saved")

    page.goto(review(folder, "--port", server.origin.rpartition(":")[2]).url)
    press(start_marking(page), "Enter")
    at(page, "bob")
    mark = marking(folder, "ann").mark
    assert (mark.points, mark.ticks, mark.comment) == (3, (0,), "第一行\nSecond line")


def test_an_answer_that_changes_while_it_is_being_marked_comes_back(folder, address, visit):
    page = start_marking(visit(address(folder)))
    make_book(folder, [result("ann", why="Something else.")], [submission("ann", b"x = 2\n")])
    press(page, "f", "Enter")
    expect(page.locator("#mark")).to_contain_text("The answer has changed")
    expect(page.locator("#answer")).to_have_text("Something else.")


def test_anonymous_marking_gives_no_name_away(tmp_path, address, visit):
    names = ["Abara", "Bexley", "Corvin", "Dunmore", "Elstow", "Fenwick"]
    handed = [
        submission(
            name.lower(),
            notebook(Markdown(f"# Homework of {name}"), f"load('/home/{name[:4]}/data')"),
            f"{name}.ipynb",
            name=f"Kit {name}",
        )
        for name in names
    ]
    results = [result(name.lower(), why=f"Answer {index}, by {name}") for index, name in enumerate(names)]
    page = visit(address(make_book(tmp_path, results, handed), anonymous=True))
    seen, order = [page.content()], []
    press(page, "1")
    for number in range(1, len(names) + 1):
        expect(page.locator("main")).to_contain_text(f"Answer {number} of")
        seen += [page.url, page.content()]
        order.append(page.inner_text("#answer"))
        press(page, "j")
    press(page, "o", "n")
    expect(page.frame_locator("iframe").locator("h1")).to_contain_text("Homework of")
    seen += [page.url, page.content(), page.frames[1].url, page.frames[1].inner_text("body")]
    assert not [name for name in names if name[:4].lower() in "".join(seen).lower()]
    assert order != sorted(order)
    page.goto(page.url.partition("/students")[0] + "/?q=abara")
    expect(page.locator("#students")).to_contain_text("Nobody matches")


@pytest.fixture
def listener():
    """A server of our own on loopback, which notes every request that reaches it."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", heard
        server.shutdown()


def test_nothing_in_an_answer_or_a_notebook_can_run_or_fetch(tmp_path, address, visit, listener):
    url, heard = listener
    script = f"document.title='ran';new Image().src='{url}/script'"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" onload="{script}"><image href="{url}/svg"/></svg>'
    html = (
        f'<script>{script}</script><img src="{url}/img" onerror="{script}"><iframe src="{url}/f"></iframe>'
        f'<link rel="stylesheet" href="{url}/css"><style>@import "{url}/import";</style>{svg}'
        f'<meta http-equiv="refresh" content="0;{url}/refresh"><video poster="{url}/poster"></video>'
        f'<p style="background:url({url}/style)"><a href="{url}/link">follow</a></p><object data="{url}/o">'
    )
    text = f"{html}\n\n![]({url}/markdown) $\\href{{{url}/tex}}{{x}}\\text{{<img src={url}/text>}}$"
    saved = json.loads(notebook(Markdown(text), "show()", Markdown("The end")))
    bundles = [{"text/html": html + "<!--"}, {"application/javascript": script}, {"image/svg+xml": svg}]
    bundles += [{"text/markdown": text}, {"image/png": f'"><img src="{url}/png">'}]
    saved["cells"][1]["outputs"] = [
        {"output_type": "display_data", "metadata": {}, "data": b} for b in bundles
    ]
    handed = submission("ann", json.dumps(saved).encode(), "work.ipynb", name=html)
    page = visit(address(make_book(tmp_path, [result("ann", why=text)], [handed])))
    blocked = []  # the browser's policy is the second line of defence: it must find nothing to block
    page.context.on("console", lambda message: blocked.append(message.text))

    start_marking(page, html)
    expect(page.locator("#answer")).to_contain_text("<script>")
    with page.expect_popup() as alone:
        press(page, "n")
    press(page, "o", "n")
    for view in (alone.value, page.frame_locator("iframe")):
        expect(view.get_by_text("The end")).to_be_visible()
        view.get_by_text("follow").first.click()
    assert "ran" not in (page.title(), alone.value.title())
    assert not [text for text in blocked if url in text]
    page.goto(f"{url}/control")
    assert set(heard) - {"/favicon.ico"} == {"/control"}
