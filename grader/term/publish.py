"""Write a term's `term.csv` and `index.html`."""

from collections.abc import Sequence
from statistics import fmean

from grader.errors import GradewellError
from grader.reports.lms.targets import written_whole
from grader.reports.sheets import as_csv, as_text
from grader.reports.templating import environment, points
from grader.term.term import Term
from grader.term.totals import StudentTotal

SHEET, PAGE = "term.csv", "index.html"
# What shows that a file of that name is an earlier one of ours.
_SIGNS = {SHEET: "student,name,", PAGE: "<!-- Written by grader term -->"}


def publish_term(term: Term, totals: Sequence[StudentTotal]) -> None:
    for name, sign in _SIGNS.items():
        path = term.folder / name
        if path.exists() and sign.encode() not in path.read_bytes()[:100]:
            raise GradewellError(f"{path} would be overwritten, and 'grader term' did not write it. Move it.")
    for name, content in {SHEET: _sheet(term, totals), PAGE: _page(term, totals)}.items():
        with written_whole(term.folder / name) as part:
            part.write(content)


def _sheet(term: Term, totals: Sequence[StudentTotal]) -> bytes:
    names = [topic.name for topic in term.topics]
    headings = [f"{one} (topic)" if one in ("student", "name", "total") else as_text(one) for one in names]
    rows = [["student", "name", *headings, "total"]]
    for one in totals:
        numbers = [*(score.score for score in one.scores), one.total]
        cells = ["" if number is None else points(number) for number in numbers]
        rows.append([as_text(one.student), as_text(one.name), *cells])
    return as_csv(rows)


def _page(term: Term, totals: Sequence[StudentTotal]) -> bytes:
    columns = [[one.scores[index].percent for one in totals] for index in range(len(term.topics))]
    columns.append([one.total for one in totals])
    known = [[value for value in column if value is not None] for column in columns]
    means = [fmean(values) if values else None for values in known]
    behind = sorted((one for one in totals if one.concerns), key=lambda one: (one.total is None, one.total))
    page = environment(term.course.templates).get_template("term.html")
    text = page.render(term=term, totals=totals, means=means, behind=behind, sign=_SIGNS[PAGE])
    return text.encode(errors="replace")
