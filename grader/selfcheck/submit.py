"""`submit()`: hand the saved notebook in to the course's site.

The student's link is asked for, and stays in the kernel's memory, so it is never saved into the notebook.
"""

import getpass
import json
import os
import re
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from grader.i18n import _, speaking

_LINK = re.compile(
    r"(https://[^/\s]+|http://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?)/signin/(\w+)", re.ASCII
)
_OURS = re.compile(r"\s*(check|submit)\(")


def start(packed: Mapping[str, Any], names: dict[str, Any]) -> Callable[..., None]:
    """`names` are the notebook's globals."""
    link: list[str] = []  # the site's address and the token, once the site has taken them
    due: list[float] = []  # the deadline, once the site has told it

    def submit(*files: str) -> None:
        with speaking(packed["messages"]):
            if due and due[0] < time.time():  # ask again, so that Run All cannot make anyone late
                text = _(
                    "The deadline has passed. What you hand in now replaces any earlier attempt, and is late."
                )
                print(text)
                link.clear()
            try:
                paths = [*map(Path, files)]
                if not any(path.suffix == ".ipynb" for path in paths):
                    paths.insert(0, _notebook(packed["topic"], names))
                paths += (path for path in map(Path, packed["files"]) if path.is_file() and path not in paths)
                if _is_unsaved(paths[0], names):
                    input(_("Your latest changes are not saved. Save the notebook, then press Enter here."))
                given = link or _ask_for_link()
                answer = _send(given[0], given[1], packed, paths)
                link[:] = given
                print(_told(answer, paths[0]))
                if late := answer["lateness"]:
                    due[:] = [datetime.fromisoformat(late["due"].replace("Z", "+00:00")).timestamp()]
            except (OSError, ValueError, LookupError, EOFError, NotImplementedError) as error:
                link.clear()
                print(_("No receipt: {why}").format(why=error))

    submit.__doc__ = 'Hand in the saved notebook. Name any files of your own too: `submit("helpers.py")`.'
    return submit


def own_notebook(names: Mapping[str, Any]) -> list[Path]:
    """Where VS Code or Jupyter says that the kernel's notebook is."""
    named = [names.get("__vsc_ipynb_file__"), names.get("__session__"), os.environ.get("JPY_SESSION_NAME")]
    return [Path(path) for each in named if each for path in (each, os.path.basename(each))]


def _notebook(topic: str, names: Mapping[str, Any]) -> Path:
    """The kernel's own, or else the only one here that was made from this assignment."""
    stamp = re.compile(rf"# Gradewell release \w+ of {re.escape(topic)}\\")
    here = [path for path in Path().glob("*.ipynb") if stamp.search(path.read_text("utf-8", "replace"))]
    for path in filter(Path.is_file, own_notebook(names) + here * (len(here) == 1)):
        return path
    raise ValueError(_('Name the file, as in `submit("mine.ipynb")`, or hand it in on the course\'s site.'))


def _is_unsaved(path: Path, names: Mapping[str, Any]) -> bool:
    """Whether the last cell that the student ran is missing from the file."""
    shell = names["get_ipython"]() if "get_ipython" in names else None
    ran = [cell for cell in (shell.history_manager.input_hist_raw if shell else ()) if not _OURS.match(cell)]
    if not ran or not ran[-1]:
        return False
    cells = json.loads(path.read_bytes())["cells"]
    return all("".join(cell["source"]).strip() != ran[-1].strip() for cell in cells)


def _ask_for_link() -> list[str]:
    if found := _LINK.fullmatch(getpass.getpass(_("Paste your personal link: ")).strip()):
        return [*found.groups()]
    raise ValueError(_("That is not a personal link. It starts with https:// and has /signin/ in it."))


def _send(site: str, token: str, packed: Mapping[str, Any], paths: list[Path]) -> Any:
    border, body = os.urandom(16).hex(), b""
    for path in paths:
        name = (path.name if path.is_absolute() or path is paths[0] else path.as_posix()).replace('"', "%22")
        head = f'--{border}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body += head.encode() + path.read_bytes() + b"\r\n"
    request = urllib.request.Request(
        f"{site}/api/topics/{urllib.parse.quote(packed['topic'])}/submissions",
        body + f"--{border}--\r\n".encode(),
        {"Content-Type": f"multipart/form-data; boundary={border}", "Accept-Language": packed["lang"]},
    )
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urllib.request.urlopen(request, timeout=120) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        is_ours = error.headers.get_content_type() == "application/json"
        raise ValueError(json.load(error)["error"] if is_ours else error) from None


def _told(answer: Any, path: Path) -> str:
    receipt = answer["receipt"]
    saved = time.strftime("%H:%M:%S", time.localtime(path.stat().st_mtime))
    text = _("Attempt {number} is stored for {student}, at {time} UTC. You saved it at {saved}.")
    lines = [text.format(time=receipt["arrived"][:19].replace("T", " "), saved=saved, **receipt)]
    lines += ("  {name}  SHA-256 {sha256}".format(**file) for file in receipt["files"])
    lines += [_("It is late.")] * bool(answer["lateness"] and answer["lateness"]["days"])
    for each in answer["exercises"]:
        mark = {"passed": "✓", "needs_marking": "…", "grader_error": "…"}.get(each["verdict"], "✗")
        score = "" if mark == "…" else f"  {each['score'] or 0:g} / {each['max_score']:g}"
        lines.append(f"{mark} {each['name']}{score}")
        lines += (f"    {words}" for words in (each["message"], each["hint"]) if words)
    lines += [answer.get("message"), _("The full feedback: {address}").format(address=answer["report"])]
    return "\n".join(filter(None, lines))
