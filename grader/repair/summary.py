"""A repair in a few words, the same for answers that need the same change, whatever their variables."""

import re
from collections import Counter

from grader.repair.advice import is_rewritten
from grader.repair.listing import Listing, Program, tokens
from grader.repair.outline import outline

REWRITTEN = "writing it anew"
MAX_FRAGMENT = 70  # characters


def summary(listing: Listing, program: Program) -> str:
    """Such as "`<` → `<=`; adding `if not seq: return 0`"."""
    if is_rewritten(listing, program):
        return REWRITTEN
    variables = outline(listing.code).variables

    def words(*lines: str) -> list[str]:
        return ["_" if w in variables or w.endswith("__") else w for w in tokens(" ".join(lines))]

    parts = set()
    for at in listing.changed(program):
        [line], slot = listing.program[at], program[at]
        old, new = words(line), words(*slot)
        removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
        if line in slot:
            parts.add(f"adding {_code(words(*(each for each in slot if each != line)))}")
        elif new in ([], ["pass"], ["if", "0", ":"]):
            parts.add(f"removing {_code(old)}")
        elif tokens(line) == tokens(" ".join(slot)):
            parts.add(f"moving {_code(old)}")
        elif removed.total() == added.total() == 1:
            parts.add(f"{_code([*removed])} → {_code([*added])}")
        else:
            parts.add(f"changing a line to {_code(new)}")
    return "; ".join(sorted(parts))


def _code(words: list[str]) -> str:
    text = re.sub(r"(?<=[\w\])]) (?=[(\[])|(?<=[(\[.]) | (?=[)\].,:])", "", " ".join(words))
    return f"`{text[:MAX_FRAGMENT].replace('`', '')}`"
