"""Marks and overrides: they count, they survive a regrade, and no marker overwrites another unseen."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from books import ASSIGNMENT, make_book, result, submission, unreadable
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import record, record_lines, set_holds, set_lateness, unsearched
from grader.gradebook.marking import Merged, comment_on_line, comments, conflicts, mark, merge, override
from grader.gradebook.standing import TOTAL, Excerpt, Flag, Need, State
from grader.intake.deadlines import Lateness
from grader.results import Verdict


@pytest.fixture
def book(tmp_path):
    results = [result("ann"), result("bob", median=0.0), result("cy", mean=None), unreadable("dee")]
    with Gradebook(make_book(tmp_path / "out", results)) as book:
        yield book


def seen(book, student, item="why"):
    return book.standing(student).markings[item].version


def give(book, student, points, by="Kim", **details):
    return mark(book, student, "why", points, by=by, version=seen(book, student), **details)


def set_score(book, student, item, points, reason="Checked by eye."):
    return override(book, student, item, points, by="Kim", version=seen(book, student, item), reason=reason)


def copy_of(book, folder):
    folder.mkdir()
    shutil.copy(book.db.path, folder)
    return Gradebook(folder)


def test_a_written_answer_adds_nothing_and_is_flagged_until_it_is_marked(book):
    before = book.standing("ann")
    assert (before.score, before.flags) == (6, (Flag(Need.UNMARKED, "why"),))

    give(book, "ann", 3, ticks=[0], comment="Give an example.")

    after = book.standing("ann")
    assert (after.score, after.flags) == (9, ())
    assert after.items[-1].comment == "Give an example."
    assert after.items[-1].marking.mark.rubric == ("names outliers",)
    assert [(answer.student, answer.state) for answer in book.answers("why")] == [
        ("ann", State.MARKED),
        ("bob", State.UNMARKED),
        ("cy", State.UNMARKED),
    ]


@pytest.mark.parametrize(
    ("points", "verdict"), [(4, Verdict.PASSED), (0, Verdict.WRONG), (None, Verdict.NEEDS_MARKING)]
)
def test_the_verdict_of_a_written_answer_follows_its_mark(book, points, verdict):
    give(book, "ann", 2)
    give(book, "ann", points)
    assert book.standing("ann").items[-1].verdict is verdict


def test_a_blank_answer_needs_no_marking(tmp_path):
    with Gradebook(make_book(tmp_path, [result("ann", why="")])) as book:
        assert book.standing("ann").flags == ()
        assert book.answers("why")[0].blank


@pytest.mark.parametrize("points", [-1, 4.5, float("nan"), float("inf")])
def test_points_outside_the_range_are_refused(book, points):
    with pytest.raises(GradewellError, match="from 0 to 4"):
        give(book, "ann", points)
    assert book.standing("ann").markings["why"].marks == ()


def test_other_bad_marks_are_refused(book):
    with pytest.raises(GradewellError, match="rubric"):
        give(book, "ann", 1, ticks=[2])
    with pytest.raises(GradewellError, match="who is marking"):
        give(book, "ann", 1, by=" ")
    with pytest.raises(GradewellError, match="at most"):
        give(book, "ann", 1, comment="x" * 20_001)
    with pytest.raises(GradewellError, match="reason"):
        set_score(book, "bob", "median", 1, reason=" ")
    with pytest.raises(GradewellError, match="no answer 'why'"):
        mark(book, "dee", "why", 1, by="Kim", version="")
    with pytest.raises(GradewellError, match="no student"):
        mark(book, "eve", "why", 1, by="Kim", version="")


def test_an_override_settles_a_graders_fault_and_can_be_lifted(book):
    give(book, "cy", 4)
    assert book.standing("cy").score is None
    set_score(book, "cy", "mean", 2)
    assert (book.standing("cy").score, book.standing("cy").flags) == (10, ())
    set_score(book, "cy", "mean", None)
    assert book.standing("cy").flags == (Flag(Need.GRADER_ERROR, "mean"),)


def test_an_unreadable_file_can_be_given_a_total_which_is_final(book):
    due = datetime(2031, 3, 4, tzinfo=UTC)
    late = Lateness(due, due.replace(day=5), minutes=1440, days=1, percent=10)
    set_lateness(book, {"ann": late, "dee": late})
    set_score(book, "dee", TOTAL, 7)
    assert (book.standing("dee").score, book.standing("dee").flags) == (7, ())
    assert (book.standing("ann").score, book.standing("ann").penalty) == (5.4, 0.6)


def test_every_change_of_a_score_says_who_when_and_why(book):
    set_score(book, "bob", "median", 1, reason="A typo.")
    make_book(book.folder, [result("bob", mean=0.0, median=0.0)], [submission("bob", b"new")])

    totals = [change for change in book.history("bob") if change.item == TOTAL]
    assert [(change.old, change.new, change.why) for change in totals] == [
        (None, 2, "graded"),
        (2, 3, "A typo."),
        (3, 1, "a new submission"),
    ]
    assert [change.by.split()[0] for change in totals] == ["grader", "Kim", "grader"]
    assert all(change.at.tzinfo for change in totals)


def test_a_mark_of_zero_is_in_the_history_too(book):
    give(book, "ann", 0)
    last = book.history("ann")[-1]
    assert (last.item, last.old, last.new, last.by) == ("why", 0, 0, "Kim")


def test_a_mark_survives_a_regrade_and_a_rewrapped_answer(book):
    give(book, "ann", 3, comment="Good.")
    make_book(book.folder, [result("ann", mean=0.0, why="Outliers\npull it.")], [submission("ann", b"new")])
    ann = book.standing("ann")
    assert (ann.score, ann.flags, ann.items[-1].comment) == (7, (), "Good.")


def test_a_mark_is_kept_but_flagged_once_the_answer_changes(book):
    give(book, "ann", 3)
    make_book(book.folder, [result("ann", why="No idea.")], [submission("ann", b"new")])
    assert (book.standing("ann").score, book.standing("ann").flags) == (9, (Flag(Need.CHANGED, "why"),))
    give(book, "ann", 3)
    assert book.standing("ann").flags == ()


def test_a_mark_for_an_answer_that_was_looked_up_in_the_notebook_is_flagged_by_a_new_notebook(book):
    *code, why = result("ann").exercises
    not_found = replace(result("ann"), exercises=(*code, replace(why, answer="")))
    make_book(book.folder, [not_found])
    give(book, "ann", 3)
    make_book(book.folder, [not_found])
    assert book.standing("ann").flags == ()
    make_book(book.folder, [not_found], [submission("ann", b"new")])
    assert book.standing("ann").flags == (Flag(Need.CHANGED, "why"),)


def test_a_mark_for_an_answer_that_changed_while_it_was_being_read_is_flagged(book):
    version = seen(book, "ann")
    make_book(book.folder, [result("ann", why="No idea.")], [submission("ann", b"new")])
    assert mark(book, "ann", "why", 4, by="Kim", version=version).state is State.CHANGED


def test_an_override_is_flagged_once_a_fixed_test_gives_another_score(book):
    set_score(book, "bob", "median", 1)
    make_book(book.folder, [result("bob")])
    assert Flag(Need.CHANGED, "median") in book.standing("bob").flags


def test_a_marker_who_did_not_see_a_mark_does_not_overwrite_it(book):
    version = seen(book, "ann")
    mark(book, "ann", "why", 4, by="Kim", version=version)
    marking = mark(book, "ann", "why", 1, by="Lee", version=version)

    assert (marking.mark.by, [rival.by for rival in marking.conflicts]) == ("Kim", ["Lee"])
    assert (book.standing("ann").score, book.standing("ann").flags) == (10, (Flag(Need.CONFLICT, "why"),))
    assert give(book, "ann", 2).state is State.MARKED
    assert (book.standing("ann").score, conflicts(book)) == (8, ())


def test_markers_who_agree_are_not_in_conflict(book):
    version = seen(book, "ann")
    mark(book, "ann", "why", 4, by="Kim", version=version)
    assert mark(book, "ann", "why", 4.0, by="Lee", version=version).state is State.MARKED


def test_many_markers_at_once_lose_nothing(book):
    version = seen(book, "ann")

    def save(number):
        with Gradebook(book.folder) as own:
            mark(own, "ann", "why", number / 2, by=f"marker {number}", version=version)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, range(8)))
    assert sorted(2 * made.points for made in book.standing("ann").markings["why"].marks) == list(range(8))


def test_comments_are_offered_again_commonest_first(book):
    for student, comment in [("ann", "Typo"), ("ann", "Vague."), ("bob", "Good."), ("cy", "Good.")]:
        give(book, student, 1, comment=comment)
    assert [text for text, _ in comments(book, "why")] == ["Good.", "Vague."]


def test_marks_made_apart_are_merged_once_and_conflicts_are_shown(book, tmp_path):
    give(book, "cy", 1)
    with copy_of(book, tmp_path / "lee") as theirs:
        give(theirs, "ann", 1, by="Lee")
        give(theirs, "bob", 2, by="Lee")
        give(theirs, "cy", 3, by="Lee")
    give(book, "ann", 4)

    merged = merge(book, tmp_path / "lee")

    assert (merged.added, merged.conflicts) == (3, (("ann", "why"),))
    assert [answer.score for answer in book.answers("why")] == [4, 2, 3]
    assert book.history("bob")[-1].by == "Lee"
    history = book.history("bob")
    assert merge(book, tmp_path / "lee" / "gradebook.sqlite") == Merged(0, merged.conflicts, ())
    assert book.history("bob") == history


def test_merging_refuses_another_topic_and_names_unknown_students(book, tmp_path):
    other = make_book(tmp_path / "other", [result("ann")], assignment=replace(ASSIGNMENT, topic="lwr"))
    with pytest.raises(GradewellError, match="marks for lwr"):
        merge(book, other)
    with Gradebook(make_book(tmp_path / "more", [result("eve")])) as theirs:
        give(theirs, "eve", 1)
    assert merge(book, tmp_path / "more").strangers == ("eve",)


@pytest.fixture(scope="module")
def unmarked(tmp_path_factory):
    return make_book(tmp_path_factory.mktemp("unmarked"), [result("ann")]) / "gradebook.sqlite"


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4) | st.sampled_from("012")), max_size=10))
def test_copies_agree_after_merging_in_any_order_and_lose_no_unseen_mark(tmp_path_factory, unmarked, steps):
    live = set()
    with ExitStack() as stack:
        files = [shutil.copy(unmarked, tmp_path_factory.mktemp("copy")) for _ in range(3)]
        books = [stack.enter_context(Gradebook(file)) for file in files]
        for book in books:
            book.db.rows("PRAGMA synchronous = OFF")  # no power fails here
        for copy, step in steps:
            if isinstance(step, str):
                merge(books[copy], files[int(step)])
            else:
                live -= {made.id for made in books[copy].standing("ann").markings["why"].marks}
                live.add(give(books[copy], "ann", step).mark.id)
        for into, source in [(0, 1), (0, 2), (1, 0), (2, 0)]:
            merge(books[into], files[source])
        for book in books:
            assert {made.id for made in book.standing("ann").markings["why"].marks} == live


def test_a_form_that_is_sent_twice_makes_one_mark(book):
    version = seen(book, "ann")
    for _ in range(2):
        marking = mark(book, "ann", "why", 4, by="Kim", version=version, together=True)
    assert len(marking.marks) == 1


def test_equal_answers_are_marked_and_remarked_together_but_a_mark_of_their_own_stays(book):
    give(book, "ann", 1, together=True, comment="Vague.")
    assert [(each.score, each.state) for each in book.answers("why")] == [(1, State.MARKED)] * 3
    give(book, "cy", 4, by="Lee")
    give(book, "bob", 2, together=True)
    assert [each.score for each in book.answers("why")] == [2, 2, 4]


def test_answers_that_read_alike_are_not_equal_if_their_files_differ_and_a_new_file_is_flagged(tmp_path):
    def hand_in(pictures):
        handed = [submission(name, data, extras={"my fig.png": data}) for name, data in pictures.items()]
        return make_book(tmp_path, [result(name, why="![](./my%20fig.png)") for name in pictures], handed)

    with Gradebook(hand_in({"ann": b"1", "bob": b"1", "cy": b"2"})) as book:
        give(book, "ann", 4, together=True)
        hand_in({"bob": b"3"})
        assert [each.state for each in book.answers("why")] == [State.MARKED, State.CHANGED, State.UNMARKED]


def test_a_comment_on_a_line_is_merged_edited_and_changes_no_score(book, tmp_path):
    code = Excerpt("", 3, 1, ("def mean(xs):", "    return sum(xs)"))
    with copy_of(book, tmp_path / "lee") as theirs:
        comment_on_line(theirs, "ann", code, 2, "Divide.", by="Lee")
    comment_on_line(book, "ann", code, 2, "Tpyo", by="Kim")
    comment_on_line(book, "ann", code, 2, "Typo", by="Kim", replaces=book.standing("ann").line_comments[0].id)
    assert merge(book, tmp_path / "lee").conflicts == ()
    [(excerpt, by_line)] = book.standing("ann").commented_code
    assert (excerpt, [each.comment for each in by_line[2]]) == (code, ["Typo", "Divide."])
    assert book.standing("ann").score == 6
    with pytest.raises(GradewellError, match="no line 3"):
        comment_on_line(book, "ann", code, 3, "Here.", by="Kim")


def test_a_hold_lasts_until_the_total_is_set(book):
    give(book, "ann", 4)
    set_holds(book, {"ann": "is a draft"})
    assert (book.standing("ann").score, list(map(str, book.standing("ann").flags))) == (10, ["is a draft"])
    assert book.doubtful() == ["ann", "dee"]
    set_score(book, "ann", TOTAL, 10)
    assert (book.standing("ann").flags, book.doubtful()) == ((), ["dee"])


def test_a_stored_result_can_gain_a_repair_but_not_a_score(book):
    def with_median(**details):
        mean, median, why = (stored := book.standing("bob").result).exercises
        return replace(stored, exercises=(mean, replace(median, **details), why))

    record(book, [with_median(code="def median(xs): ...")])
    history = book.history("bob")
    record_lines(book, with_median(searched=True, score=4.0))
    assert unsearched(book) == ["bob"]
    record_lines(book, with_median(searched=True, repair="pass"))
    assert (unsearched(book), book.standing("bob").items[1].result.repair) == ([], "pass")
    assert book.history("bob") == history
