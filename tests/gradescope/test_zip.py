"""What goes into the autograder zip."""

import zipfile
from importlib.metadata import version

import pytest
from classroom import SOLUTION, TESTS, make_course
from support import grader, write

from grader.cli.main import main


def test_the_zip_holds_the_scripts_a_wheel_the_libraries_and_only_this_topic(tmp_path):
    files = {
        "averages/solution.py": f"{SOLUTION}\n# %%\nimport os, bs4 as soup\n",
        "averages/data/x.csv": "1",
        "shared.py": "",
        "exam/solution.py": "secret = 1",
    }
    write(make_course(tmp_path) / "solutions", files)
    done = grader("gradescope", "averages", "--out", "zips/hw.zip", cwd=tmp_path)
    assert "points to 6" in done.stdout and "why (4)" in done.stdout
    with zipfile.ZipFile(tmp_path / "zips/hw.zip") as archive:
        names, wheel = archive.namelist(), f"gradewell-{version('gradewell')}-py3-none-any.whl"
        assert {"solutions/averages/data/x.csv", "solutions/shared.py", wheel} < set(names)
        assert not any("exam" in name for name in names)
        for name in ("setup.sh", "run_autograder"):
            assert archive.read(name).startswith(b"#!") and archive.getinfo(name).external_attr >> 16 & 0o100
        assert f"beautifulsoup4=={version('beautifulsoup4')}\n" in archive.read("requirements.txt").decode()
        packed = zipfile.ZipFile(archive.open(wheel)).namelist()
    assert "grader/templates/gradescope/test.html" in packed
    assert not any(name.startswith("solutions") or name.endswith(".pyc") for name in packed)


@pytest.mark.parametrize(
    ("tests", "options", "message"),
    [
        (TESTS, ["--out", "assignments/hw.zip"], "would hold the solution"),
        (TESTS, ["--out", "hw.zip", "--lang", "xx"], "no language"),
        (TESTS.replace("reference.mean(xs)", "-1"), ["--out", "hw.zip"], "test_mean fails"),
    ],
    ids=["beside the handouts", "unknown language", "failing reference"],
)
def test_a_zip_that_would_leak_or_fail_is_not_written(tmp_path, tests, options, message, capsys, monkeypatch):
    write(make_course(tmp_path), {"solutions/averages/test_averages.py": tests})
    monkeypatch.chdir(tmp_path)
    assert main(["gradescope", "averages", *options]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.zip"))
