"""`check()`, as a notebook's setup cell defines it."""

import json
import sys
from collections.abc import Callable, Mapping
from typing import Any

from grader.i18n import _, speaking
from grader.selfcheck import pending
from grader.selfcheck.recording import loads
from grader.selfcheck.replay import replay
from grader.selfcheck.show import as_html, as_text


def start(files: Mapping[str, bytes], names: dict[str, Any]) -> Callable[..., None]:
    """`files` are the cell's payload, and `names` are the notebook's globals."""
    recording, messages = loads(files["recording"]), json.loads(files["messages.json"])
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell:
        with speaking(messages):
            pending.install(shell, recording.variables)

    def check(exercise: Any = None) -> None:
        """Check your answers: `check()` for all of them, or `check("name")` for one."""
        only = getattr(exercise, "__name__", exercise)
        known = [each.name for each in recording.exercises]
        with speaking(messages):
            if only is not None and (not isinstance(only, str) or only not in known):
                print(_("Give one of these names, in quotes: {names}").format(names=", ".join(known)))
                return
            results = replay(recording, names, only)
            text, html = as_text(results, recording), as_html(results, recording)
        if shell:
            shell.display_pub.publish({"text/plain": text, "text/html": html})
        else:
            print(text)

    return check
