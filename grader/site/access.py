"""Who is asking, in which language, and whether they may."""

import threading
import time
from collections import defaultdict, deque
from contextlib import ExitStack
from functools import cache

from flask import Flask, Response, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import TooManyRequests

from grader import i18n
from grader.i18n import _
from grader.review import guard
from grader.site.course import site
from grader.site.people import SESSION_SECONDS, Key, Member

# By blueprint, or by endpoint where there is none. Whatever is not named here is for staff only.
_FOR_ANYONE = {"signin", "oidc", "asset"}
_FOR_STUDENTS = {"student", "api"}
_POLICY = guard.POLICY.replace("style-src", "style-src 'unsafe-inline'")  # for reports and the class page

languages, _catalogue = cache(i18n.languages), cache(i18n.catalogue)


class RateLimit:
    def __init__(self, a_minute: int) -> None:
        self._times: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=a_minute))
        self._lock = threading.Lock()

    def count(self, member: Member) -> None:
        with self._lock:
            now, times = time.monotonic(), self._times[member.student]
            if len(times) == times.maxlen and (wait := int(times[0] + 61 - now)) > 0:
                text = _("That is more than {count} in a minute. Try again in {seconds} seconds.")
                raise TooManyRequests(text.format(count=times.maxlen, seconds=wait), retry_after=wait)
            times.append(now)


_requests = RateLimit(300)


def protect(app: Flask) -> None:
    app.before_request(_recognise)  # first, so that the guard refuses in the student's language
    guard.protect(app, _admit)
    app.after_request(_add_headers)
    app.teardown_request(lambda _error: g.pop("speaking", ExitStack()).close())


def _recognise() -> None:
    """Set `g.lang`, and `g.member`, which is None for a stranger."""
    g.member, g.lang, g.speaking = None, "en", ExitStack()
    if guard.is_for_program():
        token = request.authorization.token if request.authorization else None
        g.member = site().people.holder(token or "", Key.LINK, Key.NOTEBOOK)
    else:
        g.member = site().people.holder(request.cookies.get(guard.key_cookie(), ""), Key.SESSION)
    if not (g.member and g.member.staff):  # their pages are in English
        chosen = [request.args.get("lang"), request.cookies.get("lang")]
        asked = [*chosen, request.accept_languages.best_match(languages())]
        g.lang = next((lang for lang in asked if lang in languages()), site().options.lang)
        g.speaking.enter_context(i18n.speaking(_catalogue(g.lang)))


def _admit() -> None:
    if g.member and not g.member.staff:
        _requests.count(g.member)
    part = request.blueprint or request.endpoint
    if part is None or part in _FOR_ANYONE:
        return
    if g.member is None:
        abort(401, _("You are not signed in. Use your personal link, or ask the staff for a new one."))
    if g.member.staff == (part in _FOR_STUDENTS):
        abort(403, "This page is for students." if g.member.staff else _("This page is for the staff."))


def _add_headers(response: Response) -> Response:
    if request.args.get("lang") in languages():
        response.set_cookie("lang", request.args["lang"], max_age=365 * 24 * 3600, samesite="Lax")
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    return response


def sign_in(member: Member | None) -> ResponseReturnValue:
    """End this browser's session, begin one for `member` if there is one, and go to the front page."""
    cookie, token = guard.key_cookie(), ""
    if g.member:
        site().people.end_key(request.cookies[cookie])
    if member:
        _requests.count(member)
        token = site().people.new_key(member, Key.SESSION)
    response = redirect(url_for("signin.home"), 303)
    seconds = SESSION_SECONDS if member else 0
    response.set_cookie(cookie, token, seconds, secure=request.is_secure, httponly=True, samesite="Lax")
    return response
