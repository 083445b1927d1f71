"""What every request must pass, whoever sends it, and the headers of every response."""

from collections.abc import Callable
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from grader.hosts import is_loopback
from grader.i18n import _

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


def protect(app: Flask, admit: Callable[[], None]) -> None:
    """`admit` aborts a request unless its sender may have the page."""
    app.before_request(_check_source)
    app.before_request(admit)
    app.after_request(_add_headers)


def is_for_program() -> bool:
    """A program sends a token and reads JSON. No cookie counts there, so no other site can borrow one."""
    return request.path.startswith("/api/")


def key_cookie() -> str:
    """The prefix keeps sibling hosts from setting it. On one machine, all ports share their cookies."""
    return "__Host-gradewell" if request.is_secure else f"gradewell-{urlsplit(request.host_url).port}"


def _check_source() -> None:
    # The host counts too: a proxy may not say whom it speaks for, and a name can be rebound to loopback.
    is_local = is_loopback(request.remote_addr) and is_loopback(urlsplit(request.host_url).hostname)
    if not (request.is_secure or is_local):
        abort(403, _("This site works only over HTTPS, or on the machine that it runs on."))
    # SameSite is not enough: to it, a page on another port of this machine is the same site.
    is_form = request.method not in ("GET", "HEAD") and not is_for_program()
    if is_form and request.origin != request.host_url.rstrip("/"):
        abort(403, _("This form can be sent only from the site's own page."))


def _add_headers(response: Response) -> Response:
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
