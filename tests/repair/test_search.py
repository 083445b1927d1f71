"""The search for a repair, and what it tells a student, on code that runs in this process."""

import ast
import importlib.util
from itertools import pairwise, product

import numpy as np
import pytest
from feedback.tutor import Exercise
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.repair.advice import advice
from grader.repair.edits import variants
from grader.repair.extras import extra_examples, holds_up
from grader.repair.layout import moves
from grader.repair.listing import Listing, edited
from grader.repair.local import with_lines
from grader.repair.outline import nearest
from grader.repair.sandboxed import repairs
from grader.repair.scope import Scope, Terms, scope_of
from grader.repair.screen import Screen
from grader.repair.summary import summary
from grader.results import ExerciseResult, Verdict

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def position(x, seq):
    return sum(item < x for item in seq)


def spread(xs, scale):
    return float(np.sum((xs - xs.mean()) ** 2) / len(xs) / scale**2)


def order(a, b):
    return (a > b) - (a < b)


def stairs(n):
    return n if n <= 2 else stairs(n - 1) + 3 * stairs(n - 2) - 7 % n


def longest_step(xs):
    return max(b - a for a, b in pairwise([0, *xs]))


rng = np.random.default_rng(3)
KNOWN = {
    "position": Exercise(
        position, [(x, s) for s in ([], [1, 5, 10], [-5, 1, 3, 5, 7]) for x in (-9, 2, 5, 42)]
    ),
    "order": Exercise(order, list(product(("", "ab", "abc", "b", "ca"), repeat=2))),
    "stairs": Exercise(stairs, [(n,) for n in range(1, 9)]),
    "longest_step": Exercise(longest_step, [(xs,) for xs in ([1, 5, 6], [2, 3, 4, 9, 10], [7], [1, 4, 6])]),
    "spread": Exercise(spread, [(rng.normal(size=n), rng.uniform(1.3, 3)) for n in (3, 4, 5, 6, 7, 9)]),
}
POSITION = """\
def position(x, seq):
    '''Where x belongs.'''
    for i in range(len(seq)):  # in order
        if x <= seq[i]:
            return i
    return len(seq)"""
SPREAD = """\
def spread(xs, scale):
    mean = sum(xs) / len(xs)
    total = 0
    for i in range(len(xs)):
        total += (xs[i] - mean) ** 2
    return total / len(xs) / scale ** 2"""


def slipped(code, *slips):
    for right, wrong in slips:
        assert right in code
        code = code.replace(right, wrong)
    return code


def search(code, *right_answers):
    listing, known = Listing(code), KNOWN[ast.parse(code).body[0].name]
    screen = Screen({"__name__": "__main__"}, known.examples, False)
    return listing, next(repairs(listing, screen, nearest(code, right_answers))[1], None), screen


@pytest.mark.parametrize(
    ("code", "slips", "told"),
    [
        (POSITION, [("<=", "<")], {4: "comparison"}),
        (POSITION, [("range(len(seq))", "range(1, len(seq))")], {3: "loop runs over"}),
        (POSITION, [("for i", "if i")], {3: "keyword"}),
        (POSITION, [("return i", "return x")], {5: "which variables"}),
        (POSITION, [("    return len", "        return len")], {6: "place of this line"}),
        (POSITION, [("\n    return len(seq)", "")], {5: "has to be returned"}),
        (
            POSITION,
            [("return len(seq)", "return None"), ("<=", "<")],
            {4: "comparison", 6: "what this line returns"},
        ),
        (SPREAD, [("+=", "=")], {5: "updates its variable"}),
        (
            SPREAD,
            [("- mean", "+ mean"), ("total / len(xs)", "np.sqrt(total / len(xs))")],
            {5: "signs", 6: ""},
        ),
        (
            SPREAD,
            [("total = 0", "total = 1"), ("range(len(xs))", "range(len(xs) - 1)")],
            {3: "fixed", 4: "loop"},
        ),
    ],
)
def test_the_lines_of_the_slips_are_named_with_their_kind(code, slips, told):
    listing, program, _screen = search(slipped(code, *slips))
    found = {listing.row(program, at) + 1: advice(listing, program, at) for at in listing.changed(program)}
    assert found.keys() == told.keys()
    assert all(told[line] in found[line] for line in told)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("return", "break", "keyword"),
        ("for n in list:", "for n in xs:", "which variables"),
        ("xs.append.item", "xs.append(item)", "brackets"),
        ("xs.append[item]", "xs.append(item)", "brackets"),
        ("found = None", "found = 0", "fixed value"),
        ("total += x", "total -= x", "signs"),
        ("first = xs(0)", "first = xs[0]", "brackets"),
        ("y = math.exp(x)", "y = np.exp(x)", "which function"),
        ("sort = sort(xs)", "ordered = sort(xs)", "which variables"),
        ("return found", "return found[:k]", "missing"),
        ("return ()", "return 0", "what this line returns"),
        ("f(n - 1)", "return f(n - 1)", "does not return it"),
        ("part = 'noon'", "part = 'Noon'", "letter by letter"),
        ("for i in range(n):", "total = n", "Look again"),
        ("xs = xs.append(x)", "xs.append(x)", "updates its variable"),
        ("xs.sort()", "xs.sort(reverse=True)", "missing"),
        ("sums = e.sum(axis=0)", "sums = e.sum(axis=1)", "which axis"),
        ("step = grid[-1] - grid[0]", "step = grid[1] - grid[0]", "index"),
        ("ps = [(c + 1) / n for c in row]", "ps = [c / n for c in row]", "should not"),
    ],
)
def test_the_advice_fits_the_change(old, new, told):
    listing = Listing(f"def f():\n    start()\n    {old}\n    end()")
    assert told in advice(listing, edited(listing.program, {2: (f"    {new}",)}), 2)


