"""Work out what each path on the command line is, and read it into attempts."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from grader.errors import GradewellError, Unreadable
from grader.intake import plain
from grader.intake.attempt import FoundAttempt
from grader.intake.downloads import from_lms, students_among
from grader.intake.files import NOTEBOOK, SCRIPT, ZIP, File, in_folder, in_zip, on_disk, open_zip
from grader.intake.notebooks import text_of
from grader.intake.trees import TIMESTAMP, from_gradescope, from_nbgrader
from grader.text import printable


@dataclass
class Sources:
    """The paths that the user named. A class's zip stays open until `stack` closes."""

    paths: Sequence[Path]
    topic: str
    encoding: str
    skip: Collection[str]
    stack: ExitStack

    def __iter__(self) -> Iterator[list[FoundAttempt]]:
        """The attempts under each path."""
        locations = list(dict.fromkeys(map(_locate, self.paths)))
        names = Counter(location.name for location in locations)
        for location in locations:
            path = tuple(map(printable, location.parts))
            if str(location) in self.skip:
                continue
            if location.is_dir():
                yield self._folder(list(in_folder(str(location), path, self.skip)), path)
                continue
            file = on_disk(location, path, location.stat())
            shares_name = names[location.name] > 1
            yield (
                self._class_zip(location, file)
                or self._with_its_folder(location, file)
                or from_lms([file])[0]
                or [plain.from_file(file, plain.owner(path[:-1], self.topic) if shares_name else "")]
            )

    def _folder(self, files: Sequence[File], path: tuple[str, ...]) -> list[FoundAttempt]:
        depth = len(path)
        if attempts := self._download(files, depth):
            return attempts
        if plain.is_own_folder(files, depth, self.topic):
            return [plain.from_folder(plain.owner(path, self.topic), files, depth)]
        return plain.from_class_folder(files, plain.class_depth(files, depth, self.topic))

    def _download(self, files: Sequence[File], depth: int) -> list[FoundAttempt]:
        """The attempts, if some system laid the files out. A notebook dropped among them counts too."""
        attempts, others = from_lms(files)
        if len(attempts) <= len(others) / 2:  # a few files in another system's tree may look like an LMS's
            tree = from_gradescope(files, depth) or from_nbgrader(files, depth, self.topic)
            if tree:
                return tree
        has_code = any(attempt.has_code for attempt in attempts)
        if not attempts or (not has_code and any(file.is_code for file in others)):
            return []  # train_100_200_v2.csv is just someone's data
        while plain.is_wrapped(files, depth):
            depth += 1
        strays = plain.from_class_folder(others, depth)
        return attempts + [one for one in strays if any(file.is_code or file.refusal for file in one.files)]

    def _class_zip(self, location: Path, file: File) -> list[FoundAttempt]:
        """The attempts in a zip, or none if it is one student's own."""
        if file.suffix != ZIP or file.refusal:
            return []
        is_named = students_among([file]) > 0
        try:
            archive = open_zip(location, file.name)
        except Unreadable:
            if is_named or len(self.paths) > 1:
                return []
            raise  # most likely a download that was cut short, which must not become a student
        files = list(in_zip(archive, (file.name,), self.encoding))
        attempts = [] if is_named and students_among(files) < 2 else self._download(files, 1)
        if not (attempts or is_named):
            depth = plain.class_depth(files, 1, self.topic, zipped=True)
            if not plain.is_own_zip(files, depth, self.topic):
                attempts = plain.from_class_folder(files, depth)
        if not attempts:
            archive.close()
            return []
        self.stack.enter_context(archive)
        if any("\N{REPLACEMENT CHARACTER}" in str(one) for one in files):
            raise GradewellError(
                f"The names in {file.name} are not in {self.encoding}. Give the code page of the computer "
                "that made it, such as --zip-encoding cp950 (Traditional Chinese), cp936 (Simplified "
                "Chinese), cp932 (Japanese) or cp850 (Western European)."
            )
        return attempts

    def _with_its_folder(self, location: Path, file: File) -> list[FoundAttempt]:
        """`alice/lwr.ipynb` is Alice's, unless other people's notebooks lie beside it.

        The folder may be someone's Downloads, so only modules and the files that it names go with it.
        """
        if not file.is_named_after(self.topic):
            return []
        folder = file.path[:-1]
        beside = [f for f in in_folder(str(location.parent), folder, self.skip, 0) if f.path != file.path]
        notebooks = plain.without_helpers([file, *(other for other in beside if other.suffix == NOTEBOOK)])
        if not all(other.is_named_after(self.topic) for other in notebooks):
            return []
        if (data := location.parent / "data").is_dir() and not data.is_symlink():
            beside += in_folder(str(data), (*folder, "data"), self.skip)
        text = text_of(file, file.peek())
        named = [one for one in beside if one.name in text and not (one.refusal or one in notebooks)]
        files = [file] + [f for f in beside if f.suffix == SCRIPT or f.name == TIMESTAMP or f in named]
        own = plain.from_folder(plain.owner(folder, self.topic), files, len(folder))
        return self._download(files, len(folder)) or [own]


def _locate(path: Path) -> Path:
    """The absolute path. A link that the user names is followed, but keeps its own name."""
    if not path.exists():
        names = os.listdir(path.parent) if path.parent.is_dir() else []
        advice = "".join(f" Did you mean {name!r}?" for name in get_close_matches(path.name, names, n=1))
        raise GradewellError(f"There is no file or folder {path}.{advice}")
    return Path(os.path.abspath(path))
