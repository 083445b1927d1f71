"""Marking written answers, one question at a time."""

from hashlib import sha256

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.questions import Question
from grader.errors import GradewellError
from grader.gradebook import marking
from grader.gradebook.database import encode
from grader.gradebook.standing import Item, Standing, State
from grader.review.answers import shown_answer
from grader.review.context import state, typed, typed_points, view
from grader.review.view import neighbours

pages = Blueprint("questions", __name__, url_prefix="/questions/<question>")


@pages.get("/")
def next_answer(question: str) -> ResponseReturnValue:
    """The next answer that waits, preferably one that nobody has open; once none waits, the first of all."""
    queue = view().queue(_question(question).name)
    after = view().standing(request.args["after"]).student if "after" in request.args else None
    waiting = queue.waiting_after(after)
    dealt = state().open_answers.deal(view().marker, question, waiting)
    chosen = dealt or next(iter([*waiting, *queue.waiting, *queue.answers]), None)
    return _turn_to(question, chosen.student if chosen else None)


@pages.get("/<alias>")
def answer(question: str, alias: str) -> ResponseReturnValue:
    standing = view().standing(alias)
    student, item, queue = standing.student, _item(standing, question), view().queue(question)
    return render_template(
        "review/answer.html",
        question=_question(question),
        rubric_version=_rubric_version(question),
        next_question=neighbours([each.name for each in view().book.assignment.questions], question)[1],
        standing=standing,
        item=item,
        answer=shown_answer(view(), student, item),
        redact=view().redactor(student),
        equal=len(marking.equal_answers(view().book, student, question, item.marking.version)),
        queue=queue,
        neighbours=neighbours(queue.students, student),
        colleague=state().open_answers.open(view().marker, question, item.marking.basis),
        comments=view().reusable_comments(question),
    )


@pages.post("/<alias>")
def mark(question: str, alias: str) -> ResponseReturnValue:
    standing = view().standing(alias)
    if typed("rubric_version") != _rubric_version(question):
        raise GradewellError(
            "The rubric has changed since you ticked it. Reload the page, and tick it again."
        )
    saved = marking.mark(
        view().book,
        standing.student,
        question,
        typed_points(),
        by=view().marker.name,
        version=typed("version"),
        ticks=request.form.getlist("rubric", type=int),
        comment=view().with_names(typed("comment"), standing.student, [_item(standing, question).comment]),
        together="together" in request.form,
    )
    if saved.state is not State.MARKED:  # another mark or a new answer came in meanwhile
        return _turn_to(question, standing.student)
    waiting = view().queue(question).waiting_after(standing.student)
    dealt = state().open_answers.deal(view().marker, question, waiting)
    return _turn_to(question, dealt.student if dealt else None)


def _question(name: str) -> Question:
    found = next((each for each in view().book.assignment.questions if each.name == name), None)
    return found or abort(404, "This topic has no such written answer.")


def _rubric_version(question: str) -> str:
    return sha256(encode(_question(question).rubric).encode()).hexdigest()[:16]


def _item(standing: Standing, question: str) -> Item:
    item = next((each for each in standing.items if each.name == question), None)
    return item or abort(404, "This student has no such written answer.")


def _turn_to(question: str, student: str | None) -> ResponseReturnValue:
    if student is None:
        return redirect(url_for("students.home"), 303)
    return redirect(url_for(".answer", question=question, alias=view().alias(student)), 303)
