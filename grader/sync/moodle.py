"""One Moodle assignment, through the web services of its mobile app.

Moodle reports errors with HTTP 200, and answers `null` to a grade whether or not it has kept it.
"""

from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from grader.errors import GradewellError
from grader.intake.pulled import Learner
from grader.sync.connection import Connection, body
from grader.sync.service import REPORT, LmsRecord, Refused, RemoteFile, last_report, report_name

_MARGIN = 10  # seconds by which a grade's time may precede its being saved
T = TypeVar("T")
Json = dict[str, Any]

# Comments must come as they are stored, because saving a grade writes them back.
_SETTINGS = {
    "moodlewsrestformat": "json",
    "moodlewssettingraw": "true",
    "moodlewssettingfilter": "false",
    "moodlewssettingfileurl": "false",
}


class _Setting(Struct):
    plugin: str
    subtype: str
    name: str
    value: str | None = None


class _MoodleAssignment(Struct):
    id: int
    cmid: int
    course: int
    name: str
    grade: float  # the maximum; negative for a scale
    teamsubmission: int
    markingworkflow: int
    configs: tuple[_Setting, ...] = ()


class _Participant(Struct):
    id: int
    fullname: str
    idnumber: str = ""
    username: str = ""
    email: str = ""
    groupid: int = 0
    duedate: int = 0  # from get_participant only, with overrides


class _MoodleFile(Struct):
    filename: str
    filepath: str
    filesize: int
    fileurl: str
    timemodified: int = 0


class _Area(Struct):
    files: tuple[_MoodleFile, ...] = ()


class _Text(Struct):
    text: str | None = ""
    format: int = 1


class _Plugin(Struct):
    type: str
    fileareas: tuple[_Area, ...] = ()
    editorfields: tuple[_Text, ...] = ()


class _Plugins(Struct):
    """A submission or its feedback: what each plugin holds."""

    plugins: tuple[_Plugin, ...] = ()

    @property
    def files(self) -> list[_MoodleFile]:
        areas = [area for plugin in self.plugins if plugin.type == "file" for area in plugin.fileareas]
        return [file for area in areas for file in area.files]

    @property
    def comment(self) -> _Text:
        texts = (text for plugin in self.plugins if plugin.type == "comments" for text in plugin.editorfields)
        return next(texts, _Text())


class _MoodleSubmission(_Plugins):
    userid: int = 0  # 0 for a group's
    groupid: int = 0
    attemptnumber: int = 0
    timemodified: int = 0
    status: str = "new"

    @property
    def submitted(self) -> datetime | None:
        return _time(self.timemodified) if self.status == "submitted" or self.files else None


class _MoodleAttempt(Struct):
    submission: _MoodleSubmission | None = None
    teamsubmission: _MoodleSubmission | None = None
    extensionduedate: int | None = None

    @property
    def work(self) -> _MoodleSubmission:
        return self.teamsubmission or self.submission or _MoodleSubmission()


class _MoodleStatus(Struct):
    lastattempt: _MoodleAttempt = field(default_factory=_MoodleAttempt)
    previousattempts: tuple[_MoodleAttempt, ...] = ()  # newest first
    feedback: _Plugins | None = None  # left out while marking workflow has not released it


class _Grade(Struct):
    userid: int
    attemptnumber: int
    grader: int
    timemodified: int
    grade: Annotated[str, Meta(pattern=r"^(-?\d+\.?\d*)?$")] | None  # negative or empty for none

    @property
    def points(self) -> float | None:
        return float(self.grade) if self.grade and float(self.grade) >= 0 else None


class _UserFlags(Struct):
    userid: int
    extensionduedate: int = 0


class _Mapping(Struct):
    id: int  # the participant's number in downloads and worksheets
    userid: int


class _DraftArea(Struct):
    itemid: int


def _time(stamp: int) -> datetime | None:
    return datetime.fromtimestamp(stamp, UTC) if stamp else None


def _within(reply: Json, *keys: str) -> list[Json]:
    """All that lies under these keys, each of which holds a list: {"a": [{"b": [x, y]}]} has x and y."""
    found = [reply]
    for key in keys:
        found = [item for holder in found for item in msgspec.convert(holder.get(key), list[Json])]
    return found


