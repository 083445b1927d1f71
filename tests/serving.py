"""The real `grader serve` in a process of its own, on loopback, and people who use it."""

import csv
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import requests
from classroom import TESTS, make_course
from support import write

from grader.authoring.release.publish import release
from grader.course.topic import Course
from grader.gradebook.book import Gradebook
from grader.site.invite import invite

NAMES = ["Ann Archer", "Bob Baker", "Cy Cole", "Di Dunn", "Ed Eddy", "Flo Finn", "Gus Gray", "Hal Hunt"]
NAMES += ["Ivy Ince", "Jo Judd", "Kit Kerr", "Lu Lamb", "Max Moss"]
ROSTER = "Username,Name,Email\n" + "".join(
    f"{name.split()[0].lower()},{name},{name.split()[0].lower()}@example.edu\n" for name in NAMES
)
HIDDEN = '''

@pytest.mark.hidden
@pytest.mark.exercise("spread", points=1)
def test_spread_of_one(student):
    """HIDDEN-TITLE"""
    assert student.spread([424242]) == close(0)
'''


def course_with_links(folder, settings=""):
    """`averages` of classroom.py with a hidden test worth 1, the students in NAMES, and the marker Mo."""
    make_course(folder, f"seconds = 0.5\n{settings}")
    write(folder, {"solutions/averages/test_averages.py": TESTS + HIDDEN})
    write(folder, {"roster.csv": ROSTER, "staff.csv": "Username,Name\nmo,Mo Marker\n"})
    release(Course(folder).topic("averages"))
    for roster in ("roster.csv", "staff.csv"):
        invite(folder / "graded", folder / roster, folder / "links.csv", staff=roster == "staff.csv")
    return folder


def tokens(folder):
    with (folder / "links.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row["token"] for row in csv.DictReader(file)}


class Server:
    def __init__(self, folder, *options, graded="graded", wrapper=(), **popen):
        self.folder, self.graded, self.tokens = folder, folder / graded, tokens(folder)
        command = [sys.executable, "-m", "grader", "serve", graded, "--port", "0", "--jobs", "1", *options]
        with (folder / "errors.txt").open("a") as errors:
            self.process = subprocess.Popen(
                [*wrapper, *command],
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
                **popen,
            )
        found = re.search(r"http://\S+", self.process.stdout.readline())
        assert found, self.errors
        self.url = found[0]

    @property
    def errors(self):
        return (self.folder / "errors.txt").read_text()

    def link(self, who):
        return f"{self.url}/signin/{self.tokens[who]}"

    def session(self, who=None):
        """Signed in as a browser is, and with the token as well."""
        session = requests.Session()
        session.trust_env = False
        session.headers["Origin"] = self.url
        if who:
            session.headers["Authorization"] = f"Bearer {self.tokens[who]}"
            assert session.get(self.link(who)).ok
        return session

    def post(self, who, content, name="hw.ipynb", topic="averages", **headers):
        headers["Authorization"] = f"Bearer {self.tokens[who]}"
        url = f"{self.url}/api/topics/{topic}/submissions"
        return self.session().post(url, files={"file": (name, content)}, headers=headers)

    def feedback(self, who, number):
        url = f"{self.url}/api/topics/averages/submissions/{number}"
        headers = {"Authorization": f"Bearer {self.tokens[who]}"}
        return eventually(
            lambda: (got := self.session().get(url, headers=headers)).status_code == 200 and got.json()
        )

    def hand_in(self, who, content, **options):
        response = self.post(who, content, **options)
        assert response.ok, response.text
        return self.feedback(who, response.json()["receipt"]["number"])

    def graded_standing(self, who):
        def standing():
            with Gradebook(self.graded / "averages", readonly=True) as book:
                return not (found := book.standing(who)).pending and found.score is not None and found

        return eventually(standing)

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=120)
        assert "Traceback" not in self.errors, self.errors


@contextmanager
def serving(folder, *options, **popen):
    server = Server(folder, *options, **popen)
    try:
        yield server
    finally:
        server.stop()


def eventually(value):
    """What `value()` gives, once that is true."""
    for _ in range(6000):
        if found := value():
            return found
        time.sleep(0.05)
    raise AssertionError("It never happened.")


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
