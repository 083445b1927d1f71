"""The manual's commands and examples work, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import lms
import pytest
import tiny
from support import ROOT, grader, write

from grader.cli.main import parse
from grader.cli.options import COMMANDS
from grader.course.topic import Course
from grader.gradebook.book import Gradebook
from grader.gradebook.marking import mark

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
GUIDES = ["docs/authoring.md", "docs/real-courses.md"]  # these start from an empty folder
WEEKS = ["README.md", "docs/grading.md", "docs/review.md"]  # these need a class
SCRIPTED = ["docs/api.md"]  # tests/batch/test_run.py runs these examples
BLOCK = re.compile(r"(?s)(?:^|\n)(?:`([^`\n]+/[^`\n]+)`:\n\n)?```(\w+)\n(.*?)```")
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "BROWSER": "true",  # `review` then opens no window
}


@dataclass
class Block:
    file: str  # a line "`folder/name`:" above a block makes it that file
    language: str
    text: str

    @property
    def commands(self):
        lines = (
            self.text.replace("\\\n", " ").splitlines() if self.language in ("sh", "console", "text") else []
        )
        starts = re.compile(r"(?:\$ )?((?:grader|pytest|cd|cp) .*)")
        return [shlex.split(found[1], comments=True) for found in map(starts.match, lines) if found]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    return [Block(*found) for found in BLOCK.findall(read(page))]


def prose(page):
    return BLOCK.sub("", read(page))


def commands(page):
    return [command for block in blocks(page) for command in block.commands if command[0] == "grader"]


def fetch(address):
    with build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(address, timeout=60) as page:
        return page.read()


def run(command, folder, status=0):
    """What a command prints. A server must serve its page, and then stop when it is told to."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, **options) as process:
        said = process.stdout.readline()
        if said.startswith("Review page:"):
            try:
                assert b"<html" in fetch(said.split()[-1])
            finally:
                process.terminate()
        said += process.stdout.read()
    assert process.returncode == status, f"{shlex.join(command)}\n{said}"
    return said


@pytest.mark.parametrize("page", GUIDES)
def test_a_guide_runs_as_written_from_an_empty_folder(page, tmp_path):
    folder = tmp_path
    for block in blocks(page):
        write(folder, {block.file: block.text} if block.file else {})
        for command in block.commands:
            if command[0] == "cd":
                folder /= command[1]
            else:
                run(command, folder)
    assert list(folder.glob("solutions/*/test_*.py"))


def mark_and_download_the_roster(graded, roster):
    """What the tutorial's reader does in a browser."""
    with Gradebook(graded) as book:
        students = book.students()
        for student in students:
            version = book.standing(student).items[-1].marking.version
            mark(book, student, "derivation", 2, by="reader", version=version)
    people = [lms.Learner(each, "Sample", each, n, f"s{n}") for n, each in enumerate(students, 40100)]
    lms.save(roster, lms.roster_rows("canvas", people))


def test_the_tutorial_runs_as_written_and_prints_what_it_shows(tmp_path):
    topic = "mle_least_squares"
    shutil.copytree(ROOT / "solutions" / topic, tmp_path / "solutions" / topic)
    for block in blocks("docs/tutorial.md"):
        for command in block.commands:
            said = run(command, tmp_path, status=int("demo/sample-class" in command))  # one file is corrupt
            if command[1] == "review":
                mark_and_download_the_roster(tmp_path / command[2], tmp_path / "canvas.csv")
        if block.language == "text":
            assert all(line.partition("…")[0] in said for line in block.text.splitlines()), said
    named = re.findall(r"`((?:graded/|handouts/|upload)[^`]*)`", prose("docs/tutorial.md"))
    assert named and all((tmp_path / name).exists() for name in named)


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\| \[.*?\]\((docs/.*?)\)", read("README.md"))) == set(PAGES) - {"README.md"}


def test_the_readme_gives_each_topics_points():
    rows = re.findall(r"(?m)^\| \d+ \| `(\w+)` .* (\d+) \| (\d+) \|$", read("README.md"))
    assert sorted(name for name, *_ in rows) == Course(ROOT).names()
    for name, code, written in rows:
        tests = read(f"solutions/{name}/test_{name}.py")
        assert sum(map(float, re.findall(r"points=([\d.]+)", tests))) == int(code), name
        assert sum(question.points for question in Course(ROOT).topic(name).questions) == int(written), name


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A course, a Canvas download and a graded week, under the names that the pages use."""
    folder = tiny.course(tmp_path_factory.mktemp("term"))
    (folder / "solutions" / "tiny").rename(folder / "solutions" / "lwr")
    download = {}
    for who in lms.CLASS:
        download |= lms.handed_in("canvas", who, {"lwr.ipynb": tiny.answer()})
    write(folder, {"submissions.zip": lms.zipped(download), "late/alice.ipynb": tiny.answer()})
    for name in ("roster.csv", "canvas.csv"):
        lms.save(folder / name, lms.roster_rows("canvas"))
    assert grader("grade", "lwr", "submissions.zip", "--out", "out/lwr", cwd=folder).returncode == 0
    shutil.copytree(folder / "out", folder / "from-grace")
    return folder


@pytest.mark.parametrize("page", WEEKS)
def test_a_pages_commands_run_in_order_on_a_class(page, term, tmp_path):
    folder = shutil.copytree(term, tmp_path / "term")
    assert commands(page)
    for command in commands(page):
        if command[1] != "demo":  # the tutorial runs it
            run(command, folder)


@pytest.mark.parametrize("page", sorted({*PAGES} - {*GUIDES, *SCRIPTED}))
def test_python_examples_run(page, tmp_path):
    for block in blocks(page):
        if block.language == "python":
            run([sys.executable, "-c", block.text], tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_every_command_is_one_that_the_parser_takes(page):
    for command in commands(page):
        if not any(word.startswith("[") for word in command):  # a synopsis; its options are checked below
            assert parse(command[1:])


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_that_is_mentioned_exists(page, capsys):
    mentions = [*map(shlex.join, commands(page)), *re.findall(r"`(grader [a-z][^`]*)`", prose(page))]
    for mention in mentions:
        name = mention.split()[1]
        assert name in COMMANDS, mention
        with pytest.raises(SystemExit):
            parse([name, "--help"])
        known = re.findall(r"--[\w-]+", capsys.readouterr().out)
        assert set(re.findall(r"--[\w-]+", mention)) <= set(known), mention


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"\s]+)', text):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], link
