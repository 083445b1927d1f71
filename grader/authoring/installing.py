"""What a container must install in order to grade: this copy of Gradewell, and the topics' libraries."""

import base64
import hashlib
import sys
from importlib.metadata import distribution, packages_distributions, version
from pathlib import Path

import grader
from grader.authoring.archive import read_files, zipped
from grader.course.modules import imported_modules
from grader.course.topic import Topic
from grader.loading.names import package
from grader.reports.templating import TEMPLATES

_ANSWERS_MAY_USE = ("numpy", "scipy", "pandas", "matplotlib", "sklearn")  # even if the solution does not
_WHEEL = "Wheel-Version: 1.0\nGenerator: gradewell\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def requirements_of(*topics: Topic) -> tuple[str, ...]:
    """The libraries that the topics import, at the versions that they were proven with here."""
    files = [file for topic in topics for file in topic.files().items() if file[0].endswith(".py")]
    sources = [content.decode(errors="replace") for _, content in files]
    sources += (cell.source for topic in topics for cell in topic.document.cells if cell.kind == "code")
    own = {Path(name).stem for name, _ in files}
    imported = {package(module) for source in sources for module in imported_modules(source)}
    providers = packages_distributions()
    wanted = (imported | {*_ANSWERS_MAY_USE}) - sys.stdlib_module_names - {"grader", *own}
    names = {name for module in wanted for name in providers.get(module, ())}
    return tuple(sorted(f"{name}=={version(name).partition('+')[0]}" for name in names))


def own_wheel() -> tuple[str, bytes]:
    """The running copy as a wheel, which needs neither a checkout nor a network: its name, and its bytes."""
    installed = distribution("gradewell")
    stem = f"gradewell-{installed.version}"
    files = read_files(Path(grader.__file__).parent, "grader/") | read_files(TEMPLATES, "grader/templates/")
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
