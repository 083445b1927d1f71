"""What every layout of files is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from grader.intake.files import File
from grader.intake.submission import Student
from grader.intake.times import UnclearTime, read_moment


@dataclass(frozen=True, kw_only=True)
class FoundAttempt(Student):
    """Files that one student handed in at one time."""

    files: Sequence[File]  # by the paths that the student gave them
    by_hand: bool = False  # these two are as in `Submission`
    in_class: bool = False

    @property
    def has_code(self) -> bool:
        return any(file.is_code for file in self.files)

    def dated(self, text: str, source: str) -> Self:
        """With the time that `text` gives, or else with a note on why it gives none."""
        try:
            return replace(self, submitted=read_moment(text))
        except UnclearTime as error:
            return replace(self, notes=(f"{source} was not used: {error}",))
