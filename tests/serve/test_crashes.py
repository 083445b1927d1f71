"""Whatever happens to the server, every attempt that got a receipt is there, and is graded."""

import itertools
import os
import random
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest
import requests
from classroom import answers
from serving import Server, eventually, is_alive, serving
from support import write

from grader.batch import judging
from grader.batch.run import grade
from grader.gradebook.book import Gradebook
from grader.gradebook.handins import hand_in
from grader.intake.submission import Work
from grader.site.people import Member

STUDENTS = ["ann", "bob", "cy", "di"]


def work_of(number, padding=0):
    """Odd ones are right, and even ones lose the 2 points for `mean`."""
    noise = random.Random(number).randbytes(padding).hex()
    return answers(mean="sum(xs) / len(xs)" if number % 2 else "0", padding=f"{number} {noise}")


def check_all_there(site, receipts):
    """`receipts` has the number and the bytes of the work that was sent, by student and attempt."""
    for (who, attempt), (number, content) in receipts.items():
        answer = site.feedback(who, attempt)
        assert site.session(who).get(answer["report"] + "/files/0").content == content
        assert answer["score"] == 4 + 2 * (number % 2)


@pytest.mark.parametrize("seed", range(int(os.environ.get("KILL_SEEDS", 1))))
def test_after_kill_9_at_any_moment(make_course, tmp_path, seed):
    folder, rng, numbers, receipts = make_course(), random.Random(seed), itertools.count(), {}

    def keep_sending(site, who, acknowledged):
        with suppress(requests.RequestException):
            for number in itertools.islice(numbers, 15):
                response = site.post(who, content := work_of(number, 50_000))
                assert response.ok, response.text
                receipts[who, response.json()["receipt"]["number"]] = number, content
                acknowledged.set()

    for with_workers in (False, True, False):
        site, acknowledged = Server(folder, env=os.environ | {"TMPDIR": str(tmp_path)}), threading.Event()
        with ThreadPoolExecutor(len(STUDENTS)) as pool:
            try:
                sent = [pool.submit(keep_sending, site, who, acknowledged) for who in STUDENTS]
                assert acknowledged.wait(300)
                time.sleep(rng.uniform(0, 0.4))
                family = psutil.Process(site.process.pid).children(recursive=True)
            finally:
                site.process.kill()
            for process in family if with_workers else ():
                with suppress(psutil.Error):
                    process.kill()
            for each in sent:
                each.result()
        site.process.communicate()
        eventually(lambda: not any(map(is_alive, family)))  # noqa: B023

    with serving(folder) as site:
        check_all_there(site, receipts)
        for who in {who for who, _attempt in receipts}:
            standing = site.graded_standing(who)
            page = site.session(who).get(f"{site.url}/topics/averages/").text
            assert site.feedback(who, page.count("/attempts/"))["score"] + 1 == standing.score


def test_after_a_full_disk(make_course):
    """The disk is 4 MB of memory, mounted where only the server sees it. Temporary files are on it too."""
    folder = make_course()
    (folder / "disk").mkdir()
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-c"]
    mount = "mount -t tmpfs -o size=4m small disk"
    if not shutil.which("unshare") or subprocess.run([*private, mount], cwd=folder).returncode:
        pytest.skip("cannot mount a small disk here")
    wrapper = [*private, f'{mount} && cp -r graded disk && TMPDIR=$PWD/disk exec "$@"', "sh"]
    with serving(folder, graded="disk/graded", wrapper=wrapper) as site:
        mo, receipts, refusals = site.session("mo"), {}, []
        site.hand_in("hal", answers())
        disk = Path(f"/proc/{site.process.pid}/cwd/disk")
        (disk / "ballast").write_bytes(bytes(min(shutil.disk_usage(disk).free - 600_000, 4_000_000)))
        for number, who in enumerate(STUDENTS * 3):
            response = site.post(who, content := work_of(number // 4 + number % 4, 40_000 + number))
            if response.ok:
                receipts[who, response.json()["receipt"]["number"]] = number // 4 + number % 4, content
            else:
                refusals.append((response.status_code, response.json()["error"][:24]))
        assert receipts and set(refusals) == {(503, "The server has a problem")}
        assert "disk is full" in site.errors

        (disk / "ballast").unlink()
        check_all_there(site, receipts)
        assert site.hand_in("gus", answers())["score"] == 6
        mo.post(f"{site.url}/staff/averages/publish", {"publish": ""})
        for who, number in {who: number for (who, _attempt), (number, _content) in receipts.items()}.items():
            session, total = site.session(who), f"<b>{5 + 2 * (number % 2)}</b> / 11"
            eventually(lambda: total in session.get(f"{site.url}/topics/").text)  # noqa: B023


def test_a_hand_in_during_grader_grade_does_not_get_the_older_files_result(make_course, monkeypatch):
    folder = make_course()
    write(folder, {"in/ann.ipynb": answers(mean="0")})
    out, record = folder / "graded/averages", judging.record

    def hand_in_then_record(book, *results):
        hand_in(book, Member("ann", ""), Work("ann", "hw.ipynb", answers()), datetime.now(UTC), "en", None)
        return record(book, *results)

    monkeypatch.setattr(judging, "record", hand_in_then_record)
    grade("averages", folder / "in", out, course=folder, jobs=1, find_lines=False)
    with Gradebook(out) as book:
        assert book.standing("ann").pending
