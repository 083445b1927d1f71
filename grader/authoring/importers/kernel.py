"""For imported tests: what they could take for granted while they ran in the student's own kernel."""

import doctest
import io
import numbers
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np

from grader.judge.remote import Namespace, Remote


def shown(value: Any) -> str:
    """`repr`, also of an object that stays in the student's process."""
    return str(value.__getattr__("__repr__")()) if isinstance(value, Remote) else repr(value)


def defines(student: Namespace, name: str) -> bool:
    return hasattr(student, name)


def no_score(value: Any) -> None:
    """nbgrader took a number at the end of a cell for partial credit."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and float(value) >= 0:
        raise ArithmeticError("partial credit")


class Console(io.StringIO):
    """What appears at Python's prompt."""

    def echo(self, value: Any) -> None:
        if value is not None:
            print(shown(value))

    def shows(self, expected: str) -> bool:
        """Compared as a doctest compares."""
        wanted, got = (f"{text.rstrip(chr(10))}\n" for text in (expected, self.getvalue()))
        return doctest.OutputChecker().check_output(wanted, got, 0)


@contextmanager
def console(numpy_1: bool = False) -> Iterator[Console]:
    """`numpy_1` is for outputs saved before NumPy 2, which shows `True` as `np.True_`."""
    with np.printoptions(legacy="1.25" if numpy_1 else None), redirect_stdout(Console()) as output:
        yield output
