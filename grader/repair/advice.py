"""What kind of thing is wrong on a line, told from its repair without giving the repair away."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from keyword import iskeyword

from grader.i18n import _
from grader.repair.listing import Listing, Program, indent_of, likeness, tokens
from grader.results import FaultyLine, Place

Trace = Mapping[int, tuple[tuple[str, ...], ...]]
"""For each slot that ran, a row of its variables' names, and then rows of their values."""

KEYWORDS = {"if", "elif", "else", "for", "while", "break", "continue", "return"}
COMPARISONS = {"<", "<=", ">", ">=", "==", "!=", "in", "not", "is"}
OPERATORS = {"+", "-", "*", "/", "//", "%", "@", "**", "^"}
_BINDS = re.compile(r"(?:^def |^for |^(?=\w+ *[-+*/]*=(?!=)))(\w+)")  # the name that a statement sets


def faulty_lines(
    listing: Listing, program: Program, starts: Mapping[int, Place], trace: Trace
) -> tuple[FaultyLine, ...]:
    """`starts` gives the place of each top-level statement, by its first row in the listing."""
    found = []
    for at in listing.changed(program):
        row = listing.row(program, at)
        start = max(each for each in starts if each <= row)
        place = replace(starts[start], line=starts[start].line + row - start, text=listing.rows[row].strip())
        variables, *values = trace.get(at) or [()]
        found.append(FaultyLine(place, row, advice(listing, program, at), variables, tuple(values)))
    return tuple(found)


def advice(listing: Listing, program: Program, at: int) -> str:
    """For the changed slot `at`. Where the whole body is rewritten, only its last line gets any."""
    if is_rewritten(listing, program):
        anew = _("We found no small change that mends this. Think through again what the exercise asks for.")
        return anew if at == len(program) - 1 else ""
    [old], slot = listing.program[at], [line for line in program[at] if line.strip() not in ("pass", "if 0:")]
    misplaced = _("Check the place of this line. Should it run in that loop or branch, and at that point?")
    unsure = _("Look again at this line. What should it do?")
    others = [line.strip() for each in listing.changed(program) if each != at for line in program[each]]
    if tokens(old) in map(tokens, others) and tokens(old) not in map(tokens, slot):
        return misplaced
    if not slot and any(likeness(old, line) > 0.4 for line in others):
        return unsure
    if not slot:
        return _("Your answer can be made to pass our tests without this line. What is it for?")
    new = max(slot, key=lambda line: (likeness(old, line), indent_of(line) == indent_of(old)))
    before, after = slot[: slot.index(new)], slot[slot.index(new) + 1 :]
    if before and tokens(old)[1:] == tokens(new)[1:]:
        is_case = tokens(before[0])[0] == "if" and indent_of(new) == indent_of(before[0])
        return (
            _("A case is missing before this line. Which inputs does your code not deal with?")
            if is_case
            else _("Something is missing just before this line.")
        )
    if tokens(old) != tokens(new):
        assigned = {name for line in others for name in _BINDS.findall(line)}
        fitting = _for_change(old.strip(), new.strip(), assigned.isdisjoint(tokens(old) + tokens(new)))
        return next(fitting, unsure) if len(slot) == 1 else unsure
    moved = [tokens(listing.program[each][0]) for each in listing.changed(program) if each != at]
    if indent_of(old) != indent_of(new) or not after or tokens(after[0]) in moved:
        return misplaced
    if tokens(after[0])[0] in ("if", "elif", "else"):
        return _("A case is missing after this line. Which inputs does your code not deal with?")
    if tokens(after[0])[0] == "return":
        return _("A result has to be returned after this point.")
    is_borrowed_variable = tokens(after[0])[0].endswith("__")  # which only the other changes need
    return unsure if is_borrowed_variable else _("A step is missing after this line.")


def is_rewritten(listing: Listing, program: Program) -> bool:
    """Whether the whole body has given way to one that has little in common with it."""
    old, new = (Counter(re.findall(r"\w+", " ".join(sum(p[1:], ())))) for p in (listing.program, program))
    is_whole = listing.changed(program) == list(range(1, len(program)))
    return is_whole and not any(program[1:-1]) and (len(program) > 2 or (new - old).total() > 3)


