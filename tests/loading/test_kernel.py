"""The whole run gives what a real kernel gives, and a slice does as a rule."""

import ast
import contextlib
import decimal
import functools
import io
import itertools
import math
import random
import re

import pytest
from jupyter_client.manager import start_new_kernel

START = """\
import copy, functools, heapq, itertools, math, random
import numpy as np
np.random.seed(1); random.seed(1)
a = [1, 2]; b = [3, 4]; c = [5, 6]
m = np.ones(3); n = np.arange(3.0)
x = 1; y = 2; z = 3
d = {"k": [0]}
def f(v): return v + 1
def g(v): return v * 2"""

# L, M: lists.  A, B: arrays.  X, Y: numbers.  F, G: functions.  N: a digit.
STATEMENTS = [
    *"""
    L = [N, X]
    L = [N, N]
    L = M
    L = M[:]
    L = M + [X]
    L, M = M, L
    L.append(N)
    L.extend(M[:2])
    L += [X]
    L[0] = X
    L[-1] += N
    L.reverse()
    L.sort()
    del L[2:]
    list.append(L, N)
    heapq.heappush(L, N)
    random.shuffle(L)
    print(L.pop() if len(L) > 2 else 0)
    print(L, X, F(N))
    push = L.append
    push(N)
    push = functools.partial(list.append, L)
    d['k'] = L
    d['k'].append(N)
    d.update(k=L)
    d.get('k').append(N)
    L = d['k']
    d = copy.copy(d)
    d = dict(k=L)
    rows = [L, M]
    rows = [row for row in (L, M)]
    rows[0][0] = N
    rows = []
    rows.append(L)
    rows[:] = [L]
    rows[-1].append(N)
    L = rows[-1]
    grow(rows[-1])
    L = M = [N, N]
    [row.append(N) for row in rows]
    L = max(rows, key=len)
    for row in rows: row.append(X)
    for row in (L, M): row[0] += 1
    for i, row in enumerate(rows): row[0] = i
    for X in range(N): pass
    (L if X % 2 else M).append(N)
    (L := M).append(N)
    A = B
    A = B[::-1]
    A = np.asarray(B)
    A = B.reshape(3)
    A = B * 2
    A = np.array([1.0, N, 3])
    A += B
    A[0] = X
    A.fill(N)
    A.T[1] = N
    np.add(A, 1, out=B)
    np.add(A, 1, B)
    np.random.shuffle(A)
    np.copyto(A, B)
    A = np.random.rand(3)
    np.random.rand(N)
    np.random.seed(N)
    X = random.randint(0, 9)
    rng = np.random.default_rng(N)
    X = int(rng.integers(9))
    print(rng.random())
    X = int(A.sum()) % 7
    X = N
    X = Y
    X = Y + N
    X += 1
    X = sum(L) % 11
    X = F(Y) % 13
    X = len(d['k'])
    if Y % 2: X = N
    X, Y = Y, X
    print([(X := i) for i in range(N)])
    it = iter(range(N, 999))
    it = (F(i) + X for i in range(999))
    X = next(it)
    its = [it]
    its.append(it)
    X = next(its[-1])
    print(next(its[0]))
    L.extend(itertools.islice(it, 1))
    print(X in itertools.islice(it, 2))
    print(next(it))
    for i in it: break
    print(list(zip(range(2), it)))
    def F(v): return v + X
    def F(v): return v + len(L)
    def F(v, k=X): return v + k
    def F(v, k=L): return v + k[0]
    def F(v): return v + int(A[0])
    def F(v): return v + helper(v)
    def F(v): return v + box.get()
    def F(v): return v + math.shift
    def F(v): return v + helper.shift
    def helper(v): return v * N
    def helper(v): return v * Y
    def helper(v): L.append(v); return v
    def helper(v, seen=[]): seen.append(v); return len(seen)
    def helper(v): global X; X += 1; return v
    helper.shift = N
    math.shift = N
    setattr(math, 'shift', N)
    module = math
    module.shift = N
    helper(N)
    F = lambda v: v - Y
    F = G
    F = (lambda inner: lambda v: inner(v) + N)(G)
    F = functools.lru_cache(G)
    F(N)
    print(list(map(F, [1, 2])))
    def grow(items): items.append(N)
    def grow(items): inner = items; inner[0] = N
    def grow(items): return items + [N]
    def grow(items): d['k'] = items
    def grow(items): [row.append(N) for row in [items]]
    def relay(items): grow(items)
    relay(L)
    grow(L)
    list(map(grow, [L, M]))
    def pick(): return L
    def pick(): return (lambda: M)()
    L = pick()
    pick().append(N)
    box = Box(L)
    box.add(N)
    box.items = L
    L = box.items
    X = box.get()
    Box.offset = N
    F = counter()
    exec('X = N')
    exec('L.app' + 'end(N)')
    X = eval('Y' + ' + 1')
    globals()['X'] = N
    globals().update(X=N)
    X = globals().get('Y', 0)
    X = N if 'it' in globals() else 0
    del it
    %time X = Y + N
    %time L.append(N)
    %timeit -n1 -r1 -q X = 99
    """.strip().split("\n    "),
    "try:\n    X = 1 // (Y % 2)\nexcept ZeroDivisionError:\n    L.append(N)",
    "for i in range(2):\n    if i:\n        X = Y\n    Y = i + N",
    "while len(L) > 2:\n    L.pop()",
    "if __name__ == '__main__':\n    X = N\n    L.append(X)\nelse:\n    Y = 0",
    "match L:\n    case [X, *_]:\n        pass",
    "class Box:\n    offset = 0\n    def __init__(self, items): self.items = items\n"
    "    def add(self, v): self.items.append(v)\n    def get(self): return len(self.items) + self.offset",
    "class Box:\n    offset = 0\n    def __init__(self, items): self.items = items; type(self).offset += 1\n"
    "    def add(self, v): self.items[0] = v\n    def get(self): return self.items[0] + self.offset",
    "def counter():\n    count = 0\n    def step(v):\n        nonlocal count\n        count += 1\n"
    "        return count + v\n    return step",
    "def keep(function):\n    global F\n    F = function\n    return function\n"
    "@keep\ndef other(v): return v + N",
]
POOLS = {"LM": "abc", "AB": "mn", "XY": "xyz", "FG": "fg"}
RESET = """\
[globals().pop(name) for name in get_ipython().run_line_magic("who_ls", "")]
vars(__import__("math")).pop("shift", None)"""  # `%reset` spends most of a test's time collecting garbage
QUESTIONS = {name: f"repr({name})" for name in "abcdmnxyz"} | {name: f"repr({name}(5))" for name in "fg"}


