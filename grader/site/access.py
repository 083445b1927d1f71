"""Who is asking, in which language, and whether they may. Every request passes through `_admit`."""

import threading
import time
from collections import defaultdict, deque
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request
from werkzeug.exceptions import TooManyRequests

from grader import i18n
from grader.hosts import is_loopback
from grader.i18n import _
from grader.review.guard import HEADERS, POLICY
from grader.site.course import site
from grader.site.people import SESSION_SECONDS, Key, Member

# By blueprint, or by endpoint where there is none. Whatever is not named here is for staff only.
_FOR_ANYONE = {"signin", "oidc", "asset"}
_FOR_STUDENTS = {"student", "api"}
_REQUESTS_A_MINUTE = 300
_HEADERS = HEADERS | {"Content-Security-Policy": POLICY.replace("style-src", "style-src 'unsafe-inline'")}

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


_requests = RateLimit(_REQUESTS_A_MINUTE)


def protect(app: Flask) -> None:
    app.before_request(_admit)
    app.after_request(_seal)
    app.teardown_request(lambda _error: g.pop("speaking", ExitStack()).close())


def _admit() -> None:
    asked = (
        request.args.get("lang"),
        request.cookies.get("lang"),
        request.accept_languages.best_match(languages()),
    )
    g.lang = next((lang for lang in asked if lang in languages()), site().options.lang)
    g.speaking, g.member = ExitStack(), None
    g.speaking.enter_context(i18n.speaking(_catalogue(g.lang)))
    # The host counts too: a proxy may not say whom it speaks for, and a name can be rebound to loopback.
    if not (
        request.is_secure
        or (is_loopback(request.remote_addr) and is_loopback(urlsplit(request.host_url).hostname))
    ):
        abort(403, _("This site works only over HTTPS, or on the machine that it runs on."))
    if request.blueprint == "api":  # no cookie counts here, so another site cannot make a browser use it
        token = request.authorization.token if request.authorization else None
        g.member = site().people.holder(token or "", Key.LINK, Key.NOTEBOOK)
    else:
        g.member = site().people.holder(request.cookies.get(_cookie(), ""), Key.SESSION)
        if request.method not in ("GET", "HEAD") and request.origin != request.host_url.rstrip("/"):
            abort(403, _("This form can be sent only from the site's own page."))
    if g.member and g.member.staff:  # their pages are in English
        g.lang = "en"
        g.speaking.close()
    elif g.member:
        _requests.count(g.member)
    part = request.blueprint or request.endpoint
    if part is None or part in _FOR_ANYONE:
        return
    if g.member is None:
        abort(401, _("You are not signed in. Use your personal link, or ask the staff for a new one."))
    if g.member.staff == (part in _FOR_STUDENTS):
        abort(403, "This page is for students." if g.member.staff else _("This page is for the staff."))


def _seal(response: Response) -> Response:
    if request.args.get("lang") in languages():
        response.set_cookie("lang", request.args["lang"], max_age=365 * 24 * 3600, samesite="Lax")
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _cookie() -> str:
    """The prefix keeps sibling hosts from setting it. On one machine, all ports share their cookies."""
    return "__Host-gradewell" if request.is_secure else f"gradewell-{urlsplit(request.host_url).port}"


def set_session(response: Response, member: Member | None) -> Response:
    """End this browser's session, and begin one for `member`."""
    if g.member:
        site().people.end_key(request.cookies[_cookie()])
    if member:
        _requests.count(member)
    token = site().people.new_key(member, Key.SESSION) if member else ""
    seconds = SESSION_SECONDS if member else 0
    response.set_cookie(_cookie(), token, seconds, secure=request.is_secure, httponly=True, samesite="Lax")
    return response