def _for_change(old: str, new: str, is_alone: bool) -> Iterator[str]:
    """Every sentence that fits the words removed and added. The most particular comes first.

    Most only say what to check, since another repair might leave that part as it is.
    Unless it `is_alone`, the repair also changes a line that sets one of this line's variables.
    """
    mine, theirs = Counter(tokens(old)), Counter(tokens(new))
    removed, added = (set(side).difference("(),") for side in (mine - theirs, theirs - mine))
    changed, keyword = removed | added, tokens(old)[0]
    constants = {each for each in changed if each[0].isdigit() or each in ("True", "False", "None", "inf")}
    is_one_name = len(removed) == len(added) == 1 and all(map(str.isidentifier, changed - constants))
    if removed and changed <= KEYWORDS:
        yield _("Check the keyword on this line. What should run next?")
    if added == {"return"} and not removed:
        yield _("This line works out a result, but does not return it.")
    if _kind(old) != _kind(new) or keyword == "def":
        return
    if changed - {"not"} and changed <= COMPARISONS:
        yield _("Check the comparison on this line: which way it points, and what happens on equality.")
    if is_alone and is_one_name and not constants and not any(map(iskeyword, changed)):
        is_call = old.count(f"{min(removed)}(") > new.count(f"{min(removed)}(") or "np" in added
        yield (
            _("Check which function this line calls.")
            if is_call
            else _("Check which variables this line uses.")
        )
    if keyword == "for":
        yield _("Check what this loop runs over: where it starts, and where it ends.")
    is_other_bracket = changed == {"[", "]"} and (theirs["("] - mine["("]) * (theirs["["] - mine["["]) < 0
    if changed <= {"."} or is_other_bracket:
        yield _("Check the brackets on this line, and the order of its parts.")
    if changed <= {"[", "]", "list", "tuple", "set"}:
        yield _("Check what kind of value this line makes: a single item, a list or something else.")
    is_other_axis = re.findall(r"axis=[-\d]+", old) != re.findall(r"axis=[-\d]+", new)
    if len(changed) < 6 and (is_other_axis or changed & {"keepdims", "T"} or {":", "None"} <= changed):
        yield _("Check the shapes on this line, and which axis it works along.")
    if is_alone and _without_indices(old) == _without_indices(new) and theirs["["] == mine["["]:
        yield _("An index or a bound on this line is off.")
    if changed <= OPERATORS | {f"{sign}=" for sign in OPERATORS}:
        yield _("Check the signs and operators on this line.")
    if _assigns(old) != _assigns(new) and len(changed) < 4:
        yield _("Check how this line updates its variable: should it replace the value, or build on it?")
    if removed & constants and added and changed <= constants | {"-", "np", "."}:
        yield _("Check the fixed values on this line.")
    if changed and all(each[0] in "'\"" for each in changed):
        yield _("Check the text on this line, letter by letter.")
    if keyword in ("if", "elif", "while"):
        yield _("Check this condition. For which inputs is it true, and for which should it be?")
    if is_alone and not mine - theirs:
        yield _("Is something missing from this line, such as a term, a factor or a last step?")
    if is_alone and not added:
        yield _("This line does something that it should not. Check each part of it.")
    if keyword == "return":
        yield _("Check what this line returns.")


def _kind(line: str) -> str:
    """The statement's keyword, if it has one."""
    return word.removeprefix("el") if iskeyword(word := tokens(line)[0]) else ""


def _assigns(line: str) -> str:
    """Its `=` or `+=` or the like; empty if the line is no assignment."""
    found = re.match(r"[\w.\s,]+(?:\[.*?\])*\s*([-+*/]*=)(?!=)", line)
    return found[1] if found else ""


def _without_indices(line: str) -> str:
    return re.sub(r"(?<=[\w\])])\[[^][]*\]|range\(.*\)|\s|[()]", "", line)
