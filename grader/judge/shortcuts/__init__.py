"""The judge's shortcuts. None may change a grade, and each can be switched off to show that."""

import os
from dataclasses import dataclass, fields

from grader.errors import GradewellError, nearest

VARIABLE = "GRADER_SHORTCUTS_OFF"


@dataclass(frozen=True)
class Shortcuts:
    slices: bool = True  # try only the statements that an answer needs first (loading/slicer.py)
    skip_demos: bool = True  # a second run leaves out the lesson's own demos, if it can (extents.py)
    shared_process: bool = True  # answers that leave nothing behind share one process (answers.py)
    reuse: bool = True  # no test is run whose verdict follows from an earlier run (reuse.py, comparison.py)
    ask_ahead: bool = True  # a pure answer is sent several calls together (ahead.py)
    direct_calls: bool = True  # a test with only our fixtures is called without pytest's hooks (suite.py)

    @classmethod
    def from_environment(cls) -> "Shortcuts":
        """All but those that the variable lists, with commas between."""
        known, off = (
            [each.name for each in fields(cls)],
            os.environ.get(VARIABLE, "").replace(",", " ").split(),
        )
        for name in set(off).difference(known):
            raise GradewellError(f"{VARIABLE}: there is no shortcut {name!r}. {nearest(name, known)}")
        return cls(**dict.fromkeys(off, False))
