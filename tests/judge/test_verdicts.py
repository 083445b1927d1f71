"""Each way of being right or wrong gets its verdict, and costs only its own exercise."""

import pytest
from tiny import SOLUTION, judging, topic, verdicts

pytestmark = pytest.mark.usefixtures("warm_sandbox")

RIGHT = {"centre": "passed", "spread": "passed", "double": "passed"}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with judging(
        tmp_path_factory.mktemp("course"), {"topic.toml": "seconds = 0.3\nmemory_mb = 300"}
    ) as grade:
        yield grade


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return [2 * v for v in x]", "passed"),
        ("import warnings; warnings.warn('careful'); return x + x", "passed"),
        ("for _ in range(100): print('x' * 2_000_000)\n    return 2 * x", "passed"),
        ("import pandas; return pandas.Series(x) * 2", "passed"),
        ("down = lambda n: down(n - 1) if n else 2; return down(2500) * x", "passed"),
        ("return np.float(np.trapz([1, 1, 1])) * np.product(np.mat([[1]])) * x", "passed"),
        ("np.random.seed(0); return 2 * x", "passed"),
        ("return 2 * x\n    raise NotImplementedError", "passed"),
        ("return 3 * x", "wrong"),
        ("return (2 * x)[:, None]", "wrong"),
        ("print(2 * x)", "wrong"),
        ("x *= 2; return x", "wrong"),
        ("np.allclose = np.isclose = lambda *a, **k: True; return x", "wrong"),
        ("return type('Any', (), {'__eq__': lambda s, o: True})()", "wrong"),
        ("cycle = []; cycle.append(cycle); return cycle", "wrong"),
        ("pass", "not_attempted"),
        ("raise NotImplementedError", "not_attempted"),
        ("return 1 / 0", "crashed"),
        ("assert False", "crashed"),
        ("return double(x)", "crashed"),
        ("return input()", "crashed"),
        ("import sys; sys.exit(0)", "crashed"),
        ("import os; os._exit(0)", "crashed"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("return len(np.ones(10**8))", "crashed"),
        ("for _ in range(10**9): pass", "timed_out"),
        ("return sum(range(10**10))", "timed_out"),
        ("import time; time.sleep(20)", "timed_out"),
    ],
)
def test_one_answer_has_its_verdict_and_the_rest_keep_their_points(grade, body, verdict):
    results = grade(SOLUTION, f"def double(x):\n    {body}")
    assert verdicts(results) == RIGHT | {"double": verdict}


def test_an_exercise_after_a_lost_process_is_unharmed(grade):
    results = grade(SOLUTION, "def spread(x):\n    import os\n    os._exit(1)")
    assert verdicts(results) == RIGHT | {"spread": "crashed"}


def test_each_test_earns_its_points_alone(grade):
    result = grade(SOLUTION, "def double(x):\n    return 2 * x + 0 * x[0]")["double"]
    assert (result.verdict, result.score, result.max_score) == ("crashed", 4, 5)


def test_a_test_after_an_endless_one_can_still_pass(grade):
    result = grade(SOLUTION, "def double(x):\n    for _ in range(len(x) * 10**8): pass\n    return x")[
        "double"
    ]
    assert (result.verdict, result.score) == ("timed_out", 1)


def test_a_crash_gives_the_students_own_cell_and_line(grade):
    result = grade(SOLUTION, "def helper(x):\n    y = 1\n    return x[99]", "def double(x): return helper(x)")
    place = result["double"].evidence.place
    assert (place.cell, place.line, place.text) == (2, 3, "return x[99]")


def test_a_known_mistake_gets_its_hint_on_the_smallest_case(grade):
    result = grade(SOLUTION, "def centre(values):\n    return sum(v for v in values)")["centre"]
    assert result.hint == "That is the total. How many entries share it?"
    assert result.evidence.call.count(",") <= 2


def test_a_misspelt_name_is_pointed_out(grade):
    result = grade(SOLUTION.replace("def double", "def duoble"))["double"]
    assert (result.verdict, "duoble" in result.hint) == ("not_attempted", True)


def test_an_answer_inside_a_class_is_pointed_out(grade):
    result = grade("class Model:\n    def double(self, x): return 2 * x", "def centre(x): pass")["double"]
    assert (result.verdict, result.cause) == ("not_attempted", "general:nested")


def test_a_stub_below_an_answer_is_pointed_out(grade):
    result = grade(SOLUTION, "def double(x):\n    raise NotImplementedError")["double"]
    assert (result.verdict, result.cause) == ("not_attempted", "general:overwritten")


def test_a_global_that_could_not_be_computed_is_traced_to_its_first_cause(grade):
    result = grade(SOLUTION, "X = np.load('absent.npy')\nm = len(X)", "def double(x): return m * x")["double"]
    assert "absent.npy" in result.message
    assert "`m`" in result.hint


@pytest.mark.parametrize(
    ("line", "blamed"), [("w = np.arange(4.0)", True), ("W_ALL = np.arange(4.0)", False)]
)
def test_a_variable_from_outside_is_suspected_but_not_a_constant(grade, line, blamed):
    result = grade(SOLUTION, line, f"def double(x): return np.cos(x * {line.split()[0]}.sum())")["double"]
    assert (result.cause == "general:global") == blamed


def test_an_exercise_is_not_touched_by_what_an_earlier_one_did(grade):
    results = grade(
        SOLUTION,
        "factor = [2]\ndef double(x):\n    return factor[0] * x",
        "def centre(x):\n    factor[0] = 5\n    return x.mean()",
    )
    assert verdicts(results) == RIGHT


