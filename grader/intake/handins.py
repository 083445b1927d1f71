"""What a roster says of each row's submission: when it came, when it was due, and whether it is final."""

import re
from collections import Counter
from datetime import datetime

from msgspec import Struct

from grader.intake.roster import Roster, Row
from grader.intake.times import UnclearTime, day_comes_first, read_moment

_PARTS = re.compile(" [-–—] ")  # of a status in Moodle, such as "Submitted for grading - 10 hours late"


class HandIn(Struct, frozen=True):
    submitted: datetime | None = None
    due: datetime | None = None  # this student's own, with overrides and extensions
    draft: bool = False
    reopened: bool = False  # Moodle then shows when it was reopened, and not when the work came
    problem: str = ""  # why the times cannot be read


def read_handins(roster: Roster) -> dict[Row, HandIn]:
    day_first = day_comes_first(roster.cell(row, at) for row in roster.rows for at in ("submitted", "due"))
    is_moodle = roster.lms == "moodle"
    reopened_states = _reopened_states(roster) if is_moodle else set()
    handins = {}
    for row in roster.rows:
        state = _state(roster, row)
        draft, reopened = is_moodle and _is_draft(state), state in reopened_states
        dues = [roster.cell(row, "due"), _extension(roster.cell(row, "status"))] if is_moodle else []
        try:
            due = max((read_moment(text, day_first) for text in dues if re.search(r"\d", text)), default=None)
            timed = has_time(roster, row) and not reopened
            submitted = read_moment(roster.cell(row, "submitted"), day_first) if timed else None
            handins[row] = HandIn(submitted, due, draft, reopened)
        except UnclearTime as error:
            handins[row] = HandIn(None, None, draft, reopened, str(roster.table.error(row.line, error)))
    return handins


def has_time(roster: Roster, row: Row) -> bool:
    return bool(re.search(r"\d", roster.cell(row, "submitted")))


def _state(roster: Roster, row: Row) -> str:
    return _PARTS.split(roster.cell(row, "status"))[0]


def _is_draft(state: str) -> bool:
    """Of the states, only "Draft (not submitted)" has brackets, and its translations keep them."""
    return bool(re.search("[(（]", state))


def _extension(status: str) -> str:
    """The date in "Extension granted until: ...", which is the only part of a status with a time of day."""
    found = re.search(r"\d{4}.*\d[:.h]\d\d|\d:\d\d.*\d{4}", last := _PARTS.split(status)[-1])
    return re.sub(r"^\D*[:：]", "", last).strip() if found else ""


def _reopened_states(roster: Roster) -> set[str]:
    """A row with a time is a draft, submitted or reopened. In an unknown language, most are submitted."""
    if roster.table.column("lastmodifiedsubmission") is not None:
        return {"Reopened"}
    timed = (_state(roster, row) for row in roster.rows if has_time(roster, row))
    states = Counter(state for state in timed if not _is_draft(state))
    # On a tie, "Submitted for grading" is longer than "Reopened".
    ranked = sorted(states, key=lambda state: (state.startswith("已繳交"), states[state], len(state)))
    return set(ranked[:-1])