@functools.cache
def generate(seed, length=60):
    """The cells of a notebook that runs from top to bottom without an error."""
    rng = random.Random(seed)
    # Each notebook draws on a few kinds of statement, so that they meet one another often.
    kinds = rng.sample(STATEMENTS, rng.choice([15, 30, 60]))
    kept = [START]
    names = replay(kept)
    for _ in range(length):
        letters = {k: rng.choice(pool) for pair, pool in POOLS.items() for k in pair}
        letters["N"] = str(rng.randint(1, 9))
        statement = re.sub(r"\b[LMABXYFGN]\b", lambda match, to=letters: to[match[0]], rng.choice(kinds))
        try:
            replay([statement], names)
            kept.append(statement)
        except Exception:
            names = replay(kept)
    cells = [kept[0]]
    for statement in kept[1:]:
        if rng.random() < 0.4:
            cells.append(rng.choice(["", "", "", "%%time\n", "%%capture\n"]) + statement)
        else:
            cells[-1] += "\n" + statement
    return cells


def replay(statements, names=None):
    if names is None:
        names = {"__name__": "__main__"}
        vars(math).pop("shift", None)
    with contextlib.redirect_stdout(io.StringIO()):
        for statement in statements:
            exec(re.sub(r"^%time |^%timeit.*", "", statement), names)
    return names


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """Runs cells after a reset, and gives the value of an expression, or None if that raises."""
    manager, client = start_new_kernel(cwd=str(tmp_path_factory.mktemp("kernel")))

    def execute(code, **options):
        return client.execute_interactive(code, output_hook=lambda _: None, timeout=120, **options)["content"]

    def run_all(cells, questions):
        execute(RESET)
        for cell in cells:
            assert execute(cell)["status"] == "ok", cell
        answers = execute("", user_expressions=questions)["user_expressions"]
        return {
            name: ast.literal_eval(answer["data"]["text/plain"])
            for name, answer in answers.items()
            if answer["status"] == "ok"
        }

    yield run_all
    client.stop_channels()
    manager.shutdown_kernel(now=True)
    vars(math).pop("shift", None)


