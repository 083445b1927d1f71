"""Keep the reports and sheets in step with the marks, without making a marker wait for them."""

import threading
from pathlib import Path
from types import TracebackType

from grader.errors import GradewellError
from grader.gradebook.book import Gradebook
from grader.reports.publish import publish


class Publisher:
    """Publishes in the background: on entry, after `wake`, and what is still due on exit."""

    def __init__(self, folder: Path) -> None:
        self.problem = ""  # why the last attempt failed; the marks themselves are safe in the gradebook
        self._folder = folder
        self._due = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def wake(self) -> None:
        self._due.set()

    def __enter__(self) -> "Publisher":
        self._thread.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._closing.set()
        self._thread.join()

    def _work(self) -> None:
        self._closing.wait(1)  # the first page comes first
        self._publish()
        while not self._closing.is_set() or self._due.is_set():
            if self._due.wait(0.2):
                self._publish()

    def _publish(self) -> None:
        self._due.clear()
        try:
            with Gradebook(self._folder) as book:
                publish(book)
        except (GradewellError, OSError) as error:
            self.problem = f"The marks are saved, but the reports and sheets are out of date: {error}"
        else:
            self.problem = ""
