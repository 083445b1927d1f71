"""Tell the errors that come from where code is run from those that come from the code.

The cause is worded alike for everyone whom it stops, so that staff can settle them together.
"""

import errno
import os
import re
import socket
import sys
from dataclasses import replace
from difflib import get_close_matches
from types import ModuleType

from grader.loading.workspace import NewerSyntax
from grader.values import calling
from grader.values.outcome import Raised

REFUSED = "the sandbox refuses a call: the code starts a process, uses the network or leaves its folder"
_MAX_CAUSES = 10
_OUR_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EIO)
_GONE = re.compile(
    r"\b(?:was|been) (?:removed|deprecated)|was a deprecated|no longer (?:supported|available)"
)
_GONE_FROM_PANDAS = re.compile(  # its error gives no sign that these were once there
    r"'(?:DataFrame|Series)' object has no attribute "
    r"'(append|applymap|as_matrix|backfill|get_values?|is_monotonic|iteritems|ix|lookup|mad|pad|ravel)'"
)
_FOREIGN_PATH = re.compile(r"""(?:^|['"\s])((?:/|~/|\.\./|[A-Za-z]:[\\/])[^'"\s]+)""")


def describe(error: BaseException) -> Raised:
    """An exception as data, with its obstacle if it, or one that led to it, has one."""
    raised, link = calling.describe(error), error
    for _ in range(_MAX_CAUSES):
        if obstacle := _obstacle(link):
            return replace(raised, obstacle=obstacle[:200])
        if (cause := link.__cause__ or link.__context__) is None:
            break
        link = cause
    return raised


def _obstacle(error: BaseException) -> str:
    message = calling.describe(error).message
    text = message.partition("\n")[0]
    if isinstance(error, NewerSyntax):
        return f"the code needs a newer Python than {sys.version_info.major}.{sys.version_info.minor}"
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"the module {error.name} is not installed, and was not handed in"
    if isinstance(error, ImportError):
        name = re.match(r"cannot import name '(\w+)'", text)
        return _lacking(sys.modules.get(error.name or ""), name[1]) if name else text
    if isinstance(error, AttributeError | TypeError | ValueError) and _GONE.search(message[:500]):
        return text
    if isinstance(error, AttributeError) and (method := _GONE_FROM_PANDAS.match(text)):
        return f"the version of pandas that is installed has no {method[1]}"
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType) and error.name:
        return "" if error.obj.__name__ == "numpy" else _lacking(error.obj, error.name)  # numpy would say so
    if isinstance(error, OSError):
        return _system_obstacle(error, text)
    return ""


def _system_obstacle(error: OSError, text: str) -> str:
    if error.errno in _OUR_DISK:
        return f"the grader's temporary folder failed: {error.strerror}"
    if isinstance(error, socket.gaierror) or error.errno in (errno.EPERM, errno.EACCES, errno.ENOSYS):
        return REFUSED
    path = _FOREIGN_PATH.search(text)
    if path and not path[1].startswith(os.getcwd()) and (error.errno or errno.ENOENT) == errno.ENOENT:
        return "the code uses a path on the student's own machine"
    return ""


def _lacking(module: ModuleType | None, name: str) -> str:
    """Another version of a library may have the name. A slip such as `sqr` for `sqrt` is the student's."""
    if module is None or module.__name__ == "__main__":
        return ""
    if str(vars(module).get("__file__")).startswith(os.getcwd()):  # it is the student's own
        return ""
    known = [each.lower() for each in dir(module)]
    if get_close_matches(name.lower(), known, 1, 0.85) or sorted(name.lower()) in map(sorted, known):
        return ""
    return f"the version of {module.__name__} that is installed has no {name}"
