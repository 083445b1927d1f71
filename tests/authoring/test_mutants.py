import pytest
from support import write

from grader.authoring.verify.mutations import mutants_of
from grader.course import cuts
from grader.course.blanks import Blanks
from grader.course.lesson import Lesson
from grader.course.topic import Course


@pytest.fixture
def mutants(tmp_path):
    def mutants(solution):
        write(tmp_path, {"solutions/t/solution.py": solution})
        blanks = Blanks(Lesson(Course(tmp_path).topic("t")), {"f", "earlier"})
        return {mutant.text: mutant for mutant in mutants_of(blanks, ["f"])}

    return mutants


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("a + b", "a + b -> a - b"),
        ("a / b", "a / b -> a"),
        ("a - b", "a - b -> b - b"),
        ("a**2", "a ** 2 -> a ** 3"),
        ("a > 0.5", "a > 0.5 -> a < 0.5"),
        ("a.sum(axis=-1)", "axis=-1 -> axis=0"),
        ("a.sum()", "a.sum() -> a.mean()"),
        ("a.T", "a.T -> a"),
        ("abs(a)", "abs(a) -> a"),
        ("a[1:]", "a[1:] -> a[0:]"),
        ("-a * -a", "-a -> a (#2)"),
    ],
)
def test_each_kind_of_slip_is_tried(mutants, code, text):
    assert text in mutants(f"def f(a, b):\n    return {code}")


def test_changes_that_no_fair_test_could_catch_are_not_tried(mutants):
    solution = """
        def f(a):
            assert a > 0
            raise ValueError(f"{a + 1}")
            return a.reshape(-1) + 1e-12
    """
    assert mutants(solution) == {}


def test_removed_helpers_are_mutated_but_given_code_and_other_exercises_are_not(mutants):
    solution = """
        def _helper(x):
            return -x
        def earlier(x):
            return x + 1
        def f(x):
            x = x * 2
            ### BEGIN SOLUTION
            return _helper(earlier(x))
            ### END SOLUTION
    """
    assert list(mutants(solution)) == ["_helper: -x -> x"]


def test_a_mutants_text_does_not_depend_on_layout(mutants):
    assert list(mutants("def f(x):\n    return x*2")) == list(
        mutants("\n\ndef f(x):\n  return (x\n * 2)  # hi")
    )


def test_a_mutant_is_the_code_that_its_text_says(mutants):
    mutant, names = mutants("def f(a, b):\n    return (a + b) * a")["a + b -> a - b"], {}
    exec(cuts.apply(mutant.statement.cell, [mutant.cut()]), names)
    assert names["f"](5, 2) == 15
