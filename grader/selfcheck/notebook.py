"""`check()`, as a notebook's setup cell defines it."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.i18n import _, speaking
from grader.results import Verdict
from grader.selfcheck.live import Live
from grader.selfcheck.pending import Guard
from grader.selfcheck.recording import RecordedExercise, loads
from grader.selfcheck.replay import Checked, Replay
from grader.selfcheck.saved import Ran, SavedFile, behind
from grader.selfcheck.show import as_html, as_text, summary


class SelfCheck:
    def __init__(self, live: Live, guard: Guard | None = None) -> None:
        self.live, self.recording, self.guard = live, live.recording, guard
        self._at_place: dict[RecordedExercise, tuple[Checked, Ran]] = {}

    def find(self, name: object) -> RecordedExercise | None:
        for exercise in self.recording.exercises if isinstance(name, str) else ():
            if name in self.live.spellings(exercise.name):
                return exercise
        return None

    def check_here(self, exercise: RecordedExercise) -> None:
        """Check it now and keep the result, because its variables will have other values further down."""
        self._at_place[exercise] = Replay(self.live).check(exercise), self._ran_for(exercise)

    def run(self, only: RecordedExercise | None = None) -> tuple[list[Checked], list[str]]:
        """The results, and the sentences that close them."""
        replay, results = Replay(self.live), []
        saved = self.guard and SavedFile(self.guard.shell, self.recording.modules)
        if only and only.is_overwritten:
            self.check_here(only)
        for exercise in [only] if only else self.recording.exercises:
            checked, ran = self._at_place.get(exercise) or (replay.check(exercise), self._ran_for(exercise))
            if self.guard and not only and exercise in self._at_place:
                text = _('This is the result of `check("{name}")`. After a change, run that cell again.')
                checked = replace(checked, notes=(text.format(name=exercise.name),))
            results.append(_compared(checked, saved, ran) if saved else checked)
        closing = [] if only else list(summary(results, self.recording))
        return results, closing + (list(saved.broken_modules()) if saved else [])

    def _ran_for(self, exercise: RecordedExercise) -> Ran:
        asked = [name for test in exercise.tests for name in re.findall(r"\w+", test.source)]
        return behind([*exercise.names, *asked], self.guard.ran if self.guard else {})


def _compared(checked: Checked, saved: SavedFile, ran: Ran) -> Checked:
    if checked.result.verdict is not Verdict.PASSED:
        return checked
    found = list(saved.differences(checked.exercise.name, checked.exercise.names or ran, ran))
    certain = tuple(each.text for each in found if each.is_certain)
    return replace(checked, warnings=certain, unsaved="" if certain or not found else found[0].text)


def start(
    recording: bytes, messages: Mapping[str, str], names: dict[str, Any], guard: Guard | None
) -> Callable[..., None]:
    """`names` are the notebook's globals."""
    checker = SelfCheck(Live(names, loads(recording)), guard)
    if guard and any(checker.recording.modules.values()):
        with suppress(ImportError):  # the kernel then runs a module as it was last saved
            guard.shell.extension_manager.load_extension("autoreload")
            guard.shell.run_line_magic("autoreload", "2")

    def check(exercise: Any = None) -> None:
        only = checker.find(getattr(exercise, "__name__", exercise))
        own = {name: value for name, value in names.items() if value is check}
        with speaking(messages):
            if exercise is not None and not only:
                known = ", ".join(each.name for each in checker.recording.exercises)
                print(_("Give one of these names, in quotes: {names}").format(names=known))
            elif guard:
                found = checker.run(only)
                guard.shell.display_pub.publish({"text/plain": as_text(*found), "text/html": as_html(*found)})
            else:
                print(as_text(*checker.run(only)))
        names.update(own)  # a public test may have had a variable called `check`

    check.__doc__ = 'Check your answers: `check()` for all of them, or `check("name")` for one.'
    return check
