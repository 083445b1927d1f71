import codecs
import contextlib
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.course.settings import Settings, read_settings
from grader.errors import TopicError


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("topic") / "topic.toml"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_settings(path)

    return read


def test_a_topic_needs_no_settings(tmp_path):
    settings = read_settings(tmp_path / "topic.toml")
    assert (settings.seconds, settings.memory_mb, settings.follow_through) == (5, 2048, True)


def test_a_file_from_notepad_reads_like_a_clean_one(read):
    text = 'title = "機率"\r\nseconds = 2\r\nforbid = ["numpy.linalg"]\r\n'
    assert read(codecs.BOM_UTF8 + text.encode()) == Settings("機率", seconds=2, forbid=("numpy.linalg",))


@pytest.mark.parametrize(
    "text",
    [
        "due = 2027-07-01T23:59:00-04:00",
        'due = "2027-07-01 23:59-04:00"',
        'due = 2027-07-01T23:59:00\ntimezone = "America/New_York"',
        'due = 2027-07-02T03:59:00Z\ntimezone = "Asia/Taipei"',
    ],
)
def test_a_deadline_is_one_moment_however_it_is_written(read, text):
    assert read(text).due == datetime(2027, 7, 2, 3, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("secnds = 3", "Did you mean 'seconds'?"),
        ("[late]", "there is no setting 'late'"),
        ("seconds = -1", "seconds must be a number"),
        ("seconds = nan", "seconds must be a number"),
        ("seconds = true", "seconds must be a number"),
        ('seconds = "5"', "seconds must be a number"),
        ("memory_mb = 512.5", "whole number"),
        ('follow_through = "no"', "true or false"),
        ('forbid = "sklearn"', "a list"),
        ('forbid = ["scikit-learn"]', "dotted names"),
        ("late_penalty = 150", "from 0 to 100"),
        ("due = 2027-07-01", "a date with a time"),
        ('due = "Friday 23:59"', "a date with a time"),
        ("due = 2027-07-01T23:59:00", "no time zone"),
        ('due = 2027-03-14T02:30:00\ntimezone = "America/New_York"', "clocks change"),
        ('timezone = "Asia/Taipe"', "Did you mean 'Asia/Taipei'?"),
        ("title = Hello", "Invalid value"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(read, line, advice):
    with pytest.raises(TopicError, match=r"topic\.toml:3: ") as caught:
        read(f"# settings\n\n{line}\n")
    assert advice in str(caught.value)


@given(
    st.sampled_from(sorted(Settings.__dataclass_fields__)),
    st.text(max_size=12).map(repr) | st.floats().map(str) | st.integers().map(str) | st.text(max_size=12),
)
def test_any_value_is_either_taken_or_refused_in_one_line(read, key, value):
    with contextlib.suppress(TopicError):
        assert isinstance(read(f"{key} = {value}"), Settings)
