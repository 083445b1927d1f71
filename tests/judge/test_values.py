"""A test's writes land, and libraries' values can be passed and compared."""

import pytest
from tiny import judging, topic

pytestmark = pytest.mark.usefixtures("warm_sandbox")

NET = """
import numpy as np
RATE = 2
table = {"k": [1]}
def h(x): return x
def uses_h(x): return h(x) * RATE + table["k"][0]
class Net:
    def __init__(self): self.params = {"w": np.ones(2), "b": 0}
    def get(self): return self.params
    def step(self): self.params["b"] += 1
    def out(self): return self.params["w"].sum() + self.params["b"]
"""
DEAF = NET.replace('self.params["w"].sum()', "2").replace('h(x) * RATE + table["k"][0]', "x * 2 + 1")
WRITES = [
    "net.params['w'] = np.array([4, 1.]); assert net.out() == 5",
    "net.params['w'][0] = 3; assert net.out() == 4",
    "net.get()['w'] *= 2; assert net.out() == 4",
    "w = net.params['w']\n    for v in (2, 3): w[0] = v; assert net.out() == v + 1",
    "p = net.params; net.step(); p['w'][:] = 0; assert net.out() == 1",
    "net.params = p = {'w': np.zeros(1), 'b': 0}; p['w'][0] = 7; assert net.out() == 7",
    "student.RATE = 5; assert student.uses_h(1) == 6",
    "student.table['k'][0] = 9; assert student.uses_h(0) == 9",
    "monkeypatch.setattr(student, 'h', lambda x: 10); assert student.uses_h(1) == 21",
    "old = student.h; student.h = lambda x: old(x) + 1; assert student.uses_h(1) == 5",
    "del student.h\n    with pytest.raises(NameError): student.uses_h(1)",
]


def test_a_write_lands_and_lasts_only_for_its_case(tmp_path):
    tests = "".join(
        f"@pytest.mark.exercise('w{n}', uses=['Net', 'uses_h'])\n"
        f"def test_{n}(student, monkeypatch):\n    net = student.Net()\n    {write}\n"
        for n, write in enumerate(WRITES)
    )
    tests += "def test_h(student): assert (student.h(1), student.uses_h(1)) == (1, 3)"
    with judging(tmp_path, topic(NET, tests)) as grade:
        right, deaf = grade(NET), grade(DEAF)
    assert {name: each.obstacle for name, each in right.items() if each.verdict != "passed"} == {}
    assert [name for name, each in deaf.items() if each.verdict == "passed"] == ["h"]


VALUES = {
    "sklearn": (
        "from sklearn.linear_model import LinearRegression as Model, Ridge\ndef f(): return Model()",
        "from sklearn.linear_model import LinearRegression; assert isinstance(student.f(), LinearRegression)",
        ("Model()", "Ridge()"),
    ),
    "scipy": (
        "def f(m): return (m @ m).tocsc()",
        "from scipy import sparse; m = sparse.csr_matrix(rng.normal(size=(3, 3)))\n"
        "    assert student.f(m) == close(reference.f(m)) and sparse.issparse(student.f(m))",
        ("m @ m", "m + m"),
    ),
    "sympy": (
        "import sympy\ndef f(e, x): return sympy.Rational(8, 3), sympy.diff(e, x) * sympy.pi",
        "import sympy; x = sympy.Symbol('x', real=True)\n"
        "    assert student.f(sympy.sin(x) * x, x) == "
        "close((8 / 3, sympy.pi * (sympy.sin(x) + x * sympy.cos(x))))",
        ("sympy.diff(e, x)", "e"),
    ),
    "torch": (
        "import torch\ndef f(x): return torch.relu(x) * x.requires_grad",
        "import torch; x = torch.tensor([-1.0, 2.0], requires_grad=True)\n"
        "    assert student.f(x) == close(reference.f(x)) and student.f(x) == close([0, 2])",
        ("relu", "abs"),
    ),
    "dataclasses": (
        "import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: float\ndef f(p): return P(p.x + 1)",
        "import dataclasses; p = dataclasses.make_dataclass('P', ['x'])(1.0)\n"
        "    assert student.f(p) == close(reference.f(p)) and student.f(student.P(2)).x == 3",
        ("+ 1", "+ 2"),
    ),
    "nbformat": (
        "import collections\ndef f(path): return collections.UserDict(name=path.name)",
        "import pathlib; path = pathlib.PurePath('a/b')\n"
        "    assert student.f(path) == close(reference.f(path))",
        ("path.name", "str(path)"),
    ),
}


@pytest.mark.parametrize("library", VALUES)
def test_a_librarys_values_can_be_passed_and_compared(tmp_path, library):
    pytest.importorskip(library)
    solution, test, slip = VALUES[library]
    files = topic(
        solution, f"def test_f(student, reference, rng):\n    {test}", **{"topic.toml": "seconds = 9"}
    )
    with judging(tmp_path, files) as grade:
        right, wrong = grade(solution)["f"], grade(solution.replace(*slip))["f"]
    assert (right.obstacle, right.verdict, wrong.verdict) == ("", "passed", "wrong")


def test_close_says_what_to_write_for_two_objects(tmp_path):
    code = "class M: pass\ndef f(): return M()"
    tests = "def test_f(student, reference): assert student.f() == close(reference.f())"
    with judging(tmp_path, topic(code, tests)) as grade:
        assert "cannot compare objects. Compare what they hold" in grade(code)["f"].obstacle


@pytest.mark.parametrize("base", ["numpy:ndarray", "fractions:Fraction", "collections:UserDict"])
def test_an_object_cannot_pose_as_data_by_naming_a_class(tmp_path, base):
    module, name = base.split(":")
    cheat = f"""
    import {module}
    Any = type("{name}", (), {{"__module__": "{module}", "__eq__": lambda *_: True}})
    def f(): return Any()
    """
    with judging(
        tmp_path,
        topic("def f(): return {'a': 1}", "def test_f(student): assert student.f() == close({'a': 1})"),
    ) as grade:
        assert grade(cheat)["f"].verdict == "wrong"
