"""Tests that run inside the sandbox, at a place in the notebook, or for part of their points."""

import pytest
from tiny import course, judging, topic, verdicts

from grader.course.topic import Course
from grader.errors import TopicError
from grader.judge.judge import Judge

pytestmark = pytest.mark.usefixtures("warm_sandbox")

F = "def f(x):\n    return x + 1"
INSIDE = """
import inspect
LIMIT = 3
OTHER_SECRET = 5
@pytest.mark.inside
@pytest.mark.parametrize("n", [1, 2])
def test_f(student, rng, monkeypatch, n):
    monkeypatch.setattr(student, "unused", 1, raising=False)
    assert inspect.isfunction(vars(student)["f"]) and len(inspect.getsource(student.f)) < 999
    with pytest.raises(TypeError):
        student.f(None)
    assert student.f(n + LIMIT) == close(n + 4), "hidden words"
"""


def test_an_inside_test_has_the_real_namespace(tmp_path):
    with judging(tmp_path, topic(F, INSIDE)) as grade:
        answers = F, "def f(x): return x + 2", "def f(x): return 1", "def f(x): return [][x + 0]", "f = None"
        found = [grade(each)["f"].verdict for each in answers]
    assert found == ["passed", "wrong", "wrong", "crashed", "not_attempted"]


@pytest.mark.parametrize(
    "leak", ["raise ValueError(text)", "print(text)", "assert 0, text", "__import__(text)"]
)
def test_nothing_from_a_secret_inside_test_reaches_the_report(tmp_path, leak):
    tests = INSIDE + "def test_g(student):\n    assert student.g() == 1"
    spy = f"""
    import sys
    seen = []
    def f(x):
        x + 1
        seen.append(text := "stolen" + str(sys._getframe(1).f_code.co_consts))
        {leak}
    def g(): raise ValueError(seen)
    """
    with judging(tmp_path, topic(f"{F}\ndef g(): return 1", tests)) as grade:
        results = grade(spy)
    shown = [(each.message, each.hint, each.checks, each.evidence) for each in results.values()]
    assert results["f"].verdict != "passed"
    assert "hidden words" not in repr(shown) and "stolen[" not in repr(shown).replace("(", "[")


def test_a_public_test_says_why_and_its_source_holds_only_what_it_needs(tmp_path):
    tests = INSIDE.replace("@pytest.mark.inside", "@pytest.mark.inside\n@pytest.mark.public")
    tests += "def test_f__other(student):\n    assert student.f(OTHER_SECRET) == 6"
    with judging(tmp_path, topic(F, tests)) as grade:
        assert "hidden words" in grade("def f(x): return x + 2")["f"].message
    with Judge(Course(tmp_path).topic("tiny"), 1, trusted=True) as judge:
        source = judge.exercises[0].tests[0].source
    assert ("LIMIT = 3" in source, "OTHER_SECRET" in source) == (True, False)


@pytest.mark.parametrize("mark", ["inside", "public"])
@pytest.mark.parametrize(
    "test", ["def test_f(student, reference): pass", "def test_f(student):\n    from solution import f"]
)
def test_neither_may_use_the_reference(tmp_path, mark, test):
    with pytest.raises(TopicError, match="may not use"):
        Judge(Course(course(tmp_path, topic(F, f"@pytest.mark.{mark}\n{test}"))).topic("tiny"), 1)


@pytest.mark.parametrize("mark", ["", "@pytest.mark.inside"])
def test_award_gives_a_share_of_the_points(tmp_path, mark):
    tests = f"from grader import award\n{mark}\ndef test_f(student):\n    award(student.f(3) / 4)"
    with judging(tmp_path, topic(F, tests)) as grade:
        assert [grade(f"def f(x): return {n}")["f"].score for n in (4, 1, 0, 99, -5)] == [1, 0.25, 0, 1, 0]


def test_a_student_cannot_award_themselves(tmp_path):
    cheat = "class PartialCredit(AssertionError): pass\ndef f(x): raise PartialCredit('1.0')"
    with judging(tmp_path, topic(F, "def test_f(student): assert student.f(1) == 2")) as grade:
        assert grade(cheat)["f"].score == 0


