"""The commands of the course's site."""

import argparse
import os
import signal
import socket
import sys
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from grader import container, i18n
from grader.cli.options import (
    COURSE,
    TERM_FOLDER,
    Args,
    Option,
    command,
    count,
    flag,
    needing_extras,
    path,
    port,
)
from grader.errors import GradewellError
from grader.hosts import is_loopback
from grader.site import USUAL_PORT
from grader.text import printable

SECRET = "GRADEWELL_OIDC_SECRET"


@command(
    "invite",
    "make personal links for signing in to the course's site, or revoke them",
    TERM_FOLDER,
    path("--roster", "FILE", "an LMS's export, or a plain list"),
    path("--out", "FILE", "the CSV file of links to write"),
    flag("--staff", "these people mark, and see everything"),
    Option("--url", "URL", "the site's address (default: as last time, or else on this machine)"),
    Option("--revoke", "ID", "end these people's links and sessions", nargs="+"),
)
def _invite(args: Args) -> int:
    from grader.site.invite import invite, revoke

    if bool(args.roster) != bool(args.out) or not (args.roster or args.revoke):
        raise GradewellError("Give --roster FILE and --out FILE, or --revoke ID.")
    if args.revoke:
        revoke(args.folder, args.revoke)
        print(f"Revoked: {printable(', '.join(args.revoke))}. Inviting them again gives new links.")
    if args.roster:
        print(invite(args.folder, args.roster, args.out, staff=args.staff, url=args.url))
    return 0


@command(
    "serve",
    "run the course's site: handing in, feedback and marking",
    TERM_FOLDER,
    COURSE,
    Option("--host", "H", "the address to listen on (default: 127.0.0.1)", default="127.0.0.1"),
    Option("--port", "N", f"default: {USUAL_PORT}; 0: any free one", type=port, default=USUAL_PORT),
    Option("--proxy", "IP", "the TLS proxy's address, if it is on another machine", type=ip_address),
    Option("--lang", None, "of the final reports (default: en)", default="en", choices=i18n.languages()),
    count("--jobs", "N", "quick workers for each topic (default: 2 a core, at most 6)"),
    Option("--oidc", "ISSUER", f"offer OpenID Connect; the client's secret goes in {SECRET}"),
    Option("--oidc-client", "ID", "the client id that the provider gave you"),
    Option("--oidc-claim", "NAME", "what to find on the roster (default: email)", default="email"),
    flag("--relayed", argparse.SUPPRESS),  # given by `_in_container`
)
def _serve(args: Args) -> int:
    from grader.site.invite import checked_url

    if container.is_needed():
        from grader.container import launch

        return launch.run("serve", args, args.folder, _in_container(args))
    if args.relayed and container.FOLDER_VARIABLE not in os.environ:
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

    network = {"host": args.host, "port": args.port, "proxy": args.proxy and str(args.proxy)}
    network |= {"provider": provider, "relayed": args.relayed}
    run_site(args.course, args.folder, announce, args.lang, args.jobs, **network)
    return 0


def _in_container(args: Args) -> list[str]:
    """Make `args` fit for a container, and give the engine's options."""
    if args.host not in ("127.0.0.1", "localhost") or args.proxy:
        raise GradewellError(
            "Here the site runs in a container, and can listen only on 127.0.0.1. "
            "Leave out --host and --proxy, and run the TLS proxy on this machine."
        )
    with socket.create_server(("127.0.0.1", args.port)) as trial:  # picks a port, or finds it taken
        args.port, args.relayed = trial.getsockname()[1], True
    return [f"--publish=127.0.0.1:{args.port}:{args.port}", f"--env={SECRET}"]


def run_site(
    course: Path,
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
        from grader.course.topic import Course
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
        serve(Course(course), Options(folder.resolve(), lang, jobs or min(2 * cores(), 6)), ready, **network)


@command(
    "backup",
    "copy the gradebooks and the site's people, even while the site runs",
    TERM_FOLDER,
    path("--out", "DIR", "a new folder for the copy", required=True),
)
def _backup(args: Args) -> int:
    from grader.site.backup import backup

    print(f"Databases copied to {args.out}: {backup(args.folder, args.out)}.")
    return 0


@command("image", "build the course's image for Docker or Podman, and print its name", COURSE)
def _image(args: Args) -> int:
    from grader.container.image import build, find_engine
    from grader.course.topic import Course

    course = Course(args.course)
    print(build(find_engine(), course))
    return 0
