"""Time every interface, small and large. Each is the real command, from its start to its end."""

import argparse
import csv
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import urljoin

import nbformat

from benchmarks.classes import HEADLINE, Class, class_of, code_cell, is_self_check, plot, student, topic_named
from benchmarks.measure import GRADER, conclude, environment, grade, grader, results, scores, scratch, table
from grader.course.topic import Course, Topic
from tests import lms_servers

Row = tuple[str, float, bool]  # what was timed, its seconds, and whether it gave what it should

_TEST = """import numpy as np, pytest
from grader import close

@pytest.mark.exercise("answer")
def test_answer(student, reference, rng):
    arguments = {arguments}
    assert student.answer(*arguments) == close(reference.answer(*arguments))
"""
_SKLEARN = """import pandas as pd
from sklearn.preprocessing import StandardScaler
def answer(x):
    return StandardScaler().fit_transform(pd.DataFrame({"x": x}))[:, 0]
"""
_SCORES = "def answer(x):\n    return (x - x.mean()) / x.std()"
_SUM = "def answer(f, n):\n    return sum(f(k / n) for k in range(n)) / n"
HEAVY = {  # the test's arguments, the solution, and the student's answer
    "a million-element argument and result": ("[rng.normal(size=10**6)]", _SCORES, _SCORES),
    "the same, answered wrongly": ("[rng.normal(size=10**6)]", _SCORES, _SCORES.replace("std", "var")),
    "10,000 calls of a function argument": ("lambda x: x * x, 10_000", _SUM, _SUM),
    "an answer that imports pandas and scikit-learn": ("[rng.normal(size=20)]", _SCORES, _SKLEARN),
}


def timed(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def small(made: Class, folder: Path, _students: int) -> Iterator[Row]:
    usage = min((grader("--help") for _ in range(5)), key=lambda run: run.seconds)
    yield "`--help`", usage.seconds, "grade" in usage.output
    one = made.write(folder / "one", 1) / f"{student(0)}.ipynb"
    grade(made.topic, one, folder / "bytecode")
    yield (
        "`grade`, one submission, cold",
        grade(made.topic, one, folder / "out").seconds,
        bool(scores(folder / "out")),
    )
    checked = grader("check", one, statuses=(0, 1))
    yield (
        "`check`, in the shell",
        checked.seconds,
        all(name in checked.output for name in made.edition.exercises),
    )
    cells = made.cells(0)
    one.write_bytes(made.notebook([*cells, code_cell("") | {"outputs": [plot(Random(0), 20_000_000)]}]))
    large = grade(made.topic, one, folder / "large")
    yield "`grade`, a 20 MB notebook", large.seconds, scores(folder / "large") == scores(folder / "out")


def kernel(made: Class, _folder: Path, _students: int) -> Iterator[Row]:
    from jupyter_client.manager import run_kernel

    code = [cell for cell in made.without_demos(made.cells(0)) if cell["cell_type"] == "code"]
    setup, *_, last = filter(is_self_check, code)
    with run_kernel(env=environment(), stderr=subprocess.DEVNULL) as client:

        def run(cell: dict[str, Any]) -> tuple[float, bool]:
            started = time.perf_counter()
            reply = client.execute_interactive(cell["source"], output_hook=lambda _: None, timeout=120)
            return time.perf_counter() - started, reply["content"]["status"] == "ok"

        yield "the self-check's setup cell, in a new kernel", *run(setup)
        for cell in (cell for cell in code if not is_self_check(cell)):
            run(cell)
        yield "`check()`, in that kernel", *run(last)


def authoring(made: Class, folder: Path, _students: int) -> Iterator[Row]:
    name = made.topic.name
    shutil.copytree(made.topic.folder, folder / "solutions" / name)
    released = grader("release", name, "--course", folder)
    yield "`release`", released.seconds, (folder / "assignments" / name / f"{name}.ipynb").exists()
    verified = grader("verify", name, "--course", folder)
    yield "`verify`", verified.seconds, name in verified.output


def heavy(_made: Class, folder: Path, _students: int) -> Iterator[Row]:
    for number, (what, (arguments, solution, answer)) in enumerate(HEAVY.items()):
        home, out = folder / "solutions" / f"topic{number}", folder / f"out{number}"
        home.mkdir(parents=True)
        (home / "solution.py").write_text(solution, encoding="utf-8")
        (home / "test_answer.py").write_text(_TEST.format(arguments=arguments), encoding="utf-8")
        (folder / "work.py").write_text(answer, encoding="utf-8")
        run = grade(Course(folder).topic(home.name), folder / "work.py", out)
        verdict = results(out)[0]["exercises"][0]["verdict"]
        yield f"`grade`, {what}", run.seconds, verdict == ("wrong" if "wrongly" in what else "passed")


def large(made: Class, folder: Path, students: int) -> Iterator[Row]:
    work, out, size = made.write(folder / "class", students), folder / "out", f"{students:,} students"
    yield f"`grade`, {size}", grade(made.topic, work, out).seconds, len(first := scores(out)) == students
    yield (
        f"`grade` again with nothing changed, {size}",
        grade(made.topic, work, out).seconds,
        scores(out) == first,
    )
    roster, upload = _roster(made.topic, folder / "roster.csv", students), folder / "upload.csv"
    exported = grader("export", "blackboard", out, "--roster", roster, "--out", upload, statuses=(0, 1))
    yield f"`export` with reports, {size}", exported.seconds, upload.exists()
    (folder / "graded").mkdir()
    shutil.copytree(out, folder / "graded" / made.topic.name)
    term = grader("term", folder / "graded", "--course", made.topic.course, statuses=(0, 1))
    yield f"`term`, {size}", term.seconds, (folder / "graded" / "term.csv").exists()
    with _browser_page() as page:
        opened = timed(page.goto, (out / "index.html").as_uri())
        yield f"the class page opens in Chromium, {size}", opened, student(students - 1) in page.content()
        command = [str(GRADER), "review", str(out), "--port", "0", "--no-browser", "--marker", "benchmark"]
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment()) as server:
            try:
                address = server.stdout.readline().split()[-1] if server.stdout else ""
                yield f"`review` starts, {size}", time.perf_counter() - started, "127.0.0.1" in address
                opened = timed(page.goto, address)
                yield f"the review page opens in Chromium, {size}", opened, student(0) in page.content()
                page.click("a[href^='/students/']")
                for whose in ("the first", "the next"):
                    turned = timed(page.goto, urljoin(address, page.get_attribute("[data-key^=j]", "href")))
                    yield f"`review`: {whose} student's page", turned, "Override" in page.content()
                    opened = timed(page.goto, f"{page.url}/notebook")
                    yield f"`review`: {whose} notebook", opened, "def" in page.inner_text("body")
                    page.go_back()
            finally:
                server.terminate()


