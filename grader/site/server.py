"""Run the site until it is interrupted."""

import logging
import resource
import time
from collections.abc import Callable
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from grader.course.topic import Course
from grader.gradebook.book import WORKSHOP
from grader.gradebook.database import exclusively
from grader.review.server import LOOPBACK, listening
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
    busy = f"Another 'grader serve' is running on {options.folder}."
    with (
        exclusively(options.folder / WORKSHOP / "serving.lock", 2.0, busy),
        listening(
            app,
            "0.0.0.0" if relayed else host,
            port,
            USUAL_PORT,
            MAX_BYTES,
            threads=THREADS,
            connection_limit=_room_for_connections(),
            asyncore_use_poll=True,
            recv_bytes=2**18,
            trusted_proxy=proxy or ("::1" if ":" in host else LOOPBACK),
            trusted_proxy_headers="x-forwarded-for x-forwarded-host x-forwarded-proto",
        ) as (server, address),
        site,
    ):
        server.channel_class = _RelayedChannel if relayed else _Channel
        ready(site, address)
        server.run()


def _room_for_connections() -> int:
    """Each may need a file for its upload as well."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = max(soft, min(3 * _CONNECTIONS, hard))
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return min(_CONNECTIONS, files // 3)
