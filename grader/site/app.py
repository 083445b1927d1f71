"""Grow the marking application into the site."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from flask import Flask, abort, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, ServiceUnavailable, UnprocessableEntity

from grader.errors import GradewellError
from grader.gradebook.history import now
from grader.i18n import _
from grader.review.app import create_app
from grader.review.context import ServerState
from grader.review.identity import Marker, identify_by_cookies
from grader.site import access
from grader.site.course import Site, served, site
from grader.site.handing_in import MAX_BYTES, too_large
from grader.site.pages import api, signin, staff, student
from grader.text import encodable


def create_site(ours: Site) -> Flask:
    app = create_app(_marking, _identity, under="/staff/<topic>/marking")
    app.config["SITE"] = ours
    access.protect(app)
    for module in (signin, student, api, staff):
        app.register_blueprint(module.pages)
    app.jinja_env.globals.update(
        site=site, served=served, languages=access.languages, max_bytes=MAX_BYTES, now=now
    )
    app.jinja_env.filters["clock"] = _clock
    app.jinja_env.finalize = _encodable

    @app.url_value_preprocessor
    def take_topic(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.topic = (values or {}).pop("topic", None)

    @app.url_defaults
    def give_topic(endpoint: str, values: dict[str, Any]) -> None:
        if app.url_map.is_endpoint_expecting(endpoint, "topic"):
            values.setdefault("topic", g.topic)

    app.register_error_handler(HTTPException, _refuse)
    for kind in (GradewellError, OSError):
        app.register_error_handler(kind, _explain)
    return app


def _marking() -> ServerState:
    return served().marking if served().has_book else abort(404, "Nobody has handed this in yet.")


def _identity(app: Flask) -> Callable[[], Marker]:
    """The browser still chooses whether to mark anonymously, but not under which name."""
    chosen = identify_by_cookies(app, "", must_be_anonymous=False)
    return lambda: replace(chosen(), name=g.member.label, signed_in=True)


def _refuse(error: HTTPException) -> ResponseReturnValue:
    problem = too_large() if isinstance(error, RequestEntityTooLarge) else error.description
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    body = (
        {"error": problem}
        if request.path.startswith("/api/")
        else render_template("site/problem.html", problem=problem)
    )
    return body, error.code or 500, headers


def _explain(error: Exception) -> ResponseReturnValue:
    """Our own errors name files and quote tests, so students are told only that there was one."""
    if g.get("member") and g.member.staff:
        return _refuse(UnprocessableEntity(str(error)))
    logging.getLogger("grader").error("%s: %s", request.endpoint, error)
    text = _("The server has a problem, and could not do this. Try again soon, and tell the staff.")
    return _refuse(ServiceUnavailable(text))


def _clock(moment: datetime, topic: Any = None, seconds: bool = False) -> str:
    """On the course's clock if the topic has one, else on the server's."""
    policy = (topic or served()).policy
    local = policy.local(moment) if policy else moment.astimezone()
    offset = f"{local:%z}"
    return f"{local:%Y-%m-%d %H:%M}{f':{local:%S}' * seconds} (UTC{offset[:3]}:{offset[3:]})"


def _encodable(value: object) -> object:
    """For all that a template writes. Markup stays markup."""
    return type(value)(encodable(value)) if isinstance(value, str) and not value.isascii() else value
