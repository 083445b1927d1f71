"""The staff's pages: publishing, extensions, regrade requests and the class's mistakes."""

from datetime import datetime, timedelta

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.gradebook import regrades
from grader.gradebook.book import Gradebook
from grader.reports.classpage import render_class_page
from grader.reports.overview import Overview
from grader.review.context import typed, view
from grader.site.course import served, site
from grader.site.served import ServedTopic

pages = Blueprint("staff", __name__, url_prefix="/staff")
_LONGEST_ANSWER = 20_000
_TWO_YEARS = timedelta(days=731)


@pages.get("/")
def home() -> ResponseReturnValue:
    return render_template("site/staff.html", rows=[(each, *_counts(each)) for each in site().in_order()])


@pages.get("/<topic>/")
def topic() -> ResponseReturnValue:
    asked = served().read(regrades.requests) or []
    return render_template(
        "site/staff_topic.html",
        counts=_counts(served()),
        students=site().people.students(),
        regrades=sorted(asked, key=lambda each: bool(each.answer)),
        longest=_LONGEST_ANSWER,
    )


@pages.post("/<topic>/publish")
def publish() -> ResponseReturnValue:
    served().publish("publish" in request.form)
    return redirect(url_for(".topic"), 303)


@pages.post("/<topic>/extensions")
def extend() -> ResponseReturnValue:
    policy, student, until = served().policy, typed("student"), None
    if policy is None:
        abort(409, "This topic has no deadline. Set due in its topic.toml.")
    if "remove" not in request.form:
        if student not in site().people.students():
            abort(400, f"No student has the id {student!r}.")
        try:
            until = policy.local(datetime.fromisoformat(typed("until")))
        except (ValueError, OverflowError):
            abort(400, "Give the new deadline as a date with a time, like 2027-03-14 23:59.")
        if not timedelta() < until - policy.due <= _TWO_YEARS:
            abort(400, "The new deadline must be after the topic's own, and within two years of it.")
    served().extend(student, until)
    return redirect(url_for(".topic", _anchor="extensions"), 303)


@pages.post("/<topic>/regrades/<alias>")
def answer(alias: str) -> ResponseReturnValue:
    student, text = view().standing(alias).student, typed("answer")
    if not 0 < len(text) <= _LONGEST_ANSWER:
        abort(400, f"Write an answer of up to {_LONGEST_ANSWER:,} characters.")
    if not regrades.answer(view().book, student, typed("item"), text, g.member.label):
        abort(409, "Someone has answered this request meanwhile. Go back, and reload the page.")
    return redirect(url_for(".topic", _anchor="regrades"), 303)


@pages.get("/<topic>/class/")
def class_page() -> ResponseReturnValue:
    if view().marker.anonymous:
        abort(403, "The class page names students, so it is not shown while you mark anonymously.")
    book = view().book
    graded = (each for each in book.standings() if each.result.exercises or not each.pending)
    return render_class_page(book, Overview(book.assignment.max_score, graded))


@pages.get("/<topic>/class/reports/<name>")
def from_class_page(name: str) -> ResponseReturnValue:
    for (student,) in view().book.db.rows("SELECT student FROM students WHERE report = ?", name):
        if not view().marker.anonymous:
            return redirect(url_for("students.student", alias=view().alias(student)))
    abort(404, "There is no such student in this gradebook.")


def _counts(topic: ServedTopic) -> tuple[int, int]:
    """Students who have handed in, and regrade requests that wait."""
    students, asked = topic.read(Gradebook.students) or [], topic.read(regrades.requests) or []
    return len(students), sum(not each.answer for each in asked)
