"""Handing in from a program, such as `submit()` in a notebook."""

from flask import Blueprint, Response, g, url_for

from grader.gradebook import handins
from grader.gradebook.database import encode
from grader.gradebook.handins import Upload
from grader.reports.sheets import as_data
from grader.site.course import served
from grader.site.handing_in import feedback_on, find_upload, take_upload

pages = Blueprint("api", __name__, url_prefix="/api/topics/<topic>/submissions")
_FOR_STAFF = ("repair", "obstacle")


@pages.post("")
def hand_in() -> Response:
    return _reply(take_upload())


@pages.get("/<int:number>")
def attempt(number: int) -> Response:
    return _reply(find_upload(number))


def _reply(upload: Upload) -> Response:
    """200 with the feedback. 202 means that the work is stored, and that `Location` will have it."""
    standing, number = feedback_on(upload, patiently=True), upload.receipt.number
    data = as_data(standing) if standing else {"student": g.member.student, "status": "queued"}
    data["exercises"] = [
        {key: value for key, value in each.items() if key not in _FOR_STAFF}
        for each in data.get("exercises", ())
    ]
    with served().book() as book:
        used = handins.count(book, g.member.student)
    data |= {
        "lateness": served().lateness(g.member.student, upload.receipt.counts_from),
        "receipt": upload.receipt,
        "attempts_left": max(served().topic.settings.attempts - used, 0),
        "report": url_for("student.attempt", number=number, _external=True),
    }
    headers = {"Location": url_for(".attempt", number=number)}
    return Response(encode(data), 200 if standing else 202, headers, mimetype="application/json")
