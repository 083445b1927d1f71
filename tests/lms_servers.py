"""Loopback stand-ins for Canvas and Moodle, with the parts of their APIs that `pull` and `push` use.

Canvas's follows its source and API documentation. Moodle's follows what Moodle 4.4 answered to the same
calls, where errors come with HTTP 200 and a grade that is not kept is answered with `null` all the same.
"""

import logging
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from threading import Thread

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import make_server

TOKEN = "7~sEcReTtOkEn"
DUE = datetime(2031, 3, 4, 23, 59, tzinfo=UTC)
_CLOCK = count(1_900_000_000, 60)


@dataclass
class Seat:
    """One student, as the LMS has them."""

    id: int
    name: str
    files: dict = field(default_factory=dict)
    submitted: datetime | None = None
    due: datetime = DUE
    extension: datetime | None = None
    group: int = 0
    status: str = "submitted"  # or Moodle's draft or reopened
    locked: bool = False  # Canvas: excused
    grade: float | None = None
    comment: str = ""
    feedback: list = field(default_factory=list)  # (name, content)
    released: bool = False
    graded_at: int = field(init=False)  # each grade is given a minute after the one before

    def __setattr__(self, name, value):
        super().__setattr__(name, value)
        if name in ("grade", "comment"):
            self.graded_at = next(_CLOCK)


class Server:
    """`faults` are (text in the request, reply, whether it is carried out first). Each is used once."""

    def __init__(self, seats):
        self.seats = {seat.id: seat for seat in seats}
        self.settings, self.faults, self.log, self.stored, self.contents = {}, [], [], {}, {}
        self.ids = count(9000)
        self.app = Flask(__name__)
        self.app.before_request(self._before)
        self.app.after_request(self._after)
        self.routes(self.app)

    def _before(self):
        request.get_data()
        self.log.append(f"{request.method} {request.url} {request.form.to_dict()} {request.headers}")
        return self._fault(late=False)

    def _after(self, reply):
        return self.app.make_response((reply.status_code == 200 and self._fault(late=True)) or reply)

    def _fault(self, late):
        for fault in self.faults:
            if fault[0] in self.log[-1] and fault[2] == late:
                self.faults.remove(fault)
                return fault[1]
        return None

    def keep(self, content):
        """A file's id, which stays the same for the same content."""
        number = self.stored.setdefault(content, next(self.ids))
        self.contents[number] = content
        return number

    def kept(self, number):
        return self.contents[int(number)]

    @contextmanager
    def running(self):
        """`elsewhere` is a second origin, as a file store or another site would be."""
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        servers = [make_server("127.0.0.1", 0, self.app) for _ in range(2)]
        self.site, self.elsewhere = (f"http://127.0.0.1:{server.port}" for server in servers)
        for server in servers:
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield self
        finally:
            for server in servers:
                server.shutdown()

    def token_stayed_home(self):
        return not any(TOKEN in line and f" {self.elsewhere}/" in line[:40] for line in self.log)


def _iso(moment):
    return moment and f"{moment:%Y-%m-%dT%H:%M:%SZ}"


