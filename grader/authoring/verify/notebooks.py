"""Prove the lesson, the stubs and the self-check: all that a student will open."""

from collections.abc import Iterator

from grader import i18n
from grader.authoring.archive import read_files
from grader.authoring.kernel import run_all
from grader.authoring.release.publish import Edition, edition_of
from grader.authoring.release.translation import texts
from grader.authoring.verify.agreement import self_check_agrees
from grader.authoring.verify.claim import Claim, Progress, failure
from grader.authoring.verify.leaks import leaks, shown_answers
from grader.course.markers import where
from grader.course.topic import Topic
from grader.intake.submission import Work
from grader.loading.document import read_document
from grader.results import Verdict


def claims_on_notebooks(topic: Topic) -> list[Claim]:
    Progress(topic.name)("running the lesson and the stub")
    with edition_of(topic) as edition:
        stop = run_all(topic.document.cells, read_files(topic.folder))
        stops = [f"{where(topic.solution, stop.cell)}: this cell stops it: {stop.cause}"] if stop else []
        files = edition.files()
        leaked, shown = list(dict.fromkeys(leaks(edition, files))), list(shown_answers(edition, files))
        return [
            Claim("the lesson runs top to bottom in a kernel", stops),
            Claim("the untouched stub runs without an error", list(_stops(edition, files))),
            Claim("the stub scores zero, and the solution full marks", list(_wrong_scores(edition, files))),
            _matches_source(edition, files),
            Claim("nothing in assignments/ holds solution code", leaked, shown),
            self_check_agrees(edition),
        ]


def _stops(edition: Edition, files: dict[str, bytes]) -> Iterator[str]:
    name = edition.notebook_name("en")
    if stop := run_all(read_document(files[name], name).cells, files):
        yield f"{name}: cell {stop.cell.number} stops it: {stop.cause}"


def _wrong_scores(edition: Edition, files: dict[str, bytes]) -> Iterator[str]:
    """These go the whole way that a submission goes, through the loader and a process of their own."""
    for name in map(edition.notebook_name, edition.topic.languages):
        result = edition.judge.grade(Work("stub", name, files[name]))
        if result.message and not result.exercises:
            yield f"{name}: {result.message}"
        for exercise in result.exercises:
            if exercise.score or exercise.answer:
                yield f"{name}: {exercise.name} counts as answered with nothing written."
    solution = edition.topic.solution
    work = Work("solution", solution.name, solution.read_bytes(), edition.judge.reference.modules)
    for exercise in edition.judge.grade(work).exercises:
        if exercise.name in edition.exercises and exercise.verdict is not Verdict.PASSED:
            yield f"{solution}: handed in, it fails {failure(exercise)}"


def _matches_source(edition: Edition, files: dict[str, bytes]) -> Claim:
    text, topic = "the stub in assignments/ matches its source", edition.topic
    remedy = f"Run 'grader release {topic.name}'."
    if not edition.folder.exists():
        return Claim("the stub can be released", notes=[f"It is not in assignments/ yet. {remedy}"])
    stale = [*edition.outdated(files), *edition.withdrawn(files)]
    problems = [f"{edition.folder / name} is missing, edited or out of date. {remedy}" for name in stale]
    notes, wanted = [], texts(edition.blanks, edition.judge)
    for lang in topic.languages[1:]:
        messages = topic.messages(lang)
        if left := [text for text in wanted if i18n.key(text) not in messages]:
            example = i18n.key(left[0])[:50]
            notes.append(f"Texts with no {lang} translation: {len(left)}, such as {example!r}.")
    return Claim(text, problems, notes)
