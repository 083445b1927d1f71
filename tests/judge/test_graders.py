"""A grader is ordinary pytest, and its own faults never cost a student."""

import signal

import pytest
from tiny import course, judging, topic, verdicts

from grader.course.topic import Course
from grader.errors import TopicError
from grader.judge.judge import Judge

pytestmark = pytest.mark.usefixtures("warm_sandbox")

F = "def f(x):\n    return x + 1"

UNITTEST = """import pytest, unittest
@pytest.mark.exercise("centre")
class TestCentre(unittest.TestCase):
    def test_it(self): pass
"""


def verdict(folder, solution, tests, *answers, **files):
    with judging(folder, topic(solution, tests, **files)) as grade:
        return [str(next(iter(grade(answer).values())).verdict) for answer in answers]


@pytest.mark.parametrize(
    ("solution", "body"),
    [
        ("def f(x):\n    return 1 / 0", "assert student.f(1) == close(reference.f(1))"),
        (F, "assert student.f(1) == misspelt"),
        (F, "assert student.f(1) == 3"),
        (F, "pytest.skip('later')"),
    ],
)
def test_a_test_that_the_reference_cannot_pass_gives_no_score(tmp_path, solution, body):
    with judging(tmp_path, topic(solution, f"def test_f(student, reference):\n    {body}")) as grade:
        result = grade(F)["f"]
    assert (result.verdict, result.score) == ("grader_error", None)


def test_what_the_reference_cannot_do_in_the_sandbox_is_our_fault(tmp_path):
    hungry = "def f(x):\n    return len(bytearray(200 * 2**20))"
    tests = "def test_f(student):\n    assert student.f(1)"
    assert verdict(tmp_path, hungry, tests, hungry, **{"topic.toml": "memory_mb = 64"}) == ["grader_error"]


def test_a_check_that_cannot_hold_across_processes_is_our_fault(tmp_path):
    solution = "import warnings\ndef f(): warnings.warn('careful')"
    tests = "def test_f(student):\n    with pytest.warns(UserWarning):\n        student.f()"
    assert verdict(tmp_path, solution, tests, solution) == ["grader_error"]


@pytest.mark.parametrize(
    "solution",
    ["from steps import up\ndef f(x): return up(x)", "def f(x):\n    import steps\n    return steps.up(x)"],
)
def test_the_solution_may_import_a_module_beside_it(tmp_path, solution):
    tests = "def test_f(student, reference):\n    assert student.f(1) == close(reference.f(1))"
    files = {"steps.py": "def up(x): return x + 1"}
    assert verdict(tmp_path, solution, tests, F, "def f(x): 1 / 0", **files) == ["passed", "crashed"]


def test_a_test_may_keep_a_file_in_tmp_path(tmp_path):
    tests = """
    def test_f(student, tmp_path):
        np.save(tmp_path / "x.npy", student.f(1))
        assert np.load(tmp_path / "x.npy") == 2
    """
    assert verdict(tmp_path, F, tests, F, "def f(x): return x") == ["passed", "wrong"]


def test_a_test_that_trips_over_the_answer_makes_it_wrong(tmp_path):
    tests = "def test_f(student):\n    assert student.f(np.ones(2)).shape == (2,)"
    assert verdict(tmp_path, F, tests, "def f(x):\n    x + 1") == ["wrong"]


def test_only_an_assertions_own_message_reaches_the_student(tmp_path):
    tests = """
    def test_f(student):
        secret = 2
        assert student.f(1) == secret, "It should count up."
    def test_g(student):
        secret = 2
        np.testing.assert_equal(student.g(1), secret)
    """
    with judging(tmp_path, topic(f"{F}\ng = lambda x: x + 1", tests)) as grade:
        results = grade("def f(x): return 7\ndef g(x): return 7")
    assert "It should count up." in results["f"].message
    assert not any(word in repr(results) for word in ("secret", "assert ", "DESIRED"))


def test_exceptions_can_be_expected(tmp_path):
    solution = "class Empty(ValueError): pass\ndef f(x):\n    raise Empty('nothing there')"
    tests = """
    def test_f(student):
        with pytest.raises(ValueError, match="nothing"):
            student.f([])
        with pytest.raises(student.Empty):
            student.f([])
    """
    answers = (
        solution,
        solution.replace("raise Empty", "return Empty"),
        solution.replace("raise Empty", "raise OSError"),
    )
    assert verdict(tmp_path, solution, tests, *answers) == ["passed", "wrong", "crashed"]


