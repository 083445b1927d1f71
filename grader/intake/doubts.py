"""A table that is not in Unicode is read by a guess. The names in the download put it to the test."""

from collections.abc import Iterable

from grader.errors import GradewellError
from grader.intake.submission import Person
from grader.intake.tables import SAVE_AS, Table, letters


def doubts(table: Table, people: Iterable[Person]) -> list[str]:
    """A sentence if nothing bears the guess out, and an error if the names all speak against it."""
    if not table.guess:
        return []
    cells = [*table.header, *(cell for _line, cells in table.lines for cell in cells)]
    read = beyond_ascii(letters("".join(cells)))
    agree = [own <= read for person in people if (own := beyond_ascii(letters(person.name)))]
    if agree and all(agree):
        return []
    sample = next((cell for cell in cells if not cell.isascii()), "")[:40]
    reading = f"{table.path} is not in UTF-8, and taken for {table.guess} it has {sample!r}."
    if agree and not any(agree):
        raise GradewellError(f"{reading} That does not fit the names in the download. {SAVE_AS}")
    return [f"{reading} Is that garbled? {SAVE_AS}"]


def beyond_ascii(text: str) -> set[str]:
    return {character for character in text if not character.isascii()}
