"""A cell of an old notebook, with the markers, points and settings that are written in it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grader.authoring.importers.assignment import Code, Prose
from grader.course.markers import find_regions, where
from grader.errors import TopicError
from grader.loading.document import Cell


class Line(NamedTuple):
    text: str
    inside: bool  # whether the old tool's markers enclosed it


@dataclass(frozen=True, kw_only=True)
class OldCell(Cell):
    path: Path
    images: Mapping[str, Any]  # those pasted into it
    output: str  # the text that was saved with it

    @property
    def place(self) -> str:
        return where(self.path, self)

    def prose(self, text: str | None = None) -> Prose:
        """Its text, or a part of that, with its images."""
        return Prose(self.source if text is None else text, self.images)

    def split(self, marker: str) -> list[Line]:
        """Its lines, less those with a marker: a pattern that captures BEGIN or END, and then the kind."""
        regions = find_regions(self.path, self, re.compile(marker))
        markers = {number for region in regions for number in (region.first, region.last)}
        lines = enumerate(self.source.split("\n"), 1)
        return [Line(text, any(n in region for region in regions)) for n, text in lines if n not in markers]


def joined(lines: Iterable[Line], inside: bool | None = None) -> str:
    """All these lines, or only those inside the markers or outside them."""
    return "\n".join(line.text for line in lines if inside in (None, line.inside))


def as_code(lines: list[Line], locked: bool = False) -> Code:
    return Code(joined(lines), frozenset(n for n, line in enumerate(lines, 1) if line.inside), locked)


def checked_points(place: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e9:
        raise TopicError(f"{place}: points must be a number of 0 or more, not {value!r}.")
    return float(value)


def read_yaml(place: str, text: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise TopicError(f"{place}: this is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise TopicError(f"{place}: write these settings as lines of 'key: value'.")
    return settings
