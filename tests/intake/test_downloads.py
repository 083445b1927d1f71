"""Downloads as they come."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms import CLASS, LATE, LIN, MARA, ON_TIME, SYSTEMS, TOBIN, handed_in, zipped
from support import notebook, write

from grader.errors import GradewellError, Unreadable
from grader.intake.collect import collect
from grader.intake.downloads import from_lms
from grader.intake.files import File

FIRST, SECOND = notebook("def mean(xs):\n    return 1"), notebook("def mean(xs):\n    return 2")
STUDENTS = {
    "canvas": ["quillmara_40117", "vosktobin_40152", "林小禾_40160"],
    "moodle": ["Mara Quill_40117", "Tobin Vosk_40152", "林小禾_40160"],
    "blackboard": ["hlin", "mquill", "t_vosk"],
    "brightspace": ["Mara Quill_40117", "Tobin Vosk_40152", "林小禾_40160"],
}


def collected(*paths, **options):
    """{student: (submission, work)}"""
    with collect(paths, "lwr", wanted=["mean"], **options) as submissions:
        return {one.student: (one, one.read()) for one in submissions}


def only(*paths, **options):
    (found,) = collected(*paths, **options).values()
    return found


def attempt_for(path):
    attempts, _others = from_lms([File(tuple(path.split("/")), 1, "", bytes)])
    return attempts[0] if attempts else None


@pytest.mark.parametrize("wrapper", ["", "week 3/download/"])
@pytest.mark.parametrize("form", ["zip", "folder"])
@pytest.mark.parametrize("lms", SYSTEMS)
def test_a_download_is_recognised_in_any_form(tmp_path, lms, form, wrapper):
    files = {"index.html": b"<p>", "__MACOSX/._x.ipynb": b"?", ".DS_Store": b"?"}
    for who in CLASS[:3]:
        files |= handed_in(lms, who, {"hw 1.ipynb": FIRST, "utils.py": b"k = 1", "notes.pdf": b"%PDF"})
    files = {wrapper + name: content for name, content in files.items()}
    write(tmp_path, {"in.zip": zipped(files)}) if form == "zip" else write(tmp_path / "in", files)
    found = collected(tmp_path / ("in.zip" if form == "zip" else "in"))
    assert list(found) == STUDENTS[lms]
    for submission, work in found.values():
        assert (submission.lms, work.filename, work.content) == (lms, "hw 1.ipynb", FIRST)
        assert work.extras == {"utils.py": b"k = 1", "notes.pdf": b"%PDF"}
        assert submission.submitted == (ON_TIME if lms in ("blackboard", "brightspace") else None)


@pytest.mark.parametrize(
    ("path", "student", "own"),
    [
        ("vosktobin_LATE_40152_880977_hw1-1.ipynb", "vosktobin_40152", "hw1-1.ipynb"),
        ("de_la_cruzana_40153_880978_hw_2_3_x.ipynb", "de_la_cruzana_40153", "hw_2_3_x.ipynb"),
        ("quillmara_40117_880231_utils-2.py", "quillmara_40117", "utils.py"),
        ("quillmara_40117_text.html", "quillmara_40117", "text.html"),
        ("LATE_anon_x7Kq2_880231_hw1.ipynb", "anon_x7Kq2", "hw1.ipynb"),
        (
            "quillmara_40117_880231_a_b_attempt_2031-03-04-21-15-09_x.py",
            "quillmara_40117",
            "a_b_attempt_2031-03-04-21-15-09_x.py",
        ),
        ("Mara Quill_5521_assignsubmission_file_/src/hw1.ipynb", "Mara Quill_5521", "src/hw1.ipynb"),
        ("林小禾_5522_assignsubmission_file_hw1.ipynb", "林小禾_5522", "hw1.ipynb"),
        (
            "S_0042_Mara_5521_assignsubmission_onlinetext/onlinetext.html",
            "S_0042_Mara_5521",
            "onlinetext.html",
        ),
        ("Default group_assignsubmission_file/hw1.ipynb", "Default group", "hw1.ipynb"),
        (
            "Mara_5521_assignsubmission_file/Ida_5523_assignsubmission_file_a.py",
            "Mara_5521",
            "Ida_5523_assignsubmission_file_a.py",
        ),
        ("HW 1_mquill_attempt_2031-03-04-21-15-09_hw_1_2_a.ipynb", "mquill", "hw_1_2_a.ipynb"),
        (
            "70311-52840 - Mara Quill - Mar 4, 2031 915 PM - hw1 - Copy.ipynb",
            "Mara Quill_70311",
            "hw1 - Copy.ipynb",
        ),
        ("70311-52840 - 1200042 Ana Roe-Lee - 4 March 2031 1205 AM/a.py", "Ana Roe-Lee_70311", "a.py"),
        ("70311-52840 - Mara Quill - 1200042 - 4 March 2031 2115/a.py", "Mara Quill_70311", "a.py"),
    ],
)
def test_a_name_gives_the_student_and_their_own_file_name(path, student, own):
    attempt = attempt_for(path)
    assert (attempt.student, str(attempt.files[0])) == (student, own)


@pytest.mark.parametrize(
    "name",
    ["hw1_2031_03_04T21_15_09_120000.zip", "hw1_2031_11_14T21_15_19_120000.zip", "ida_2031_11_14_a.py"],
)
def test_a_date_is_not_a_pair_of_canvas_ids(name):
    assert attempt_for(name) is None


@pytest.mark.parametrize("lms", SYSTEMS)
def test_the_last_attempt_is_graded_and_keeps_earlier_helpers(tmp_path, lms):
    write(tmp_path / "a", handed_in(lms, MARA, {"lwr.ipynb": FIRST, "utils.py": b"k = 1"}))
    write(tmp_path / "b", handed_in(lms, MARA, {"final.ipynb": SECOND}, LATE))
    paths = [tmp_path / "a", tmp_path / "b"]
    submission, work = only(*(paths if lms == "moodle" else paths[::-1]))
    assert (work.content, dict(work.extras)) == (SECOND, {"utils.py": b"k = 1"})
    assert "2 times" in " ".join(submission.notes)
    assert ("Canvas marked it late." in submission.notes) == (lms == "canvas")


@pytest.mark.parametrize("lms", ["blackboard", "brightspace"])
def test_a_pdf_sent_afterwards_does_not_make_the_notebook_late(tmp_path, lms):
    files = handed_in(lms, MARA, {"lwr.ipynb": FIRST}) | handed_in(lms, MARA, {"a.pdf": b"%PDF"}, LATE)
    submission, work = only(write(tmp_path, files))
    assert (submission.submitted, work.content) == (ON_TIME, FIRST)


@pytest.mark.parametrize("lms", SYSTEMS)
def test_a_late_file_on_its_own_is_the_same_student(tmp_path, lms):
    before, _work = only(write(tmp_path / "a", handed_in(lms, TOBIN, {"lwr.ipynb": FIRST})))
    late = handed_in(lms, TOBIN._replace(last="Married"), {"lwr.ipynb": SECOND}, LATE)
    (name,) = (name for name in late if name.endswith(".ipynb"))
    after, work = only(write(tmp_path / "b", late) / name, known=[before])
    assert (after.student, after.ids["id"], work.content) == (before.student, before.ids["id"], SECOND)
    assert after.signature != before.signature


def test_a_file_named_after_a_known_student_keeps_their_ids(tmp_path):
    before, _work = only(write(tmp_path / "a", handed_in("canvas", MARA, {"lwr.ipynb": FIRST}, LATE)))
    after, _work = only(write(tmp_path / "b", {"quillmara_40117.ipynb": SECOND}), known=[before])
    assert (after.lms, after.ids["id"], "late" in after.ids) == ("canvas", "40117", False)


def test_a_students_own_zip_is_opened_and_otters_log_is_not(tmp_path):
    own = zipped(
        {"hw/lwr.ipynb": FIRST, "hw/lib/fit.py": b"k = 1", "hw/.OTTER_LOG": b"\x80", "hw/.venv/a.py": b""}
    )
    files = handed_in("canvas", LIN, {"lwr_2031_03_04T21_15_09_120000.zip": own})
    _submission, work = only(write(tmp_path, {"in.zip": zipped(files)}) / "in.zip")
    assert (work.content, dict(work.extras)) == (FIRST, {"lib/fit.py": b"k = 1"})


def test_typed_text_alone_is_unreadable(tmp_path):
    with pytest.raises(Unreadable, match=r"no notebook.*text\.html"):
        only(write(tmp_path, {"quillmara_40117_text.html": "<p>Sorry"}))


@pytest.mark.parametrize("encoding", ["utf-8", "cp950"])
def test_names_without_the_utf8_flag_are_read_in_the_given_code_page(tmp_path, encoding):
    name = "許功蓋_5522_assignsubmission_file/作業.ipynb".encode(encoding)
    path = (
        write(tmp_path, {"in.zip": zipped({"x" * len(name): FIRST}).replace(b"x" * len(name), name)})
        / "in.zip"
    )
    submission, work = only(path, zip_encoding=encoding)
    assert (submission.name, work.filename) == ("許功蓋", "作業.ipynb")
    if encoding != "utf-8":
        with pytest.raises(GradewellError, match="--zip-encoding cp950"):
            only(path)
        with pytest.raises(GradewellError, match="not an encoding"):
            only(path, zip_encoding="big6")


NBGRADER = {
    "source/ps1/lwr.ipynb": SECOND,
    "submitted/mquill/ps1/lwr.ipynb": FIRST,
    "submitted/mquill/ps1/timestamp.txt": "2031-03-04 21:15:09.120000 America/Chicago",
    "submitted/mquill/ps0/intro.ipynb": SECOND,
    "submitted/hlin/ps1/lwr.ipynb": FIRST,
}


@pytest.mark.parametrize("part", ["", "submitted", "submitted/mquill", "submitted/mquill/ps1/lwr.ipynb"])
def test_nbgraders_tree_is_read_from_any_level(tmp_path, part):
    found = collected(write(tmp_path, NBGRADER) / part)
    assert list(found) == (["mquill"] if "mquill" in part else ["hlin", "mquill"])
    submission, work = found["mquill"]
    assert (work.content, work.extras) == (FIRST, {})
    assert submission.submitted == datetime(2031, 3, 5, 3, 15, 9, tzinfo=UTC)


def test_several_nbgrader_assignments_are_not_guessed_between(tmp_path):
    write(
        tmp_path, {f"submitted/{who}/{ps}/a.ipynb": FIRST for who in ("ida", "lin") for ps in ("ps1", "ps2")}
    )
    with pytest.raises(GradewellError, match=r"ps1, ps2.*submitted/\*/ps1"):
        collected(tmp_path)
    assert list(collected(*tmp_path.glob("submitted/*/ps1"))) == ["ida", "lin"]


def test_a_plain_class_may_be_in_a_folder_called_submitted(tmp_path):
    write(tmp_path, {"submitted/ida/lwr.ipynb": FIRST, "submitted/ida/lib/fit.py": "k = 1"})
    assert only(tmp_path / "submitted")[1].extras == {"lib/fit.py": b"k = 1"}


def test_each_member_of_a_gradescope_group_is_a_student(tmp_path):
    metadata = """
        submission_9001:
          :submitters:
          - :name: Mara Quill
            :sid: '0042'
            :email: mquill@example.edu
          - :name: Ida Renn
            :email: irenn@example.edu
          :created_at: 2031-03-04 21:15:09.000000000 Z
        ...
        submission_9002: {}
    """
    files = {"submission_metadata.yml": metadata, "submission_9001/a.ipynb": FIRST}
    write(tmp_path / "assignment_7_export", files)
    found = collected(tmp_path)
    assert list(found) == ["irenn@example.edu", "mquill@example.edu"]
    mara = found["mquill@example.edu"][0]
    assert (mara.ids["number"], mara.submitted) == ("0042", datetime(2031, 3, 4, 21, 15, 9, tzinfo=UTC))


PIECES = [
    "_",
    "-",
    " - ",
    "/",
    ".",
    "..",
    "\\",
    " ",
    "LATE",
    "anon",
    "40117",
    "0",
    "²",
    "林",
    "\x1b",
    "\n",
    "(",
    "a",
]
PIECES += [
    "_attempt_",
    "2031-03-04-21-15-09",
    "9999-99-99-99-99-99",
    "_assignsubmission_file",
    "1-2 - ",
    "_7_8_",
]
PIECES += ["Mar 4, 2031 915 PM", "2031", ".txt", ".ipynb", ".zip", "submitted/", "timestamp.txt", "lwr"]


@given(
    st.sets(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join), min_size=1, max_size=6)
)
def test_any_names_give_distinct_printable_students_or_one_of_our_errors(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "fuzz.zip"
    path.write_bytes(zipped(dict.fromkeys(sorted(names), FIRST)))
    try:
        with collect([path], "lwr") as submissions:
            students = [one.student for one in submissions]
            assert len(set(students)) == len(students)
            assert all(student and student.isprintable() for student in students)
            assert all(one.read().content == FIRST for one in submissions)
    except GradewellError as error:
        assert str(error).isprintable()


@given(
    st.sampled_from(SYSTEMS),
    st.text("azßéıњאعก林の한", min_size=1, max_size=12),
    st.integers(2100, 10**9),
    st.text("ahtz0129_ ()-", max_size=20).map("h{}.ipynb".format),
)
def test_whatever_an_lms_names_is_read_back(lms, last, number, filename):
    *_receipt, path = handed_in(lms, MARA._replace(last=last, id=number), {filename: b""})
    attempt = attempt_for(path)
    assert (attempt.lms, str(attempt.files[0])) == (lms, filename)
    assert attempt.ids["id"] == ("HW_1_mquill" if lms == "blackboard" else str(number))
