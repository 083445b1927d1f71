"""The class list, and one student's scores, overrides, history and notebook."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Unreadable
from grader.gradebook import marking
from grader.gradebook.attempts import work
from grader.review.context import desk, room, typed, typed_points
from grader.review.desk import neighbours
from grader.review.guard import INERT_POLICY

pages = Blueprint("students", __name__)
PAGE = 100  # students in one page of the list


@pages.get("/")
def home() -> ResponseReturnValue:
    found = desk().find(request.args.get("q", ""))
    page = max(request.args.get("page", 1, type=int), 1)
    doubtful = desk().doubtful()
    return render_template(
        "review/home.html",
        piles=[(question, desk().pile(question.name)) for question in desk().book.assignment.questions],
        doubtful=[desk().book.standing(student) for student in doubtful[:PAGE]],
        more_doubtful=len(doubtful[PAGE:]),
        standings=[desk().book.standing(student) for student in found[(page - 1) * PAGE : page * PAGE]],
        page=page,
        last_page=(len(found) - 1) // PAGE + 1,
    )


@pages.get("/students/<alias>")
def student(alias: str) -> ResponseReturnValue:
    standing = desk().standing(alias)
    return render_template(
        "review/student.html",
        standing=standing,
        redact=desk().redactor(standing),
        neighbours=neighbours(desk().students, standing.student),
        history=desk().book.history(standing.student),
    )


@pages.post("/students/<alias>")
def override(alias: str) -> ResponseReturnValue:
    marking.override(
        desk().book,
        desk().standing(alias).student,
        typed("item"),
        None if "lift" in request.form else typed_points(),
        by=desk().marker,
        version=typed("version"),
        reason=typed("reason"),
        comment=typed("comment"),
    )
    room().publisher.wake()
    return redirect(url_for(".student", alias=alias), 303)


@pages.get("/students/<alias>/notebook")
def notebook(alias: str) -> ResponseReturnValue:
    from grader.review.notebook import render_notebook  # nbconvert takes a second to import

    standing = desk().standing(alias)
    redact = desk().redactor(standing)
    try:
        style, body = render_notebook(work(desk().book, standing.student), redact)
    except Unreadable as error:
        page = render_template("review/notebook.html", problem=redact(str(error)))
    else:
        page = render_template("review/notebook.html", style=style, body=body)
    return page, {"Content-Security-Policy": INERT_POLICY}
