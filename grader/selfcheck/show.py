"""The self-check's results, as text for a terminal and as HTML for a notebook. There is no Jinja here."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from grader.feedback.wording import html_of, where
from grader.i18n import _
from grader.results import Evidence, ExerciseResult, Shown, Verdict
from grader.selfcheck.recording import RecordedExercise, Recording

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_GOOD, _BAD, _PLAIN = "#2e9e5b", "#d9534f", "#888"  # each reads on a light theme and on a dark one


def _heading(result: ExerciseResult) -> tuple[str, str, str]:
    """A sign, the verdict in words, and a colour."""
    if result.verdict is Verdict.PASSED:
        return ("✓", _("Passed"), _GOOD) if result.checks else ("?", _("Not checked here"), _PLAIN)
    if result.verdict is Verdict.NOT_ATTEMPTED:
        return "–", _("Not attempted"), _PLAIN
    words = {Verdict.CRASHED: _("Crashed"), Verdict.TIMED_OUT: _("Timed out")}
    return "✗", words.get(result.verdict, _("Wrong")), _BAD


def _remarks(result: ExerciseResult, exercise: RecordedExercise) -> Iterator[str]:
    if result.helped_by:
        text = _(
            "This calls {names}, which does not pass yet, so it was checked with right results in its place."
        )
        yield text.format(names=", ".join(result.helped_by))
    if result.verdict is Verdict.NOT_ATTEMPTED:
        return
    if exercise.kinds:
        yield _("Only the kind of value is checked here, not the value itself.")
    for test in exercise.tests:
        if not test.complete:
            yield _("The final grade also checks: {title}").format(title=_(test.title))


def _summary(results: Sequence[ExerciseResult]) -> str:
    checked = [result for result in results if result.checks or result.verdict is not Verdict.PASSED]
    passed = sum(result.verdict is Verdict.PASSED for result in checked)
    text = _("{passed} of {total} exercises pass the self-check.").format(passed=passed, total=len(checked))
    return text if len(results) > 1 else ""


def as_text(results: Sequence[ExerciseResult], recording: Recording) -> str:
    exercises, lines = {exercise.name: exercise for exercise in recording.exercises}, []
    for result in results:
        sign, verdict, _colour = _heading(result)
        place = result.evidence and result.evidence.place
        details = [
            result.message,
            place and f"{where(place)}: {place.text}",
            result.hint and f"{_('Hint')}: {result.hint}",
            *_remarks(result, exercises[result.name]),
        ]
        lines += [f"{sign} {result.name}: {verdict}", *(f"    {detail}" for detail in details if detail)]
    return _CONTROL.sub("", "\n".join([*lines, _summary(results)]).rstrip())


def as_html(results: Sequence[ExerciseResult], recording: Recording) -> str:
    exercises, parts = {exercise.name: exercise for exercise in recording.exercises}, []
    for result in results:
        sign, verdict, colour = _heading(result)
        hint = f"<b>{escape(_('Hint'))}</b> {html_of(result.hint)}" if result.hint else ""
        remarks = "<br>".join(map(html_of, _remarks(result, exercises[result.name])))
        parts += [
            f'<div style="border-left:4px solid {colour};margin:.4em 0;padding:.2em .8em">',
            f'<b style="color:{colour}">{sign} {escape(verdict)}</b> <code>{escape(result.name)}</code>',
            _block(html_of(result.message)),
            _block(hint, "background:rgba(80,140,220,.14);padding:.4em .6em;border-radius:4px"),
            _evidence(result.evidence) if result.evidence else "",
            _block(remarks, "opacity:.7;font-size:.9em"),
            "</div>",
        ]
    parts.append(_block(escape(_summary(results)), "font-weight:bold"))
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:52em">{"".join(parts)}</div>'


def _block(html: str, style: str = "") -> str:
    return f'<div style="margin:.3em 0;{style}">{html}</div>' if html else ""


def _evidence(evidence: Evidence) -> str:
    labelled: list[tuple[str, Shown | None]] = [(shown.label, shown) for shown in evidence.arguments]
    labelled += [(_("Your result"), evidence.got), (_("Expected"), evidence.expected)]
    values = [_value(label, shown) for label, shown in labelled if shown]
    has_table = any(shown and shown.rows for _label, shown in labelled)  # otherwise the message has it all
    place = evidence.place and f"{escape(where(evidence.place))}: <code>{escape(evidence.place.text)}</code>"
    return (
        _block(place or "")
        + _block("".join(values) if has_table else "", "display:flex;flex-wrap:wrap;gap:.4em 1.6em")
        + _block(evidence.picture, "max-width:30em;background:#fff;color:#222")
    )


def _value(label: str, shown: Shown) -> str:
    def cell(text: str, marked: bool) -> str:
        style = "background:rgba(217,83,79,.25);font-weight:bold" if marked else ""
        return f'<td style="padding:.1em .5em;font-family:monospace;{style}">{escape(text)}</td>'

    rows = "".join(
        f"<tr>{''.join(cell(text, (i, j) in shown.marked) for j, text in enumerate(row))}</tr>"
        for i, row in enumerate(shown.rows)
    )
    body = f'<table style="margin:0">{rows}</table>' if rows else f"<code>{escape(shown.text)}</code>"
    return f'<div><div style="opacity:.7;font-size:.9em">{escape(label)}</div>{body}</div>'
