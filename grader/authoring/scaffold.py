"""Start a course or a topic from `templates/starter/`."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from grader.authoring.archive import render, write_files
from grader.authoring.notebooks import as_notebook, new_cell
from grader.authoring.release.publish import release
from grader.course.topic import Course, Topic
from grader.errors import GradewellError
from grader.loading.document import read_document

STARTER = "standard_scores"
_COURSE_FILES = {
    "README.md": "README.md",
    "requirements.txt": "requirements.txt",
    "gitignore": ".gitignore",
    "verify.yml": ".github/workflows/verify.yml",
}
_TOPIC_FILES = ("solution.py", "test.py", "mistakes.py", "alternatives.py", "pictures.py", "topic.toml")


def _public_source() -> str:
    """Where this copy was installed from, if that is a git URL which CI could use too."""
    origin = json.loads(distribution("gradewell").read_text("direct_url.json") or "{}")
    address = urlsplit(origin.get("url", ""))
    if "vcs_info" not in origin or address.scheme != "https" or address.username:
        return ""
    return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"


def init_course(folder: Path, notebook: bool = False) -> Topic:
    """A course with one small topic. Files that the folder already has are left as they are."""
    if (folder / "solutions").is_dir() and Course(folder).names():
        raise GradewellError(f"{folder} is a course already. Add a topic with 'grader new TOPIC'.")
    (folder / "solutions").mkdir(parents=True, exist_ok=True)
    course = Course(folder)
    fields = {"course": course.root.name, "source": _public_source()}
    for template, name in _COURSE_FILES.items():
        if not (course.root / name).exists():
            write_files(course.root, {name: render(course, f"starter/course/{template}", **fields)})
    return new_topic(course, STARTER, notebook)


def check_free(root: Path, name: str) -> None:
    if not re.fullmatch(r"[^\W_][\w-]{0,79}", name):
        raise GradewellError(f"{name!r} cannot name a topic. Use letters, digits and _, as in 'k_means'.")
    for path in (path for parent in ("solutions", "assignments") for path in (root / parent).glob("*")):
        if path.name.casefold() == name.casefold():
            raise GradewellError(f"{path} exists already. Choose another name, or remove it first.")


def new_topic(course: Course, name: str, notebook: bool = False) -> Topic:
    """A worked example to write over, released so that it passes `grader verify` as it stands."""
    check_free(course.root, name)
    title = re.sub(r"[_-]+", " ", name[0].upper() + name[1:]).strip()
    files = {file: render(course, f"starter/topic/{file}", title=title) for file in _TOPIC_FILES}
    files[f"test_{name.replace('-', '_')}.py"] = files.pop("test.py")
    if notebook:
        script = read_document(files.pop("solution.py"), "solution.py")
        files["solution.ipynb"] = as_notebook(new_cell(cell.kind, cell.source) for cell in script.cells)
    write_files(course.solutions / name, files)
    topic = course.topic(name)
    release(topic)
    return topic