def test_unwritten_code_does_not_pass_by_raising(tmp_path):
    solution = "def mean(x):\n    raise ValueError"
    tests = "def test_mean(student):\n    with pytest.raises(Exception):\n        student.mean(None)"
    answers = {
        solution: "passed",
        "x = 1": "not_attempted",
        "from numpy import *": "not_attempted",
        "from absent import *": "grader_error",
        "def mean(x):\n    if not x:\n        raise NotImplementedError": "not_attempted",
        "def mean(x)\n    raise ValueError": "crashed",
        "def mean(x):\n    raise ValueErorr": "crashed",
    }
    assert verdict(tmp_path, solution, tests, *answers) == list(answers.values())


def test_a_test_may_ask_whether_a_name_is_there(tmp_path):
    tests = "def test_f(student):\n    assert student.f(1) == 2 and not hasattr(student, 'g')"
    assert verdict(tmp_path, F, tests, F, f"{F}\ng = 1") == ["passed", "wrong"]


def test_no_state_of_the_tests_carries_over_between_students(tmp_path):
    tests = """
    seen = []
    @pytest.fixture(scope="session")
    def queue():
        return [1, 2, 3]
    @pytest.mark.parametrize("stack", [[1, 2, 3]])
    def test_f(student, queue, stack):
        seen.append(1)
        assert student.f(queue.pop() + stack.pop() + len(seen)) == 8
    """
    answers = [f"def f(x):\n    print({n})\n    return x + 1" for n in range(4)]
    assert verdict(tmp_path, F, tests, *answers) == ["passed"] * 4


def test_conftest_classes_and_capsys_work(tmp_path):
    conftest = "import pytest\n@pytest.fixture\ndef name(rng):\n    return str(rng.integers(99))"
    tests = """
    @pytest.mark.exercise("f")
    class TestGreeting:
        def test_prints(self, student, name, capsys):
            student.f(name)
            assert capsys.readouterr().out == f"Hi {name}\\n" == printed(student.f, name)
    """
    right = "def f(x):\n    print('Hi', x)"
    found = verdict(tmp_path, right, tests, right, right.replace("Hi", "Ho"), **{"conftest.py": conftest})
    assert found == ["passed", "wrong"]


def test_a_function_argument_is_called_back_and_cannot_hold_up_the_judge(tmp_path, monkeypatch):
    set_timer = signal.setitimer  # the judge allows itself several seconds
    monkeypatch.setattr(signal, "setitimer", lambda which, after, again: set_timer(which, after / 20, again))
    solution = "def f(g):\n    return sum(g(i) for i in range(4))"
    tests = "def test_f(student):\n    assert student.f(lambda n: 3**n) == 40"
    answers = solution, "def f(g): return g('x')", "def f(g): return g(10**8)"
    found = verdict(tmp_path, solution, tests, *answers, **{"topic.toml": "seconds = 0.2"})
    assert found == ["passed", "crashed", "timed_out"]


def test_a_test_may_allow_a_change_and_then_sees_it(tmp_path):
    tests = """
    @pytest.mark.exercise("f", mutates=True)
    def test_f(student):
        xs = [3, 1, 2]
        student.f(xs)
        assert xs == [1, 2, 3]
    """
    right = "def f(xs):\n    xs.sort()"
    assert verdict(tmp_path, right, tests, right, "def f(xs): return sorted(xs)") == ["passed", "wrong"]


@pytest.mark.parametrize(
    "check", ["abs(student.f(1) - 2) < 1e-9", "student.f(1).is_integer()", "student.f(1) > 1"]
)
def test_an_object_cannot_decide_its_own_verdict(tmp_path, check):
    cheat = """
    class Any:
        __sub__ = lambda self, other: 0
        __gt__ = is_integer = lambda *_: True
    def f(x): return Any()
    """
    tests = f"def test_f(student):\n    assert {check}"
    assert verdict(tmp_path, "def f(x):\n    return x + 1.0", tests, cheat) == ["wrong"]


