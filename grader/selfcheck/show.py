"""The self-check's results, as text for a terminal and as HTML for a notebook. There is no Jinja here."""

import base64
import sys
from collections.abc import Iterator, Sequence
from html import escape

from grader.feedback.display import plain
from grader.feedback.wording import html_of, where
from grader.i18n import _
from grader.results import Evidence, FaultyLine, Place, Shown, Verdict
from grader.selfcheck.recording import Recording
from grader.selfcheck.replay import Checked

MAX_PRINTED = 1000
_GOOD, _BAD, _DOUBT, _PLAIN = "#2e9e5b", "#d9534f", "#c77c02", "#888"  # each reads on light and on dark
_SMALL = "opacity:.7;font-size:.9em"


def _heading(checked: Checked) -> tuple[str, str, str]:
    """A sign, the verdict in words, and a colour."""
    verdict, coverage = checked.result.verdict, checked.coverage
    if verdict is Verdict.NOT_ATTEMPTED:
        return "–", _("Not attempted"), _PLAIN
    if verdict is not Verdict.PASSED:
        words = {Verdict.CRASHED: _("Crashed"), Verdict.TIMED_OUT: _("Timed out")}
        return "✗", words.get(verdict, _("Wrong")), _BAD
    if checked.warnings:
        return "!", _("Your file differs from what was checked"), _DOUBT
    if not coverage.begun:
        return "?", _("Not checked here"), _PLAIN
    if coverage.is_cut_short:
        return "?", _("Only partly checked"), _DOUBT
    is_whole = len(coverage.finished) == len(checked.exercise.tests)
    return "✓", _("Passed") if is_whole else _("Passed the tests that run here"), _GOOD


def _messages(checked: Checked) -> Iterator[str]:
    yield from filter(None, [*checked.warnings, checked.result.message])
    if (evidence := checked.result.evidence) and evidence.condition:
        yield evidence.condition
    if helpers := ", ".join(checked.result.helped_by):
        if checked.coverage.is_cut_short:
            text = _("This calls {names}, which does not pass yet. Mend that first, then check again.")
        else:
            text = _(
                "This calls {names}, which does not pass yet, "
                "so it was checked with right results in its place."
            )
        yield text.format(names=helpers)


def _remarks(checked: Checked) -> Iterator[str]:
    yield from filter(None, [checked.unsaved, *checked.notes])
    if checked.result.verdict is not Verdict.PASSED:
        return
    if any(checked.exercise.kinds.values()) and not checked.coverage.begun:
        yield _("Only the kind of value is checked here, not the value itself.")
    for test in checked.exercise.tests:
        if test not in checked.coverage.finished:
            yield _("The final grade also checks: {title}").format(title=_(test.title))


def _printed(checked: Checked) -> str:
    return plain(checked.coverage.printed.rstrip(), MAX_PRINTED)


def summary(results: Sequence[Checked], recording: Recording) -> Iterator[str]:
    passed = sum(checked.passes for checked in results)
    yield _("{passed} of {total} exercises pass the self-check.").format(passed=passed, total=len(results))
    right = [checked for checked in results if checked.result.verdict is Verdict.PASSED]
    if names := [each.exercise.name for each in right if not each.coverage.begun]:
        yield _("Not checked here: {names}.").format(names=", ".join(names))
    if names := [each.exercise.name for each in right if each.warnings or each.unsaved]:
        text = _("The saved file may score less on {names}. See the notes above.")
        yield text.format(names=", ".join(names))
    if written := ", ".join(recording.written):
        yield _("A person will mark your written answers: {names}.").format(names=written)


def as_text(results: Sequence[Checked], closing: Sequence[str]) -> str:
    lines = []
    for checked in results:
        sign, verdict, _colour = _heading(checked)
        result = checked.result
        place = result.evidence and result.evidence.place
        details = [
            *_messages(checked),
            place and f"{where(place)}: {place.text}",
            *(f"{where(line.place)}: {line.place.text}\n{line.advice}" for line in result.lines),
            result.hint and f"{_('Hint')}: {result.hint}",
            _printed(checked) and f"{_('Your code printed:')}\n{_printed(checked)}",
            *_remarks(checked),
        ]
        lines.append(f"{sign} {result.name}: {verdict}")
        lines += (f"    {line}" for detail in details if detail for line in detail.split("\n"))
    return plain("\n".join([*lines, *closing]), sys.maxsize)


def as_html(results: Sequence[Checked], closing: Sequence[str]) -> str:
    parts = []
    for checked in results:
        sign, verdict, colour = _heading(checked)
        result, printed = checked.result, escape(_printed(checked))
        hint = f"<b>{escape(_('Hint'))}</b> {html_of(result.hint)}" if result.hint else ""
        parts += [
            f'<div style="border-left:4px solid {colour};margin:.4em 0;padding:.2em .8em">',
            f'<b style="color:{colour}">{sign} {escape(verdict)}</b> <code>{escape(result.name)}</code>',
            *(_block(html_of(message).replace("\n", "<br>")) for message in _messages(checked)),
            *map(_faulty, result.lines),
            _block(hint, "background:rgba(80,140,220,.14);padding:.4em .6em;border-radius:4px"),
            _evidence(result.evidence) if result.evidence else "",
            printed
            and _block(escape(_("Your code printed:")), _SMALL) + f'<pre style="margin:0">{printed}</pre>',
            _block("<br>".join(map(html_of, _remarks(checked))), _SMALL),
            "</div>",
        ]
    parts += (_block(escape(line), "font-weight:bold" * (not index)) for index, line in enumerate(closing))
    body = plain("".join(parts), sys.maxsize)
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:52em">{body}</div>'


def _line(place: Place) -> str:
    return f"{html_of(where(place))}: <code>{escape(place.text)}</code>"


def _faulty(line: FaultyLine) -> str:
    trace = _value("", Shown("", rows=(line.variables, *line.values))) if line.values else ""
    return _block(_line(line.place)) + _block(html_of(line.advice)) + trace


def _picture(svg: str) -> str:
    """An image, because in an untrusted notebook Jupyter keeps only the text of an inline SVG."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    caption = _("Your result and the expected one, on other data than the case above.")
    return f'<img src="{source}" alt="" style="max-width:100%">{_block(escape(caption), _SMALL)}'


def _block(html: str, style: str = "") -> str:
    return f'<div style="margin:.3em 0;{style}">{html}</div>' if html else ""


def _evidence(evidence: Evidence) -> str:
    labelled: list[tuple[str, Shown | None]] = [(shown.label, shown) for shown in evidence.arguments]
    labelled += [(_("Your result"), evidence.got), (_("Expected"), evidence.expected)]
    values = [_value(label, shown) for label, shown in labelled if shown]
    has_table = any(shown and shown.rows for _label, shown in labelled)  # otherwise the message has it all
    return (
        _block(_line(evidence.place) if evidence.place else "")
        + _block("".join(values) if has_table else "", "display:flex;flex-wrap:wrap;gap:.4em 1.6em")
        + _block(evidence.picture and _picture(evidence.picture))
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
    return f'<div><div style="{_SMALL}">{escape(label)}</div>{body}</div>'
