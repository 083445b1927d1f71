"""Run the site until it is interrupted."""

import logging
import resource
import time
from collections.abc import Callable
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from grader.course.topic import Course
from grader.gradebook.book import WORKSHOP
from grader.gradebook.database import exclusively
from grader.review.server import LOOPBACK, listen
from grader.site import USUAL_PORT
from grader.site.app import create_site
from grader.site.course import Site
from grader.site.handing_in import MAX_BYTES, THREADS
from grader.site.invite import check_folder
from grader.site.served import Options

_CONNECTIONS = 2000


class _Parser(HTTPRequestParser):
    """Notes when a request's last byte came, however long it then waits. No client can set this."""

    def received(self, data: bytes) -> int:
        taken = super().received(data)
        self.headers["ARRIVED"] = repr(time.time())  # type: ignore[index]
        return taken


class _Channel(HTTPChannel):
    parser_class = _Parser


class _RelayedChannel(_Channel):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.addr = (LOOPBACK, 0)


def serve(
    course: Course,
    options: Options,
    ready: Callable[[Site, str], None],
    *,
    host: str = LOOPBACK,
    port: int | None = USUAL_PORT,
    proxy: str | None = None,
    provider: tuple[str, str, str, str] | None = None,
    relayed: bool = False,
) -> None:
    """`ready` gets the site and its address. `proxy` is believed about who is asking, and over what.

    `provider` is for OpenID Connect: the issuer, the client, its secret and the claim to match.
    `relayed` is for a container whose port is open only on its host's loopback: every peer counts as local.
    """
    check_folder(options.folder)
    site = Site(course, options)
    app = create_site(site)
    if provider:
        from grader.site.pages.oidc import offer

        offer(app, *provider)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    busy = f"Another 'grader serve' is running on {options.folder}."
    with (
        exclusively(options.folder / WORKSHOP / "serving.lock", 2.0, busy),
        listen("0.0.0.0" if relayed else host, port, USUAL_PORT) as listener,
        site,
    ):
        server = create_server(
            app,
            sockets=[listener],
            threads=THREADS,
            connection_limit=_room_for_connections(),
            asyncore_use_poll=True,
            recv_bytes=2**18,
            max_request_body_size=2
            * MAX_BYTES,  # up to here the application refuses, in the student's language
            trusted_proxy=proxy or ("::1" if ":" in host else LOOPBACK),
            trusted_proxy_headers="x-forwarded-for x-forwarded-host x-forwarded-proto",
            ident="Gradewell",
        )
        server.channel_class = _RelayedChannel if relayed else _Channel  # type: ignore[union-attr]
        shown = {"0.0.0.0": LOOPBACK, "::": "[::1]"}.get(host) or (f"[{host}]" if ":" in host else host)
        ready(site, f"http://{shown}:{listener.getsockname()[1]}")
        server.run()


def _room_for_connections() -> int:
    """Each may need a file for its upload as well."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = max(soft, min(3 * _CONNECTIONS, hard))
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return min(_CONNECTIONS, files // 3)
