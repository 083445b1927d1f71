"""The class list, and one student's scores, overrides, history, notebook and report."""

from functools import partial

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Unreadable
from grader.gradebook import marking
from grader.gradebook.attempts import work
from grader.reports.publish import publish_reports, report_path
from grader.review.answers import shown_answer, shown_result
from grader.review.context import typed, typed_points, view
from grader.review.view import neighbours

pages = Blueprint("students", __name__)
PAGE = 100  # students in one page of the list
INERT = {  # the headers of a page that holds a student's own markup
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
}


@pages.get("/")
def home() -> ResponseReturnValue:
    book, found = view().book, view().find(request.args.get("q", ""))
    page = max(request.args.get("page", 1, type=int), 1)
    doubtful = sorted(book.doubtful(), key=view().position)
    return render_template(
        "review/home.html",
        queues=[(question, view().queue(question.name)) for question in book.assignment.questions],
        obstacles=marking.obstacles(book),
        doubtful=[book.standing(student) for student in doubtful[:PAGE]],
        more_doubtful=len(doubtful[PAGE:]),
        standings=[book.standing(student) for student in found[(page - 1) * PAGE : page * PAGE]],
        page=page,
        last_page=(len(found) - 1) // PAGE + 1,
    )


@pages.get("/students/<alias>")
def student(alias: str) -> ResponseReturnValue:
    standing = view().standing(alias)
    redact = view().redactor(standing.student)
    return render_template(
        "review/student.html",
        standing=standing,
        redact=redact,
        shown_answer=partial(shown_answer, view(), standing.student),
        shown_result=partial(shown_result, redact),
        equal_answers=partial(marking.equal_answers, view().book, standing.student),
        neighbours=neighbours(view().students, standing.student),
        history=view().book.history(standing.student),
    )


@pages.post("/students/<alias>")
def override(alias: str) -> ResponseReturnValue:
    standing, item, lift = view().standing(alias), typed("item"), "lift" in request.form
    shown = [each.comment for name, each in standing.markings.items() if name == item]
    marking.override(
        view().book,
        standing.student,
        item,
        None if lift else typed_points(),
        by=view().marker.name,
        version=typed("version"),
        reason=typed("reason") or ("override lifted" if lift else ""),
        comment=view().with_names(typed("comment"), standing.student, shown),
        together="together" in request.form,
    )
    return redirect(url_for(".student", alias=alias), 303)


@pages.get("/students/<alias>/notebook")
def notebook(alias: str) -> ResponseReturnValue:
    from grader.review.notebook import render_notebook  # nbconvert takes a second to import

    student = view().standing(alias).student
    redact = view().redactor(student)
    try:
        style, body = render_notebook(work(view().book, student), redact)
    except Unreadable as error:
        return render_template("review/notebook.html", problem=redact(str(error))), INERT
    return render_template("review/notebook.html", style=style, body=body), INERT


@pages.get("/students/<alias>/report")
def report(alias: str) -> ResponseReturnValue:
    standing = view().standing(alias)
    if view().marker.anonymous:
        abort(403, "A report names its student, so it is not shown while you mark anonymously.")
    if standing.pending:
        abort(404, "This student is not graded yet.")
    publish_reports(view().book, [standing.student])  # the last mark may be too new for the publisher
    return report_path(view().book, standing).read_bytes(), INERT
