"""Run a parsed command again in a container, with the folders that it names.

A path keeps its place under /host: C:\\ml\\graded is /host/C/ml/graded. The command gets its paths
relative to the current folder, so those that it prints are right outside the container too.
"""

import argparse
import csv
import hashlib
import io
import os
import posixpath
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from grader.authoring.archive import write_files
from grader.course.topic import Course
from grader.errors import GradewellError, NeedsAttention, TopicError
from grader.gradebook.book import FILENAME, Gradebook
from grader.gradebook.history import login

MOUNTS = PurePosixPath("/host")
FOLDER_VARIABLE = "GRADEWELL_FOLDER"  # the current folder, as the container knows it
_POSITIONAL = ("topic", "paths", "folder")
_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID")  # to run code as another user
_ENGINE_FAILED = 125


def is_needed() -> bool:
    """Whether this machine lacks what the sandbox is made of: Linux, with either Landlock or root."""
    if sys.platform != "linux":
        return True
    from py_landlock import LandlockError, get_abi_version

    try:
        get_abi_version()
    except LandlockError:
        return os.geteuid() != 0
    return False


def find_engine() -> str:
    """Docker or Podman, whichever is running."""
    complaints = []
    for name in filter(shutil.which, ("docker", "podman")):
        done = subprocess.run([name, "info"], capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode == 0:
            return name
        complaints.append(f"\n{name} is installed, but does not answer: {done.stderr.strip()}")
    raise GradewellError("Neither Docker nor Podman is running." + "".join(complaints))


def recipe(course: Course) -> dict[str, bytes]:
    """The files that a course's image is built from: this copy of Gradewell, and a list of libraries."""
    from grader.authoring.gradescope.bundle import requirements_of
    from grader.authoring.gradescope.wheel import own_wheel
    from grader.reports.templating import environment

    topics = []
    for name in course.names():
        with suppress(TopicError):  # an unfinished topic must not hold up another
            topics.append(course.topic(name))
    listed = [path.read_text("utf-8-sig", "replace") for path in course.root.glob("requirements.txt")]
    wheel, packed = own_wheel()
    python = f"docker.io/library/python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    templates = environment(course.templates).overlay(autoescape=False)
    steps = templates.get_template("container/Containerfile.jinja").render(
        base=os.environ.get("GRADEWELL_BASE_IMAGE") or python, wheel=wheel, mounts=MOUNTS
    )
    libraries = "\n".join([*requirements_of(*topics), *listed])
    return {"Dockerfile": steps.encode(), "requirements.txt": libraries.encode(), wheel: packed}


def build(engine: str, course: Course) -> str:
    """The name of the course's image. It is built only if its recipe is new."""
    files = recipe(course)
    image = f"gradewell:{hashlib.sha256(b'|'.join(files.values())).hexdigest()[:12]}"
    if subprocess.run([engine, "image", "inspect", image], capture_output=True).returncode == 0:
        return image
    print(f"Building the image {image} with {engine}. That takes a few minutes, once.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as context:
        write_files(Path(context), files)
        if subprocess.run([engine, "build", "--tag", image, context], stdout=sys.stderr).returncode:
            raise NeedsAttention(f"{engine} could not build the image; see above. Building needs a network.")
    return image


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
    from grader.sandbox.probe import no_isolation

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
