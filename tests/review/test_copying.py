"""Copies are listed for staff, side by side. What everyone has, and what is short, is not."""

import json
import random
import re

from books import make_book, result, submission
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support import Markdown, notebook

from grader.gradebook.book import Gradebook
from grader.reports.publish import publish
from grader.review.copying.pairs import CellText, find_pairs
from grader.review.copying.tokens import code_tokens, remark_tokens

SHORT = "def mean(xs):\n    return sum(xs) / len(xs)"
WORDS = "the a mean median value outlier moves far small large data sum order middle rank pulls one not is by"


def program(seed, lines=12):
    rng, names = random.Random(seed), ["xs", "low", "high", "total"]
    calls = ["min", "max", "abs", "sum", "round", "sorted"]
    choices = [names, calls, names, "+-*/", range(50)]
    body = ("    {} = {}({}) {} {}".format(*map(rng.choice, choices)) for _ in range(lines))
    return "\n".join(["def median(xs):", *body])


def essay(seed, words=50):
    return " ".join(random.Random(seed).choices(WORDS.split(), k=words))


def disguised(source):
    return re.sub(r"\b(low|high|total)\b", r"my_\1", source).replace(" = ", "=").replace("\n", "  # mine\n")


def a_class(size=30):
    lesson = [CellText(essay("lesson", 300), False), CellText(program("lesson"), True), CellText(SHORT, True)]
    return {f"s{n}": [*lesson, CellText(program(n), True), CellText(essay(n), False)] for n in range(size)}


def listed(work, stub=()):
    return {pair.students for pair in find_pairs(work, stub)}


def test_disguised_code_a_lifted_function_and_copied_prose_are_found_and_nothing_else():
    work = a_class()
    work["s1"][3] = CellText(disguised(program(0)), True)
    work["s2"].append(CellText(program("long", 30), True))
    work["s3"].append(CellText(disguised(program("long", 30)), True))
    work["s5"][4] = CellText(f"I think that\n{essay(4).upper()}.", False)
    assert listed(work) == {("s0", "s1"), ("s2", "s3"), ("s4", "s5")}


def test_quoting_the_lesson_or_sharing_what_many_have_is_not_copying():
    work = a_class()
    for student in ("s0", "s1"):
        work[student].append(CellText(f"You asked: {essay('lesson', 300)}", False))
    for number in range(10):
        work[f"s{number}"].append(CellText(program("lecture", 30), True))
    assert listed(work) == set()


def test_in_a_class_of_two_only_the_stub_tells_what_was_given():
    work = a_class(2)
    assert (listed(work), listed(work, work["s0"][:3])) == ({("s0", "s1")}, set())


@given(
    st.lists(
        st.lists(st.builds(CellText, st.text("ax =\n#'\"(王", max_size=60), st.booleans()), max_size=3),
        max_size=4,
    )
)
def test_any_text_can_be_compared_and_tokens_know_their_lines(class_cells):
    find_pairs({f"{n}{twin}": cells for n, cells in enumerate(class_cells) for twin in "ab"})
    for cell in (cell for cells in class_cells for cell in cells):
        lines = cell.text.split("\n")
        assert all(word[0] in lines[line] for word, line in remark_tokens(cell.text))
        assert all(lines[line].strip() for _, line in code_tokens(cell.text))


def test_a_pair_is_shown_side_by_side_a_group_is_not_and_no_student_hears_of_it(tmp_path, address, visit):
    code = {f"s{n}": program(n) for n in range(8)} | {"copier": disguised(program(0)), "mate": program(1)}
    handed = [
        submission(
            name,
            notebook(Markdown("# Lesson"), text),
            "hw.ipynb",
            ids={"group": "7"} if text == program(1) else {},
        )
        for name, text in code.items()
    ]
    url = address(make_book(tmp_path, map(result, code), handed))
    page = visit(url)
    page.get_by_role("link", name="Similar work").click()
    expect(page.locator("#pairs a")).to_have_text(["copier and s0"])
    page.locator("#pairs a").click()
    left, right = (page.locator(".listing").nth(side).locator("mark").last for side in (0, 1))
    expect(left).to_have_text(code["copier"].split("\n")[-1])
    expect(right).to_have_text(code["s0"].split("\n")[-1])
    with Gradebook(tmp_path) as book:
        publish(book)
    assert "copier" not in (tmp_path / "reports/s0.html").read_text("utf-8")
    assert {
        each["score"] for each in json.loads((tmp_path / "results.json").read_bytes())["submissions"]
    } == {6}
