"""`grader release`"""

import argparse
from pathlib import Path

from grader.cli.options import add_course


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help="default: every topic")
    parser.add_argument("--handout", type=Path, metavar="DIR", help="also write DIR/<topic>.zip for students")
    parser.add_argument(
        "--translate", metavar="LANG", help="list the topic's texts in its locale/LANG.po, to be translated"
    )
    add_course(parser)


def run(args: argparse.Namespace) -> int:
    from grader.course.topic import Course

    course = Course(args.course)
    topics = [course.topic(name) for name in course.choose(args.topics)]

    from grader.authoring.release.publish import release

    for topic in topics:
        released = release(topic, args.handout, args.translate)
        news = {
            "wrote": released.written,
            "deleted": released.deleted,
            "kept from students": released.withheld,
            "handout": [released.handout] if released.handout else [],
            "to translate": [released.catalogue] if released.catalogue else [],
        }
        print(f"{topic.name}: {released.folder} is up to date")
        for what, names in news.items():
            if names:
                print(f"  {what}: {', '.join(map(str, names))}")
    return 0
