"""Errors whose message is written for the user, and is shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class GradewellError(Exception):
    """A wrong call: a mistyped topic, path or setting. The command exits with `status`."""

    status = 2


class TopicError(GradewellError):
    """A fault in a topic's own files. The message starts with the file and, where known, the line."""


class NeedsAttention(GradewellError):
    """The call was right, but the work cannot go on until a person acts (a full disk, say)."""

    status = 1


class Unreadable(GradewellError):
    """A submission that cannot be graded. The message gives the cause."""

    status = 1


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the known word closest to a mistyped one, or else all of them."""
    choices = sorted(known)
    if match := get_close_matches(word, choices, n=1):
        return f"Did you mean {match[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none."
