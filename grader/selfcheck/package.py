"""The modules that travel inside a stub. They may import one another, numpy and the standard library."""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import grader
from grader.i18n import key
from grader.selfcheck import minipytest
from grader.selfcheck.minify import STRING, minified

if TYPE_CHECKING:
    from grader.judge.exercises import Exercise

ALWAYS = """
    i18n results loading/names scoring/*
    values/calling values/close values/figures values/kinds values/labels values/libraries
    values/objects values/outcome values/record values/wire
    feedback/* feedback/case/* feedback/hints/*
    repair/advice repair/closeness repair/edits repair/layout repair/listing repair/local repair/screen
    repair/ranking repair/scope repair/search repair/trace
    selfcheck/live selfcheck/notebook selfcheck/pending selfcheck/recording selfcheck/replay
    selfcheck/saved selfcheck/show selfcheck/submit selfcheck/unpack
"""
FOR_PUBLIC_TESTS = "selfcheck/public selfcheck/minipytest values/observe"
_MESSAGE = re.compile(rf"\b_\(({STRING})\)")


def needed_by(exercises: Iterable["Exercise"]) -> dict[str, str]:
    has_public = any(test.public for exercise in exercises for test in exercise.tests)
    return sources(ALWAYS + FOR_PUBLIC_TESTS * has_public)


@cache
def sources(patterns: str) -> dict[str, str]:
    """Each module's code by its dotted name, made small."""
    root = Path(grader.__file__).parent
    paths = (path for pattern in patterns.split() for path in sorted(root.glob(f"{pattern}.py")))
    modules = {
        ".".join(path.relative_to(root.parent).with_suffix("").parts): path.read_text("utf-8")
        for path in paths
        if path.stem != "__init__"
    }
    return minified(modules, {"start", *vars(minipytest)})  # what the setup cell and public tests look up


def messages_in(modules: Mapping[str, str]) -> list[str]:
    return [key(ast.literal_eval(text)) for code in modules.values() for text in _MESSAGE.findall(code)]


def translated(modules: Mapping[str, str], messages: Mapping[str, str]) -> dict[str, str]:
    """With each message in the students' language, so that the English takes no room."""

    def in_its_place(found: re.Match[str]) -> str:
        text = ast.literal_eval(found[1])
        return repr(messages.get(key(text), text))

    return {name: _MESSAGE.sub(in_its_place, code) for name, code in modules.items()}
