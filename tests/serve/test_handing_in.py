"""What a student is told, what is stored, and what the other commands then make of it."""

import csv
import io
import json
import zipfile
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from http.client import HTTPConnection

import psutil
import pytest
import requests
import tiny
from classroom import answers, results, scores
from inprocess import grader_here
from lms_servers import TOKEN, Canvas, Moodle, Seat
from serving import NAMES, eventually, is_alive, serving
from support import grader, notebook, write

from grader.course.topic import Course
from grader.gradebook.attempts import attempts, work
from grader.gradebook.book import Gradebook
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.selfcheck.submit import start
from grader.site.hiding import for_student
from grader.site.invite import invite
from grader.site.lanes import Lane, LaneJob, Pace, Rush

RUNAWAY = notebook("def mean(xs):\n    while True: pass", "def spread(xs):\n    return max(xs) - min(xs)")
SLOW = notebook(
    "import time\ndef mean(xs):\n    end = time.process_time() + 0.3\n"
    "    while time.process_time() < end: pass\n    return sum(xs) / len(xs)"
)


@pytest.fixture(scope="module")
def site(make_course):
    with serving(make_course("attempts = 8")) as server:
        yield server


@pytest.fixture
def set_due(site):
    """Edits the topic's settings, and waits until a student is shown the words `shown`."""

    def edit(settings, shown):
        write(site.folder, {"solutions/averages/topic.toml": f"seconds = 0.5\nattempts = 8\n{settings}"})
        session = site.session("max")
        eventually(lambda: shown in session.get(f"{site.url}/topics/averages/").text)

    yield lambda due, shown, more="": edit(f"late_penalty = 10\ndue = {due.isoformat()}\n{more}", shown)
    site.session("mo").post(f"{site.url}/staff/averages/publish")
    edit("", "No deadline")


def by_name(answer):
    return {each["name"]: each for each in answer["exercises"]}


def test_the_answer_is_the_students_object_with_a_receipt_for_what_was_stored(site):
    content, before = answers(mean="sum(xs)", why="Outliers."), datetime.now(UTC)
    response = site.post("ann", content, Arrived="0")
    answer = site.feedback("ann", 1)
    assert response.json()["receipt"] == answer["receipt"]
    assert before < datetime.fromisoformat(answer["receipt"]["arrived"]) < datetime.now(UTC)
    assert answer["receipt"]["files"] == [
        {"name": "hw.ipynb", "bytes": len(content), "sha256": sha256(content).hexdigest()}
    ]
    assert site.session("ann").get(answer["report"] + "/files/0").content == content
    assert (answer["student"], answer["name"], answer["score"], answer["max_score"]) == (
        "ann",
        "Ann Archer",
        4,
        10,
    )

    assert site.graded_standing("ann").score == 5  # with the hidden test
    folder = site.graded / "averages"
    eventually(lambda: (folder / "results.json").exists() and scores(folder).get("ann") == 5)
    [sheet] = [each for each in results(folder)["submissions"] if each["student"] == "ann"]
    assert answer.keys() - sheet.keys() == {"receipt", "attempts_left"}
    assert sheet["exercises"][0].keys() - answer["exercises"][0].keys() == {"repair", "obstacle"}


def test_each_attempt_meets_new_inputs_and_never_those_of_the_grade(site):
    told = [by_name(site.hand_in("bob", answers(mean="sum(xs)")))["mean"]["message"] for _ in range(3)]
    graded = site.graded_standing("bob").items[0].result.message
    assert all("should give" in message for message in told)
    assert len({*told, graded}) == 4


def test_feedback_is_the_same_whether_or_not_a_hidden_test_passes(site):
    spying = "max(xs) - min(xs) if len(xs) > 1 else print(xs) or {}[str(xs)]"
    passing, failing = (site.hand_in("cy", answers(spread=each)) for each in ("max(xs) - min(xs)", spying))
    assert passing["exercises"] == failing["exercises"]
    assert passing["score"] == failing["score"] == 6
    assert site.graded_standing("cy").score == 6
    page = site.session("cy").get(failing["report"]).text
    assert "Gives the spread" in page and "HIDDEN" not in page and "424242" not in page


def test_what_stopped_the_grader_is_for_the_staff(site):
    answer = site.hand_in("di", answers(mean="__import__('secret_' + str(len(xs)))"))
    assert (answer["score"], by_name(answer)["mean"]["verdict"]) == (None, "grader_error")
    assert "secret_5" not in json.dumps(answer) + site.session("di").get(answer["report"]).text
    mo = site.session("mo")
    eventually(lambda: "secret_5" in mo.get(f"{site.url}/staff/averages/marking/").text)


