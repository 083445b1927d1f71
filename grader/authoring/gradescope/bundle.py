"""Write a topic's autograder zip."""

import shlex
import sys
from importlib.metadata import packages_distributions, version
from pathlib import Path

from grader.authoring.archive import write_files, zipped
from grader.authoring.gradescope.wheel import own_wheel
from grader.course.modules import imported_modules
from grader.course.topic import Course, Topic
from grader.errors import GradewellError, TopicError
from grader.judge.judge import Judge
from grader.loading.names import package
from grader.reports.templating import environment

OWN_MEMORY_MB = 320  # of the container's, for the judge and the libraries that are loaded already
_ANSWERS_MAY_USE = ("numpy", "scipy", "pandas", "matplotlib", "sklearn")  # even if the solution does not
_DEFAULT_MINUTES = 10  # Gradescope's timeout
_SLOWDOWN = 3  # half a CPU, and the further tests and calls after an overrun


def write_bundle(topic: Topic, out: Path, lang: str, memory_mb: int) -> str:
    """Write the zip, and say how to set Gradescope up for it. `memory_mb` is the container's."""
    course = Course(topic.course)
    if out.resolve().is_relative_to(course.assignments) or out.resolve().is_relative_to(topic.folder):
        raise GradewellError(f"{out} would hold the solution, so keep it out of assignments/ and the topic.")
    if memory_mb < OWN_MEMORY_MB + 64:
        raise GradewellError(f"The autograder needs a container of at least {OWN_MEMORY_MB + 64} MB.")
    with Judge(topic, 0, lang, trusted=True) as judge:
        for case, why in judge.faults.items():
            raise TopicError(f"{topic.folder / case} {why}. Run 'grader verify {topic.name}'.")
        exercises = judge.exercises
    if not exercises:
        raise GradewellError(f"{topic.name} has only written answers, so it needs no autograder.")

    files, requirements = topic.files(), requirements_of(topic)
    wheel, files[wheel] = own_wheel()
    files["requirements.txt"] = "".join(f"{line}\n" for line in requirements).encode()
    scripts = environment(course.templates).overlay(autoescape=False, keep_trailing_newline=True)
    for name in ("setup.sh", "run_autograder"):
        script = scripts.get_template(f"gradescope/{name}.jinja").render(
            wheel=wheel,
            python=f"{sys.version_info.major}.{sys.version_info.minor}",
            arguments=shlex.join([topic.name, f"--lang={lang}", f"--memory-mb={memory_mb - OWN_MEMORY_MB}"]),
        )
        files[name] = script.encode()
    write_files(out.parent, {out.name: zipped(files)})
    points = round(sum(exercise.points for exercise in exercises), 6)
    advice = [
        f"Wrote {out}. It holds the solution, so keep it from students.",
        f"It installs Gradewell, {', '.join(requirements)}.",
        f"In Gradescope, set the autograder's points to {points:g}.",
    ]
    if questions := ", ".join(f"{question.name} ({question.points:g})" for question in topic.questions):
        advice.append(f"Enable manual grading, and add these questions to the outline: {questions}.")
    if (minutes := _SLOWDOWN * sum(exercise.seconds for exercise in exercises) / 60) > _DEFAULT_MINUTES:
        advice.append(
            f"Endless loops could take {minutes:.0f} minutes: raise the timeout, or lower `seconds`."
        )
    return "\n".join(advice)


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
