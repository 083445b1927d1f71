"""Write a sample class for a course's topic, and grade it."""

import shutil
from pathlib import Path

from grader.authoring.archive import write_files
from grader.authoring.demo.students import PREFIX, sample_class
from grader.authoring.release.publish import edition_of, release
from grader.authoring.scaffold import init_course
from grader.batch.run import grade
from grader.batch.summary import Summary
from grader.course.topic import Course, Topic
from grader.errors import GradewellError
from grader.gradebook.book import FILENAME, Gradebook
from grader.reports.publish import OUTPUTS

SHOWPIECE = "mle_least_squares"  # it has pictures, follow-through and a written answer
SUBMISSIONS = "sample-class"
SEED = 1
_QUESTION = """
# %% [markdown]
# **Written answer: curve** (2 points)
#
# A teacher doubles every mark, and then adds 5. What happens to the standard scores, and why?
# ### BEGIN SOLUTION
# Nothing: they stay as they were.
#
# Adding 5 moves the mean by 5 too, so no distance from the mean changes.
#
# Doubling doubles both those distances and the standard deviation, so their ratio is the same.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: says that the shift cancels against the mean
# - 1: says that the factor cancels against the standard deviation
# ### END RUBRIC
"""


def _topic(course: Path, name: str | None, out: Path) -> Topic:
    """Outside a course, the starter topic is written beside the results, where the review page finds it."""
    if name:
        return Course(course).topic(name)
    if course != Path():
        Course(course)  # a folder that was asked for by name must be one
    for folder in (course, out / "sample-course"):
        if (folder / "solutions").is_dir() and (names := Course(folder).names()):
            return Course(folder).topic(SHOWPIECE if SHOWPIECE in names else names[0])
    return _sample_topic(out / "sample-course")


def _sample_topic(folder: Path) -> Topic:
    """The starter topic, with a written question added so that there is something to mark."""
    starter = init_course(folder)
    with starter.solution.open("a", encoding="utf-8", newline="\n") as solution:
        solution.write(_QUESTION)
    topic = Course(folder).topic(starter.name)
    release(topic)
    return topic


def _earlier_topic(out: Path) -> str | None:
    if not (out / FILENAME).exists():
        return None
    with Gradebook(out, readonly=True) as book:
        students = book.students()
        if not (out / SUBMISSIONS).is_dir() or not all(student.startswith(PREFIX) for student in students):
            raise GradewellError(f"{out} holds a real class's grades. Give the demo another --out folder.")
        return book.assignment.topic if students else None


def demo(out: Path, course: Path, name: str | None = None) -> Summary:
    """A demo of another topic in `out` makes way. Real students' grades never do."""
    earlier, topic, folder = _earlier_topic(out), _topic(course, name, out), out / SUBMISSIONS
    with edition_of(topic) as edition:
        files = sample_class(edition)
    if earlier not in (None, topic.name):
        for made in [folder, *(out / output for output in OUTPUTS), *out.glob(f"{FILENAME}*")]:
            if made.is_dir():
                shutil.rmtree(made)
            made.unlink(missing_ok=True)
    write_files(folder, files)
    # These notebooks are made of the course's own code, so they need no sandbox and run on any system.
    return grade(topic.name, folder, out, course=topic.course, seed=SEED, trust_submissions=True)
