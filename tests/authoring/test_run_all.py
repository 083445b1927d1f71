"""What a student sees, cell by cell, in a real kernel."""

from textwrap import dedent

import pytest
from jupyter_client.manager import start_new_kernel

STUB = "def fit(x):\n    raise NotImplementedError"
MODEL = """
class Model:
    def fit(self):
        raise NotImplementedError
    def predict(self):
        return self.centres
"""


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(kernel):
    def run(*cells):
        """Runs the cells as "Run all" does, and gives what the last one that ran shows."""
        for cell in cells:
            messages = []
            reply = kernel.execute_interactive(dedent(cell), output_hook=messages.append, timeout=120)
            shown = "".join(map(seen, messages)).strip()
            assert ("error: " in shown) == (reply["content"]["status"] == "error")
            if "error: " in shown:
                break
        return shown

    run("%reset -f", "from grader.selfcheck.pending import install\ninstall(get_ipython(), ['p'])")
    return run


def seen(message):
    content = message["content"]
    if message["msg_type"] == "error":
        return f"error: {content['ename']}"
    return content.get("text", "") + content.get("data", {}).get("text/plain", "")


@pytest.mark.parametrize(
    ("cells", "exercise"),
    [
        ([STUB, "print(fit(1))"], "fit"),
        ([STUB, "theta = fit(1)", "double = theta * 2", "print(double)"], "fit"),
        ([STUB, "theta = 0", "theta = fit(1)", "print(theta)"], "fit"),
        ([STUB, "fit(1)\nlater = 2", "later"], "fit"),
        ([STUB, "found = []", "for i in (1, 2):\n    found.append(fit(i))", "max(found)"], "fit"),
        ([STUB, "table = {}", "table['a'] = fit(1)", "[table[key] for key in 'a']"], "fit"),
        ([STUB, "theta = fit(1)", "def show():\n    print(theta)", "show()"], "fit"),
        ([STUB, "%%time\ntheta = fit(1)", "theta"], "fit"),
        ([STUB, "import asyncio\nawait asyncio.sleep(0)\ntheta = fit(1)"], "fit"),
        ([STUB, "try:\n    fit(1)\nexcept Exception as error:\n    raise ValueError from error"], "fit"),
        ([MODEL, "model = Model()", "labels = model.fit().predict()", "model.predict()"], "Model"),
        (["p = None", "print(f'{p:.2f}')"], "p"),
        (["p = None", "q = 1 - p", "q"], "p"),
        (["split = None  # YOUR CODE HERE", "len(split)"], "split"),
    ],
)
def test_a_cell_that_needs_an_unfinished_exercise_says_so_in_one_line(run, cells, exercise):
    shown = run(*cells)
    assert shown.startswith(f"This cell waits for {exercise}.")
    assert "\n" not in shown


@pytest.mark.parametrize(
    ("cells", "error"),
    [
        ([STUB, "theta = fit(1)", "def mine(x):\n    return x / 0", "mine(1)"], "ZeroDivisionError"),
        ([STUB, "theta = fit(1)", "thetta"], "NameError"),
        ([STUB, "for x in (1, 2):\n    fit(x)", "for x in (3, 0):\n    1 / x"], "ZeroDivisionError"),
        ([STUB, "theta = fit(1)", "theta = 0", "1 / theta"], "ZeroDivisionError"),
        ([STUB, "import math\nmath.sqrt(fit(1))", "math.sqrt(-1)"], "ValueError"),
        (["import numbers\nnumbers.Real.__floor__(1)"], "NotImplementedError"),
        (["p = 'half'", "1 - p"], "TypeError"),
        (["def broken(:"], "SyntaxError"),
    ],
)
def test_the_students_own_errors_still_show(run, cells, error):
    assert run(*cells) == f"error: {error}"


def test_a_waiting_cell_still_makes_its_definitions(run):
    assert run(STUB, "fit(1)\nimport math\ndef root(x):\n    return math.sqrt(x)", "root(4)") == "2.0"


def test_finishing_the_exercise_frees_the_cells(run):
    lesson = ["found.append(fit(1))", "total = sum(found) + p\ntotal"]
    assert "waits" in run(STUB, "p = None\nfound = []", *lesson)
    assert run("def fit(x):\n    return 2 * x", "p = 0.5", *lesson) == "2.5"


def test_only_a_cells_last_value_is_shown(run):
    assert run("1\n2") == "2"


def test_a_half_drawn_figure_is_not_shown(run):
    shown = run(STUB, "import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\nax.plot(fit(1))")
    assert "waits for fit" in shown
    assert "Figure" not in shown