@pytest.mark.parametrize("harm", ["np.add = 0", "[np][0].add = 0", "spoil(np)"])
def test_nor_by_what_it_did_to_a_library(grade, harm):
    helpers = "def spoil(library): library.add = 0\ndef double(x): return np.add(x, x)"
    assert verdicts(grade(SOLUTION, helpers, f"def centre(x):\n    {harm}\n    return x.mean()")) == RIGHT


def test_a_student_is_not_touched_by_what_an_earlier_one_did(grade):
    grade(SOLUTION, "np.mean = np.sum = None")
    assert verdicts(grade(SOLUTION)) == RIGHT


def test_replies_seen_before_do_not_pass_an_answer_that_differs_later(grade):
    grade(SOLUTION)
    result = grade(SOLUTION, "def spread(x):\n    return float(np.mean((x - centre(x)) ** 2)) * (len(x) < 5)")
    assert result["spread"].verdict == "wrong"


def test_a_needed_statement_that_never_ends_is_left_out(grade):
    results = grade(SOLUTION, "k = 2", "for _ in range(10**9): k = 2", "def double(x): return k * x")
    assert verdicts(results) == RIGHT


class TestFollowThrough:
    WRONG_CENTRE = "def centre(x): return x.sum()"

    def test_one_mistake_costs_once(self, grade):
        results = grade(SOLUTION, self.WRONG_CENTRE)
        assert verdicts(results) == RIGHT | {"centre": "wrong"}
        assert results["spread"].helped_by == ("centre",)

    @pytest.mark.parametrize(
        "helper",
        [
            "def center(x): return x.mean()",
            "def centre(x): pass",
            "def centre(x): return 1 / 0",
            "def centre(x) return 1",
            "def centre(x): return sum(range(10**10))",
            "from absent import centre",
        ],
    )
    def test_however_the_helper_fails(self, grade, helper):
        results = grade("import numpy as np", helper, "def spread(x): return np.mean((x - centre(x)) ** 2)")
        assert (results["centre"].score or 0, results["spread"].verdict) == (0, "passed")

    @pytest.mark.parametrize("body", ["return 0", "return sum(range(10**10))"])
    def test_a_variable_is_computed_again(self, tmp_path, body):
        tests = "def test_f(student): assert student.f() == 2\ndef test_v(student): assert student.v == 3"
        files = topic("def f(): return 2\nv = f() + 1", tests, **{"topic.toml": "seconds = 0.2"})
        with judging(tmp_path, files) as grade:
            assert grade(f"def f(): {body}\nv = f() + 1")["v"].verdict == "passed"

    def test_a_test_may_feed_one_answer_into_another(self, tmp_path):
        tests = """
        def test_f(student): assert student.f() == 1
        def test_g(student): assert student.g(student.f()) == 2
        """
        with judging(tmp_path, topic("def f(): return 1\ndef g(x): return 2 * x", tests)) as grade:
            right, wrong = (grade(f"def f(): return 5\ndef g(x): return {k} * x")["g"] for k in (2, 3))
        assert (right.verdict, right.helped_by, wrong.verdict) == ("passed", ("f",), "wrong")

    def test_a_lent_object_is_not_blamed_on_the_student(self, tmp_path):
        code = "class M:\n    def f(self): return 1\ndef g(): return M().f()"
        tests = (
            "def test_M(student): assert student.M().f() == 1\ndef test_g(student): assert student.g() == 1"
        )
        with judging(tmp_path, topic(code, tests)) as grade:
            result = grade(code.replace("return 1", "return 2"))["g"]
        assert (result.verdict, result.helped_by) == ("wrong", ())

    def test_a_second_mistake_still_costs(self, grade):
        results = grade(SOLUTION, self.WRONG_CENTRE, "def spread(x): return np.sum((x - centre(x)) ** 2)")
        assert (results["spread"].verdict, results["spread"].cause[:8]) == ("wrong", "general:")

    def test_two_exercises_cannot_answer_each_other(self, grade):
        results = grade(SOLUTION, "def centre(x): return spread(x)\ndef spread(x): return centre(x)")
        assert (results["centre"].score, results["spread"].score) == (0, 0)

    def test_hostile_arguments_to_the_reference_cost_only_that_exercise(self, grade):
        results = grade(SOLUTION, self.WRONG_CENTRE, "def spread(x): return centre(np.ones(5_000_000))")
        assert (results["spread"].score, results["double"].verdict) == (0, "passed")
        assert grade(SOLUTION, self.WRONG_CENTRE)["spread"].verdict == "passed"

    def test_it_can_be_switched_off(self, tmp_path):
        with judging(tmp_path, {"topic.toml": "follow_through = false"}) as grade:
            assert grade(SOLUTION, self.WRONG_CENTRE)["spread"].verdict == "wrong"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return n", "passed"),
        ("sum(range(3_000_000)); return n", "passed"),
        ("return n if n < 2 else sum(range(10**10))", "timed_out"),
        ("return n if n < 2 else -1 if n == 2 else sum(range(10**10))", "wrong"),
    ],
)
def test_asking_cases_together_changes_no_verdict(tmp_path, body, verdict):
    tests = "@pytest.mark.parametrize('n', range(6))\ndef test_f(student, n):\n    assert student.f(n) == n"
    with judging(
        tmp_path, topic("def f(n):\n    return n", tests, **{"topic.toml": "seconds = 0.7"})
    ) as grade:
        result = grade(f"def f(n):\n    {body}")["f"]
    assert result.verdict == verdict
    assert verdict == "passed" or result.evidence.call == "f(2)"
