"""An HTTP session for one LMS. It waits out rate limits, and lets the token go to no other host."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests

from grader.errors import GradewellError, NeedsAttention
from grader.sync.service import Refused

TIMEOUT = 120  # seconds of silence
WAITS = (1, 2, 4, 8, 16, 32)  # seconds before each further try
_LONGEST_WAIT = 120


def _origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


class Connection(requests.Session):
    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self.site, self.token = site, token
        self.headers["User-Agent"] = "Gradewell"
        self.auth = lambda request: request  # or a login in ~/.netrc would take the token's place
        self.trust_env = urlsplit(site).scheme == "https"  # a proxy could read plain HTTP

    def is_home(self, url: str) -> bool:
        with suppress(ValueError):
            return _origin(url) == _origin(self.site)
        return False

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Every request passes through here, the ones that follow a redirect too."""
        url = request.url or ""
        if not self.is_home(url) and self.token in f"{url} {request.headers} {request.body!r}":
            raise Refused(f"The LMS pointed to {_origin(url)[1]}, and your token is sent to no other host.")
        options["timeout"] = TIMEOUT
        for wait in (*WAITS, None):
            reply = super().send(request, **options)
            status = reply.status_code
            throttled = status == 429 or (status == 403 and "Rate Limit Exceeded" in reply.text)
            if throttled and wait is None:
                raise NeedsAttention("The LMS is still limiting requests. Run the same command later.")
            # A throttled request was not carried out. After a server's error, a write may have been.
            may_repeat = throttled or (status in (502, 503, 504) and request.method == "GET")
            if wait is None or reply.history or not may_repeat:  # a redirect has had its own tries
                break
            asked = reply.headers.get("Retry-After", "")
            reply.close()
            time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)
        return reply

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn every failure into one line, without the token."""
        try:
            yield
        except msgspec.MsgspecError as error:
            raise self._error(f"{self.site} did not answer as its API should ({error}).") from None
        except requests.RequestException as error:
            cause = type(error).__name__  # its text can hold a signed address
            raise self._error(f"The connection to {self.site} failed ({cause}). Try again.") from None
        except GradewellError as error:
            raise self._error(str(error), type(error)) from None

    def _error(self, text: str, kind: type[GradewellError] = NeedsAttention) -> GradewellError:
        return kind(text.replace(self.token, "[token]"))


def body(reply: requests.Response, limit: int) -> bytes:
    """The content of a streamed download, which may be no longer than `limit` bytes."""
    with reply:
        if not reply.ok:
            raise Refused(f"HTTP {reply.status_code}")
        content = bytearray()
        for chunk in reply.iter_content(1 << 16):
            content += chunk
            if len(content) > limit:
                raise Refused("it is larger than the LMS said")
    return bytes(content)
