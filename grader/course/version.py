"""Tell which topic, and which release of it, a student's notebook was made from."""

import ast
import hashlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from grader.course.lesson import Lesson, defined_names, definitions
from grader.loading.document import Document
from grader.loading.passages import SELF_CHECK
from grader.loading.places import PLACE

if TYPE_CHECKING:
    from grader.course.topic import Topic

_STAMP = re.compile(r"# Gradewell release ([0-9a-f]{8}) of ([^\n]{1,80})")
_CHECK = re.compile(r"""(?m)^check\(["']([^"'\n]{1,80})["']\)""")
_OLDER = "The notebook was made from another release of this assignment."


def version_of(topic: "Topic") -> str:
    """Changes with the names and parameters that a submission must have, and not with wording or tests."""
    lessons = [Lesson(topic), *(blanks.lesson for blanks in topic.module_blanks.values() if blanks)]
    outline = sorted({line for lesson in lessons for line in _outline(lesson, topic.marked_names)})
    return hashlib.sha256("\n".join(outline).encode()).hexdigest()[:8]


def _outline(lesson: Lesson, marked: frozenset[str]) -> Iterator[str]:
    yield from (label for cell in lesson.cells for label in PLACE.findall(cell.source))
    yield from lesson.defined & marked
    for definition in (each for statement in lesson.statements for each in definitions(statement.node)):
        if not definition.name.startswith("_"):
            parameters = ast.walk(getattr(definition, "args", ast.Pass()))
            yield f"{definition.name}{[each.arg for each in parameters if isinstance(each, ast.arg)]}"


def stamp(topic: "Topic") -> str:
    """A comment, because Colab, `nbstripout` and export as a script all keep comments and drop metadata."""
    return f"# Gradewell release {topic.version} of {topic.name}"


def other_release(topic: "Topic", document: Document) -> str:
    code = "\n".join(cell.source for cell in document.cells if cell.kind == "code")
    if stamps := dict(_STAMP.findall(code)):
        if topic.version in stamps:
            return ""
        names = sorted(name.strip() for name in stamps.values())
        return _OLDER if topic.name in names else f"The notebook was made for another assignment, {names[0]}."

    # No stamp: the notebook is from Gradewell 0.1 or from another tool, or its student wrote it afresh.
    defined = defined_names(code)
    ours = {name for cell in topic.document.cells for name in defined_names(cell.source)}
    shared, foreign = defined & ours, defined - ours - topic.marked_names
    helpers = {word for line in code.split("\n") if line[:1].isspace() for word in re.findall(r"\w+", line)}
    if len(shared) < len(ours) / 2 and len(foreign) > max(len(shared), 1) and foreign - helpers:
        return "The notebook seems to be for another assignment: most of its functions are not in this one."
    if SELF_CHECK in code and (checked := set(_CHECK.findall(code))):
        renamed, added = checked - topic.marked_names, (topic.marked_names & ours) - checked - defined
        return _OLDER if renamed or added else ""
    return ""
