"""Take an upload, from the page or the API, and wait a little for its feedback."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from datetime import UTC, datetime
from functools import partial

from flask import abort, g, request
from werkzeug.exceptions import RequestEntityTooLarge

from grader.errors import Unreadable
from grader.gradebook.handins import Upload
from grader.gradebook.standing import Standing
from grader.i18n import _
from grader.intake.files import File
from grader.intake.submission import Work
from grader.intake.work import read_work
from grader.results import Result
from grader.site.access import RateLimit
from grader.site.course import served
from grader.text import printable

MAX_BYTES = 20_000_000  # of one hand-in, packed or unpacked
MAX_NAME = 200
THREADS = 64
_BRIEFLY, _LONG = 2, 30  # seconds to wait for feedback

_uploads = RateLimit(20)
_patient = threading.Semaphore(THREADS // 2)  # so that those who wait long leave threads for the others


def take_upload() -> Upload:
    topic, arrived = served(), datetime.fromtimestamp(float(request.environ["HTTP_ARRIVED"]), UTC)
    if not topic.takes_work(g.member.student, arrived):
        abort(403, _("This assignment is closed. Nothing was stored."))
    _uploads.count(g.member)
    upload = topic.hand_in(g.member, _work(), arrived, g.lang)
    text = _("You have used all {count} attempts. The last one counts.")
    return upload or abort(429, text.format(count=topic.topic.settings.attempts))


def _files() -> Iterator[File]:
    request.max_content_length = MAX_BYTES
    try:
        parts = request.files.getlist("file")
    except RequestEntityTooLarge:
        text = _(
            "That is larger than the limit of {limit} MB. "
            "Clear the notebook's outputs, save it, and try again."
        )
        abort(413, text.format(limit=MAX_BYTES // 10**6))
    for part in parts:
        names = printable(part.filename or "").replace("\\", "/").split("/")
        if path := tuple(name for name in names if name.strip(".")):
            yield File(path, len(content := part.read()), "", partial(bytes, content))


def _work() -> Work:
    topic, files = served().topic, list(_files())
    if not files:
        abort(400, _("Choose a file to hand in."))
    if len(files) == 1 and not files[0].is_code:  # browsers save hw.ipynb as hw.ipynb.json
        files = [files[0]._replace(misnamed_notebook=b'"cells"' in files[0].read()[:4096])]
    try:
        work = read_work(
            g.member.student, [files], topic.name, topic.marked_names, "utf-8", MAX_BYTES // 10**6
        )
        if len(work.filename) > MAX_NAME:
            raise Unreadable(_("The file's name is too long."))
    except Unreadable as cause:
        abort(422, f"{_('Nothing was stored.')} {cause}")
    return work


def find_upload(number: int) -> Upload:
    found = served().uploads(g.member.student, number) if number < 2**31 else []
    return found[0] if found else abort(404, _("You have no such attempt."))


def feedback_on(upload: Upload, *, patiently: bool = False) -> Standing | None:
    """As a report shows it, with no marks. None if it is still not ready after a wait."""
    if not (feedback := upload.feedback or _wait_for(served().graders.feedback(upload), patiently)):
        return None
    late = served().lateness(g.member.student, upload.receipt.counts_from)
    return Standing.of(feedback, name=g.member.name, lateness=late, origin=upload.receipt.files[0].name)


def _wait_for(job: Future[Result], patiently: bool) -> Result | None:
    if not wait([job], _BRIEFLY).done and patiently and _patient.acquire(blocking=False):
        try:
            wait([job], _LONG)
        finally:
            _patient.release()
    return job.result() if job.done() and not job.exception() else None
