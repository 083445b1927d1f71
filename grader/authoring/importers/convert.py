"""Import one notebook into a course."""

import json
import math
import re
import sys
import textwrap
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from grader.authoring.archive import read_files, write_files
from grader.authoring.importers.assignment import Manual, OldAssignment, OldTest
from grader.authoring.importers.files import Files
from grader.authoring.importers.needs import NeedsFinder, is_plain
from grader.authoring.importers.reading import read_assignment
from grader.authoring.importers.solution import solution_cells
from grader.authoring.importers.testfile import new_tests, write_tests
from grader.authoring.kernel import failures
from grader.authoring.notebooks import MAY_RAISE, as_notebook
from grader.authoring.scaffold import check_free
from grader.course.blanks import Blanks
from grader.course.lesson import Lesson
from grader.course.topic import Course, Topic
from grader.errors import TopicError
from grader.feedback.display import plain
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.loading.document import Cell
from grader.reports.templating import points
from grader.results import Verdict

_SETTINGS = """\
follow_through = false  # as in {tool}, a wrong answer also costs the later ones that call it
seconds = {seconds}  # for each exercise
"""
_GUARD = Cell(
    "code", "from grader.selfcheck.pending import install\ninstall(get_ipython(), [])\ndel install", 0
)
_MIN_SECONDS, _TRIAL_SECONDS = 30, 600


@dataclass(frozen=True)
class Imported:
    topic: Topic
    old: OldAssignment
    inside: list[OldTest]
    failing: dict[OldTest, str]  # those that the solution itself fails here, and how

    def __str__(self) -> str:
        def counted(items: Collection[OldTest | Manual]) -> str:
            return f"{len(items)} (points: {points(sum(item.points for item in items))})"

        old, name = self.old, self.topic.name
        lines = [f"Imported {old.path} from {old.tool} into {self.topic.folder}."]
        lines += [f"Tests: {counted(old.tests)}", f"Manual questions: {counted(old.marked_by_hand)}"]
        if self.inside:
            warning = f"As in {old.tool}, these run beside the student's code, which could forge them:"
            names = textwrap.wrap(", ".join(test.name for test in self.inside), 98, break_on_hyphens=False)
            lines += [f"Inside tests: {counted(self.inside)}. {warning}", *(f"  {line}" for line in names)]
        if self.failing:
            lines.append("The solution itself fails these tests here. Mend each, or install what it needs:")
            lines += (f"  {test.name}: {' '.join(why.split())[:200]}" for test, why in self.failing.items())
        lines += [
            *old.notes,
            f"Next: 'grader grade {name} SUBMISSIONS --out DIR', or 'grader verify {name}'.",
        ]
        return "\n".join(plain(line, 500) for line in lines)


class _Trial(NamedTuple):
    """How the solution did, with these tests inside."""

    inside: set[OldTest]
    failing: dict[OldTest, str]
    seconds: float = 0


def import_notebook(path: Path, root: Path, name: str | None = None) -> Imported:
    """Add a topic to the course at `root`, which is started if need be. On an error, nothing is left."""
    name = name if name is not None else re.sub(r"[^\w-]+", "_", path.stem).strip("_-")[:80]
    check_free(root, name)
    assignment = read_assignment(path)
    if not (assignment.marked_by_hand or assignment.tests):
        raise TopicError(f"{path}: it has no tests and no manual questions, so there is nothing to grade.")
    files = Files(assignment)
    assignment.blocks = list(map(files.redirected, assignment.blocks))
    while True:
        draft = _Draft(name, assignment, files)
        best = draft.best_trial()
        if not assignment.set_apart(best.failing):
            break
    draft.tag_cells_that_raise()
    seconds = _MIN_SECONDS * max(1, math.ceil(3 * best.seconds / _MIN_SECONDS))
    write_files(root / "solutions" / name, draft.written(best.inside, seconds))
    topic = Course(root).topic(name)
    assignment.notes += files.notes
    assignment.notes += (
        f"{module} has solution markers. Students will get it without the solutions, and must hand it in."
        for module, blanks in topic.module_blanks.items()
        if blanks
    )
    inside = [test for test in assignment.tests if test in best.inside]
    return Imported(topic, assignment, inside, best.failing)


