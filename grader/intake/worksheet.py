"""Moodle's grading worksheet, whose headings are in the language of whoever downloaded it."""

import re
from collections.abc import Mapping

from grader.errors import GradewellError
from grader.intake.tables import CsvTable, letters

_STATUS = "status statut estado estat stato stan stav tila durum статус состояние 狀態 状态 ステータス 상태"
_NO = "no nein non não nee nie ne nej nei ei nem hayır tidak нет ні не 否 いいえ 아니오 아니요"


def worksheet_columns(table: CsvTable, found: Mapping[str, int]) -> dict[str, int]:
    """The columns by role, or none if the table is no worksheet. `found` are those with known headings.

    In any language the order is: identifier, [name, other ids], status, [opens, due, cut-off], [group],
    [marker], grade, maximum, [workflow state], can be changed, "Last modified (submission)", [online
    text], "Last modified (grade)", [comments].
    """
    if {"id", "grade", "graded"} <= found.keys():
        return dict(found)
    everywhere = range(len(table.header))
    times = [column for column in everywhere if _is_last_modified(table, column)]
    identifiers = [column for column in everywhere if _is_identifier(table.values(column))]
    if len(times) != 2 or not identifiers:
        return {}
    submitted, graded = times
    places = [at for at in (submitted - 2, submitted - 3) if at > 2]
    maximum = next((at for at in places if _is_maximum(table.values(at))), None)
    status = table.column(_STATUS)
    if maximum is None or status is None or identifiers[0] != 0 or status >= maximum - 1:
        lost = "Status" if status is None else "Maximum grade" if maximum is None else "Identifier"
        raise GradewellError(
            f"{table.path} looks like a Moodle worksheet, but its {lost} column is not in its place. "
            "Use it as Moodle wrote it, or download it again with Moodle's language set to English."
        )
    columns = {role: column for role, column in found.items() if 0 < column < status}
    columns |= {"id": 0, "status": status, "grade": maximum - 1, "maximum": maximum}
    columns |= {"changeable": submitted - 1, "submitted": submitted, "graded": graded}
    if 1 not in columns.values():  # blind marking has no names
        columns["name"] = 1
    between = list(range(status + 1, maximum - 1))
    if len(between) >= 3:
        columns["due"], between = between[1], between[3:]
    if between and all(table.values(between[0])):
        columns["group"] = between[0]
    return columns


def _is_last_modified(table: CsvTable, column: int) -> bool:
    bracketed = re.search(r"[(（]\D+[)）]$", table.header[column])
    return bool(bracketed) and any(re.search(r"^-$|\d[:.]\d\d\b.{0,6}$", one) for one in table.values(column))


def _is_identifier(values: list[str]) -> bool:
    """Such as "Participant 5521", with the same word in every row."""
    prefixes = {re.sub(r"\d+$", "#", value) for value in values}
    return len(prefixes) == 1 and bool(re.fullmatch(r"\D{2,}#", prefixes.pop()))


def _is_maximum(values: list[str]) -> bool:
    return len(set(values)) == 1 and bool(re.fullmatch(r"\d[\d.,Ee+]*", values[0]))


def is_locked(changeable: str) -> bool:
    return letters(changeable) in _NO.split()
