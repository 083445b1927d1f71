"""The run in IPython's own shell: who gets it, and what it may award."""

import pytest
from tiny import judging, topic, verdicts

SOLUTION = """
    # %%
    v = 6
    # Tests for placed run here.
    # %%
    def f(x):
        return x + 1
"""
TESTS = """
    @pytest.mark.exercise("placed")
    def test_placed(student):
        assert student.v == 6

    def test_f(student):
        assert student.f(1) == 2
"""
NO_FILE_NAME = "try:\n    __file__\n    v = 0\nexcept NameError:\n    v = 6"
PLACE = "# Tests for placed run here."


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    files = topic(SOLUTION, TESTS, **{"topic.toml": 'forbid = ["math.floor", "open"]'})
    with judging(tmp_path_factory.mktemp("course"), files) as grade:
        yield grade


def test_an_imported_test_sees_the_kernel_at_its_own_place(grade):
    assert verdicts(grade(NO_FILE_NAME, PLACE, "v = 7"))["placed"] == "passed"
    assert verdicts(grade(NO_FILE_NAME, "v = 7", PLACE, "v = 6"))["placed"] == "wrong"


@pytest.mark.parametrize("use", ["math.floor(2.5)", "open('a', 'w').write('ab')"])
def test_what_is_forbidden_stays_so(grade, use):
    result = grade(NO_FILE_NAME, f"import math\nseen = []\ndef f(x): return {use} + len(seen)")["f"]
    assert (result.score, "must be solved without" in result.message) == (0, True)


def test_the_self_check_ends_no_cell(grade):
    cells = ["# gradewell: self-check\nsetup()", f"check('f')\n{NO_FILE_NAME}", PLACE]
    assert verdicts(grade(*cells))["placed"] == "passed"


def test_an_ordinary_notebook_is_spared_it(load):
    cells = [
        "%matplotlib inline\n%config InlineBackend.figure_format = 'svg'\n!pip install numpy",
        "import scipy\nopen('data/a.csv')",
        "from IPython.display import HTML\n# In this cell we sum\nfor _ in range(2): display(len([]))",
    ]
    assert not load(*cells, run=False).source.may_notice_a_kernel()
    assert load(*cells, "%autoreload 2", run=False).source.may_notice_a_kernel()


@pytest.mark.parametrize(
    ("cell", "skipped"),
    [
        ("fails()\nitems.pop()\nLIMIT = 2", ["items.pop()"]),
        ("items.pop()\nfails()\nfails()", []),
        ("items = None\nfill this in", ["items = None"]),
    ],
)
def test_an_error_matters_only_if_we_ran_something_after_it_that_may_spoil(load, cell, skipped):
    source = load("items = [1]", cell, "items.append(1)", run=False).source
    failed = [step for step in source.steps if step.place.text == "fails()"]
    assert [step.place.text for step in source.run_past(failed)] == skipped
