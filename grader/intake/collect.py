"""Gather the attempts under some paths into one submission for each student."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.errors import GradewellError, Unreadable
from grader.intake.attempt import FoundAttempt
from grader.intake.files import NOTEBOOK, File, is_clutter
from grader.intake.sources import Sources
from grader.intake.submission import Person, Submission, Work
from grader.intake.work import read_work


@contextmanager
def collect(
    paths: Sequence[Path],
    topic: str,
    *,
    zip_encoding: str = "utf-8",
    wanted: Collection[str] = (),
    skip: Sequence[Path] = (),
    known: Iterable[Person] = (),
    pulled: Sequence[FoundAttempt] = (),
) -> Iterator[list[Submission]]:
    """The submissions in files, folders and downloads, which can be read inside the block.

    `wanted` are the exercises' names, for choosing among a student's notebooks. `skip` are paths that
    hold no submissions. `known` students keep the `student` they have, even under a new name.
    `pulled` attempts count as one more download.
    """
    try:
        b"name".decode(zip_encoding, "replace")
    except (LookupError, ValueError):
        advice = "Try cp950 or utf-8."
        raise GradewellError(f"--zip-encoding: {zip_encoding!r} is not an encoding. {advice}") from None
    identities = _Identities(known)
    handed: dict[str, list[tuple[int, FoundAttempt]]] = defaultdict(list)
    skipped = {name for path in skip for name in (os.path.abspath(path), os.path.realpath(path))}
    with ExitStack() as stack:
        for source, attempts in enumerate([pulled, *Sources(paths, topic, zip_encoding, skipped, stack)]):
            for attempt in map(identities.identify, attempts):
                handed[attempt.student].append((source, attempt))
        if paths and not handed:
            raise GradewellError(f"There are no submissions in {', '.join(map(str, paths))}.")
        read = partial(read_work, topic=topic, wanted=wanted, encoding=zip_encoding)
        yield [_submission(handed[student], read) for student in sorted(handed)]


class _Identities:
    """Gives an attempt the `student` that its LMS id had before, even if the name in the file has changed."""

    def __init__(self, known: Iterable[Person]) -> None:
        self.earlier = {person.student: person for person in known}
        self.by_id = {key: person for person in self.earlier.values() for key in _keys(person)}

    def identify(self, attempt: FoundAttempt) -> FoundAttempt:
        if not attempt.lms:
            return self._named_by_hand(attempt)
        keys = _keys(attempt)
        person = next((self.by_id[key] for key in keys if key in self.by_id), attempt)
        self.by_id.update(dict.fromkeys(keys, person))
        ids = {key: person.ids[key] for key in ("user", "number", "email") if key in person.ids}
        # A Blackboard file without its receipt has no username, so it takes the one that is known.
        ids |= person.ids if "username" in person.ids.keys() - attempt.ids.keys() else attempt.ids
        return replace(attempt, student=person.student, name=attempt.name or person.name, ids=ids)

    def _named_by_hand(self, attempt: FoundAttempt) -> FoundAttempt:
        """A file that came by email, and was given a known student's name, is that student's."""
        if person := self.earlier.get(attempt.student):
            ids = {key: value for key, value in person.ids.items() if key != "late"}
            return replace(attempt, lms=person.lms, name=person.name, ids=ids, by_hand=True)
        return attempt


def _keys(person: Person) -> list[tuple[str, str]]:
    keys = [(person.lms, person.ids[key]) for key in ("id", "account") if key in person.ids]
    return [(f"{person.lms} user", person.ids["user"]), *keys] if "user" in person.ids else keys


def _submission(handed: Sequence[tuple[int, FoundAttempt]], read: Callable[..., Work]) -> Submission:
    attempts = _in_order(handed)
    last = next((attempt for attempt in reversed(attempts) if attempt.has_code), attempts[-1])
    files = [file for attempt in attempts for file in attempt.files]
    origins = list({_sender(attempt): attempt.origin for _, attempt in handed if attempt.has_code}.values())
    details = {name: value for name, value in vars(last).items() if name not in ("files", "notes")}
    if len(origins) > 1:  # alice.py and alice.ipynb may be two people's
        refuse = partial(_refuse, last.student, origins)
        return Submission(**details, read=refuse, signature=_signature(files, *origins))
    read = partial(read, last.student, [attempt.files for attempt in attempts])
    return Submission(**details, notes=tuple(_notes(attempts, last)), read=read, signature=_signature(files))


def _in_order(handed: Sequence[tuple[int, FoundAttempt]]) -> list[FoundAttempt]:
    """Files handed in together, joined into one attempt; oldest first.

    The time decides, then Canvas's upload numbers, and only then the order on the command line.
    """
    together = defaultdict(list)
    for source, attempt in handed:
        together[attempt.submitted.timestamp() if attempt.submitted else 0.0, source].append(attempt)
    ranked = {}
    for (time, source), parts in together.items():
        files = [file for part in parts for file in part.files if file.refusal or not is_clutter(file.name)]
        rank = (time, max((file.upload for file in files), default=0), source)
        ranked[rank] = replace(max(parts, key=_importance), files=files)
    distinct = {(rank[0], _signature(ranked[rank].files)): ranked[rank] for rank in sorted(ranked)}
    return list(distinct.values())


def _importance(part: FoundAttempt) -> tuple[bool, bool, int]:
    """An attempt takes its name and time from the part with its newest notebook."""
    ranks = ((file.suffix == NOTEBOOK, file.is_code, file.upload) for file in part.files)
    return max(ranks, default=(False, False, 0))


def _sender(attempt: FoundAttempt) -> str:
    """A key that two attempts share only if one person surely sent both for one assignment."""
    if attempt.by_hand or not attempt.lms:
        return _signature(attempt.files)
    return attempt.origin if attempt.lms == "nbgrader" else attempt.lms


def _refuse(student: str, origins: Sequence[str]) -> Work:
    raise Unreadable(
        f"{' and '.join(origins)} would be the same student, {student}. Rename or remove one, and run again."
    )


def _notes(attempts: Sequence[FoundAttempt], last: FoundAttempt) -> Iterator[str]:
    yield from last.notes
    if len(attempts) > 1:
        yield f"Handed in {len(attempts)} times. The last with answers was graded: {last.origin}."
    notebooks = [str(file) for file in last.files if file.suffix == NOTEBOOK]
    if len(notebooks) > 1:
        yield (
            f"Handed in {len(notebooks)} notebooks ({', '.join(notebooks[:5])}). "
            "The one that answers the most exercises was graded."
        )


def _signature(files: Iterable[File], *more: str) -> str:
    listing = sorted((file.path, file.size, file.stamp, file.refusal) for file in files)
    return hashlib.blake2b(ascii((listing, more)).encode(), digest_size=16).hexdigest()
