"""Scoring at once all the exercises that one cause, such as a missing library, left without a score."""

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GradewellError
from grader.gradebook import marking
from grader.review.context import typed, typed_points, view

pages = Blueprint("obstacles", __name__, url_prefix="/obstacles")


@pages.get("/<key>")
def show(key: str) -> ResponseReturnValue:
    cause, stopped = _find(key)
    students = {student for some in stopped.values() for student in some}
    return render_template(
        "review/obstacle.html",
        cause=cause,
        stopped=stopped,
        standings=map(view().book.standing, sorted(students, key=view().position)),
    )


@pages.post("/<key>")
def settle(key: str) -> ResponseReturnValue:
    cause, stopped = _find(key)
    points = {item: typed_points(f"points-{item}") for item in stopped if typed(f"points-{item}")}
    if not points:
        raise GradewellError("Give the points for at least one exercise.")
    marking.override_obstacle(
        view().book, cause, points, by=view().marker.name, reason=typed("reason"), comment=typed("comment")
    )
    return redirect(url_for("students.home"), 303)


def _find(key: str) -> tuple[str, dict[str, list[str]]]:
    """The address has the cause's alias, since a cause may quote a student's file."""
    for cause, stopped in marking.obstacles(view().book).items():
        if view().alias(cause) == key:
            return cause, stopped
    abort(404, "Everyone whom this cause stopped has a score by now.")
