"""Files and folders that no LMS named, and files that must be refused."""

import os
import stat
import struct
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms import MARA, TOBIN, handed_in, zipped
from support import notebook, write

from grader.errors import GradewellError, Unreadable
from grader.intake.collect import collect

STUB = notebook("def mean(xs):\n    raise NotImplementedError", "total = None")
HALF = notebook("def mean(xs):\n    return 1\n    raise NotImplementedError", "total = None")
DONE = notebook("def mean(xs):\n    return 2", "total = 3")


def outcomes(*paths, **options):
    """{student: the file that would be graded, or why there is none}"""
    found = {}
    with collect(paths, "lwr", wanted=["mean", "total"], **options) as submissions:
        for submission in submissions:
            try:
                found[submission.student] = submission.read().filename
            except Unreadable as error:
                found[submission.student] = str(error)
    return found


@pytest.mark.parametrize(
    ("files", "paths", "students"),
    [
        (["c/alice.ipynb", "c/bob.py", "c/carol/x.ipynb"], ["c"], ["alice", "bob", "carol"]),
        (["c/alice.ipynb", "c/lwr.ipynb"], ["c/alice.ipynb", "c/lwr.ipynb"], ["alice", "lwr"]),
        (["c/lwr (1).ipynb", "c/LWR.IPYNB"], ["c"], ["LWR", "lwr (1)"]),
        (["c/Week_12_100_a.py", "c/week_2_1_b.py"], ["c"], ["Week_12_100_a", "week_2_1_b"]),
        (["c/alice/a.py", "c/alice/train_100_200_v2.csv"], ["c"], ["alice"]),
        (["c/alice.ipynb", "c/Alice.ipynb"], ["c"], ["Alice", "alice"]),
        (["c/alice.ipynb"], ["c", "c/alice.ipynb", "c"], ["alice"]),
        (["alice/lwr.ipynb", "alice/utils.py"], ["alice"], ["alice"]),
        (["alice/lwr.zh-TW.ipynb"], ["alice/lwr.zh-TW.ipynb"], ["alice"]),
        (["alice/lwr/lwr.ipynb"], ["alice"], ["alice"]),
        (["alice/hw.ipynb", "bob/hw.ipynb"], ["alice/hw.ipynb", "bob/hw.ipynb"], ["alice", "bob"]),
        (["c/alice/lwr.ipynb", "c/alice/.ipynb_checkpoints/lwr-checkpoint.ipynb"], ["c"], ["alice"]),
        (["c/week/a.ipynb", "c/week/b.ipynb", "c/week/d/lwr.ipynb"], ["c"], ["a", "b", "d"]),
        (["c/list.csv", "c/week/a.ipynb", "c/week/b.ipynb", "c/week/d.ipynb"], ["c"], ["a", "b", "d"]),
        (["c/Zoe\u0308.ipynb", "c/\x1b[2J.py"], ["c"], ["Zoë", "\\x1b[2J"]),
    ],
)
def test_the_student_is_the_stem_or_the_folder(tmp_path, files, paths, students):
    write(tmp_path, {name: "1,2" if name.endswith(".csv") else DONE for name in files})
    found = outcomes(*(tmp_path / path for path in paths))
    assert list(found) == students
    assert all(name.lower().endswith((".ipynb", ".py")) for name in found.values())


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["hw/x.ipynb", "hw/utils.py"], ["given"]),
        (["lwr.ipynb", "draft.ipynb"], ["given"]),
        (["alice.ipynb", "bob.ipynb"], ["alice", "bob"]),
        (["class/alice.ipynb", "class/bob.ipynb"], ["alice", "bob"]),
        (["README.md", "class/alice.ipynb", "class/bob.ipynb"], ["alice", "bob"]),
        (["class/alice/lwr.ipynb", "class/bob/lwr.ipynb"], ["alice", "bob"]),
    ],
)
def test_a_zip_is_one_students_or_a_classs(tmp_path, files, students):
    write(tmp_path, {"given.zip": zipped({name: DONE if "ipynb" in name else "Hi" for name in files})})
    assert list(outcomes(tmp_path / "given.zip")) == students


def test_two_files_never_become_one_student(tmp_path):
    write(tmp_path, {"alice.ipynb": DONE, "alice.py": "total = 1", "bob.ipynb": DONE, "bob.pdf": "%PDF"})
    found = outcomes(tmp_path)
    assert "alice.ipynb and alice.py would be the same student" in found["alice"]
    assert found["bob"] == "bob.ipynb"


@pytest.mark.parametrize(
    ("files", "graded"),
    [
        ({"lwr.ipynb": STUB, "lwr (1).ipynb": HALF}, "lwr (1).ipynb"),
        ({"lwr.ipynb": HALF, "final.ipynb": DONE}, "final.ipynb"),
        ({"lwr.ipynb": DONE, "draft.ipynb": DONE + b" "}, "lwr.ipynb"),
        ({"a.ipynb": DONE, "a.py": "def mean(xs): return 1\ntotal = 3"}, "a.ipynb"),
        ({"a.ipynb": notebook("from mine import *"), "mine.py": "def mean(xs): return 1"}, "a.ipynb"),
        ({"a.py": "import utils\ntotal = 1", "utils.py": "def mean(xs): return 1"}, "a.py"),
        ({"lwr.ipynb": STUB, "lwr.py": "def mean(xs): return 1"}, "lwr.py"),
        ({"a.ipynb": DONE, "b.ipynb": notebook("mean = sum", "total = 4")}, "Any of a.ipynb, b.ipynb could"),
    ],
)
def test_of_several_files_the_one_with_the_answers_is_graded(tmp_path, files, graded):
    write(tmp_path / "alice", files)
    assert outcomes(tmp_path)["alice"].startswith(graded)


