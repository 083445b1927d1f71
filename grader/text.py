"""Text that can be compiled, stored and shown."""


def encodable(text: str) -> str:
    """A notebook's JSON can spell half of a surrogate pair, which UTF-8 cannot. Each one becomes "?"."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")
