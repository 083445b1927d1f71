"""The roster, deadlines and extensions, from one run to the next."""

import time

import pytest
from classroom import answers, make_course, results
from support import write

from grader import GradewellError, grade
from grader.gradebook.attempts import receive
from grader.gradebook.book import Gradebook

pytestmark = pytest.mark.usefixtures("warm_sandbox")

POLICY = 'due = 2031-03-04T23:59:00\ntimezone = "Asia/Taipei"\nlate_penalty = 10\n'
ROSTER = """
Username,Name,Submitted
ann,Ann Lin,2031-03-04 20:00
bob,Bob Ito,2031-03-06 01:00
cy,Cy Park,
"""


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(make_course(tmp_path, POLICY))
    handed = {f"in/{student}.ipynb": answers() for student in ("ann", "bob", "dee")}
    return write(tmp_path, {**handed, "roster.csv": ROSTER, "extensions.csv": "Username,Days\nbob,1\ncy,2\n"})


def run(**options):
    return grade("averages", "in", "out", find_lines=False, jobs=1, **options)


def test_the_roster_gives_names_times_and_who_is_missing(course):
    summary = run(roster="roster.csv")

    assert summary.scores == {"ann": 6, "bob": 4.8, "dee": 6}
    assert "handed in nothing: Cy Park (cy)" in str(summary)
    assert "not on the roster: dee" in str(summary)
    assert "no late penalty was taken, for dee." in str(summary)
    assert [entry["name"] for entry in results(course / "out")["submissions"]][:2] == ["Ann Lin", "Bob Ito"]


def test_an_extension_or_a_new_deadline_moves_scores_without_regrading(course):
    run(roster="roster.csv")
    report = (course / "out/reports/bob.html").read_bytes()

    extended = run(extensions="extensions.csv")
    assert (extended.graded, [(move.student, move.new) for move in extended.moves]) == (0, [("bob", 5.4)])
    assert (course / "out/reports/bob.html").read_bytes() != report

    make_course(course, POLICY.replace("03-04", "03-09"))
    postponed = run()
    assert (postponed.graded, postponed.scores["bob"]) == (0, 6)


def test_both_files_are_remembered_and_serve_a_student_who_comes_later(course):
    write(course, {"roster.csv": ROSTER.replace("Cy Park,", "Cy Park,2031-03-07 12:00")})
    run(roster="roster.csv", extensions="extensions.csv")
    (course / "roster.csv").unlink()
    (course / "extensions.csv").unlink()
    write(course, {"in/cy.ipynb": answers()})

    summary = run()

    assert summary.scores == {"ann": 6, "bob": 5.4, "cy": 5.4, "dee": 6}
    assert (summary.attendance.missing, summary.moves) == ((), ())


def test_a_roster_among_the_submissions_is_not_a_student(course):
    (course / "roster.csv").rename(course / "in/roster.csv")
    assert list(run(roster="in/roster.csv").scores) == ["ann", "bob", "dee"]


def test_an_old_roster_does_not_date_a_new_attempt(course):
    run(roster="roster.csv")
    write(course, {"in/ann.ipynb": answers(mean="0")})
    assert "no late penalty was taken, for ann, dee." in str(run())


def test_a_faulty_file_of_extensions_changes_nothing(course):
    run(roster="roster.csv")
    before = (course / "out/gradebook.sqlite").read_bytes()
    write(course, {"in/cy.ipynb": answers(), "extensions.csv": "Username,Days\nbob,soon\n"})
    with pytest.raises(GradewellError, match=r"extensions\.csv"):
        run(extensions="extensions.csv")
    assert (course / "out/gradebook.sqlite").read_bytes() == before


def test_students_who_are_graded_while_others_are_stored_get_their_lateness_at_once(course, monkeypatch):
    def slowly(book, handed):
        time.sleep(0.02)
        return receive(book, handed)

    names = [f"s{number:02}" for number in range(30)]
    write(course / "many", {f"{name}.ipynb": answers() for name in names} | {"s03.ipynb": b""})
    write(course, {"times.csv": "id,submitted\n" + "".join(f"{name},2031-03-05 09:00\n" for name in names)})
    monkeypatch.setattr("grader.batch.judging.receive", slowly)
    counts = []
    summary = grade(
        "averages", "many", "out", roster="times.csv", jobs=2, progress=lambda *both: counts.append(both)
    )
    assert summary.scores == dict.fromkeys(names, 5.4) | {"s03": None}
    assert (summary.graded, counts[0], counts[-1]) == (30, (0, 30), (30, 30))
    with Gradebook("out") as book:
        assert {change.why for name in names for change in book.history(name)} == {"graded"}
