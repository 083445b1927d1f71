"""After kill -9 or a full disk, the same command carries on and ends as an unbroken run does."""

import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from textwrap import dedent

import psutil
import pytest
from classroom import TESTS, answers, make_course
from inprocess import grader_here
from support import write

from grader.gradebook.book import Gradebook
from grader.gradebook.standing import TOTAL

STUDENTS = 70  # over two batches of results
GRADE = ["grade", "averages", "in", "--seed", "7", "--jobs", "2", "--out"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = make_course(tmp_path_factory.mktemp("course"))
    for number in range(STUDENTS):
        spread = "max(xs)" if number % 6 == 0 else "max(xs) - min(xs)"
        write(folder, {f"in/s{number}.ipynb": answers(spread=spread, padding=f"{number} " * 2000)})
    assert grader_here(*GRADE, "unbroken", cwd=folder).returncode == 0
    return folder


def outcome(out):
    files = [out / "results.json", out / "grades.csv", *(out / "reports").iterdir()]
    with Gradebook(out) as book:
        assert book.db.rows("PRAGMA integrity_check") == [("ok",)]
        history = {
            student: [(change.old, change.new) for change in book.history(student) if change.item == TOTAL]
            for student in book.students()
        }
    assert (out / "index.html").read_text("utf-8").rstrip().endswith("</html>")
    assert not list(out.rglob("*.part"))
    return {path.name: path.read_bytes() for path in files}, history


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill(course, out, writes, delay=0.0):
    """Kill the command alone, `delay` seconds after so many writes. Says if it was still running."""

    def written():
        with suppress(FileNotFoundError):
            return os.stat(course / out / "gradebook.sqlite").st_mtime_ns

    last = written()
    fork = multiprocessing.get_context("fork")
    command = fork.Process(target=grader_here, args=[*GRADE, out], kwargs={"cwd": course})
    command.start()
    run = psutil.Process(command.pid)
    deadline = time.monotonic() + 120
    while writes and command.is_alive() and time.monotonic() < deadline:
        time.sleep(0.002)
        if written() != last:
            last, writes = written(), writes - 1
    time.sleep(delay)
    if not command.is_alive():
        return False
    run.suspend()
    family = run.children(recursive=True)
    run.kill()
    command.join()
    deadline = time.monotonic() + 20
    while (strays := list(filter(alive, family))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for stray in strays:
        stray.kill()
    assert not strays
    return True


def test_a_batch_killed_at_random_moments_ends_like_an_unbroken_one(course):
    chance = random.Random(1)
    moments = [(chance.randint(1, 4), chance.choice([0, chance.uniform(0, 0.1)])) for _ in range(5)]
    assert sum(kill(course, "killed", *moment) for moment in moments) >= 2
    assert grader_here(*GRADE, "killed", cwd=course).returncode == 0
    assert outcome(course / "killed") == outcome(course / "unbroken")


def test_a_killed_regrade_still_lists_every_score_that_moved(course, tmp_path):
    course = shutil.copytree(course, tmp_path / "course")
    write(course, {"solutions/averages/test_averages.py": TESTS.replace("points=2", "points=3")})
    assert kill(course, "unbroken", writes=3)
    assert grader_here(*GRADE, "unbroken", cwd=course).stdout.count("(the topic changed)") == STUDENTS


def test_a_full_disk_is_named_and_the_batch_carries_on_when_there_is_room(course):
    """The disk is a few megabytes of memory, mounted where only this test's processes see it."""
    (course / "disk").mkdir()
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-c"]
    mount = "mount -t tmpfs -o size=16k small disk"
    if not shutil.which("unshare") or subprocess.run([*private, mount], cwd=course).returncode:
        pytest.skip("cannot mount a small disk here")
    needed = sum(path.stat().st_blocks * 512 for path in (course / "unbroken").rglob("*"))
    sizes = [2**14, *(int(share * needed) for share in (0.15, 0.5, 0.8, 5))]
    script = f"""
        import os, shutil, sys
        from grader.cli.main import main
        sys.stdout = open(os.devnull, "w")
        for size in {sizes}:
            os.system(f"mount -o remount,size={{size}} disk")
            print(main({[*GRADE, "disk/out"]}), file=sys.__stdout__, flush=True)
        shutil.copytree("disk/out", "full")
    """
    command = [*private, f'{mount} && "$0" -c "$1"', sys.executable, dedent(script)]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True, timeout=600)

    assert done.stdout.split() == ["1", "1", "1", "1", "0"], done.stderr
    for line in done.stderr.splitlines():
        assert line.startswith("grader: ") and ("disk is full" in line or "No space left" in line)
    assert outcome(course / "full") == outcome(course / "unbroken")
