"""Grading a class, and grading it again, through the command and the Python API."""

import contextlib
import os
import pty
import re
import subprocess
import sys
import termios
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from classroom import ASCII_LOCALE, SOLUTION, TESTS, answers, make_course, results, scores
from inprocess import grader_here
from lms import MARA, handed_in, zipped
from support import ROOT, grader, write

from grader import GradewellError
from grader.batch import run
from grader.gradebook.book import Gradebook
from grader.gradebook.history import Move
from grader.gradebook.marking import mark
from grader.gradebook.standing import Flag, Need
from grader.selfcheck.record import PUBLIC_SEED

pytestmark = pytest.mark.usefixtures("warm_sandbox")
grade = partial(run.grade, find_lines=False, jobs=1)


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(make_course(tmp_path))
    write(tmp_path / "in", {"ann.ipynb": answers(why="Outliers."), "bob.ipynb": answers(spread="max(xs)")})
    return tmp_path


@pytest.fixture
def out(course):
    return course / "out"


def command(course, *options, topic="averages", path="in", out="out", through=grader_here):
    return through("grade", topic, path, "--out", out, "--no-lines", *options, cwd=course)


def files(folder):
    return {
        path: path.is_file() and path.read_bytes() for path in folder.rglob("*") if ".pyc" not in path.name
    }


def test_the_command_writes_every_file_and_wrong_answers_are_no_error(course, out):
    done = command(course, "--seed", 7, through=grader)

    assert (done.returncode, done.stderr) == (0, "")
    assert "averages: 2 students, 2 graded now" in done.stdout
    assert "why: needs marking (ann)" in done.stdout
    assert (scores(out), results(out)["seed"]) == ({"ann": 6, "bob": 2}, 7)
    written = {path.relative_to(out).as_posix() for path in [*out.glob("[!.]*.*"), *out.glob("reports/*")]}
    assert written == {
        *("index.html", "grades.csv", "results.json", "gradebook.sqlite"),
        *("reports/ann.html", "reports/bob.html"),
    }


def test_an_unreadable_file_needs_a_person_until_it_is_replaced(course, out):
    write(course / "in", {"cy.ipynb": b"{ cut short"})
    for _ in range(2):
        done = command(course)
        assert (done.returncode, scores(out)) == (1, {"ann": 6, "bob": 2, "cy": None})
        assert "cy is unreadable: " in done.stdout
    write(course / "in", {"cy.ipynb": answers()})
    done = command(course)
    assert done.returncode == 0
    assert "cy: no score -> 6 (a new submission)" in done.stdout


def test_a_stray_files_student_stays_until_dropped(course, out):
    write(course / "in", {"Untitled.ipynb": b""})
    grade("averages", "in", out)
    (course / "in" / "Untitled.ipynb").unlink()
    assert grade("averages", "in", out).status == 1
    for _ in range(2):
        assert command(course, "--drop", "Untitled", "--drop", "bob").returncode == 0
        assert (scores(out), [path.name for path in (out / "reports").iterdir()]) == (
            {"ann": 6},
            ["ann.html"],
        )
    assert grade("averages", "in", out).scores == {"ann": 6, "bob": 2}


def test_two_files_for_one_student_are_not_graded_as_one(course):
    write(course / "more", {"bob.ipynb": answers()})
    summary = grade("averages", ["in", "more"], "out")
    assert (summary.status, summary.scores) == (1, {"ann": 6, "bob": None})


def test_grading_again_keeps_the_seed_and_everyone_else_and_lists_what_moved(course, out):
    first = grade("averages", "in", out)
    write(course / "late", {"bob.ipynb": answers(), "cy.ipynb": answers(mean="0")})
    second = grade("averages", ["late"], out)

    assert (second.seed, second.graded, second.unchanged) == (first.seed, 2, 1)
    assert second.moves == (Move("bob", 2, 6, "a new submission"),)
    assert scores(out) == second.scores == {"ann": 6, "bob": 6, "cy": 4}
    assert "has replaced the earlier one for bob." in str(second)
    assert [standing.student for standing in second.standings()] == ["ann", "bob", "cy"]