def test_feedback_is_in_the_students_language(site):
    answer = site.hand_in(
        "di", notebook("def mean(xs): raise NotImplementedError"), **{"Accept-Language": "zh-TW"}
    )
    assert "還沒有寫" in by_name(answer)["mean"]["message"]


def test_slow_work_gets_its_whole_time_and_an_endless_loop_times_out(site):
    assert by_name(site.hand_in("ed", SLOW))["mean"]["verdict"] == "passed"
    assert [each["verdict"] for each in site.hand_in("ed", RUNAWAY)["exercises"][:2]] == [
        "timed_out",
        "passed",
    ]
    assert site.graded_standing("ed").score == 5


def test_a_zip_or_several_files_can_be_handed_in(site):
    files = {
        "hw.ipynb": notebook("from lib.mine import mean"),
        "lib/mine.py": b"def mean(xs): return sum(xs) / 5",
    }
    url, session = f"{site.url}/api/topics/averages/submissions", site.session("flo")
    session.post(url, files=[("file", each) for each in files.items()])
    site.post("flo", zipped(files), name="all.zip")
    for number in (1, 2):
        answer = site.feedback("flo", number)
        assert (answer["score"], [each["name"] for each in answer["receipt"]["files"]]) == (2, list(files))


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_bad_uploads_are_refused_in_words_and_too_many_are_slowed(site):
    for name, content, status, words in [
        ("hw.ipynb", b"x" * 20_000_001, 413, "limit of 20 MB"),
        ("hw.zip", zipped({"hw.ipynb": b" " * 21_000_000}), 422, "limit is 20 MB"),
        ("hw.zip", b"PK nonsense", 422, "not a zip"),
        ("hw.pdf", b"%PDF", 422, "no notebook"),
        ("hw.ipynb", b"", 422, "is empty"),
        ("x" * 300 + ".ipynb", answers(), 422, "too long"),
        ("../..", answers(), 400, "Choose a file"),
    ]:
        response = site.post("gus", content, name)
        assert (response.status_code, words in response.json()["error"]) == (status, True), response.text
    assert "Your attempts" not in site.session("gus").get(f"{site.url}/topics/averages/").text
    refusal = next(each for each in (site.post("gus", b"") for _ in range(100)) if each.status_code == 429)
    assert "more than 20 in a minute" in refusal.json()["error"] and int(refusal.headers["Retry-After"]) <= 61


def test_attempts_run_out(site):
    responses = [site.post("hal", b"{ damaged %d" % number) for number in range(9)]
    assert [each.json().get("attempts_left") for each in responses] == [7, 6, 5, 4, 3, 2, 1, 0, None]
    assert (responses[-1].status_code, "all 8 attempts" in responses[-1].text) == (429, True)
    assert site.feedback("hal", 8)["status"] == "unreadable"


def test_the_other_commands_work_on_the_folder_while_it_is_served(site):
    site.hand_in("flo", answers())
    site.graded_standing("flo")
    second_site = ThreadPoolExecutor().submit(grader, "serve", "graded", "--port", "0", cwd=site.folder)
    done = grader_here("grade", "averages", "--out", "graded/averages", "--no-lines", cwd=site.folder)
    assert done.returncode in (0, 1) and "Another" not in done.stderr
    grader_here("term", "graded", cwd=site.folder)
    with (site.graded / "term.csv").open(encoding="utf-8-sig") as file:
        term = {row["student"]: row["averages"] for row in csv.DictReader(file)}
    assert (len(term), term["flo"], term["gus"]) == (len(NAMES), "7", "0")
    canvas = "Student,ID,SIS Login ID,Section,averages (9)\nPoints Possible,,,,11\nFlo Finn,77,flo,A,\n"
    write(site.folder, {"canvas.csv": canvas})
    grader_here(
        "export", "canvas", "graded/averages", "--roster", "canvas.csv", "--out", "up.csv", cwd=site.folder
    )
    assert (site.folder / "up.csv").read_text("utf-8-sig").split()[-1].endswith(",7")
    assert "Another 'grader serve'" in second_site.result().stderr


def test_an_attempt_is_dated_when_it_arrives_however_long_it_waits(site):
    site.hand_in("ann", answers())
    url, files = f"{site.url}/api/topics/averages/submissions", {"file": ("hw.ipynb", answers(padding="new"))}
    sent = requests.Request("POST", url, {"Authorization": f"Bearer {site.tokens['ann']}"}, files).prepare()
    connection = HTTPConnection(site.url.removeprefix("http://"))
    with Gradebook(site.graded / "averages") as book, closing(connection):
        with book.db.transaction():  # as `grader grade` would
            connection.request("POST", sent.path_url, sent.body, sent.headers)
            for _ in range(
                3
            ):  # by the time that it has answered later requests, the server has read that one
                assert site.session().get(site.url).ok
            released = datetime.now(UTC)
        arrived = datetime.fromisoformat(json.load(connection.getresponse())["receipt"]["arrived"])
        assert book.standing("ann").submitted == attempts(book, "ann")[-1].received == arrived < released


