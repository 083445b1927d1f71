"""All that another machine needs in order to make a judge that equals ours."""

import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path

import grader
from grader.course.topic import Course, files_in
from grader.errors import GradewellError
from grader.judge.judge import Judge

_LIBRARIES = ("numpy", "pytest", "scipy", "pandas", "matplotlib", "scikit-learn", "statsmodels", "sympy")


def versions() -> dict[str, str]:
    """What can change a result. Our own version is our code, since two checkouts may share a number."""
    ours = [path for path in files_in(Path(grader.__file__).parent) if path.suffix in (".py", ".po")]
    code = "".join(path.read_text(encoding="utf-8") for path in ours)
    found = {"Gradewell": f"build {hashlib.sha256(code.encode()).hexdigest()[:8]}"}
    for name in _LIBRARIES:
        found[name] = next((each.version for each in distributions(name=name)), "(none)")
    return found


def require_same(ours: Mapping[str, str], theirs: Mapping[str, str], where: str = "") -> None:
    for name, version in ours.items():
        if theirs[name] != version:
            advice = "Install the same on every machine."
            raise GradewellError(f"{where}{name} is {theirs[name]} there and {version} here. {advice}")


class TopicBundle:
    def __init__(self, judge: Judge) -> None:
        self.topic, self.digest, self.files = judge.topic.name, judge.topic.digest, judge.topic.files()
        self.options = {key: value for key, value in judge.recipe.items() if key not in ("topic", "private")}
        self.versions = versions()

    def unpack(self, private: Sequence[Path]) -> Judge:
        """In a worker, whose temporary files go when it does."""
        course = Path(tempfile.mkdtemp(prefix="gradewell-topic-"))  # closed to other users
        require_same(self.versions, versions())
        for name, content in self.files.items():
            path = course / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        topic = Course(course).topic(self.topic)
        if topic.digest != self.digest:
            raise GradewellError(f"The files of {self.topic} were changed after grading began. Run it again.")
        return Judge(topic, private=private, **self.options)
