"""Answers in a standard form, so that they can be compared and put into each other's variable names."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, product

from grader.repair.listing import Listing, Program, indent_of, tokens

NEAREST = 15  # right answers that are borrowed from
_NAME = re.compile(r"""(?<![\w."'])[^\W\d]\w*\b(?!=[^=])""")  # neither an attribute nor a keyword argument

Lines = list[tuple[int, str]]
"""The depth and the text of each line."""


@dataclass(frozen=True)
class Outline:
    """Code with standard spacing and no comments, so that layout does not hide what two answers share."""

    lines: tuple[tuple[int, str], ...]  # as `Lines`
    parameters: tuple[str, ...]
    variables: tuple[str, ...]  # the others

    @property
    def program(self) -> Program:
        return tuple(("    " * depth + text,) for depth, text in self.lines)

    @cached_property
    def uses(self) -> dict[str, frozenset[tuple[str, ...]]]:
        """For each variable, the words round it. Two variables with like uses play the same part."""
        found: dict[str, set[tuple[str, ...]]] = {name: set() for name in self.variables}
        for words, masked in self._words:
            for at, word in enumerate(words):
                if word in found:
                    found[word] |= {("<", *masked[max(0, at - n) : at]) for n in (1, 2, 4)}
                    found[word] |= {(">", *masked[at + 1 : at + 1 + n]) for n in (1, 2, 4)}
        return {name: frozenset(uses) for name, uses in found.items()}

    @cached_property
    def features(self) -> frozenset[str]:
        """What `nearest` compares: its lines, and runs of three words, with the variables' names hidden."""
        lines = [masked for _words, masked in self._words]
        runs = {" ".join(line[at : at + 3]) for line in lines for at in range(len(line))}
        return frozenset(
            runs | {f"{depth} {line}" for (depth, _), line in zip(self.lines, lines, strict=True)}
        )

    @cached_property
    def _words(self) -> list[tuple[tuple[str, ...], list[str]]]:
        """Each line's words, as written and with `$` for each variable."""
        masks = dict.fromkeys(self.variables, "$") | {name: f"${n}" for n, name in enumerate(self.parameters)}
        lines = [tokens(text) for _depth, text in self.lines]
        return [(words, [masks.get(word, word) for word in words]) for words in lines]


@lru_cache(maxsize=2048)
def outline(code: str) -> Outline:
    listing, lines, indents = Listing(code), [], list[str]()
    for (line,) in listing.program:
        indents = [each for each in indents if len(each) < len(indent_of(line))] + [indent_of(line)]
        lines.append((len(indents) - 1, respelt(line.strip())))
    nodes = list(ast.walk(ast.parse(code)))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    parameters = tuple(each.arg for each in functions[0].args.args) if functions else ()
    bound = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    bound += [node.arg for node in nodes if isinstance(node, ast.arg)]
    bound += [each.name for each in functions if each.col_offset]  # an inner function's name is a free choice
    variables = tuple(name for name in dict.fromkeys(bound) if name not in parameters) if functions else ()
    return Outline(tuple(lines), parameters, variables)


@lru_cache(maxsize=8192)
def respelt(text: str) -> str:
    """One line with standard spacing."""
    is_header, is_elif = text.endswith(":"), text.startswith("elif")
    try:
        new = ast.unparse(ast.parse(text.removeprefix("el" * is_elif) + " pass" * is_header))
    except SyntaxError:  # `else:`, `try:` and the like
        return text.replace(" :", ":")
    new = "el" * is_elif + new.removesuffix("\n    pass" * is_header)
    return text if "\n" in new else new


def nearest(code: str, answers: Sequence[str]) -> list[Outline]:
    """The right answers most like `code`, without any that differ from a nearer one only in names."""
    mine = outline(code).features
    distinct = {each.features: each for each in map(outline, reversed(answers))}
    ranked = sorted(distinct, key=lambda theirs: -len(mine & theirs) / len(mine | theirs))
    return [distinct[features] for features in ranked[:NEAREST]]


def renamed(theirs: Outline, mine: Outline) -> Lines:
    """Their lines in my names. A variable with no counterpart gets two underscores, so that it is new."""
    names = dict(zip(theirs.parameters, mine.parameters, strict=False))
    fits = []
    for (name, uses), (other, own) in product(theirs.uses.items(), mine.uses.items()):
        if uses & own:
            fits.append((len(uses & own) / len(uses | own) + 0.1 * (name == other), name, other))
    for _fit, name, other in sorted(fits, reverse=True):
        if name not in names and other not in names.values():
            names[name] = other
    names = {name: f"{name}__" for name in theirs.variables} | names
    return [
        (depth, _NAME.sub(lambda found: names.get(found[0], found[0]), text)) for depth, text in theirs.lines
    ]


def statements(answer: Lines) -> list[Lines]:
    """Those of a function's body, each with the lines that belong to it."""
    starts = [n for n, (depth, text) in enumerate(answer) if depth < 2 and starts_statement(text)]
    return [answer[start:stop] for start, stop in pairwise([*starts, len(answer)])]


def starts_statement(line: str) -> bool:
    return tokens(line)[0] not in ("elif", "else", "except", "finally")
