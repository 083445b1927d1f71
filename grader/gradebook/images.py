"""The images that a written answer shows: pasted into its cell, or handed in beside the notebook."""

import base64
import mimetypes
import re
from collections import Counter
from hashlib import sha256
from urllib.parse import unquote

from grader.course.questions import Question
from grader.intake.notebooks import JsonCell, cells_of
from grader.intake.submission import Work

# ![text](target "title"), [text](target) or <img src="target">
_REFERENCE = re.compile(
    r"""!?\[[^][\n]*+\]\(<?(?P<link>(?:[^()\n"<>]|\([^()\n]*+\))++)>?\s*+(?:"[^"\n]*+")?\)"""
    r"""|<img\s[^<>]*?src=["'](?P<tag>[^"'\n]++)["'][^<>]*+>"""
)
_PASTED = "attachment:"
_SHOWN = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_MAX_SHOWN = 20  # in one answer, so that many mentions of one large image cannot fill the memory


def refers_to_files(answer: str) -> bool:
    return _REFERENCE.search(answer) is not None


def images_digest(answer: str, work: Work) -> str:
    """Changes when a file that the answer refers to does; "" if it refers to none.

    Jupyter may call every pasted image "image.png", so all of that name are covered.
    """
    files = _files(answer, work, cells_of(work.content))
    found = [address.partition(",")[2] for namesakes in files.values() for address in namesakes]
    return sha256(" ".join(found).encode(errors="replace")).hexdigest()[:16] if found else ""


def with_images(answer: str, question: Question, work: Work) -> str:
    """The answer's Markdown, with each of its images written out as a `data:` address."""
    cells = cells_of(work.content)
    texts = ["".join(cell.source) for cell in cells]
    signs = [f"({question.name}):", question.prompt.strip().rpartition("\n")[2]]
    start = next((index for sign in signs for index, text in enumerate(texts) if sign in text), 0)
    files = _files(answer, work, cells[start:] + cells[:start])  # the answer's own cells come first
    used: Counter[str] = Counter()

    def write_out(reference: re.Match[str]) -> str:
        target = _target(reference)
        if not (found := files.get(target)) or used.total() >= _MAX_SHOWN:
            return reference[0]
        address = found[used[target] % len(found)]
        used[target] += 1
        return f"![]({address})" if address.startswith(tuple(f"data:{k};" for k in _SHOWN)) else reference[0]

    return _REFERENCE.sub(write_out, answer)


def _target(reference: re.Match[str]) -> str:
    return unquote(reference["link"] or reference["tag"]).strip().removeprefix("./")


def _files(answer: str, work: Work, cells: list[JsonCell]) -> dict[str, list[str]]:
    """For each name that the answer refers to, the files of that name as `data:` addresses."""
    files: dict[str, list[str]] = {_target(reference): [] for reference in _REFERENCE.finditer(answer)}
    for name in files.keys() & work.extras.keys():
        data = base64.b64encode(work.extras[name]).decode()
        files[name].append(f"data:{mimetypes.guess_type(name)[0]};base64,{data}")
    for cell in cells:
        for name, bundle in (cell.attachments or {}).items():
            if bundle and (target := _PASTED + unquote(name)) in files:
                kind, lines = next(iter(bundle.items()))
                files[target].append(f"data:{kind};base64,{''.join(''.join(lines).split())}")
    return files
