"""Write a sample class for a course's topic, and grade it."""

from pathlib import Path

from grader.authoring.demo.students import sample_class
from grader.authoring.release.publish import edition_of
from grader.authoring.scaffold import init_course
from grader.batch.run import grade
from grader.batch.summary import Summary
from grader.course.topic import Course, Topic
from grader.errors import GradewellError

SHOWPIECE = "logistic_regression"
SUBMISSIONS = "sample-class"
SEED = 1


def _topic(course: Path, out: Path) -> Topic:
    """Outside a course, the starter topic is written beside the results, where the review page finds it."""
    for folder in (course, out / "sample-course"):
        if (folder / "solutions").is_dir() and (names := Course(folder).names()):
            return Course(folder).topic(SHOWPIECE if SHOWPIECE in names else names[0])
    return init_course(out / "sample-course")


def demo(out: Path, course: Path) -> Summary:
    folder = out / SUBMISSIONS
    if (out / "gradebook.sqlite").exists() and not folder.is_dir():
        raise GradewellError(f"{out} holds a real class's grades. Give the demo another --out folder.")
    if course != Path():
        Course(course)  # a folder that was asked for by name must be one
    topic = _topic(course, out)
    with edition_of(topic) as edition:
        files = sample_class(edition)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    # These notebooks are made of the course's own code, so they need no sandbox and run on any system.
    return grade(topic.name, folder, out, course=topic.course, seed=SEED, trust_submissions=True)
