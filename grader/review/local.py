"""`grader review`: the application for whoever holds the token that the command prints."""

import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from flask import Response, abort, after_this_request, request

from grader.errors import NeedsAttention
from grader.gradebook.book import Gradebook
from grader.review.app import MAX_FORM, create_app
from grader.review.context import ServerState
from grader.review.guard import key_cookie, protect
from grader.review.server import LOOPBACK, listening

USUAL_PORT = 8470  # a browser keeps drafts by port, so a restart should come back on the same one


class Keys:
    """The token, and a ticket that stands in for it once.

    A browser that we start gets the ticket, because other users can read its command line.
    """

    def __init__(self) -> None:
        self.token, self.ticket = secrets.token_urlsafe(), secrets.token_urlsafe()

    def admit(self) -> None:
        """A request needs a key in its address, or the cookie that such a request sets."""
        if self._fits(request.args.get("token", "")):
            after_this_request(self._set_cookie)
        elif not self._fits(request.cookies.get(key_cookie(), "")):
            abort(403, "Open the address that `grader review` printed. Its token is new at every start.")

    def _fits(self, offered: str) -> bool:
        if secrets.compare_digest(offered.encode(), self.ticket.encode()):
            self.ticket = secrets.token_urlsafe()
            return True
        return secrets.compare_digest(offered.encode(), self.token.encode())

    def _set_cookie(self, response: Response) -> Response:
        response.set_cookie(key_cookie(), self.token, httponly=True, samesite="Strict")
        return response


def serve(
    path: Path, *, marker: str, anonymous: bool, port: int | None, browse: bool, ready: Callable[[str], None]
) -> None:
    """Serve the gradebook at `path` until interrupted. `ready` gets the address once it can be opened."""
    with Gradebook(path) as book:
        state, keys = ServerState(book.folder), Keys()
    app = create_app(lambda: state, MARKER=marker, ANONYMOUS=anonymous)
    protect(app, keys.admit)
    with listening(app, LOOPBACK, port, USUAL_PORT, MAX_FORM) as (server, address), closing(state.publisher):
        state.publisher.wake()  # an earlier review may have been killed before it published
        ready(f"{address}/?token={keys.token}")
        if browse:  # in a thread, because some browsers do not return until they are closed
            once = f"{address}/?token={keys.ticket}"
            threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()
        server.run()
    if state.publisher.problem:
        raise NeedsAttention(state.publisher.problem)
