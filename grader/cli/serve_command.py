"""`grader serve`"""

import argparse
import os
import signal
import socket
import sys
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from grader import i18n
from grader.cli.options import add_course, needing_extras, port, positive
from grader.container import launch
from grader.course.topic import Course
from grader.errors import GradewellError
from grader.hosts import is_loopback
from grader.site.invite import USUAL_PORT, checked_url

SECRET = "GRADEWELL_OIDC_SECRET"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the folder with one for each topic's grades")
    add_course(parser)
    add("--host", default="127.0.0.1", metavar="H", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=port, default=USUAL_PORT, metavar="N", help=f"default: {USUAL_PORT}; 0: any free one")
    add("--proxy", type=ip_address, metavar="IP", help="the TLS proxy's address, if it is on another machine")
    add(
        "--lang",
        default="en",
        choices=i18n.languages(),
        help="the language of the final reports (default: en)",
    )
    add(
        "--jobs",
        type=positive,
        metavar="N",
        help="quick workers for each topic (default: 2 a core, at most 6)",
    )
    add("--oidc", metavar="ISSUER", help=f"offer OpenID Connect; the client's secret goes in {SECRET}")
    add("--oidc-client", metavar="ID", help="the client id that the provider gave you")
    add("--oidc-claim", default="email", metavar="NAME", help="what to find on the roster (default: email)")
    add("--relayed", action="store_true", help=argparse.SUPPRESS)  # given by `_in_container`


def run(args: argparse.Namespace) -> int:
    if launch.is_needed():
        return _in_container(args)
    if args.relayed and launch.FOLDER_VARIABLE not in os.environ:
        raise GradewellError("--relayed is only for the container that 'grader serve' starts itself.")
    provider = None
    if args.oidc or args.oidc_client:
        if not (args.oidc and args.oidc_client and os.environ.get(SECRET)):
            raise GradewellError(f"OpenID Connect needs --oidc, --oidc-client, and the secret in {SECRET}.")
        provider = checked_url("--oidc", args.oidc), args.oidc_client, os.environ.pop(SECRET), args.oidc_claim

    def announce(address: str) -> None:
        print(f"Site: {address}")
        if not is_loopback(args.host):
            print("From other machines it answers only through a TLS proxy (--proxy).")

    network = {
        "host": args.host,
        "port": args.port,
        "proxy": args.proxy and str(args.proxy),
        "provider": provider,
        "relayed": args.relayed,
    }
    run_site(Course(args.course), args.folder, announce, args.lang, args.jobs, **network)
    return 0


def _in_container(args: argparse.Namespace) -> int:
    if args.host not in ("127.0.0.1", "localhost") or args.proxy:
        raise GradewellError(
            "Here the site runs in a container, and can listen only on 127.0.0.1. "
            "Leave out --host and --proxy, and run the TLS proxy on this machine."
        )
    with socket.create_server(("127.0.0.1", args.port)) as trial:  # picks a port, or finds it taken
        args.port, args.relayed = trial.getsockname()[1], True
    options = f"--publish=127.0.0.1:{args.port}:{args.port}", f"--env={SECRET}"
    return launch.run("serve", args, args.folder, options)


def run_site(
    course: Course,
    folder: Path,
    announce: Callable[[str], None],
    lang: str = "en",
    jobs: int | None = None,
    **network: Any,
) -> None:
    if sys.platform != "linux":
        raise GradewellError("The site cannot run, because the sandbox for students' code needs Linux.")
    with needing_extras("The site"):
        from grader.batch.pool import cores
        from grader.site.course import Site
        from grader.site.served import Options
        from grader.site.server import serve

        def ready(site: Site, address: str) -> None:
            announce(address)
            names = ", ".join(each.topic.name for each in site.open_topics())
            print(
                f"Open to students: {names or 'nothing yet (see grader release)'}. Ctrl+C stops.", flush=True
            )

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        serve(course, Options(folder.resolve(), lang, jobs or min(2 * cores(), 6)), ready, **network)
