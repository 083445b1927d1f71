"""The files that are written from the gradebook."""

import csv
import json
import shutil
import stat
from dataclasses import replace

import pytest
from books import ASSIGNMENT, make_book, result, submission, unreadable
from support import write

from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.gradebook.marking import mark
from grader.gradebook.records import Part
from grader.reports.publish import publish, publish_reports


def published(folder, *args, **options):
    with Gradebook(make_book(folder, *args, **options)) as book:
        publish(book)
    return folder


def sheet(folder, delimiter=","):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_the_sheets_give_no_score_where_there_is_none(tmp_path):
    published(tmp_path, [result("ann", median=0.0), result("bob", mean=None), unreadable("cy")])

    data = json.loads((tmp_path / "results.json").read_text("utf-8"))
    ann, bob, cy = data["submissions"]
    assert (data["format"], data["topic"], data["seed"]) == (1, "averages", 7)
    assert (ann["student"], ann["status"], ann["score"], ann["max_score"]) == ("ann", "graded", 2, 10)
    assert [(one["name"], one["verdict"], one["score"], one["hint"]) for one in ann["exercises"]] == [
        ("mean", "passed", 2, None),
        ("median", "wrong", 0, None),
        ("why", "needs_marking", 0, None),
    ]
    assert (bob["score"], bob["exercises"][0]["verdict"]) == (None, "grader_error")
    assert (cy["status"], cy["score"], cy["message"]) == ("unreadable", None, "The file is empty.")
    assert [row[:8] for row in sheet(tmp_path)] == [
        ["student", "name", "status", "score", "max_score", "mean", "median", "why"],
        ["ann", "", "graded", "2", "10", "2", "0", "0"],
        ["bob", "", "graded", "", "10", "", "4", "0"],
        ["cy", "", "unreadable", "", "10", "", "", ""],
    ]


def test_no_name_becomes_a_formula_whatever_the_list_separator(tmp_path):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1+1", "a\n=1", "＝1"]
    published(tmp_path, map(result, names), [submission(name, name=name) for name in names])
    for delimiter in ",;\t":
        cells = [cell.strip() for row in sheet(tmp_path, delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@", "＝"))]
    assert [row[0].replace("'", "") for row in sheet(tmp_path)[1:]] == sorted(names)


def test_an_exercise_does_not_share_a_heading_with_the_total(tmp_path):
    published(tmp_path, [], assignment=replace(ASSIGNMENT, exercises=(Part("score", 2.0),)))
    assert sheet(tmp_path)[0][3:6] == ["score", "max_score", "score (exercise)"]


def test_only_the_owner_can_read_the_grades(tmp_path):
    published(tmp_path, [result("ann")])
    names = ["gradebook.sqlite", "results.json", "grades.csv", "index.html", "reports/ann.html"]
    assert {stat.S_IMODE((tmp_path / name).stat().st_mode) for name in names} == {0o600}


def test_only_reports_that_are_out_of_date_missing_or_cut_short_are_written_again(tmp_path):
    reports = published(tmp_path, map(result, ["ann", "bob", "cy", "dee"])) / "reports"
    before = {path.stem: (path.stat().st_ino, path.read_bytes()) for path in reports.iterdir()}
    (reports / "bob.html").unlink()
    (reports / "cy.html").write_bytes(b"")
    with Gradebook(tmp_path) as book:
        version = book.standing("ann").markings["why"].version
        mark(book, "ann", "why", 3, by="Kim", version=version, comment="Add an example.")
        publish_reports(book)
    assert "Add an example." in (reports / "ann.html").read_text("utf-8")
    assert all((reports / f"{name}.html").read_bytes() == before[name][1] for name in ("bob", "cy"))
    assert (reports / "dee.html").stat().st_ino == before["dee"][0]


def test_a_markers_copy_overwrites_nothing_of_theirs(tmp_path):
    original = published(tmp_path / "out", [result("ann")]) / "gradebook.sqlite"
    downloads = write(tmp_path / "downloads", {"grades.csv": "Mine."})
    with Gradebook(shutil.copy(original, downloads)) as book, pytest.raises(GradewellError, match="grades"):
        publish(book)
    assert (downloads / "grades.csv").read_text() == "Mine."
    with pytest.raises(GradewellError, match="a folder of its own"):
        Gradebook(shutil.copy(original, original.with_name("lee.sqlite")))


def test_a_whole_folder_can_be_copied_without_its_hidden_files(tmp_path):
    out = published(tmp_path / "out", [result("ann")])
    copy = shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    assert len(sheet(published(copy, [result("bob")]))) == 3


@pytest.mark.parametrize("fault", ["{% if %}", "{{ 1 / 0 }}", "{{ nobody.name }}"])
def test_a_fault_in_a_courses_template_is_named_and_the_old_page_stays(tmp_path, fault):
    out = published(tmp_path / "out", [result("ann")])
    before = (out / "index.html").read_bytes()
    course = write(tmp_path / "course", {"templates/class.html": f"<html>\n{fault}"})
    with pytest.raises(GradewellError, match=r"class\.html:2: "):
        published(out, [], assignment=replace(ASSIGNMENT, course=str(course)))
    assert (out / "index.html").read_bytes() == before
