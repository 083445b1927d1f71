"""The gradebook keeps what was handed in, and knows what is left to grade."""

from dataclasses import replace
from datetime import datetime

import pytest
from books import ASSIGNMENT, make_book, result, submission
from hypothesis import example, given
from hypothesis import strategies as st
from pathvalidate import is_valid_filename

from grader.errors import Unreadable
from grader.gradebook.attempts import Receipt, attempts, receive, work
from grader.gradebook.book import Gradebook
from grader.gradebook.filenames import report_names
from grader.gradebook.grading import record, ungraded
from grader.gradebook.history import Move, take_moves
from grader.gradebook.standing import Flag, Need


@pytest.fixture
def book(tmp_path):
    with Gradebook(make_book(tmp_path, [result("ann")], [submission("ann", b"first")])) as book:
        yield book


def refuse():
    raise Unreadable("It is too large.")


def test_every_attempt_is_kept_byte_for_byte(book):
    second = submission("ann", b"\x00\xffsecond", extras={"lib/helper.py": b"x = 1"})
    receive(book, second)
    earlier, current = attempts(book, "ann")
    assert (earlier.current, current.current) == (False, True)
    assert work(book, "ann") == work(book, "ann") == second.read()  # from memory, then from the file
    assert work(book, "ann", earlier.id).content == b"first"


def test_only_changed_files_need_grading(book):
    receive(book, replace(submission("ann", b"first"), read=refuse))  # the same signature: not even read
    receive(book, submission("ann", b"first", signature="touched"))
    assert (ungraded(book), len(attempts(book, "ann"))) == ([], 1)
    receive(book, submission("ann", b"second"))
    assert ungraded(book) == ["ann"]


def test_a_result_is_not_final_while_something_newer_waits(book):
    receive(book, submission("bob"))
    book.begin(replace(ASSIGNMENT, edition=replace(ASSIGNMENT.edition, digest="fixed")))
    assert [(standing.score, standing.flags) for standing in book.standings()] == [
        (6, (Flag(Need.PENDING),)),
        (None, (Flag(Need.PENDING),)),
    ]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"digest": "fixed"}, "the topic changed"),
        ({"seed": 8}, "a new seed"),
        ({"lang": "zh-TW"}, "a new language"),
        ({"version": "9.0"}, "Gradewell 9.0"),
    ],
)
def test_a_new_edition_regrades_and_a_moved_score_is_announced_once(book, change, why):
    assert take_moves(book) == ()
    book.begin(replace(ASSIGNMENT, edition=replace(ASSIGNMENT.edition, **change)))
    assert ungraded(book) == ["ann"]
    record(book, [result("ann", mean=0.0)])
    assert (ungraded(book), take_moves(book), take_moves(book)) == ([], (Move("ann", 6, 4, why),), ())


def test_a_graders_fault_is_tried_again(book):
    record(book, [result("ann", mean=None)])
    assert ungraded(book) == ["ann"]


def test_a_refused_file_is_looked_at_again(book):
    receive(book, replace(submission("bob"), read=refuse))
    with pytest.raises(Unreadable, match="too large"):
        work(book, "bob")
    receive(book, submission("bob"))
    assert work(book, "bob").content == b"x = 1\n"


def test_an_old_download_does_not_undo_a_later_file(book):
    download, later = submission("bob", b"first", lms="canvas"), submission("bob", b"later", lms="canvas")
    receipts = [receive(book, handed) for handed in (download, later, download)]
    assert receipts == [Receipt.COUNTS, Receipt.COUNTS, Receipt.SUPERSEDED]
    assert work(book, "bob").content == b"later"


def test_an_attempt_with_an_earlier_time_is_kept_but_does_not_count(book):
    receive(book, submission("bob", b"later", submitted=datetime(2031, 3, 5)))
    receive(book, submission("bob", b"early", submitted=datetime(2031, 3, 4)))
    kept = [(work(book, "bob", attempt.id).content, attempt.current) for attempt in attempts(book, "bob")]
    assert kept == [(b"later", True), (b"early", False)]


def test_a_plain_file_can_be_changed_back(book):
    receive(book, submission("ann", b"second"))
    receive(book, submission("ann", b"first"))
    assert work(book, "ann").content == b"first"


def test_a_large_class_is_streamed_whole_and_in_order(tmp_path):
    names = [f"s{number:03}" for number in range(201)]
    with Gradebook(make_book(tmp_path, map(result, reversed(names)))) as book:
        assert [standing.student for standing in book.standings()] == names


def test_text_that_is_not_unicode_is_stored(book):
    record(book, [result("ann", why="half a pair: \ud83d")])
    assert book.standing("ann").items[-1].result.answer == "half a pair: ?"


@pytest.mark.parametrize("student", ["alice", "Mara Quill_5521", "林小禾", "o'brien", "a.b-c"])
def test_a_report_has_the_students_own_name(student):
    assert next(report_names(student)) == f"{student}.html"


@given(st.text(st.characters(codec="utf-8"), max_size=300))
@example("../../etc/passwd")
@example("CON")
@example("nul.tar")
@example("C:\\x")
@example("..")
@example(".hidden")
@example("林" * 300)
@example("gpj.\u202eexe")
def test_any_name_gives_a_file_name_that_is_safe_everywhere(student):
    name = next(report_names(student))
    assert is_valid_filename(name, platform="universal")
    assert name.isprintable() and not name.startswith(".") and len(name.encode()) <= 255


def test_names_that_a_disk_would_confuse_get_distinct_reports(tmp_path):
    names = ["Ann", "ann", "ANN", "a/b", "a\\b", "a_b", "é", "e\u0301", "x" * 300, "x" * 301]
    with Gradebook(make_book(tmp_path, map(result, names))) as book:
        reports = {standing.student: standing.report for standing in book.standings()}
    assert len({name.lower().replace("e\u0301", "é") for name in reports.values()}) == len(names)
    assert (reports["Ann"], reports["a_b"]) == ("Ann.html", "a_b.html")
