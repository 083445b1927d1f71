import json
import zipfile

import nbformat
import polib
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from support import grader, write

from grader.authoring.release.publish import release
from grader.course.topic import Course
from grader.course.version import stamp
from grader.loading.document import read_document
from grader.loading.written import find_answer

SOLUTION = '''
# %% [markdown]
# # Areas
# Squares come first.

# %%
def area(side):
    """The area of a square."""
    ### BEGIN SOLUTION
    secret_product = side * side
    return secret_product
    ### END SOLUTION

# %% [markdown]
# **Written answer: units** (2 points)
# What are its units?
# ### BEGIN SOLUTION
# Secret square metres.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 2: secret rubric
# ### END RUBRIC

# %%
print(area(2))
'''
TEST = '''
import pytest
from grader import close

@pytest.mark.exercise("area", points=1)
def test_area(student, reference, rng):
    """Gives the area."""
    side = rng.uniform(3, 9)
    assert student.area(side) == close(reference.area(side)), "Check the formula."
'''


@pytest.fixture
def course(tmp_path):
    write(
        tmp_path / "solutions/areas", {"solution.py": SOLUTION, "test_areas.py": TEST, "data/a/b.csv": "1\n"}
    )
    return Course(tmp_path)


def sources(course, name="areas.ipynb"):
    stub = nbformat.read(course.assignments / "areas" / name, as_version=nbformat.NO_CONVERT)
    nbformat.validate(stub)
    return [cell.source for cell in stub.cells]


def test_the_stub_has_the_lesson_and_its_checks_but_no_answer(course):
    release(course.topic("areas"))
    cells = sources(course)
    exercise = next(index for index, cell in enumerate(cells) if cell.startswith("def area"))
    assert "gradewell: self-check" in cells[exercise - 1]
    assert (cells[0], cells[exercise + 1], cells[-1]) == (
        "# Areas\nSquares come first.",
        'check("area")',
        f"{stamp(course.topic('areas'))}\ncheck()",
    )
    assert "secret" not in "".join(cells[: exercise - 1] + cells[exercise:]).lower()
    stub = (course.assignments / "areas/areas.ipynb").read_bytes()
    assert find_answer(read_document(stub, "areas.ipynb"), "units", lesson=["print(area(2))"]) == ""


def test_the_command_writes_the_same_bytes_each_time_and_a_handout_of_them(course, tmp_path):
    release(course.topic("areas"), handout=tmp_path / "first")
    (course.assignments / "areas/areas.ipynb").unlink()
    done = grader("release", "--course", course.root, "--handout", tmp_path / "again", env={"LC_ALL": "C"})
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "first/areas.zip").read_bytes() == (tmp_path / "again/areas.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "again/areas.zip") as handout:
        assert handout.namelist() == ["areas/areas.ipynb", "areas/data/a/b.csv"]
        assert handout.read("areas/areas.ipynb") == (course.assignments / "areas/areas.ipynb").read_bytes()


def test_withdrawn_data_is_deleted_and_the_authors_own_files_are_not(course):
    release(course.topic("areas"))
    write(course.assignments, {"areas/slides.pdf": "mine", "areas/areas.backup.ipynb": "mine"})
    (course.solutions / "areas/data/a/b.csv").unlink()
    released = release(course.topic("areas"))
    assert released.deleted == ["data/a/b.csv"]
    assert (released.folder / "slides.pdf").exists()


def test_a_translation_changes_the_words_and_not_the_code(course):
    path = release(course.topic("areas"), translate="zh-TW").catalogue
    catalogue = polib.pofile(str(path))
    words = {
        "Areas": "面積",
        "# Areas\nSquares come first.": "# 面積",
        "The area of a square.": '正方形的面積 \\alpha，"邊長"',
        "What are its units?": "單位是什麼？",
        "Gives the area.": "",
        "Check the formula.": "",
    }
    assert [entry.msgid for entry in catalogue] == list(words)
    for entry in catalogue:
        entry.msgstr = words[entry.msgid]
    catalogue.save()
    release(course.topic("areas"), translate="zh-TW")
    cells = sources(course, "areas.zh-TW.ipynb")
    names = {}
    exec(next(cell for cell in cells if cell.startswith("def area")), names)
    assert names["area"].__doc__.strip() == words["The area of a square."]
    assert cells[0] == "# 面積"
    assert any(cell.endswith("單位是什麼？") for cell in cells)
    assert len(cells) == len(sources(course))


def test_a_notebook_solution_keeps_its_images_and_loses_outputs_and_metadata(course):
    (course.solutions / "areas/solution.py").unlink()
    image = {"image/png": "aGk="}
    prose = "![](attachment:a.png)\n### BEGIN SOLUTION\n![](attachment:secret.png)\n### END SOLUTION"
    cells = [
        new_markdown_cell(prose, attachments={"a.png": image, "secret.png": image}),
        new_code_cell(
            "%time x = 1\ndef area(side):\n    return side * side  # secret",
            metadata={"note": "secret"},
            outputs=[new_output("stream", text="secret")],
        ),
    ]
    nbformat.write(new_notebook(cells=cells), course.solutions / "areas/solution.ipynb")
    stub = json.loads((release(course.topic("areas")).folder / "areas.ipynb").read_bytes())
    assert stub["cells"][0]["attachments"] == {"a.png": image}
    assert "secret" not in json.dumps([cell for cell in stub["cells"] if "jupyter" not in cell["metadata"]])


def test_a_faulty_topic_leaves_the_last_release_as_it_was(course):
    release(course.topic("areas"))
    before = sources(course)
    write(course.solutions, {"areas/solution.py": SOLUTION.replace("    ### END SOLUTION\n", "")})
    done = grader("release", "areas", "--course", course.root)
    assert (done.returncode, sources(course)) == (2, before)
    assert "solution.py:8: BEGIN SOLUTION has no END SOLUTION" in done.stderr
