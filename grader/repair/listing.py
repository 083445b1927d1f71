"""A student's code as statements that can be changed one by one, and put back among its comments."""

import io
import re
import tokenize
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache

MAX_LINES = 3  # that a repair may name

Slot = tuple[str, ...]
"""What stands in the place of one statement or block header: itself, other lines, or nothing."""
Program = tuple[Slot, ...]
Edit = Mapping[int, Slot]

_TOKEN = re.compile(r"""\d[\w.]*|\w+|"[^"]*"|'[^']*'|[-+*/<>=!%@]+|\S""")
_LAYOUT = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


class Listing:
    """`code` must be valid Python. `spans` holds the rows of each slot, counted from 0."""

    def __init__(self, code: str) -> None:
        self.code, self.rows = code, code.split("\n")
        self.spans: list[range] = []
        slots, words = [], list[tokenize.TokenInfo]()
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type != tokenize.NEWLINE:
                words += [token] * (token.type not in _LAYOUT)
                continue
            if any(word.type != tokenize.STRING for word in words):  # a docstring counts as a comment
                first, (last, column) = words[0].start[0] - 1, words[-1].end
                self.spans.append(range(first, last))
                slots.append(("\n".join([*self.rows[first : last - 1], self.rows[last - 1][:column]]),))
            words = []
        self.program: Program = tuple(slots)

    def changed(self, program: Program) -> list[int]:
        return [at for at, slot in enumerate(program) if slot != self.program[at]]

    def row(self, program: Program, at: int) -> int:
        """The row to name for a changed slot: in a statement of several rows, the first that differs."""
        old, new = self.program[at][0].split("\n"), "\n".join(program[at]).split("\n")
        return next(
            (row for row, text in zip(self.spans[at], old, strict=True) if text not in new),
            self.spans[at][-1],
        )

    def text(self, program: Program) -> str:
        """`program` with the student's comments, so that it differs from their code only where it must."""
        rows = list(self.rows)
        for at in reversed(self.changed(program)):
            span = slice(self.spans[at].start, self.spans[at].stop)
            whole = "\n".join(rows[span])
            rows[span] = [whole if line == self.program[at][0] else line for line in program[at]]
        return "\n".join(rows)


def edited(program: Program, edit: Edit) -> Program:
    slots = list(program)
    for at, slot in edit.items():
        slots[at] = slot
    return tuple(slots)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


@lru_cache(maxsize=8192)
def likeness(one: str, other: str) -> float:
    """The share of their words that two lines have in the same order."""
    return SequenceMatcher(None, tokens(one), tokens(other)).ratio()


@lru_cache(maxsize=8192)
def tokens(line: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(line))
