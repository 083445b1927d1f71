"""Three public sets of real students' attempts, read as questions that can be graded.

refactory   `data.zip` of github.com/githubhuyang/refactory, unpacked (see benchmarks/attempts.py).
caledonia   Cleuziou and Flouvat, "Learning student program embeddings using abstract execution traces",
            EDM 2021. A folder with `NewCaledonia_exercises.json` of github.com/GCleuziou/code2aes2vec, and
            `NewCaledonia_5690.json`, to which that repository links, or a copy with fewer fields.
berkeley    Rolim and others, "Learning syntactic program transformations from examples", ICSE 2017. The
            folder `TutorUI/resources` on the branch `las2017` of github.com/gustavoasoares/refazer.

Each set is split by question. Develop the search on one part, and only measure it on the other.
"""

import ast
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import attempts

TEST = '''

@pytest.mark.exercise("{name}", mutates=True)
def test_{number}(student, reference):
    """Example {number}."""
    assert student.{call} == close(reference.{call})
'''
BERKELEY = {  # the data has no solutions or tests, so these follow the homework's text
    "G": (
        "def g(n):\n    if n <= 3:\n        return n\n    return g(n - 1) + 2 * g(n - 2) + 3 * g(n - 3)",
        [f"g({n})" for n in range(1, 8)],
    ),
    "CountChange": (
        "def count_change(amount):\n    def ways(rest, coin):\n        if rest == 0:\n            return 1\n"
        "        if coin > rest:\n            return 0\n"
        "        return ways(rest - coin, coin) + ways(rest, 2 * coin)\n    return ways(amount, 1)",
        [f"count_change({n})" for n in (1, 2, 4, 7, 10, 20)],
    ),
    "Product": (
        "def identity(x):\n    return x\ndef square(x):\n    return x * x\n"
        "def product(n, term):\n    return term(n) * product(n - 1, term) if n else 1",
        [f"product({n}, student.{term})" for n in (1, 3, 5) for term in ("identity", "square")],
    ),
}


@dataclass(frozen=True)
class Question:
    name: str
    solution: str
    calls: Sequence[str]
    wrong: Sequence[str]
    right: Sequence[str]

    def build(self, course: Path) -> None:
        """Write it as a topic, with a test for each call."""
        tests = "import pytest\n\nfrom grader import close\n"
        for number, call in enumerate(self.calls, 1):
            test = TEST.format(name=call.partition("(")[0], number=number, call=call)
            given, _close, expected = test.rpartition("close(")
            tests += f"{given}close({expected.replace('student.', 'reference.')}"
        (topic := course / "solutions" / self.name).mkdir(parents=True)
        (topic / "solution.py").write_text(self.solution, encoding="utf-8")
        (topic / f"test_{self.name}.py").write_text(tests, encoding="utf-8")
        (topic / "topic.toml").write_text("seconds = 0.3\n")


def refactory(path: Path, held_out: bool) -> Iterator[Question]:
    for number in (2, 4) if held_out else attempts.QUESTIONS:
        folder = path / f"question_{number}"
        given = "".join(each.read_text("utf-8") + "\n" for each in folder.glob("code/global.py"))
        scripts = attempts.attempts(folder)
        yield Question(
            folder.name,
            given + (folder / "code/reference/reference.py").read_text("utf-8"),
            [each.read_text().strip() for each in sorted(folder.glob("ans/input_*.txt"))],
            [code for name, code in scripts.items() if name.startswith("wrong")],
            [code for name, code in scripts.items() if name.startswith("correct")],
        )


def caledonia(path: Path, held_out: bool) -> Iterator[Question]:
    """In order of their ids, every other exercise is for development, as is any other of the same name."""
    exercises = sorted(_json(path / "NewCaledonia_exercises.json"), key=lambda each: each["exo_name"])
    developed = {each["funcname"] for each in exercises[::2]}
    uploads = _json(next(path.glob("NewCaledonia_5690*.json")))
    for exercise in exercises:
        name, key = exercise["funcname"], exercise["exo_name"]
        if (name in developed) != held_out:
            own = [each for each in uploads if each["exercise"] == key]
            given = [each["items"] if isinstance(each, Mapping) else [each] for each in exercise["entries"]]
            yield Question(
                f"{name.lower()}_{key[:4]}",
                exercise["solution"],
                list(dict.fromkeys(f"{name}({', '.join(map(repr, args))})" for args in given)),
                *(_python([each["upload"] for each in own if each["correct"] == mark]) for mark in "01"),
            )


def berkeley(path: Path, held_out: bool) -> Iterator[Question]:
    """Each record holds a student's last wrong attempt, and the right one that followed."""
    for name in ("CountChange", "Product") if held_out else ("G",):
        solution, calls = BERKELEY[name]
        given = solution[: solution.index(f"def {calls[0].partition('(')[0]}(")]
        records = [each for group in _json(path / f"{name}-classification.json") for each in group]
        wrong, right = (_python([given + each[key] for each in records]) for key in ("before", "after"))
        yield Question(name.lower(), solution, calls, wrong, right)


def _json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8-sig"))


def _python(scripts: Sequence[str]) -> list[str]:
    """Without repeats, or those with a syntax error, whose line the report gives without any search."""
    valid = []
    for script in dict.fromkeys(scripts):
        try:
            compile(ast.parse(script), "attempt", "exec")
        except (SyntaxError, ValueError):
            continue
        valid.append(script)
    return valid


SETS = {"refactory": refactory, "caledonia": caledonia, "berkeley": berkeley}
