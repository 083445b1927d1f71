"""A small invented class, as each LMS would write its downloads and its grade export."""

import csv
import io
import zipfile
from datetime import datetime
from typing import NamedTuple

SYSTEMS = ["canvas", "moodle", "blackboard", "brightspace"]
ON_TIME, LATE = datetime(2031, 3, 4, 21, 15), datetime(2031, 3, 5, 9, 5)


class Learner(NamedTuple):
    first: str
    last: str
    username: str
    id: int
    number: str

    @property
    def name(self):
        return f"{self.first} {self.last}" if self.first.isascii() else self.last + self.first


MARA = Learner("Mara", "Quill", "mquill", 40117, "0042")
TOBIN = Learner("Tobin", "Vosk", "t_vosk", 40152, "0043")
LIN = Learner("小禾", "林", "hlin", 40160, "0044")
IDA = Learner("Ida", "Renn", "irenn", 40171, "0045")
CLASS = [MARA, TOBIN, LIN, IDA]


def zipped(files):
    """The bytes of a zip. A key may be a ZipInfo."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def handed_in(lms, who, files, when=ON_TIME):
    """{name in the download: content} for one attempt."""
    if lms == "canvas":
        prefix = f"{who.last}{who.first}".lower() + ("_LATE" if when >= LATE else "") + f"_{who.id}"
        return {f"{prefix}_8{when:%d%H}{n}_{name}": files[name] for n, name in enumerate(files)}
    if lms == "moodle":
        return {f"{who.name}_{who.id}_assignsubmission_file/{name}": files[name] for name in files}
    if lms == "blackboard":
        prefix = f"HW_1_{who.username}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
        receipt = f"Name: {who.name} ({who.username})\nAssignment: HW_1\n".encode()
        return {f"{prefix}.txt": receipt, **{f"{prefix}_{name}": files[name] for name in files}}
    clock = f"{when:%b} {when.day}, {when.year} {when.hour % 12 or 12}{when:%M %p}"
    return {f"{who.id}-52840 - {who.name} - {clock}/{name}": files[name] for name in files}


def roster_rows(lms, people=CLASS, maximum=10, grades=None, times=None):
    """The LMS's own export. `grades` and `times` are by Learner."""
    grade, times = (lambda who: (grades or {}).get(who, "")), times or {}
    if lms == "canvas":
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW 1 (7731)", "Current Score"],
            ["", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", f"{maximum:.2f}", "(read only)"],
            *(
                [f"{p.last}, {p.first}", p.id, p.number, p.username, "Lab A", grade(p), "71.5"]
                for p in people
            ),
            ["Student, Test", 49999, "", "a1b2c3", "Lab A", "", ""],
        ]
    if lms == "moodle":
        header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed"
        header += ",Last modified (submission),Last modified (grade),Feedback comments"
        return [header.split(","), *(_worksheet_row(p, grade(p), maximum, times.get(p)) for p in people)]
    if lms == "blackboard":
        return [
            [
                "Last Name",
                "First Name",
                "Username",
                "Total [Total Pts: up to 30 Score] |600",
                f"HW 1 [Total Pts: {maximum} Score] |61234",
            ],
            *([p.last, p.first, p.username, "12", grade(p)] for p in people),
        ]
    return [
        [
            "OrgDefinedId",
            "Username",
            "Last Name",
            "First Name",
            f"HW 1 Points Grade <Numeric MaxPoints:{maximum}>",
            "End-of-Line Indicator",
        ],
        *([f"#{p.number}", f"#{p.username}", p.last, p.first, grade(p), "#"] for p in people),
    ]


def _worksheet_row(who, grade, maximum, when):
    status = "Submitted for grading" if when else "No submission"
    time = f"{when:%A}, {when.day} {when:%B %Y}, {when.hour % 12 or 12}:{when:%M %p}" if when else "-"
    identity = [f"Participant {who.id}", who.name, f"{who.username}@example.edu"]
    return [*identity, status, grade, f"{maximum:.2f}", "Yes", time, "-", "- see me\n- and q2"]


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def load(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def uploaded(lms, path):
    """{Learner: grade}, read from a grade file by the column that the LMS goes by."""
    key, column, identify = {
        "canvas": ("ID", "HW 1 (7731)", lambda who: str(who.id)),
        "moodle": ("Identifier", "Grade", lambda who: f"Participant {who.id}"),
        "blackboard": ("Username", "HW 1 [", lambda who: who.username),
        "brightspace": ("OrgDefinedId", "HW 1 Points Grade", lambda who: f"#{who.number}"),
    }[lms]
    header, *rows = load(path)
    index = next(n for n, heading in enumerate(header) if heading.startswith(column))
    people = {identify(who): who for who in CLASS}
    return {people[row[header.index(key)]]: float(row[index]) for row in rows if row[header.index(key)]}
