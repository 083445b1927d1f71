"""From Moodle's download and worksheet to the upload, with files shaped as Moodle 4.4 writes them."""

import zipfile
from datetime import datetime

import pytest
from books import by_sight, regrade
from classroom import answers, make_course
from lms import load, save
from support import write

from grader import GradewellError
from grader.course.settings import read_settings
from grader.intake.roster import read_roster
from grader.reports.lms.export import export

POLICY = 'due = 2026-12-20T23:59:00\ntimezone = "Asia/Taipei"\nlate_penalty = 10\n'
WORDS = {
    "en": {
        "who": "Participant {}",
        "headings": "Identifier|Full name|Email address|Status|Allow submissions from|Due date|Cut-off date|"
        "Group|Grade|Maximum Grade|Marking workflow state|Grade can be changed|Last modified (submission)|"
        "Last modified (grade)|Feedback comments",
        "submitted": "Submitted for grading",
        "draft": "Draft (not submitted)",
        "reopened": "Reopened - 12 days 1 hour late",
        "extended": "Submitted for grading - Graded - Extension granted until: {}",
        "changeable": ("No", "Yes"),
        "time": lambda at: f"{at:%A}, {at.day} {at:%B %Y}, {at.hour % 12 or 12}:{at:%M %p}",
    },
    "zh": {
        "who": "參與者{}",
        "headings": "識別碼|完整名稱|電子郵件信箱|狀態|開始繳交時間|規定繳交時間|拒收作業時間|群組|"
        "Grade|最高成績|評分工作流程狀態|分數可以被更改|最後修改的(作業)|最後修改的(得分)|評語回饋",
        "submitted": "已繳交，等待評分中",
        "draft": "草稿（尚未繳交）",
        "reopened": "重新開啟 - 過期12 日",
        "extended": "已繳交，等待評分中 - 已評分 - 寬延繳交日期到：{}",
        "changeable": ("否", "是"),
        "time": lambda at: f"{at.year}年 {at:%m}月 {at.day}日(週{'一二三四五六日'[at.weekday()]}) {at:%H:%M}",
    },
}
OPTIONAL = {"names": [1, 2], "overrides": [4, 5, 6], "groups": [7], "workflow": [10]}
DUE = datetime(2026, 12, 20, 23, 59)


def day(number):
    return datetime(2026, 12, number, 18, 59)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"), POLICY)


@pytest.fixture(params=WORDS)
def week(request, course, tmp_path):
    """Grade these folders with a worksheet of these rows, and export. Gives the grades and what was said."""
    words = WORDS[request.param]

    def line(number, name, state="submitted", at=20, until=20, due=DUE, group="", changeable=True):
        who = [words["who"].format(number), name, f"s{number}@example.edu"]
        status, time = words[state].format(words["time"](day(until))), words["time"]
        grading = [
            "",
            "100.00",
            "x",
            words["changeable"][changeable],
            time(day(at)),
            time(day(30)),
            "好 a < b",
        ]
        return [*who, status, "", time(due), "", group, *grading]

    def run(folders, rows, columns=("names",)):
        unused = {index for name, own in OPTIONAL.items() if name not in columns for index in own}
        table = [words["headings"].split("|"), *(line(*row[:2], **dict(*row[2:])) for row in rows)]
        table = [[cell for index, cell in enumerate(cells) if index not in unused] for cells in table]
        sheet = save(tmp_path / "sheet.csv", table, "utf-8-sig")
        files = {f"{name}_assignsubmission_file/a.ipynb": work for name, work in folders.items()}
        paths = [write(tmp_path / "in", files)] if files else []
        settings = read_settings(course / "solutions/averages/topic.toml")
        regrade(tmp_path / "out", settings, by_sight, paths, sheet)
        done = export("moodle", tmp_path / "out", sheet, tmp_path / "up.csv", feedback=tmp_path / "up.zip")
        header, *lines = load(tmp_path / "up.csv")
        assert words["headings"].split("|")[-1] not in header  # or Moodle would flatten the comments
        for cells in lines:  # Moodle can read the time, and it is not older than the worksheet
            assert datetime.fromisoformat(cells[-1]).timestamp() == int(sheet.stat().st_mtime)
        return {int(cells[0][-2:]): float(cells[header.index("Grade")]) for cells in lines}, str(done)

    run.who = words["who"].format("").strip()
    return run


def test_extensions_overrides_drafts_locks_and_reopened_attempts(week):
    rows = [
        (11, "Mara Quill"),
        (12, "小明 王", {"at": 21}),
        (13, "美玲 陳", {"at": 22, "state": "extended", "until": 23}),
        (14, "Tobin Vosk", {"state": "draft"}),
        (15, "Zoë O'Neil_Park", {"at": 21, "due": day(22)}),
        (16, "Ida Renn", {"changeable": False}),
        (17, "志豪 林", {"at": 31, "state": "reopened"}),
    ]
    folders = {f"{row[1].replace('_', ' ')}_{row[0]}": answers() for row in rows}
    grades, said = week(folders, rows, ["names", "overrides", "workflow"])
    assert grades == {11: 60, 12: 54, 13: 60, 15: 60, 17: 60}
    assert "Tobin Vosk_14: a draft" in said and "16): the grade is locked" in said

    rows[1] = (12, "小明 王", {"at": 31, "state": "reopened"})
    assert week({}, rows, ["names", "overrides"])[0] == grades


def test_a_groups_number_is_never_taken_for_a_participants(week, tmp_path):
    rows = [
        (31, "Mara Quill", {"group": "Team_A"}),
        (32, "Tobin Vosk", {"group": "第二組"}),
        (33, "Ida Renn", {"group": "Team_A"}),
        (34, "Zoë Park", {"group": "Default group"}),
        (35, "志豪 林", {"group": "Renamed since"}),
    ]
    folders = {"Team A_32": answers(), "第二組_2": answers(mean="0"), "Default group": answers(spread="0")}
    grades, said = week(folders | {"Old name_35": answers()}, rows, ["names", "groups"])
    assert grades == {31: 60, 32: 40, 33: 60, 34: 20}
    assert "Old name_35: not on the roster" in said and "no report for Default group" in said
    with zipfile.ZipFile(tmp_path / "up.zip") as bundle:
        assert [name.split("_")[:2] for name in bundle.namelist()] == [["Team A", "32"], ["第二組", "2"]]


def test_a_late_penalty_waits_for_a_person_if_the_extension_cannot_be_read(week, monkeypatch):
    for words in WORDS.values():
        monkeypatch.setitem(words, "extended", words["submitted"] + " - Until: 23 Xyz 2026, 23:59")
    grades, said = week({"Ida Renn_16": answers()}, [(16, "Ida Renn", {"at": 22, "state": "extended"})])
    assert (grades, "a date on the roster cannot be read" in said) == ({}, True)


def test_blind_marking(week):
    folders = {f"{week.who}_43": answers(), f"{week.who}_45": answers()}
    assert week(folders, [(43, ""), (45, "", {"at": 21})], ["workflow"])[0] == {43: 60, 45: 54}


def test_a_worksheet_whose_layout_is_unclear_is_refused(tmp_path):
    header = ["Ti", "Na", "Ka", "Ra", "Ma", "Po", "Le (a)", "Le (b)"]
    sheet = save(tmp_path / "sheet.csv", [header, ["Osa 1", "Ann", "x", "", "10", "y", "-", "-"]])
    with pytest.raises(GradewellError, match="Status column is not in its place"):
        read_roster(sheet)
