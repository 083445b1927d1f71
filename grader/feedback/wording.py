"""Wording that reports and the self-check share. It needs neither numpy nor Jinja."""

import re
from html import escape

from grader.i18n import _
from grader.results import Place


def where(place: Place) -> str:
    return (_("Cell {cell}, line {line}") if place.cell else _("Line {line}")).format(**vars(place))


def html_of(text: str) -> str:
    """Only `backticks` mean anything."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text))
