"""`grader demo`"""

import argparse
from pathlib import Path

from grader.cli.options import add_course


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="?", metavar="TOPIC", help="default: one of the course's topics")
    parser.add_argument(
        "--out", type=Path, default=Path("demo"), metavar="DIR", help="where it all goes (default: demo)"
    )
    add_course(parser)


def run(args: argparse.Namespace) -> int:
    from grader.authoring.demo.run import SUBMISSIONS, demo
    from grader.gradebook.standing import Need
    from grader.reports.publish import CLASS_PAGE

    summary = demo(args.out, args.course, args.topic)
    print(summary, end="\n\n")
    print(f"The made-up notebooks are in {summary.out / SUBMISSIONS}; one is corrupt on purpose.")
    print(f"Open {(summary.out / CLASS_PAGE).resolve().as_uri()} to see the class and each report.")
    return int(any(flag.need is Need.GRADER_ERROR for flag in summary.flagged))
