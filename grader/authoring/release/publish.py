"""Write `assignments/<topic>/` and the handout."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from nbformat import NotebookNode

from grader.authoring.archive import read_files, write_files, zipped
from grader.authoring.notebooks import as_notebook
from grader.authoring.release.labels import font_cell, translate_code, translated_labels
from grader.authoring.release.stub import stub_cells
from grader.authoring.release.translation import update_catalogue
from grader.course.blanks import Blanks
from grader.course.lesson import Lesson, defined_names
from grader.course.topic import Course, Topic, files_in
from grader.errors import TopicError, Unreadable
from grader.i18n import speaking
from grader.judge.judge import Judge
from grader.loading.document import Cell, read_document
from grader.loading.passages import SELF_CHECK
from grader.selfcheck import embed
from grader.selfcheck.record import PUBLIC_SEED


@dataclass(frozen=True)
class Released:
    folder: Path
    written: list[str]
    deleted: list[str]
    withheld: list[str]  # unmarked helpers that were kept from students
    handout: Path | None
    catalogue: Path | None

    def __str__(self) -> str:
        news = {
            "wrote": ", ".join(self.written),
            "deleted": ", ".join(self.deleted),
            "kept from students": ", ".join(self.withheld),
            "handout": self.handout,
            "to translate": self.catalogue,
        }
        lines = (f"  {what}: {which}" for what, which in news.items() if which)
        return "\n".join([f"{self.folder.name}: {self.folder} is up to date", *lines])


class Edition:
    """What students should get of a topic, as its source now stands."""

    def __init__(self, topic: Topic, judge: Judge) -> None:
        self.topic = topic
        self.judge = judge
        self.folder = Course(topic.course).assignments / topic.name
        self.exercises = {exercise.name: exercise.names for exercise in judge.exercises}
        self.blanks = Blanks(Lesson(topic), {name for names in self.exercises.values() for name in names})
        self.all_blanks = [self.blanks, *filter(None, topic.module_blanks.values())]  # with the modules'
        self._setup = cache(self._setup_cell)
        self._refuse_leaks()

    def _refuse_leaks(self) -> None:
        """A module's exercises are found in the text of the marks, which misses a name that is computed."""
        from_modules = self.blanks.graded - self.blanks.lesson.defined
        for path, blanks in self.topic.module_blanks.items():
            for name in from_modules & defined_names(self.topic.modules[path].decode(errors="replace")):
                if not (blanks and blanks.solution_of([name])):
                    raise TopicError(
                        f"{self.topic.folder / path}: put ### BEGIN SOLUTION and ### END SOLUTION round "
                        f"the answer in {name}, or students would get it."
                    )

    def notebook_name(self, lang: str) -> str:
        return f"{self.topic.name}.ipynb" if lang == "en" else f"{self.topic.name}.{lang}.ipynb"

    def cells(self, lang: str, code_of: Callable[[Cell], str]) -> list[NotebookNode]:
        """The notebook, with the text that `code_of` gives for each of the lesson's code cells."""
        setup, font = self._setup(lang), font_cell(self.topic, lang)
        with speaking(self.topic.messages(lang)):
            return stub_cells(self.blanks, self.judge.exercises, code_of, setup, font)

    def notebook(self, lang: str) -> bytes:
        labels = translated_labels(self.blanks, lang)

        def code_of(cell: Cell) -> str:
            return translate_code(self.topic.solution, replace(cell, source=self.blanks.source(cell)), labels)

        return as_notebook(self.cells(lang, code_of))

    def files(self) -> dict[str, bytes]:
        notebooks = {self.notebook_name(lang): self.notebook(lang) for lang in self.topic.languages}
        data = read_files(self.topic.data, "data/") if self.topic.data else {}
        return notebooks | data | self.topic.modules

    def outdated(self, files: Mapping[str, bytes]) -> list[str]:
        """Those of `files` that the folder lacks, or holds otherwise. Git may have changed line ends."""
        return [
            name
            for name, content in files.items()
            if not (path := self.folder / name).is_file()
            or path.read_bytes().replace(b"\r\n", b"\n") != content.replace(b"\r\n", b"\n")
        ]

    def withdrawn(self, files: Mapping[str, bytes]) -> list[str]:
        """Translations, modules and data that an earlier release wrote, and that the topic no longer has."""
        found = [*self.folder.glob(self.notebook_name("[a-z][a-z]"))]
        found += self.folder.glob(self.notebook_name("[a-z][a-z]-*"))
        own = (path.relative_to(self.topic.folder) for path in self.topic.folder.rglob("*.py"))
        found += filter(Path.is_file, (self.folder / path for path in own))
        data = self.folder / "data"
        found += files_in(data) if data.is_dir() and not data.is_symlink() else ()
        return sorted({path.relative_to(self.folder).as_posix() for path in found} - files.keys())

    def _setup_cell(self, lang: str) -> str:
        """A released cell that is still right is kept: a new one would differ in its last digits."""
        if not self.exercises:
            return ""
        with suppress(OSError, Unreadable):
            path = self.folder / self.notebook_name(lang)
            for cell in read_document(path.read_bytes(), path.name).cells:
                if SELF_CHECK in cell.source and embed.is_current(cell.source, self.judge, lang):
                    return cell.source
        return embed.setup_cell(self.judge, lang)


@contextmanager
def edition_of(topic: Topic) -> Iterator[Edition]:
    with Judge(topic, PUBLIC_SEED, trusted=True) as judge:
        yield Edition(topic, judge)


def release(topic: Topic, handout: Path | None = None, translate: str | None = None) -> Released:
    """Bring the topic's folder in `assignments/` up to date, touching only what differs."""
    with edition_of(topic) as edition:
        catalogue = update_catalogue(edition.blanks, edition.judge, translate) if translate else None
        files = edition.files()
    written, deleted = edition.outdated(files), edition.withdrawn(files)
    for name in deleted:
        (edition.folder / name).unlink()
    write_files(edition.folder, {name: files[name] for name in written})
    withheld = sorted({name for helper in edition.blanks.helpers for name in helper.binds})
    if handout:
        archive = zipped({f"{topic.name}/{name}": content for name, content in files.items()})
        write_files(handout, {f"{topic.name}.zip": archive})
        handout /= f"{topic.name}.zip"
    return Released(edition.folder, written, deleted, withheld, handout, catalogue)
