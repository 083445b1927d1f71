"""Whether someone who seems to have handed in nothing can safely be given a zero."""

from difflib import get_close_matches

from grader.intake.handins import has_time
from grader.intake.matching import Matching, ids_of
from grader.intake.roster import Row
from grader.intake.tables import letters


def reasons_against_zero(matching: Matching) -> dict[Row, str]:
    """For each missing row whose work may exist after all, why it may."""
    people, roster, unlisted = matching.people, matching.roster, set(matching.unlisted)
    strangers = {letters(one.name or one.student): one.student for one in people if one.student in unlisted}
    in_groups = _worked_in_canvas_groups(matching)
    reasons = {}
    for row in matching.missing:
        status = letters(roster.cell(row, "status"))
        if in_groups:
            reasons[row] = "they may be in a group that handed in"
        elif has_time(roster, row) and not status.startswith(("nosubmission", "keineabgabe")):
            reasons[row] = "the roster shows work that was not graded"
        elif alike := _alike(row, strangers):
            reasons[row] = f"{alike} may be theirs"
    return reasons


def _worked_in_canvas_groups(matching: Matching) -> bool:
    """A Canvas download gives a group's work the group's name and one member's id. The others look absent."""
    renamed = [
        sorted(letters(person.name)) != sorted(letters(row.name)) and "number" not in person.ids
        for person in matching.people
        for row in matching.rows.get(person.student, ())
        if person.lms == "canvas"
    ]
    return sum(renamed) > len(renamed) / 2


def _alike(row: Row, strangers: dict[str, str]) -> str:
    """A student who is on no row, and is called much the same as this one."""
    for name in filter(None, map(letters, [row.name, *ids_of(row)])):
        if not name.isdecimal() and (close := get_close_matches(name, strangers, n=1, cutoff=0.8)):
            return strangers[close[0]]
    return ""
