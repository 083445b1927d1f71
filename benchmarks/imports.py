"""Import other people's nbgrader and Otter assignments, and compare our scores with their own tool's.

Each notebook under FOLDER lies in a folder of its own, with its data. Their code is run unconfined: read
it first, and take the network away. PEERS_PYTHON names an interpreter that has benchmarks/requirements.txt
and the notebooks' libraries. Otter's older format needs OTTER4_PYTHON, with otter-grader 4.
"""

import argparse
import json
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measure import GRADER, Scores, scores
from benchmarks.old_scores import STUDENTS, ToolFailed, old_scores, tool_of
from grader.authoring.archive import read_files
from grader.authoring.kernel import run_all
from grader.loading.document import read_document

ROUNDING = 1e-3


@dataclass
class Comparison:
    tool: str
    earned: float  # by the solution, in its own tool
    kept: float = 0  # of those, the points that it earns automatically here
    inside: float = 0
    imported: float = 0
    scores: int = 0
    differences: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def cached_scores(notebook: Path, folder: Path) -> Scores:
    """Empty if the old tool fails on its own assignment. Its message is then in failure.txt."""
    if not (saved := folder / "scores.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        try:
            saved.write_text(json.dumps(old_scores(notebook, folder)))
        except ToolFailed as failure:
            (folder / "failure.txt").write_text(str(failure))
            saved.write_text("{}")
    theirs: Scores = json.loads(saved.read_text())
    return theirs


def compare(notebook: Path, folder: Path, theirs: Scores) -> Comparison:
    found = Comparison(tool_of(notebook).split()[0], sum(score or 0 for score in theirs["solution"].values()))
    course = folder / "ours"
    shutil.rmtree(course, ignore_errors=True)
    course.mkdir()

    def grader(*arguments: object) -> str:
        done = subprocess.run([GRADER, *map(str, arguments)], cwd=course, capture_output=True, text=True)
        (course / f"{arguments[0]}.txt").write_text(done.stdout + done.stderr)
        if done.returncode not in (0, 1) or "Traceback" in done.stderr:
            found.faults.append(f"{arguments[0]}: {done.stderr.strip()[-300:]}")
        return done.stdout

    printed = grader("import", notebook, "--topic", "hw")
    if found.faults:
        return found
    points = dict(re.findall(r"(?m)^(Tests|Inside)\b.*?\(points: ([\d.]+)\)", printed))
    found.imported, found.inside = float(points["Tests"]), float(points.get("Inside", 0))
    grader("grade", "hw", folder / "submitted", "--out", "graded", "--jobs", "1", "--no-lines")
    ours = scores(course / "graded") if not found.faults else {}
    for student in STUDENTS:
        for name, old in theirs[student].items():
            new = ours.get(student, {}).get(name)
            found.scores += 1
            found.kept += min(old or 0, new or 0) * (student == "solution")
            if new is None or abs(new - (old or 0)) > ROUNDING:
                found.differences.append(f"{student}, {name}: {old:g} there, {new} here")
    grader("release", "hw")
    stub = course / "assignments/hw/hw.ipynb"
    cells = read_document(stub.read_bytes(), stub.name).cells if stub.exists() else ()
    if cells and (stop := run_all(cells, read_files(stub.parent))):
        found.faults.append(f"the stub stops at cell {stop.cell.number}: {stop.cause[:200]}")
    return found


def summary(label: str, found: list[Comparison]) -> str:
    earned, kept = sum(each.earned for each in found), sum(each.kept for each in found)
    count, differing = sum(each.scores for each in found), sum(len(each.differences) for each in found)
    inside = sum(each.inside for each in found) / (sum(each.imported for each in found) or 1)
    return (
        f"{label}: {kept:g} of {earned:g} points stay automatic, {inside:.0%} inside; "
        f"{count - differing} of {count} scores are equal; "
        f"{sum(not each.faults for each in found)} of {len(found)} stubs run"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--cache", type=Path, required=True, help="keeps the old tools' scores, and our topics"
    )
    parser.add_argument("--only", default="", help="a pattern that a notebook's path must match")
    parser.add_argument("--old-only", action="store_true", help="only fill the cache")
    args = parser.parse_args()
    compared = []
    for notebook in sorted(args.folder.resolve().rglob("*.ipynb")):
        if not re.search(args.only, str(notebook)):
            continue
        label = "/".join(notebook.parent.parts[-2:])
        folder = args.cache.resolve() / label
        if not (theirs := cached_scores(notebook, folder)):
            print(f"{label}: left out, as its own tool fails on it", flush=True)
        elif not args.old_only:
            compared.append(found := compare(notebook, folder, theirs))
            print(summary(label, [found]), *found.differences, *found.faults, sep="\n    ", flush=True)
    for tool in ("nbgrader", "Otter"):
        print(summary(tool, [each for each in compared if each.tool == tool]))


if __name__ == "__main__":
    main()