def test_each_new_folder_gets_its_own_seed_which_json_keeps_exact(course):
    seeds = [grade("averages", "in/ann.ipynb", out).seed for out in ("one", "two")]
    assert seeds[0] != seeds[1]
    assert [float(seed) for seed in seeds] == seeds


def test_with_no_path_the_gradebooks_copies_are_graded_again(course, out):
    grade("averages", "in", out)
    write(course, {"solutions/averages/test_averages.py": TESTS.replace("points=2", "points=3")})
    (course / "in/ann.ipynb").unlink()
    assert grader_here("grade", "averages", "--out", out, cwd=course).returncode == 0
    assert scores(out) == {"ann": 7, "bob": 3}


def test_a_rerun_with_nothing_changed_does_not_even_load_the_judge(course, out):
    grade("averages", "in", out, find_lines=True)
    before = results(out)
    os.utime(course / "in" / "ann.ipynb")
    script = (
        "import grader, sys; print(grader.grade('averages', 'in', 'out').graded, 'pytest' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0 False\n"
    assert results(out) == before


def test_a_fixed_test_regrades_everyone_from_the_gradebook_and_marks_survive(course, out):
    grade("averages", "in", out, find_lines=True)
    with Gradebook(out) as book:
        version = book.standing("ann").markings["why"].version
        mark(book, "ann", "why", 3, by="Kim", version=version, comment="Give an example.")
    lenient = TESTS.replace("student.spread(xs) == close(reference.spread(xs))", "student.spread(xs) > 0")
    write(course, {"solutions/averages/test_averages.py": lenient})
    (course / "in" / "bob.ipynb").unlink()

    summary = grade("averages", "in", out, find_lines=True)

    assert (summary.scores, summary.flagged) == ({"ann": 9, "bob": 6}, {})
    assert summary.moves == (Move("bob", 2, 6, "the topic changed"),)
    assert "Give an example." in (out / "reports" / "ann.html").read_text("utf-8")


def test_another_seed_or_language_regrades_and_is_then_kept(course, out):
    write(course, {"solutions/averages/locale/zh_TW.po": 'msgid "Averages"\nmsgstr "平均"\n'})
    grade("averages", "in", out, seed=1)
    assert grade("averages", "in", out, seed=2, lang="zh-TW").graded == 2
    assert grade("averages", "in", out).graded == 0
    assert (results(out)["seed"], results(out)["lang"]) == (2, "zh-TW")
    assert "平均" in (out / "reports" / "ann.html").read_text("utf-8")


def test_the_self_checks_seed_is_no_runs_seed_even_if_the_gradebook_has_it(course, out):
    assert grade("averages", "in", out, seed=PUBLIC_SEED).seed != PUBLIC_SEED
    with Gradebook(out) as book:
        book.begin(replace(book.assignment, edition=replace(book.assignment.edition, seed=PUBLIC_SEED)))
        book.db.rows("UPDATE results SET edition = json_set(edition, '$.seed', ?)", PUBLIC_SEED)
    again = grade("averages", "in", out)
    assert (again.graded, again.seed != PUBLIC_SEED) == (2, True)


def test_a_graders_fault_gives_no_score_and_is_tried_again(course, out):
    outage = course / "outage"
    outage.touch()
    fragile = f"import os\n{TESTS}    if os.path.exists({str(outage)!r}):\n        raise OSError('no data')\n"
    write(course, {"solutions/averages/test_averages.py": fragile})
    first = grade("averages", "in/ann.ipynb", out)
    assert (first.status, first.scores) == (1, {"ann": None})
    assert first.flagged[Flag(Need.GRADER_ERROR, "spread")] == ["ann"]
    assert "no data" in str(first)

    outage.unlink()
    second = grade("averages", "in/ann.ipynb", out)
    assert (second.status, second.moves) == (0, (Move("ann", None, 6, "tried again after a grader's fault"),))


def test_a_courses_new_template_rewrites_reports_without_regrading(course, out):
    command(course)
    write(course, {"templates/style.css": "body { color: teal }"})
    assert "0 graded now" in command(course).stdout
    assert "color: teal" in (out / "reports" / "bob.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"topic": "avrages"}, "Did you mean 'averages'"),
        ({"paths": "nowhere"}, "nowhere"),
        ({"paths": []}, "at least one"),
        ({"seed": -1}, "seed"),
        ({"seed": 2**53}, "seed"),
        ({"drop": "anne"}, "Did you mean 'ann'"),
        ({"jobs": 0}, "jobs"),
        ({"lang": "tlh"}, "no language"),
        ({"roster": "nowhere.csv"}, "nowhere.csv"),
        ({"extensions": "in/ann.ipynb"}, "needs a deadline"),
        ({"zip_encoding": "nonsense"}, "not an encoding"),
        ({"out": "in/ann.ipynb"}, "is a file"),
    ],
)
def test_a_wrong_call_is_explained_and_leaves_nothing_behind(course, call, message):
    before = files(course).keys()
    with pytest.raises(GradewellError, match=message):
        grade(**{"topic": "averages", "paths": "in", "out": "new/out", **call})
    assert {path.name for path in files(course).keys() - before} <= {"__pycache__"}


