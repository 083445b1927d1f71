"""Measure the search for faulty lines, and check each repair apart from the search.

    python -m benchmarks.lines refactory|caledonia|berkeley PATH [--held-out] [--sample 100] [--show 200]
    python -m benchmarks.lines answers benchmarks/blind/fresh

benchmarks/questions.py describes the three sets of real attempts. Their solutions run outside the sandbox.
`answers` takes files like those in benchmarks/blind/answers, for our own topics. CPU time is counted over all
processes, from the moment when the grades are written.
"""

import argparse
import difflib
import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil

from benchmarks.blind.__main__ import read_answers
from benchmarks.questions import SETS
from grader import grade
from grader.batch import repairing
from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.repair.summary import REWRITTEN
from grader.results import ExerciseResult, Verdict

SEED, OTHER_SEED = 1, 2
FAILED = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIMED_OUT)
LEGEND = """
students: those with a failed exercise. failed: exercises that are wrong, crash or time out.
lines: those with proven lines. rewritten: others, whose whole body is marked, which tells the student little.
known: those with a known mistake's hint. either: lines or known. hint: any hint.
unsound: repairs that fail when put at the end of the submission and graded on another seed.
"""


@dataclass(frozen=True)
class Failed:
    student: str
    result: ExerciseResult
    is_unsound: bool

    @property
    def has_lines(self) -> bool:
        return bool(self.result.lines) and self.result.repair_summary != REWRITTEN

    @property
    def is_known(self) -> bool:
        return bool(self.result.cause) and not self.result.cause.startswith("general:")


Measured = tuple[list[Failed], float]
"""A class's failed exercises, and the CPU seconds of the search."""


def cpu_seconds() -> float:
    """Of this process and all below it, living or ended."""
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def measure(course: Path, topic: str, scripts: Mapping[str, str]) -> Measured:
    with tempfile.TemporaryDirectory() as temporary:
        folder, out = Path(temporary, "class"), Path(temporary, "out")
        for student, script in scripts.items():
            (folder / student).mkdir(parents=True)
            (folder / student / f"{topic}.py").write_text(script, encoding="utf-8")
        spent: list[float] = []

        def note_time(done: int, total: int) -> None:
            if done in (0, total):
                spent.append(cpu_seconds())

        summary = grade(topic, folder, out, course=course, seed=SEED, jobs=1, search_progress=note_time)
        results = [(s.student, e) for s in summary.standings() for e in s.result.exercises]
    right = [each.verdict is Verdict.PASSED for student, each in results if student.startswith("correct")]
    if sum(right) < len(right) / 2:  # the data's solution does not run, or is another question's
        return [], 0
    with Judge(Course(course).topic(topic), OTHER_SEED) as judge:
        failed = [
            Failed(student, result, bool(result.repair) and not _passes(judge, scripts[student], result))
            for student, result in results
            if result.verdict in FAILED and not student.startswith("correct")
        ]
    return failed, spent[-1] - spent[0] if spent else 0


def _passes(judge: Judge, script: str, result: ExerciseResult) -> bool:
    again = judge.grade(Work("student", "a.py", f"{script}\n# %%\n{result.repair}\n".encode()))
    return any(each.name == result.name and each.verdict is Verdict.PASSED for each in again.exercises)


def real(args: argparse.Namespace) -> Iterator[tuple[str, Measured]]:
    for question in SETS[args.kind](args.path, args.held_out):
        scripts = {}
        for label, codes, most in (
            ("wrong", question.wrong, args.sample),
            ("correct", question.right, repairing.RIGHT_ANSWERS),
        ):
            sample = random.Random(args.seed).sample(codes, min(most, len(codes)))
            scripts |= {f"{label}_{number}": code for number, code in enumerate(sample)}
        if question.wrong:
            with tempfile.TemporaryDirectory() as course:
                question.build(Path(course))
                yield question.name, measure(Path(course), question.name, scripts)


def written(args: argparse.Namespace) -> Iterator[tuple[str, Measured]]:
    """Each answer is a submission in which every other exercise is right. The class has no right answers."""
    for file in sorted(args.path.glob("*.toml")):
        solution = Course(".").topic(file.stem).solution.read_text(encoding="utf-8")
        wrong = [answer for answer in read_answers(file) if answer.kind == "wrong"]
        scripts = {f"wrong_{n}": f"{solution}\n# %%\n{answer.code}\n" for n, answer in enumerate(wrong)}
        with mock.patch.object(repairing, "RIGHT_ANSWERS", 0):
            yield file.stem, measure(Path(), file.stem, scripts)


def counts(failed: Sequence[Failed]) -> dict[str, int]:
    return {
        "failed": len(failed),
        "lines": sum(each.has_lines for each in failed),
        "rewritten": sum(each.result.repair_summary == REWRITTEN for each in failed),
        "known": sum(each.is_known for each in failed),
        "either": sum(each.is_known or each.has_lines for each in failed),
        "hint": sum(bool(each.result.hint) for each in failed),
        "unsound": sum(each.is_unsound for each in failed),
    }


def show(failed: Failed) -> None:
    result = failed.result
    old = (result.listing or result.code).split("\n")
    changes = difflib.ndiff(old, result.repair.split("\n") if result.repair else old)
    print(f"## {failed.student}: {result.message}")
    print(*(line for line in changes if line[0] != "?" and line[1:].strip()), sep="\n")
    condition = result.evidence.condition if result.evidence else ""
    print(*filter(None, [result.hint, condition, *(line.advice for line in result.lines)]), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=(*SETS, "answers"))
    parser.add_argument("path", type=Path)
    parser.add_argument("--held-out", action="store_true", help="the questions that are kept for measuring")
    parser.add_argument("--sample", type=int, default=100, help="wrong attempts at each question")
    parser.add_argument("--seed", type=int, default=0, help="for the samples")
    parser.add_argument(
        "--show", type=int, default=0, metavar="N", help="print N answers with a hint or lines"
    )
    args = parser.parse_args()
    classes = dict(written(args) if args.kind == "answers" else real(args))
    everyone = [each for failed, _seconds in classes.values() for each in failed]
    hinted = [each for each in everyone if each.result.hint or each.result.lines]
    for each in random.Random(args.seed).sample(hinted, min(args.show, len(hinted))):
        show(each)
    rows = [
        (name, len({each.student for each in failed}), failed, s) for name, (failed, s) in classes.items()
    ]
    rows.append(("all", sum(row[1] for row in rows), everyone, sum(row[3] for row in rows)))
    print(f"\n{'':22}", "students", *counts([]), "CPU s for each failed", sep="  ")
    for name, students, failed, seconds in rows:
        cells = (f"{count:{len(column)}}" for column, count in counts(failed).items())
        print(f"{name:22}", f"{students:8}", *cells, f"{seconds / max(len(failed), 1):.3f}", sep="  ")
    print(LEGEND)


if __name__ == "__main__":
    main()
