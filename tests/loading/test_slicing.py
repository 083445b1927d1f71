"""What runs, and what is left out."""

import sys
import warnings

import numpy as np
import pytest
from support import ROOT

from grader.loading.document import read_document
from grader.loading.passages import SELF_CHECK

SETUP = "%matplotlib inline\nimport numpy as np, pandas as pd\nimport matplotlib.pyplot as plt"
ANSWERS = """
    LIMIT = 500
    def sigmoid(z):
        return 1 / (1 + np.exp(-np.clip(z, -LIMIT, LIMIT)))
    def fit(X, y, steps=10):
        theta = np.zeros(X.shape[1])
        for _ in range(steps):
            theta += X.T @ (y - sigmoid(X @ theta))
        return theta
"""
NEEDED = ["import numpy as np, pandas as pd", "LIMIT = 500", "def sigmoid(z):", "def fit(X, y, steps=10):"]
DEMOS = [
    "plt.plot(sigmoid(np.linspace(-LIMIT, LIMIT)))\nplt.rcParams['font.size'] = 9\nplt.show()",
    "data = pd.read_csv('absent.csv')\ndata.columns = ['x', 'y']\npd.set_option('display.width', 9)",
    "X = np.loadtxt('absent.txt')\nfor i in range(10**9):\n    theta = fit(X, y)\n    theta[0] += 1",
    "draws = [np.random.rand() for _ in range(100_000)]",
    "import utils\nfrom course.tools import submit\nsubmit(sigmoid, fit)",
    "name = input('Your name: ')",
    "assert sigmoid(0) == 3\nraise SystemExit",
    "import urllib.request\nurl = input()\nurllib.request.urlretrieve(url, 'data.csv')\n!unzip data.zip",
    "check('sigmoid')\ncheck()\nhelp(fit)\nsigmoid?",
    "def show(f):\n    plt.plot(f(np.arange(3)))\nshow(sigmoid)",
    "%timeit fit(X, y)",
    "%%time\ntheta = fit(X, y, steps=10**9)",
    "while True:\n    pass",
    "if __name__ == '__main__':\n    print(fit(X, y))",
]


@pytest.mark.parametrize("demo", DEMOS)
def test_a_demo_is_left_out(load, demo):
    loaded = load(SETUP, ANSWERS, demo, functions="sigmoid fit")
    assert loaded.ran == NEEDED
    assert loaded.program.modules == {"numpy"}
    assert loaded.program.is_pure
    assert loaded.names["fit"](np.zeros((2, 1)), np.ones(2)) == 0


@pytest.mark.parametrize(
    "code",
    [
        "def f(x): pass\nf = np.poly1d([1, 0]) * 2",
        "p = np.poly1d([1, 0])\np = p * 2\ndef f(x): return p(x)",
        "def f(x): return 0\nf, g = [lambda x: 2 * x, 0]",
        "def f(x): return 0\ndef make(): return lambda x: 2 * x\nf = make()",
        "def f(x): return 0\ndef first(a): return a\ndef g(x): return 2 * x\nf = first(g)",
    ],
)
def test_what_may_be_a_new_function_is_no_demo(load, code):
    assert load("import numpy as np", code, functions="f").names["f"](3) == 6


def test_a_variable_needs_neither_plots_nor_what_shares_no_data_with_it(load):
    needed = ["prior = np.array([0.4, 0.6])", "p = np.dot(prior, [2 / 8, 3 / 4])", "other = prior[::-1]"]
    plots = "fig, ax = plt.subplots()\nax.plot(np.log(prior))\nplt.bar([0, 1], prior)"
    loaded = load(
        SETUP, needed[0], plots, needed[1], "draws = simulate(10**9)", needed[2], values="p", run=False
    )
    assert loaded.ran == [NEEDED[0], *needed]


@pytest.mark.parametrize("line", ["import absent, math", "import math, absent", "from math import no, pi"])
def test_a_missing_import_does_not_take_its_neighbours(load, line):
    uses = (
        "def f(debug=False):\n    return (absent, no) if debug else (math.pi if 'math' in globals() else pi)"
    )
    loaded = load(line, uses, functions="f")
    assert loaded.names["f"]() == np.pi
    assert [isinstance(error, ImportError) for error in loaded.errors] == [True]


def test_a_type_hint_needs_no_import(load):
    loaded = load("import absent", "def f(x: absent.Tensor) -> absent.Tensor: return x", functions="f")
    assert (loaded.names["f"](1), loaded.program.modules) == (1, set())


def test_a_statement_that_fails_leaves_the_earlier_value(load):
    assert load("p = 0.55", "p = open('absent').read()", values="p").names["p"] == 0.55


def test_one_failure_in_a_main_block_spares_the_rest(load):
    script = "if __name__ == '__main__':\n    p = open('absent').read()\n    q = 2\n"
    assert load(script=script, values="p q").names["q"] == 2


