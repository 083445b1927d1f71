"""Submissions made for an old tool get the scores that it gave."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from importers.old_tools import ANSWERS, ASSIGNMENTS, SCORES, answered, released, save
from support import write

from grader.authoring.importers.convert import import_notebook
from grader.intake.submission import Work
from grader.judge.judge import Judge

PEERS = os.environ.get("PEERS_PYTHON")

# The old tools make their handouts, which the class fills in, and grade them. Each loads only once.
_PEERS = """
import json, pathlib
from importers.old_tools import ANSWERS, ASSIGNMENTS, answered, save
from nbgrader.apps import NbGraderAPI
from otter.api import grade_submission
from otter.assign import main as assign
from traitlets.config import Config

home, found = pathlib.Path.cwd(), {}

def hand_in(handout, path):
    handout = json.loads(handout.read_bytes())
    return handout, {who: save(home / path.format(who), answered(handout, ANSWERS[who])) for who in ANSWERS}

save(home / "source/hw/hw.ipynb", ASSIGNMENTS["nbgrader"])
api = NbGraderAPI(config=Config({"CourseDirectory": {"course_id": "course", "root": str(home)}}))
assert api.generate_assignment("hw")["success"]
handout, _ = hand_in(home / "release/hw/hw.ipynb", "submitted/{}/hw/hw.ipynb")
assert api.autograde("hw", "*")["success"]
with api.gradebook as book:
    graded = {each.student_id: each.notebooks[0].grades for each in book.assignment_submissions("hw")}
    found["nbgrader"] = handout, {who: {g.name: g.auto_score for g in graded[who]} for who in graded}

for tool in ("doctests", "exceptions"):
    assign(str(save(home / tool / "hw.ipynb", ASSIGNMENTS[tool])), str(home / tool / "dist"), no_pdfs=True)
    handout, paths = hand_in(home / tool / "dist/student/hw.ipynb", tool + "/{}/hw.ipynb")
    [autograder] = (home / tool / "dist/autograder").glob("*.zip")
    graded = {who: grade_submission(str(path), str(autograder), quiet=True) for who, path in paths.items()}
    found[tool] = handout, {who: {n: t.score for n, t in graded[who].results.items()} for who in graded}

save(home / "found.json", found)
"""
# This halves the time that the tools and their kernels take to start.
_QUICK_START = "import gc, sys\ngc.disable()\nsys.modules['rfc3987_syntax'] = None"


@pytest.fixture(scope="module")
def peers(tmp_path_factory):
    """For each assignment, its own tool's handout and scores."""
    if not PEERS:
        pytest.skip("PEERS_PYTHON names no Python with nbgrader and Otter")
    folder = write(tmp_path_factory.mktemp("peers"), {"start/sitecustomize.py": _QUICK_START})
    settings = {
        "PATH": f"{Path(PEERS).parent}{os.pathsep}{os.environ['PATH']}",  # so that the kernel is theirs too
        "PYTHONPATH": f"{folder / 'start'}{os.pathsep}{Path(__file__).parents[1]}",
    }
    done = subprocess.run([PEERS, "-c", _PEERS], cwd=folder, env=os.environ | settings, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads((folder / "found.json").read_bytes())


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def tool(request):
    return request.param


@pytest.fixture(scope="module")
def judge(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp(tool)
    imported = import_notebook(save(folder / "old" / "hw.ipynb", ASSIGNMENTS[tool]), folder)
    assert imported.failing == {}
    with Judge(imported.topic, 5) as judge:
        yield judge


def scores(judge, handout):
    """Each student's scores for code, once their written answers are known to have been found."""
    graded = {}
    for student, answers in ANSWERS.items():
        result = judge.grade(Work(student, "hw.ipynb", json.dumps(answered(handout, answers)).encode()))
        graded[student] = {exercise.name: exercise for exercise in result.exercises}
    written = {student: exercises.pop("why") for student, exercises in graded.items()}
    assert (written["right"].answer, written["right"].max_score) == (ANSWERS["right"]["why"], 4)
    assert (written["right"].verdict, written["blank"].verdict) == ("needs_marking", "not_attempted")
    return {student: {name: e.score for name, e in each.items()} for student, each in graded.items()}


def test_right_wrong_and_blank_submissions_keep_their_scores(judge, tool):
    assert scores(judge, released(ASSIGNMENTS[tool])) == SCORES[tool]


def test_the_old_tool_itself_gives_the_same_scores(peers, judge, tool):
    handout, theirs = peers[tool]
    assert scores(judge, handout) == SCORES[tool]
    if tool == "nbgrader":
        assert (theirs["right"]["why"], theirs["blank"]["why"]) == (None, 0)
        theirs = {
            student: {name: theirs[student][name] for name in SCORES[tool][student]} for student in theirs
        }
    for student, ours in SCORES[tool].items():
        assert ours == pytest.approx(theirs[student], abs=1e-4)
