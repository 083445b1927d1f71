"""An HTTP session for one LMS. It waits out rate limits, and lets the token go to no other host."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests
from requests.adapters import HTTPAdapter

from grader.errors import GradewellError, NeedsAttention
from grader.hosts import is_loopback

TIMEOUT = 120  # seconds of silence
WAITS = (1, 2, 4, 8, 16, 32)  # seconds before each further try
_LONGEST_WAIT = 120


class Refused(NeedsAttention):
    """The LMS turned down one request. Others may still work."""


def _origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def check_address(url: str) -> None:
    try:
        scheme, host, _port = _origin(url)
    except ValueError as error:
        raise GradewellError(f"{url} is not an address ({error}).") from error
    if scheme != "https" and not is_loopback(host):
        raise GradewellError(f"Use an https:// address. At {url}, your token would travel unencrypted.")
    if "@" in urlsplit(url).netloc:
        raise GradewellError("Give the address without a user name or password.")


class Connection(requests.Session):
    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self.site, self.token = site, token
        self.auth = lambda request: request  # or a login in ~/.netrc would take the token's place
        self.trust_env = urlsplit(site).scheme == "https"  # a proxy could read plain HTTP
        for scheme in ("http://", "https://"):
            self.mount(scheme, _Adapter(self))

    def is_home(self, url: str) -> bool:
        return _origin(url) == _origin(self.site)

    def read(self, response: requests.Response, limit: int) -> bytes:
        """The body of a streamed download, which may be no longer than `limit` bytes."""
        with response:
            if not response.ok:
                raise Refused(f"HTTP {response.status_code}")
            content = bytearray()
            for chunk in response.iter_content(1 << 16):
                content += chunk
                if len(content) > limit:
                    raise Refused("it is larger than the LMS said")
        return bytes(content)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn every failure into one line, without the token."""
        try:
            yield
        except (requests.JSONDecodeError, msgspec.MsgspecError) as error:
            raise self._error(f"{self.site} did not answer as its API should ({error}).") from None
        except requests.RequestException as error:
            cause = type(error).__name__  # its text can hold a signed address
            raise self._error(f"The connection to {self.site} failed ({cause}). Try again.") from None
        except GradewellError as error:
            raise self._error(str(error), type(error)) from None

    def _error(self, text: str, kind: type[GradewellError] = NeedsAttention) -> GradewellError:
        return kind(text.replace(self.token, "[token]"))


class _Adapter(HTTPAdapter):
    """Every request passes through here, the ones that follow a redirect too."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self.connection = connection

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        url = request.url or ""
        carries_token = self.connection.token in f"{url} {request.headers} {request.body!r}"
        if carries_token and not self.connection.is_home(url):
            raise Refused(f"The LMS pointed to {_origin(url)[1]}, and your token is sent to no other host.")
        options["timeout"] = TIMEOUT
        for wait in WAITS:
            response = super().send(request, *args, **options)
            if not _should_retry(request, response):
                return response
            asked = response.headers.get("Retry-After", "")
            response.close()
            time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)
        return super().send(request, *args, **options)


def _should_retry(request: requests.PreparedRequest, response: requests.Response) -> bool:
    """A throttled request was not carried out. After a server's error, a write may have been."""
    status = response.status_code
    throttled = status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)  # older Canvas
    return throttled or (status in (502, 503, 504) and request.method == "GET")
