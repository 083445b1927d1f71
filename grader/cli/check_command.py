"""`grader check NOTEBOOK`."""

import argparse
from pathlib import Path

from grader.cli.options import add_course


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebook", type=Path, metavar="NOTEBOOK", help="your own .ipynb or .py file")
    add_course(parser)


def run(args: argparse.Namespace) -> int:
    from grader.selfcheck.file import check_file

    text, passed = check_file(args.notebook, args.course)
    print(text)
    return 0 if passed else 1
