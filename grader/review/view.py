"""The gradebook as one marker sees it: by name or anonymously, and in which order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from werkzeug.exceptions import NotFound

from grader.gradebook import marking
from grader.gradebook.book import Gradebook
from grader.gradebook.standing import Standing
from grader.review.anonymity import Redact, Redactor, alias, unaccented
from grader.review.marker import Marker
from grader.review.queue import MarkingQueue

_REUSABLE = 100  # comments offered on one question


@dataclass
class MarkerView:
    book: Gradebook
    marker: Marker

    def alias(self, student: str) -> str:
        """What stands for `student` in every address, so that none gives a name away."""
        return alias(self.book.assignment.secret, student)

    def label(self, student: str, name: str = "") -> str:
        return f"Student {self.alias(student)[:6]}" if self.marker.anonymous else name or student

    def position(self, student: str) -> str:
        """A sort key. The order of names would give names away too."""
        return self.alias(student) if self.marker.anonymous else student

    @cached_property
    def students(self) -> list[str]:
        return sorted(self.book.students(), key=self.position)

    def find(self, query: str) -> list[str]:
        """The students whose names and ids hold every word of `query`. Hidden ones are never searched."""
        words = re.findall(r"\w+", unaccented(query).casefold())
        known = self.book.identities() if words and not self.marker.anonymous else {}

        def matches(student: str) -> bool:
            text = unaccented("|".join([self.label(student), *known.get(student, ())])).casefold()
            return all(word in text.replace(" ", "") for word in words)

        return list(filter(matches, self.students)) if words else self.students

    def standing(self, alias: str) -> Standing:
        for student in self.students:
            if self.alias(student) == alias:
                return self.book.standing(student)
        raise NotFound("There is no such student in this gradebook.")

    def queue(self, question: str) -> MarkingQueue:
        return MarkingQueue(sorted(self.book.answers(question), key=lambda each: self.position(each.student)))

    def redactor(self, *students: str) -> Redact:
        """Hides these students' names in a text, if this marker is not to see them."""
        return self._redactor(*students) if self.marker.anonymous else str

    def with_names(self, typed: str, student: str, shown: Iterable[str]) -> str:
        """A comment that an anonymous marker has edited, with the names hidden in `shown` put back."""
        return self._redactor(student).restore(typed, "\n".join(shown))

    def reusable_comments(self, question: str) -> list[str]:
        """The commonest comments on a question. One that names its student is of no use for another."""
        used = marking.comments(self.book, question)[:_REUSABLE]
        return [comment for comment, student in used if self._redactor(student)(comment) == comment]

    def _redactor(self, *students: str) -> Redactor:
        return Redactor(each for student in students for each in self.book.identities(student)[student])


def neighbours(names: Sequence[str], name: str) -> tuple[str, str]:
    """What comes before and after `name`, going round."""
    index = names.index(name)
    return names[index - 1], names[(index + 1) % len(names)]