@pytest.mark.parametrize(
    ("slot", "told"),
    [
        (("    if x > 0:", "        total += x"), "missing just before"),
        (("    total += x", "    x += 1"), "step is missing after"),
        (("        total += x",), "place of this line"),
        (("    n = len(xs)", "    total -= x"), "Look again"),
    ],
)
def test_a_line_is_compared_with_its_counterpart_among_the_new_ones(slot, told):
    listing = Listing("def f():\n    start()\n    total+=x\n    end()")
    assert told in advice(listing, edited(listing.program, {2: slot}), 2)


def test_changes_that_depend_on_each_other_are_not_called_wrong():
    listing = Listing("def f(n):\n    for i in range(n):\n        use(i + 1)\n    end()")
    program = edited(listing.program, {1: ("    for i in range(1, n + 1):",), 2: ("        use(i)",)})
    assert advice(listing, program, 2).startswith("Look again")


def test_a_small_edit_comes_before_a_borrowed_line():
    mine = "def spread(xs, scale):\n    return np.mean(abs(xs - xs.mean())) / scale ** 2"
    theirs = "def spread(xs, scale):\n    gaps = (xs - xs.mean()) / scale\n    return gaps @ gaps / len(xs)"
    listing, program, _screen = search(mine, theirs)
    assert "(xs - xs.mean()) ** 2" in listing.text(program)


def test_a_borrowed_line_calls_the_inner_function_by_the_students_name_for_it():
    theirs = """\
def stairs(n):
    def climb(k):
        if k <= 2:
            return k
        return climb(k - 1) + 3 * climb(k - 2) - 7 % k
    return climb(n)"""
    mine = slipped(theirs, (" + 3 * climb(k - 2) - 7 % k", " * climb(k - 2)"), ("climb", "go"))
    listing, program, _screen = search(mine, theirs)
    assert listing.text(program) == theirs.replace("climb", "go")


def test_lines_that_a_right_answer_only_lays_out_otherwise_are_not_marked():
    mine = """\
def stairs(n):
    if n <= 2:
        return
    else:
        return stairs(n - 1) + 3 * stairs(n - 2) - 7 % n"""
    theirs = """\
def stairs(n):
    if n <= 2:
        return n
    return 3 * stairs(n - 2) + stairs(n - 1) - 7 % n"""
    listing, program, _screen = search(mine, theirs)
    assert listing.text(program) == mine.replace("return\n", "return n\n")


def test_a_counter_that_never_moves_is_mended():
    mine = "def position(x, seq):\n  i = 0\n  while i < len(seq) and seq[i] < x:\n    print(i)\n  return i"
    listing, program, _screen = search(mine)
    assert listing.text(program) == mine.replace("print(i)", "print(i)\n    i += 1")


def test_edits_do_not_depend_on_the_students_spacing():
    listing = Listing("def f(xs):\n  n=0\n  while(xs):\n    n+=xs.pop()")
    slots = [slot for _tier, edit in moves(listing.program, Scope((), ())) for slot in edit.values()]
    assert ("  while(xs):", "    n=0") in slots and ("  if(xs):",) in slots