def test_a_cell_that_was_run_before_the_import_above_it_works(load):
    loaded = load(
        "def f(x):\n    return g(x)", "def g(x):\n    return math.sqrt(x)", "import math", functions="f"
    )
    assert loaded.names["f"](4) == 2


@pytest.mark.parametrize(
    "demo", ["f = f(1)", "f = 3", "f = None", "for f in range(3): pass", "del f", "f, n = [1, 2]"]
)
def test_a_function_is_the_last_callable_bound_to_its_name(load, demo):
    cells = ["def f(x): return x + 1\ndef g(x): return 2 * f(x)", demo]
    assert load(*cells, functions="f").names["f"](1) == 2
    assert load(*cells, functions="g").names["g"](1) == 4


def test_a_reused_name_serves_both_the_function_and_a_variable(load):
    names = load("def f(x): return x + 1", "f = f(1)\np = f * 10", functions="f", values="p").names
    assert (names["f"](5), names["p"]) == (6, 20)


@pytest.mark.parametrize(
    "cell",
    [
        "def f(x): return x\nf = (lambda g: lambda x: g(x) + 1)(f)",
        "def f(n):\n    return lambda x: x + n\nf = f(1)",
        "def add(x): return x + 1\ndef f(): return add\nf = f()",
        "def f(x): return x\nif f(1) != 2:\n    def f(x): return x + 1",
        "import numpy as np\ndef f(x): return x + 1\nf = np.vectorize(f)",
    ],
)
def test_a_name_that_is_rebound_to_another_callable_has_that_one(load, cell):
    assert load(cell, functions="f").names["f"](1) == 2


def test_a_demo_that_hides_a_builtin_does_not_break_a_function(load):
    assert load("def f(xs): return sum(xs)", "sum = f([1])", functions="f").names["f"]([1, 2]) == 3


def test_a_name_that_a_function_looks_at_keeps_its_final_value(load):
    loaded = load("hook = len\nhook = None", "def f(x): return hook(x) if hook else x", functions="f")
    assert loaded.names["f"]("ab") == "ab"


def test_a_function_sees_global_data_as_the_notebook_left_it(load):
    loaded = load("table = {}\ndef f(k): return table[k]", "for k in 'ab':\n    table[k] = 1", functions="f")
    assert loaded.names["f"]("b") == 1


@pytest.mark.parametrize(
    "setting",
    [
        "np.seterr(all='raise')",
        "sys.setrecursionlimit(9000)",
        "os.environ['A'] = '1'",
        "warnings.simplefilter('error')",
        "np.exp = np.expm1",
        "numpy.exp = np.expm1",
    ],
)
def test_a_setting_that_a_function_may_feel_is_kept(load, setting):
    cells = ["import numpy, numpy as np, os, sys, warnings", "def f(x): return np.exp(x)", setting]
    loaded = load(*cells, functions="f", run=False)
    assert loaded.ran[-1] == setting


def test_a_helper_module_is_imported_and_its_own_imports_are_known(load):
    modules = {
        "mine.py": "from tools.deep import two\ndef f(): return two()",
        "tools/deep.py": "import math\ntwo = lambda: 2",
    }
    loaded = load("from mine import f", functions="f", modules=modules)
    assert loaded.names["f"]() == 2
    assert "math" in loaded.program.modules
    assert not loaded.program.is_pure


def test_pylab_brings_numpy_in(load):
    assert load("%pylab inline", "x = sqrt(4) + np.ones(1)[0]", values="x").names["x"] == 3


def test_the_self_check_is_never_loaded_but_what_is_typed_below_it_is(load):
    setup = "# gradewell: self-check\nexec(unpack('...'))\nx = 1"
    assert load(setup, "y = 2", values="x y").ran == ["y = 2"]
    for loaded in (load(f"{setup}\n\ny = 2", values="x y"), load(script=f"{setup}\n\ny = 2", values="x y")):
        assert [(step.place.line, step.place.text) for step in loaded.program.steps] == [(5, "y = 2")]


def test_a_released_setup_cell_is_skipped_after_a_formatter_and_a_student_have_been_at_it(load):
    stub = read_document((ROOT / "assignments/lwr/lwr.ipynb").read_bytes(), "lwr.ipynb")
    (setup,) = (cell.source for cell in stub.cells if SELF_CHECK in cell.source)
    loaded = load(setup.replace("\n    ", "\n\n    ") + "\ny = 2", values="y")
    assert (loaded.ran, loaded.source.defined) == (["y = 2"], {"y"})


def test_a_prompt_inside_an_answer_fails_at_once(load):
    with pytest.raises(EOFError, match="input"):
        load("def f(): return input('x?')", functions="f").names["f"]()


def test_loading_leaves_the_main_module_as_it_was(load):
    main = sys.modules["__main__"]
    assert load("x = __name__\nx += 1 / 0", values="x").names["x"] == "__main__"
    assert sys.modules["__main__"] is main


def test_the_compilers_warnings_are_not_ours_to_show(load):
    with warnings.catch_warnings(action="error"):
        assert load("x = '\\d' is 1", values="x").names["x"] is False
