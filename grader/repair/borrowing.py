"""Edits that borrow from right answers: the reference, its alternatives, and the class's.

A right answer is first put into the student's variable names. What differs then is what to try.
"""

import ast
import builtins
import re
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import combinations, pairwise

from grader.repair.edits import parse
from grader.repair.listing import MAX_LINES, Edit, Listing, Program, Slot, indent_of, likeness, tokens
from grader.repair.outline import Lines, Outline, outline, renamed, respelt, starts_statement, statements
from grader.repair.scope import Terms

FEW_PLACES = 4  # if a right answer differs in no more, they are also borrowed together
MAX_ADDED = 3  # lines that may be put in at one place
MAX_CASE = 7  # lines of an `if` statement that is borrowed whole
SHORT = 6  # words and signs in a line that may be borrowed though it is unlike the student's
_RETURNS_CALCULATION = re.compile(r"\s*return (?!(len\(\w+\)|[-\w\[\]()]{1,2}|\w+)( [-+] 1)?$)")


class Borrowing:
    """What one student's code can take from the right `answers`."""

    def __init__(self, listing: Listing, answers: Sequence[Outline]) -> None:
        self._listing, self._own = listing, outline(listing.code)
        self._answers = [renamed(answer, self._own) for answer in answers]
        pairs = zip(self._own.lines, listing.program, strict=True)
        self._indents = {depth: indent_of(line) for (depth, _text), (line,) in pairs}
        self._at_line = cache(self._edits_at_line)
        lines = [text for answer in self._answers for _depth, text in answer]
        self._usable = _commonest(lines)
        self._one_liners = {answer[-1][1] for answer in self._answers if len(answer) == 2}
        self._short = [text for text in self._usable if not text.endswith(":") and _is_like("", text)][:12]
        self._usual = {run for line in {*lines} for run in self._runs(line)}
        self._nodes = [node for parsed in map(cache(parse), lines) if parsed for node in ast.walk(parsed[0])]
        parts = (each for node in self._nodes if isinstance(node, ast.BoolOp) for each in node.values)
        self._conditions = _commonest(map(ast.unparse, parts), 4)  # the parts of their `and` and `or`

    def _indented(self, depth: int, text: str) -> str:
        known = min(depth, max(self._indents))
        return self._indents[known] + self._indents.get(1, "    ") * (depth - known) + text

    @cached_property
    def _borrowed(self) -> list[Edit]:
        """The places where a right answer differs from the student's, alone and two or three at once."""
        edits: list[Edit] = []
        for answer in self._answers:
            places = list(filter(self._is_modest, self._differences(answer)))
            for size in range(1, 1 + (MAX_LINES if len(places) <= FEW_PLACES else 1)):
                edits += [dict(ChainMap(*map(dict, some))) for some in combinations(places, size)]
        return [edit for edit in edits if len(edit) <= MAX_LINES]

    def _differences(self, theirs: Lines) -> Iterator[Edit]:
        program, matcher = self._listing.program, SequenceMatcher(None, self._own.lines, theirs, False)
        for tag, start, stop, first, last in matcher.get_opcodes():
            new = [self._indented(*line) for line in theirs[first:last]]
            if tag == "insert" and start:
                yield {start - 1: (*program[start - 1], *new)}
            elif tag not in ("insert", "equal"):
                yield dict(enumerate(_aligned([line for (line,) in program[start:stop]], new), start))

    def edits(self, program: Program) -> Iterator[tuple[int, Edit]]:
        """Each with its tier."""
        yield from ((0, edit) for edit in self._borrowed)
        lines = [(at, k, line) for at, slot in enumerate(program) for k, line in enumerate(slot)]
        following = [*(indent_of(line) for _at, _k, line in lines[1:]), self._indents.get(1, "")]
        for (at, k, _line), next_indent in zip(lines, following, strict=True):
            yield from self._at_line(at, program[at], k, next_indent)

    def _edits_at_line(self, at: int, slot: Slot, k: int, next_indent: str) -> list[tuple[int, Edit]]:
        """Their lines in place of line `k` of the slot, or beside it."""
        line, indent = slot[k], indent_of(slot[k])
        changes: list[tuple[int, Slot]] = [
            (tier, (indent + new,)) for tier, new in self._in_place_of(respelt(line.strip()))
        ]
        # A statement may be missing from any block that this line starts, is in, or ends.
        indents = [each for each in self._indents.values() if next_indent <= each <= max(indent, next_indent)]
        changes += [(2, (line, each + new)) for each in indents for new in self._short]
        modest = [each for each in changes if not self._cuts_short(at, each[1][-1])]
        if indent == self._indents.get(1) and slot == self._listing.program[at] and starts_statement(line):
            modest += [(1, (*case, line)) for case in self._cases]
        return [(tier, {at: (*slot[:k], *new, *slot[k + 1 :])}) for tier, new in modest]

    @cached_property
    def _cases(self) -> list[Slot]:
        """The `if` statements with which right answers deal with a special case, beside their main work."""
        found = [
            "\n".join(self._indented(*line) for line in statement)
            for answer in self._answers
            for statement in statements(answer)
            if len(statement) <= len(answer) // 2 and _is_special_case(statement)
        ]
        return [tuple(text.split("\n")) for text in _commonest(found, 6)]

    def _cuts_short(self, at: int, new: str) -> bool:
        """Whether `new` returns a whole calculation from inside a loop or a branch."""
        is_inside = len(indent_of(new)) > len(self._indents.get(1, ""))
        was_return = "return" in self._listing.program[at][0]
        return is_inside and not was_return and bool(_RETURNS_CALCULATION.match(new))

    def _in_place_of(self, text: str) -> Iterator[tuple[int, str]]:
        """Their conditions for a condition, their loops for a loop, and their statements for a statement."""
        start, _value = _split(text)
        for theirs in self._usable:
            other, value = _split(theirs)
            if text.endswith(":") != theirs.endswith(":"):
                continue
            ends_early = other == "return " != start and len(tokens(value)) > 4
            if ends_early or not _is_like(text, theirs):
                is_same_kind = start and start.removeprefix("el") == other.removeprefix("el")
                if is_same_kind and theirs not in self._one_liners:  # which would be the whole answer
                    yield 2, start + value
                continue
            if not text.endswith(":") or (start == "for " and other == "for "):
                yield 1, theirs
            if start and other and (start == "for ") == (other == "for "):
                yield 1, start + value
        if start in ("if ", "elif ", "while "):
            for part in self._conditions:
                yield from ((1, f"{text[:-1]} {word} {part}:") for word in ("and", "or"))
                yield 1, f"{start}{part} and {text.removeprefix(start)}"

    def replacements(self) -> Iterator[Program]:
        """The last resort, for a function so short that all of its lines can be named: another body."""
        head, *body = self._listing.program
        if 0 < len(body) <= MAX_LINES and all(indent_of(line) for (line,) in body):
            for answer in sorted(self._answers, key=len):
                new = tuple(self._indented(*line) for line in answer[1:])
                yield (head, *[()] * (len(body) - 1), new)

    def _is_modest(self, edit: Edit) -> bool:
        """Whether it brings in only a few lines, each short or like those that it replaces."""
        old = " ".join(self._listing.program[at][0] for at in edit)
        new = [line for slot in edit.values() for line in slot if line not in old]
        is_cut_short = any(self._cuts_short(at, line) for at, slot in edit.items() for line in slot)
        return len(new) <= MAX_ADDED and all(_is_like(old, line) for line in new) and not is_cut_short

    def terms(self) -> Terms:
        formulas, steps, numbers = list[str](), list[str](), list[str]()
        for node in self._nodes:
            match node:
                case ast.BinOp() | ast.Subscript():
                    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
                    if names <= {*self._own.parameters, "np", "len"} and len(tokens(ast.unparse(node))) < 10:
                        formulas.append(ast.unparse(node))
                case ast.Call(ast.Name(name), [_argument]) if name not in vars(builtins):
                    steps.append(f"{name}($)")
                case ast.Constant(int(value) | float(value)) if value not in (0, 1, 2):
                    numbers.append(str(value))
        return Terms(_commonest(formulas, 8), _commonest(steps), _commonest(numbers, 3))

    def oddity(self, line: str) -> int:
        """How many of its runs of one to three words are in no right answer, such as `log10` or `< x [`."""
        return len(self._runs(line) - self._usual)

    def _runs(self, line: str) -> set[tuple[str, ...]]:
        words = ["$" if word in self._own.variables or word.endswith("__") else word for word in tokens(line)]
        ends = ["", *words, ""]
        return {*zip(words), *pairwise(ends), *zip(ends, words, ends[2:], strict=False)}