def _checked(reply: Any) -> Any:
    first = reply[0] if isinstance(reply, list) and reply else reply
    if isinstance(first, dict) and first.keys() & {"errorcode", "errortype"}:
        if first.get("errorcode") == "invalidtoken":
            raise GradewellError("Moodle does not accept this token. It may have expired.")
        raise Refused(f"Moodle refused: {first.get('message') or first.get('error')}")
    return reply


class Moodle:
    lms = "moodle"

    def __init__(self, connection: Connection, page: int) -> None:
        self._connection = connection
        self._grades: dict[tuple[int, int], _Grade] = {}  # by user and attempt
        self._newest = 0  # the time of the last of those
        reply = self._call(Json, "mod_assign_get_assignments")
        found = [one for one in _within(reply, "courses", "assignments") if one.get("cmid") == page]
        if not found:
            raise GradewellError("Moodle has no such assignment in the courses of this token's owner.")
        self._assignment = msgspec.convert(found[0], _MoodleAssignment)
        self.title, self.maximum = self._assignment.name, max(self._assignment.grade, 0.0)

    def _post(self, script: str, form: Json, **options: Any) -> Any:
        reply = self._connection.post(f"{self._connection.site}/webservice/{script}", form, **options)
        if not reply.ok:
            raise Refused(f"Moodle answered HTTP {reply.status_code}.")
        return _checked(msgspec.json.decode(reply.text))

    def _call(self, kind: type[T], function: str, **fields: Any) -> T:
        form = {"wstoken": self._connection.token, "wsfunction": function, **_SETTINGS, **fields}
        return msgspec.convert(self._post("rest/server.php", form), kind)

    def _rows(self, kind: type[T], function: str, key: str, **fields: Any) -> list[T]:
        """One of the assignment's tables. Warning 3 means that it is empty, and 1 that it is forbidden."""
        fields["assignmentids[0]"] = self._assignment.id
        reply = self._call(Json, f"mod_assign_get_{function}", **fields)
        if any(one.get("warningcode") != "3" for one in _within({"warnings": []} | reply, "warnings")):
            raise GradewellError("Moodle does not allow this. Use the token of someone who can grade it.")
        return [msgspec.convert(row, kind) for row in _within(reply, "assignments", key)]

    def _about(self, kind: type[T], function: str, user: int | str) -> T:
        return self._call(kind, f"mod_assign_get_{function}", assignid=self._assignment.id, userid=user)

    def _participants(self) -> list[_Participant]:
        fields = {"assignid": self._assignment.id, "groupid": 0, "filter": "", "includeenrolments": 0}
        return self._call(list[_Participant], "mod_assign_list_participants", **fields)

    def _due(self, user: int | str, extension: int | None) -> datetime | None:
        return _time(max(self._about(_Participant, "participant", user).duedate, extension or 0))

    def _update_grades(self) -> None:
        """Moodle gives no one student's grade, so ask for all that have changed since we last did."""
        for grade in self._rows(_Grade, "grades", "grades", since=max(self._newest - _MARGIN, 0)):
            self._grades[grade.userid, grade.attemptnumber] = grade
            self._newest = max(self._newest, grade.timemodified)

    def _fetch(self, file: _MoodleFile) -> bytes:
        reply = self._connection.post(file.fileurl, {"token": self._connection.token}, stream=True)
        content = body(reply, file.filesize + 10_000)  # room for an error in its place
        if len(content) != file.filesize:
            with suppress(msgspec.DecodeError):
                _checked(msgspec.json.decode(content))
            raise Refused("it is not of the size that Moodle said")
        return content

    def learners(self) -> list[tuple[Learner, list[RemoteFile]]]:
        handed = self._rows(_MoodleSubmission, "submissions", "submissions")
        submissions = {(one.userid, one.groupid): one for one in handed}
        flags = self._rows(_UserFlags, "user_flags", "userflags")
        extensions = {one.userid: one.extensionduedate for one in flags}
        numbers = {one.userid: str(one.id) for one in self._rows(_Mapping, "user_mappings", "mappings")}
        self._update_grades()
        learners, in_teams = [], self._assignment.teamsubmission
        for who in self._participants():
            owner = (0, who.groupid) if in_teams else (who.id, 0)
            latest = work = submissions.get(owner, _MoodleSubmission())
            if latest.attemptnumber and not latest.submitted:  # reopened, and nothing new has come
                earlier = self._about(_MoodleStatus, "submission_status", who.id).previousattempts
                work = next((one.work for one in earlier if one.work.submitted), latest)
            number = numbers.get(who.id, "")
            ids = {"id": number, "number": who.idnumber, "username": who.username, "email": who.email}
            grade = self._grades.get((who.id, latest.attemptnumber))
            learner = Learner(
                user=str(who.id),
                student=f"{who.fullname.removesuffix(f' {number}')}_{number or f'u{who.id}'}",
                name=who.fullname,
                ids={role: value for role, value in ids.items() if value},
                group=str(who.groupid) if in_teams else "",
                submitted=work.submitted,
                due=self._due(who.id, extensions.get(who.id)),
                draft=work.status != "submitted" and bool(work.files),
                reopened=work.attemptnumber > 0,
                grade=grade.points if grade else None,
            )
            learners.append((learner, [self._remote(file) for file in work.files]))
        return learners

    def _remote(self, file: _MoodleFile) -> RemoteFile:
        version = f"{file.fileurl} {file.timemodified} {file.filesize}"
        return RemoteFile(file.filepath + file.filename, file.filesize, version, partial(self._fetch, file))

    def records(self) -> dict[str, LmsRecord]:
        self._update_grades()
        return {str(who.id): self._record(str(who.id)) for who in self._participants()}

    def record(self, user: str) -> LmsRecord:
        self._update_grades()
        return self._record(user)

    def _record(self, user: str) -> LmsRecord:
        status = self._about(_MoodleStatus, "submission_status", user)
        work, feedback = status.lastattempt.work, status.feedback or _Plugins()
        grade = self._grades.get((int(user), work.attemptnumber))
        obstacle = ""
        if work.attemptnumber and not work.submitted:
            obstacle = "has a reopened attempt in Moodle, with nothing in it yet"
        elif self._is_locked(user):  # Moodle would keep the grade, and still replace the feedback
            obstacle = "the grade is locked or overridden in Moodle's gradebook"
        elif self._assignment.markingworkflow and grade and grade.grader > 0 and not status.feedback:
            obstacle = "is being marked in Moodle's workflow, which hides a comment that we must keep"
        due = self._due(user, status.lastattempt.extensionduedate)
        report = last_report(file.filename for file in feedback.files)
        points = grade.points if grade else None
        return LmsRecord(points, work.submitted, due, report, obstacle, details=feedback)

    def _is_locked(self, user: str) -> bool:
        fields = {"courseid": self._assignment.course, "userid": user}
        reply = self._call(Json, "gradereport_user_get_grade_items", **fields)
        items = _within(reply, "usergrades", "gradeitems")
        own = [item for item in items if item.get("cmid") == self._assignment.cmid]
        return any(item.get("gradeislocked") or item.get("gradeisoverridden") for item in own)

    def send(self, user: str, record: LmsRecord, grade: float, report: bytes | None) -> None:
        """Saving replaces the comment and all feedback files, so other people's are sent again."""
        feedback: _Plugins = record.details
        form: Json = {
            "assignmentid": self._assignment.id,
            "workflowstate": "released" if self._assignment.markingworkflow else "",
            "plugindata[assignfeedbackcomments_editor][text]": feedback.comment.text or "",
            "plugindata[assignfeedbackcomments_editor][format]": feedback.comment.format,
        }
        if report is not None:
            form["plugindata[files_filemanager]"] = draft = self._upload(0, "/", report_name(report), report)
            for file in feedback.files:
                if not REPORT.fullmatch(file.filename):
                    self._upload(draft, file.filepath, file.filename, self._fetch(file))
        form |= {"userid": user, "grade": grade, "attemptnumber": -1, "addattempt": 0, "applytoall": 0}
        self._call(type(None), "mod_assign_save_grade", **form)

    def _upload(self, draft: int, folder: str, name: str, content: bytes) -> int:
        """Add a file to a draft area, or to a new one if `draft` is 0, and give the area's id."""
        fields = {"token": self._connection.token, "itemid": draft, "filepath": folder}
        reply = self._post("upload.php", fields, files={"file_1": (name, content)})
        return msgspec.convert(reply, tuple[_DraftArea])[0].itemid

    def cautions(self) -> list[str]:
        if _Setting("file", "assignfeedback", "enabled", "1") not in self._assignment.configs:
            raise GradewellError("Moodle would drop the reports. Tick the assignment's Feedback files.")
        if self._assignment.markingworkflow:
            return ["Each grade is set to Released in the marking workflow, so its student sees it."]
        return ["Students see their grades and reports at once, unless Moodle hides them."]
