"""What `grader verify` says about a topic."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from grader.course.catalogue import Answer
from grader.results import ExerciseResult, Verdict

_PROGRESS_SECONDS = 5


@dataclass(frozen=True)
class Claim:
    """Something that should be true of a topic. It is, unless there are problems."""

    text: str
    problems: Sequence[str] = ()
    notes: Sequence[str] = ()  # worth knowing, but no fault


@dataclass(frozen=True)
class Proof:
    topic: str
    claims: Sequence[Claim]

    @property
    def holds(self) -> bool:
        return not any(claim.problems for claim in self.claims)

    def __str__(self) -> str:
        lines = [f"{self.topic}: {'verified' if self.holds else 'FAILED'}"]
        for claim in self.claims:
            lines.append(f"  {'FAIL' if claim.problems else 'ok':4}  {claim.text}")
            lines += [f"          {problem}" for problem in claim.problems]
            lines += [f"          note: {note}" for note in claim.notes]
        return "\n".join(lines)


class Progress:
    """Says on stderr what is being done: at once, and then every few seconds."""

    def __init__(self, topic: str) -> None:
        self._topic, self._next = topic, 0.0

    def __call__(self, text: str) -> None:
        if time.monotonic() >= self._next:
            print(f"{self._topic}: {text}...", file=sys.stderr, flush=True)
            self._next = time.monotonic() + _PROGRESS_SECONDS


def failure(result: ExerciseResult) -> str:
    """The first test that an answer failed, and how."""
    check = next((check for check in result.checks if check.verdict is not Verdict.PASSED), None)
    how = " ".join(((check and check.message) or result.message).split())
    return f"{check.name if check else result.name} ({result.verdict}){': ' * bool(how)}{how}"


def described(answer: Answer) -> str:
    return f"{answer.where}: {answer.name} (of {answer.of})"