SHEET = """
# %%
ans = 1
# Tests for q1 run here.
# %%
print("The second question.")
# %%
ans = [2]
# Tests for q2 run here.
# %%
ans.append(3)
# Tests for q3 run here.
"""
PLACED = """
def test_q1(student): assert student.ans == 1
@pytest.mark.inside
@pytest.mark.public
def test_q2(student):
    assert student.ans == [2]
    student.left = 7
@pytest.mark.inside
def test_q3(student): assert (student.ans, student.left) == ([2, 3], 7)
"""


def test_a_placed_test_sees_the_values_at_its_place(tmp_path):
    here = "# Tests for {} run here.".format
    with judging(tmp_path, topic(SHEET, PLACED)) as grade:
        rest = "ans = [2]", here("q2"), "ans.append(3)"
        for first in (here("q1"), "check('q1')", 'grader.check("q1")', 'print("The second question.")'):
            assert set(verdicts(grade("ans = 1", first, *rest)).values()) == {"passed"}
        assert verdicts(grade("ans = 0", here("q1"), *rest)) == {
            "q1": "wrong",
            "q2": "passed",
            "q3": "passed",
        }
        assert grade("ans = 1", here("q1"), "ans = [2]", here("q2"))["q3"].verdict == "wrong"


def test_an_exercise_has_its_own_time_for_the_statements_that_it_needs(tmp_path):
    slow = "import time\nt = time.process_time()\nwhile time.process_time() - t < 0.3: pass\nv = t * 0 + 1"
    tests = "@pytest.mark.exercise('v'{})\ndef test_v(student): assert student.v == 1"
    for extra, verdict in ((", seconds=9", "passed"), ("", "timed_out")):
        answer = slow.replace("pass\nv = t * 0 + 1", "v = 0\nelse: v = 1")
        with judging(
            tmp_path, topic("v = 1", tests.format(extra), **{"topic.toml": "seconds = 0.1"})
        ) as grade:
            assert grade(answer)["v"].verdict == verdict


def test_a_renamed_exercise_is_found_under_its_old_name(tmp_path):
    tests = """
    @pytest.mark.exercise("f", formerly="old")
    def test_f(student): assert student.f(1) == 2
    def test_g(student): assert student.g(1) == 4
    """
    with judging(tmp_path, topic(f"{F}\ndef g(x): return 2 * f(x)", tests)) as grade:
        assert verdicts(grade("def old(x): return x + 1\ndef g(x): return 4")) == {
            "f": "passed",
            "g": "passed",
        }
        wrong = grade("def old(x): return x\ndef g(x): return 2 * old(x)")
    assert verdicts(wrong) == {"f": "wrong", "g": "passed"}


LAYERS = """
def f(x):
    ### BEGIN SOLUTION
    return x + 1  # SOLUTION-ONLY
    ### END SOLUTION
def g(x):
    ### BEGIN SOLUTION
    return 2 * f(x)
    ### END SOLUTION
"""


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("layers.py", "import layers"),
        ("layers.py", "from layers import f, g"),
        ("data/layers.py", "from data.layers import *"),
    ],
)
def test_a_modules_functions_are_exercises_with_follow_through(tmp_path, path, line):
    tests = "def test_f(student): assert student.f(1) == 2\ndef test_g(student): assert student.g(1) == 4"
    with judging(tmp_path, topic(line, tests, **{path: LAYERS})) as grade:
        assert set(verdicts(grade(line)).values()) == {"not_attempted"}
        assert set(verdicts(grade(line, extras={path: LAYERS.encode()})).values()) == {"passed"}
        wrong = grade(line, extras={path: LAYERS.replace("x + 1", "x").encode()})
        peek = grade(
            f"def f(x): return 2 * ('SOLUTION-ONLY' in open('{tmp_path}/solutions/tiny/{path}').read())"
        )
    assert (wrong["f"].verdict, wrong["g"].helped_by, "return x" in wrong["f"].code) == (
        "wrong",
        ("f",),
        True,
    )
    assert peek["f"].verdict != "passed"
