"""Text that can be compiled, stored and shown."""

import re
import unicodedata

_BYTES = re.compile(r"[\udc80-\udcff]+")  # how Python holds text that the locale cannot spell
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def encodable(text: str) -> str:
    """A notebook's JSON can spell half of a surrogate pair, which UTF-8 cannot. Each one becomes "?"."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")


def printable(text: str) -> str:
    """One spelling for a name, however it is composed and whatever the locale. No terminal will obey it."""
    if not text.isprintable():
        text = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], _BYTES.sub(_from_utf8, text))
    return unicodedata.normalize("NFC", text)


def _from_utf8(found: re.Match[str]) -> str:
    return found[0].encode("ascii", "surrogateescape").decode("utf-8", "backslashreplace")
