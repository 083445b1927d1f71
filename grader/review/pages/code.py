"""A student's code, and markers' comments on its lines."""

from collections import defaultdict
from dataclasses import replace

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Unreadable
from grader.gradebook import marking
from grader.gradebook.attempts import current_attempt, work
from grader.gradebook.standing import Excerpt, Mark
from grader.review.context import typed, view
from grader.review.sources import code_blocks

pages = Blueprint("code", __name__, url_prefix="/students/<alias>/code")
_MAX_LINES = 10_000  # on the page
_WHOLE, _AROUND = 40, 8  # a report shows a cell of up to 40 lines whole, or else 8 lines on either side


@pages.get("")
def show(alias: str) -> ResponseReturnValue:
    standing = view().standing(alias)
    attempt = current_attempt(view().book, standing.student)
    blocks = _blocks(standing.student, attempt)
    comments = defaultdict(list)
    for mark in standing.line_comments:
        comments[_locate(mark, blocks)].append(mark)
    return render_template(
        "review/code.html",
        standing=standing,
        redact=view().redactor(standing.student),
        attempt=attempt,
        blocks=blocks,
        max_lines=_MAX_LINES,
        comments=comments,
        chosen=(request.args.get("block", type=int), request.args.get("line", type=int)),
    )


@pages.post("")
def comment(alias: str) -> ResponseReturnValue:
    standing, text = view().standing(alias), "" if "delete" in request.form else typed("comment")
    earlier = next((mark for mark in standing.line_comments if mark.id == typed("replaces")), None)
    if earlier and earlier.excerpt and earlier.place:
        excerpt, line = earlier.excerpt, earlier.place.line
        text = view().with_names(text, standing.student, [earlier.comment])
    elif typed("replaces"):
        abort(409, "Someone has changed this comment meanwhile. Reload the page.")
    else:
        attempt, block, line = (request.form.get(name, -1, type=int) for name in ("attempt", "block", "line"))
        blocks = _blocks(standing.student, attempt)
        if not 0 <= block < len(blocks):
            abort(404, "There is no such cell.")
        excerpt = _around(blocks[block], line)
    marking.comment_on_line(
        view().book, standing.student, excerpt, line, text, by=view().marker.name, replaces=typed("replaces")
    )
    return redirect(url_for(".show", alias=alias), 303)


def _blocks(student: str, attempt: int) -> list[Excerpt]:
    try:
        return code_blocks(work(view().book, student, attempt))
    except Unreadable as error:
        abort(404, view().redactor(student)(f"This file cannot be shown. {error}"))


def _around(block: Excerpt, line: int) -> Excerpt:
    if len(block.lines) <= _WHOLE:
        return block
    start = max(line - block.first - _AROUND, 0)
    return replace(block, first=block.first + start, lines=block.lines[start : start + 2 * _AROUND + 1])


def _locate(mark: Mark, blocks: list[Excerpt]) -> tuple[int, int] | None:
    """The block and line that a comment is on. In a new attempt, it is the nearest line with its text."""
    if (place := mark.place) is None:
        return None
    found = [
        (abs((block.cell or 0) - (place.cell or 0)), abs(number - place.line), index, number)
        for index, block in enumerate(blocks)
        for number, text in enumerate(block.lines, block.first)
        if (block.file, text) == (place.file, place.text)
    ]
    return min(found)[2:] if found else None
