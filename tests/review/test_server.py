"""Who gets in, and what a wrong call is told."""

import re
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

import psutil
import pytest
from books import ASSIGNMENT, make_book, result, submission
from classroom import ASCII_LOCALE
from support import grader, notebook

from grader.gradebook.book import Gradebook
from grader.review.anonymity import alias


@pytest.fixture
def folder(tmp_path):
    return make_book(tmp_path / "out", [result("ann")])


def ask(server, path, form=None, **headers):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def sign_in(server):
    return ask(server, server.url.removeprefix(server.origin)).headers["Set-Cookie"]


def test_only_the_token_opens_the_page_and_only_on_loopback(folder, review):
    server = review(folder)
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    cookie, *attributes = sign_in(server).split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    answer = ask(server, "/questions/why/", Cookie=cookie).headers["Location"]
    frame = f"/students/{answer.rpartition('/')[2]}/notebook"
    for path in ("/", answer, frame, "/review.js"):
        assert ask(server, path).status == 403
        assert ask(server, f"{path}?token=%E9%8C%AF").status == 403
        assert ask(server, path, Cookie=cookie[:-1]).status == 403
        assert ask(server, path, Cookie=cookie, Host="rebound.example").status == 403
        assert "default-src 'none'" in ask(server, path, Cookie=cookie).headers["Content-Security-Policy"]
    assert ask(server, frame, Cookie=cookie).headers["Content-Security-Policy"].startswith("sandbox;")
    for path in ("/gradebook.sqlite", "/students/ann", "/questions/mean/", answer.replace("why", "mean")):
        assert ask(server, path, Cookie=cookie).status == 404


def test_a_mark_from_another_site_or_with_bad_points_changes_nothing(folder, review):
    server = review(folder)
    cookie = sign_in(server).partition(";")[0]
    answer = ask(server, "/questions/why/", Cookie=cookie).headers["Location"]
    hidden = dict(re.findall(r'name="(\w*version)" value="(.+?)"', ask(server, answer, Cookie=cookie).text))

    def post(origin=server.origin, **fields):
        form = {**hidden, "points": "2", **fields}
        return ask(server, answer, form, Cookie=cookie, Origin=origin).status

    assert {post(origin) for origin in ("", "null", "http://127.0.0.1", "https://other.example")} == {403}
    assert {post(points=points) for points in ("", "two", "nan", "inf", "-1", "4.5", "1_0", "1,000")} == {422}
    assert post(rubric=9) == 422
    with Gradebook(folder) as book:
        assert book.standing("ann").markings["why"].marks == ()
        assert post() == 303
        assert book.standing("ann").score == 8


def test_the_address_on_the_browsers_command_line_works_only_once(folder, review):
    server = review(folder, browser="echo %s")
    address = next(line for line in server.process.stdout if line.startswith("http")).strip()
    assert [ask(server, address.removeprefix(server.origin)).status for _ in range(2)] == [200, 403]


def test_files_that_cannot_be_written_are_reported_and_the_next_start_writes_them(folder, review):
    (folder / "grades.csv").mkdir()
    server = review(folder)
    sign_in(server)
    assert server.stop() == 1
    assert "out of date" in server.errors
    (folder / "grades.csv").rmdir()
    server = review(folder)
    sign_in(server)
    assert server.stop() == 0
    assert "ann" in (folder / "grades.csv").read_text(encoding="utf-8")


def test_a_wrong_call_gets_one_line(folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        calls = {
            "no gradebook": [tmp_path],
            "nowhere": [folder, "--merge", tmp_path / "nowhere"],
            "not a port": [folder, "--port", "70000"],
            "already in use": [folder, "--port", taken.getsockname()[1]],
        }
        for cause, arguments in calls.items():
            done = grader("review", *arguments, "--no-browser", timeout=60)
            assert (done.returncode, done.stderr.count("\n")) == (2, 1)
            assert cause in done.stderr


def test_a_missing_extra_is_named(folder):
    code = "import sys; sys.modules['flask'] = None; from grader.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", code, "review", folder], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b'pip install ".[review]"' in done.stderr


def test_a_markers_name_in_any_script_works_in_an_ascii_locale_and_anonymous_is_for_all(
    folder, review, monkeypatch
):
    for name, value in ASCII_LOCALE.items():
        monkeypatch.setenv(name, value)
    server = review(folder, "--marker", "王老師", "--anonymous")
    page = ask(server, "/", Cookie=sign_in(server).partition(";")[0]).text
    assert ("王老師" in page, "<bdi>Student " in page, "<bdi>ann" in page) == (True, True, False)


def test_code_with_half_a_surrogate_pair_is_shown(tmp_path, address):
    handed = submission("ann", notebook("x = 1  # \ud83d"), "work.ipynb")
    url = address(make_book(tmp_path, [result("ann")], [handed]))
    with urlopen(url.replace("/?", f"/students/{alias(ASSIGNMENT.secret, 'ann')}/code?")) as page:
        assert b"x = 1  # ?" in page.read()
