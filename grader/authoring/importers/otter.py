"""Read an Otter Assign master notebook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grader.authoring.importers.assignment import Manual, OldAssignment, Prose, fenced, secret, together
from grader.authoring.importers.cell import Line, OldCell, as_code, checked_points, joined, read_yaml
from grader.authoring.importers.otter_tests import read_tests
from grader.errors import TopicError

_FENCE = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_BORDER = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.IGNORECASE)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.IGNORECASE)
IGNORED = re.compile(r"##?\s*ignore", re.IGNORECASE)
_SOLUTION_LINE = re.compile(r"\s*# ?(SOLUTION( NO PROMPT)?|SEED)\s*$")
_STARTER_CODE = re.compile(r"(?ms)^[^\n]*(?:\"{3}|'{3})\s*# BEGIN PROMPT *\n(.*?)^[^\n]*# END PROMPT *$\n?")


@dataclass
class _Question:
    cell: OldCell
    settings: dict[str, Any]
    tests: list[OldCell] = field(default_factory=list)
    template: list[Prose] = field(default_factory=list)
    written: list[Prose] = field(default_factory=list)
    code: list[str] = field(default_factory=list)


def _unfenced(cells: Sequence[OldCell]) -> Iterator[OldCell]:
    """A fence tagged `otter` stands for a raw cell, in editors that have none."""
    for cell in cells:
        parts = _FENCE.split(cell.source) if cell.kind == "markdown" else [cell.source]
        for index, text in enumerate(parts):
            if text.strip() and not IGNORED.match(text):
                yield replace(cell, kind="raw" if index % 2 else cell.kind, source=text.strip("\n"))


def is_otter(cells: Sequence[OldCell]) -> bool:
    return any(cell.kind == "raw" and _BORDER.match(cell.source) for cell in _unfenced(cells))


def read_otter(path: Path, cells: Sequence[OldCell]) -> OldAssignment:
    reader = _MasterReader(OldAssignment(path, "Otter"))
    for cell in _unfenced(cells):
        reader.read(cell)
    if reader.question:
        raise TopicError(f"{reader.question.cell.place}: this question has no '# END QUESTION'.")
    return reader.assignment


class _MasterReader:
    def __init__(self, assignment: OldAssignment) -> None:
        self.assignment = assignment
        self.settings: dict[str, Any] = {}
        self.question: _Question | None = None
        self.open: list[str] = []

    def read(self, cell: OldCell) -> None:
        block = self.open[-1] if self.open else ""
        if cell.kind == "raw" and _CONFIG.match(cell.source):
            self._configure(cell)
        elif cell.kind == "raw" and (border := _BORDER.match(cell.source)):
            self._cross(cell, border[1].upper(), border[2].upper())
        elif self.question and block == "TESTS":
            self.question.tests += [cell] * (cell.kind == "code")
        else:
            lines = cell.split(r"#\s*(BEGIN|END)\s*(IGNORE)")
            kept = (line for line in lines if not line.text.rstrip().endswith("# IGNORE"))
            cell = replace(cell, source=joined(kept, inside=False))
            if cell.kind == "code":
                self._code(cell, block)
            elif self.question and block in ("PROMPT", "SOLUTION"):
                (self.question.template if block == "PROMPT" else self.question.written).append(cell.prose())
            else:
                self.assignment.blocks.append(cell.prose())

    def _configure(self, cell: OldCell) -> None:
        settings = read_yaml(cell.place, cell.source)
        if shared := settings.get("config_file"):
            text = (cell.path.parent / str(shared)).read_text(encoding="utf-8-sig")
            settings = read_yaml(cell.place, text) | settings
        self.settings |= settings
        for key in ("files", "student_files", "autograder_files"):
            listed = settings.get(key) or []
            files = self.assignment.secret_files if key == "autograder_files" else self.assignment.files
            files += map(str, listed if isinstance(listed, list) else [listed])
        match settings:
            case {"seed": {"variable": str(variable), "autograder_value": int(seed)}}:
                self.assignment.seed, self.assignment.seed_variable = seed, variable
            case {"generate": {"seed": int(seed), **others}}:
                self.assignment.seed = seed
                self.assignment.seed_variable = str(others.get("seed_variable") or "")
        if settings.get("plugins"):
            self.assignment.notes.append("Otter's plugins are not carried over.")

    def _cross(self, cell: OldCell, edge: str, block: str) -> None:
        expected = [block] if edge == "END" else ["QUESTION"] * (block != "QUESTION")
        if self.open[-1:] != expected:
            inside = f"inside a {self.open[-1]} block" if self.open else "outside a question"
            raise TopicError(f"{cell.place}: '# {edge} {block}' cannot stand {inside}.")
        self.open = [*self.open, block] if edge == "BEGIN" else self.open[:-1]
        if block == "QUESTION" and self.question:
            self._finish(self.question)
            self.question = None
        elif block == "QUESTION":
            self.question = _Question(cell, read_yaml(cell.place, cell.source))
            if self.question.settings.get("name") in (None, ""):
                raise TopicError(f"{cell.place}: this question has no name.")

    def _code(self, cell: OldCell, block: str) -> None:
        source = _STARTER_CODE.sub(lambda found: re.sub(r"(?m)^( *)(?=\S)", r"\1# ", found[1]), cell.source)
        match self.settings:
            case {"seed": {"variable": str(variable), "student_value": int(seed)}}:  # the other is secret
                source = re.sub(rf"(?m)^([ \t]*{re.escape(variable)} *= *)[^=].*", rf"\g<1>{seed}", source)
        lines = []
        for text, inside in replace(cell, source=source).split(r"#\s*(BEGIN|END) (SOLUTION)"):
            tag = _SOLUTION_LINE.search(text)
            bare = re.sub(r"\s*# (BEGIN|END) PROMPT\s*$", "", _SOLUTION_LINE.sub("", text))
            lines.append(Line(bare, inside or bool(tag and tag[1] != "SEED")))
        self.assignment.blocks.append(as_code(lines))
        if self.question and block == "SOLUTION":
            self.question.code.append(joined(lines))

    def _finish(self, question: _Question) -> None:
        name, place, assignment = str(question.settings["name"]), question.cell.place, self.assignment
        style = self.settings.get("tests")
        are_doctests = not (isinstance(style, dict) and style.get("ok_format") is False)
        tests = read_tests(place, question.settings, question.tests, are_doctests)
        if question.settings.get("manual"):
            points = 0 if tests else checked_points(place, question.settings.get("points") or 0)
            model = together([*question.written, Prose(fenced(question.code))])
            if question.code:
                assignment.blocks += [*question.template, Manual(name, points, model)]
            else:
                assignment.ask(name, points, model, together(question.template))
            if tests:
                assignment.notes.append(f"{name} is manual but has tests. As in Otter, they earn its points.")
        else:
            assignment.blocks += question.template
            assignment.blocks += (replace(part, text=secret(part.text)) for part in question.written)
            if not tests:
                assignment.notes.append(
                    f"{name} is not manual and has no tests. As in Otter, it earns nothing."
                )
        assignment.blocks += tests