def _commonest(texts: Iterable[str], most: int | None = None) -> tuple[str, ...]:
    """Without those that use a variable which the student does not have."""
    counts = Counter(text for text in texts if not re.search(r"\w__\b", text))
    return tuple(text for text, _count in counts.most_common(most))


def _is_special_case(statement: Lines) -> bool:
    """Whether it is a short `if` that leaves the main work to others."""
    words = {word for _depth, text in statement for word in tokens(text)}
    does_work = words & {"for", "while"} or any(_RETURNS_CALCULATION.search(text) for _, text in statement)
    takes_all = any(depth == 1 and text.startswith("else") for depth, text in statement)
    return statement[0][1].startswith("if ") and len(statement) <= MAX_CASE and not (does_work or takes_all)


def _aligned(old: list[str], new: list[str]) -> Iterator[Slot]:
    """`new` cut into a slot for each line of `old`. A slot ends with the line that is most like its own."""
    for mine, following in pairwise(old):
        own = [n + 1 for n, line in enumerate(new) if likeness(mine, line) >= likeness(following, line)]
        end = max(own, key=lambda n: likeness(mine, new[n - 1]), default=0)
        yield tuple(new[:end])
        new = new[end:]
    yield tuple(new)


def _is_like(old: str, new: str) -> bool:
    """Whether `new` mends `old`, rather than smuggling a right answer in at an innocent line."""
    mine, theirs = ([word for word in tokens(text) if word not in "().,:"] for text in (old, new))
    return len(theirs) <= SHORT or 2 * (Counter(mine) & Counter(theirs)).total() >= len(theirs)


def _split(text: str) -> tuple[str, str]:
    """Such as ("total += ", "x") or ("while ", "xs:")."""
    found = re.match(r"(if |elif |while |for |return |[\w\[\], ]+ [-+*/]?= )(.*)", text, re.DOTALL)
    return (found[1], found[2]) if found else ("", text)
