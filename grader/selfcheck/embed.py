"""The stub's setup cell: the checker and the recording, packed into the notebook itself.

A student then needs one file and installs nothing, which is what makes it work on Colab.
"""

import ast
import base64
import bz2
import hashlib
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from grader.course.version import stamp
from grader.i18n import _, catalogue, key, speaking
from grader.loading.passages import SELF_CHECK
from grader.selfcheck import package
from grader.selfcheck.minify import without_comments
from grader.selfcheck.recording import Recording, compressed

if TYPE_CHECKING:
    from grader.judge.judge import Judge

TARGET_BYTES = 86_000
MAX_UNPACKED_BYTES = 2**26
_PAYLOAD = re.compile(r'_start_self_check\(\s*"""([^"]+)"""\s*\)')
_UNPACK = "grader.selfcheck.unpack"
_compress = lru_cache(maxsize=8)(bz2.compress)  # the code stays the same while a recording is trimmed

# No blank lines: in a notebook that is exported as a script, the loader skips up to the first of them.
# The payload is one line, so an opened cell is short. JupyterLite loads a library only if a cell imports it.
# It holds the code, which bz2 packs best, and then the recording, which lzma does.
_CELL = f'''# {SELF_CHECK}
# @title {{title}}
{{stamp}}
def _start_self_check(payload):
    import base64, bz2, lzma, numpy
    try:
        first = bz2.BZ2Decompressor()
        code, header = first.decompress(base64.b85decode(payload)).split(b"\\0")
        recording = lzma.decompress(first.unused_data)
    except (ValueError, OSError, lzma.LZMAError):
        advice = {{damaged!r}}
        print(advice)
        return lambda *name: print(advice)
    loader = dict(__name__="loader")
    exec(code, loader)
    return loader["start"](header, recording, globals())
check = _start_self_check("""{{payload}}""")'''


def setup_cell(judge: "Judge", lang: str) -> str:
    return _packed(recording_of(judge), judge, lang, _fingerprint(judge, lang))


def recording_of(judge: "Judge") -> Recording:
    """What the topic's stubs hold, in every language: as much as there is room for."""
    from grader.selfcheck.record import record  # these need the judge, which `grader check` does without
    from grader.selfcheck.trim import trimmed

    fingerprints = {lang: _fingerprint(judge, lang) for lang in judge.topic.languages}

    def fits(recording: Recording) -> bool:
        cells = (_packed(recording, judge, *each) for each in fingerprints.items())
        return all(len(cell.encode()) < TARGET_BYTES for cell in cells)

    return trimmed(record(judge), fits)


def _packed(recording: Recording, judge: "Judge", lang: str, fingerprint: str) -> str:
    topic, modules = judge.topic, package.needed_by(judge.exercises)
    messages, ours = topic.messages(lang), catalogue(lang)
    # The rest of the topic's catalogue stays out: it may give answers away.
    texts = [*package.messages_in(modules), *map(key, _other_texts(recording))]
    own = {text: messages[text] for text in texts if messages.get(text) != ours.get(text)}

    def numbered(text: str) -> str:
        """Hints and titles travel as messages, because prose packs better beside the code."""
        own[number := f"#{len(own)}"] = messages.get(key(text), text)
        return number

    exercises = [
        replace(
            each,
            hints={name: numbered(hint) for name, hint in each.hints.items()},
            tests=[replace(test, title=numbered(test.title)) for test in each.tests],
        )
        for each in recording.exercises
    ]
    modules = package.translated(modules, messages)
    loader = modules.pop(_UNPACK)
    header = {
        "modules": modules,
        "messages": own,
        "variables": recording.variables,
        "fingerprint": fingerprint,
    }
    header |= {"topic": topic.name, "lang": lang, "files": list(topic.modules)}  # for `submit`
    code = _compress(f"{loader}\0{json.dumps(header, ensure_ascii=False)}".encode())
    payload = base64.b85encode(code + compressed(replace(recording, exercises=exercises)))
    return _cell(payload.decode(), judge, lang)


def _other_texts(recording: Recording) -> Iterator[str]:
    """Those that are translated only when they are shown: pictures' labels, and public tests' messages."""
    for exercise in recording.exercises:
        nodes = (node for test in exercise.tests for node in ast.walk(ast.parse(test.source)))
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        for value in vars(exercise.picture).values() if exercise.picture else ():
            values += value if type(value) in (list, tuple) else [value]
        yield from (value for value in values if type(value) is str)


def contents(cell: str) -> dict[str, bytes]:
    """What a setup cell holds, by name; nothing if it is not one, or is damaged."""
    payload = found[1] if (found := _PAYLOAD.search(cell)) else ""
    with suppress(ValueError, LookupError, TypeError, AttributeError, OSError, zlib.error, lzma.LZMAError):
        if payload[0].isspace():  # as Gradewell 0.1 wrote it
            files = json.loads(zlib.decompressobj().decompress(base64.b64decode(payload), MAX_UNPACKED_BYTES))
            return {name: text.encode("latin-1") for name, text in files.items()}
        first, second = bz2.BZ2Decompressor(), lzma.LZMADecompressor()
        _code, text = first.decompress(base64.b85decode(payload), MAX_UNPACKED_BYTES).split(b"\0")
        recording = second.decompress(first.unused_data, MAX_UNPACKED_BYTES)
        if second.eof:
            header = json.loads(text)
            texts = header["modules"] | {name: header[name] for name in ("lang", "fingerprint")}
            texts["messages.json"] = json.dumps(header["messages"], ensure_ascii=False)
            texts["messages.txt"] = "\n".join(header["messages"].values())  # for the search for leaks
            return {name: text.encode() for name, text in texts.items()} | {"recording": recording}
    return {}


def is_current(cell: str, judge: "Judge", lang: str) -> bool:
    """Whether it was made from today's sources. Its numbers may be another machine's, in the last digit."""
    found = _PAYLOAD.search(cell)
    is_intact = found is not None and cell == _cell(found[1], judge, lang)
    return is_intact and contents(cell).get("fingerprint") == _fingerprint(judge, lang).encode()


def _cell(payload: str, judge: "Judge", lang: str) -> str:
    with speaking(judge.topic.messages(lang)):
        title = _("Run this cell first: it sets up check().")
        damaged = _("The setup cell is damaged: paste a new one below it, from a fresh copy of this file.")
    return _CELL.format(title=title, damaged=damaged, stamp=stamp(judge.topic), payload=payload)


def _fingerprint(judge: "Judge", lang: str) -> str:
    """Of all that the cell is made from, less comments, deadlines and the messages that it does not use."""
    topic, settings = judge.topic, judge.topic.settings
    modules = package.translated(package.needed_by(judge.exercises), topic.messages(lang))
    rules = settings.seconds, settings.follow_through, settings.forbid, settings.seed_each_cell
    made_of = [modules, rules, [each.name for each in topic.questions]]
    digest = hashlib.sha256(json.dumps(made_of, sort_keys=True).encode())
    for path, content in topic.files().items():
        if path.endswith(".py"):
            with suppress(SyntaxError, ValueError):
                content = without_comments(content.decode("utf-8-sig")).encode()
        digest.update(b"" if path.endswith("/topic.toml") else content.replace(b"\r\n", b"\n"))
    return digest.hexdigest()