class Canvas(Server):
    variable, write = "CANVAS_TOKEN", "PUT"

    @property
    def page(self):
        return f"{self.site}/courses/3/assignments/8?module_item_id=5"

    def paged(self, items):
        page = int(request.args.get("page", 1))
        size = min(int(request.args.get("per_page", 10)), self.settings.get("largest_page", 2))
        reply = jsonify(items[size * (page - 1) : size * page])
        if size * page < len(items):
            query = request.query_string.decode().split("&page=")[0]
            reply.headers["Link"] = f'<{request.base_url}?{query}&page={page + 1}>; rel="next"'
        return reply

    def attachment(self, name, content):
        number = self.keep(content)
        return {
            "id": number,
            "display_name": name,
            "size": len(content),
            "url": f"{self.site}/files/{number}",
        }

    def submission(self, seat):
        due = seat.extension or seat.due
        late = bool(seat.submitted and seat.submitted > due)
        deducted = 1 if late and self.settings.get("late_policy") else 0
        reply = {"user_id": seat.id, "submitted_at": _iso(seat.submitted), "cached_due_date": _iso(due)}
        reply |= {"late": late, "excused": seat.locked or None, "attempt": 1 if seat.submitted else None}
        reply |= {"entered_score": seat.grade, "score": seat.grade and seat.grade - deducted}
        reply |= {"late_policy_status": "none" if seat.status == "waived" else None}
        if seat.files:
            reply["attachments"] = [self.attachment(*file) for file in seat.files.items()]
        if "group" in request.args.getlist("include[]"):
            reply["group"] = {"id": (seat.submitted and seat.group) or None, "name": None}
        if "submission_comments" in request.args.getlist("include[]"):
            reply["submission_comments"] = [
                {"id": n, "author_id": 1, "attachments": [self.attachment(*file)]}
                for n, file in enumerate(seat.feedback)
            ]
        return reply

    def routes(self, app):
        course = "/api/v1/courses/3"
        assignment, names = f"{course}/assignments/8", {}

        @app.before_request
        def authorise():
            if (
                request.host_url == f"{self.site}/"
                and request.headers.get("Authorization") != f"Bearer {TOKEN}"
            ):
                return {"errors": [{"message": "Invalid access token."}]}, 401, {"WWW-Authenticate": "Bearer"}
            return None

        @app.get(assignment)
        def about():
            groups = 4 if any(seat.group for seat in self.seats.values()) else None
            return {
                "id": 8,
                "name": "HW 1",
                "points_possible": 100,
                "group_category_id": groups,
                **self.settings,
            }

        @app.get(f"{course}/late_policy")
        def late_policy():
            if not self.settings.get("late_policy"):
                abort(404)
            return {"late_policy": {"late_submission_deduction_enabled": True}}

        @app.get(f"{course}/users")
        def users():
            return self.paged(
                [
                    {"id": s.id, "name": s.name, "sortable_name": ", ".join(s.name.split()[::-1])}
                    | {"sis_user_id": None, "login_id": f"s{s.id}", "email": f"s{s.id}@example.edu"}
                    for s in self.seats.values()
                ]
            )

        @app.get(f"{assignment}/submissions")
        def submissions():
            return self.paged(
                [self.submission(seat) for seat in [*self.seats.values(), Seat(99, "Test Student")]]
            )

        @app.route(f"{assignment}/submissions/<int:user>", methods=["GET", "PUT"])
        def one(user):
            seat = self.seats.get(user) or abort(404)
            if request.method == "PUT":
                for member in self.seats.values():
                    if member is seat or (seat.group and member.group == seat.group):
                        member.grade = float(request.form["submission[posted_grade]"])
                seat.feedback += [
                    (names[int(n)], self.kept(n)) for n in request.form.getlist("comment[file_ids][]")
                ]
            return self.submission(seat)

        @app.post(f"{assignment}/submissions/<int:user>/comments/files")
        def announce(user):
            return {"upload_url": f"{self.elsewhere}/store", "upload_params": {"key": request.form["name"]}}

        @app.post("/store")
        def store():
            number = self.keep(request.files["file"].read())
            names[-number] = request.form["key"]
            return redirect(f"{self.site}/api/v1/files/{number}/create_success", 301)

        @app.get("/api/v1/files/<int:number>/create_success")
        def confirm(number):
            names[number] = names[-number]
            return self.attachment(names[number], self.kept(number))

        app.add_url_rule("/files/<n>", "file", lambda n: redirect(f"{self.elsewhere}/store/{n}"))
        app.add_url_rule("/store/<number>", "stored", self.kept)


def _stamp(moment):
    return int(moment.timestamp()) if moment else 0


