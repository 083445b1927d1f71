"""Which of a solution's code reaches students."""

from textwrap import dedent, indent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from grader.course.blanks import Blanks
from grader.course.lesson import Lesson
from grader.course.topic import Course
from grader.errors import TopicError

BLANK = "    # YOUR CODE HERE\n    raise NotImplementedError"


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")

    def blank(solution, *graded):
        write(course, {"solutions/t/solution.py": solution})
        return Blanks(Lesson(Course(course).topic("t")), graded)

    return blank


def stub(blanks):
    sources = (blanks.source(cell) for cell in blanks.lesson.cells if cell.kind == "code")
    return "\n".join(filter(None, sources))


def test_only_the_marked_part_of_a_function_goes(blank):
    solution = '''
        def f(x):
            """Doc."""
            x = list(x)
            ### BEGIN SOLUTION
            y = secret(x)
            ### END SOLUTION
            return y
    '''
    assert stub(blank(solution, "f")) == f'def f(x):\n    """Doc."""\n    x = list(x)\n{BLANK}\n    return y'


@pytest.mark.parametrize(
    ("solution", "expected"),
    [
        ("def f(x):\n    # secret\n    return secret\n    # secret\n", f"def f(x):\n{BLANK}"),
        ("def f(é): return secret  # secret", f"def f(é):\n{BLANK}"),
        ('def f():\n    """A\n    # b"""\n    return secret', f'def f():\n    """A\n    # b"""\n{BLANK}'),
        ("f = lambda x, k=2: secret", f"def f(x, k=2):\n{BLANK}"),
        ("f = secret(\n    1)", "f = None  # YOUR CODE HERE"),
        ("f = []\nfor x in secret:\n    f.append(x)", "f = None  # YOUR CODE HERE"),
        ("def f():\n    return secret\nf = f()", f"def f():\n{BLANK}\nf = f()"),
        (
            "class f:\n    k = 1\n    def m(self):\n        return secret",
            f"class f:\n    k = 1\n    def m(self):\n{indent(BLANK, '    ')}",
        ),
        (
            '### BEGIN SOLUTION\ndef f():\n    "Doc."\n    return secret\n### END SOLUTION',
            f'def f():\n    "Doc."\n{BLANK}',
        ),
        ("# begin solution\nstep = secret\nf = step\n# end solution", "f = None  # YOUR CODE HERE"),
    ],
)
def test_an_exercise_keeps_only_its_heading_however_it_is_written(blank, solution, expected):
    assert stub(blank(solution, "f")) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("class f(Enum):\n    RED = secret", "class f(Enum):\n    pass  # YOUR CODE HERE"),
        ("class f: k = secret", "class f:\n    pass  # YOUR CODE HERE"),
        ('class f:\n  "Doc."\n  # secret', 'class f:\n  "Doc."\n  pass  # YOUR CODE HERE'),
        (
            '@dataclass\nclass f:\n    "Doc."\n    secret: int\n    # secret\n    def m(self): return secret',
            f'@dataclass\nclass f:\n    "Doc."\n\n    def m(self):\n{indent(BLANK, "    ")}',
        ),
        (
            "class f:\n    if secret:\n        def m(self): ...\n    class g:\n        k = secret",
            "class f:\n    class g:\n        pass  # YOUR CODE HERE",
        ),
    ],
)
def test_a_class_between_markers_keeps_only_its_signatures_and_docstrings(blank, code, expected):
    assert stub(blank(f"### BEGIN SOLUTION\n{code}\n### END SOLUTION", "f")) == expected


def test_a_graded_class_with_no_methods_loses_its_attributes_even_without_markers(blank):
    solution = 'from enum import Enum\nclass f(Enum):\n    "Doc."\n    RED = 7'
    assert stub(blank(solution, "f")) == solution.replace("RED = 7", "pass  # YOUR CODE HERE")


def test_helpers_go_unless_the_stub_uses_or_mentions_them(blank):
    blanks = blank(
        '''
        LIMIT = 3
        _WEIGHT = 0.7
        # Does the real work.
        def core(x):
            return inner(x) * _WEIGHT
        def inner(x):
            return x + LIMIT
        def offered(x):
            return x
        def show(x):
            print(x)
        def f(x):
            """The core idea: you may call `offered`."""
            show(x)
            return core(offered(x))
        data = [1, 2]
        total = sum(data)
        mean = total / 2
        show([core for core in data])
        ''',
        "f",
        "mean",
    )
    assert {name for s in blanks.helpers for name in s.binds} == {"_WEIGHT", "core", "inner", "total"}
    assert "real work" not in stub(blanks)
    assert "LIMIT = 3" in stub(blanks)


def test_beside_markers_only_private_helpers_go(blank):
    solution = """
        def given(x):
            return x
        def _private(x):
            return x
        def f(x):
            ### BEGIN SOLUTION
            return _private(given(x))
            ### END SOLUTION
    """
    assert [set(s.binds) for s in blank(solution, "f").helpers] == [{"_private"}]


def test_a_removed_name_that_the_lesson_goes_on_to_use_gets_a_blank(blank):
    solution = "### BEGIN SOLUTION\nx = 1\nsplit = x\np = 2\n### END SOLUTION\nfor x in split:\n    print(x)"
    assert stub(blank(solution, "p")).splitlines()[:3] == [
        "split = None  # YOUR CODE HERE",
        "p = None  # YOUR CODE HERE",
        "for x in split:",
    ]


@pytest.mark.parametrize(
    "forgotten",
    ["def g():\n    return 2", "def g():\n    ### BEGIN SOLUTION\n    return 2\n    ### END SOLUTION"],
)
def test_an_exercise_without_a_test_is_noticed_and_still_hidden(blank, forgotten):
    blanks = blank(f"def f():\n    return 1\n{forgotten}", "f")
    assert [set(s.binds) for s in blanks.untested()] == [{"g"}]
    assert "return" not in stub(blanks)


def test_markers_in_the_middle_of_a_statement_are_an_error(blank):
    with pytest.raises(TopicError, match=r"solution\.py:2: the markers must enclose whole statements"):
        blank("x = [\n### BEGIN SOLUTION\n1,\n### END SOLUTION\n]", "x")


BODIES = st.lists(
    st.sampled_from(
        [
            "x = secret",
            "# secret",
            "",
            "if x:\n    secret()",
            "y = (\nsecret)",
            "def inner():\n    return secret",
        ]
    ),
    max_size=4,
).map(lambda lines: "\n".join([*lines, "return secret"]))


@given(st.lists(st.tuples(BODIES, st.booleans(), st.booleans(), st.booleans()), min_size=1, max_size=3))
def test_no_word_of_any_body_survives_and_the_stub_is_valid_python(blank, exercises):
    solution = ""
    for index, (body, is_marked, is_method, has_cell) in enumerate(exercises):
        body = f"### BEGIN SOLUTION\n{body}\n### END SOLUTION" if is_marked else body
        code = f"def f{index}(x):\n" + indent(f'"""Public {index}."""\n{body}', "    ")
        code = f"class f{index}:\n{indent(code, '    ')}" if is_method else code
        solution += "# %%\n" * has_cell + code + "\n"
    text = stub(blank(dedent(solution), *(f"f{index}" for index in range(len(exercises)))))
    compile(text, "stub", "exec")
    assert "secret" not in text
    assert text.count("Public") == text.count("raise NotImplementedError") == len(exercises)
