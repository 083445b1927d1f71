"""The Jinja environment that every page is rendered in."""

from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader
from jinja2.bccache import Bucket
from markupsafe import Markup

from grader.i18n import _
from grader.reports import repairs
from grader.text import encodable

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the templates inside the package; a checkout keeps them beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


@lru_cache(maxsize=256)
def points(score: float | None) -> str:
    """A score with at most two decimals. No score is a dash, never a zero."""
    return "–" if score is None else f"{round(score, 2) + 0.0:.10g}"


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


FILTERS = {**repairs.FILTERS, "points": points, "prose": markdown}
OPTIONS: dict[str, Any] = {
    "autoescape": True,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "auto_reload": False,
    "bytecode_cache": _CompiledTemplates(str(Path(__file__).with_name("__pycache__"))),
}


def environment(course_templates: Path | None = None) -> Environment:
    """Our templates, each overridden by a file of the same name in `course_templates`."""
    return _environment(course_templates, fingerprint(course_templates) if course_templates else b"")


def fingerprint(course_templates: Path) -> bytes:
    """It changes when any of the course's own templates does."""
    files = sorted(filter(Path.is_file, course_templates.rglob("*")))
    return b"".join(sha256(path.read_bytes()).digest() for path in files)


@lru_cache(maxsize=8)
def _environment(course_templates: Path | None, _fingerprint: bytes) -> Environment:
    folders = [course_templates, TEMPLATES] if course_templates else [TEMPLATES]
    env = Environment(loader=FileSystemLoader(folders, encoding="utf-8-sig"), **OPTIONS)
    env.globals["_"] = _
    env.filters.update(FILTERS)
    return env
