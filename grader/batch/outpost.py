"""A judge on another machine, in a process of its own.

A judge changes directory, sets alarms and keeps global state, so it cannot live in a Dask worker's thread.
It unpacks the topic into a private folder, and removes it when its worker hangs up, for whatever reason.
"""

import hashlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import IO, Any

import grader
from grader.batch.workers import grade_one
from grader.course.topic import Course, files_in
from grader.errors import GradewellError
from grader.judge.judge import Judge
from grader.results import Result

_LIBRARIES = ("numpy", "pytest", "scipy", "pandas", "matplotlib", "scikit-learn", "statsmodels", "sympy")


def versions() -> dict[str, str]:
    """What can change a result. Our own version is our code, since two checkouts may share a number."""
    ours = [path for path in files_in(Path(grader.__file__).parent) if path.suffix in (".py", ".po")]
    code = "".join(path.read_text(encoding="utf-8") for path in ours)
    found = {"Gradewell": f"build {hashlib.sha256(code.encode()).hexdigest()[:8]}"}
    for name in _LIBRARIES:
        found[name] = next((each.version for each in distributions(name=name)), "(none)")
    return found


def require_same(ours: Mapping[str, str], theirs: Mapping[str, str]) -> None:
    for name in (name for name in ours if theirs[name] != ours[name]):
        raise GradewellError(
            f"{name} is {theirs[name]} there and {ours[name]} here. Install the same on every machine."
        )


@dataclass(frozen=True)
class Parcel:
    """All that another machine needs to make an equal judge."""

    topic: str
    digest: str
    files: dict[str, bytes]
    options: dict[str, Any]
    versions: dict[str, str]

    @classmethod
    def of(cls, judge: Judge) -> "Parcel":
        topic = judge.topic
        options = {name: value for name, value in judge.recipe.items() if name not in ("topic", "private")}
        return cls(topic.name, topic.digest, topic.files(), options, versions())

    def unpack(self, course: Path, private: Sequence[Path]) -> Judge:
        require_same(self.versions, versions())
        for name, content in self.files.items():
            path = course / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        topic = Course(course).topic(self.topic)
        if topic.digest != self.digest:
            raise GradewellError(f"The files of {self.topic} were changed after grading began. Run it again.")
        return Judge(topic, private=private, **self.options)


class Outpost:
    """The worker's end. It passes pickles through unopened."""

    def __init__(self, parcel: Parcel, private: Sequence[Path]) -> None:
        self._course = tempfile.mkdtemp(prefix="gradewell-topic-")  # closed to other users
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as outpost; outpost.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # so that it outlives a killed worker just long enough to tidy up
        )
        self._opening = pickle.dumps((parcel, Path(self._course), private))

    def grade(self, work: bytes) -> bytes | None:
        """A `Result` or an error for the user; None if the judge has died."""
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(self._opening + work)
            self._process.stdin.flush()
            self._opening = b""
            return bytes(pickle.load(self._process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def close(self) -> None:
        self._process.communicate()
        shutil.rmtree(self._course, ignore_errors=True)


def serve() -> None:
    """Answer each pickled `Work`. The pipes are moved out of the way of a test that reads or prints."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(replies, "wb") as link:
        _answer(requests, link)


def _answer(requests: IO[bytes], replies: IO[bytes]) -> None:
    parcel, course, private = pickle.load(requests)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, course, ignore_errors=True)
        judge = None
        while True:
            work = pickle.load(requests)
            try:
                judge = judge or stack.enter_context(parcel.unpack(course, private))
                reply: Result | Exception = grade_one(judge, work)
            except (GradewellError, OSError) as error:
                reply = error
            pickle.dump(pickle.dumps(reply), replies)
            replies.flush()
