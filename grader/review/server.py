"""The web server, for `grader review` and `grader serve` alike."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask
from waitress.server import create_server

from grader.errors import GradewellError

LOOPBACK = "127.0.0.1"


@contextmanager
def listening(
    app: Flask, host: str, port: int | None, usual_port: int, max_bytes: int, **options: Any
) -> Iterator[tuple[Any, str]]:
    """A waitress server that is ready to `run`, and its address. With no `port`, the usual one if it is free.

    It passes on a request that is somewhat over `max_bytes`, so that `app` can refuse it in its own words.
    """
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    shown = {"0.0.0.0": LOOPBACK, "::": "[::1]"}.get(host) or (f"[{host}]" if ":" in host else host)
    with _bind(host, port, usual_port) as listener:
        server = create_server(
            app, sockets=[listener], max_request_body_size=2 * max_bytes, ident="Gradewell", **options
        )
        yield server, f"http://{shown}:{listener.getsockname()[1]}"


def _bind(host: str, port: int | None, usual_port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, usual_port if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _bind(host, 0, usual_port)
        cause = (error.strerror or "").partition(" (")[0]
        raise GradewellError(
            f"Port {port} cannot be used on {host}: {cause}. Choose another with --port."
        ) from error
