"""What every page needs: the state that markers share, this request's view, and what its form holds."""

import re
import unicodedata
from pathlib import Path

from flask import current_app, g, request

from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.review.marker import current_marker
from grader.review.publisher import Publisher
from grader.review.queue import OpenAnswers
from grader.review.view import MarkerView


class ServerState:
    """What the markers of one gradebook share."""

    def __init__(self, folder: Path) -> None:
        self.publisher, self.open_answers = Publisher(folder), OpenAnswers()


def state() -> ServerState:
    shared: ServerState = current_app.config["STATE"]()
    return shared


def view() -> MarkerView:
    if "view" not in g:
        g.view = MarkerView(Gradebook(state().publisher.folder), current_marker())
    own: MarkerView = g.view
    return own


def close_view(_error: BaseException | None) -> None:
    """After each request. A form may have changed a mark, and the reports must follow."""
    if "view" in g:
        g.pop("view").book.db.close()
        if request.method == "POST":
            state().publisher.wake()


def typed(name: str) -> str:
    return request.form.get(name, "").replace("\r\n", "\n").strip()


def typed_points(name: str = "points") -> float:
    """A decimal comma and full-width digits are read as they were meant."""
    text = unicodedata.normalize("NFKC", typed(name)).replace("。", ".")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise GradewellError(
            f"{text} could be {text.replace(',', '.')} or {text.replace(',', '')}. Type one."
        )
    if not re.fullmatch(r"\d+[.,]?\d*|[.,]\d+", text):
        raise GradewellError("Give the points as a number, such as 2.5.")
    return float(text.replace(",", "."))
