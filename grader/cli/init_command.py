"""`grader init`"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the course goes; it may exist")
    parser.add_argument("--notebook", action="store_true", help="write solution.ipynb, not solution.py")


def run(args: argparse.Namespace) -> int:
    from grader.authoring.scaffold import init_course

    topic = init_course(args.folder, args.notebook)
    print(f"Started a course in {topic.course}, with the example topic {topic.name}.")
    print("Keep it private: solutions/ holds the answers. Students get only assignments/.")
    print("In that folder, try 'grader verify', 'grader demo' and 'grader new TOPIC'.")
    return 0
