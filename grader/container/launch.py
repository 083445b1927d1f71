"""Run a parsed command again in a container, with the folders that it names.

A path keeps its place under /host: C:\\ml\\graded is /host/C/ml/graded. The command gets its paths
relative to the current folder, so those that it prints are right outside the container too.
"""

import argparse
import csv
import io
import os
import posixpath
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from grader.container import FOLDER_VARIABLE, MOUNTS
from grader.container.image import build, find_engine
from grader.course.topic import Course
from grader.errors import GradewellError, NeedsAttention
from grader.gradebook.book import FILENAME, Gradebook
from grader.gradebook.history import login
from grader.sandbox.probe import no_isolation

_POSITIONAL = ("topic", "paths", "folder")
_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID")  # to run code as another user
_ENGINE_FAILED = 125


def inside(path: PurePath) -> PurePosixPath:
    """Where the container has this absolute path."""
    drive = path.drive.replace(":", "").replace("\\", "/").strip("/")
    return MOUNTS.joinpath(drive, *path.parts[1:])


def arguments(command: str, values: Mapping[str, Any], here: PurePath) -> list[str]:
    """The command line that gives these parsed values, whose paths are absolute, in the container."""
    options, positional = [], []
    for name, value in _each(values):
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, PurePath):
            value = posixpath.relpath(inside(value), inside(here))
        if name in _POSITIONAL:
            positional.append(str(value))
        elif value is not None and value is not False:
            options.append(flag if value is True else f"{flag}={value}")
    return [command, *options, "--", *positional]


def mounts(readable: Sequence[PurePath], writable: PurePath) -> Iterator[str]:
    """The engine's options that show it these paths, and nothing else of this machine."""
    paths = {*readable, writable}
    for path in sorted(paths):
        if path == writable or not paths.intersection(path.parents):
            fields = ["type=bind", f"source={path}", f"target={inside(path)}"]
            line = io.StringIO()
            csv.writer(line, lineterminator="").writerow(fields + ["readonly"] * (path != writable))
            yield f"--mount={line.getvalue()}"


def run(command: str, args: argparse.Namespace, out: Path, options: Sequence[str]) -> int:
    """Run the command in the course's image, and give its exit status.

    It can write only in `out`. `options` are for the engine, and say what network the container gets.
    """
    course, here = Course(args.course), Path.cwd().resolve()
    values = {name: _resolved(value) for name, value in vars(args).items()}
    out = out.resolve()
    readable = [path for _, path in _each(values) if isinstance(path, Path) and path != out]
    for path in readable:
        path.stat()  # a mistyped path gets our usual message, and before the long build
    if out.is_file():
        raise GradewellError(f"{out} is a file, not a folder.")
    try:
        engine = find_engine()
    except GradewellError as error:
        raise no_isolation(str(error)) from error
    image = build(engine, course)
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = _wait_for(
        [
            *(engine, "run", "--rm", "--init", "--pull=never", *options, *mounts(readable, out)),
            *("--cap-drop=ALL", *(f"--cap-add={name}" for name in _CAPABILITIES)),
            "--security-opt=label=disable",  # or SELinux would hide the mounts
            *(f"--env={FOLDER_VARIABLE}={inside(here)}", f"--env=LOGNAME={login()}"),
            *(["--interactive", "--tty"] if all(map(os.isatty, range(3))) else []),
            *(image, *arguments(command, values, here)),
        ]
    )
    with suppress(OSError):  # they are empty only after a wrong call
        for folder in made:
            folder.rmdir()
    _restore_course(out, course)
    if status == _ENGINE_FAILED:
        raise NeedsAttention(f"{engine} could not start the container; see above.")
    return status


def _each(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from ((name, item) for item in (value if isinstance(value, list) else [value]))


def _resolved(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_resolved, value))
    return value.resolve() if isinstance(value, Path) else value


def _wait_for(command: Sequence[str]) -> int:
    """The engine passes signals on to the container, which then needs time to stop."""
    with subprocess.Popen(command) as client:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends Ctrl+C to the engine as well
        signal.signal(signal.SIGTERM, lambda *_: client.terminate())
        return client.wait()


def _restore_course(out: Path, course: Course) -> None:
    """Gradebooks remember where the course is. `review` and `term` need its path on this machine."""
    for file in (*out.glob(FILENAME), *out.glob(f"*/{FILENAME}")):
        with suppress(GradewellError), Gradebook(file) as book:  # the command has reported any such fault
            if book.assignment.course == str(inside(course.root)):
                book.begin(replace(book.assignment, course=os.fsencode(course.root).decode(errors="replace")))
