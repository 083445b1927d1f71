"""For tests of what a function prints or draws."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from grader.judge.remote import Remote
from grader.values.chart import Chart


def printed(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Call `function`, and return what it printed."""
    with redirect_stdout(io.StringIO()) as output:
        function(*args, **kwargs)
    return output.getvalue()


def plotted(function: Remote, /, *args: Any, **kwargs: Any) -> list[Chart]:
    """Call the student's or the reference's `function`, and return the data on each of the axes it drew."""
    drawn: list[Chart] = function._peer.request(function._label, "plot", function, args, kwargs)
    return drawn
