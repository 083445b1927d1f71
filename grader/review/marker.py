"""Who is marking. Each browser keeps its marker's name and the Anonymous tick, even through a restart."""

import secrets
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import quote, unquote, urlsplit

from flask import Blueprint, Response, after_this_request, current_app, g, redirect, request
from flask.typing import ResponseReturnValue

pages = Blueprint("marker", __name__)
_LONGEST_NAME = 100
_KEPT = 400 * 24 * 3600  # seconds; browsers keep no cookie for longer


@dataclass(frozen=True)
class Marker:
    name: str  # as the history shows it
    key: str  # differs between people who mark at once, even under one name
    anonymous: bool  # students' names are hidden from this marker


def current_marker() -> Marker:
    """Someone who has signed in to the course's site marks under their name on the roster."""
    if not (key := request.cookies.get("marker-key")):
        _keep("marker-key", key := secrets.token_hex(8))
    chosen = unquote(request.cookies.get(_name_cookie(), "")) or current_app.config["MARKER"]
    anonymous = current_app.config["ANONYMOUS"] or bool(request.cookies.get("anonymous"))
    return Marker(g.member.label if "member" in g else chosen, key, anonymous)


@pages.post("/marker")
def settings() -> ResponseReturnValue:
    _keep(_name_cookie(), request.form.get("marker", "").strip()[:_LONGEST_NAME])
    if not current_app.config["ANONYMOUS"]:
        _keep("anonymous", request.form.get("anonymous", ""))
    back = urlsplit(request.referrer or "/").path
    return redirect(f"/{back.lstrip('/')}", 303)


def _name_cookie() -> str:
    """A later start with another --marker should not be overruled by a name that was typed before."""
    return f"marker-{sha256(current_app.config['MARKER'].encode()).hexdigest()[:8]}"


def _keep(cookie: str, value: str) -> None:
    @after_this_request
    def keep(response: Response) -> Response:
        response.set_cookie(cookie, quote(value), max_age=_KEPT, httponly=True, samesite="Strict")
        return response
