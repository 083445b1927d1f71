"""Build a course's image, with Docker or Podman."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.authoring.archive import render, write_files
from grader.authoring.installing import own_wheel, requirements_of
from grader.container import MOUNTS
from grader.course.topic import Course
from grader.errors import GradewellError, NeedsAttention, TopicError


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
    topics = []
    for name in course.names():
        with suppress(TopicError):  # an unfinished topic must not hold up another
            topics.append(course.topic(name))
    listed = [path.read_text("utf-8-sig", "replace") for path in course.root.glob("requirements.txt")]
    wheel, packed = own_wheel()
    python = f"docker.io/library/python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    base = os.environ.get("GRADEWELL_BASE_IMAGE") or python
    steps = render(course, "container/Containerfile", base=base, wheel=wheel, mounts=MOUNTS)
    libraries = "\n".join([*requirements_of(*topics), *listed])
    return {"Dockerfile": steps, "requirements.txt": libraries.encode(), wheel: packed}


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