def test_a_recursive_answer_gets_as_many_steps_as_a_right_one_needs():
    right = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)"
    exec(right, names := {})
    screen = Screen({"__name__": "__main__"}, Exercise(names["fib"], [(3,), (14,)]).examples, False)
    listing = Listing(right.replace("n - 2", "n - 3"))
    assert listing.text(next(repairs(listing, screen, nearest(right, [right]))[1])) == right


def test_a_repair_may_keep_a_rare_fault_but_not_bring_one_in():
    right = "def mirrored(text):\n    return text == text[::-1]"
    ends_only = Listing("def mirrored(text):\n    return text[0] == text[-1]").program
    exec(right, names := {})
    cases = [("abca",), *(("a" * n,) for n in range(1, 20))]
    examples = Exercise(names["mirrored"], cases).examples
    screen = Screen({"__name__": "__main__"}, examples[1:], False)
    always, never = (Listing(f"def mirrored(text):\n    return {said}").program for said in (True, False))
    assert holds_up(screen, ends_only, always, examples)
    assert not holds_up(screen, ends_only, never, examples)


def test_extra_inputs_come_near_to_those_of_the_tests():
    right = "def mirrored(text):\n    return text == text[::-1]"
    exec(right, names := {})
    screen = Screen({"__name__": "__main__"}, Exercise(names["mirrored"], [("redivider",)]).examples, False)
    texts = [each.call.args[0] for each in extra_examples(screen, [Listing(right).program])]
    assert any(len(text) == 9 and sum(map(str.__ne__, text, "redivider")) == 1 for text in texts)


def test_slips_that_hide_each_other_are_all_mended():
    slips = [
        ("sum(xs) / len(xs)", "sum(xs)"),
        ("(xs[i] - mean) ** 2", "abs(xs[i] - mean)"),
        ("/ scale", "* scale"),
    ]
    right = "def spread(xs, scale):\n    return np.mean((xs - np.mean(xs)) ** 2) / scale ** 2"
    listing, program, _screen = search(slipped(SPREAD, *slips), right)
    assert listing.changed(program) == [1, 4, 5]


def test_a_right_answer_is_not_returned_from_inside_the_students_loop():
    mine = slipped(SPREAD, ("+=", "="), ("len(xs)):", "len(xs) - 1):"))
    listing, program, _screen = search(mine, "def spread(xs, scale):\n    return np.var(xs / scale)")
    assert "np.var" not in listing.text(program)


def test_no_edit_assigns_to_a_library():
    listing, scope = Listing(SPREAD), Scope(("xs", "scale"), ("xs", "scale", "mean", "total"), numeric=True)
    edits = [edit for _tier, edit in moves(listing.program, scope)]
    lines = [line.strip() for edit in edits for slot in edit.values() for line in slot]
    assert lines and not [line for line in lines if line.startswith("np.")]


def test_no_edit_puts_a_list_inside_itself():
    """numpy would take minutes to turn it into an array, and no count of lines would stop it."""
    code = "def spread(xs, scale):\n    table = [0] * 3\n    table[0] = scale\n    return np.array(table)"
    scope = scope_of(Listing(code), Screen({}, KNOWN["spread"].examples, False), Terms())
    lines = variants("table[0] = scale", scope)
    assert "table[0] = xs" in lines and "table[0] = table" not in lines


def test_a_repair_keeps_comments_and_every_other_line():
    listing, program, _screen = search(slipped(POSITION, ("<=", "<")))
    assert listing.text(program) == POSITION


def test_a_line_is_borrowed_from_a_right_answer_in_the_students_own_names():
    mine = "def position(x, seq):\n\tsmaller = [v for v in seq]\n\treturn len(smaller)"
    theirs = "def position(a, b):\n  below = [each for each in b if each < a]\n  return len(below)"
    listing, program, _screen = search(mine, theirs)
    assert listing.text(program) == mine.replace("in seq]", "in seq if v < x]")


def test_a_missing_case_is_borrowed_whole_and_marks_one_line():
    right = """\
def order(a, b):
    sign = 0
    i = 0
    while sign == 0 and i < len(a) and i < len(b):
        if a[i] < b[i]:
            sign = -1
        if a[i] > b[i]:
            sign = 1
        i += 1
CASE    return sign"""
    case = """\
    if sign == 0:
        if len(a) < len(b):
            sign = -1
        elif len(a) > len(b):
            sign = 1
"""
    listing, program, _screen = search(right.replace("CASE", ""), right.replace("CASE", case))
    assert listing.changed(program) == [9]
    assert advice(listing, program, 9).startswith("A case is missing before")


