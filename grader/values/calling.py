"""Make one call, and note everything that came of it."""

import io
import sys
from collections.abc import Callable, Mapping, Sequence
from traceback import walk_tb
from typing import Any

from numpy import ndarray
from numpy.random import Generator, RandomState

from grader.values.outcome import Handle, Outcome, Raised
from grader.values.wire import WireError, encode

MAX_PRINTED = 2**16
_UNCHANGING = (int, float, str, type(None), Generator, RandomState)  # drawing from a generator is its purpose
_ANY_OBJECT = Handle(0, "")


class Printed(io.TextIOBase):
    """Stands in for standard output, and keeps only the start of what is printed."""

    encoding, name = "utf-8", "stdout"

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MAX_PRINTED:
            self.text += text[: MAX_PRINTED - len(self.text)]
        return len(text)

    def writable(self) -> bool:
        return True

    @property
    def buffer(self) -> io.BytesIO:
        return io.BytesIO()


def describe(error: BaseException) -> Raised:
    """An exception as data."""
    trace = walk_tb(error.__traceback__)
    frames = [(frame.f_code.co_filename, line or 0, frame.f_code.co_qualname) for frame, line in trace]
    try:
        message = str(error)[:2000]
    except Exception:
        message = ""
    return Raised(tuple(kind.__name__ for kind in type(error).__mro__[:-2]), message, tuple(frames[-50:]))


def _snapshot(value: Any) -> object:
    if type(value) is ndarray and not value.dtype.hasobject:
        return value.dtype, value.shape, value.tobytes()
    try:
        return encode(value, lambda _: _ANY_OBJECT)
    except WireError:
        return None


def attempt(
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    describe: Callable[[BaseException], Raised] = describe,
) -> Outcome:
    """Call `function` on these very arguments, so pass copies."""
    arguments: list[tuple[int | str, Any]] = [*enumerate(args), *kwargs.items()]
    before = [
        (key, value, _snapshot(value)) for key, value in arguments if not isinstance(value, _UNCHANGING)
    ]
    result, error = None, None
    stdout, printed = sys.stdout, Printed()
    sys.stdout = printed
    try:
        result = function(*args, **kwargs)
    except (Exception, SystemExit) as raised:
        error = describe(raised)
    finally:
        sys.stdout = stdout
    changed = tuple(key for key, value, snapshot in before if _snapshot(value) != snapshot)
    return Outcome(result, error, printed.text, changed)
