"""Find strings, comments and line ends in code that may be too broken for Python's own tokenizer.

Every repeat is possessive and every string may be left open, so a scan never backtracks.
"""

import re
from collections.abc import Iterator

_LONG = r'"""(?:[^"\\]++|\\[\s\S]?|"(?!""))*+(?:""")?' + r"|'''(?:[^'\\]++|\\[\s\S]?|'(?!''))*+(?:''')?"
_SHORT = r'"(?:[^"\\\n]++|\\[\s\S]?)*+"?' + r"|'(?:[^'\\\n]++|\\[\s\S]?)*+'?"
TEXT = rf"{_LONG}|{_SHORT}|#[^\n]*+"

# IPython's syntax: `%magic`, `!command`, `?help`, `name = %magic`, `name = !command` and `help?`.
MAGIC = re.compile(r"[ \t]*+(?:[%!?]|[\w.,\[\] ]++= *+[%!]|[\w.*]++\?)(?:[^\n\\]++|\\[\s\S]?)*+\n?")
_TOKEN = re.compile(rf"{TEXT}|\\\n|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<end>\n)")
_NEVER_IN_BRACKETS = re.compile(r"(?:def|class|import) ")


def logical_lines(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """The span of each line, joined with those that its brackets, strings and backslashes carry it on to."""
    while start < len(text):
        magic = MAGIC.match(text, start)
        end = magic.end() if magic else _line_end(text, start)
        yield start, end
        start = end


def _line_end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token.lastgroup == "open":
            depth += 1
        elif token.lastgroup == "close":
            depth -= 1
        elif token.lastgroup == "end" and (depth <= 0 or _NEVER_IN_BRACKETS.match(text, token.end())):
            return token.end()
    return len(text)