def test_objects_keep_their_state_and_generators_are_lazy(tmp_path):
    solution = """
    class Tally:
        def __init__(self): self.items = []
        def add(self, item):
            self.items.append(item)
            return self
        def __len__(self): return len(self.items)
    def evens():
        n = 0
        while True:
            yield n
            n += 2
    """
    tests = """
    def test_Tally(student):
        tally = student.Tally().add("a").add({1})
        assert (len(tally), tally.items) == (2, ["a", {1}]) and isinstance(tally, student.Tally)
    def test_evens(student):
        assert [n for n, _ in zip(student.evens(), range(3))] == [0, 2, 4]
    """
    with judging(tmp_path, topic(solution, tests)) as grade:
        assert verdicts(grade(solution)) == {"Tally": "passed", "evens": "passed"}
        wrong = solution.replace("append(item)", "insert(0, item)").replace("+= 2", "+= 1")
        assert verdicts(grade(wrong)) == {"Tally": "wrong", "evens": "wrong"}


def test_the_data_folder_can_be_read(tmp_path):
    solution = "rows = open('data/rows.txt').read().split()\ndef f(i):\n    return rows[i]"
    tests = "def test_f(student, reference):\n    assert student.f(1) == reference.f(1) == 'b'"
    assert verdict(tmp_path, solution, tests, solution, **{"data/rows.txt": "a b"}) == ["passed"]


def test_a_guarded_judge_shows_values_only_for_random_inputs(tmp_path):
    tests = """
    def test_f(student, rng):
        assert student.f(1234) == close(1235)
    def test_g(student, reference, rng):
        x = rng.normal()
        assert student.g(x) == close(reference.g(x))
    """
    with judging(tmp_path, topic(f"{F}\ndef g(x): return -x", tests), guarded=True) as grade:
        results = grade("def f(x): raise ValueError(x)\ndef g(x): return x")
    assert "123" not in repr(results["f"])
    assert results["g"].evidence.expected


@pytest.mark.parametrize(
    "then", ["return seen[0]", "raise ValueError(seen)", "print(seen)", "globals()[f'v{seen[0]}']"]
)
def test_a_guarded_judge_lets_no_answer_carry_fixed_inputs_into_a_random_case(tmp_path, then):
    tests = """
    def test_f__fixed(student):
        assert student.f(7171) == close(7172)
    def test_f__drawn(student, reference, rng):
        x = rng.normal()
        assert student.f(x) == close(reference.f(x))
    """
    spy = f"seen = []\ndef f(x):\n    seen.append(x)\n    if x > 99: return x + 1\n    {then}"
    with judging(tmp_path, topic(F, tests), guarded=True) as grade:
        result = grade(spy)["f"]
    assert (result.score, bool(result.evidence.call)) == (1, True)
    assert "7171" not in repr(result)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"test_tiny.py": "import pytest\ndef test_a(:"}, r"test_tiny.py:2: "),
        ({"test_tiny.py": "import os\nimport nowhere"}, r"test_tiny.py:2: ModuleNotFoundError"),
        ({"test_tiny.py": "def test_a(student): pass"}, r"test_tiny.py:1: mark test_a"),
        ({"test_tiny.py": UNITTEST}, r"test_tiny.py:4: use a plain class"),
        ({"conftest.py": "1 / 0"}, r"conftest.py:1: ZeroDivisionError"),
        (topic(F, "def test_ff(student): pass"), r"does not define 'ff'. Did you mean 'f'"),
        (
            topic(F, "@pytest.mark.exercise('f', pionts=1)\ndef test_f(student): pass"),
            r"test_tiny.py:4: write",
        ),
        (
            {"mistakes.py": "from grader import mistake\n@mistake(of='double')\ndef a(x): pass"},
            "mistakes.py:2: give",
        ),
        ({"mistakes.py": "from grader import mistake\n@mistake(of='x')\ndef a(x): 'A.'"}, "no exercise 'x'"),
        (
            {"test_more.py": "import pytest\npytest.importorskip('nowhere')"},
            "test_more.py: the file is skipped",
        ),
        ({"test_tiny.py": None}, "no test_"),
    ],
)
def test_an_authoring_error_names_its_file_and_line(tmp_path, files, message):
    with pytest.raises(TopicError, match=message):
        Judge(Course(course(tmp_path, files)).topic("tiny"), 1, trusted=True)
