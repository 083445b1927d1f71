"""A notebook is known by its content, and the student's other files go with it."""

import pytest
from lms import MARA, handed_in, zipped
from support import notebook, write

from grader.intake.collect import collect

DRAFT = notebook("def fit(x):\n    raise NotImplementedError")
DONE = notebook("def fit(x):\n    return x")
MAIN = notebook("%run helpers.ipynb", "rows = open('data/mine.txt').read()")
OWN = {"lwr.ipynb": MAIN, "helpers.ipynb": DONE, "data/mine.txt": b"1 2 3"}


def works(folder, files, *paths):
    write(folder, files)
    with collect([folder / path for path in paths] or [folder], "lwr", wanted=["fit"]) as found:
        return {one.student: one.read() for one in found}


@pytest.mark.parametrize("name", ["hw.ipynb.json", "hw.ipynb.txt", "hw.json", "hw", "hw.ipynb-1.json"])
def test_a_notebook_under_another_name_beats_the_draft(tmp_path, name):
    download = zipped(handed_in("canvas", MARA, {"hw.ipynb": DRAFT, name: DONE}))
    [work] = works(tmp_path, {"all.zip": download}, "all.zip").values()
    assert (work.filename, work.content) == (name, DONE)


def test_a_lone_misnamed_notebook_is_its_students(tmp_path):
    found = works(tmp_path, {"ann.ipynb.txt": DONE, "bob.ipynb": DRAFT, "cy.ipynb.json": DONE})
    assert {student: work.content for student, work in found.items()} == {
        "ann": DONE,
        "bob": DRAFT,
        "cy": DONE,
    }


def test_data_in_json_is_no_notebook(tmp_path):
    files = {"ann/a.py": "x = 1", "ann/grid.json": '{"metadata": {}, "cells": [1, 2]}'}
    assert works(tmp_path, files)["ann"].filename == "a.py"


@pytest.mark.parametrize("path", [".", "ann", "ann/lwr.ipynb", "ann.zip"])
def test_a_helper_notebook_and_data_keep_their_paths(tmp_path, path):
    files = {f"ann/{name}": content for name, content in OWN.items()}
    found = works(tmp_path, {path: zipped(files)} if path == "ann.zip" else files, path)
    assert list(found) == ["ann"]
    assert {found["ann"].filename: found["ann"].content, **found["ann"].extras} == OWN


def test_a_script_that_is_named_by_itself_gets_the_data_that_it_mentions(tmp_path):
    files = {"ann/lwr.py": "open('data/mine.txt')", "ann/data/mine.txt": b"1", "ann/diary.txt": b"2"}
    assert works(tmp_path, files, "ann/lwr.py")["ann"].extras == {"data/mine.txt": b"1"}


def test_an_earlier_attempt_lends_the_notebook_that_is_run(tmp_path):
    first = handed_in("moodle", MARA, {"draft.ipynb": DRAFT, "helpers.ipynb": DONE})
    files = {"1.zip": zipped(first), "2.zip": zipped(handed_in("moodle", MARA, {"hw.ipynb": MAIN}))}
    [work] = works(tmp_path, files, *files).values()
    assert (work.content, work.extras) == (MAIN, {"helpers.ipynb": DONE})


def test_a_file_that_canvas_renamed_gets_back_the_name_that_the_notebook_uses(tmp_path):
    files = {"hw-1.ipynb": MAIN, "helpers-1.ipynb": DONE, "part-1.csv": b"1"}
    [work] = works(tmp_path, handed_in("canvas", MARA, files)).values()
    assert (work.content, set(work.extras)) == (MAIN, {"helpers.ipynb", "part-1.csv"})


def test_a_name_that_no_disk_would_take_is_read(tmp_path):
    long = "長" * 100
    [work] = works(tmp_path, {"ann.zip": zipped({f"{long}.ipynb": DONE, f"{long}.txt": b"1"})}).values()
    assert (work.content, work.extras) == (DONE, {f"{long}.txt": b"1"})