def test_an_empty_or_wrong_file_is_unreadable_with_its_cause(tmp_path):
    write(tmp_path, {"a.ipynb": b"", "b.docx": "x", "c.zip": "no zip", "d.py": "x = 1", "out/e.py": "x = 1"})
    (tmp_path / "link.ipynb").symlink_to(tmp_path / "d.py")
    os.mkfifo(tmp_path / "pipe.py")
    found = outcomes(tmp_path, skip=[tmp_path / "out"])
    causes = {
        "a": "empty",
        "b": "b.docx",
        "c": "not a zip",
        "d": "d.py",
        "link": "a link",
        "pipe": "ordinary",
    }
    assert list(found) == list(causes)
    assert all(cause in found[student] for student, cause in causes.items())


def test_a_mistyped_or_empty_path_is_a_wrong_call(tmp_path):
    (tmp_path / "handins").mkdir()
    with pytest.raises(GradewellError, match="Did you mean 'handins'"):
        outcomes(tmp_path / "handin")
    with pytest.raises(GradewellError, match="no submissions"):
        outcomes(tmp_path / "handins")


def test_a_download_is_never_taken_for_one_student(tmp_path):
    download = zipped(handed_in("canvas", MARA, {"a.py": "1"}) | handed_in("canvas", TOBIN, {"a.py": "2"}))
    write(tmp_path, {"in/submissions.zip": download, "cut.zip": download[:-40]})
    assert "whole class" in outcomes(tmp_path / "in")["submissions"]
    with pytest.raises(GradewellError, match="damaged"):
        outcomes(tmp_path / "cut.zip")


def test_the_signature_changes_with_the_files_and_not_otherwise(tmp_path):
    def signature():
        with collect([tmp_path], "lwr") as (submission,):
            return submission.signature

    write(tmp_path, {"alice/a.ipynb": DONE, "alice/utils.py": "k = 1"})
    before = signature()
    assert signature() == before
    write(tmp_path, {"alice/utils.py": "k = 2"})
    os.utime(tmp_path / "alice/utils.py", (1, 1))
    assert signature() != before


def claiming(size, content):
    """A zip whose directory gives another size for its one file."""
    packed = zipped({"a.ipynb": content})
    at = packed.rindex(b"PK\x01\x02") + 24
    return packed[:at] + struct.pack("<I", size) + packed[at + 4 :]


def entry(name, **attributes):
    info = zipfile.ZipInfo(name)
    for attribute, value in attributes.items():
        setattr(info, attribute, value)
    return info


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth else {"a.ipynb": DONE})


HOSTILE = {
    "limit is 100 MB": lambda: claiming(4_000_000_000, DONE),
    "damaged": lambda: claiming(10, bytes(30_000_000)),
    "climbs out": lambda: zipped({"a.ipynb": DONE, "..\\..\\.bashrc": "x"}),
    "a link": lambda: zipped({entry("a.ipynb", external_attr=(stat.S_IFLNK | 0o777) << 16): "../b.ipynb"}),
    "unusual method": lambda: zipped({entry("a.ipynb", compress_type=zipfile.ZIP_BZIP2): DONE}),
    "inside 3 others": lambda: nested(3),
    "2000 files": lambda: zipped({f"{number}.py": "" for number in range(2001)}),
}


@pytest.mark.parametrize("cause", HOSTILE)
def test_a_hostile_zip_costs_only_its_own_student_and_little_memory(tmp_path, cause):
    files = handed_in("moodle", MARA, {"a.zip": HOSTILE[cause]()}) | handed_in(
        "moodle", TOBIN, {"b.ipynb": DONE}
    )
    write(tmp_path, {"in.zip": zipped(files)})
    tracemalloc.start()
    found = outcomes(tmp_path / "in.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cause in found["Mara Quill_40117"]
    assert found["Tobin Vosk_40152"] == "b.ipynb"
    assert peak < 10_000_000
    assert [path.name for path in tmp_path.iterdir()] == ["in.zip"]


def test_a_path_cannot_climb_into_another_students_folder(tmp_path):
    climbing = {"../Tobin Vosk_40152_assignsubmission_file/lwr.ipynb": DONE}
    files = handed_in("moodle", MARA, climbing) | handed_in("moodle", TOBIN, {"b.ipynb": HALF})
    found = outcomes(write(tmp_path, {"in.zip": zipped(files)}) / "in.zip")
    assert "climbs out" in found["Mara Quill_40117"]
    assert found["Tobin Vosk_40152"] == "b.ipynb"


@given(st.dictionaries(st.integers(0, 999), st.integers(0, 255), min_size=1, max_size=4))
def test_a_zip_with_any_bytes_changed_is_read_or_refused(tmp_path_factory, changes):
    content = bytearray(zipped({"hw/a.ipynb": DONE, "hw/utils.py": "k = 1"}))
    for position, byte in changes.items():
        content[position % len(content)] = byte
    folder = write(
        tmp_path_factory.getbasetemp() / "damaged", {"alice.zip": bytes(content), "bob.py": "x = 1"}
    )
    assert outcomes(folder / "alice.zip", folder / "bob.py")["bob"] == "bob.py"
