"""Grow the marking application into the site."""

import logging
from datetime import datetime
from typing import Any

from flask import Flask, abort, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import ServiceUnavailable

from grader.errors import GradewellError
from grader.gradebook.history import now
from grader.i18n import _
from grader.review.app import create_app, explain, refuse
from grader.review.context import ServerState
from grader.site import access
from grader.site.course import Site, served, site
from grader.site.handing_in import MAX_BYTES
from grader.site.pages import api, signin, staff, student
from grader.site.served import ServedTopic


def create_site(ours: Site) -> Flask:
    app = create_app(_marking, "/staff/<topic>/marking", SITE=ours, PROBLEM_PAGE="site/problem.html")
    access.protect(app)
    for module in (signin, student, api, staff):
        app.register_blueprint(module.pages)
    app.jinja_env.globals.update(
        site=site, served=served, languages=access.languages, max_bytes=MAX_BYTES, now=now
    )
    app.jinja_env.filters["clock"] = _clock

    @app.url_value_preprocessor
    def take_topic(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.topic = (values or {}).pop("topic", None)

    @app.url_defaults
    def give_topic(endpoint: str, values: dict[str, Any]) -> None:
        if app.url_map.is_endpoint_expecting(endpoint, "topic"):
            values.setdefault("topic", g.topic)

    for kind in (GradewellError, OSError):
        app.register_error_handler(kind, _explain_to_staff)
    return app


def _marking() -> ServerState:
    return served().marking if served().has_book else abort(404, "Nobody has handed this in yet.")


def _explain_to_staff(error: Exception) -> ResponseReturnValue:
    """Our own errors name files and quote tests, so students are told only that there was one."""
    if g.member and g.member.staff:
        return explain(error)
    logging.getLogger("grader").error("%s: %s", request.endpoint, error)
    text = _("The server has a problem, and could not do this. Try again soon, and tell the staff.")
    return refuse(ServiceUnavailable(text))


def _clock(moment: datetime, topic: ServedTopic | None = None, seconds: bool = False) -> str:
    """On the course's clock if the topic has one, else on the server's."""
    policy = (topic or served()).policy
    local = policy.local(moment) if policy else moment.astimezone()
    offset = f"{local:%z}"
    return f"{local:%Y-%m-%d %H:%M}{f':{local:%S}' * seconds} (UTC{offset[:3]}:{offset[3:]})"
