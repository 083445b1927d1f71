"""The student's and the marker's whole path, on phones. SCREENSHOTS names a folder to keep pictures in."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from lab import jupyterlab
from playwright.sync_api import expect
from serving import eventually, serving

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def site(make_course):
    with serving(make_course('due = 2999-03-14T23:59:00\ntimezone = "Asia/Taipei"')) as server:
        yield server


@pytest.fixture
def phone(browser):
    def open_page(url, width=390, **options):
        page = browser.new_context(viewport={"width": width, "height": 800}, **options).new_page()
        page.set_default_timeout(120_000)
        page.goto(url)

        def look(name):
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{name}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name

        page.look = look
        return page

    yield open_page
    for context in browser.contexts:
        context.close()


def fill_in(path, mean):
    book = nbformat.read(path, 4)
    for cell in book.cells:
        if cell.source.startswith("def mean"):
            cell.source = f"def mean(xs):\n    return {mean}\n\ndef spread(xs):\n    return max(xs) - min(xs)"
        if "**Your answer (why)" in cell.source:
            cell.source = "**Your answer (why):**\n\nOne outlier moves $\\bar x$ as far as it likes."
    nbformat.write(book, path)


def test_from_the_link_to_an_answered_regrade_request(site, phone, tmp_path):
    phone(site.url).look("welcome")
    ann = phone(site.link("ann"))
    expect(ann.locator("#topics")).to_contain_text("Due 2999-03-14 23:59 (UTC+08:00)")
    ann.get_by_role("link", name="Averages", exact=True).click()
    with ann.expect_download() as download:
        ann.get_by_text("Download the notebook").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    fill_in(path, "sum(xs)")
    ann.set_input_files("[name=file]", path)
    ann.get_by_role("button", name="Hand in").click()
    expect(ann.locator("#receipt")).to_contain_text("Stored for Ann Archer")
    expect(ann.locator(".total")).to_have_text("4 / 10")
    ann.look("attempt")
    ann.get_by_role("link", name="Averages", exact=True).click()
    ann.get_by_text("Hand in from the notebook").click()
    ann.look("topic")
    ann.get_by_text("Make a link").click()
    ann.look("link")
    site.graded_standing("ann")

    mo = phone(site.link("mo"))
    mo.look("staff")
    mo.get_by_role("link", name="Averages", exact=True).click()
    mo.get_by_text("Commonest mistakes").click()
    expect(mo.locator("#mistakes")).to_contain_text("Teach next: mean")
    mo.look("class")
    mo.locator("#students").get_by_text("Ann Archer").click()
    mo.locator("[data-item=why]").get_by_role("link", name="Mark").click()
    mo.fill("[name=points]", "3")
    mo.fill("[name=comment]", "Say what the median does.")
    mo.look("marking")
    mo.locator("button.primary").click()
    expect(mo.locator("#questions")).to_contain_text("1 of 1 marked")
    mo.get_by_text("‹ Course").click()
    mo.fill("[name=student]", "bob")
    mo.fill("[name=until]", "2999-03-16T12:00")
    mo.get_by_text("Grant").click()
    expect(phone(site.link("bob")).locator("#topics")).to_contain_text("Due 2999-03-16 12:00 (UTC+08:00)")
    ann.goto(site.url)
    expect(ann.locator("#term")).to_contain_text("No score yet")
    mo.get_by_text("Publish the marks").click()
    expect(mo.locator("#publish")).to_contain_text("Withdraw")

    ann.reload()
    expect(ann.locator("#term")).to_contain_text("72.73%")
    ann.look("home")
    ann.get_by_role("link", name="Averages", exact=True).click()
    ann.get_by_text("See your marks").click()
    expect(ann.locator("main")).to_contain_text("Say what the median does.")
    ann.select_option("[name=item]", "mean")
    ann.fill("[name=reason]", "<b>Only</b> the division is missing.")
    ann.get_by_text("Send").click()
    expect(ann.locator("#regrades")).to_contain_text("Waiting for an answer")

    mo.reload()
    expect(mo.locator("#regrades")).to_contain_text("<b>Only</b> the division")
    mo.look("staff-topic")
    mo.locator("#regrades").get_by_text("Ann Archer").click()
    mean = mo.locator("[data-item=mean]")
    mean.locator(".override summary").click()
    mean.locator("[name=points]").fill("1")
    mean.locator("[name=reason]").fill("regrade")
    mean.get_by_role("button", name="Save").click()
    expect(mean).to_contain_text("Overridden by Mo Marker")
    mo.get_by_text("‹ Course").click()
    mo.fill("[name=answer]", "Agreed: one point.")
    mo.get_by_role("button", name="Answer").click()
    expect(mo.locator("#regrades .good")).to_be_visible()

    ann.get_by_text("中文").click()
    expect(ann.locator(".total")).to_have_text("9 / 11")
    expect(ann.locator("#regrades")).to_contain_text(re.compile(r"已回覆.*Mo Marker Agreed", re.S))
    ann.look("marks-zh")
    ann.get_by_text("登出").click()
    expect(ann.locator("h1")).to_have_text("登入")

    bob = phone(site.link("bob"), locale="zh-TW", color_scheme="dark")
    bob.get_by_role("link", name="Averages", exact=True).click()
    bob.look("topic-zh")
    bob.set_input_files("[name=file]", path)
    bob.get_by_role("button", name="繳交").click()
    expect(bob.locator(".total")).to_have_text("4 / 10")
    expect(bob.locator(".message").first).to_contain_text(re.compile("[\u4e00-\u9fff]"))
    bob.look("attempt-zh")

    mo.get_by_text("Withdraw the marks").click()
    expect(mo.locator("#publish")).to_contain_text("Publish the marks")


def test_submit_from_jupyterlab(site, phone, tmp_path):
    with jupyterlab(tmp_path) as address:
        path = tmp_path / "mine.ipynb"
        path.write_bytes(site.session("cy").get(f"{site.url}/topics/averages/download").content)
        fill_in(path, "sum(xs)")
        page = phone(address.format("mine"), width=1000)
        page.get_by_text("| Idle").wait_for()

        def do(command):
            page.evaluate(f"async () => {{ await jupyterapp.commands.execute({command!r}) }}")

        def run(code):
            page.get_by_text("| Idle").wait_for()
            do("notebook:insert-cell-below")
            cell = "jupyterapp.shell.currentWidget.content.activeCell"
            page.evaluate(f"code => {cell}.model.sharedModel.setSource(code)", code)
            page.evaluate("() => { jupyterapp.commands.execute('notebook:run-cell') }")

        def reply(prompt, text):
            box = page.locator(".jp-mod-active .jp-Stdin", has_text=prompt).locator("input")
            box.fill(text)
            box.press("Enter")

        output = page.locator(".jp-mod-active .jp-OutputArea")
        do("notebook:run-all-cells")
        do("docmanager:save")
        run("submit()")
        reply("personal link", site.link("cy").replace("127.0.0.1", "course.example.edu"))
        expect(output).to_contain_text("That is not a personal link")  # it is not sent in the clear
        run("submit()")
        reply("personal link", site.link("cy"))
        expect(output).to_contain_text("Attempt 1 is stored for cy")
        assert site.feedback("cy", 1)["score"] == 4

        run("def mean(xs):\n    return sum(xs) / len(xs)")
        run("submit()")
        expect(output).to_contain_text("not saved")
        do("docmanager:save")
        reply("not saved", "")
        expect(output).to_contain_text("Attempt 2 is stored for cy")
        assert site.graded_standing("cy").score == 7
        page.look("jupyterlab")
        do("docmanager:save")
        eventually(lambda: "Attempt 2" in path.read_text("utf-8"))
        kept = b"".join(each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())
        assert site.tokens["cy"].encode() not in kept


def test_the_demo_shows_it_to_a_newcomer(phone, tmp_path):
    command = [sys.executable, "-m", "grader", "demo", "--serve"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            links = (found[0] for line in demo.stdout if (found := re.search(r"http://\S+/signin/\S+", line)))
            student, marker = phone(next(links), width=1000), phone(next(links), width=1000)
            student.locator("#topics a").click()
            student.set_input_files(
                "[name=file]", next((tmp_path / "demo/sample-class").glob("sample_right*"))
            )
            student.get_by_role("button", name="Hand in").click()
            expect(student.locator(".exercise.passed").first).to_be_visible()
            marker.locator("main a").click()
            marker.look("demo-staff")
            marker.get_by_role("link", name="Mark", exact=True).click()
            expect(marker.locator("#students")).to_contain_text("Sample student")
            marker.look("demo-marking")
        finally:
            demo.terminate()
