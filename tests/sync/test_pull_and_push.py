"""`grader pull`, `grade` and `push` against loopback stand-ins for Canvas and Moodle."""

import io
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest
from books import by_sight, make_book, regrade, result
from classroom import answers, make_course, scores
from lms_servers import DUE, TOKEN, Canvas, Moodle, Seat
from support import Markdown, notebook

from grader.cli.main import main
from grader.course.settings import read_settings
from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.gradebook.marking import override
from grader.gradebook.standing import TOTAL
from grader.sync.address import plain_address

POLICY = "due = 2031-03-04T23:59:00Z\nlate_penalty = 10\n"
RIGHT, HALF = {"hw.ipynb": answers()}, {"hw.ipynb": answers(mean="0")}
EARLY, LATE, LATER = (DUE + timedelta(hours=hours) for hours in (-1, 10, 48))
both = pytest.mark.parametrize("kind", [Canvas, Moodle])


def three():
    return [
        Seat(4, "Mara Quill", RIGHT, EARLY),
        Seat(5, "小明 王", HALF, LATE),
        Seat(6, "Ida Renn", RIGHT, EARLY),
    ]


class Week:
    """An instructor at work on one assignment."""

    def __init__(self, server, out, capsys, monkeypatch):
        self.server, self.seats, self.out = server, server.seats, out
        self.capsys, self.monkeypatch = capsys, monkeypatch

    def run(self, *arguments, typed=""):
        self.monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        status = main(list(map(str, arguments)))
        self.said = "".join(self.capsys.readouterr())
        assert TOKEN not in self.said and self.server.token_stayed_home()
        return status

    def pull(self):
        return self.run("pull", self.server.page, "--out", self.out)

    def grade(self):
        """Pull, and grade without the judge, which takes a while to start."""
        assert self.pull() == 0, self.said
        regrade(self.out, read_settings(Path("solutions/averages/topic.toml")), by_sight)
        return self

    def grade_by_command(self):
        assert self.pull() == 0, self.said
        assert self.run("grade", "averages", "--out", self.out, "--jobs", 1, "--no-lines") == 0, self.said
        return self

    def push(self, *options):
        return self.run("push", self.out, *options, typed="y\n")

    @property
    def scores(self):
        with Gradebook(self.out) as book:
            return {standing.student: standing.score for standing in book.standings()}

    def set_total(self, name, points):
        with Gradebook(self.out) as book:
            [standing] = [one for one in book.standings() if one.name == name]
            override(
                book, standing.student, TOTAL, points, by="ta", version=standing.total.version, reason="Oral."
            )

    @property
    def grades(self):
        return [seat.grade for seat in self.seats.values()]

    @property
    def reports(self):
        return [len(seat.feedback) for seat in self.seats.values()]


