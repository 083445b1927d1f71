"""An instructor's whole week with each LMS, through the real commands."""

import json
import zipfile

import pytest
from lms import IDA, LATE, LIN, MARA, ON_TIME, SYSTEMS, TOBIN, handed_in, roster_rows, save, uploaded, zipped
from support import Markdown, notebook, write

from grader.cli.main import main
from grader.gradebook.book import Gradebook
from grader.gradebook.marking import mark
from grader.loading.written import marker

TOPIC = {
    "topic.toml": """
        title = "Averages"
        due = 2031-03-04T23:59:00
        timezone = "America/Chicago"
        late_penalty = 10
    """,
    "solution.py": '''
        # %%
        def mean(xs):
            """The average of a list."""
            ### BEGIN SOLUTION
            return sum(xs) / len(xs)
            ### END SOLUTION


        # %% [markdown]
        # **Written answer: why** (4 points)
        #
        # Why is the mean not robust?
    ''',
    "test_mean.py": '''
        import pytest
        from grader import close


        @pytest.mark.exercise("mean", points=6)
        def test_mean(student, reference):
            """Averages a list."""
            assert student.mean([1, 2, 3]) == close(reference.mean([1, 2, 3]))
    ''',
}
MEAN = "def mean(xs):\n    return sum(xs) / len(xs)"
MIDDLE = "def mean(xs):\n    return sorted(xs)[len(xs) // 2]"  # passes until the test is fixed


def answers(code, why="One outlier moves it."):
    return notebook(code, Markdown(f"{marker('why')}\n\n{why}"))


@pytest.mark.parametrize("lms", SYSTEMS)
def test_from_the_download_to_the_upload(tmp_path, monkeypatch, capsys, lms):
    topic = write(tmp_path / "solutions/averages", TOPIC)
    monkeypatch.chdir(tmp_path)

    def grade(path, *options):
        status = main(["grade", "averages", path, "--out", "week", "--jobs", "1", "--no-lines", *options])
        said = "".join(capsys.readouterr())
        assert status in (0, 1), said
        results = json.loads((tmp_path / "week/results.json").read_text(encoding="utf-8"))
        scores = {
            who: one["score"]
            for one in results["submissions"]
            for who in (MARA, TOBIN, LIN, IDA)
            if who.last in one["name"]
        }
        return scores, said

    def mark_everyone(points):
        with Gradebook(tmp_path / "week") as book:
            for standing in list(book.standings()):
                if standing.flags:
                    mark(
                        book,
                        standing.student,
                        "why",
                        points,
                        by="ta",
                        version=standing.markings["why"].version,
                    )

    def export(*options):
        status = main(["export", lms, "week", "--roster", "roster.csv", "--out", "up.csv", *options])
        return status, uploaded(lms, tmp_path / "up.csv")

    own_zip = zipped({"hw/作業.ipynb": answers("from tools import mean"), "hw/tools.py": MEAN})
    download = handed_in(lms, MARA, {"hw.ipynb": answers(MIDDLE)}) | handed_in(lms, LIN, {"hw.zip": own_zip})
    write(tmp_path, {"download.zip": zipped(download)})
    times = {MARA: ON_TIME, LIN: ON_TIME}
    save(tmp_path / "roster.csv", roster_rows(lms, times=times))
    scores, said = grade("download.zip", "--roster", "roster.csv")
    assert scores == {MARA: 6, LIN: 6}
    assert "Vosk" in said and "Renn" in said
    mark_everyone(3)

    # Tobin's file comes nine hours late. Canvas gives no time, so a list of our own must.
    late = handed_in(lms, TOBIN, {"hw.ipynb": answers(MEAN)}, LATE)
    write(tmp_path, late)
    save(tmp_path / "roster.csv", roster_rows(lms, times={**times, TOBIN: LATE}))
    kept = 0.9
    scores, said = grade(list(late)[-1], "--roster", "roster.csv")
    if lms == "canvas":
        assert "late by an unknown time" in said
        rows = [[who.name, who.id, when] for who, when in {**times, TOBIN: LATE}.items()]
        save(tmp_path / "times.csv", [["name", "id", "submitted"], *rows])
        scores, _said = grade(list(late)[-1], "--roster", "times.csv")
    assert scores == {MARA: 9, LIN: 9, TOBIN: pytest.approx(6 * kept)}

    write(topic, {"test_mean.py": TOPIC["test_mean.py"].replace("3]", "9]")})
    scores, said = grade("download.zip")
    assert scores == {MARA: 3, LIN: 9, TOBIN: pytest.approx(6 * kept)}
    assert "quill" in said.lower()
    assert export() == (1, {MARA: 3, LIN: 9})

    mark_everyone(4)
    assert export("--zero-missing") == (0, {MARA: 3, LIN: 9, TOBIN: 10 * kept, IDA: 0})

    write(tmp_path, {"extensions.csv": "student;days\nTobin Vosk;1\n"})
    grade("download.zip", "--extensions", "extensions.csv")
    assert export("--zero-missing") == (0, {MARA: 3, LIN: 9, TOBIN: 10, IDA: 0})
    with zipfile.ZipFile(tmp_path / "up-feedback.zip") as bundle:
        reports = [
            zipfile.ZipFile(bundle.open(name)).read("feedback.html")
            if name.endswith(".zip")
            else bundle.read(name)
            for name in bundle.namelist()
        ]
    assert [sum(who.last.encode() in report for report in reports) for who in (MARA, TOBIN, LIN, IDA)] == [
        1,
        1,
        1,
        0,
    ]
