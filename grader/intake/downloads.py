"""Read who and when from the names that Canvas, Moodle, Blackboard and Brightspace give to files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grader.intake.attempt import FoundAttempt
from grader.intake.files import SCRIPT, File

_ID = r"[1-9]\d{0,19}"
# How each Canvas name goes on after the user's id. It closes the group "prefix".
_ATTACHMENT = rf"(?:_(?P<upload>{_ID})|(?=_(?:text|link)\.html$)))_(?P<rest>.+)"
# As in Canvas itself, the first two numbers are the user and the attachment, unless they look like a date.
_CANVAS = re.compile(
    r"(?P<prefix>(?P<name>[^_\s.]*(?:_(?!\d+_|LATE_)[^_\s.]*)*)(?P<late>_LATE)?"
    rf"_(?!(?:19|20)\d\d_\d\d?_)(?P<id>{_ID}){_ATTACHMENT}"
)
_ANONYMOUS = re.compile(r"(?P<prefix>(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})" + _ATTACHMENT)
# NTU COOL is a Canvas that writes `<student number>#_<name>_` or `<group>#_` in place of the name.
_NTU_COOL = re.compile(
    r"(?P<prefix>(?P<name>[^#]+)#(?:_(?P<person>(?!LATE_|\d+_).+?))??(?P<late>_LATE)?"
    rf"_(?P<id>{_ID}){_ATTACHMENT}"
)
_CANVAS_RENAMED = re.compile(r"-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
_MOODLE = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d*)_)?assignsubmission_[a-z]+(?:_(?P<rest>.*))?")
_BLACKBOARD = re.compile(r"(?P<account>[^_]*_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<rest>.+)|\.txt)")
_BRIGHTSPACE = re.compile(
    r"""(?P<prefix>(?P<id>\d+)-\d+\ ?-\ (?P<who>.+?)\ ?-\ #
          (?P<time>(?:(?!\ -\ ).){0,30}?\b(?:19|20)\d\d(?:(?!\ -\ ).){1,30}?)
        )(?:\ -\ (?P<rest>.+))?""",
    re.VERBOSE,
)
_MAX_NAME = 4096  # characters in a path, as on Linux
_MAX_RECEIPT = 1_000_000  # bytes


def from_lms(files: Sequence[File]) -> tuple[list[FoundAttempt], list[File]]:
    """An attempt for each file that an LMS named, and the files that none did."""
    recognised = [(file, _recognise(file)) for file in files]
    attempts = [attempt for _file, attempt in recognised if attempt]
    return _with_usernames(attempts), [file for file, attempt in recognised if not attempt]


def students_among(files: Iterable[File]) -> int:
    return len({attempt.ids["id"] for attempt in map(_recognise, files) if attempt})


def original_name(name: str) -> str:
    """A file's name without the ending that Canvas adds when the student has used that name before."""
    return _CANVAS_RENAMED.sub("", name)


def canvas_file(file: File, name: str, upload: int) -> File:
    """A module gets its first name back, so that it can be imported."""
    return file.at(original_name(name) if name.endswith(SCRIPT) else name)._replace(upload=upload)


def _recognise(file: File) -> FoundAttempt | None:
    """The outermost name counts, so that a student cannot hand in a file as someone else."""
    if sum(map(len, file.path)) > _MAX_NAME:
        return None
    for depth, part in enumerate(file.path, 1):
        if "_assignsubmission_" in part and (found := _MOODLE.fullmatch(part)):
            return _moodle(found, _own(file, depth, found["rest"]))
        if part[:1].isdigit() and (found := _BRIGHTSPACE.fullmatch(part)):
            return _brightspace(found, _own(file, depth, found["rest"]))
    if found := _ANONYMOUS.fullmatch(file.name):
        return _canvas(found, file)
    if "#_" in file.name and (found := _NTU_COOL.fullmatch(file.name)):
        return _canvas(found, file)
    if (found := _CANVAS.fullmatch(file.name)) and _is_canvas(found):
        return _canvas(found, file)
    if "_attempt_" in file.name and (found := _BLACKBOARD.fullmatch(file.name)):
        return _blackboard(found, file)
    return None


def _is_canvas(found: re.Match[str]) -> bool:
    """People name files `Week_2_1_notes` too, and Blackboard can write `hw_1_880231_attempt_...`."""
    has_ids = len(found["id"] + (found["upload"] or "")) > 3
    is_blackboard = re.match(r"attempt_\d{4}-", found["rest"])
    return has_ids and found["name"] == found["name"].lower() and not is_blackboard