def test_another_topic_is_refused_and_nothing_changes(course, out):
    grade("averages", "in", out)
    before = files(out)
    (course / "solutions" / "averages").rename(course / "solutions" / "other")
    done = command(course, topic="other")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "holds the grades for averages" in done.stderr
    assert files(out) == before


@pytest.mark.parametrize("name", ["index.html", "grades.csv", "reports/ann.html", "gradebook.sqlite"])
def test_somebody_elses_files_are_not_overwritten(out, name):
    before = files(write(out, {name: "Mine, and my only copy."}))
    with pytest.raises(GradewellError, match=name.split("/")[0]):
        grade("averages", "in", out)
    assert files(out) == before


@pytest.mark.parametrize("out", ["in/graded", "in"])
def test_the_output_may_lie_among_the_submissions(out):
    for _ in range(2):
        assert grade("averages", "in", out).scores == {"ann": 6, "bob": 2}


def test_names_in_any_script_work_in_an_ascii_locale(tmp_path):
    files = {"in/林小禾.ipynb": answers(), "templates/style.css": "body { color: teal }"}
    course = write(make_course(tmp_path / "課程"), files)
    assert grader("grade", "averages", "in", "--out", "成績", cwd=course, env=ASCII_LOCALE).returncode == 0
    assert "teal" in (course / "成績/reports/林小禾.html").read_text("utf-8")
    write(course, {"in/王.ipynb": answers()})
    done = grader(
        "grade", "averages", "in", "--out", "成績", "--drop", "林小禾", cwd=course, env=ASCII_LOCALE
    )
    assert (list(scores(course / "成績")), "\\udc" in done.stdout) == (["王"], False)


def test_two_runs_at_once_both_end_up_in_the_gradebook(course, out):
    write(course / "more", {"cy.ipynb": answers(mean="0")})
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda path: command(course, path=path, through=grader), ["in", "more"]))
    for path, done in zip(["in", "more"], runs, strict=True):
        if done.returncode:
            assert "Another 'grader grade' is writing" in done.stderr
            command(course, path=path)
    assert scores(out) == {"ann": 6, "bob": 2, "cy": 4}


def test_a_terminal_shows_a_progress_bar(course):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    call = [sys.executable, "-m", "grader", "grade", "averages", "in", "--out", "out"]
    subprocess.run(call, stdout=subprocess.DEVNULL, stderr=terminal, check=True, timeout=120)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
        while chunk := file.read(4096):
            shown += chunk
    assert b"Grading" in shown and b"0/2" in shown


