import pickle

import pytest
from support import Markdown, grader, notebook, write

from grader.course.topic import Course, Question, RubricItem
from grader.errors import GradewellError, TopicError

WRITTEN = """\
# %% [markdown]
# **Written answer: why** (3 points)
# Why does it work?
# ### BEGIN SOLUTION
# Because $a = b$.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 2: names the rule,
#   and applies it
# - 1: concludes
# ### END RUBRIC
"""


def load(folder, solution, name="solution.py", **more):
    write(folder / "solutions/t", {name: solution, **more})
    return Course(folder).topic("t")


def test_a_folder_without_solutions_is_not_a_course(tmp_path):
    with pytest.raises(GradewellError, match="grader init"):
        Course(tmp_path)


def test_a_mistyped_topic_names_the_nearest(tmp_path):
    write(tmp_path, {"solutions/k_means/solution.py": "k = 1", "solutions/__pycache__/x.pyc": ""})
    course = Course(tmp_path)
    assert course.names() == course.choose(["solutions/k_means/"]) == ["k_means"]
    with pytest.raises(GradewellError, match="Did you mean 'k_means'"):
        course.topic("kmeans")


def test_the_title_comes_from_the_settings_the_first_heading_or_the_folder(tmp_path):
    assert load(tmp_path, "x = 1").title == "t"
    assert load(tmp_path, "# %% [markdown]\n# # Sums\n# %%\nx = 1").title == "Sums"
    assert load(tmp_path, "x = 1", **{"topic.toml": 'title = "Products"'}).title == "Products"


def test_a_written_answer_has_its_points_prompt_model_and_rubric(tmp_path):
    topic = load(tmp_path, WRITTEN)
    rubric = (RubricItem(2, "names the rule, and applies it"), RubricItem(1, "concludes"))
    assert topic.questions == (Question("why", 3, "Why does it work?", "Because $a = b$.", rubric),)
    assert pickle.loads(pickle.dumps(topic)) == topic


@pytest.mark.parametrize(
    ("solution", "line", "cause"),
    [
        ("x = 1\n### BEGIN SOLUTION\ny = 2\n", 2, "has no END SOLUTION"),
        ("x = 1\n### END SOLUTION\n", 2, "has no BEGIN SOLUTION"),
        ("### BEGIN SOLUTION\nx = 1\n### BEGIN SOLUTION\n", 3, "cannot be nested"),
        ("# %%\n### BEGIN SOLUTION\nx = 1\n# %%\n### END SOLUTION\n", 2, "in its cell"),
        ("x = 1\n### BEGIN SOLUTON\n", 2, "Did you mean 'BEGIN SOLUTION'?"),
        ("x = 1  ### BEGIN SOLUTION\n", 1, "a line of its own"),
        ("# %%\nx = 1\n\n# %%\n%matplotlib inline\ndef f(:\n    pass\n", 6, "invalid syntax"),
        ("x = 1\nreturn x\n", 2, "outside function"),
        (WRITTEN.replace("- 1:", "- one:"), 10, "'- 2: what earns them'"),
        (WRITTEN.replace("- 1:", "- 2:"), 7, "adds up to 4, but 'why' is worth 3"),
        (WRITTEN.replace(" (3 points)", ""), 2, "(4 points)"),
        (WRITTEN.replace("**Written answer: why**", "Question"), 7, "**Written answer: name**"),
        ("# %% [markdown]\n# Prose\ndef f():\n    return 1\n", 2, "runs into code"),
        (WRITTEN * 2, 13, "two written answers"),
    ],
)
def test_an_authoring_error_is_reported_with_its_file_and_line(tmp_path, solution, line, cause):
    with pytest.raises(TopicError, match=rf"solution\.py:{line}: ") as caught:
        load(tmp_path, solution)
    assert cause in str(caught.value)


def test_an_error_in_a_notebook_is_reported_with_its_cell(tmp_path):
    with pytest.raises(TopicError, match=r"solution\.ipynb: cell 2, line 2: "):
        load(tmp_path, notebook(Markdown("# Title"), "x = 1\ny = = 2"), "solution.ipynb")


def test_a_script_and_a_notebook_may_be_paired_but_not_differ(tmp_path):
    assert load(tmp_path, "x = 1", **{"solution.ipynb": notebook("x = 1")}).solution.name == "solution.py"
    with pytest.raises(TopicError, match="differ"):
        load(tmp_path, "x = 2")


@pytest.mark.parametrize(
    ("file", "text", "changes"),
    [
        ("test_t.py", "# more", True),
        ("data/table.csv", "1,2", True),
        ("../conftest.py", "# shared", True),
        ("../common/cases.py", "# a shared package", True),
        ("../other/solution.py", "# another topic", False),
        ("../.ipynb_checkpoints/conftest-checkpoint.py", "# a copy", False),
        ("topic.toml", "seconds = 1", True),
        ("topic.toml", "due = 2030-01-01T00:00:00Z", False),
        ("__pycache__/solution.pyc", "", False),
    ],
)
def test_the_digest_changes_only_when_a_result_could(tmp_path, file, text, changes):
    before = load(tmp_path, "x = 1").digest
    assert (load(tmp_path, "x = 1", **{file: text}).digest != before) == changes


def test_a_topic_adds_its_own_language(tmp_path):
    topic = load(tmp_path, "x = 1", **{"locale/de.po": 'msgid "Sums"\nmsgstr "Summen"\n'})
    assert topic.messages("de")["Sums"] == "Summen"
    with pytest.raises(GradewellError, match="no language 'fr'"):
        topic.messages("fr")


def test_list_shows_every_topic_that_loads_and_names_the_rest(tmp_path):
    files = {"a/solution.py": "def f(:", "b/solution.py": "x = 1", "b/topic.toml": 'title = "Bees"'}
    done = grader("list", "--course", write(tmp_path / "solutions", files).parent)
    assert (done.returncode, done.stdout) == (2, "b  Bees (en)\n")
    assert "solution.py:1" in done.stderr
