"""What every page of the review needs: the shared room, and this request's desk."""

from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app, g, request, session

from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.review.desk import Desk
from grader.review.publisher import Publisher


@dataclass
class Room:
    """What the markers on one server share."""

    folder: Path
    marker: str  # the name of a marker who has given none
    anonymous: bool  # no marker may see names
    publisher: Publisher
    seats: dict[str, tuple[str, str]] = field(default_factory=dict)  # each marker's question and student

    def taken(self, question: str, *, besides: str) -> set[str]:
        """The students whose answer to `question` another marker has open."""
        seats = self.seats.copy().items()
        return {student for marker, (item, student) in seats if item == question and marker != besides}


def room() -> Room:
    shared: Room = current_app.config["ROOM"]
    return shared


def desk() -> Desk:
    if "desk" not in g:
        book = g.stack.enter_context(Gradebook(room().folder))
        anonymous = room().anonymous or session.get("anonymous", False)
        g.desk = Desk(book, session.get("marker") or room().marker, anonymous)
    own: Desk = g.desk
    return own


def typed(name: str) -> str:
    return request.form.get(name, "").replace("\r\n", "\n").strip()


def typed_points() -> float:
    try:
        return float(typed("points"))
    except ValueError:
        raise GradewellError("Give the points as a number, such as 2.5.") from None