@pytest.fixture
def start(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(make_course(tmp_path, POLICY))
    monkeypatch.setattr("grader.sync.connection.WAITS", (0, 0))
    with ExitStack() as stack:

        def begin(kind, seats, **settings):
            server = stack.enter_context(kind(seats).running())
            server.settings = settings
            monkeypatch.setenv(kind.variable, TOKEN)
            return Week(server, tmp_path / "graded" / "averages", capsys, monkeypatch)

        yield begin


@both
def test_a_week_without_files(start, kind):
    helped = {
        "作業.ipynb": notebook("from tools import mean", Markdown("**Your answer (why):**")),
        "tools.py": b"mean = lambda xs: sum(xs) / len(xs)",
    }
    seats = [
        *three()[:2],
        Seat(6, "Ida Renn", RIGHT, LATE, extension=LATER),
        Seat(7, "Tobin Vosk", helped, LATE, due=LATER, grade=3.0),
        Seat(8, "Zoë Park"),
    ]
    week = start(kind, seats).grade_by_command()
    assert "handed in nothing: Zoë Park" in week.said

    for typed in ("", "no\n"):
        assert week.run("push", week.out, typed=typed) == 1
        assert "no grade -> 36, with a new report" in week.said and "3 -> 20" in week.said
        assert not any(kind.write in line or "feedback-" in line for line in week.server.log)

    assert (week.push(), week.grades) == (1, [60, 36, 60, 20, None])
    assert "Sent and read back: 4 of 4" in week.said
    for seat in seats[:4]:
        [(name, page)] = seat.feedback
        assert name.endswith(".html") and [other for other in seats if other.name in page.decode()] == [seat]

    week.server.log.clear()
    assert week.grade_by_command().push() == 1 and "0 to send, 4 already there" in week.said
    assert not any(word in line for line in week.server.log for word in (kind.write, "/store", "pluginfile"))
    assert not any(TOKEN.encode() in path.read_bytes() for path in week.out.rglob("*") if path.is_file())


@both
def test_what_has_changed_in_the_lms_is_left_alone(start, kind):
    week = start(kind, three()).grade()
    week.seats[4].grade = 77.0
    week.seats[6].submitted, week.seats[6].files = LATE, HALF
    assert (week.push(), week.grades, week.reports) == (1, [77, 36, None], [0, 1, 0])
    assert "changed the grade in the LMS to 77" in week.said and "handed in since the pull" in week.said

    week.seats[5].grade = None
    assert (week.grade().push(), week.grades) == (1, [77, None, 36])  # a new pull does not excuse it
    week.set_total("Ida Renn", 9)
    [mara] = [student for student in week.scores if "uill" in student]
    assert (week.push("--overwrite", mara), week.grades) == (1, [60, None, 90])


@both
def test_an_extension_that_was_granted_after_the_pull_is_not_missed(start, kind):
    week = start(kind, three()[1:2]).grade()
    week.seats[5].extension = LATER
    assert (week.push(), week.grades, "another due time" in week.said) == (1, [None], True)
    assert (week.grade().push(), week.grades) == (0, [40])


@both
def test_a_change_while_the_user_is_deciding_is_left_alone(start, kind, monkeypatch):
    week = start(kind, three()).grade()

    def agree(_prompt):
        week.seats[4].grade, week.seats[5].extension = 1.0, LATER
        return "y"

    monkeypatch.setattr("builtins.input", agree)
    assert (week.push(), week.grades) == (1, [1, None, 60])


@both
def test_a_push_that_failed_is_finished_by_the_next_and_doubles_nothing(start, kind):
    week = start(kind, three()).grade()
    throttled = ("403 Forbidden (Rate Limit Exceeded)", 403), ("", 429, {"Retry-After": "0"})
    week.server.faults = [(kind.write, reply, False) for reply in throttled]
    week.server.faults.append((kind.write, ("Bad gateway", 502), True))  # carried out, but not confirmed
    assert (week.push(), week.grades, week.reports) == (1, [60, 36, 60], [1, 1, 1])
    assert "Sent and read back: 2 of 3" in week.said and "502" in week.said

    week.set_total("Mara Quill", 5)
    week.set_total("Ida Renn", 7)
    week.server.faults = [(kind.write, ("Down", 500), False)]
    assert week.push() == 1 and week.grades in ([60, 36, 70], [50, 36, 60])
    assert (week.push(), week.grades) == (0, [50, 36, 70])
    assert week.reports == ([2, 1, 2] if kind is Canvas else [1, 1, 1])


@both
def test_a_grade_that_the_lms_does_not_keep_is_reported(start, kind):
    week = start(kind, three()[:1]).grade()
    week.server.faults = [(kind.write, {"user_id": 4} if kind is Canvas else "null", False)]
    assert week.push() == 1 and "reported no error, but it has –" in week.said


@both
def test_each_member_of_a_group_gets_its_grade_and_their_own_report(start, kind):
    seats = [Seat(4, "Mara Quill", RIGHT, EARLY, group=5), Seat(5, "Ida Renn", HALF, EARLY, group=4)]
    week = start(kind, [*seats, Seat(6, "Tobin Vosk", RIGHT, EARLY, group=5)]).grade()
    assert (week.push(), week.grades, week.reports) == (0, [60, 40, 60], [1, 1, 1])
    week.set_total("Tobin Vosk", 1)
    week.push()
    assert week.grades == ([60, 40, 60] if kind is Canvas else [60, 40, 10])
    assert ("whole group" in week.said) == (kind is Canvas)


@both
def test_zeros_go_only_to_missing_work_that_is_due(start, kind):
    past = DUE.replace(year=2020)
    missing = [
        Seat(5, "A B", due=past),
        Seat(6, "C D", due=past, grade=8.0),
        Seat(7, "E F", due=past, locked=True),
    ]
    week = start(kind, [*three()[:1], *missing, Seat(8, "G H", due=DUE.replace(year=2999))]).grade()
    assert (week.push("--zero-missing"), week.grades) == (1, [60, 0, 8, None, None])


def test_canvas_takes_no_second_late_penalty_and_a_waiver_holds(start):
    week = start(
        Canvas, [*three()[:2], Seat(6, "Ida Renn", RIGHT, LATE, status="waived")], late_policy=True
    ).grade()
    assert (week.push(), week.grades) == (1, [60, None, 60])
    assert "second late penalty" in week.said


def test_moodle_keeps_comments_files_locks_drafts_and_reopened_attempts(start):
    seats = [
        Seat(4, "Mara Quill", RIGHT, EARLY, comment="<p>好 a &lt; b</p>", feedback=[("notes.pdf", b"%PDF")]),
        Seat(5, "Ida Renn", RIGHT, EARLY, comment="Stays", locked=True),
        Seat(6, "Tobin Vosk", RIGHT, EARLY, status="draft"),
        Seat(7, "Zoë Park", RIGHT, EARLY, status="reopened"),
    ]
    week = start(Moodle, seats, unnumbered=True).grade()
    week.server.settings.clear()  # Moodle numbers participants when a worksheet is first asked for
    assert list(week.grade().scores.values()) == [6] * 4
    assert (week.push(), week.grades, week.reports) == (1, [60, None, None, None], [2, 0, 0, 0])
    assert (seats[0].comment, seats[0].feedback[1]) == ("<p>好 a &lt; b</p>", ("notes.pdf", b"%PDF"))
    assert all(word in week.said for word in ("locked", "a draft", "reopened"))

    seats[2].status, seats[2].submitted = "submitted", LATE
    week.grade().push()
    assert seats[2].grade == 54


def test_moodles_workflow_is_released_but_never_over_a_hidden_comment(start):
    seats = [*three()[:1], Seat(5, "Ida Renn", RIGHT, EARLY, comment="Half marked")]
    week = start(Moodle, seats, markingworkflow=1).grade()
    assert (week.push(), week.grades, seats[0].released, seats[1].comment) == (
        1,
        [60, None],
        True,
        "Half marked",
    )


@both
def test_a_file_that_cannot_be_fetched_costs_no_points_and_is_tried_again(start, kind):
    week = start(kind, three()[:1])
    week.server.faults = [("/store" if kind is Canvas else "pluginfile", "<html>Log in</html>", False)]
    assert week.pull() == 1 and "could not be fetched" in week.said
    assert week.run("grade", "averages", "--out", week.out, "--no-lines") == 1
    assert list(scores(week.out).values()) == [None]
    assert list(week.grade().scores.values()) == [6]


@both
@pytest.mark.parametrize(
    ("token", "message"), [("", "is missing"), ("a\nb", "characters"), ("old", "not accept")]
)
def test_a_bad_token_is_explained_and_nothing_is_written(start, kind, monkeypatch, token, message):
    week = start(kind, three())
    monkeypatch.setenv(kind.variable, token)
    assert (week.pull(), message in week.said, week.out.parent.exists()) == (2, True, False)


def test_the_token_follows_no_link_or_redirect_to_another_host(start):
    week = start(Moodle, three()[:1])
    week.server.settings["files_at"] = week.server.elsewhere
    assert week.pull() == 1 and "no other host" in week.said
    week.server.faults = [("server.php", ("", 307, {"Location": f"{week.server.elsewhere}/x"}), False)]
    assert week.pull() == 1 and "no other host" in week.said

    week = start(Canvas, three())
    week.out /= "canvas"
    link = {"Link": f'<{week.server.elsewhere}/api/v1/courses/3/users?page=2>; rel="next"'}
    week.server.faults = [("/users", ([], 200, link), False)]
    assert week.pull() == 2 and "another address" in week.said


def test_wrong_calls_are_explained(start, tmp_path):
    week = start(Moodle, three(), forbidden=True)
    assert week.pull() == 2 and "someone who can grade" in week.said
    week.server.settings.clear()
    week.server.faults = [("server.php", "<html>Maintenance</html>", False)]
    assert week.pull() == 1 and "did not answer as its API should" in week.said
    assert week.run("pull", week.server.site, "--out", week.out) == 2 and "not an assignment's" in week.said
    assert week.pull() == 0
    assert week.run("pull", week.server.page + "1", "--out", week.out) == 2 and "another --out" in week.said
    assert week.run("grade", "averages", week.out, "--out", "other") == 2 and "holds a pull" in week.said
    make_book(tmp_path / "files", [result("ann")])
    assert week.run("push", "files") == 2 and "No pull" in week.said


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("http://lms.invalid", "https"),
        ("http://me:secret@lms.invalid", "password"),
        ("https://a:b", "not an"),
    ],
)
def test_an_unsafe_address_is_refused_and_its_password_is_not_repeated(site, message):
    with pytest.raises(GradewellError, match=message) as refusal:
        plain_address(f"{site}/courses/1/assignments/2")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("kind", "request_with", "reply"),
    [
        (Canvas, "late_policy", {}),
        (Moodle, "get_assignments", {"courses": [{}]}),
        (Moodle, "get_grades", {"warnings": []}),
        (Moodle, "get_grade_items", {"usergrades": [1]}),
        (Moodle, "upload.php", []),
    ],
)
def test_a_reply_of_the_wrong_shape_is_explained(start, kind, request_with, reply):
    week = start(kind, three()[1:2]).grade()
    week.server.faults = [(request_with, reply, False)]
    assert (week.push(), "did not answer as its API should" in week.said) == (1, True)


@both
def test_an_lms_that_goes_on_limiting_requests_ends_the_push(start, kind):
    week = start(kind, three()).grade()
    week.server.faults = [(kind.write, ("", 429), False)] * 3
    assert (week.push(), week.grades, "still limiting" in week.said) == (1, [None] * 3, True)


@both
def test_the_only_student_may_leave_the_class(start, kind):
    week = start(kind, three()[:1]).grade()
    week.seats.clear()
    assert (week.push(), "has left the class" in week.said) == (1, True)


def test_moodle_is_not_asked_for_old_grades_again_with_each_student(start):
    week = start(Moodle, [*three(), Seat(7, "Zoë Park", grade=5.0)]).grade()
    week.server.log.clear()
    assert (week.push(), week.grades) == (1, [60, 36, 60, 5])
    assert sum("'since': '0'" in line for line in week.server.log) == 1
