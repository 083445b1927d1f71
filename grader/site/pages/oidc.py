"""Signing in by OpenID Connect. Authlib checks the state, the nonce and the signature."""

import logging
import secrets
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import OAuth
from flask import Blueprint, Flask, abort, url_for
from flask.typing import ResponseReturnValue
from joserfc.errors import JoseError
from requests import RequestException
from werkzeug.exceptions import Unauthorized

from grader.i18n import _
from grader.review.app import refuse
from grader.site.access import sign_in
from grader.site.course import site
from grader.site.people import Member


def offer(app: Flask, issuer: str, client: str, secret: str, claim: str) -> None:
    """`claim` is the fact about a user that the roster has too."""
    app.secret_key = secrets.token_bytes()  # Flask's own session holds only a sign-in that is under way
    app.config.update(OIDC=True, SESSION_COOKIE_NAME="gradewell-oidc", SESSION_COOKIE_SAMESITE="Lax")
    provider = OAuth(app).register(
        "provider",
        client_id=client,
        client_secret=secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )
    pages = Blueprint("oidc", __name__, url_prefix="/oidc")

    @pages.get("")
    def begin() -> Any:
        return provider.authorize_redirect(url_for(".finish", _external=True))

    @pages.get("/callback")
    def finish() -> ResponseReturnValue:
        token = provider.authorize_access_token()
        claims = token.get("userinfo", {})
        if claim not in claims and claims:  # some providers keep all but the subject out of the ID token
            more = provider.userinfo(token=token)
            claims = more if more.get("sub") == claims["sub"] else {}
        return sign_in(_member(claims, claim))

    def give_up(error: Exception) -> ResponseReturnValue:
        logging.getLogger("grader").warning("A sign-in through %s failed: %r", issuer, error)
        return refuse(Unauthorized(_("Signing in did not work. Please try again.")))

    for kind in (AuthlibBaseError, JoseError, RequestException):
        pages.register_error_handler(kind, give_up)
    app.register_blueprint(pages)


def _member(claims: dict[str, Any], claim: str) -> Member:
    """Only ASCII letters match in either case: in Unicode, the Kelvin sign is a capital k."""
    value = str(claims.get(claim) or "")
    if claim == "email" and claims.get("email_verified") not in (True, "true"):
        abort(403, _("Your institution has not confirmed this email address."))
    wanted = value.encode(errors="replace").lower()
    found = [
        member
        for member in site().people.members()
        for own in member.ids.values()
        if own.encode().lower() == wanted and (claim != "email" or "@" in own)
    ]
    if len({member.student for member in found}) != 1:
        abort(403, _("{account} is not on this course's roster.").format(account=value or "?"))
    return found[0]