def test_a_step_that_is_missing_from_the_end_of_a_loop_is_borrowed():
    mine = """\
def longest_step(xs):
    last = 0
    most = 0
    for x in xs:
        if x - last > most:
            most = x - last
    return most"""
    theirs = """\
def longest_step(xs):
    last = 0
    steps = []
    for x in xs:
        steps.append(x - last)
        last = x
    return max(steps)"""
    listing, program, _screen = search(mine, theirs)
    assert listing.text(program) == mine.replace("    return", "        last = x\n    return")


def test_a_wrong_formula_is_marked_though_it_is_unlike_the_right_one():
    mine = "def stairs(n):\n    if n <= 2:\n        return n\n    else:\n        return n * n"
    theirs = "def stairs(n):\n  if n < 3:\n    return n\n  return stairs(n - 1) + 3 * stairs(n - 2) - 7 % n"
    listing, program, _screen = search(mine, theirs)
    assert listing.changed(program) == [4]
    assert "stairs(n - 2)" in listing.text(program)


def test_a_right_answer_is_not_smuggled_in_past_the_students_code():
    nonsense = (
        "def position(x, seq):\n" + "".join(f"    x = x * {n} % 7\n" for n in range(2, 5)) + "    return x"
    )
    assert search(nonsense, "def position(x, seq):\n    return sum(item < x for item in seq)")[1] is None


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "seq = [*seq, *seq, 1]",
        "x = x * x + 2",
        "x = x ** x",
        "x **= 9",
        "try: x += 1\n        except: pass",
    ],
)
def test_endless_and_swelling_loops_are_cut_off_by_a_count(body):
    listing = Listing(f"def position(x, seq):\n    for n in range(10 ** 9):\n        {body}\n    return 0")
    screen = Screen({"__name__": "__main__"}, KNOWN["position"].examples, False)
    assert screen.load(listing.program)(screen.examples[-1]).ending.fault == "Runaway"
    assert screen.steps < 2500


def test_like_repairs_have_one_summary_whatever_the_names():
    one = slipped(POSITION, ("<=", "<"))
    other = "def position(x, seq):\n  for n, v in enumerate(seq):\n    if x<v: return n\n  return len(seq)"
    assert {summary(*search(code)[:2]) for code in (one, other)} == {"`<` → `<=`"}


@settings(max_examples=30)
@given(st.sampled_from([POSITION, SPREAD, "def f(é):\n    return g('é',\n        é[0] - 1)  # é"]), st.data())
def test_an_edit_changes_only_the_rows_of_its_own_statement(code, data):
    listing, scope = Listing(code), Scope(("x",), ("x", "i"), numeric=True)
    at = data.draw(st.integers(1, len(listing.program) - 1))
    line = data.draw(st.sampled_from(list(variants(listing.program[at][0], scope))))
    rows, span = listing.text(edited(listing.program, {at: (line,)})).split("\n"), listing.spans[at]
    assert rows == [*listing.rows[: span.start], *line.split("\n"), *listing.rows[span.stop :]]


def self_check(code, folder):
    (folder / "cell.py").write_text(code)
    spec = importlib.util.spec_from_file_location("cell", folder / "cell.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    told = KNOWN["position"].explain(module.position)
    result = ExerciseResult("position", Verdict.WRONG, 0, 1, evidence=told.evidence)
    return with_lines(result, KNOWN["position"], vars(module), False), module


def test_the_self_check_names_the_line_and_shows_its_values(tmp_path):
    result, _module = self_check("import math\n\n" + slipped(POSITION, ("<=", "<")), tmp_path)
    [line] = result.lines
    assert (line.place.line, line.place.text, line.place.cell_start) == (6, "if x < seq[i]:", "import math")
    assert result.evidence.call == "position(5, [1, 5])"
    assert line.variables == ("x", "seq", "i")
    assert [row[2] for row in line.values] == ["0", "1"]
    assert result.repair is None


def test_the_self_checks_edits_leave_the_students_files_and_variables_alone(tmp_path):
    log = tmp_path / "log.txt"
    code = slipped(
        POSITION, ("<=", "<"), ("    for", f"    seen.append(x); open({str(log)!r}, 'a').write('.')\n    for")
    )
    _result, module = self_check("seen = []\n" + code, tmp_path)
    assert len(log.read_text()) == len(module.seen) < 40  # the explanation's own calls
