"""Limits fall on what the student's code does, and on nothing else."""

import os
from contextlib import suppress
from select import select

from tiny import SOLUTION, judging, topic


def test_time_that_the_judge_takes_is_not_charged_to_the_student(tmp_path):
    tests = """
    import time
    def test_f(student):
        for n in range(5):
            time.sleep(0.06)
            assert student.f(n) == n
    """
    right = "def f(n):\n    return n"
    with judging(tmp_path, topic(right, tests, **{"topic.toml": "seconds = 0.06"})) as grade:
        assert grade(right)["f"].verdict == "passed"


def test_the_disk_is_watched_across_many_short_statements(tmp_path):
    writes = [f"written += open('{n}', 'wb').truncate(2**24) + (time.sleep(0.02) or 0)" for n in range(11)]
    report = "import os\ndef double(x): raise ValueError(written and len(os.listdir()))"
    with judging(tmp_path) as grade:
        result = grade(SOLUTION, "import time\nwritten = 0", report, *writes)["double"]
    assert "ValueError: 11" not in result.message
    assert result.verdict == "crashed"


def test_what_a_trusted_answer_starts_ends_with_it(tmp_path):
    answer = f"""
    import subprocess
    def f():
        open({str(tmp_path / "pid")!r}, "w").write(str(subprocess.Popen(["sleep", "60"]).pid))
        return 1
    """
    with judging(
        tmp_path, topic("def f(): return 1", "def test_f(student): assert student.f() == 1"), trusted=True
    ) as grade:
        assert grade(answer)["f"].score == 1
    with suppress(ProcessLookupError), open(os.pidfd_open(int((tmp_path / "pid").read_text()))) as process:
        assert select([process], [], [], 20)[0]
