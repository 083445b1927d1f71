"""One Canvas assignment, through its REST API."""

import re
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Any, TypeVar

from msgspec import Struct, json
from requests import Response

from grader.errors import GradewellError
from grader.intake.pulled import Learner
from grader.sync.connection import Connection, body
from grader.sync.service import LmsRecord, Refused, RemoteFile, last_report, report_name

_FORBIDDEN = "Canvas does not allow this. Use the token of someone who can grade it."
_REFUSALS = {401: _FORBIDDEN, 403: _FORBIDDEN, 404: "Canvas has no such course, assignment or student."}
_DETAILS = {"include[]": ["group", "submission_comments"]}
T = TypeVar("T")


class _CanvasAssignment(Struct):
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    anonymize_students: bool | None = False
    moderated_grading: bool | None = False
    grades_published: bool | None = True
    post_manually: bool | None = False


class _User(Struct):
    id: int
    name: str
    sortable_name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None


class _Attachment(Struct):
    id: int
    display_name: str
    size: int | None = None
    url: str | None = None


class _Comment(Struct):
    id: int
    author_id: int | None = None
    attachments: tuple[_Attachment, ...] = ()


class _CanvasGroup(Struct):
    id: int | None = None


class _CanvasSubmission(Struct):
    user_id: int
    attempt: int | None = None
    submitted_at: datetime | None = None
    cached_due_date: datetime | None = None  # this student's, with overrides
    late: bool = False
    seconds_late: float | None = None
    late_policy_status: str | None = None  # set by hand: late, missing, extended or none
    excused: bool | None = None
    score: float | None = None
    entered_score: float | None = None  # before Canvas's own late penalty
    group: _CanvasGroup | None = None
    attachments: tuple[_Attachment, ...] = ()
    submission_comments: tuple[_Comment, ...] = ()

    @property
    def team(self) -> str:
        return str(self.group.id) if self.group and self.group.id else ""

    @property
    def grade(self) -> float | None:
        return self.score if self.entered_score is None else self.entered_score

    @property
    def due(self) -> datetime | None:
        """Where a teacher has waived lateness or set its length, the due time that gives that length."""
        if self.submitted_at and self.late_policy_status in ("late", "extended", "none"):
            return self.submitted_at - timedelta(seconds=(self.seconds_late or 0) if self.late else 0)
        return self.cached_due_date


class _UploadPlace(Struct):
    upload_url: str
    upload_params: dict[str, Any]


class _LatePolicy(Struct):
    late_policy: dict[str, Any]


def _decoded(reply: Response, kind: type[T]) -> T:
    if reply.status_code == 401 and "WWW-Authenticate" in reply.headers:
        raise GradewellError("Canvas does not accept this token. It may have expired.")
    if not reply.ok:
        other = f"Canvas refused: HTTP {reply.status_code}, {' '.join(reply.text.split())[:200]}"
        raise Refused(_REFUSALS.get(reply.status_code, other))
    return json.decode(reply.text, type=kind)


