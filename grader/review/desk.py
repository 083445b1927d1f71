"""The gradebook as one marker sees it: by name or anonymously, and in which order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from werkzeug.exceptions import NotFound

from grader.gradebook.book import Gradebook
from grader.gradebook.records import Answer
from grader.gradebook.standing import TOTAL, Standing, State
from grader.review.anonymity import Redact, alias, redactor


@dataclass
class Desk:
    book: Gradebook
    marker: str
    anonymous: bool

    def alias(self, student: str) -> str:
        """What stands for `student` in every address, so that none gives a name away."""
        return alias(self.book.assignment.secret, student)

    def label(self, student: str, name: str = "") -> str:
        return f"Student {self.alias(student)[:6]}" if self.anonymous else name or student

    def position(self, student: str) -> str:
        """A sort key. The order of names would give names away too."""
        return self.alias(student) if self.anonymous else student

    @cached_property
    def students(self) -> list[str]:
        return sorted(self.book.students(), key=self.position)

    def find(self, words: str) -> list[str]:
        """The students whose label holds `words`. A hidden name is never searched."""
        names = {total.student: total.name for total in self.book.answers(TOTAL)}
        return [
            student
            for student in self.students
            if words.strip().casefold()
            in f"{self.label(student)} {self.label(student, names.get(student, ''))}".casefold()
        ]

    def doubtful(self) -> list[str]:
        """Who has no score, a conflict, or a mark on an answer that has changed."""
        totals = self.book.answers(TOTAL)
        answers = [each for part in self.book.assignment.columns for each in self.book.answers(part.name)]
        doubts = {each.student for each in totals + answers if each.state in (State.CONFLICT, State.CHANGED)}
        return sorted(doubts | {total.student for total in totals if total.score is None}, key=self.position)

    def standing(self, alias: str) -> Standing:
        for student in self.students:
            if self.alias(student) == alias:
                return self.book.standing(student)
        raise NotFound("There is no such student in this gradebook.")

    def redactor(self, standing: Standing) -> Redact:
        if not self.anonymous:
            return str
        ids = [value for kind, value in standing.ids.items() if kind != "late"]
        return redactor([standing.student, standing.name, *(each.partition("@")[0] for each in ids)])

    def pile(self, question: str) -> "Pile":
        return Pile(sorted(self.book.answers(question), key=lambda answer: self.position(answer.student)))


@dataclass(frozen=True)
class Pile:
    """The class's answers to one question, in marking order."""

    answers: Sequence[Answer]

    @cached_property
    def students(self) -> list[str]:
        return [answer.student for answer in self.answers]

    @cached_property
    def waiting(self) -> list[str]:
        """Whose answers need a marker. A blank one does not: it earns nothing."""
        return [
            answer.student
            for answer in self.answers
            if answer.state is not State.MARKED and not (answer.blank and answer.state is State.UNMARKED)
        ]

    @property
    def marked(self) -> int:
        return sum(answer.state is State.MARKED for answer in self.answers)

    def next_waiting(self, after: str | None, taken: Collection[str]) -> str | None:
        """The next answer to mark, going round. Those in `taken`, which others have open, come last."""
        start = self.students.index(after) + 1 if after in self.students else 0
        waiting = set(self.waiting) - {after}
        queue = [student for student in self.students[start:] + self.students[:start] if student in waiting]
        return min(queue, key=lambda student: student in taken, default=None)


def neighbours(students: Sequence[str], student: str) -> tuple[str, str]:
    """Who comes before and after `student`, going round."""
    index = students.index(student)
    return students[index - 1], students[(index + 1) % len(students)]
