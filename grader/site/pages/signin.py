"""The front door: personal links, and signing out."""

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.i18n import _
from grader.site.access import sign_in
from grader.site.course import site
from grader.site.people import Key

pages = Blueprint("signin", __name__)


@pages.get("/")
def home() -> ResponseReturnValue:
    if g.member is None:
        return render_template("site/welcome.html")
    return redirect(url_for("staff.home" if g.member.staff else "student.home"))


@pages.route("/signin/<token>", methods=["GET", "POST"])
def by_link(token: str) -> ResponseReturnValue:
    member = site().people.holder(token, Key.LINK)
    if member is None:
        abort(401, _("This link is not valid, or has been revoked. Ask the staff for a new one."))
    # Or a classmate could send their own link, and have the next hand-in land in their account.
    if g.member and g.member.student != member.student and request.method != "POST":
        return render_template("site/welcome.html", other=member)
    return sign_in(member)


@pages.post("/signout")
def out() -> ResponseReturnValue:
    return sign_in(None)