def _own(file: File, depth: int, rest: str | None) -> File:
    """The file under the path that its student gave it."""
    return file.at(*([rest] if rest else []), *file.path[depth:]) if rest or file.path[depth:] else file


def _canvas(found: re.Match[str], file: File) -> FoundAttempt:
    name, ids = found["name"], {"id": found["id"], "prefix": found["prefix"]}
    if person := found.groupdict().get("person"):
        name, ids["number"] = person, name
    if found["late"]:
        ids["late"] = "yes"
    notes = ("Canvas marked it late.",) if found["late"] else ()
    own = canvas_file(file, found["rest"], int(found["upload"] or 0))
    student = f"{found['name']}_{found['id']}"
    return FoundAttempt(student, name, "canvas", ids, file.name, notes=notes, files=[own])


def _moodle(found: re.Match[str], file: File) -> FoundAttempt:
    student = "_".join(filter(None, [found["name"], found["id"]])) or found[0]
    ids = {"id": found["id"] or student, "prefix": student}
    return FoundAttempt(student, found["name"], "moodle", ids, found[0], files=[file])


def _brightspace(found: re.Match[str], file: File) -> FoundAttempt:
    name, ids = found["who"], {"id": found["id"], "prefix": found["prefix"]}
    if number := re.search(r"(?<!\S)\w*\d{3}\w*(?!\S)", name):
        name, ids["number"] = name.replace(number[0], "").strip(" -"), number[0]
    time = re.sub(r"\b(\d\d?)(\d\d)(\s?[^\d\s]*)$", r"\1:\2\3", found["time"])  # 915 PM is 9:15 PM
    attempt = FoundAttempt(f"{name}_{found['id']}", name, "brightspace", ids, found[0], files=[file])
    return attempt.dated(time, "The time in the file's name")


def _blackboard(found: re.Match[str], file: File) -> FoundAttempt:
    """A .txt receipt becomes an attempt too, whose file has no name. `_with_usernames` reads it."""
    account, own = found["account"], file.at(found["rest"] or "")
    ids = {"id": account, "account": account}
    attempt = FoundAttempt(account, "", "blackboard", ids, file.name, files=[own])
    day, clock = found["time"][:10], found["time"][11:].replace("-", ":")
    return attempt.dated(f"{day} {clock}", "The time in the file's name")


def _with_usernames(attempts: list[FoundAttempt]) -> list[FoundAttempt]:
    """Split Blackboard's `<title>_<username>`. Either may hold underscores, so the receipts decide."""
    receipts = [attempt for attempt in attempts if attempt.lms == "blackboard" and not attempt.files[0].name]
    people = {receipt.student: who for receipt in receipts if (who := _read_receipt(receipt))}
    titles = {account.removesuffix(username) for account, (_name, username) in people.items()}

    def named(attempt: FoundAttempt) -> FoundAttempt:
        account, files = attempt.student, [file for file in attempt.files if file.name]
        name, username = people.get(account) or ("", _username(account, titles))
        ids = {"id": username, "username": username, "account": account} if username else attempt.ids
        return replace(attempt, student=username or account, name=name, ids=ids, files=files)

    return [named(attempt) if attempt.lms == "blackboard" else attempt for attempt in attempts]


def _read_receipt(receipt: FoundAttempt) -> tuple[str, str] | None:
    """The name and username, from a first line such as `Name: Mara Quill (mquill)` in any language."""
    text = receipt.files[0].peek(_MAX_RECEIPT)[:_MAX_NAME].decode("utf-8", "replace")
    found = re.fullmatch(r"[^:：]*[:：](.*)[(（]([^(（]+)[)）]\s*", text.lstrip().partition("\n")[0])
    if found and found[1].strip().isprintable() and receipt.student.endswith(f"_{found[2]}"):
        return found[1].strip(), found[2]
    return None


def _username(account: str, titles: Iterable[str]) -> str:
    """Without a receipt of its own, it is known only if there is just one place to split."""
    if account.count("_") == 1:
        return account.partition("_")[2]
    endings = [account.removeprefix(title) for title in titles if account.startswith(title)]
    return endings[0] if len(endings) == 1 else ""
