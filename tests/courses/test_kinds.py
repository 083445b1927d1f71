"""Text, containers, generators, output and libraries, as answers across the sandbox."""

import os

import pytest
from tiny import judging, topic

SOLUTION = """
def shout(text): return text.upper() + "!"
def letters(text): return set(text)
def index(words):
    return {w: {"at": [i for i, x in enumerate(words) if x == w], "size": (len(w),)} for w in words}
def pairs(xs): yield from zip(xs, xs[1:])
def count(n):
    for i in range(n): print(i)
def slope(x, y): return float(((x - x.mean()) @ y) / ((x - x.mean()) @ x))
"""
TESTS = """
def test_shout(student): assert student.shout("straße 北") == close("STRASSE 北!")
def test_letters(student): assert student.letters("abca") == close({"a", "b", "c"})
def test_index(student, reference):
    assert student.index(["to", "be", "to"]) == close(reference.index(["to", "be", "to"]))
def test_pairs(student): assert list(student.pairs([1, 2, 3])) == close([(1, 2), (2, 3)])
def test_count(student): assert printed(student.count, 2) == close("0\\n1\\n")
def test_slope(student, reference, rng):
    x, y = rng.normal(size=(2, 6))
    assert student.slope(x, y) == close(reference.slope(x, y))
"""
INDEX = """
from collections import defaultdict
def index(words):
    found = defaultdict(lambda: defaultdict(list))
    for i, w in enumerate(words, {}):
        found[w]["size"] = [len(w)]
        found[w]["at"].append(i)
    return found
"""


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    with judging(tmp_path_factory.mktemp("course"), topic(SOLUTION, TESTS)) as grade:
        yield lambda code: [r for r in grade(SOLUTION, code).values() if r.verdict != "passed"]


@pytest.mark.parametrize(
    "code",
    [
        "import numpy as np\ndef shout(text): return np.str_(text.upper() + '!')",
        "def letters(text): return frozenset(text)",
        INDEX.format(0),
        "from itertools import pairwise as pairs",
        "def pairs(xs): return [xs[i : i + 2] for i in range(len(xs) - 1)]",
        "import sys\ndef count(n): sys.stdout.writelines(f'{i}\\n' for i in range(n))",
        "from scipy.stats import linregress\ndef slope(x, y): return linregress(x, y).slope",
        "import pandas as pd\ndef slope(x, y): return pd.Series(x).cov(pd.Series(y)) / pd.Series(x).var()",
        "from sklearn.linear_model import LinearRegression as Line\n"
        "def slope(x, y): return Line().fit(x[:, None], y).coef_",
    ],
)
def test_what_means_the_same_passes(failures, code):
    assert failures(code) == []


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def shout(text): return text + '!'", "gave 'straße 北!', and should give 'STRASSE 北!'"),
        ("def letters(text): return {'a', 'z'}", "gave {'a', 'z'}, and should give {'a', 'b', 'c'}"),
        ("def letters(text): return sorted(set(text))", "gave ['a', 'b', 'c'], and should give {"),
        (INDEX.format(1), "['to']['at'] gave [1, 3], and should give [0, 2]"),
        ("def index(words): return {'to': 1, 'or': 2}", "Missing: 'be'. Not expected: 'or'."),
        ("def pairs(xs): yield xs[0], xs[1]", "is [(1, 2)], and should be [(1, 2), (2, 3)]"),
        ("def count(n): print(0)", "On line 2, count(2) printed nothing, and should print '1'."),
    ],
)
def test_a_wrong_value_is_shown(failures, code, message):
    [failed] = failures(code)
    assert (failed.verdict, message in failed.message) == ("wrong", True), failed.message


def test_a_generator_that_goes_on_too_long_costs_one_exercise(failures):
    [failed] = failures("def pairs(xs):\n    for _ in range(10**4): yield 1, 2")
    assert (failed.name, failed.score) == ("pairs", 0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="children share nothing without fork")
def test_what_the_solution_imports_is_loaded_once_for_all_students(tmp_path):
    """The answer imports no library, so whatever it finds was there before it started."""
    solution = "import scipy.stats\ndef f(): return float(scipy.stats.norm.cdf(0))"
    tests = "\ndef test_f(student): assert student.f() == close(0.5)"
    spy = "import sys\ndef f(): return sorted({'scipy.stats', 'scipy.io'} & sys.modules.keys())"
    with judging(tmp_path, topic(solution, tests)) as grade:
        assert "gave ['scipy.stats']" in grade(spy)["f"].message


def test_a_forbidden_method_is_seen_through_its_decorators(tmp_path):
    solution = "import pandas as pd\ndef f(xs): return pd.Series(xs).sum() / len(xs)"
    tests = "\ndef test_f(student): assert student.f([1, 3]) == close(2)"
    with judging(
        tmp_path, topic(solution, tests, **{"topic.toml": 'forbid = ["pandas.Series.mean"]'})
    ) as grade:
        direct = grade(solution, "def f(xs): return pd.Series(xs).mean()")["f"]
        inside = grade(solution, "def f(xs): return pd.Series(xs).describe()['mean']")["f"]
    assert ("without pandas.Series.mean" in direct.message, inside.verdict) == (True, "passed")
