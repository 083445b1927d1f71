"""Grade a class: take the submissions in, judge those that need it, and publish.

Each step writes to the gradebook in short transactions, and the next step asks the gradebook what is
left to do. So a run that was killed and a regrade are the same thing: run it again.
"""

import os
import secrets
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from grader import i18n
from grader.batch.classlists import ClassLists
from grader.batch.folder import claim, outputs
from grader.batch.judging import Judging
from grader.batch.repairing import search_all
from grader.batch.summary import Summary
from grader.course.topic import Course, Topic
from grader.errors import GradewellError, nearest
from grader.gradebook.attempts import ever_received
from grader.gradebook.book import FILENAME, Gradebook
from grader.gradebook.grading import remove, unsearched
from grader.gradebook.records import Assignment, GradingSetup, Part
from grader.intake.collect import collect
from grader.intake.pulled import MANIFEST, PULLED, Pull, read_pull
from grader.intake.submission import Person
from grader.reports.publish import note_look, publish, report_path

if TYPE_CHECKING:
    from grader.batch.pool import Dispatcher
    from grader.judge.judge import Judge

SEEDS = 2**53  # a JSON reader that has only floats keeps whole numbers up to this exact

StrPath = str | os.PathLike[str]


def grade(
    topic: str,
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    course: StrPath = ".",
    seed: int | None = None,
    jobs: int | None = None,
    lang: str | None = None,
    roster: StrPath | None = None,
    extensions: StrPath | None = None,
    drop: str | Iterable[str] = (),
    zip_encoding: str = "utf-8",
    trust_submissions: bool = False,
    cluster: str | None = None,
    allow_plaintext: bool = False,
    find_lines: bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
    search_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Summary:
    """Grade the submissions in `paths` (files, folders or LMS downloads) into the folder `out`.

    With no `paths`, it grades what `out` holds: a pull, and the submissions of earlier runs.
    If `out` has been graded into before, only what has changed is graded, and `seed`, `lang`, `roster`
    and `extensions` default to what they were. Students in `drop` are taken out of the class.
    `progress(done, total)` is called as results come in. Once grades and reports are written, `find_lines`
    searches for the faulty lines, calls `search_progress` likewise, and writes them again.
    A wrong call raises `GradewellError`; nothing in a submission does.
    """
    lesson = Course(course).topic(topic)
    sources = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    roster, extensions = (None if path is None else Path(path) for path in (roster, extensions))
    lists = [path for path in (roster, extensions) if path]
    dropped = {drop} if isinstance(drop, str) else set(drop)
    pull = _pull_to_grade(Path(out), sources)
    sources = [source for source in sources if not (pull and source.resolve() == Path(out).resolve())]
    _check(seed, jobs)
    with claim(Path(out)) as book, ExitStack() as stack:
        own = [*outputs(book, sources), *lists]  # not students' work, wherever they lie
        earlier = book.recall("assignment", Assignment)
        edition = setup_for(lesson, book, earlier, seed, lang)
        private = [book.folder, *lists, *sources]
        judge = cache(partial(_judge, lesson, edition, private, trust_submissions, stack))
        dispatcher = cache(lambda: _dispatcher(judge(), jobs, cluster, allow_plaintext, stack))
        assignment = assignment_for(lesson, edition, earlier, lambda: parts_of(judge()))
        wanted = [exercise.name for exercise in assignment.exercises]
        known = book.people()
        judging = Judging(book, dispatcher)
        pulled = pull.attempts(book.folder) if pull else []
        with collect(
            sources,
            lesson.name,
            zip_encoding=zip_encoding,
            wanted=wanted,
            skip=own,
            known=known,
            pulled=pulled,
        ) as found:
            people = _enrolled(book, [*known, *found], dropped)
            class_lists = ClassLists(book, lesson.settings, people, roster, extensions, pull)
            if not cluster and not (earlier and earlier.edition == edition):
                judge().prepare()  # where there is no isolation, refuse before any score is put out of date
            book.begin(assignment)
            for student in dropped.intersection(book.students()):
                report_path(book, book.standing(student)).unlink(missing_ok=True)
                remove(book, student)
            with i18n.speaking(lesson.messages(edition.lang)):
                receipts = judging.receive([each for each in found if each.student not in dropped])
        class_lists.apply()
        note_look(book)
        graded = judging.finish(progress)
        if find_lines and unsearched(book):
            publish(book)
            search_all(book, dispatcher(), search_progress)
        stack.close()
        return Summary(book, receipts, graded, class_lists.notes)


def _pull_to_grade(out: Path, sources: Sequence[Path]) -> Pull | None:
    """Only `out` is trusted to hold a pull: a student's folder could hold a forged one."""
    others = [source for source in sources if source.resolve() != out.resolve()]
    for source in others:
        if (source / PULLED / MANIFEST).is_file():
            raise GradewellError(f"{source} holds a pull. To grade it, give no PATH, and --out {source}.")
    pull = None if sources and others == list(sources) else read_pull(out)
    if not (sources or pull or (out / FILENAME).is_file()):
        raise GradewellError(f"{out} holds nothing to grade. Name at least one file, folder or download.")
    return pull


def _check(seed: int | None, jobs: int | None) -> None:
    if seed is not None and not (type(seed) is int and 0 <= seed < SEEDS):
        raise GradewellError(f"The seed must be a whole number from 0 to {SEEDS - 1}, not {seed!r}.")
    if jobs is not None and not (type(jobs) is int and jobs > 0):
        raise GradewellError(f"The number of jobs must be a whole number above 0, not {jobs!r}.")


def _enrolled(book: Gradebook, people: Iterable[Person], dropped: set[str]) -> list[Person]:
    """Who will be in the gradebook after this run, each as last described."""
    latest = {person.student: person for person in people}
    for name in sorted(dropped.difference(latest, ever_received(book))):
        raise GradewellError(f"There is no student {name!r} to drop. {nearest(name, latest)}")
    return [person for student, person in latest.items() if student not in dropped]


def _judge(
    topic: Topic, edition: GradingSetup, private: list[Path], trusted: bool, stack: ExitStack
) -> "Judge":
    """A rerun may need neither numpy nor pytest. The sandbox's server starts while pytest is imported."""
    from grader.sandbox.sandbox import Sandbox

    sandbox = stack.enter_context(closing(Sandbox(topic, private, trusted)))
    from grader.judge.judge import Judge

    return stack.enter_context(Judge(topic, edition.seed, edition.lang, trusted, private, sandbox=sandbox))


def _dispatcher(
    judge: "Judge", jobs: int | None, cluster: str | None, allow_plaintext: bool, stack: ExitStack
) -> "Dispatcher":
    from grader.batch.pool import Dispatcher, open_pool

    return Dispatcher(judge, stack.enter_context(open_pool(judge, jobs, cluster, allow_plaintext)))


def setup_for(
    topic: Topic, book: Gradebook, earlier: Assignment | None, seed: int | None, lang: str | None
) -> GradingSetup:
    if earlier and earlier.topic != topic.name:
        raise GradewellError(
            f"{book.folder} holds the grades for {earlier.topic}. Give {topic.name} another --out folder."
        )
    if seed is None:
        seed = earlier.seed if earlier else secrets.randbelow(SEEDS)
    seed = seed or SEEDS  # students can read the answers to seed 0 in their notebook's self-check
    lang = lang or (earlier.lang if earlier else "en")
    topic.messages(lang)  # refuses a language that there is no catalogue for
    return GradingSetup(topic.digest, seed, lang, version("gradewell"))


def parts_of(judge: "Judge") -> tuple[Part, ...]:
    return tuple(Part(exercise.name, float(exercise.points)) for exercise in judge.exercises)


def assignment_for(
    topic: Topic, edition: GradingSetup, earlier: Assignment | None, parts: Callable[[], tuple[Part, ...]]
) -> Assignment:
    exercises = earlier.exercises if earlier and earlier.edition == edition else parts()
    with i18n.speaking(topic.messages(edition.lang)):
        title = i18n._(topic.title)
    secret = earlier.secret if earlier else secrets.token_hex(16)
    course = os.fsencode(topic.course).decode(errors="replace")
    return Assignment(topic.name, title, course, edition, exercises, topic.questions, secret)