def test_submit_sends_the_modules_and_asks_again_once_it_would_be_late(site, set_due, monkeypatch, capsys):
    set_due(datetime.now(UTC), "The deadline has passed")
    files = {
        "hw.ipynb": notebook("from stats import mean"),
        "stats.py": "def mean(xs): return sum(xs) / 5",
    }
    monkeypatch.chdir(write(site.folder / "home", files))
    links = iter([site.link("ivy"), site.link("ivy") + "0"])
    monkeypatch.setattr("getpass.getpass", lambda prompt: next(links))
    submit = start({"topic": "averages", "lang": "en", "files": ["stats.py"], "messages": {}}, {})
    for arguments, words in [
        ([], ["Name the file"]),
        (["hw.ipynb"], ["Attempt 1 is stored", "stats.py  SHA-256", "It is late", "✓ mean"]),
        (["hw.ipynb"], ["The deadline has passed", "No receipt: You are not signed in"]),
    ]:
        submit(*arguments)
        said = capsys.readouterr().out
        assert all(each in said for each in words), said


@pytest.mark.parametrize("hidden_first", [True, False])
def test_no_failure_is_explained_by_a_hidden_test(tmp_path, hidden_first):
    tests = [
        "@pytest.mark.hidden\ndef test_f__secret(student, rng): assert student.f(rng.uniform(700, 701)) > 0",
        "def test_f(student, rng): assert student.f(rng.uniform(1, 2)) > 0",
    ]
    source = "\n".join(tests if hidden_first else tests[::-1])
    folder = tiny.course(tmp_path, tiny.topic("def f(x): return x", source))
    with Judge(Course(folder).topic("tiny"), 7, guarded=True) as judge:
        told = for_student(judge.grade(Work("s", "s.ipynb", notebook("def f(x): raise ValueError(x)"))))
    [exercise] = told.exercises
    assert (exercise.verdict, exercise.score, [check.name for check in exercise.checks]) == (
        "crashed",
        0,
        ["test_f"],
    )
    assert "700." not in repr(told) and bool(exercise.evidence) != hidden_first


def test_one_students_endless_loops_hold_up_nobody(make_course):
    """There is one quick worker, and each loop may run for five minutes."""
    folder = make_course()
    write(folder, {"solutions/averages/topic.toml": "seconds = 300"})
    with serving(folder) as site:
        ann, page = site.session("ann"), f"{site.url}/topics/averages/"
        for _ in range(2):
            assert (
                ann.post(page, files={"file": ("hw.ipynb", RUNAWAY)}, allow_redirects=False).status_code
                == 303
            )
        assert site.hand_in("bob", answers())["score"] == 6
        assert site.graded_standing("bob").score == 7
        assert site.hand_in("ann", answers())["score"] == 6
        assert "safely stored" in ann.get(f"{page}attempts/1").text
        family = psutil.Process(site.process.pid).children(recursive=True)
    eventually(lambda: not any(map(is_alive, family)))


def test_deadlines_extensions_closing_and_publishing(site, set_due):
    now = datetime.now(UTC).replace(microsecond=0)
    mo, staff, jo = site.session("mo"), f"{site.url}/staff/averages", site.session("jo")
    set_due(now + timedelta(days=1), "Due ")
    first = site.hand_in("bob", answers())
    set_due(datetime.now(UTC), "The deadline has passed")
    again = site.hand_in("bob", answers())
    assert (again["lateness"]["days"], again["receipt"]["counts_from"]) == (0, first["receipt"]["arrived"])
    assert site.hand_in("jo", answers())["score"] == 5.4
    assert (site.graded_standing("bob").score, site.graded_standing("jo").score) == (7, 6.3)

    def later(days):
        return f"{now + timedelta(days):%Y-%m-%dT%H:%M}"

    for student, time, status in [
        ("jo", later(2), 200),
        ("kit", later(729), 200),
        ("zed", later(2), 400),
        ("lu", "soon", 400),
        ("lu", "2001-01-01", 400),
        ("lu", later(733), 400),
        ("lu", "9999-12-31", 400),
    ]:
        assert mo.post(f"{staff}/extensions", {"student": student, "until": time}).status_code == status
    assert site.graded_standing("jo").score == 7
    grader_here("grade", "averages", "--out", "graded/averages", "--no-lines", cwd=site.folder)
    grader_here("term", "graded", cwd=site.folder)
    rows = (site.graded / "term.csv").read_text("utf-8-sig").splitlines()
    assert rows[-4:-1] == ["jo,Jo Judd,7,63.64", "kit,Kit Kerr,,", "lu,Lu Lamb,0,0"]

    set_due(now, "is closed", f"closes = {now.isoformat()}")
    assert (site.post("lu", answers()).status_code, site.post("kit", answers()).ok) == (403, True)
    marks = f"{site.url}/topics/averages/marks"
    assert site.session("bob").get(marks).status_code == 404
    mo.post(f"{staff}/publish", {"publish": ""})
    assert "HIDDEN-TITLE" in site.session("bob").get(marks).text
    assert (jo.get(marks).status_code, site.post("jo", answers()).ok) == (404, True)
    mo.post(f"{staff}/extensions", {"student": "jo", "remove": ""})
    assert (jo.get(marks).status_code, site.post("jo", answers()).ok) == (200, False)


