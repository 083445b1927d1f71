"""A topic in the making: each old test is carried over until a trial shows that it cannot be."""

import ast
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from grader.authoring.importers.assignment import Assignment, Code, OldTest, identifier, unused
from grader.authoring.importers.credit import PARTIAL
from grader.authoring.importers.files import Files
from grader.authoring.importers.history import History
from grader.authoring.importers.obstacles import Obstacle
from grader.authoring.importers.solution import write_solution
from grader.authoring.importers.testfile import Carried, NewTest, carry, write_tests
from grader.authoring.release.lesson import Definition, is_import
from grader.course.topic import Course, files_in
from grader.errors import TopicError
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.results import Verdict

_SETTINGS = """\
follow_through = false  # as in {tool}, a wrong answer also costs the later ones that call it
seconds = 30  # for each exercise
"""
_SEEDS = (1, 2)


class Draft:
    def __init__(self, assignment: Assignment, attachments: Mapping[str, Any], name: str) -> None:
        self.name, self.attachments = name, attachments
        self.files = Files(assignment)
        blocks = [self.files.redirected(block) for block in assignment.blocks]
        blocks = [_as_setup(assignment, block) if isinstance(block, OldTest) else block for block in blocks]
        self.assignment = replace(assignment, blocks=blocks)
        self.history = History(self.assignment)
        taken: set[str] = set()
        self._names = {
            test: unused(identifier(test.name).removeprefix("test_") or "cell", taken)
            for test in self.assignment.tests
        }
        self.carried: dict[OldTest, Carried] = {}
        self.uncarried: dict[OldTest, str] = {}
        self._first_faults: dict[OldTest, str] = {}
        for test in self.assignment.tests:
            try:
                self.carried[test] = carry(self.assignment, self.history, test, self._names[test])
            except Obstacle as obstacle:
                self.uncarried[test] = str(obstacle)

    def settle(self) -> None:
        """Give up tests until a perfect submission, made for the old tool, passes all that are left."""
        while self.carried and (faults := self._trial()):
            samples = {test.old for test in faults if test.is_sample}
            for old, why in {test.old: why for test, why in faults.items() if not test.is_sample}.items():
                samples.discard(old)
                self._give_up(old, why)
            for old in samples:
                self.carried[old] = replace(self.carried[old], tests=self.carried[old].tests[1:])

    def write(self, folder: Path, on_trial: bool = False) -> None:
        exercises = self._exercises()
        solution = write_solution(self.assignment, self.history, self.uncarried, exercises, self.attachments)
        texts = {
            "solution.ipynb": f"{nbformat.writes(solution)}\n",
            f"test_{self.name.replace('-', '_')}.py": write_tests(self.assignment, exercises, on_trial),
            "topic.toml": _SETTINGS.format(tool=self.assignment.tool),
        }
        folder.mkdir(parents=True)
        self.files.copy(folder)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")

    def _give_up(self, old: OldTest, why: str) -> None:
        """A doctest gets a second chance, in case its output was saved under an older NumPy."""
        if old.cases[0].output is not None and old not in self._first_faults:
            self._first_faults[old] = why
            self.carried[old] = carry(self.assignment, self.history, old, self._names[old], numpy_1=True)
            return
        if any(case.output == "" for case in old.cases) and "should show nothing" in why:
            why = "has no saved output: run the notebook, save it and import it again"
        del self.carried[old]
        self.uncarried[old] = why

    def _exercises(self) -> dict[str, tuple[list[str], list[Carried]]]:
        """The tests by question, with the names that students write for it."""
        questions: dict[str, list[Carried]] = {}
        for test in filter(self.carried.__contains__, self.assignment.tests):
            questions.setdefault(test.question, []).append(self.carried[test])
        exercises, history = {}, self.history
        taken: set[str] = set()
        for question, tests in questions.items():
            asked = {name for carried in tests for name in carried.asked} & history.defined
            behind = history.reached(asked - history.answers)
            names = sorted((asked | behind) & history.answers or asked)
            is_named = len(names) == 1 and self.assignment.tool == "nbgrader"
            exercises[unused(names[0] if is_named else question, taken)] = (names, tests)
        return exercises

    def _trial(self) -> dict[NewTest, str]:
        """The tests that fail with the reference, or with a perfect submission in a process of its own."""
        tests = {test.name: test for carried in self.carried.values() for test in carried.tests}
        cells = [new_code_cell(source) for source in self.assignment.handed_in]
        work = Work("perfect", "perfect.ipynb", nbformat.writes(new_notebook(cells=cells)).encode())
        with tempfile.TemporaryDirectory() as scratch:
            self.write(folder := Path(scratch, "solutions", self.name).resolve(), on_trial=True)
            before = set(files_in(folder))
            try:
                with Judge(Course(scratch).topic(self.name), _SEEDS[0], trusted=True) as judge:
                    faults = _faults(judge, work)
            except TopicError as error:
                cause = str(error).replace(f"{folder}/", "")
                raise TopicError(
                    f"{self.assignment.path}: the topic made from it does not load: {cause}"
                ) from None
            for path in set(files_in(folder)) - before:  # the judge would read the reference's, for everyone
                why = f"reads {path.name}, a file that the student's code writes"
                faults |= {name: why for name, test in tests.items() if path.name in test.body}
        return {tests[name]: why for name, why in faults.items()}


def _faults(judge: Judge, work: Work) -> dict[str, str]:
    faults: dict[str, str] = {}
    for seed in _SEEDS:
        judge.reseed(seed)
        for case, why in judge.faults.items():
            cause = re.sub(r".*?\.py:\d+: ", "", why, count=1)[:200]
            is_partial = cause == "ArithmeticError: partial credit"
            faults[case.partition("::")[2]] = PARTIAL if is_partial else f"fails with the solution ({cause})"
        for exercise in judge.grade(work).exercises:
            for check in exercise.checks:
                if check.verdict is not Verdict.PASSED:
                    faults.setdefault(check.name, "passes only inside the student's own kernel")
    return faults


def _as_setup(assignment: Assignment, test: OldTest) -> OldTest | Code:
    """A test cell that is worth nothing and checks nothing is a read-only cell."""
    if test.is_cell and not (test.points or test.hidden or test.obstacle):
        with suppress(TopicError):
            nodes = assignment.statements(test.cases[0].cell)
            if all(is_import(node) or isinstance(node, Definition | ast.Assign) for node in nodes):
                return Code(test.cases[0].cell, locked=True)
    return test
