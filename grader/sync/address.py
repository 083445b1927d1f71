"""From the address of an assignment's page to a connection to its LMS."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from getpass import getpass
from importlib.util import find_spec
from urllib.parse import urlsplit

from grader.errors import GradewellError
from grader.hosts import is_loopback
from grader.sync.service import Service

_SITE = r"(?P<site>https?://[^?#]+?)"
_CANVAS = re.compile(_SITE + r"/courses/(?P<course>\d+)/assignments/(?P<id>\d+)")
_MOODLE = re.compile(_SITE + r"/mod/assign/view\.php\?(?:[^#]*&)?id=(?P<id>\d+)")


def plain_address(url: str) -> str:
    """The page's address without what a browser adds, which can include a session's key."""
    page = _parse(url)
    return page[0] if page.re is _CANVAS else f"{page['site']}/mod/assign/view.php?id={page['id']}"


def _parse(url: str) -> re.Match[str]:
    page = _CANVAS.match(url.strip()) or _MOODLE.match(url.strip())
    if not page:
        raise GradewellError(
            "That is not an assignment's page. Canvas's is like https://HOST/courses/12/assignments/345, "
            "and Moodle's like https://HOST/mod/assign/view.php?id=345."
        )
    try:
        parts = urlsplit(site := page["site"])
        host, _port = parts.hostname, parts.port
    except ValueError as error:
        raise GradewellError(f"That is not an address ({error}).") from error
    if "@" in parts.netloc:
        raise GradewellError("Give the address without a user name or password.")
    if parts.scheme != "https" and not is_loopback(host):
        raise GradewellError(f"Use an https:// address. At {site}, your token would travel unencrypted.")
    return page


@contextmanager
def connect(url: str) -> Iterator[Service]:
    page = _parse(url)
    if not find_spec("requests"):
        raise GradewellError("pull and push need more packages. Run: pip install 'gradewell[lms]'")
    from grader.sync.canvas import Canvas
    from grader.sync.connection import Connection
    from grader.sync.moodle import Moodle

    token = _token("Canvas" if page.re is _CANVAS else "Moodle", page["site"])
    with Connection(page["site"], token) as connection, connection.explained():
        if page.re is _CANVAS:
            yield Canvas(connection, int(page["course"]), int(page["id"]))
        else:
            yield Moodle(connection, int(page["id"]))


def _token(lms: str, site: str) -> str:
    variable = f"{lms.upper()}_TOKEN"
    token = os.environ.get(variable, "").strip()
    if not token and sys.stdin.isatty():
        token = getpass(f"Your {lms} token for {site} (not shown, not stored): ").strip()
    if not re.fullmatch(r"[\w~.-]+", token, re.ASCII):
        problem = "has characters that no token has" if token else "is missing"
        raise GradewellError(f"Your {lms} token {problem}. Set {variable}, or type it when asked.")
    return token
