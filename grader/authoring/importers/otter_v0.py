"""Otter's older format, which Otter 5 removed: fences in Markdown cells, and `# TEST` comments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.authoring.importers.assignment import secret
from grader.authoring.importers.cell import OldCell
from grader.authoring.importers.otter import IGNORED

_SETTINGS = re.compile(r"(?ms)^[ \t]*```\s*BEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_TEST = re.compile(r'##?\s*(hidden\s*)?test|"""\s*#\s*BEGIN\s*TEST\s*CONFIG', re.IGNORECASE)
_WRITTEN_SOLUTION = re.compile(r"(?im)^(<strong>|\*\*)solution:?(</strong>|\*\*)")


def in_current_format(cells: Sequence[OldCell]) -> Iterator[OldCell]:
    """A question is its description, then one cell with the answer, then any tests."""
    waiting, has_questions = [cell for cell in cells if not IGNORED.match(cell.source)], False

    def borders(cell: OldCell, *texts: str) -> list[OldCell]:
        return [replace(cell, kind="raw", source=f"# {text}") for text in texts]

    def is_test(cell: OldCell) -> bool:
        return cell.kind == "code" and bool(_TEST.match(cell.source))

    def is_written(cell: OldCell) -> bool:
        return cell.kind == "markdown" and bool(_WRITTEN_SOLUTION.search(cell.source))

    while waiting:
        cell = waiting.pop(0)
        found = _SETTINGS.search(cell.source) if cell.kind == "markdown" else None
        if has_questions and is_test(cell) and "hidden" in cell.source.partition("\n")[0].lower():
            yield from borders(cell, "BEGIN TESTS")  # is refused there. As a lesson's cell, it would leak.
        elif not found:
            yield replace(cell, source=secret(cell.source)) if is_written(cell) else cell
        elif found[1] == "ASSIGNMENT":
            yield from borders(cell, f"ASSIGNMENT CONFIG\n{found[2]}")
        else:
            has_questions = True
            yield from borders(cell, f"BEGIN QUESTION\n{found[2]}")
            yield replace(cell, source=_SETTINGS.sub("", cell.source))
            while waiting and waiting[0].kind != "code" and not _SETTINGS.search(waiting[0].source):
                if is_written(waiting[0]):
                    break
                yield waiting.pop(0)
            if waiting and not (is_test(waiting[0]) or _SETTINGS.search(waiting[0].source)):
                yield from [*borders(cell, "BEGIN SOLUTION"), waiting.pop(0), *borders(cell, "END SOLUTION")]
            yield from borders(cell, "BEGIN TESTS")
            while waiting and is_test(waiting[0]):
                yield waiting.pop(0)
            yield from borders(cell, "END TESTS", "END QUESTION")
