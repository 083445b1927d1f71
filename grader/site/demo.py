"""The demo's class on the site, with a link for one more student and one for a marker."""

import shutil
from contextlib import closing
from pathlib import Path

from grader.course.topic import Course
from grader.errors import GradewellError
from grader.gradebook.book import FILENAME, Gradebook
from grader.gradebook.filenames import system_name
from grader.site.people import FILENAME as PEOPLE
from grader.site.people import Key, Member, People

FOLDER = "sample-site"
NEWCOMERS = Member("sample-you", "Sample student"), Member("sample-marker", "Sample marker", staff=True)


def sample_site(demo: Path) -> tuple[Course, Path, list[str]]:
    """Start afresh from the demo's gradebook. Gives the course, the folder and the newcomers' tokens."""
    folder = demo / FOLDER
    if (folder / PEOPLE).exists():
        with closing(People(folder)) as people:
            if NEWCOMERS[1] not in people.members():
                raise GradewellError(f"{folder} holds a real class. Give the demo another --out folder.")
        shutil.rmtree(folder)
    with Gradebook(demo) as book, closing(People(folder, create=True)) as people:
        course, topic = Course(system_name(book.assignment.course)), book.assignment.topic
        if not (course.assignments / topic).is_dir():
            raise GradewellError(f"Students need the notebook first. Run: grader release {topic}")
        book.db.copy_to(folder / topic / FILENAME)
        for member in (
            *(Member(student, ids={"username": student}) for student in book.students()),
            *NEWCOMERS,
        ):
            people.add(member)
        return course, folder, [people.new_key(member, Key.LINK) for member in NEWCOMERS]
