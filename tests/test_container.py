"""Where there is no sandbox, a command runs itself in a container. The engine here is a stand-in."""

import json
import os
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path, PureWindowsPath

import pytest
import tiny
from kernels import as_ordinary_user, without
from serving import Server, course_with_links
from support import grader, write

from grader.cli.in_container import give_back
from grader.cli.main import parse
from grader.container.image import recipe
from grader.container.launch import arguments, mounts
from grader.course.topic import Course
from grader.gradebook.book import Gradebook

ENGINE = """
    import json, os, sys
    from pathlib import Path

    me, job = Path(sys.argv[0]), sys.argv[1]
    with me.with_name("calls").open("a") as calls:
        print(json.dumps([me.name, *sys.argv[1:]]), file=calls)
    if me.name == "docker":
        sys.exit("Cannot connect to the Docker daemon")
    if job == "build":
        me.with_name(sys.argv[3]).touch()
    if job == "image":
        sys.exit(not me.with_name(sys.argv[3]).exists())
    sys.exit(int(os.environ.get("STATUS", 0)) if job == "run" else 0)
    """


@pytest.fixture
def course(tmp_path):
    return write(tiny.course(tmp_path / "course"), {"in/ada.ipynb": tiny.answer()})


def on_laptop(course, line, engines=("docker", "podman"), **environment):
    """The finished command, and what it asked of the engines, of which only Podman is running."""
    folder = write(course.parent / "bin", {"calls": "", **dict.fromkeys(engines, ENGINE)})
    for engine in (folder / name for name in engines):
        engine.write_text(f"#!{sys.executable}\n{engine.read_text()}")
        engine.chmod(0o755)
    settings = [f"{name}={value}" for name, value in {"PATH": folder, **environment}.items()]
    command = [*as_ordinary_user(), *without("landlock"), "env", *settings, sys.executable, "-m", "grader"]
    done = subprocess.run([*command, *line.split()], cwd=course, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done, [json.loads(call) for call in (folder / "calls").read_text().splitlines()]


def test_grade_builds_an_image_once_and_runs_in_it_without_a_network(course):
    done, calls = on_laptop(course, "grade tiny in --out out/a --seed 0", STATUS=1)
    assert [call[1] for call in calls] == ["info", "info", "image", "build", "run"]
    assert (done.returncode, calls[-1][0], "--network=none" in calls[-1]) == (1, "podman", True)
    assert [word for word in calls[-1] if word.startswith("--mount")] == [
        f"--mount=type=bind,source={course},target=/host{course},readonly",
        f"--mount=type=bind,source={course}/out/a,target=/host{course}/out/a",
    ]
    assert not (course / "out").exists()  # nothing was written there
    done, calls = on_laptop(course, "grade tiny in --out out", STATUS=125)
    assert "build" not in [call[1] for call in calls]
    assert (done.returncode, "could not start the container" in done.stderr) == (1, True)


def test_serve_opens_its_port_on_loopback_only_and_keeps_the_secret_off_the_command_line(course):
    _, calls = on_laptop(course, "serve graded --port 0", GRADEWELL_OIDC_SECRET="hush")
    _, inner = parse(calls[-1][calls[-1].index("serve") :])
    assert inner.relayed and inner.port > 0
    assert {f"--publish=127.0.0.1:{inner.port}:{inner.port}", "--env=GRADEWELL_OIDC_SECRET"} < {*calls[-1]}
    assert "hush" not in str(calls)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("grade tiny typo.zip --out out", "typo.zip: No such file"),
        ("grade tinny in --out out", "Did you mean 'tiny'"),
        ("grade tiny in --out out", "Cannot connect to the Docker daemon"),
        ("serve graded --host 0.0.0.0", "only on 127.0.0.1"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_built(course, line, message):
    done, calls = on_laptop(course, line, engines=["docker"])
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert {call[1] for call in calls} <= {"info"}


def test_the_gradebook_is_left_with_the_courses_path_on_this_machine(course):
    _, calls = on_laptop(course, "grade tiny in --out out --no-lines --trust-submissions")
    assert calls == []
    with Gradebook(course / "out") as book:
        book.db.rows("UPDATE facts SET value = replace(value, ?, ?)", str(course), f"/host{course}")
        assert book.assignment.course == f"/host{course}"
    on_laptop(course, "grade tiny --out out")
    with Gradebook(course / "out") as book:
        assert book.assignment.course == str(course)


def test_the_container_gets_the_same_command(monkeypatch):
    monkeypatch.chdir("/")
    line = ["grade", "lwr", "./-a b", "c", "--out=-o", "--seed=0", "--drop=-x", "--drop=y", "--no-lines"]
    given = vars(parse([*line, "--roster=r.csv", "--zip-encoding=cp950"])[1])
    values = {name: value.absolute() if isinstance(value, Path) else value for name, value in given.items()}
    values["paths"] = [path.absolute() for path in given["paths"]]
    assert vars(parse(arguments("grade", values, Path.cwd()))[1]) == given


def test_a_relayed_site_believes_the_proxy_whatever_address_the_engine_gives_it(tmp_path, monkeypatch):
    assert "only for the container" in grader("serve", "graded", "--relayed", cwd=tmp_path).stderr
    monkeypatch.setenv("GRADEWELL_FOLDER", ".")
    site = Server(course_with_links(tmp_path), "--relayed")
    try:
        gateway = HTTPConnection(site.url.removeprefix("http://"), source_address=("127.0.0.2", 0))
        headers = {"Host": "course.example.edu", "X-Forwarded-Proto": "https"}
        with closing(gateway):
            gateway.request("GET", f"/signin/{site.tokens['ann']}", headers=headers)
            assert gateway.getresponse().status == 303
    finally:
        site.stop()


def test_windows_paths():
    here, usb = PureWindowsPath(r"C:\Users\Jo\ml"), PureWindowsPath(r"E:\week 1, late.zip")
    download, out = PureWindowsPath(r"C:\Users\Jo\Downloads\a.zip"), here / r"graded\lwr"
    line = arguments("grade", {"topic": "lwr", "paths": [download, usb], "out": out, "course": here}, here)
    assert line[1:3] == ["--out=graded/lwr", "--course=."]
    assert line[-2:] == ["../Downloads/a.zip", "../../../../E/week 1, late.zip"]
    assert list(mounts([here, here / "roster.csv", usb], out)) == [
        r"--mount=type=bind,source=C:\Users\Jo\ml,target=/host/C/Users/Jo/ml,readonly",
        r"--mount=type=bind,source=C:\Users\Jo\ml\graded\lwr,target=/host/C/Users/Jo/ml/graded/lwr",
        r'--mount=type=bind,"source=E:\week 1, late.zip","target=/host/E/week 1, late.zip",readonly',
    ]


def test_the_image_changes_with_the_libraries_and_not_with_the_lessons(course):
    before = recipe(Course(course))
    write(course, {"solutions/tiny/notes.py": "import math", "solutions/unfinished/solution.py": "def ("})
    assert recipe(Course(course)) == before
    write(course, {"solutions/tiny/notes.py": "import sympy", "requirements.txt": "seaborn"})
    added = set(recipe(Course(course))["requirements.txt"].split()) - set(before["requirements.txt"].split())
    assert {line.partition(b"==")[0] for line in added} == {b"sympy", b"seaborn"}


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_what_root_wrote_goes_to_the_folders_owner_and_links_are_not_followed(tmp_path):
    write(tmp_path, {"out/reports/a.html": "", "other/b": ""})
    (tmp_path / "out/link").symlink_to(tmp_path / "other")
    os.chown(tmp_path / "out", 1234, 1234)
    give_back(str(tmp_path / "out"))
    owners = [(tmp_path / name).stat().st_uid for name in ("out/reports/a.html", "other", "other/b")]
    assert owners == [1234, 0, 0]
