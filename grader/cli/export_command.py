"""`grader export`: fill in the LMS's own grade file, and bundle the reports."""

import argparse
from pathlib import Path

from grader.intake.files import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lms", type=str.lower, choices=["canvas", "moodle", "blackboard", "brightspace"])
    parser.add_argument("folder", type=Path, metavar="DIR", help="the --out folder of 'grader grade'")
    parser.add_argument(
        "--roster", type=Path, required=True, metavar="FILE", help="the LMS's own grade export"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV file to upload")
    parser.add_argument(
        "--column", metavar="TITLE", type=printable, help="the assignment, if the roster has several"
    )
    parser.add_argument("--zero-missing", action="store_true", help="give 0 to those who handed in nothing")
    parser.add_argument(
        "--no-scale", action="store_true", help="keep our points, even if the LMS has another maximum"
    )
    parser.add_argument(
        "--match",
        type=_pair,
        action="append",
        default=[],
        metavar="STUDENT=ID",
        help="say which id on the roster is this student's (may be repeated)",
    )
    bundle = parser.add_mutually_exclusive_group()
    bundle.add_argument(
        "--feedback", type=Path, metavar="ZIP", help="where the reports go (default: beside --out)"
    )
    bundle.add_argument("--no-feedback", action="store_true", help="write the grades alone")


def run(args: argparse.Namespace) -> int:
    from grader.reports.lms.export import export

    beside = args.out.parent / f"{args.out.stem}-feedback.zip"
    exported = export(
        args.lms,
        args.folder,
        args.roster,
        args.out,
        feedback=None if args.no_feedback else args.feedback or beside,
        column=args.column,
        scale=not args.no_scale,
        zero_missing=args.zero_missing,
        chosen=dict(args.match),
    )
    print(exported)
    return 1 if exported.left_out else 0


def _pair(text: str) -> tuple[str, str]:
    student, _equals, wanted = printable(text).rpartition("=")
    if not student or not wanted:
        raise argparse.ArgumentTypeError(f"{text!r} is not STUDENT=ID")
    return student, wanted
