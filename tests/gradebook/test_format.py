"""The stored format. The .sql files are dumps of what version 0.1.1 wrote: never regenerate them."""

import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from books import make_book, result, submission

from grader.cli.main import main
from grader.errors import GradewellError, NeedsAttention
from grader.gradebook.attempts import attempts, work
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import ungraded
from grader.gradebook.marking import comments, mark, merge, obstacles
from grader.gradebook.standing import Flag, Need
from grader.reports.publish import publish


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def load(folder, dump):
    folder.mkdir(exist_ok=True)
    execute(folder / "gradebook.sqlite", Path(__file__).with_name(dump).read_text("utf-8"))
    return folder / "gradebook.sqlite"


def contents(folder, readonly):
    """All that the gradebook says, less what format 2 adds to marks."""
    with Gradebook(folder, readonly=readonly) as book:
        return [
            (
                *(each.student, each.name, each.score, each.flags, each.result, book.history(each.student)),
                [
                    (m.id, m.points, m.rubric, m.comment, m.reason)
                    for one in each.markings.values()
                    for m in one.marks
                ],
                [
                    work(book, each.student, attempt.id)
                    for attempt in attempts(book, each.student)
                    if each.items
                ],
            )
            for each in book.standings()
        ]


def columns(file):
    with closing(sqlite3.connect(file)) as connection:
        query = "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, 2"
        return connection.execute(query).fetchall()


def test_format_1_is_read_without_a_change_and_migrates_to_just_the_new_schema(tmp_path):
    file = load(tmp_path, "format1_marked.sql")
    before, read = file.read_bytes(), contents(tmp_path, readonly=True)
    assert file.read_bytes() == before
    assert [(student, score, list(map(str, flags))) for student, _, score, flags, *_ in read] == [
        ("ann", 9, []),
        ("bob", 10, ["why: markers disagree"]),
        ("cat", 3.5, []),
        ("dan", 7, ["why: changed since it was marked"]),
        ("eve", 8, []),
    ]
    assert contents(tmp_path, readonly=False) == read
    assert columns(file) == columns(make_book(tmp_path / "new", []) / "gradebook.sqlite")


def test_marks_that_are_merged_from_format_1_stand_as_they_did_there(tmp_path):
    original = load(tmp_path / "copy", "format1_marked.sql")
    execute(load(tmp_path / "unmarked", "format1_marked.sql"), "DELETE FROM marks")
    with Gradebook(tmp_path / "unmarked") as book, Gradebook(original, readonly=True) as copy:
        merge(book, original)
        merged, there = ([(one.score, one.flags) for one in each.standings()] for each in (book, copy))
    assert merged == there


def test_migrated_and_merged_marks_follow_their_ticks_and_their_images(tmp_path):
    original = load(tmp_path / "copy", "format1_marked.sql")
    execute(load(tmp_path / "unmarked", "format1_marked.sql"), "DELETE FROM marks")
    with Gradebook(tmp_path / "unmarked") as book:
        merge(book, original)
    for folder in (tmp_path / "unmarked", original.parent):
        with Gradebook(folder) as book:
            eve = work(book, "eve")
            redrawn = submission("eve", eve.content.replace(b"AAAA", b"BBBB"), eve.filename)
            [why], results = book.assignment.questions, [book.standing("eve").result]
            rubric = tuple(replace(item, points=2.0) for item in reversed(why.rubric))
            changed = replace(book.assignment, questions=(replace(why, rubric=rubric),))
        with Gradebook(make_book(folder, results, [redrawn], changed)) as book:
            assert (book.standing("ann").score, book.standing("ann").markings["why"].mark.ticks) == (8, (1,))
            assert book.standing("eve").flags == (Flag(Need.CHANGED, "why"),)