class Canvas:
    lms = "canvas"

    def __init__(self, connection: Connection, course: int, assignment: int) -> None:
        self._connection = connection
        self._course = f"{connection.site}/api/v1/courses/{course}"
        self._submissions = f"{self._course}/assignments/{assignment}/submissions"
        reply = self._request("GET", f"{self._course}/assignments/{assignment}")
        self._assignment = about = _decoded(reply, _CanvasAssignment)
        in_points = about.grading_type not in ("pass_fail", "not_graded")
        self.title, self.maximum = about.name, (about.points_possible or 0.0) if in_points else 0.0
        if about.anonymize_students:
            raise GradewellError("Canvas hides who is who in this assignment. Turn off anonymous grading.")

    def _request(self, method: str, url: str, **options: Any) -> Response:
        """Files often lie on another host, behind a signed address that needs no token."""
        home = self._connection.is_home(url)
        headers = {"Authorization": f"Bearer {self._connection.token}"} if home else {}
        return self._connection.request(method, url, headers=headers, **options)

    def _pages(self, kind: type[list[T]], url: str, query: dict[str, Any]) -> list[T]:
        reply = self._request("GET", url, params=query | {"per_page": 100})
        items = _decoded(reply, kind)
        while "next" in reply.links:
            if not self._connection.is_home(url := reply.links["next"]["url"]):
                raise GradewellError("Canvas calls itself by another address. Copy it from the browser.")
            items += _decoded(reply := self._request("GET", url), kind)
        return items

    def _fetch(self, attachment: _Attachment) -> bytes:
        if not attachment.url:
            raise Refused("Canvas gives no address for it")
        content = body(self._request("GET", attachment.url, stream=True), attachment.size or 0)
        if len(content) != attachment.size:  # a login page, say
            raise Refused("it is not of the size that Canvas said")
        return content

    def learners(self) -> list[tuple[Learner, list[RemoteFile]]]:
        query = {"enrollment_type[]": "student", "include[]": "email"}
        users = self._pages(list[_User], f"{self._course}/users", query)
        found = self._pages(list[_CanvasSubmission], self._submissions, {"include[]": "group"})
        submissions = {one.user_id: one for one in found}
        return [self._learner(user, submissions[user.id]) for user in users if user.id in submissions]

    def _learner(self, user: _User, submission: _CanvasSubmission) -> tuple[Learner, list[RemoteFile]]:
        ids = {"id": str(user.id), "number": user.sis_user_id, "username": user.login_id, "email": user.email}
        squeezed = re.sub(r"\W", "", (user.sortable_name or user.name).lower())
        learner = Learner(
            user=str(user.id),
            student=f"{squeezed}_{user.id}",
            name=user.name,
            ids={role: value for role, value in ids.items() if value},
            group=submission.team,
            submitted=submission.submitted_at,
            due=submission.due,
            excused=bool(submission.excused),
            grade=submission.grade,
        )
        return learner, [
            RemoteFile(one.display_name, one.size or 0, str(one.id), partial(self._fetch, one), one.id)
            for one in submission.attachments
        ]

    @cached_property
    def _deducts_lateness(self) -> bool:
        reply = self._request("GET", f"{self._course}/late_policy")
        policy = {} if reply.status_code == 404 else _decoded(reply, _LatePolicy).late_policy
        return bool(policy.get("late_submission_deduction_enabled"))

    def records(self) -> dict[str, LmsRecord]:
        found = self._pages(list[_CanvasSubmission], self._submissions, _DETAILS)
        return {str(one.user_id): self._record(one) for one in found}

    def record(self, user: str) -> LmsRecord:
        reply = self._request("GET", f"{self._submissions}/{user}", params=_DETAILS)
        return self._record(_decoded(reply, _CanvasSubmission))

    def _record(self, submission: _CanvasSubmission) -> LmsRecord:
        comments = sorted(submission.submission_comments, key=lambda comment: comment.id)
        by_staff = [comment for comment in comments if comment.author_id != submission.user_id]
        shared = self._assignment.group_category_id and not self._assignment.grade_group_students_individually
        obstacle = "is excused in Canvas" if submission.excused else ""
        if shared and not submission.submitted_at:  # Canvas names a group only once it has handed in
            obstacle = obstacle or "handed in nothing, and Canvas could give their grade to a whole group"
        return LmsRecord(
            submission.grade,
            submission.submitted_at,
            submission.due,
            report=last_report(file.display_name for comment in by_staff for file in comment.attachments),
            obstacle=obstacle,
            team=submission.team if shared else "",
            deducts_lateness=submission.late and self._deducts_lateness,
            details=submission.attempt,
        )

    def send(self, user: str, record: LmsRecord, grade: float, report: bytes | None) -> None:
        """The grade and the comment go in one request, so neither can arrive alone."""
        url = f"{self._submissions}/{user}"
        form: dict[str, Any] = {"submission[posted_grade]": f"{grade:f}", "prefer_points_over_scheme": "true"}
        if report is not None:
            form["comment[text_comment]"] = report_name(report)
            form["comment[file_ids][]"] = self._upload(url, report)
            form["comment[attempt]"] = record.details or None  # None is not sent
        _decoded(self._request("PUT", url, data=form), _CanvasSubmission)

    def _upload(self, url: str, report: bytes) -> int:
        """Canvas's three steps: ask where, post the file there without the token, and confirm."""
        name = report_name(report)
        about = {"name": name, "size": len(report), "content_type": "text/html"}
        place = _decoded(self._request("POST", f"{url}/comments/files", data=about), _UploadPlace)
        file = {"file": (name, report, "text/html")}
        reply = self._connection.post(
            place.upload_url, place.upload_params, files=file, allow_redirects=False
        )
        if reply.ok and "Location" in reply.headers:
            reply = self._request("GET", reply.headers["Location"])
        return json.decode(body(reply, 1 << 20), type=_Attachment).id

    def cautions(self) -> list[str]:
        if self._assignment.moderated_grading and not self._assignment.grades_published:
            raise GradewellError("Canvas takes no grades for a moderated assignment until they are released.")
        if self._assignment.post_manually:
            return ["Students see nothing until you post the grades in Canvas."]
        return ["Students see their grades and reports at once."]
