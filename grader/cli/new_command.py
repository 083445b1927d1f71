"""`grader new`"""

import argparse

from grader.cli.options import add_course


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC", help="its folder's name, such as k_means")
    parser.add_argument("--notebook", action="store_true", help="write solution.ipynb, not solution.py")
    add_course(parser)


def run(args: argparse.Namespace) -> int:
    from grader.authoring.scaffold import new_topic
    from grader.course.topic import Course

    topic = new_topic(Course(args.course), args.topic, args.notebook)
    print(f"Wrote a worked example in {topic.folder}. Make it yours, starting with {topic.solution.name}.")
    print(f"Then run 'grader release {topic.name}' and 'grader verify {topic.name}'.")
    return 0