KILLED = """
import itertools, os, sys
from grader.gradebook.book import Gradebook
from grader.gradebook.database import Database

def dying(self, *args, run=Database.rows, count=itertools.count()):
    if next(count) == stop:
        os._exit(9)
    self._sql.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
    return run(self, *args)

Database.rows = dying
for stop, folder in enumerate(sys.argv[1:]):
    stop *= 9
    if not os.fork():
        Gradebook(folder)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def test_a_migration_that_is_killed_at_any_point_loses_nothing(tmp_path):
    whole = contents(load(tmp_path / "old", "format1_marked.sql").parent, readonly=True)
    folders = [shutil.copytree(tmp_path / "old", tmp_path / str(number)) for number in range(20)]
    ends = subprocess.run(
        [sys.executable, "-c", KILLED, *folders], capture_output=True, text=True
    ).stdout.split()
    assert (ends[:10], ends[-1]) == (["9"] * 10, "0")
    assert [folder for folder in folders if (folder / "gradebook.sqlite-journal").exists()]
    for folder in folders:
        assert contents(folder, readonly=True) == contents(folder, readonly=False) == whole


def test_one_bad_byte_gives_one_clear_line_and_never_a_wrong_file(tmp_path, capsys):
    file = load(tmp_path, "format1_marked.sql")
    handed_in = {each for *_, files in contents(tmp_path, readonly=False) for each in map(repr, files)}
    intact, rng, refused = file.read_bytes(), random.Random(1), []
    for place in rng.sample([at for at, byte in enumerate(intact) if byte], 200):
        file.write_bytes(broken := intact[:place] + rng.choice([b"\xff", b"x", b'"']) + intact[place + 1 :])
        try:
            with Gradebook(tmp_path, readonly=True) as book:
                book.answers("why"), book.identities(), obstacles(book), comments(book, "why"), ungraded(book)
            found = {each.content for *_, files in contents(tmp_path, readonly=True) for each in files}
            assert all(any(repr(each) in text for text in handed_in) for each in found)
        except GradewellError as error:
            assert "\n" not in str(error)
            refused.append((str(error), broken))
    file.write_bytes(next(broken for error, broken in refused if "UTF-8 column 'result'" in error))
    status = main(["review", str(tmp_path), "--merge", str(make_book(tmp_path / "other", []))])
    said = capsys.readouterr().err
    assert (status, said.count("\n"), "is damaged" in said) == (1, 1, True)


def test_a_gradebook_of_format_1_opens_reads_and_takes_marks(tmp_path):
    with Gradebook(load(tmp_path, "format1.sql")) as book:
        ann, bob, dee = book.standings()
        assert (book.assignment.topic, book.assignment.seed, ungraded(book)) == ("averages", 7, [])
        assert (ann.name, ann.score, ann.penalty, ann.flags) == ("Ann Lin", 8.1, 0.9, ())
        assert (bob.score, bob.flags) == (4, (Flag(Need.CONFLICT, "why"),))
        assert bob.items[1].result.evidence.expected.text == "4"
        assert (dee.status, dee.score, dee.total.mark.reason) == ("unreadable", 5, "Graded from a printout.")
        assert [work(book, "ann", attempt.id).content for attempt in attempts(book, "ann")] == [b"1", b"2"]
        assert book.history("ann")[-1].new == 8.1
        assert book.attendance.missing == ("Cy Park (3)",)

        mark(book, "bob", "why", 4, by="Kim", version=bob.markings["why"].version)
        publish(book)
        assert book.standing("bob").score == 6
    assert "Sort first." in (tmp_path / "reports" / "bob.html").read_text("utf-8")


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    file = make_book(tmp_path, [result("ann")]) / "gradebook.sqlite"
    execute(file, "PRAGMA user_version = 3")
    before = file.read_bytes()
    with pytest.raises(GradewellError, match=r"format 3.*Upgrade"):
        Gradebook(tmp_path, create=True)
    assert file.read_bytes() == before


def test_what_is_not_a_gradebook_is_refused(tmp_path):
    execute(tmp_path / "other.sqlite", "CREATE TABLE grades (student)")
    (tmp_path / "notes.txt").write_text("Not a database at all. " * 20)
    for name in ("other.sqlite", "notes.txt"):
        with pytest.raises(GradewellError, match="is not a gradebook"):
            Gradebook(tmp_path / name, readonly=True)
    with pytest.raises(GradewellError, match="There is no gradebook"):
        Gradebook(tmp_path)


def test_a_gradebook_that_was_cut_short_is_called_damaged(tmp_path):
    file = make_book(tmp_path, [result("ann")]) / "gradebook.sqlite"
    file.write_bytes(file.read_bytes()[:40_000])
    with pytest.raises(NeedsAttention, match="damaged"), Gradebook(tmp_path) as book:
        list(book.standings())


def test_a_gradebook_opened_for_reading_cannot_be_changed(tmp_path):
    with Gradebook(make_book(tmp_path, [result("ann")]), readonly=True) as book:
        with pytest.raises(NeedsAttention, match="readonly"):
            mark(book, "ann", "why", 1, by="Kim", version="")
        assert book.standing("ann").score == 6


def test_a_folder_may_have_any_name(tmp_path):
    with Gradebook(make_book(tmp_path / "第1週 #2?mode=ro 100%", [result("ann")])) as book:
        assert book.students() == ["ann"]
