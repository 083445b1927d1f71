"""Serve the review page on loopback."""

import errno
import logging
import os
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from grader.errors import GradewellError, NeedsAttention
from grader.gradebook.book import Gradebook
from grader.review.app import MAX_FORM, create_app
from grader.review.context import Room
from grader.review.publisher import Publisher

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8470  # a browser keeps drafts by port, so a restart should come back on the same one


def serve(
    path: Path, *, marker: str, anonymous: bool, port: int | None, ready: Callable[[str], None]
) -> None:
    """Serve the gradebook at `path` until interrupted. `ready` gets the address once it can be opened."""
    with Gradebook(path) as book:
        folder = book.folder
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    with _listen(port) as listener, Publisher(folder) as publisher:
        port = int(listener.getsockname()[1])
        app = create_app(Room(folder, marker, anonymous, publisher), token, port)
        server = create_server(app, sockets=[listener], max_request_body_size=2 * MAX_FORM)
        ready(f"http://{LOOPBACK}:{port}/?token={token}")
        server.run()
    if publisher.problem:
        raise NeedsAttention(publisher.problem)


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = os.strerror(error.errno or errno.EINVAL)
        raise GradewellError(f"Port {port} cannot be used: {cause}. Choose another with --port.") from error
