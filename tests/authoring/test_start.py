"""`grader init`, `new` and `demo`, as a newcomer meets them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import grader, write

from grader.authoring.demo.run import demo
from grader.authoring.scaffold import init_course, new_topic
from grader.batch.run import grade
from grader.cli.main import main
from grader.course.topic import Course
from grader.errors import GradewellError
from grader.loading.document import read_document
from grader.loading.written import find_answer


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("my course"), {"requirements.txt": "mine\n"})
    assert main(["init", str(folder)]) == 0
    return folder


def test_a_new_topic_passes_verify_at_once(course, capsys):
    """tests/test_docs.py verifies the topic that a new course starts with."""
    assert main(["new", "k-means", "--notebook", "--course", str(course)]) == 0
    assert main(["verify", "k-means", "--course", str(course)]) == 0
    said = capsys.readouterr().out.partition("k-means: verified")[2]
    assert said and "note:" not in said
    assert (course / "solutions/k-means/solution.ipynb").exists()


def test_the_workflow_verifies_and_never_installs_our_name_from_an_index(course):
    steps = yaml.safe_load((course / ".github/workflows/verify.yml").read_bytes())["jobs"]["verify"]["steps"]
    assert steps[-1] == {"run": "grader verify"}
    assert steps[-2]["env"] == {"SOURCE": "${{ vars.GRADEWELL_SOURCE }}"}
    assert " gradewell" not in steps[-2]["run"]
    assert "Keep this repository private" in (course / "README.md").read_text(encoding="utf-8")


def test_nothing_is_ever_overwritten(course):
    assert (course / "requirements.txt").read_bytes() == b"mine\n"
    with pytest.raises(GradewellError, match="a course already"):
        init_course(course)
    with pytest.raises(GradewellError, match="exists already"):
        new_topic(Course(course), "Standard_Scores")


@pytest.mark.parametrize("name", ["", "../up", "two words", "_hidden", "a.b"])
def test_a_topics_name_must_do_as_a_file_name(course, name):
    with pytest.raises(GradewellError, match="cannot name a topic"):
        new_topic(Course(course), name)


@pytest.fixture(scope="module")
def demoed(tmp_path_factory):
    """A folder that is no course, and what the demo said in it. The tutorial runs the demo on our course."""
    folder = tmp_path_factory.mktemp("empty")
    (folder / "temporary").mkdir()
    done = grader("demo", cwd=folder, env={"TMPDIR": str(folder / "temporary")})
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


def test_the_demo_has_written_answers_and_leaves_no_temporary_folder(demoed):
    folder, said = demoed
    assert "grader review" in said
    documents = [
        read_document(path.read_bytes(), path.name) for path in folder.glob("demo/sample-class/*wrong*")
    ]
    assert len({str(find_answer(document, "curve")) for document in documents}) >= 3
    assert list((folder / "temporary").iterdir()) == []


def test_the_demo_grades_every_kind_of_student_outside_a_course_and_can_run_again(demoed, monkeypatch):
    folder, said = demoed
    assert "15 graded now" in said and (folder / "demo/index.html").as_uri() in said
    monkeypatch.chdir(folder)
    assert "0 graded now" in str(demo(Path("demo"), Path()))
    results = json.loads((folder / "demo/results.json").read_bytes())["submissions"]
    students = {result["student"].removeprefix("sample_"): result for result in results}
    assert students.pop("corrupt")["status"] == "unreadable"
    verdicts = {name: [part["verdict"] for part in each["exercises"][:2]] for name, each in students.items()}
    assert verdicts["right"] == verdicts["messy"] == ["passed", "passed"]
    assert verdicts["untouched"] == ["not_attempted", "not_attempted"]
    assert verdicts["half_done"] == ["passed", "not_attempted"]
    assert verdicts["crash"] == verdicts["syntax_error"] == ["passed", "crashed"]
    assert verdicts["wrong_1"] == ["wrong", "passed"]
    assert "their average" in students["wrong_1"]["exercises"][0]["hint"]


def test_the_demo_replaces_another_demo_but_never_a_real_class(demoed, tmp_path):
    out = shutil.copytree(demoed[0] / "demo", tmp_path / "out")
    lesson = "# %% [markdown]\n# **Written answer: why** (1 point)\n# Why?"
    course = write(tmp_path, {"solutions/later/solution.py": lesson, "solutions/later/test_later.py": ""})
    assert demo(out, course, "later").topic == "later"
    grade("later", course / "solutions/later/solution.py", out, course=course, trust_submissions=True)
    with pytest.raises(GradewellError, match="real class"):
        demo(out, course, "later")


def test_the_command_line_loads_no_library_before_a_command_needs_it():
    script = "import sys, grader.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"grader.course", "grader.gradebook", "numpy", "msgspec", "jinja2"} & set(loaded.split())
