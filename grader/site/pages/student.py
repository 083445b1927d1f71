"""A student's pages. No address names a student: each page is of whoever is signed in."""

import io
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from flask import Blueprint, abort, g, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from grader.authoring.archive import zipped
from grader.course.topic import files_in
from grader.gradebook import regrades
from grader.gradebook.attempts import work
from grader.gradebook.standing import Standing
from grader.i18n import _
from grader.reports.student import report_fields
from grader.review.context import typed
from grader.site.course import served, site
from grader.site.handing_in import feedback_on, find_upload, take_upload
from grader.site.invite import link
from grader.site.people import Key
from grader.site.served import ServedTopic
from grader.term.policy import Group, TermPolicy
from grader.term.totals import LateDays, StudentTotal, TopicScore, TopicStatus, add_up

pages = Blueprint("student", __name__)
MAX_REASON = 2000  # characters


@pages.get("/topics/")
def home() -> ResponseReturnValue:
    topics = site().open_topics()
    term = _term(topics)
    return render_template("site/home.html", rows=zip(topics, term.scores, strict=True), term=term)


@pages.post("/topics/link")
def notebook_link() -> ResponseReturnValue:
    token = site().people.new_key(g.member, Key.NOTEBOOK)
    return render_template("site/link.html", link=link(request.host_url.rstrip("/"), token))


@pages.get("/topics/<topic>/")
def topic() -> ResponseReturnValue:
    now = datetime.now(UTC)
    if takes_work := served().takes_work(g.member.student, now):
        served().graders.wake()
    return render_template(
        "site/topic.html",
        takes_work=takes_work,
        late=served().lateness(g.member.student, now),
        uploads=served().uploads(g.member.student),
        has_marks=served().shows_marks(g.member.student) and served().standing(g.member.student),
    )


@pages.get("/topics/<topic>/download")
def download() -> ResponseReturnValue:
    """The notebook in the student's language. If it needs other files, a zip of them all."""
    name, folder = served().topic.name, served().released
    own = next(
        path for path in (folder / f"{name}.{g.lang}.ipynb", folder / f"{name}.ipynb") if path.is_file()
    )
    others = [path for path in files_in(folder) if not path.relative_to(folder).match(f"{name}.*ipynb")]
    if not others:
        return _download(own.name, own.read_bytes())
    return _download(
        f"{name}.zip", _handout(folder, *((path, path.stat().st_mtime_ns) for path in (own, *others)))
    )


@pages.post("/topics/<topic>/")
def hand_in() -> ResponseReturnValue:
    return redirect(url_for(".attempt", number=take_upload().receipt.number), 303)


@pages.get("/topics/<topic>/attempts/<int:number>")
def attempt(number: int) -> ResponseReturnValue:
    upload = find_upload(number)
    standing = feedback_on(upload)
    fields = report_fields(standing, served().titles[g.lang]) if standing else {}
    return render_template("site/attempt.html", upload=upload, **fields)


@pages.get("/topics/<topic>/attempts/<int:number>/files/<int:index>")
def stored_file(number: int, index: int) -> ResponseReturnValue:
    upload = find_upload(number)
    if index >= len(upload.receipt.files):
        abort(404, _("You have no such attempt."))
    with served().book() as book:
        stored = work(book, g.member.student, upload.attempt)
    name = upload.receipt.files[index].name
    return _download(name.rpartition("/")[2], stored.extras[name] if index else stored.content)


@pages.get("/topics/<topic>/marks")
def marks() -> ResponseReturnValue:
    standing = _published()
    with served().book() as book:
        asked = {each.item: each for each in regrades.requests(book, standing.student)}
    fields = report_fields(standing, served().titles[g.lang])
    return render_template("site/marks.html", asked=asked, longest=MAX_REASON, **fields)


@pages.post("/topics/<topic>/marks")
def ask_for_regrade() -> ResponseReturnValue:
    standing, item, reason = _published(), typed("item"), typed("reason")
    if item not in [each.name for each in standing.items] or not 0 < len(reason) <= MAX_REASON:
        abort(400, _("Choose an exercise, and say why in up to {count} characters.").format(count=MAX_REASON))
    with served().book() as book:
        if not regrades.ask(book, standing.student, item, reason):
            abort(409, _("You have already asked about this exercise."))
    return redirect(url_for(".marks", _anchor="regrades"), 303)


def _published() -> Standing:
    standing = served().standing(g.member.student) if served().shows_marks(g.member.student) else None
    return standing or abort(404, _("There are no marks for you to see here yet."))


def _term(topics: list[ServedTopic]) -> StudentTotal:
    """As `grader term` adds up, but only over the topics whose marks the student may see."""
    student, names = g.member.student, tuple(each.topic.name for each in topics)
    policy = site().policy or TermPolicy()
    groups = policy.groups or {"all": Group(names, 1)}
    scores, late_days = [], LateDays(policy.late_days, groups)
    for name, each in zip(names, topics, strict=True):
        standing = each.standing(student)
        score = late_days.score(name, standing, each.policy) if standing else each.missing_score(student)
        scores.append(score if each.shows_marks(student) else TopicScore(name, TopicStatus.UPCOMING))
    return add_up(student, g.member.name, scores, groups if site().policy else {})


@lru_cache(maxsize=4)
def _handout(folder: Path, *files: tuple[Path, int]) -> bytes:
    return zipped(
        {path.relative_to(folder.parent).as_posix(): path.read_bytes() for path, _modified in files}
    )


def _download(name: str, content: bytes) -> ResponseReturnValue:
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)
