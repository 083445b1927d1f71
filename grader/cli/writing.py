"""The commands that write a course: from its first topic to what students get."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.options import COURSE, Args, Option, command, count, flag, path
from grader.cli.serving import run_site
from grader.errors import TopicError

if TYPE_CHECKING:
    from grader.course.topic import Course, Topic

_NOTEBOOK = flag("--notebook", "write solution.ipynb, not solution.py")
_TOPICS = Option("topics", "TOPIC", "default: every topic", nargs="*", default=[])


@command(
    "demo",
    "make a sample class, grade it, and say where the reports are",
    Option("topic", "TOPIC", "default: one of the course's topics", nargs="?"),
    path("--out", "DIR", "where it all goes (default: demo)", default=Path("demo")),
    flag("--serve", "then run the course's site, to try as student and marker"),
    COURSE,
)
def _demo(args: Args) -> int:
    from grader.authoring.demo.run import SUBMISSIONS, demo
    from grader.gradebook.standing import Need
    from grader.reports.publish import CLASS_PAGE

    summary = demo(args.out, args.course, args.topic)
    print(summary, end="\n\n")
    print(f"The made-up notebooks are in {summary.out / SUBMISSIONS}; one is corrupt on purpose.")
    print(f"Open {(summary.out / CLASS_PAGE).resolve().as_uri()} to see the class and each report.")
    if args.serve:
        _serve_demo(summary.out)
    return int(any(flagged.need is Need.GRADER_ERROR for flagged in summary.flagged))


def _serve_demo(out: Path) -> None:
    from grader.site.demo import sample_site
    from grader.site.invite import link

    course, folder, (student, marker) = sample_site(out)

    def announce(address: str) -> None:
        print(f"\nAs a student: {link(address, student)}\n  Download the notebook, or hand in a made-up one.")
        print(f"As a marker:  {link(address, marker)}\n  Use a private window, to be both at once.")

    run_site(course.root, folder, announce, port=None)


@command("init", "start a course", path("folder", "DIR", "where the course goes; it may exist"), _NOTEBOOK)
def _init(args: Args) -> int:
    from grader.authoring.scaffold import init_course

    topic = init_course(args.folder, args.notebook)
    print(f"Started a course in {topic.course}, with the example topic {topic.name}.")
    print("Keep it private: solutions/ holds the answers. Students get only assignments/.")
    print("In that folder, try 'grader verify', 'grader demo' and 'grader new TOPIC'.")
    return 0


@command(
    "new", "start a topic", Option("topic", "TOPIC", "its folder's name, such as k_means"), _NOTEBOOK, COURSE
)
def _new(args: Args) -> int:
    from grader.authoring.scaffold import new_topic
    from grader.course.topic import Course

    topic = new_topic(Course(args.course), args.topic, args.notebook)
    print(f"Wrote a worked example in {topic.folder}. Make it yours, starting with {topic.solution.name}.")
    print(f"Then run 'grader release {topic.name}' and 'grader verify {topic.name}'.")
    return 0


@command(
    "import",
    "turn an nbgrader or Otter notebook into a topic",
    path("notebook", "NOTEBOOK", "nbgrader's source notebook, or Otter's master notebook"),
    Option("--topic", "NAME", "the new topic's name (default: the notebook's)"),
    COURSE,
)
def _import(args: Args) -> int:
    from grader.authoring.importers.convert import import_notebook

    print(import_notebook(args.notebook, args.course, args.topic))
    return 0


def _readable_topics(course: "Course", names: list[str]) -> tuple[list["Topic"], int]:
    """The topics that load, and an exit status. Each of the others is named, with its fault."""
    topics, status = [], 0
    for name in names:
        try:
            topics.append(course.topic(name))
        except TopicError as error:
            print(f"grader: {error}", file=sys.stderr)
            status = error.status
    return topics, status


@command("list", "list the course's topics", COURSE)
def _list(args: Args) -> int:
    from grader.course.topic import Course

    course = Course(args.course)
    if not (names := course.names()):
        print("This course has no topics yet. Start one with 'grader new TOPIC'.")
    topics, status = _readable_topics(course, names)
    for topic in topics:
        due = f", due {topic.settings.due:%Y-%m-%d %H:%M %Z}" if topic.settings.due else ""
        print(f"{topic.name:{max(map(len, names))}}  {topic.title} ({', '.join(topic.languages)}{due})")
    return status


@command(
    "release",
    "write the students' notebooks to assignments/",
    _TOPICS,
    path("--handout", "DIR", "also write DIR/<topic>.zip for students"),
    Option("--translate", "LANG", "list the topic's texts in its locale/LANG.po, to be translated"),
    COURSE,
)
def _release(args: Args) -> int:
    from grader.authoring.release.publish import release
    from grader.course.topic import Course

    course = Course(args.course)
    for topic in [course.topic(name) for name in course.choose(args.topics)]:
        print(release(topic, args.handout, args.translate))
    return 0


@command(
    "verify",
    "prove the references, the stubs and the graders",
    _TOPICS,
    count("--seeds", "N", "try every answer on N seeds (default: 10)", 10),
    count("--mutant-seconds", "S", "start no more of a topic's mutants after S seconds (default: 120)", 120),
    count("--jobs", "N", "processes to use (default: all cores)"),
    COURSE,
)
def _verify(args: Args) -> int:
    from grader.authoring.verify.proof import prove
    from grader.course.topic import Course

    course = Course(args.course)
    topics, status = _readable_topics(course, course.choose(args.topics))
    for proof in prove(topics, args.seeds, args.mutant_seconds, args.jobs):
        print(proof, flush=True)
        status = max(status, int(not proof.holds))
    return status


@command(
    "gradescope",
    "write a Gradescope autograder zip",
    Option("topic", "TOPIC"),
    path("--out", "FILE", "the zip to write; it holds the solution", required=True),
    Option("--lang", "L", "the feedback's language, such as zh-TW (default: en)", default="en"),
    count("--memory-mb", "N", "the container's memory (default: 768)", 768),
    COURSE,
)
def _gradescope(args: Args) -> int:
    from grader.authoring.gradescope.bundle import write_bundle
    from grader.course.topic import Course

    print(write_bundle(Course(args.course).topic(args.topic), args.out, args.lang, args.memory_mb))
    return 0
