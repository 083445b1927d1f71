"""The class page: what needs a person, and what to teach next."""

from pathlib import Path

from jinja2 import Environment

from grader.gradebook.book import Gradebook
from grader.reports.overview import Group, Overview
from grader.results import ExerciseResult


def write_class_page(book: Gradebook, overview: Overview, path: Path, env: Environment) -> None:
    def sample(group: Group) -> ExerciseResult | None:
        """Read again on demand: a large class has far more groups than the page shows."""
        items = book.standing(group.rows[0].student).items
        return next((item.result for item in items if item.name == group.exercise), None)

    page = env.get_template("class.html").render(
        assignment=book.assignment, overview=overview, attendance=book.attendance, sample=sample
    )
    path.write_text(page, encoding="utf-8", errors="replace")
