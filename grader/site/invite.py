"""Give each person on a roster a link of their own, and take it away again."""

import csv
import io
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from grader.errors import GradewellError, nearest
from grader.gradebook.book import FILENAME
from grader.hosts import is_loopback
from grader.intake.roster import Roster, read_roster
from grader.reports.lms.targets import check_target, written_whole
from grader.reports.sheets import as_csv, as_text
from grader.site import USUAL_PORT
from grader.site.people import Key, Member, People

HEADINGS = ["student", "name", "link", "token"]


def checked_url(option: str, url: str) -> str:
    """Keys must not cross a network in the clear."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if not parts.hostname or not (
        parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))
    ):
        raise GradewellError(f"{option} must start with https://, unless it is http:// on this machine.")
    return url.rstrip("/")


def check_folder(folder: Path) -> None:
    if (folder / FILENAME).exists():
        raise GradewellError(f"{folder} holds one topic. Name the folder that has one for each topic.")


def invite(folder: Path, roster: Path, out: Path, *, staff: bool = False, url: str | None = None) -> str:
    """Write `out`, and say what was done. A link that is in `out` already is kept if it still works."""
    check_folder(folder)
    check_target("--out", out, [roster])
    url = url and checked_url("--url", url)
    if url and urlsplit(url)[2:] != ("", "", ""):
        raise GradewellError("--url must have no path: the site needs a host name or a port of its own.")
    listed, written = read_roster(roster), _tokens_in(out)
    with closing(People(folder, create=True)) as people, people.transaction():
        address = people.address(url) or f"http://127.0.0.1:{USUAL_PORT}"
        known = people.members()
        members = _members(listed, staff, known, people.members(revoked=True))
        tokens = {holder.student: token for token in written if (holder := people.holder(token, Key.LINK))}
        invited, everyone = {one.student for one in members}, {one.student: one for one in known}
        for member in members:
            people.add(member)
            everyone[member.student] = member
            tokens[member.student] = tokens.get(member.student) or people.new_key(member, Key.LINK)
        rows = [
            [as_text(student), as_text(everyone[student].name), link(address, token), token]
            for student, token in tokens.items()
        ]
        with written_whole(out) as part:
            part.write(as_csv([HEADINGS, *rows]))
    lines = [f"Links to {address} in {out}: {len(tokens)}. Send each person only their own."]
    if others := [one.student for one in known if one.staff == staff and one.student not in invited]:
        some = ", ".join(others[:5]) + (" …" if others[5:] else "")
        lines.append(f"Not on this roster, and still able to sign in until you --revoke them: {some}")
    return "\n".join(lines)


def revoke(folder: Path, students: Sequence[str]) -> None:
    """End these people's links and sessions. Their work stays."""
    with closing(People(folder)) as people, people.transaction():
        known = {one.student for one in (*people.members(), *people.members(revoked=True))}
        for student in students:
            if student not in known:
                raise GradewellError(
                    f"Nobody invited has the id {student!r}. {nearest(student, known)[:200]}"
                )
            people.revoke(student)


def _members(roster: Roster, staff: bool, active: list[Member], revoked: list[Member]) -> list[Member]:
    """Someone who was invited before keeps their id, even if this roster has other columns."""
    # Moodle's id is for one assignment only, and another LMS's is unknown to its students.
    roles = ["username", "number", "email", "id"] if roster.lms else ["username", "id", "number", "email"]
    if roster.lms == "moodle":
        roles.remove("id")
    earlier = {pair: one for one in (*revoked, *active) for pair in one.ids.items()}
    other_role = {one.student for one in active if one.staff != staff}
    members: dict[str, Member] = {}
    for row in roster.rows:
        refusal = partial(roster.table.error, row.line)
        ids = {role: row.ids[role] for role in roles if role in row.ids}
        student = next(iter(ids.values()), row.name or row.label)
        if same := next((earlier[pair] for pair in ids.items() if pair in earlier), None):
            if any(same.ids.get(role, student) != student for role in ids if ids[role] == student):
                raise refusal(f"{row.label} shares an id or an address with {same.student}.")
            student, ids = same.student, {**same.ids, **ids}
        if student in members:
            raise refusal(f"two rows are both {student}. Give each an id of its own.")
        if student in other_role:
            raise refusal(f"{student} has another role here. --revoke them first.")
        members[student] = Member(student, row.name, ids=ids, staff=staff)
    return list(members.values())


def _tokens_in(out: Path) -> list[str]:
    if not out.is_file() or not out.stat().st_size:
        return []
    rows = list(csv.reader(io.StringIO(out.read_text("utf-8-sig", "replace"))))
    if rows[:1] != [HEADINGS]:
        raise GradewellError(f"{out} would be overwritten, and is not a file of links. Name another.")
    return [row[-1] for row in rows[1:] if row]


def link(address: str, token: str) -> str:
    return f"{address}/signin/{token}"
