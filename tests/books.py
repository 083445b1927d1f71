"""Fill a gradebook without the judge, for tests of what is built on it."""

from hashlib import sha256

from grader.batch.classlists import ClassLists
from grader.course.questions import Question, RubricItem
from grader.gradebook.attempts import receive, work
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import record, ungraded
from grader.gradebook.records import Assignment, GradingSetup, Part
from grader.intake.collect import collect
from grader.intake.pulled import read_pull
from grader.intake.submission import Submission, Work
from grader.results import ExerciseResult, Result, Status, Verdict

WHY = Question(
    name="why",
    points=4.0,
    prompt="Why is the mean not robust?",
    model_answer="One value can move it without bound.",
    rubric=(RubricItem(3.0, "names outliers"), RubricItem(1.0, "gives an example")),
)
ASSIGNMENT = Assignment(
    topic="averages",
    title="Averages",
    course="/nonexistent",
    edition=GradingSetup("digest", 7, "en", "0.1.0"),
    exercises=(Part("mean", 2.0), Part("median", 4.0)),
    questions=(WHY,),
    secret="secret",
)


def result(student, mean=2.0, median=4.0, why="Outliers pull it."):
    """A result for ASSIGNMENT. None for a score is a grader's fault."""

    def exercise(name, score, points):
        verdict = {None: Verdict.GRADER_ERROR, points: Verdict.PASSED}.get(score, Verdict.WRONG)
        return ExerciseResult(name, verdict, score, points)

    verdict = Verdict.NEEDS_MARKING if why else Verdict.NOT_ATTEMPTED
    written = ExerciseResult("why", verdict, 0.0, 4.0, answer=why)
    exercises = (exercise("mean", mean, 2.0), exercise("median", median, 4.0), written)
    return Result(student, Status.GRADED, 10.0, exercises)


def unreadable(student):
    return Result(student, Status.UNREADABLE, 10.0, message="The file is empty.")


def submission(student, content=b"x = 1\n", filename="work.py", extras=None, **details):
    """`details` are a Submission's other fields: name, lms, ids, submitted, notes."""
    work = Work(student, filename, content, extras or {})
    signature = sha256(content).hexdigest()
    return Submission(
        student=student, read=lambda: work, **{"origin": filename, "signature": signature, **details}
    )


def regrade(out, settings, judge, paths=(), roster=None):
    """What `grader grade` does with downloads, a pull and a roster. `judge` turns a Work into its result."""
    out.mkdir(parents=True, exist_ok=True)
    pull = read_pull(out)
    pulled = pull.attempts(out) if pull else []
    with Gradebook(out, create=True) as book, book.db.transaction():
        book.begin(ASSIGNMENT)
        with collect(paths, ASSIGNMENT.topic, known=book.people(), pulled=pulled) as found:
            for handed in found:
                receive(book, handed)
        ClassLists(book, settings, book.people(), roster, pull=pull).apply()
        record(book, [judge(work(book, student)) for student in ungraded(book)])


def by_sight(work):
    """The result for `classroom.answers`, where a function that returns 0 is the wrong one."""
    mean, spread = (f"{name}(xs):\\n    return 0".encode() not in work.content for name in ("mean", "spread"))
    return result(work.student, 2.0 * mean, 4.0 * spread, why="")


def make_book(folder, results, submissions=(), assignment=ASSIGNMENT):
    """Grade into `folder`, again if need be, and return it. Missing `submissions` are made up."""
    folder.mkdir(parents=True, exist_ok=True)
    given = {handed.student: handed for handed in submissions}
    results = list(results)
    with Gradebook(folder, create=True) as book, book.db.transaction():
        book.begin(assignment)
        for made in results:
            receive(book, given.get(made.student) or submission(made.student))
        record(book, results)
    return folder