def lms(made: Class, folder: Path, students: int) -> Iterator[Row]:
    """Against the tests' imitations on loopback. Their time is included, and no network's is."""
    for count in sorted({min(students, 30), min(students, 1000)}):
        notebooks = [made.notebook(made.cells(number)) for number in range(count)]
        for kind in (lms_servers.Canvas, lms_servers.Moodle):
            seats = [
                lms_servers.Seat(1000 + number, student(number), {"hw.ipynb": notebook}, lms_servers.DUE)
                for number, notebook in enumerate(notebooks)
            ]
            out, size = folder / f"{kind.__name__}{count}", f"{kind.__name__}, {count:,} students"
            with kind(seats).running() as server:
                server.settings["largest_page"] = 100
                os.environ[kind.variable] = lms_servers.TOKEN
                for what, new in [("`pull`", count), ("`pull` again with nothing changed", 0)]:
                    run = grader("pull", server.page, "--out", out)
                    yield f"{what}, {size}", run.seconds, f"{count} have handed in ({new} new)" in run.output
                grade(made.topic, out, out)
                for what, new in [("`push`", count), ("`push` again with nothing changed", 0)]:
                    run = grader("push", out, "--yes")
                    arrived = all(seat.grade is not None and len(seat.feedback) == 1 for seat in seats)
                    yield f"{what}, {size}", run.seconds, arrived and f": {new} to send" in run.output


def importing(_made: Class, folder: Path, _students: int) -> Iterator[Row]:
    for count in (5, 100):
        cells = [cell for number in range(count) for cell in _nbgrader_exercise(f"add{number}", number)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), source := folder / f"sums{count}.ipynb")
        run = grader("import", source, "--course", folder)
        yield f"`import`, {count} exercises from nbgrader", run.seconds, f"Tests: {count} " in run.output


def _nbgrader_exercise(name: str, number: int) -> Iterator[nbformat.NotebookNode]:
    answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return x + {number}\n    ### END SOLUTION"
    test = f"assert {name}(0) == {number}\n### BEGIN HIDDEN TESTS\nassert {name}(-{number}) == 0\n"
    for source, id, is_test in [(answer, name, False), (f"{test}### END HIDDEN TESTS", f"{name}_test", True)]:
        flags = {"grade": is_test, "locked": is_test, "solution": not is_test, "points": int(is_test)}
        yield nbformat.v4.new_code_cell(source, metadata={"nbgrader": {"grade_id": id, **flags}})


def _roster(topic: Topic, path: Path, students: int) -> Path:
    heading = ["Last Name", "First Name", "Username", f"{topic.name} [Total Pts: 100 Score] |1"]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [heading, *(["Student", number, student(number), ""] for number in range(students))]
        )
    return path


@contextmanager
def _browser_page() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell"),
            args=["--disable-gpu"],
        ).new_page()


PARTS = {part.__name__: part for part in (small, kernel, authoring, importing, heavy, large, lms)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=3000)
    parser.add_argument("--topic", default=HEADLINE)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    args = parser.parse_args()
    faults: list[str] = []

    def rows(made: Class) -> Iterator[list[str]]:
        for part in args.only:
            with scratch() as folder:
                for what, seconds, is_right in PARTS[part](made, folder, args.students):
                    faults.extend([] if is_right else [f"{what}: the result is not as expected"])
                    yield [what, f"{seconds:.2f}"]

    with class_of(topic_named(args.topic)) as made:
        table([f"interface, on {args.topic}", "seconds"], rows(made))
    conclude(faults, "Each gave the expected result.")


if __name__ == "__main__":
    main()
