"""The class page: what needs a person, and what to teach next."""

from grader.gradebook.book import Gradebook
from grader.reports.overview import MistakeGroup, Overview
from grader.reports.templating import environment
from grader.results import ExerciseResult


def render_class_page(book: Gradebook, overview: Overview) -> bytes:
    def sample(group: MistakeGroup) -> ExerciseResult | None:
        """Read again on demand: a large class has far more groups than the page shows."""
        items = book.standing(group.rows[0].student).items
        return next((item.result for item in items if item.name == group.exercise), None)

    page = (
        environment(book.assignment.templates)
        .get_template("class.html")
        .render(assignment=book.assignment, overview=overview, attendance=book.attendance, sample=sample)
    )
    return page.encode(errors="replace")
