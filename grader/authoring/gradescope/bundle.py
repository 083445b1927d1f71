"""Write a topic's autograder zip."""

import shlex
import sys
from pathlib import Path

from grader.authoring.archive import render, write_files, zipped
from grader.authoring.installing import own_wheel, requirements_of
from grader.course.topic import Course, Topic
from grader.errors import GradewellError, TopicError
from grader.judge.judge import Judge

OWN_MEMORY_MB = 320  # of the container's, for the judge and the libraries that are loaded already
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
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    arguments = shlex.join([topic.name, f"--lang={lang}", f"--memory-mb={memory_mb - OWN_MEMORY_MB}"])
    for name in ("setup.sh", "run_autograder"):
        files[name] = render(course, f"gradescope/{name}", wheel=wheel, python=python, arguments=arguments)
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