class _Draft:
    """The topic before it is written. Its solution is graded, to see which tests work outside."""

    def __init__(self, name: str, assignment: OldAssignment, files: Files) -> None:
        self.name, self.assignment, self.files = name, assignment, files
        self.needs = NeedsFinder(assignment, files.module_names).needs
        self.cells = solution_cells(assignment, files.module_names)

    def written(self, inside: Collection[OldTest], seconds: int) -> dict[str, bytes]:
        tool, seed, variable = self.assignment.tool, self.assignment.seed, self.assignment.seed_variable
        value = f"{{{json.dumps(variable)} = {seed}}}" if variable else seed
        seeding = "" if seed is None else f"seed_each_cell = {value}\n"
        return self.files.copies | {
            "solution.ipynb": as_notebook(self.cells),
            "topic.toml": (_SETTINGS.format(tool=tool, seconds=seconds) + seeding).encode(),
            f"test_{self.name.replace('-', '_')}.py": write_tests(tool, self.needs, inside).encode(),
        }

    @contextmanager
    def _topic(self, inside: Collection[OldTest]) -> Iterator[Topic]:
        """In a temporary course, as its code may write files."""
        with TemporaryDirectory() as course:
            folder = Path(course, "solutions", self.name).resolve()
            write_files(folder, self.written(inside, _TRIAL_SECONDS))
            try:
                yield Course(course).topic(self.name)
            except TopicError as error:
                cause = f"the topic made from it does not load: {str(error).replace(f'{folder}/', '')}"
                raise TopicError(f"{self.assignment.path}: {cause}") from None

    def tag_cells_that_raise(self) -> None:
        """So that "Run all" goes past them. A lesson may raise on purpose, and a stub until it is answered.

        For example, the answer is to call `box.add(3)`, and the next cell prints `box.items[0]`.
        """
        print("Running the lesson, and the students' notebook...", file=sys.stderr)
        with self._topic(self.needs) as topic:
            blanks, files = Blanks(Lesson(topic), topic.marked_names), read_files(topic.folder)
            lesson = blanks.lesson.code_cells
            stub = [_GUARD, *(replace(cell, source=blanks.source(cell)) for cell in lesson)]
            in_lesson, in_stub = list(failures(lesson, files)), list(failures(stub, files | topic.modules))
        self.assignment.notes += (
            f"Cell {c.number} of solution.ipynb raises {why[:200]}" for c, why in in_lesson
        )
        for cell, cause in in_lesson + in_stub:
            if cell is not _GUARD and not cause.startswith("ModuleNotFoundError"):
                self.cells[cell.number - 1].metadata.tags = [MAY_RAISE]

    def best_trial(self) -> _Trial:
        """Tests that fail outside move inside. If some still fail, they may need the others' effects."""
        secrets = [Path(name).stem for name in self.files.secret]  # no code in the sandbox can read these
        movable = {t for t in self.needs if not any(name in c.source for c in t.cases for name in secrets)}
        movable |= {test for test in self.needs if not is_plain(test)}
        first = self._try({test for test in movable if self.needs[test].inside})
        trials = [first]
        for inside in (first.inside | (first.failing.keys() & movable), movable):
            if trials[-1].failing and inside != trials[-1].inside:
                trials.append(self._try(inside))
        # On a tie, take the first trial that leaves no failing test outside.
        return min(trials, key=lambda trial: (len(trial.failing), bool(trial.failing.keys() - trial.inside)))

    def _try(self, inside: set[OldTest]) -> _Trial:
        if not self.needs:
            return _Trial(inside, {})
        print(
            f"Grading the solution, with {len(inside)} of {len(self.needs)} tests inside...", file=sys.stderr
        )
        with self._topic(inside) as topic, Judge(topic, 1, trusted=True) as judge:
            faults = {case.partition("::")[2]: why for case, why in judge.faults.items()}
            work = Work("solution", topic.solution.name, topic.solution.read_bytes(), judge.reference.modules)
            started, result = time.monotonic(), judge.grade(work)
            seconds = time.monotonic() - started
        for check in (check for exercise in result.exercises for check in exercise.checks):
            if check.verdict is not Verdict.PASSED:
                faults.setdefault(check.name, check.message or check.verdict)
        failed = (test for test in new_tests(self.needs) if test.name in faults)
        failing = {test.old: re.sub(r".*?\.py:\d+: ", "", faults[test.name], count=1) for test in failed}
        return _Trial(inside, failing, seconds)
