"""A course is a folder with `solutions/` in it, and each folder in there is a topic."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from grader import i18n
from grader.course import modules, version
from grader.course.blanks import Blanks
from grader.course.lesson import parse_cell
from grader.course.markers import fault
from grader.course.questions import Question, RubricItem, read_question
from grader.course.settings import Settings, read_settings
from grader.errors import GradewellError, TopicError, Unreadable, nearest
from grader.loading.document import Document, read_document

__all__ = ["Course", "Question", "RubricItem", "Topic", "files_in"]

_SOLUTIONS = ("solution.py", "solution.ipynb")
_MARK = re.compile(r"\bexercise\(((?:[^()]|\([^()]*\))*)\)")


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    folder: Path
    course: Path
    solution: Path
    settings: Settings
    document: Document
    questions: tuple[Question, ...]
    data: Path | None
    tests: tuple[Path, ...]
    digest: str  # changes whenever a result could

    @property
    def languages(self) -> list[str]:
        """The languages that the lesson is written in."""
        return i18n.languages(self.folder / "locale")

    @cached_property
    def marked_names(self) -> frozenset[str]:
        """The names that the tests' `exercise` marks spell out, read without running the tests."""
        marks = (mark for path in self.tests for mark in _MARK.findall(path.read_text("utf-8", "replace")))
        return frozenset(name for mark in marks for _quote, name in re.findall(r"""(["'])(.+?)\1""", mark))

    @cached_property
    def module_blanks(self) -> dict[str, Blanks | None]:
        """For each of `modules`, what is removed from it; None if nothing is."""
        paths = (path for path in files_in(self.folder) if path.suffix == ".py")
        files = {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}
        return modules.module_blanks(self, files)

    @cached_property
    def modules(self) -> dict[str, bytes]:
        """The .py files that students get, with solutions removed, by the path from the topic's folder."""
        return {
            path: modules.without_solutions((self.folder / path).read_bytes(), blanks)
            for path, blanks in self.module_blanks.items()
        }

    @cached_property
    def version(self) -> str:
        return version.version_of(self)

    def other_release(self, document: Document) -> str:
        """Why a submission seems made for another release or another topic; "" if it does not."""
        return version.other_release(self, document)

    def files(self) -> dict[str, bytes]:
        """All that another machine needs in order to grade it, by the path from the course's folder."""
        paths = [*Course(self.course).shared(), *files_in(self.folder)]
        return {path.relative_to(self.course).as_posix(): path.read_bytes() for path in paths}

    def messages(self, lang: str) -> Mapping[str, str]:
        """Our own messages and the topic's, in `lang`."""
        known = {*i18n.languages(), *self.languages}
        if lang not in known:
            raise GradewellError(f"There is no language {lang!r}. {nearest(lang, known)}")
        return i18n.catalogue(lang, self.folder / "locale")


class Course:
    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self.root = Path(path).resolve()
        self.solutions = self.root / "solutions"
        self.assignments = self.root / "assignments"
        self.templates = self.root / "templates"
        if not self.solutions.is_dir():
            raise GradewellError(
                f"{self.root} is not a course: it has no solutions/ folder. "
                "Name one with --course DIR, or start one with 'grader init DIR'."
            )

    def names(self) -> list[str]:
        return sorted(
            folder.name
            for folder in self.solutions.iterdir()
            if not folder.name.startswith((".", "_"))
            and any(any(folder.glob(pattern)) for pattern in (*_SOLUTIONS, "test_*.py"))
        )

    def shared(self) -> list[Path]:
        """The files that any topic's tests may import: the modules and packages beside the topics."""
        topics = self.names()
        packages = (
            path
            for path in sorted(self.solutions.glob("[!.]*"))
            if path.name not in topics and any(path.glob("*.py"))
        )
        return [*sorted(self.solutions.glob("*.py")), *(file for path in packages for file in files_in(path))]

    def choose(self, wanted: Iterable[str]) -> list[str]:
        """The topics that a command names, as typed or as a shell completes them; if it names none, all."""
        known = self.names()
        chosen = [name.removeprefix("solutions/").rstrip("/") for name in wanted] or known
        if not known:
            raise GradewellError(f"{self.solutions} has no topics. Start one with 'grader new TOPIC'.")
        for name in chosen:
            if name not in known:
                raise GradewellError(f"There is no topic {name!r}. {nearest(name, known)}")
        return list(dict.fromkeys(chosen))

    def topic(self, name: str) -> Topic:
        [name] = self.choose([name])
        folder = self.solutions / name
        settings = read_settings(folder / "topic.toml")
        solution, document = _read_solution(folder)
        _check_code(solution, document)
        return Topic(
            name=name,
            title=settings.title or _first_heading(document) or name,
            folder=folder,
            course=self.root,
            solution=solution,
            settings=settings,
            document=document,
            questions=_questions(solution, document),
            data=folder / "data" if (folder / "data").is_dir() else None,
            tests=tuple(sorted(folder.glob("test_*.py"))),
            digest=_digest(folder, [*self.shared(), *files_in(folder)], settings),
        )


def files_in(folder: Path) -> Iterator[Path]:
    """The files under `folder` in a fixed order, without what editors and tools leave behind."""
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name.startswith(".") or path.name == "__pycache__" or path.name.endswith("~"):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            yield from files_in(path)


def _read_solution(folder: Path) -> tuple[Path, Document]:
    found = []
    for path in filter(Path.is_file, (folder / name for name in _SOLUTIONS)):
        try:
            found.append((path, read_document(path.read_bytes(), path.name)))
        except Unreadable as error:
            raise TopicError(f"{path}: {error}") from None
    if not found:
        raise TopicError(f"{folder}: write the lesson and its reference in solution.py or solution.ipynb.")
    if len({"".join("".join(cell.source for cell in document.cells).split()) for _, document in found}) > 1:
        raise TopicError(f"{folder}: solution.py and solution.ipynb differ. Keep only one of them.")
    return found[0]


def _check_code(solution: Path, document: Document) -> None:
    for before, cell in pairwise(document.cells):
        if cell.line and cell.line == before.line:  # as prose, the code would reach the stub
            raise fault(solution, cell, "this Markdown cell runs into code. Put '# %%' between.")
    for cell in document.cells:
        parse_cell(solution, cell)


def _first_heading(document: Document) -> str:
    prose = next((cell.source for cell in document.cells if cell.kind == "markdown"), "")
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    return heading[1].strip() if heading else ""


def _questions(solution: Path, document: Document) -> tuple[Question, ...]:
    found: dict[str, Question] = {}
    for cell in document.cells:
        question = read_question(solution, cell)
        if question and found.setdefault(question.name.casefold(), question) is not question:
            raise fault(solution, cell, f"two written answers are named {question.name!r}.")
    return tuple(found.values())


def _digest(folder: Path, files: list[Path], settings: Settings) -> str:
    """Covers the topic's files and the modules that topics share, but not its deadline."""
    rules = (settings.seconds, settings.memory_mb, settings.follow_through, settings.forbid)
    digest = hashlib.sha256(repr(rules).encode())
    digest.update(b"" if settings.seed_each_cell is None else repr(settings.seed_each_cell).encode())
    for path in files:
        if path not in (folder / "alternatives.py", folder / "topic.toml"):
            with path.open("rb") as file:
                digest.update(os.fsencode(path.relative_to(folder.parent).as_posix()))
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