def test_a_mended_test_grades_everyone_again_and_a_broken_one_loses_no_work(make_course):
    with serving(make_course()) as site:
        site.hand_in("ann", answers())
        assert site.graded_standing("ann").score == 7
        path, mo = site.folder / "solutions/averages/test_averages.py", site.session("mo")
        tests = path.read_text()
        path.write_text(tests + "def broken(:")
        eventually(lambda: "test_averages.py" in mo.get(f"{site.url}/staff/").text)
        response = site.post("bob", answers())
        assert (response.status_code, "test_averages" in response.text) == (202, False)
        mo.post(f"{site.url}/staff/averages/publish", {"publish": ""})
        path.write_text(tests.replace("points=2", "points=12"))
        assert site.feedback("bob", 1)["score"] == 16
        assert site.graded_standing("ann").score == 7  # until the marks are withdrawn
        mo.post(f"{site.url}/staff/averages/publish")
        eventually(lambda: site.graded_standing("ann").score == 17)
        with Gradebook(site.graded / "averages", readonly=True) as book:
            assert book.history("ann")[-1].why == "the topic changed"
            assert (len(attempts(book, "bob")), work(book, "bob").content) == (1, answers())


def test_a_backup_can_be_served_and_its_grades_pushed_to_an_lms(site, monkeypatch):
    folder, mara = site.folder, "s4@example.edu"
    site.hand_in("flo", answers())
    assert grader_here("backup", "graded", "--out", "copy", cwd=folder).returncode == 0
    write(folder, {"mara.csv": f"Name,Email\nMara Quill,{mara}\n"})
    invite(folder / "copy", folder / "mara.csv", folder / "links.csv")
    with serving(folder, graded="copy") as restored:
        assert (
            restored.feedback("flo", restored.hand_in("flo", answers())["receipt"]["number"] - 1)["score"]
            == 6
        )
        restored.hand_in(mara, answers())
        restored.graded_standing(mara)
        grader_here("backup", "copy", "--out", "second", cwd=folder)
        for kind, out in {Canvas: "copy/averages", Moodle: "second/averages"}.items():
            monkeypatch.setenv(kind.variable, TOKEN)
            with kind([Seat(4, "Mara Quill"), Seat(5, "Ida Renn")]).running() as lms:
                for command in (
                    ["pull", lms.page, "--out"],
                    ["grade", "averages", "--no-lines", "--out"],
                    ["push", "--yes"],
                ):
                    done = grader_here(*command, out, cwd=folder)
                assert lms.seats[4].grade and len(lms.seats[4].feedback) == 1, done.stdout + done.stderr
                assert lms.seats[5].grade is None


def test_a_file_that_kills_every_worker_gets_no_score_and_the_site_goes_on(make_course):
    folder = make_course()
    fatal = "@pytest.mark.exercise('mean')\ndef test_fatal(student):\n    if student.mean([1]) == 7:\n"
    with (folder / "solutions/averages/test_averages.py").open("a") as tests:
        tests.write(f"\n{fatal}        __import__('os')._exit(1)\n")
    with serving(folder) as site:
        answer = site.hand_in("ann", answers(mean="7"))
        assert (answer["score"], by_name(answer)["mean"]["verdict"]) == (None, "grader_error")
        assert by_name(site.hand_in("bob", answers()))["mean"]["verdict"] == "passed"


def test_whoever_waits_for_feedback_is_told_when_the_topic_changes():
    lane = Lane(print, [Pace(seconds=None, nice=0, idle=1)], Rush())
    lane.close()
    lane.put(job := LaneJob("ann", print, Future()))
    assert wait([job.done], 60).done and "just changed" in str(job.done.exception())
