"""Which pairs to list, and which of their lines to show side by side."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import numpy as np

from grader.review.copying.stretches import Hashes, Stretches
from grader.review.copying.tokens import Tokens, code_tokens, prose_tokens, remark_tokens

# benchmarks/copying.py measures what these do to real students' work.
_CODE_LENGTH, _CODE_TOKEN_BITS = 12, 4
_PROSE_LENGTH, _PROSE_TOKEN_BITS = 8, 8
_RARE_CODE = 250  # bits of rare code that are enough, whatever else the two wrote
_RARE_PROSE = 160  # the same for prose: about 27 words in a row
_SAME_CODE = 25  # bits that are enough where all their code is the same
_MOSTLY = 0.7  # the least share of their code that must be the same for that to count
_PER_DIFFERENCE = 400  # more bits for the share that is not: 40 for a tenth
_COINCIDENCES = 0.05  # where a larger part of the class has the same short code by chance, that proves less:
_PER_DOUBLING = 60  # this many more bits are needed each time that the part doubles
_MAX_TOKENS = 30_000  # of one student's code, and of their prose


class CellText(NamedTuple):
    text: str
    is_code: bool


class SharedLines(NamedTuple):
    cell: CellText
    shared: frozenset[int]  # the indexes of the lines that the other student has too


@dataclass(frozen=True)
class Pair:
    students: tuple[str, str]
    strength: float  # the evidence, as a multiple of the least that is listed
    code_share: float
    passages: tuple[tuple[SharedLines, SharedLines], ...]


def find_pairs(work: Mapping[str, Sequence[CellText]], stub: Iterable[CellText] = ()) -> list[Pair]:
    """The pairs that share too much for chance, the most striking first. `work` is by student."""
    if len(work) < 2:
        return []
    holders = Counter(cell for cells in work.values() for cell in set(cells))
    given = {*stub, *(cell for cell, count in holders.items() if count > max(len(work) / 2, 2))}
    own = [[cell for cell in cells if cell not in given] for cells in work.values()]
    code = _Comparison(own, sorted(given), _code, _CODE_LENGTH, _CODE_TOKEN_BITS)
    prose = _Comparison(own, sorted(given), _prose, _PROSE_LENGTH, _PROSE_TOKEN_BITS)
    by_chance = code.coincidences(_SAME_CODE) / len(work)
    same_code = _SAME_CODE + _PER_DOUBLING * math.log2(max(by_chance / _COINCIDENCES, 1))
    names, pairs = list(work), []
    for first, second in sorted(code.candidates() | prose.candidates()):
        shared = code.stretches.overlap(first, second)
        strength = max(
            shared.rare_bits / _RARE_CODE,
            shared.bits / (same_code + _PER_DIFFERENCE * (1 - shared.share)) if shared.share > _MOSTLY else 0,
            prose.stretches.overlap(first, second).rare_bits / _RARE_PROSE,
        )
        if strength >= 1:
            passages = _side_by_side(
                own[first], own[second], code.lines(first, second) + prose.lines(first, second)
            )
            pairs.append(Pair((names[first], names[second]), strength, shared.share, passages))
    return sorted(pairs, key=lambda pair: -pair.strength)


def _code(cell: CellText) -> Tokens:
    return code_tokens(cell.text if cell.is_code else "")


def _prose(cell: CellText) -> Tokens:
    return remark_tokens(cell.text) if cell.is_code else prose_tokens(cell.text)


class _Match(NamedTuple):
    """A stretch in one student's work."""

    cell: int
    lines: range


class _Comparison:
    """The class's code, or its prose. Students are known by their positions."""

    def __init__(
        self,
        work: Sequence[Sequence[CellText]],
        given: Sequence[CellText],
        tokens: Callable[[CellText], Tokens],
        length: int,
        most_bits: float,
    ) -> None:
        @cache
        def hashed(cell: CellText) -> Hashes:
            found = islice(tokens(cell), _MAX_TOKENS)
            return np.fromiter((crc32(token.encode(errors="replace")) for token, _ in found), np.uint64)

        def joined(cells: Sequence[CellText]) -> Hashes:
            return np.concatenate([np.empty(0, np.uint64), *map(hashed, cells)])

        self._work, self._tokens, self._length = work, tokens, length
        self._texts = [joined(cells)[:_MAX_TOKENS].copy() for cells in work]
        self.stretches = Stretches(self._texts, joined(given), length, most_bits)

    def candidates(self) -> set[tuple[int, int]]:
        found = ((own, other) for own in range(len(self._work)) for other in self.stretches.partners(own))
        return {(min(pair), max(pair)) for pair in found}

    def coincidences(self, bits: float) -> int:
        """How many students wrote something that weighs less than `bits`, and that another wrote too."""
        light = (
            text.tobytes() for at, text in enumerate(self._texts) if 0 < self.stretches.weight(at) < bits
        )
        return sum(count for count in Counter(light).values() if count > 1)

    def lines(self, first: int, second: int) -> list[tuple[_Match, _Match]]:
        """Where each stretch that they share is, for the one and for the other."""
        own, other = self._matches(first), self._matches(second)
        return [(own[stretch], other[stretch]) for stretch in own if stretch in other]

    def _matches(self, student: int) -> dict[int, _Match]:
        cells = enumerate(self._work[student])
        where = list(
            islice(((at, line) for at, cell in cells for _, line in self._tokens(cell)), _MAX_TOKENS)
        )
        matches = {}
        for end, stretch in zip(*self.stretches.weighed(student), strict=True):
            (first_cell, first), (cell, last) = where[end - self._length + 1], where[end]
            matches[int(stretch)] = _Match(cell, range(first if first_cell == cell else 0, last + 1))
        return matches


def _side_by_side(
    left: Sequence[CellText], right: Sequence[CellText], matches: list[tuple[_Match, _Match]]
) -> tuple[tuple[SharedLines, SharedLines], ...]:
    """Each cell on the left that shares anything, beside the cell on the right that it shares most with."""
    lines: dict[tuple[int, int], tuple[set[int], set[int]]] = {}
    for own, other in matches:
        ours, theirs = lines.setdefault((own.cell, other.cell), (set(), set()))
        ours.update(own.lines)
        theirs.update(other.lines)
    best: dict[int, int] = {}
    counts = Counter((own.cell, other.cell) for own, other in matches)
    for (own_cell, other_cell), _count in counts.most_common():
        best.setdefault(own_cell, other_cell)
    return tuple(
        (SharedLines(left[own], frozenset(ours)), SharedLines(right[other], frozenset(theirs)))
        for (own, other), (ours, theirs) in sorted(lines.items())
        if best[own] == other
    )