def test_the_examples_of_the_python_api_run(course):
    (course / "solutions" / "averages").rename(course / "solutions" / "lwr")
    write(course, {"submissions/alice.ipynb": answers(mean="0")})
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)
    printed = [subprocess.check_output([sys.executable, "-c", code], text=True) for code in examples]
    assert "alice 4.0 ['mean']" in printed[0]
    assert "me total 4.0 5.0 Oral exam." in printed[1]


def test_what_an_instructor_keeps_among_the_submissions_is_no_student(course):
    grade("averages", "in", "in/first try")
    write(course / "in", {"roster.csv": "name\nann", "README.md": "Week 3", "up-feedback.zip": zipped({})})
    assert grade("averages", "in", "out").scores == {"ann": 6, "bob": 2}


def test_a_download_that_is_unpacked_again_does_not_undo_a_file_that_came_by_email(course):
    download, emailed = handed_in("canvas", MARA, {"a.ipynb": b"{ cut short"}), "quillmara_40117.ipynb"
    assert grade("averages", write(course / "first", download), "out").status == 1
    for turn, (mean, score) in enumerate([("0", 4), ("sum(xs) / len(xs)", 6), ("0", 4)]):
        grade("averages", write(course / f"mail{turn}", {emailed: answers(mean)}) / emailed, "out")
        again = grade("averages", write(course / f"copy{turn}", download), "out")
        assert (again.scores, again.moves) == ({"quillmara_40117": score}, ())


def test_the_instructor_sees_why_the_grader_failed_and_the_students_do_not(course, out):
    write(course, {"solutions/averages/test_averages.py": f"{TESTS}    raise KeyError('the secret')\n"})
    said = str(grade("averages", "in", out))
    assert (said.count("the secret"), "ann, bob could not be graded" in said) == (1, True)
    assert (out / "index.html").read_text("utf-8").count("the secret") == 1
    assert "the secret" not in (out / "reports" / "ann.html").read_text("utf-8")


def test_an_answer_that_fails_only_in_the_sandbox_has_no_score_and_the_cause_is_named(course):
    outside = f"len(open({str(course / 'in/ann.ipynb')!r}).read()) * 0 + max(xs) - min(xs)"
    write(course, {"solutions/averages/solution.py": SOLUTION.replace("max(xs) - min(xs)", outside)})
    write(course / "in", {"bob.ipynb": answers(spread=outside)})
    assert "bob could not be graded: the sandbox refuses" in str(grade("averages", "in", "out"))


def test_only_answers_that_nothing_explains_are_listed_as_unexplained(course, out):
    write(course / "in", {"bob.ipynb": answers(mean="sum(xs")})
    grade("averages", "in", out, find_lines=True)
    page = BeautifulSoup((out / "index.html").read_text("utf-8"), "html.parser")
    assert "not valid Python" in page.select_one("#mistakes").text
    assert not page.select("#unexplained .group")


def test_without_isolation_no_folder_is_made_and_no_score_is_put_out_of_date(course, out, monkeypatch):
    grade("averages", "in", out, seed=1)
    monkeypatch.setattr("grader.sandbox.sandbox.sys", SimpleNamespace(platform="darwin"))
    before = files(out)
    for folder in (out, course / "new" / "out"):
        with pytest.raises(GradewellError, match="cannot be isolated"):
            grade("averages", "in", folder, seed=2)
    assert (files(out), (course / "new").exists()) == (before, False)


def test_grading_the_class_folder_again_does_not_undo_a_late_file(course):
    grade("averages", "in", "out")
    grade("averages", write(course / "late", {"bob.ipynb": answers()}), "out")
    again = grade("averages", "in", "out")
    assert (again.scores["bob"], "still counts, for bob" in str(again)) == (6, True)
    assert grade("averages", "in/bob.ipynb", "out").scores["bob"] == 2
