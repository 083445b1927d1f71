"""`grader list`"""

import argparse
import sys

from grader.cli.options import add_course
from grader.errors import TopicError


def configure(parser: argparse.ArgumentParser) -> None:
    add_course(parser)


def run(args: argparse.Namespace) -> int:
    from grader.course.topic import Course

    course, status = Course(args.course), 0
    names = course.names()
    for name in names:
        try:
            topic = course.topic(name)
        except TopicError as error:
            print(f"grader: {error}", file=sys.stderr)
            status = error.status
            continue
        due = f", due {topic.settings.due:%Y-%m-%d %H:%M %Z}" if topic.settings.due else ""
        print(f"{name:{max(map(len, names))}}  {topic.title} ({', '.join(topic.languages)}{due})")
    if not names:
        print("This course has no topics yet. Start one with 'grader new TOPIC'.")
    return status
