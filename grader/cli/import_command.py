"""`grader import`"""

import argparse
from pathlib import Path

from grader.cli.options import add_course


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebook",
        type=Path,
        metavar="NOTEBOOK",
        help="nbgrader's source notebook, or Otter's master notebook",
    )
    parser.add_argument("--topic", metavar="NAME", help="the new topic's name (default: the notebook's)")
    add_course(parser)


def run(args: argparse.Namespace) -> int:
    from grader.authoring.importers.convert import import_notebook
    from grader.feedback.display import plain
    from grader.reports.templating import points

    done = import_notebook(args.notebook, args.course, args.topic)
    lines = [f"Imported {args.notebook} from {done.tool} into {done.topic.folder}."]
    for label, items in (("Tests carried over", done.carried), ("Manual questions", done.manual)):
        lines.append(f"{label}: {len(items)} (points: {points(sum(item.points for item in items))})")
    if done.uncarried:
        lines.append("These tests could not be carried over. Each is now a manual item with its points:")
        lines += (
            f"  {test.name} (points: {points(test.points)}) {why}." for test, why in done.uncarried.items()
        )
    if done.files:
        lines.append(f"Files copied: {', '.join(done.files)}")
    name = done.topic.name
    lines += [*done.notes, f"Next: 'grader grade {name} SUBMISSIONS --out DIR', or 'grader verify {name}'."]
    print("\n".join(plain(line, 500) for line in lines))
    return 0
