"""The Jinja environment that every page is rendered in."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader
from jinja2.bccache import Bucket
from markupsafe import Markup

from grader.feedback.wording import html_of, where
from grader.i18n import _
from grader.reports.repairs import difference
from grader.text import encodable

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the templates inside the package; a checkout keeps them beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


@lru_cache(maxsize=256)
def points(score: float | None) -> str:
    """A score with at most two decimals. No score is a dash, never a zero."""
    return "–" if score is None else f"{round(score, 2) + 0.0:.10g}"


@lru_cache(maxsize=256)  # the tests' titles and the hints come up in report after report
def prose(text: str) -> Markup:
    """One of our messages, in which only `backticks` mean anything."""
    return Markup(html_of(text))


def markdown(text: str) -> Markup:
    """A written answer or its prompt. The import waits until one is met, since most reports have none."""
    from grader.reports import markup

    return markup.prose(encodable(text))


class _CompiledTemplates(FileSystemBytecodeCache):
    """Kept beside Python's own bytecode and, like that, done without where the folder is read-only."""

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return super().get_cache_key(name, ascii(filename))  # a path need not be valid Unicode

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


FILTERS = {"difference": difference, "where": where, "points": points, "ticks": prose, "prose": markdown}
OPTIONS: dict[str, Any] = {
    "autoescape": True,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "auto_reload": False,
    "bytecode_cache": _CompiledTemplates(str(Path(__file__).with_name("__pycache__"))),
}


@cache
def environment(course_templates: Path | None = None) -> Environment:
    """Our templates, each overridden by a file of the same name in `course_templates`."""
    folders = [course_templates, TEMPLATES] if course_templates else [TEMPLATES]
    env = Environment(loader=FileSystemLoader(folders, encoding="utf-8-sig"), **OPTIONS)
    env.globals["_"] = _
    env.filters.update(FILTERS)
    return env
