"""Turn files of cases (see cases.txt) into a class of submissions, and grade it beside real kernels."""

import random
import re
from dataclasses import dataclass

from support import notebook, write

from benchmarks.real_kernel import compare

TOPIC = {
    "solution.py": """
        answer = 42


        def triple(x):
            return 3 * x
        """,
    "test_homework.py": """
        import pytest

        from grader import close


        @pytest.mark.exercise("answer")
        def test_answer(student):
            assert student.answer == close(42)


        @pytest.mark.exercise("triple")
        def test_triple(student):
            for x in (2, 5, 11):
                assert student.triple(x) == close(3 * x)
        """,
    "data/numbers.txt": "10\n20\n12\n",
    "data/config.json": '{"factor": 3, "total": 42}',
    "data/sales.csv": """
        city,year,units,price
        Oslo,2020,10,1.5
        Oslo,2021,20,2.0
        Lima,2020,12,2.5
        Lima,2021,5,3.0
        Pune,2020,3,
        Pune,2021,8,4.0
        """,
}
PLAIN = {"answer": "answer = 42", "triple": "def triple(x):\n    return 3 * x"}
SHORTHAND = {
    "NP": "import numpy as np",
    "PLT": "import matplotlib.pyplot as plt",
    "SALES": "import pandas as pd\ndf = pd.read_csv('data/sales.csv')",
}


@dataclass(frozen=True)
class Case:
    name: str
    cells: list
    files: dict
    tags: frozenset = frozenset()

    @property
    def exercises(self):
        """Those that it is about."""
        return [name for name in PLAIN if name in "\n".join([*self.cells, *self.files.values()])]


def read(path):
    text = re.sub(
        rf"^({'|'.join(SHORTHAND)})$", lambda m: SHORTHAND[m[0]], path.read_text("utf-8"), flags=re.M
    )
    for block in re.split(r"^=== ", text, flags=re.M)[1:]:
        heading, _, body = block.partition("\n")
        name, *tags = heading.split()
        code, *files = re.split(r"^--- (\S+)\n", body, flags=re.M)
        cells = [cell.strip("\n") for cell in re.split(r"^---\n", code, flags=re.M)]
        yield Case(name, cells, dict(zip(files[::2], files[1::2], strict=True)), frozenset(tags))


def mixtures(cases, count, seed):
    """Notebooks with the cells of three cases shuffled together, each case's in order.

    One gives the variable, one the function, and one is scratch work. They often share names and files.
    """
    rng = random.Random(seed)
    pool = [case for case in cases if not case.tags & {"alone", "process"}]
    for _ in range(count):
        parts = [rng.choice([case for case in pool if case.exercises == [name]]) for name in PLAIN]
        scratch = rng.choice([case for case in pool if not case.files and case not in parts])
        queues = [list(case.cells) for case in parts]
        queues.append([re.sub("answer|triple", "scratch", cell) for cell in scratch.cells])
        turns = [queue for queue in queues for _ in queue]
        rng.shuffle(turns)
        name = "-".join(case.name for case in (*parts, scratch))
        yield Case(f"mix-{name}", [queue.pop(0) for queue in turns], parts[0].files | parts[1].files)


def grade(cases, folder, kept=None):
    """A `Pair` for each exercise of each case. An exercise that a case leaves alone gets the plain answer.

    What the kernels said is kept in the folder `kept`, and they are not asked again.
    """
    topic = write(folder / "solutions" / "homework", TOPIC)
    for case in cases:
        rest = [code for name, code in PLAIN.items() if name not in case.exercises]
        files = {
            name: notebook(text) if name.endswith(".ipynb") else text for name, text in case.files.items()
        }
        write(folder / "class" / case.name, {"homework.ipynb": notebook(*case.cells, *rest), **files})
    return compare(topic, folder / "class", kept or folder / "kernel", offline=False)[0]


def disagreements(cases, pairs):
    """Those of `pairs` that should not be: a case that needs a process of its own may be left to a person."""
    excused = {case.name for case in cases if "process" in case.tags}
    forgiven = {case.name for case in cases if "forgiven" in case.tags}
    return [
        pair
        for pair in pairs
        if not (pair.verdict == "passed" if pair.student in forgiven else pair.agrees)
        and not (pair.student in excused and pair.verdict == "grader_error")
    ]
