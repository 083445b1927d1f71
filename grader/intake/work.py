"""Read one student's files, within limits, and choose the one to grade."""

import io
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from grader.errors import Unreadable
from grader.intake.downloads import original_name, students_among
from grader.intake.files import MAX_MEGABYTES, NOTEBOOK, SCRIPT, ZIP, File, in_zip, open_zip
from grader.intake.notebooks import count_answers, modules_used, notebooks_run, text_of
from grader.intake.submission import Work

MAX_FILES = 2000
MAX_NESTING = 3  # zips within zips
_MAX_ENTRIES = 50_000  # in a student's zip, clutter included: listing them costs memory


class _Loaded(NamedTuple):
    file: File
    content: bytes
    attempt: int

    @property
    def text(self) -> str:
        return text_of(self.file, self.content)


def read_work(
    student: str,
    attempts: Sequence[Sequence[File]],
    topic: str,
    wanted: Collection[str],
    encoding: str,
    megabytes: int = MAX_MEGABYTES,
) -> Work:
    """The last attempt's answers. Earlier attempts still lend their helpers and data."""
    reader = _LimitedReader(encoding, megabytes)
    files: list[_Loaded] = []
    for number, attempt in reversed(list(enumerate(attempts))):
        answered = any(read.file.suffix == NOTEBOOK for read in files)
        run = {name for read in files if read.file.is_code for name in notebooks_run(read.text)}
        replaced = (NOTEBOOK, ZIP) if answered else ()
        taken = [file for file in attempt if file.suffix not in replaced or file.name in run]
        try:
            files[:0] = [_Loaded(file, content, number) for file, content in reader.read(taken)]
        except Unreadable:
            if not answered:  # a fault in an attempt that a later one has replaced does not matter
                raise
    main = _choose(files, topic, wanted)
    extras = {
        _path_from(main, file): content
        for file, content, _attempt in sorted(files, key=lambda read: (read.attempt, read.file.upload))
        if file.path != main.file.path
    }
    return Work(student, main.file.name, main.content, extras)


def _path_from(main: _Loaded, file: File) -> str:
    """Where the graded file expects another. Canvas renames a second upload of mine.csv to mine-1.csv."""
    folder = main.file.path[:-1]
    path = "/".join(file.path[len(folder) :] if file.path[: len(folder)] == folder else file.path)
    if file.upload and (original := original_name(path)) != path:
        text = main.text
        return original if original in text and path not in text else path
    return path


class _LimitedReader:
    """Reads a student's files and zips. Sizes are counted first, so that a bomb is never unpacked."""

    def __init__(self, encoding: str, megabytes: int) -> None:
        self.encoding, self.megabytes = encoding, megabytes
        self.files = self.size = 0

    def read(self, files: Sequence[File], nesting: int = 0) -> Iterator[tuple[File, bytes]]:
        self._check_limits(files)
        for file in files:
            content = file.read()
            inner = self._unpack(file, content, nesting + 1) if file.suffix == ZIP else []
            holds_code = any(other.is_code for other, _content in inner)
            yield from inner if holds_code else [(file, content)]

    def _check_limits(self, files: Sequence[File]) -> None:
        for file in files:
            self.files += 1
            self.size += file.size
            if file.refusal:
                raise Unreadable(f"{file} {file.refusal}.")
            if self.files > MAX_FILES:
                raise Unreadable(f"The submission has more than {MAX_FILES} files, which is the limit.")
            if self.size > self.megabytes * 1_000_000:
                raise Unreadable(
                    f"{file} is too large: it takes the submission to {self.size / 1e6:,.0f} MB, "
                    f"and the limit is {self.megabytes} MB."
                )

    def _unpack(self, file: File, content: bytes, nesting: int) -> list[tuple[File, bytes]]:
        if nesting > MAX_NESTING:
            raise Unreadable(f"{file} is a zip inside {MAX_NESTING} others, which is past the limit.")
        if content.count(b"PK\x01\x02") > _MAX_ENTRIES:
            raise Unreadable(f"{file} has more than {MAX_FILES} files, which is the limit.")
        with open_zip(io.BytesIO(content), str(file)) as archive:
            inner = [f._replace(upload=file.upload) for f in in_zip(archive, file.path[:-1], self.encoding)]
            if students_among(inner[:20]) > 1:
                raise Unreadable(f"{file} is a whole class's download. Give it to `grader grade` by itself.")
            return list(self.read(inner, nesting))


def _choose(files: Sequence[_Loaded], topic: str, wanted: Collection[str]) -> _Loaded:
    candidates = [read for read in files if read.file.suffix in (NOTEBOOK, SCRIPT)]
    if not candidates:
        found = ", ".join(str(read.file) for read in files[:5]) or "no files"
        raise Unreadable(f"There is no notebook (.ipynb) or script (.py) to grade. Handed in: {found}.")
    main = candidates[0] if len(candidates) == 1 else _best(candidates, topic, wanted)
    if not main.content:
        raise Unreadable(f"{main.file} is empty.")
    return main


def _best(candidates: Sequence[_Loaded], topic: str, wanted: Collection[str]) -> _Loaded:
    """The last attempt's file that answers the most. Helpers and stray scripts are not attempts."""
    texts = [(read, read.text) for read in candidates]
    imported = {name for _read, text in texts for name in modules_used(text)}
    run = {name for read, text in texts for name in notebooks_run(text) - {read.file.name}}
    ranked = []
    for read, text in texts:
        file, answers = read.file, count_answers(text, wanted)
        is_notebook, has_name = file.suffix == NOTEBOOK, file.is_named_after(topic)
        if is_notebook:
            stands_alone = not run & {file.name, original_name(file.name)}
        else:
            stands_alone = (has_name or answers > 0) and file.stem not in imported
        ranked.append(((stands_alone, read.attempt, answers, is_notebook, file.upload, has_name), text, read))
    top = max(rank for rank, _text, _read in ranked)
    tied = list({text: read for rank, text, read in ranked if rank == top}.values())
    if len(tied) > 1:
        raise Unreadable(
            f"Any of {', '.join(str(read.file) for read in tied[:5])} could be the one to grade. "
            f"Keep only one, or name it {topic}{tied[0].file.suffix}."
        )
    return tied[0]
