"""Keep the reports and sheets in step with the marks, without making a marker wait for them.

The work is done in a short-lived process, since in a thread a large class would slow every page turn.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

import grader
from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.reports.publish import publish

_PAUSE = 1.0  # seconds between runs, so that a quick marker's saves share one


class Publisher:
    """Publishes in the background soon after `wake`, and whatever is still due when it is closed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.problem = ""  # why the last attempt failed; the marks themselves are safe in the gradebook
        self._is_due, self._closing = False, threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._is_due = True

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        if self._is_due or self.problem:  # the problem may have been mended since
            self._publish()

    def _work(self) -> None:
        while not self._closing.wait(_PAUSE):
            if self._is_due:
                self._publish()

    def _publish(self) -> None:
        self._is_due = False
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", __name__, self.folder],
            cwd=Path(grader.__file__).parent.parent,  # -m imports from here, and students' files are not here
            start_new_session=True,  # Ctrl+C stops the server, and lets this finish
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        stale = "The marks are saved, but the reports and sheets are out of date."
        self.problem = f"{stale} {done.stderr.strip()}" if done.returncode else ""


def _main(folder: str) -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # the marker's pages come first
    try:
        with Gradebook(folder) as book:
            publish(book)
    except (GradewellError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(sys.argv[1])