@pytest.mark.parametrize("seed", range(40))
def test_every_name_ends_as_it_does_in_a_kernel(kernel, load, seed):
    cells = generate(seed)
    function = "fg"[seed % 2]  # only one, and last, since calling it may change what the others hold
    expected = kernel(cells, {name: QUESTIONS[name] for name in "abcdmnxyz" + function})
    assert len(expected) >= 9
    vars(math).pop("shift", None)
    loaded = load(*cells, values=" ".join("abcdmnxyz"), functions=function, whole=True)
    assert {name: eval(QUESTIONS[name], loaded.names) for name in expected} == expected, cells


def test_a_slice_seldom_differs_from_the_whole_run(load):
    differing = []
    for seed, name in itertools.product(range(60), "adnxf"):
        found = set()
        for whole in (False, True):
            vars(math).pop("shift", None)
            loaded = load(*generate(seed), **{"functions" if name == "f" else "values": name}, whole=whole)
            with contextlib.suppress(Exception):
                found |= set() if loaded.errors else {eval(QUESTIONS[name], loaded.names)}
        differing += [(seed, name)] * (len(found) > 1)
    assert len(differing) <= 3, differing


@pytest.mark.parametrize(
    "cells",
    [
        [
            "%%writefile shapes_a.py\ndef area(r):\n    return 3 * r * r",
            "from shapes_a import area\nx = area(2)",
        ],
        ["%%writefile part.py\nx = 1", "%%writefile -a part.py\nx += 4", "%run part.py"],
        ["y = 2", "%%writefile uses.py\nx = y * 3", "%run -i uses.py"],
        ["import asyncio\nasync def f():\n    await asyncio.sleep(0)\n    return 4", "x = await f()"],
        ["from __future__ import annotations", "def f(v: Missing) -> Absent:\n    return v\nx = f(3)"],
        ["  x = 1\n  x += 2"],
        [">>> def f(v):\n...     return v + 1\n...\n>>> x = f(2)"],
        ["x = %time 6 * 7"],
        ["x = 0\nfor i in range(3):\n    %time x += i"],
        ["x = 1", "%%timeit -n1 -r1\nx = 2"],
        ["x = 1", "%%html\nx = 2"],
        ["x = (17\n% 5)\n%env A=1"],
        ["len?\nx = '''\n%time\n!ls\n'''\n%pwd"],
        ["import pickle\nclass P:\n    v = 8\nx = pickle.loads(pickle.dumps(P())).v"],
        ["from dataclasses import dataclass\n@dataclass\nclass P:\n    v: 'int' = 2\nx = P()"],
        ["ｘ = 5\n平均 = ｘ + 1", "x = 平均"],
        ["from math import *", "x = floor(pi)"],
        ["from decimal import *\ngetcontext().prec = 5", "x = Decimal(1) / 3", "getcontext().prec = 28"],
        ["with open('v.txt', 'w') as out:\n    print(7, file=out)", "x = int(open('v.txt').read())"],
        ["class A:\n    v = 1\nclass B(A): pass\nb = B()", "A.v = 2", "x = b.v"],
        ["x = 3\ndisplay(x)\nx += 1"],
    ],
    ids=lambda cells: cells[0][:20],
)
def test_what_only_a_notebook_can_do(kernel, load, cells):
    with decimal.localcontext():  # the comment keeps `notebook` from removing a cell's indentation
        loaded = load(
            *[f"{cell}\n#" if cell.startswith(" ") else cell for cell in cells], values="x", whole=True
        )
    assert {"x": repr(loaded.names["x"])} == kernel(cells, {"x": "repr(x)"})
