"""A student's report: one HTML file that needs nothing else, and runs nothing."""

from jinja2 import Environment

from grader.gradebook.standing import Item, Standing, State
from grader.i18n import _
from grader.reports.templating import markdown, prose
from grader.results import Verdict


def render_report(standing: Standing, title: str, lang: str, env: Environment) -> bytes:
    """The report, in the language that `i18n.speaking` has set; `lang` only labels the page."""
    page = env.get_template("report.html").render(report_fields(standing, title), lang=lang)
    return page.encode(errors="replace")  # a notebook can hold lone surrogates


def report_fields(standing: Standing, title: str) -> dict[str, object]:
    """What `report_body.html` needs."""
    rows = [(item, *_outcome(item)) for item in standing.items]
    return {"standing": standing, "title": title, "rows": rows, "prose": prose, "rendered": markdown}


def _outcome(item: Item) -> tuple[str, str, float | None]:
    """The colour class, the verdict in words and the points to show. Unmarked work shows none, not 0."""
    verdict, score = item.verdict, item.score
    if item.overridden:
        return "good" if score == item.max_score else "info", _("Set by the instructor"), score
    if verdict is Verdict.NEEDS_MARKING:
        return verdict, _("Awaiting marking"), score if item.marking.state is State.CHANGED else None
    if item.written and verdict is not Verdict.NOT_ATTEMPTED:
        return "good" if verdict is Verdict.PASSED else "info", _("Marked"), score
    if verdict is Verdict.WRONG and score:
        return "warn", _("Partly right"), score
    words = {
        Verdict.PASSED: _("Passed"),
        Verdict.WRONG: _("Wrong"),
        Verdict.NOT_ATTEMPTED: _("Not attempted"),
        Verdict.CRASHED: _("Crashed"),
        Verdict.TIMED_OUT: _("Timed out"),
        Verdict.GRADER_ERROR: _("Not graded"),
    }
    return verdict, words[verdict], score
