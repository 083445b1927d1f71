"""`forbid` goes by the object that is used, however it was reached."""

import pytest
from tiny import SOLUTION, judging

NAMES = ["numpy.var", "statistics", "packaging.utils", "sorted", "numpy.ndarray.std", "numpy.exp2"]
FORBID = f"forbid = {NAMES}"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with judging(tmp_path_factory.mktemp("course"), {"topic.toml": FORBID}) as grade:
        yield grade


@pytest.mark.parametrize(
    ("code", "used"),
    [
        ("def spread(x): return np.var(x)", "numpy.var"),
        ("from numpy import var as v\ndef spread(x): return v(x)", "numpy.var"),
        ("from numpy import *\ndef spread(x): return var(x)", "numpy.var"),
        ("spread = np.var", "numpy.var"),
        ("def spread(x): return getattr(np, 'v' + 'ar')(x)", "numpy.var"),
        ("def spread(x): return np._core.fromnumeric.var(x)", "numpy.var"),
        ("def spread(x): return __import__('statistics').pvariance(x)", "statistics.pvariance"),
        (
            "import importlib as i\ndef spread(x): i.import_module('packaging.utils').canonicalize_name('a')",
            "packaging.utils",
        ),
        ("import mine\ndef spread(x): return mine.spread(x)", "numpy.var"),
        ("def spread(x):\n    try: np.var(x)\n    except Exception: pass\n    return x.var()", "numpy.var"),
        ("def spread(x): return np.array(sorted(x)).var()", "sorted"),
        ("def spread(x): return x.std() ** 2", "numpy.ndarray.std"),
        ("def spread(x): return x.var() * np.exp2(0)", "numpy.exp2"),
    ],
)
def test_the_report_names_what_was_used(grade, code, used):
    results = grade(SOLUTION, code, extras={"mine.py": b"import numpy\ndef spread(x): return numpy.var(x)"})
    assert (results["spread"].verdict, results["centre"].verdict) == ("wrong", "passed")
    assert used in results["spread"].message


@pytest.mark.parametrize(
    "code",
    [
        "from numpy import *\nimport statistics",
        "print(np.var([1, 2]))",
        "def spread(x): return np.nanvar(x.astype(int)) * 0 + np.std(x) ** 2",
        "def sorted(x): return x\ndef spread(x): return sorted(x).var()",
    ],
)
def test_imports_demos_and_libraries_own_use_do_not_count(grade, code):
    assert grade(SOLUTION, code)["spread"].verdict == "passed"