class Moodle(Server):
    variable, write = "MOODLE_TOKEN", "mod_assign_save_grade"
    BAD_TOKEN = {"error": "Invalid token - token not found", "errorcode": "invalidtoken"}  # noqa: RUF012

    @property
    def page(self):
        return f"{self.site}/mod/assign/view.php?action=grading&id=26"

    @cached_property
    def teams(self):
        return any(seat.group for seat in self.seats.values())

    def routes(self, app):
        self.drafts = {}

        @app.post("/webservice/rest/server.php")
        def rest():
            if request.form["wstoken"] != TOKEN:
                return {
                    "exception": "moodle_exception",
                    "errorcode": "invalidtoken",
                    "message": "Invalid token",
                }
            seat = self.seats.get(int(request.form.get("userid", 0)))
            return jsonify(getattr(self, request.form["wsfunction"].removeprefix("mod_assign_"))(seat))

        @app.post("/webservice/pluginfile.php/<number>/<path:name>")
        def download(number, name):
            return self.kept(number) if request.values["token"] == TOKEN else self.BAD_TOKEN

        @app.post("/webservice/upload.php")
        def upload():
            draft, file = int(request.form["itemid"]) or next(self.ids), request.files["file_1"]
            self.drafts.setdefault(draft, []).append((file.filename, file.read()))
            return [{"itemid": draft, "filename": file.filename}]

    def plugin(self, files):
        site = self.settings.get("files_at", self.site)
        listed = [
            {"filename": name.split("/")[-1], "filepath": f"/{name}".rpartition("/")[0] + "/"}
            | {"filesize": len(data), "fileurl": f"{site}/webservice/pluginfile.php/{self.keep(data)}/{name}"}
            for name, data in files
        ]
        return {"type": "file", "fileareas": [{"area": "files", "files": listed}]}

    def attempts(self, seat):
        """Newest first."""
        owner = {"userid": 0, "groupid": seat.group} if self.teams else {"userid": seat.id, "groupid": 0}
        first = owner | {"attemptnumber": 0, "timemodified": _stamp(seat.submitted or DUE)}
        first |= {
            "status": seat.status if seat.submitted else "new",
            "plugins": [self.plugin(seat.files.items())],
        }
        if seat.status != "reopened":
            return [first]
        empty = {"attemptnumber": 1, "timemodified": _stamp(DUE) + 10**6, "plugins": [self.plugin([])]}
        return [first | empty, first | {"status": "submitted"}]

    def table(self, key, rows):
        if not rows or self.settings.get("forbidden"):
            return {"assignments": [], "warnings": [{"warningcode": "1" if rows else "3"}]}
        return {"assignments": [{"assignmentid": 6, key: rows}], "warnings": []}

    def get_assignments(self, _seat):
        files = {"plugin": "file", "subtype": "assignfeedback", "name": "enabled", "value": "1"}
        about = {"id": 6, "cmid": 26, "course": 2, "name": "HW 1", "grade": 100, "configs": [files]}
        about |= {"teamsubmission": int(self.teams), "markingworkflow": 0, **self.settings}
        return {"courses": [{"id": 2, "assignments": [about | {"id": 26, "cmid": 6}, about]}], "warnings": []}

    def list_participants(self, _seat):
        return [
            {"id": s.id, "fullname": s.name, "email": f"s{s.id}@example.edu"}
            | ({"groupid": s.group} if s.group else {})
            for s in self.seats.values()
        ]

    def get_participant(self, seat):
        return {"id": seat.id, "fullname": seat.name, "duedate": _stamp(seat.due)}

    def get_submissions(self, _seat):
        return self.table("submissions", [self.attempts(seat)[0] for seat in self.seats.values()])

    def get_user_flags(self, _seat):
        extended = [seat for seat in self.seats.values() if seat.extension]
        return self.table(
            "userflags", [{"userid": s.id, "extensionduedate": _stamp(s.extension)} for s in extended]
        )

    def get_user_mappings(self, _seat):
        """Participants' numbers are other students' user ids."""
        mappings = [{"id": user + 1, "userid": user} for user in self.seats]
        return self.table("mappings", [] if self.settings.get("unnumbered") else mappings)

    def get_grades(self, _seat):
        since = int(request.form.get("since", 0))
        changed = [seat for seat in self.seats.values() if seat.graded_at >= since]
        rows = [
            {"userid": s.id, "attemptnumber": 0, "grader": 3, "timemodified": s.graded_at}
            | {"grade": f"{-1 if s.grade is None else s.grade:.5f}"}
            for s in changed
            if s.grade is not None or s.comment
        ]
        return self.table("grades", rows)

    def get_submission_status(self, seat):
        latest, *earlier = self.attempts(seat)
        reply = {"lastattempt": {"teamsubmission" if self.teams else "submission": latest}}
        reply["lastattempt"]["extensionduedate"] = _stamp(seat.extension) or None
        reply["previousattempts"] = [{"submission": one} for one in earlier]
        if seat.released or not self.settings.get("markingworkflow"):
            text = seat.comment if request.form.get("moodlewssettingraw") == "true" else "filtered"
            comment = {"type": "comments", "editorfields": [{"name": "comments", "text": text, "format": 1}]}
            reply["feedback"] = {"plugins": [comment, {"type": "offline"}, self.plugin(seat.feedback)]}
        return reply

    def gradereport_user_get_grade_items(self, seat):
        items = [{"cmid": 6, "gradeislocked": True}, {"cmid": 26, "gradeislocked": seat.locked}]
        return {"usergrades": [{"gradeitems": items}]}

    def save_grade(self, seat):
        form = request.form
        if "plugindata[assignfeedbackcomments_editor][text]" not in form:
            return {"exception": "dml_write_exception", "errorcode": "dmlwriteexception", "message": "Error"}
        assert (form["attemptnumber"], form["applytoall"]) == ("-1", "0")
        if not seat.locked and 0 <= float(form["grade"]) <= 100:
            seat.grade = float(form["grade"])
        seat.comment = form["plugindata[assignfeedbackcomments_editor][text]"]
        seat.released = form["workflowstate"] == "released"
        if "plugindata[files_filemanager]" in form:
            seat.feedback = self.drafts[int(form["plugindata[files_filemanager]"])]
        return None
