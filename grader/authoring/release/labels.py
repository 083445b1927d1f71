"""The words in a lesson's code, docstrings and labels: their translation, and a font that can draw it.

A label is a string that no exercise depends on. Its entry in the catalogue has the context "code", so the
translation of some other text can never change what a notebook's code does.
"""

import ast
import base64
import inspect
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import cast

import polib

from grader.course import cuts
from grader.course.blanks import Blanks
from grader.course.lesson import Definition, parse_cell
from grader.course.topic import Topic
from grader.errors import TopicError
from grader.i18n import _
from grader.loading.document import Cell

CONTEXT = "code"
_FIELD = re.compile(r"(\{\d+\})")
_FONT_CELL = """\
# @title Font for the plots
def _add_font(packed):
    import base64, pathlib, matplotlib, matplotlib.font_manager as fonts

    path = pathlib.Path(matplotlib.get_cachedir(), "{name}")
    path.write_bytes(base64.b64decode(packed))
    fonts.fontManager.ttflist.append(fonts.FontEntry(fname=str(path), name=path.stem, size="scalable"))
    matplotlib.rcParams["font.family"] = ["sans-serif", path.stem]


_add_font("{packed}")"""

String = ast.Constant | ast.JoinedStr


def _strings(node: ast.AST) -> Iterator[String]:
    """The strings in code, but for docstrings and settings such as `color="white"`."""
    match node:
        case ast.Expr(ast.Constant()):
            pass
        case ast.keyword(str(name), ast.Constant()) if not re.search("label|title", name):
            pass
        case ast.Constant(str()) | ast.JoinedStr():
            yield node
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings(child)


def _template(node: String) -> tuple[str, dict[str, str]]:
    """A string's text and its fields. `f"rate {r:.2f}"` gives "rate {0}", and {"{0}": "{r:.2f}"}."""
    text, fields = "", dict[str, str]()
    for part in node.values if isinstance(node, ast.JoinedStr) else [node]:
        if isinstance(part, ast.Constant):
            text += str(part.value)
        else:
            text += (field := f"{{{len(fields)}}}")
            fields[field] = ast.unparse(part)
    return text, fields


def labels(blanks: Blanks) -> list[str]:
    """The lesson's strings that hold a word, less any that graded code uses too."""
    lesson = blanks.lesson
    graded = lesson.reached(blanks.solution_of(blanks.graded), stop=())
    needed = {node.value for each in graded for node in ast.walk(each.node) if isinstance(node, ast.Constant)}
    shown = (each for each in lesson.statements if each not in graded and each not in blanks.helpers)
    found = (_template(node)[0] for each in shown for node in _strings(each.node))
    return [text for text in dict.fromkeys(found) if text not in needed and re.search("[A-Za-z]{2}", text)]


def locale_file(topic: Topic, lang: str, suffix: str) -> Path:
    return topic.folder / "locale" / f"{lang.replace('-', '_')}{suffix}"


def translated_labels(blanks: Blanks, lang: str) -> dict[str, str]:
    path = locale_file(blanks.lesson.topic, lang, ".po")
    entries = polib.pofile(str(path), encoding="utf-8-sig").translated_entries() if path.is_file() else []
    wanted = set(labels(blanks))
    found = {
        entry.msgid: entry.msgstr for entry in entries if entry.msgctxt == CONTEXT and entry.msgid in wanted
    }
    for text, translation in found.items():
        if set(_FIELD.findall(text)) != set(_FIELD.findall(translation)):
            raise TopicError(f"{path}: the translation of {text!r} must keep its fields, such as {{0}}.")
    return found


def docstrings(tree: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    for node in ast.walk(tree):
        if isinstance(node, Definition) and (text := ast.get_docstring(node)):
            yield cast(ast.Expr, node.body[0]).value, text


def _translated(cell: Cell, tree: ast.AST, translations: Mapping[str, str]) -> Iterator[tuple[ast.expr, str]]:
    """Each string that has a translation, and the code to put in its place."""
    for docstring, text in docstrings(tree):
        if (words := inspect.cleandoc(_(text))) != text:
            words = words.replace('"""', "'''") + "\n" * ("\n" in words or words.endswith(('"', "\\")))
            literal = "r" * ("\\" in words) + f'"""{words}"""'
            yield docstring, indent(literal, cuts.indent(cell, docstring.lineno)).lstrip()
    for label in _strings(tree):
        text, fields = _template(label)
        if text in translations:
            quoted = json.dumps(translations[text], ensure_ascii=False)
            parts = (fields.get(p) or p.replace("{", "{{").replace("}", "}}") for p in _FIELD.split(quoted))
            yield label, f"f{''.join(parts)}" if fields else quoted


def translate_code(solution: Path, cell: Cell, translations: Mapping[str, str]) -> str:
    """The cell's code, with its docstrings in the language now spoken, and these labels replaced."""
    code = cell.source.encode()  # a node's columns count bytes
    starts = [0, *(newline.end() for newline in re.finditer(b"\n", code))]
    literals = dict(_translated(cell, parse_cell(solution, cell), translations))
    for node in sorted(literals, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first = starts[node.lineno - 1] + node.col_offset
        last = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        with suppress(SyntaxError, ValueError):  # a string that IPython made from a magic is not there
            if ast.dump(ast.parse(b"(%s)" % code[first:last], mode="eval").body) == ast.dump(node):
                code = code[:first] + literals[node].encode() + code[last:]
    return code.decode()


def font_cell(topic: Topic, lang: str) -> str:
    """Code that gives Matplotlib the font `locale/<lang>.otf` to fall back on, or "" if there is none."""
    path = locale_file(topic, lang, ".otf")
    if not path.is_file():
        return ""
    packed = base64.b64encode(path.read_bytes()).decode()
    return _FONT_CELL.format(name=f"{topic.name}-{path.name}", packed=packed)
