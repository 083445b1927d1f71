"""Changes to whole statements: one too many, one missing, or one in the wrong place."""

import re
import sys
from collections.abc import Iterator
from itertools import takewhile

from grader.repair.edits import confused_with, meant_by
from grader.repair.listing import Edit, Program, indent_of, tokens
from grader.repair.scope import Scope

ALIASES = {"np": "numpy", "pd": "pandas"}
EMPTY = ("0", "[]")  # what a variable may start as

Lines = list[tuple[int, str]]
"""Each line of a program, with its slot. A `position` is an index into these."""


def moves(program: Program, scope: Scope) -> Iterator[tuple[int, Edit]]:
    """Each with its tier."""
    lines = [(at, line) for at, slot in enumerate(program) for line in slot]
    yield from ((0, edit) for edit in _throughout(program, scope))
    for position, (at, line) in enumerate(lines):
        block = _block(lines, position)
        if len(block) > 1:
            yield from _additions(program, line, block, indent_of(lines[position + 1][1]), scope)
        if indent_of(line) and len(program[at]) == 1:
            yield 0, dict.fromkeys(block, ())
            yield from ((0, {at: (indent_of(line) + text,)}) for text in _other_keywords(line.lstrip()))
            yield from ((0, edit) for edit in _indented(program, lines, position, block))
            yield from ((0, edit) for edit in _repeated_in_loops(program, lines, position))
            yield from ((1, edit) for edit in _reordered(program, lines, position, block))


def _other_keywords(text: str) -> list[str]:
    word = tokens(text)[0]
    others = {"if": ("while", "elif", "for"), "while": ("if",), "elif": ("if",)}.get(word, ())
    return ["pass", *(other + text.removeprefix(word) for other in others), *["else:"] * (word == "elif")]


def _indented(program: Program, lines: Lines, position: int, block: list[int]) -> Iterator[Edit]:
    """The statement at another depth, alone or with the next one."""
    at, line = lines[position]
    indent = indent_of(line)
    following = [each[0] for each in lines[position + len(block) :][:1]]
    for other in sorted({indent_of(each) for _at, each in lines[:position]} - {indent, ""}):
        for moved in (block, block + following):
            yield {i: tuple(other + each.removeprefix(indent) for each in program[i]) for i in moved}
        if len(block) == 1 and len(other) < len(indent):  # out of a loop or a branch, to just after it
            inside = takewhile(lambda each: len(indent_of(each[1])) > len(other), lines[position:])  # noqa: B023
            last = list(inside)[-1][0]
            yield {last: (*program[last], other + line.lstrip()), at: (indent + "pass",)}


def _repeated_in_loops(program: Program, lines: Lines, position: int) -> Iterator[Edit]:
    """An assignment made again at the top of a later loop, as for a total that must start afresh."""
    text = lines[position][1].lstrip()
    for loop, each in lines[position:] if re.match(r"\w+ *=(?!=)", text) else ():
        if tokens(each)[0] in ("for", "while") and loop + 1 < len(program) and program[loop + 1]:
            yield {loop: (*program[loop], indent_of(program[loop + 1][0]) + text)}


def _reordered(program: Program, lines: Lines, position: int, block: list[int]) -> Iterator[Edit]:
    """The statement after the next one, or before the loop or branch that it opens."""
    at, line = lines[position]
    for after, each in lines[position + len(block) :][:1]:
        if indent_of(each) == indent_of(line):
            last = _block(lines, position + len(block))[-1]
            moved = sum((program[i] for i in block), ())
            yield {last: (*program[last], *moved), **dict.fromkeys(block, ())}
            first, second = ([side.strip() for side in text.split("=")] for text in (line, each))
            if len(first) == 2 and first == second[::-1]:  # a swap that loses one of its values
                yield {at: (f"{indent_of(line)}{', '.join(first)} = {', '.join(second)}",), after: ()}
    header, each = lines[position - 1]
    if len(block) == 1 and position > 1 and each.endswith(":"):
        yield {header: (indent_of(each) + line.lstrip(), *program[header]), at: ()}


def _throughout(program: Program, scope: Scope) -> Iterator[Edit]:
    """One slip that is repeated on several lines, such as a variance taken for a standard deviation."""
    body = {at: slot for at, slot in enumerate(program) if slot and indent_of(slot[0])}
    for word in dict.fromkeys(re.findall(r"[^\W\d][\w.]*", " ".join(sum(body.values(), ())))):
        pattern = re.compile(rf"(?<![\w.]){re.escape(word)}\b")
        users = [at for at, slot in body.items() if any(map(pattern.search, slot))]
        if word in scope.numbers:
            forms = [f"({word} {change})" for change in ("+ 1", "- 1", *("** 2", "** 0.5") * scope.numeric)]
        elif word in scope.parameters:
            forms = [f"{word}.T"] * scope.numeric
        elif word in scope.variables:  # one called `mean` must not become `np.sum`, which would overwrite it
            forms = []
        else:
            forms = meant_by(word, scope) if word in scope.undefined else confused_with(word, scope)
        for form in forms if len(users) > 1 else ():
            yield {at: tuple(pattern.sub(form, line) for line in program[at]) for at in users}


def _block(lines: Lines, position: int) -> list[int]:
    """The slots of a statement and of those indented under it."""
    depth, end = len(indent_of(lines[position][1])), position + 1
    while end < len(lines) and len(indent_of(lines[end][1])) > depth:
        end += 1
    return [at for at, _line in lines[position:end]]


def _additions(
    program: Program, header: str, block: list[int], indent: str, scope: Scope
) -> Iterator[tuple[int, Edit]]:
    """What a function, a loop or a branch may lack at its start or at its end. `indent` is its body's."""
    first, last, words = block[0], block[-1], tokens(header)
    ends = ["break", "continue"] * (words[0] in ("if", "elif", "else"))
    if words[0] == "while":  # a counter that never moves
        ends = [f"{name} {sign}= 1" for name in scope.variables if name in words for sign in "+-"]
    if words[0] == "def" and not program[last][-1].startswith(f"{indent}return"):
        uncalled = re.findall(r"(?m)^\s+def (\w+\(.*\)):", "\n".join(sum(program, ())))
        results = [*scope.variables, *(f"len({name})" for name in scope.parameters), *uncalled]
        ends = [f"return {result}" for result in results]
    yield from ((int(words[0] != "def"), {last: (*program[last], indent + text)}) for text in ends)
    for tier, texts in enumerate(_first_lines(scope) if words[0] == "def" and not indent_of(header) else ()):
        yield from ((tier, {first: (*program[first], indent + text)}) for text in texts)


def _first_lines(scope: Scope) -> tuple[list[str], list[str]]:
    """The likely ones, and the others."""
    likely = [f"import {ALIASES[name]} as {name}" for name in sorted(scope.undefined & ALIASES.keys())]
    likely += [f"import {name}" for name in sorted(scope.undefined & sys.stdlib_module_names)]
    likely += [*scope.guards, *(f"{name} = {value}" for name in sorted(scope.undefined) for value in EMPTY)]
    copy = "np.array({}, float)" if scope.numeric else "list({})"
    others = [f"{name} = {copy.format(name)}" for name in scope.parameters]
    others += [f"{name} = {value}" for name in scope.variables[len(scope.parameters) :] for value in EMPTY]
    return likely, others
