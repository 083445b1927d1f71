"""Changes to whole statements: one too many, one missing, or one in the wrong place."""

import re
import sys
from collections.abc import Iterator
from itertools import takewhile

from grader.repair.edits import confused_with, meant_by
from grader.repair.listing import Edit, Program, indent_of, lines_of, tokens
from grader.repair.scope import Scope

ALIASES = {"np": "numpy", "pd": "pandas"}
EMPTY = ("0", "[]")  # what a variable may start as


Lines = list[tuple[int, int, str]]
"""As `lines_of` gives them. A `position` is an index into these."""


def moves(program: Program, scope: Scope) -> Iterator[tuple[int, Edit]]:
    """Each with its tier."""
    lines = list(lines_of(program))
    yield from ((0, edit) for edit in _throughout(program, scope))
    yield from ((0, edit) for edit in _with_unused(lines, program, scope))
    for position, (at, _k, line) in enumerate(lines):
        if not indent_of(line):
            yield from _additions(program, lines, position, scope)
        elif len(program[at]) == 1:
            yield 0, dict.fromkeys(_block(lines, position), ())
            yield from ((0, {at: (indent_of(line) + text,)}) for text in _other_keywords(line.lstrip()))
            yield from ((0, edit) for edit in _indented(program, lines, position))
            yield from ((0, edit) for edit in _repeated_in_loops(program, lines, position))
            yield from ((1, edit) for edit in _reordered(program, lines, position))
            yield from _loop_controls(program, lines, position, scope)


def _other_keywords(text: str) -> Iterator[str]:
    yield "pass"
    for old, new in (("if ", "while "), ("while ", "if "), ("if ", "elif "), ("elif ", "if ")):
        if text.startswith(old):
            yield new + text.removeprefix(old)
    if text.startswith("elif ") and text.endswith(":"):
        yield "else:"


def _loop_controls(program: Program, lines: Lines, position: int, scope: Scope) -> Iterator[tuple[int, Edit]]:
    """A `while` whose counter never moves, or a branch after which the loop should not go on as it does."""
    line, block = lines[position][2], _block(lines, position)
    last, word = block[-1], tokens(line)[0]
    if len(block) > 1 and word in ("while", "if", "elif", "else"):
        counters = [f"{name} {sign}= 1" for name in scope.variables if name in tokens(line) for sign in "+-"]
        for text in counters if word == "while" else ("break", "continue"):
            yield 1, {last: (*program[last], indent_of(lines[position + 1][2]) + text)}


def _indented(program: Program, lines: Lines, position: int) -> Iterator[Edit]:
    """The statement at another depth, alone or with the next one."""
    at, _k, line = lines[position]
    indent, block = indent_of(line), _block(lines, position)
    following = [each[0] for each in lines[position + len(block) :][:1]]
    for other in sorted({indent_of(each) for _at, _k, each in lines[:position]} - {indent, ""}):
        for moved in (block, block + following):
            yield {i: tuple(other + each.removeprefix(indent) for each in program[i]) for i in moved}
        if len(block) == 1 and len(other) < len(indent):  # out of a loop or a branch, to just after it
            inside = takewhile(lambda each: len(indent_of(each[2])) > len(other), lines[position:])  # noqa: B023
            last = list(inside)[-1][0]
            yield {last: (*program[last], other + line.lstrip()), at: (indent + "pass",)}


def _repeated_in_loops(program: Program, lines: Lines, position: int) -> Iterator[Edit]:
    """An assignment made again at the top of a later loop, as for a total that must start afresh."""
    text = lines[position][2].lstrip()
    for loop, _k, each in lines[position:] if re.match(r"\w+ = ", text) else ():
        if each.lstrip().startswith(("for ", "while ")) and loop + 1 < len(program) and program[loop + 1]:
            yield {loop: (*program[loop], indent_of(program[loop + 1][0]) + text)}


def _reordered(program: Program, lines: Lines, position: int) -> Iterator[Edit]:
    """The statement after the next one, or before the loop or branch that it opens."""
    at, _k, line = lines[position]
    block = _block(lines, position)
    for after, _k, each in lines[position + len(block) :][:1]:
        if indent_of(each) == indent_of(line):
            last = _block(lines, position + len(block))[-1]
            yield {
                last: (*program[last], *(x for i in block for x in program[i])),
                **dict.fromkeys(block, ()),
            }
            if not each.endswith(":"):
                yield {at: (each, line), after: ()}
            first, second = ([side.strip() for side in text.split("=")] for text in (line, each))
            if len(first) == 2 and first == second[::-1]:  # a swap that loses one of its values
                yield {at: (f"{indent_of(line)}{', '.join(first)} = {', '.join(second)}",), after: ()}
    header, _k, each = lines[position - 1]
    if len(block) == 1 and position > 1 and each.endswith(":"):
        yield {header: (indent_of(each) + line.lstrip(), *program[header]), at: ()}


def _with_unused(lines: Lines, program: Program, scope: Scope) -> Iterator[Edit]:
    """After `X_rest = X[1:]` and `y_rest = y[1:]`, which nothing reads, `fit(X, y)` gets both at once."""
    meant: dict[str, str] = {}
    for at, _k, line in lines:
        if len(meant) > 1 and len(program[at]) == 1:
            yield {at: (re.sub(r"(?<![\w.])\w+\b(?!\[)", lambda word: meant.get(word[0], word[0]), line),)}
        made, *used = tokens(line)
        if made in scope.unused and (sources := [name for name in used if name in scope.variables]):
            meant[sources[0]] = made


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
    depth, end = len(indent_of(lines[position][2])), position + 1
    while end < len(lines) and len(indent_of(lines[end][2])) > depth:
        end += 1
    return [at for at, _k, _line in lines[position:end]]


def _additions(program: Program, lines: Lines, position: int, scope: Scope) -> Iterator[tuple[int, Edit]]:
    """What a function may lack at its start or at its end."""
    block = _block(lines, position)
    if len(block) < 2:
        return
    first, last, indent = block[0], block[-1], indent_of(lines[position + 1][2])
    starts = [f"import {ALIASES[name]} as {name}" for name in sorted(scope.undefined & ALIASES.keys())]
    starts += [f"import {name}" for name in sorted(scope.undefined & sys.stdlib_module_names)]
    copy = "np.array({}, float)" if scope.numeric else "list({})"
    starts += [*scope.guards, *(f"{name} = {value}" for name in sorted(scope.undefined) for value in EMPTY)]
    others = [f"{name} = {copy.format(name)}" for name in scope.parameters]
    others += [f"{name} = {value}" for name in scope.variables[len(scope.parameters) :] for value in EMPTY]
    results = [*scope.variables, *(f"len({name})" for name in scope.parameters)]
    inner = (re.match(r"\s+def (\w+\(.*\)):", line) for _at, _k, line in lines)
    results += [found[1] for found in inner if found]  # a helper that is never called
    if "return" not in program[last][-1] or indent_of(program[last][-1]) != indent:
        yield from ((0, {last: (*program[last], f"{indent}return {result}")}) for result in results)
    for tier, texts in enumerate((starts, others)):
        yield from ((tier, {first: (*program[first], indent + text)}) for text in texts)
