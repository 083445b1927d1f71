"""The one web application: the marking pages, their templates, and how a refusal is shown."""

from collections.abc import Callable
from typing import Any

from flask import Flask, Response, current_app, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, UnprocessableEntity

from grader.errors import GradewellError
from grader.i18n import _
from grader.reports.templating import FILTERS, OPTIONS, TEMPLATES
from grader.review import context, marker
from grader.review.guard import is_for_program
from grader.review.pages import code, copying, obstacles, questions, students

MAX_FORM = 500_000  # bytes
_ASSETS = {"review.css": "text/css", "review.js": "text/javascript", "site.css": "text/css"}


class _Response(Response):
    def set_data(self, value: bytes | str) -> None:
        """A notebook can hold lone surrogates, which UTF-8 cannot."""
        super().set_data(value.encode(errors="replace") if isinstance(value, str) else value)


def create_app(state: Callable[[], context.ServerState], under: str = "", **config: Any) -> Flask:
    """The marking pages, at the path `under`. The caller says who may open them, with `guard.protect`.

    `state` gives that of the gradebook which a request is about. In `config`, `MARKER` is a marker's name
    until they type another, and `ANONYMOUS` hides the students' names from all of them.
    """
    app = Flask(__name__, template_folder=TEMPLATES, static_folder=None)
    app.response_class, app.jinja_options = _Response, OPTIONS
    app.config.update(MARKER="", ANONYMOUS=False, PROBLEM_PAGE="review/problem.html")
    app.config.update(config, STATE=state, MAX_CONTENT_LENGTH=MAX_FORM)
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.globals.update(view=context.view, state=context.state, _=_)
    for module in (students, questions, obstacles, code, copying):
        app.register_blueprint(module.pages, url_prefix=under + (module.pages.url_prefix or ""))
    app.register_blueprint(marker.pages)
    app.add_url_rule(f"/<any{tuple(_ASSETS)}:name>", "asset", _asset)
    app.teardown_request(context.close_view)
    app.register_error_handler(HTTPException, refuse)
    for kind in (GradewellError, OSError):
        app.register_error_handler(kind, explain)
    return app


def _asset(name: str) -> Response:
    folder = name.partition(".")[0]
    return Response(render_template(f"{folder}/{name}"), mimetype=_ASSETS[name])


def refuse(error: HTTPException) -> ResponseReturnValue:
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    if is_for_program():
        return {"error": error.description}, error.code or 500, headers
    page = render_template(current_app.config["PROBLEM_PAGE"], problem=error.description)
    return page, error.code or 500, headers


def explain(error: Exception) -> ResponseReturnValue:
    return refuse(UnprocessableEntity(str(error)))
