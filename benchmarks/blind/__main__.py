"""Grade the blind answers in the sandbox: `python -m benchmarks.blind [--seeds N]`, from the project's root.

Each answer counts once a seed. The hints are model-labelled, in labels.toml.
"""

import argparse
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge
from grader.results import ExerciseResult, Verdict

HERE = Path(__file__).parent
COLUMNS = (
    *("right", "failed", "wrong", "passed", "catalogue", "general"),
    *("true", "false", "unlabelled", "no hint", "no catalogue"),
)
LEGEND = """
failed, passed: right answers that failed, and wrong answers that passed.
catalogue, general: wrong answers with a hint, by its source. true, false: those hints, model-labelled.
no catalogue: wrong answers with a hint when the catalogues are switched off (counted, not labelled).
"""
ORDINARY = {"catalogue", "general", "true", "no catalogue", "right", "wrong"}


@dataclass(frozen=True)
class Answer:
    exercise: str
    kind: str  # "right" or "wrong"
    note: str
    code: str

    @property
    def key(self) -> str:
        return f"{self.exercise}: {self.note}"


def read_answers(file: Path) -> Iterator[Answer]:
    for exercise, kinds in tomllib.loads(file.read_text(encoding="utf-8")).items():
        for kind, answers in kinds.items():
            yield from (Answer(exercise, kind, note, code) for note, code in answers.items())


def grade(judge: Judge, answers: list[Answer], seeds: int) -> Iterator[tuple[Answer, ExerciseResult]]:
    """Each answer is a submission of its own, in which every other exercise is right."""
    solution = judge.topic.solution.read_text(encoding="utf-8")
    for seed in range(seeds):
        judge.reseed(seed)
        for answer in answers:
            result = judge.grade(Work("student", "a.py", f"{solution}\n# %%\n{answer.code}\n".encode()))
            [graded] = [each for each in result.exercises if each.name == answer.exercise]
            yield answer, graded


def columns(answer: Answer, result: ExerciseResult, labels: dict[str, bool]) -> list[str]:
    """The columns that this result counts in, the most telling last."""
    if answer.kind == "right":
        return ["right"] if result.verdict is Verdict.PASSED else ["right", "failed"]
    if result.verdict is Verdict.PASSED:
        return ["wrong", "passed"]
    if not result.hint:
        return ["wrong", "no hint"]
    source = "general" if result.cause.startswith("general:") else "catalogue"
    return ["wrong", source, {True: "true", False: "false", None: "unlabelled"}[labels.get(result.cause)]]


def measure(file: Path, seeds: int, labels: dict[str, dict[str, bool]]) -> Counter[str]:
    """One topic's counts. Whatever is not as it should be is printed on the way."""
    answers, counts, told = list(read_answers(file)), Counter[str](), set()
    with Judge(Course(".").topic(file.stem), 0) as judge:
        for answer, result in grade(judge, answers, seeds):
            found = columns(answer, result, labels.get(answer.key, {}))
            counts.update(found)
            if found[-1] not in ORDINARY and (answer, result.cause) not in told:
                told.add((answer, result.cause))
                print(f"{found[-1]} | {answer.key} | {result.cause} | {result.hint or result.message}")
        judge.catalogue.mistakes.clear()
        wrong = [answer for answer in answers if answer.kind == "wrong"]
        counts["no catalogue"] = sum(bool(result.hint) for _answer, result in grade(judge, wrong, seeds))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, choices=range(1, 101), metavar="N")
    seeds = parser.parse_args().seeds
    labels = tomllib.loads((HERE / "labels.toml").read_text(encoding="utf-8"))
    rows = {file.stem: measure(file, seeds, labels) for file in sorted((HERE / "answers").glob("*.toml"))}
    rows["all"] = total = sum(rows.values(), Counter[str]())
    print(f"\n{'topic':22}", *COLUMNS, sep="  ")
    for topic, counts in rows.items():
        print(f"{topic:22}", *(f"{counts[column]:{len(column)}}" for column in COLUMNS), sep="  ")
    print(LEGEND)
    print(f"Wrong answers with a true hint: {total['true'] / total['wrong']:.1%}")
    print(f"With any hint, catalogues off: {total['no catalogue'] / total['wrong']:.1%}")


if __name__ == "__main__":
    main()
