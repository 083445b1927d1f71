"""Fetch an assignment's submissions and roster into a folder, for `grader grade` to find."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.errors import GradewellError
from grader.intake.files import MAX_MEGABYTES
from grader.intake.pulled import MANIFEST, PULLED, Pull, PulledFile, read_pull
from grader.intake.work import MAX_FILES
from grader.reports.lms.targets import written_whole
from grader.sync.address import connect, plain_address
from grader.sync.service import Refused, RemoteFile
from grader.text import printable


class PullSummary(msgspec.Struct, frozen=True):
    pull: Pull
    changed: int  # students whose submission is new since the last pull

    @property
    def problems(self) -> list[str]:
        files = ((one.student, file) for one in self.pull.learners for file in one.files)
        return [f"{student}: {file.path} {file.refusal}." for student, file in files if file.refusal]

    def __str__(self) -> str:
        learners = self.pull.learners
        handed = sum(bool(one.submitted) for one in learners)
        head = f"{self.pull.title}: {handed} of {len(learners)} have handed in ({self.changed} new)."
        return "\n  ".join(map(printable, [head, *self.problems]))


def pull(url: str, out: Path) -> PullSummary:
    """Files that an earlier pull fetched are not fetched again, even if it was interrupted."""
    url, earlier = plain_address(url), read_pull(out)
    if earlier and earlier.url != url:
        raise GradewellError(f"{out} holds {earlier.url}. Give this assignment another --out folder.")
    before = {one.user: one for one in earlier.learners} if earlier else {}
    learners, changed = [], 0
    with connect(url) as service:
        listed = service.learners()
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        (out / PULLED).mkdir(mode=0o700, exist_ok=True)
        for learner, files in listed:
            old = before.get(learner.user)
            if old and old.submitted == learner.submitted:
                learner = replace(learner, grade=old.grade)  # so that push still notices a change since then
            else:
                changed += bool(learner.submitted)
            student, name = printable(learner.student), printable(learner.name)
            stored = tuple(_store(files, out / PULLED))
            learners.append(replace(learner, student=student, name=name, files=stored))
        done = Pull(service.lms, url, service.title, tuple(learners))
    with written_whole(out / PULLED / MANIFEST) as manifest:
        manifest.write(msgspec.json.format(msgspec.json.encode(done)))
    return PullSummary(done, changed)


def _store(files: Sequence[RemoteFile], folder: Path) -> Iterator[PulledFile]:
    too_much = len(files) > MAX_FILES or sum(file.size for file in files) > MAX_MEGABYTES * 1_000_000
    for file in files:
        stored, refusal = sha256(file.version.encode()).hexdigest()[:24], ""
        if too_much:
            refusal = f"was not fetched: a submission may have {MAX_FILES} files and {MAX_MEGABYTES} MB"
        elif not (folder / stored).is_file():
            try:
                with written_whole(folder / stored) as part:
                    part.write(file.fetch())
            except Refused as error:
                refusal = f"could not be fetched ({str(error).rstrip('.')})"
        yield PulledFile(file.path, stored, file.upload, refusal)
