"""Made-up classes: a topic's released stub, filled in differently by each student, with outputs.

`python -m benchmarks.classes FOLDER` writes one, for profiling.
"""

import argparse
import ast
import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.answers import Answers
from grader.authoring.release.publish import Edition, edition_of
from grader.course.topic import Course, Topic
from grader.loading.passages import SELF_CHECK

HEADLINE, SHEET = "five_functions", "pandas_sheet"
ROOT = Path(__file__).resolve().parent.parent
MEDIAN_BYTES, MAX_BYTES = 150_000, 3_900_000  # as in public student notebooks; our self-check comes on top

_HEAVY = {
    "standardise": "import pandas as pd\nfrom sklearn.preprocessing import scale\n"
    "def standardise(x):\n    return scale(pd.Series(x))"
}

_OWN_PLOTS = (  # what each student adds to the sheet
    'trips["minutes"].plot.hist(bins=20)\nplt.show()',
    'trips.groupby("station")["km"].mean().plot.bar(title="Mean trip")\nplt.show()',
    'fig, ax = plt.subplots()\nax.scatter(trips["hour"], trips["km"], s=4)\nplt.show()',
)

Cell = dict[str, Any]


def topic_named(name: str) -> Topic:
    return Course(ROOT / "benchmarks" / "course" if name in (HEADLINE, SHEET) else ROOT).topic(name)


def student(number: int) -> str:
    return f"s{number:05}"


def code_cell(source: str) -> Cell:
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}


def is_self_check(cell: Cell) -> bool:
    return cell["cell_type"] == "code" and (
        SELF_CHECK in cell["source"] or cell["source"].startswith("check(")
    )


class Class:
    """Student number n is the same in every run."""

    def __init__(self, edition: Edition) -> None:
        self.edition, self.topic = edition, edition.topic
        self._stub = json.loads(edition.notebook("en"))
        self._answers = {name: Answers(edition, name) for name in edition.exercises}
        self._blanks: dict[int, list[tuple[str, slice]]] = {}
        for index, cell in enumerate(self._stub["cells"]):
            cell["source"] = "".join(cell["source"])
            del cell["id"]
            if cell["cell_type"] == "code" and not is_self_check(cell):
                self._blanks[index] = list(self._blanks_in(cell["source"]))

    def cells(self, number: int, *, unique: bool = False, own: Mapping[str, str] = {}) -> list[Cell]:
        """`unique` makes fractional results differ from all others. `own` replaces answers, by name."""
        rng, is_sheet = Random(number), self.topic.name == SHEET
        cells = [dict(cell) for cell in self._stub["cells"]]
        for index, blanks in self._blanks.items():
            lines = cells[index]["source"].split("\n")
            for name, place in reversed(blanks):
                written = self._answers[name].write(
                    rng, (number + 1) * 1e-13 * unique, is_right=is_sheet and number % 2 == 0
                )
                lines[place] = [own.get(name, written)]
            cells[index]["source"] = "\n".join(lines)
        demos = [cells[index] for index, blanks in self._blanks.items() if not blanks]
        size = min(MEDIAN_BYTES * rng.lognormvariate(0, 0.9), MAX_BYTES)
        size -= len(json.dumps([cell for cell in cells if not is_self_check(cell)]))
        for cell in demos:
            cell["outputs"] = [plot(rng, max(int(size), 0) // len(demos))]
        return cells + [code_cell(source) for source in _OWN_PLOTS if is_sheet]

    def without_demos(self, cells: list[Cell]) -> list[Cell]:
        """The prose and the answers, after one cell with what the answers need from the other cells."""
        blanks, lesson = self.edition.blanks, self.edition.blanks.lesson
        needed = lesson.reached(blanks.solution_of(blanks.graded), stop=())
        given = [ast.unparse(each.node) for each in needed if not each.binds & blanks.graded]
        kept = [cell for index, cell in enumerate(cells) if self._blanks.get(index, True)]
        given += ["import matplotlib.pyplot as plt"] if self.topic.name == SHEET else []
        return [code_cell("\n".join(given)), *kept]

    def notebook(self, cells: list[Cell]) -> bytes:
        """As Jupyter saves it, in the format before cell ids, which most submissions still have."""
        saved = [{**cell, "source": cell["source"].splitlines(keepends=True)} for cell in cells]
        return json.dumps({**self._stub, "nbformat_minor": 4, "cells": saved}, indent=1).encode()

    def write(self, folder: Path, students: int, *, unique: bool = False, heavy: bool = False) -> Path:
        """With `heavy`, one student in ten uses pandas and scikit-learn."""
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(students):
            cells = self.cells(number, unique=unique, own=_HEAVY if heavy and number % 10 == 0 else {})
            (folder / f"{student(number)}.ipynb").write_bytes(self.notebook(cells))
        return folder

    def _blanks_in(self, source: str) -> Iterator[tuple[str, slice]]:
        for node in ast.parse(source).body:
            match node:
                case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if name in self._answers:
                    yield name, slice(node.lineno - 1, node.end_lineno)


class RealClass(Class):
    """Each student hands in one of the real `attempts`, as a notebook of one cell."""

    def __init__(self, edition: Edition, attempts: list[str]) -> None:
        self.edition, self.topic, self._attempts = edition, edition.topic, attempts
        self._stub = json.loads(edition.notebook("en"))

    def cells(self, number: int, *, unique: bool = False, own: Mapping[str, str] = {}) -> list[Cell]:
        return [code_cell(self._attempts[number])]

    def without_demos(self, cells: list[Cell]) -> list[Cell]:
        return cells


def plot(rng: Random, size: int) -> dict[str, Any]:
    """Noise, which compresses as badly as a PNG."""
    data = {"image/png": base64.b64encode(rng.randbytes(size * 3 // 4)).decode(), "text/plain": ["<Figure>"]}
    return {"output_type": "display_data", "metadata": {}, "data": data}


@contextmanager
def class_of(topic: Topic, attempts: list[str] | None = None) -> Iterator[Class]:
    with edition_of(topic) as edition:
        yield RealClass(edition, attempts) if attempts else Class(edition)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--topic", default=HEADLINE)
    parser.add_argument("--unique", action="store_true", help="no two students' results are bit-identical")
    args = parser.parse_args()
    with class_of(topic_named(args.topic)) as made:
        made.write(args.folder, args.students, unique=args.unique)
    print(f"grader grade {args.topic} {args.folder} --course {made.topic.course} --out DIR")


if __name__ == "__main__":
    main()
