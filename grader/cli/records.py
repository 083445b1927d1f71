"""The commands that keep the course's records: the term's totals, and the way to and from the LMS."""

import argparse
import shlex
from contextlib import suppress

from grader.cli.options import TERM_FOLDER, Args, Option, command, flag, path
from grader.errors import GradewellError
from grader.text import printable

_LISTED = 20  # students with no total; the term's page has them all
_TOKEN = "The token comes from CANVAS_TOKEN or MOODLE_TOKEN, or is asked for."
_ZERO_MISSING = flag("--zero-missing", "give 0 to those who handed in nothing")
_TERM_COURSE = path(
    "--course",
    "DIR",
    "the folder with course.toml (default: here if it is a course, else the one that was graded)",
)


@command(
    "pull",
    "fetch an assignment's submissions from Canvas or Moodle",
    Option("url", "URL", "the assignment's page in Canvas or Moodle"),
    path("--out", "DIR", "the folder to grade into", required=True),
    epilog=_TOKEN,
)
def _pull(args: Args) -> int:
    from grader.sync.pull import pull

    summary = pull(args.url, args.out)
    print(summary)
    print(f"To grade, run: grader grade TOPIC --out {shlex.quote(str(args.out))}")
    return 1 if summary.problems else 0


@command(
    "push",
    "send grades and reports to Canvas or Moodle",
    path("folder", "DIR", "the --out folder of 'grader pull' and 'grader grade'"),
    flag("--yes", "show the changes, and send them without asking"),
    _ZERO_MISSING,
    Option(
        "--overwrite",
        "STUDENT",
        "send this grade although someone has changed it in the LMS (may be repeated)",
        type=printable,
        action="append",
        default=[],
    ),
    epilog=_TOKEN,
)
def _push(args: Args) -> int:
    from grader.sync.push import Plan, push

    def confirm(plan: Plan) -> bool:
        print(plan, flush=True)
        return bool(plan.updates) and (args.yes or _ask())

    is_done = push(args.folder, confirm, print, zero_missing=args.zero_missing, overwrite=args.overwrite)
    return 0 if is_done else 1


def _ask() -> bool:
    with suppress(EOFError):
        if input("Send these? [y/N] ").strip().lower() in ("y", "yes"):
            return True
    print("Nothing was sent.")
    return False


def _pair(text: str) -> tuple[str, str]:
    student, _equals, wanted = printable(text).rpartition("=")
    if not student or not wanted:
        raise argparse.ArgumentTypeError(f"{text!r} is not STUDENT=ID")
    return student, wanted


@command(
    "export",
    "write a grade file that the LMS takes",
    Option("lms", None, type=str.lower, choices=["canvas", "moodle", "blackboard", "brightspace"]),
    path("folder", "DIR", "a topic's --out folder, or a term's folder"),
    path("--roster", "FILE", "the LMS's own grade export", required=True),
    path("--out", "FILE", "the CSV file to upload", required=True),
    Option("--column", "TITLE", "the assignment, or where a term's total goes", type=printable),
    _ZERO_MISSING,
    flag("--no-scale", "keep our points, even if the LMS has another maximum"),
    Option(
        "--match", "STUDENT=ID", "a student's id on the roster (may be repeated)", type=_pair, action="append"
    ),
    path("--feedback", "ZIP", "where the reports go (default: beside --out)"),
    flag("--no-feedback", "write the grades alone"),
    _TERM_COURSE,
)
def _export(args: Args) -> int:
    from grader.gradebook.book import FILENAME
    from grader.reports.lms.export import export
    from grader.term.export import export_term
    from grader.term.term import Term, gradebooks_in

    if args.feedback and args.no_feedback:
        raise GradewellError("--no-feedback is not allowed with --feedback.")
    options = {"column": args.column, "scale": not args.no_scale, "chosen": dict(args.match or ())}
    if gradebooks_in(args.folder) and not (args.folder / FILENAME).exists():
        if args.feedback:
            raise GradewellError("--feedback is for one topic's folder. A term's upload has grades only.")
        with Term(args.folder, args.course) as term:
            exported = export_term(args.lms, term, args.roster, args.out, **options)
    else:
        feedback = args.feedback or args.out.parent / f"{args.out.stem}-feedback.zip"
        options |= {"feedback": None if args.no_feedback else feedback, "zero_missing": args.zero_missing}
        exported = export(args.lms, args.folder, args.roster, args.out, **options)
    print(exported)
    return 1 if exported.left_out else 0


@command("term", "add up a term's topics, and show who is falling behind", TERM_FOLDER, _TERM_COURSE)
def _term(args: Args) -> int:
    from grader.term.publish import PAGE, SHEET, publish_term
    from grader.term.term import Term

    with Term(args.folder, args.course) as term:
        totals = list(term.totals())
        publish_term(term, totals)
    waiting = [f"  {one.student}: {'; '.join(one.unsettled)}" for one in totals if one.unsettled]
    behind = sum(bool(one.concerns) for one in totals)
    lines = [f"Students: {len(totals):,}. Topics: {len(term.topics)}. Falling behind: {behind:,}."]
    lines += term.notes
    if waiting:
        lines += ["", f"No total yet ({len(waiting):,}):", *waiting[:_LISTED]]
    lines += ["", "Written:", f"  term page  {term.folder / PAGE}", f"  totals     {term.folder / SHEET}"]
    print("\n".join(map(printable, lines)))
    return 0
