"""`grader gradescope`"""

import argparse
from pathlib import Path

from grader.cli.options import add_course, positive

_DEFAULT_TIMEOUT = 600
_SLOWDOWN = 3  # half a CPU, and the further tests and calls after an overrun


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("topic", metavar="TOPIC")
    add("--out", type=Path, required=True, metavar="FILE", help="the zip to write; it holds the solution")
    add("--lang", default="en", metavar="L", help="the feedback's language, such as zh-TW (default: en)")
    add("--memory-mb", type=positive, default=768, metavar="N", help="the container's memory (default: 768)")
    add_course(parser)


def run(args: argparse.Namespace) -> int:
    from grader.authoring.gradescope.bundle import write_bundle
    from grader.course.topic import Course

    topic = Course(args.course).topic(args.topic)
    bundle = write_bundle(topic, args.out, args.lang, args.memory_mb)
    print(f"Wrote {args.out}. It holds the solution, so keep it from students.")
    print(f"It installs Gradewell, {', '.join(bundle.requirements)}.")
    print(f"In Gradescope, set the autograder's points to {bundle.points:g}.")
    if topic.questions:
        questions = ", ".join(f"{question.name} ({question.points:g})" for question in topic.questions)
        print(f"Enable manual grading, and add these questions to the outline: {questions}.")
    if (longest := bundle.seconds * _SLOWDOWN) > _DEFAULT_TIMEOUT:
        print(f"Endless loops could take {longest / 60:.0f} minutes: raise the timeout, or lower `seconds`.")
    return 0
