"""The commands that grade and mark."""

import shlex
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from grader import container
from grader.cli.options import COURSE, Args, Option, command, count, flag, needing_extras, path, port
from grader.errors import GradewellError
from grader.text import printable


@command(
    "grade",
    "grade files, folders or an LMS download",
    Option("topic", "TOPIC", "a folder in the course's solutions/"),
    # With nargs="*", argparse would refuse a PATH that follows an option.
    path(
        "paths",
        "PATH",
        "a notebook, script, folder or LMS zip (default: what DIR holds)",
        nargs="+",
        default=[],
    ),
    path("--out", "DIR", "where grades go; grading into it again merges", required=True),
    COURSE,
    Option("--seed", "N", "for the random cases (default: a secret one, kept in DIR)", type=int),
    count("--jobs", "N", "submissions graded at once (default: one for each core)"),
    Option("--lang", "L", "the reports' language, such as zh-TW (default: as before, or en)"),
    path("--roster", "FILE", "the class list, to find who handed in nothing, and when"),
    path("--extensions", "FILE", "a CSV of students and their later deadlines"),
    Option("--drop", "STUDENT", "take one out of DIR", type=printable, action="append", default=[]),
    Option("--zip-encoding", "CODEC", "of file names in zips, such as cp950", default="utf-8"),
    flag("--no-lines", "skip the search for faulty lines, which follows the grading"),
    Option("--cluster", "ADDRESS", "grade on the workers of this Dask scheduler"),
    flag("--allow-plaintext", "use a cluster that has no TLS and that other machines can join"),
    flag(
        "--trust-submissions", "do without the sandbox: students' code can read and change all that you can"
    ),
    usage="%(prog)s TOPIC [PATH ...] --out DIR [options]",
)
def _grade(args: Args) -> int:
    from grader.batch.run import grade

    if not (args.trust_submissions or args.cluster) and container.is_needed():
        from grader.container import launch
        from grader.course.topic import Course

        Course(args.course).topic(args.topic)  # a mistake in it should not wait for an image to be built
        return launch.run("grade", args, args.out, ["--network=none"])
    options = dict(vars(args))  # they are named as `grade` names them
    options["find_lines"] = not options.pop("no_lines")
    with _progress_bar() as progress:
        summary = grade(
            **options,
            progress=partial(progress, "Grading"),
            search_progress=partial(progress, "Grades are written. Finding the faulty lines"),
        )
    print(summary)
    return summary.status


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda step, done, total: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would be running when the workers are forked
    with tqdm(desc="Reading", unit=" students", leave=False) as bar:

        def show(step: str, done: int, total: int) -> None:
            if not done:
                bar.set_description(step)
                bar.reset(total)
            bar.update(done - bar.n)

        yield show


@command(
    "review",
    "mark written answers and override scores in the browser",
    path("folder", "DIR", "what `grader grade --out` wrote"),
    Option("--marker", "NAME", "who is marking (default: your login name)", type=printable),
    flag("--anonymous", "hide the students' names from every marker"),
    Option("--port", "N", "the port on 127.0.0.1 (0: any free one)", type=port),
    flag("--no-browser", "only print the page's address"),
    path(
        "--merge", "OTHER", "take in the marks from another copy of DIR, or of its gradebook.sqlite, and exit"
    ),
)
def _review(args: Args) -> int:
    from grader.gradebook.history import login

    if args.merge:
        return _merge(args.folder, args.merge)
    if not (marker := args.marker or login()):
        raise GradewellError("This account has no name. Say who is marking with --marker NAME.")
    with needing_extras("The review page"):
        from grader.review.local import serve

    def ready(address: str) -> None:
        print(f"Review page: {address}\nMarks are saved as they are made. Ctrl+C stops.", flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the last marks are published
    browse = not args.no_browser
    serve(args.folder, marker=marker, anonymous=args.anonymous, port=args.port, browse=browse, ready=ready)
    return 0


def _merge(folder: Path, other: Path) -> int:
    from grader.gradebook.book import Gradebook
    from grader.gradebook.marking import merge
    from grader.reports.publish import publish

    with Gradebook(folder) as book:
        merged = merge(book, other)
        publish(book)
    here = printable(shlex.quote(str(folder)))
    print(f"New marks taken in: {merged.added}.")
    for student, item in merged.conflicts:
        print(f"Markers disagree on {item or 'the total'} of {student!r}. Both marks are kept.")
    if merged.conflicts:
        print(f"Settle that with: grader review {here}")
    for student in merged.strangers:
        print(f"Left out: the marks of {student!r}, who is not in {here}. Grade them, and merge again.")
    return 1 if merged.conflicts or merged.strangers else 0


@command(
    "check",
    "run a student's self-check on a notebook",
    path("notebook", "NOTEBOOK", "your own .ipynb or .py file"),
    COURSE,
)
def _check(args: Args) -> int:
    from grader.selfcheck.file import check_file

    text, passed = check_file(args.notebook, args.course)
    print(text)
    return 0 if passed else 1
