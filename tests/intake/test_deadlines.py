"""Times, lateness and extensions."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms import CLASS, MARA, roster_rows, save

from grader.errors import GradewellError
from grader.intake.deadlines import Extension, Policy, lateness
from grader.intake.extensions import read_extensions
from grader.intake.roster import read_roster
from grader.intake.submission import Person
from grader.intake.times import UnclearTime, read_time

CHICAGO = ZoneInfo("America/Chicago")  # in 2031 its clocks go forward on 9 March, and back on 2 November
EVENING = datetime(2031, 3, 4, 21, 15)


def policy(*due, **rules):
    return Policy(datetime(*due, tzinfo=CHICAGO), "America/Chicago", **{"late_penalty": 10, **rules})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (text, EVENING)
            for text in [
                "2031-03-04T21:15:00",
                "Tuesday, 4 March 2031, 9:15 PM",
                "Tuesday, March 4, 2031, 9:15\u202fp.m.",
                "Dienstag, 4. März 2031, 21:15",
                "mardi 4 mars 2031, 21:15",
                "martes, 4 de marzo de 2031, 21:15",
                "wtorek, 4 marca 2031, 21:15",
                "вторник, 4 марта 2031 г., 21:15",
                "terça-feira, 4 mar. 2031, 21:15",
                "tiistaina 4. maaliskuuta 2031, 21.15",
                "2031年 03月 4日(週二) 下午 9:15",
                "04.03.2031 21:15",
                "04-Mar-31 21:15",
                "２０３１/３/４ ２１:１５",
                "47911.885416667",
            ]
        ),
        ("martes, 1 de abril de 2031, 12:05 AM", datetime(2031, 4, 1, 0, 5)),
        ("mar. 1 avr. 2031, 08:00", datetime(2031, 4, 1, 8)),
        ("wtorek, 4 listopada 2031, 08:00", datetime(2031, 11, 4, 8)),
        ("subota, 4. listopada 2031, 08:00", datetime(2031, 10, 4, 8)),
        ("Montag, 3. Februar 2031, 08:00", datetime(2031, 2, 3, 8)),
        ("3/14/31 5 PM", datetime(2031, 3, 14, 17)),
        ("14/3/2031", date(2031, 3, 14)),
        ("2031-03-04 21:15:00.000 Z", EVENING.replace(tzinfo=UTC)),
        ("2031-03-04T21:15:00+0530", EVENING.replace(tzinfo=timezone(timedelta(hours=5.5)))),
        ("2031-03-04 21:15 America/Chicago", EVENING.replace(tzinfo=CHICAGO)),
    ],
)
def test_a_time_is_read_however_it_is_spelt(text, expected):
    assert read_time(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2031 21:15", "day or its month"),
        ("2031-03-04 21:15 CST", "zone, CST"),
        ("4 listopada 2031, 08:00", "not a date"),  # November in Polish, October in Croatian
        ("March 4", "not a date"),
        ("4 March 21:15", "not a date"),
        ("2031-02-30", "not a date"),
        ("2031-03-04 at 9", "not a date"),
    ],
)
def test_an_unclear_time_is_not_guessed(text, cause):
    with pytest.raises(UnclearTime, match=cause):
        read_time(text)


@given(st.lists(st.sampled_from([*"0139 :/-.+TZ²٣", "2031", "Mar", "PM", "Asia/", "99"])).map("".join))
def test_any_text_is_a_time_near_ours_or_unclear(text):
    with suppress(UnclearTime):
        assert 1970 <= read_time(text).year < 3000


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ((2031, 3, 4, 23, 59), datetime(2031, 3, 5, 5, 59, tzinfo=UTC), 0),
        ((2031, 3, 4, 23, 59), datetime(2031, 3, 5, 6, 0, tzinfo=UTC), 1),
        ((2031, 3, 10, 23, 59), datetime(2031, 3, 11, 5, 0, tzinfo=UTC), 1),
        ((2031, 3, 8, 23, 0), datetime(2031, 3, 9, 23, 30), 1),  # 23.5 hours have passed
        ((2031, 11, 1, 23, 0), datetime(2031, 11, 2, 22, 30), 2),  # 24.5 have
        ((2031, 11, 2, 1, 45), datetime(2031, 11, 2, 1, 30), 0),
        ((2031, 11, 2, 1, 45), datetime(2031, 11, 2, 7, 30, tzinfo=UTC), 1),  # the second 1:30
    ],
)
def test_lateness_is_right_across_zones_and_daylight_saving(due, submitted, days):
    assert lateness(policy(*due), submitted).days == days


@given(
    st.integers(-3000, 9000),
    st.sampled_from(["UTC", "Asia/Taipei", "Australia/Lord_Howe", "America/Chicago"]),
)
def test_lateness_depends_on_the_instant_alone(minutes, zone):
    rules = policy(2031, 11, 1, 23, 0, grace_minutes=15, late_limit=25)
    late = lateness(
        rules, (rules.due.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(ZoneInfo(zone))
    )
    assert late.minutes == (minutes if minutes > 15 else 0)
    assert late.apply(8) == (
        8 if minutes <= 15 else 7.2 if minutes <= 1440 else 6.4 if minutes <= 2880 else 6
    )


def test_an_unknown_time_costs_nothing():
    late = lateness(policy(2031, 3, 4, 23, 59), None)
    assert (late.submitted, late.apply(8)) == (None, 8)


@pytest.mark.parametrize(
    ("extension", "due"),
    [
        (Extension(days=2), (2031, 3, 10, 17)),
        (Extension(hours=48), (2031, 3, 10, 18)),
        (Extension(datetime(2031, 3, 12, 9)), (2031, 3, 12, 9)),
        (Extension(datetime(2030, 3, 12, 9)), (2031, 3, 8, 17)),
    ],
)
def test_an_extension_only_ever_moves_the_due_time_on(extension, due):
    assert lateness(policy(2031, 3, 8, 17), None, extension).due == datetime(*due, tzinfo=CHICAGO)


PEOPLE = [
    Person("quillmara_40117", "quillmara", "canvas", {"id": "40117"}),
    Person("vosktobin_40152", "vosktobin", "canvas", {"id": "40152"}),
]


def extensions(tmp_path, text, people=CLASS):
    roster = read_roster(save(tmp_path / "roster.csv", roster_rows("canvas", people)))
    (tmp_path / "extensions.csv").write_text(text, encoding="utf-8-sig")
    return read_extensions(tmp_path / "extensions.csv", PEOPLE, roster)


@pytest.mark.parametrize(
    ("text", "extension"),
    [
        ("student,due\nquillmara_40117,2031-03-04 21:15", Extension(EVENING)),
        ("Week 3;\n\nName ;New due date\nMara Quill;04.03.2031 21:15\n;\n", Extension(EVENING)),
        ("sep=;\nID;Days\n40117.0;1,5", Extension(days=1.5)),
        ("username\thours\treason\nMQuill\t12\till", Extension(hours=12)),
        ("student id,extension\n42,2 days", Extension(days=2)),
        ("student,due\n40117,2031-03-06", Extension(datetime(2031, 3, 6, 23, 59, 59, 999999))),
        ("student,due\n40117,04/03/2031 21:15\nirenn,25/03/2031 9:00", Extension(EVENING)),
    ],
)
def test_an_extension_reaches_its_student_however_it_is_written(tmp_path, text, extension):
    assert extensions(tmp_path, text)[0]["quillmara_40117"] == extension


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,due\n40117,04/03/2031", r"line 2: '04/03/2031' could have its day or its month first"),
        ("student,extension\n40117,2", "days or hours"),
        ("student,days\n40117,-1", "between 0 and"),
        ("student,days\n40117,1\nmquill,2", "line 3.*another extension"),
        ("student,due\n40117,March 4, 2031", "more cells than headings"),
        ("student,days\nMara Quill,1", r"could be .*\(40999\) or quillmara_40117"),
        ("name,id,days\nTobin Vosk,40117,1", "could be"),
        ("student,reason\n40117,ill", "no column headed Due"),
    ],
)
def test_an_unclear_extension_stops_with_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(GradewellError, match=message):
        extensions(tmp_path, text, [*CLASS, MARA._replace(id=40999, username="mq2", number="7")])


def test_an_extension_for_nobody_is_reported(tmp_path):
    granted, (unused,) = extensions(tmp_path, "student,days\nmqiull,2")
    assert not granted
    assert "line 2: mqiull" in unused


def test_an_extension_for_a_name_that_may_be_garbled_is_not_passed_over(tmp_path):
    path = save(tmp_path / "extensions.csv", [["student", "days"], ["Иванова", 1]], "cp1251")
    with pytest.raises(GradewellError, match=r"line 2: .* may be garbled"):
        read_extensions(path, [])
